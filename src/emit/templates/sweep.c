// A pass over a mesh on a CPU. A thread takes a stretch of slices, and a slice is a vector.

// $settings
#include "sweep.h"
#include "cpu_mode.h"

#define FOR_LANES _Pragma("omp simd") for (int x = 0; x < LANES; x++)

_Static_assert(LANES == 8, "the lanes are spelt out");

// Most neighbours lie within CELLS_AHEAD on the curve, and a gather would stall at its first touch.
enum { SIDES_AHEAD = 512, CELLS_AHEAD = 4096 };

// A slice's counts of sides, as 16-bit fields that count down together. A field's top bit stays set
// while its cell has a side left.
typedef struct {
    hc_u64 words[2];
    real taken;
} Rows;

#define IN_EACH_FIELD(value) ((value)*0x0001000100010001ULL)

HC_INLINE Rows rows_of(const unsigned short *side_counts)
{
    Rows rows = {{0}, 0};
    __builtin_memcpy(rows.words, side_counts, sizeof rows.words);
    rows.words[0] |= IN_EACH_FIELD(0x8000);
    rows.words[1] |= IN_EACH_FIELD(0x8000);
    return rows;
}

// Returns how many lanes are live in the next row.
HC_INLINE int advance(Rows *rows)
{
    rows->words[0] -= IN_EACH_FIELD(1);
    rows->words[1] -= IN_EACH_FIELD(1);
    rows->taken += 1;
    return __builtin_popcountll((rows->words[0] & IN_EACH_FIELD(0x8000)) |
                                (rows->words[1] & IN_EACH_FIELD(0x8000)) >> 1);
}

// Lanes that are not live read on into the next row, which is harmless.
#define FOR_SIDES                                                                    \
    rows = rows_of(side_counts);                                                     \
    for (hc_i64 row = args.frame.first_sides[(unsigned)first / LANES], live = LANES; \
         (live = advance(&rows)); row += live)
#define is_live (rows.taken <= sides_of[x])
#define FETCH(type, name, array) __builtin_prefetch(array + row + SIDES_AHEAD)
#define FOR_FETCHED FOR_LANES
#define SIDE(array) args.array[row + x]
#define NEIGHBOUR args.frame.neighbours[row + x]

// Plain loads are quicker than most processors' gathers, and than a compiler's imitation of those.
typedef real Lanes __attribute__((vector_size(LANES * sizeof(real))));
#define LANE_OF(array, x) args.array[cell_across(args.frame.neighbours[row + (x)], first + (x))]
#define GATHER(array)                                                                      \
    __builtin_prefetch(args.array + first + CELLS_AHEAD, 0, 2);                            \
    const Lanes array##_across = {LANE_OF(array, 0), LANE_OF(array, 1), LANE_OF(array, 2), \
                                  LANE_OF(array, 3), LANE_OF(array, 4), LANE_OF(array, 5), \
                                  LANE_OF(array, 6), LANE_OF(array, 7)}
#define ACROSS(array) ((const real *)&array##_across)[x]

// Terms gather in a row, because long rows are added much faster than short ones.
enum { ROW_TERMS = 256 };

#define START_TERMS(type, name)           \
    type name##_terms[ROW_TERMS + LANES]; \
    int name##_count = 0
#define START_SUM(type, name) \
    START_TERMS(type, name);  \
    hc_sum name##_total = hc_sum_empty()
#define START_GREATEST(type, name) \
    START_TERMS(type, name);       \
    type name##_total = (type)MINUS_INFINITY
#define ADD_SUM(type, name) hc_sum_add_row_##type(&name##_total, name##_terms, name##_count)
#define ADD_GREATEST(type, name) \
    name##_total = hc_max_row_##type(name##_total, name##_terms, name##_count)

#define TERM(kind, type, name, value) name##_terms[name##_count + x] = (value)
#define TAKE_TERMS(kind, type, name, count)            \
    if ((name##_count += (int)(count)) >= ROW_TERMS) { \
        ADD_##kind(type, name);                        \
        name##_count = 0;                              \
    }
#define FINISH_SUM(type, name, slot) \
    ADD_SUM(type, name);             \
    hc_sum_flush(&name##_total, args.frame.totals + (slot))
#define FINISH_GREATEST(type, name, slot) \
    ADD_GREATEST(type, name);             \
    hc_max_flush(name##_total, args.frame.totals + (slot))

void kernel(const Args *arguments, long long group, void *scratch)
{
    (void)scratch;
    if (arguments->frame.halted && *arguments->frame.halted) return;
    flush_subnormals(FLUSHES);
    const Args args = *arguments;
    const hc_stretch stretch = args.frame.stretches[group];
    // $uniforms
    // $totals

    for (int first = stretch.first; first < stretch.end; first += LANES) {
        const unsigned short *const side_counts = args.frame.side_counts + first;
        const int live = stretch.end - first < LANES ? stretch.end - first : LANES;
        real sides_of[LANES]; // as wide as what they mask, or compilers would halve their vectors
        FOR_LANES sides_of[x] = side_counts[x];
        Rows rows;
        // $loops
    }
    // $finish
    flush_subnormals(0);
}
