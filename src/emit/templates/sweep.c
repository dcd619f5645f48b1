// A pass over a mesh on a CPU. A thread takes a stretch of slices, and a slice is a vector.

// $settings
#include "sweep.h"
#include "cpu_mode.h"

#define FOR_LANES _Pragma("omp simd") for (int x = 0; x < LANES; x++)

enum { SIDES_AHEAD = 256 };

// Lanes that are not live read on into the next row, which is harmless.
#define FOR_SIDES                                                                 \
    for (hc_i64 k = 0, row = args.frame.first_sides[first / LANES], live = LANES; \
         (live = live_lanes(side_counts, (int)k)) > 0; k++, row += live)
#define FETCH(type, name, array) __builtin_prefetch(array + row + SIDES_AHEAD)
#define FOR_FETCHED FOR_LANES
#define SIDE(array) args.array[row + x]
#define NEIGHBOUR args.frame.neighbours[row + x]

// As wide as the values that it masks, or compilers would halve their vectors.
static const real lane_numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
#define is_live (lane_numbers[x] < (real)live)

// Plain loads are quicker than most processors' gathers, and than a compiler's imitation of those.
typedef real Lanes __attribute__((vector_size(LANES * sizeof(real))));
_Static_assert(LANES == 8, "the lanes are spelt out");
#define LANE_OF(array, x) args.array[cell_across(args.frame.neighbours[row + (x)], first + (x))]
#define GATHER(array)                                                                      \
    const Lanes array##_across = {LANE_OF(array, 0), LANE_OF(array, 1), LANE_OF(array, 2), \
                                  LANE_OF(array, 3), LANE_OF(array, 4), LANE_OF(array, 5), \
                                  LANE_OF(array, 6), LANE_OF(array, 7)}
#define ACROSS(array) ((const real *)&array##_across)[x]

HC_INLINE int live_lanes(const unsigned short *side_counts, int k)
{
    int live = 0;
    _Pragma("omp simd reduction(+ : live)") for (int x = 0; x < LANES; x++) live +=
        side_counts[x] > k;
    return live;
}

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
        // $loops
    }
    // $finish
    flush_subnormals(0);
}
