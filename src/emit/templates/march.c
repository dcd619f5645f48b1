// Marching on a CPU. A thread sweeps a tile along z. Each window is a ring of planes that stays in
// its cache, and rows are padded, so every loop is whole vectors.

// $settings
#include "cell.h"
#include "cpu_mode.h"

typedef struct {
    hc_frame frame;
    // $arguments
} Args;

#define WHOLE_VECTORS(cells) (((cells) + LANE_CELLS - 1) / LANE_CELLS * LANE_CELLS)

#define WINDOW(type, name, planes)                                               \
    enum { name##_planes = (planes) };                                           \
    type *const name##_ring = (type *)unused + MARGIN_Y * ring_pitch + MARGIN_X; \
    unused += sizeof(type) * (planes)*ring_plane
#define RING_ROW(name, age, dy)                                                       \
    (name##_ring + (iteration + name##_planes - (age)) % name##_planes * ring_plane + \
     (row - first_row + (dy)) * ring_pitch)

#define LOOP(lag, left, right, below, above, back, front)                       \
    const int plane = z - (lag), share = loops_begun++;                         \
    const int from = -WHOLE_VECTORS(left), to = WHOLE_VECTORS(width + (right)); \
    if (plane >= tile.z0 - (back) && plane < tile.z1 + (front))                 \
        for (int row = first_row - (below); row < end_row + (above); row++)
#define BEGIN_ROW prefetch(arguments, &args.frame.tiles[group], row, z, share)

#define TAP(type, tap, name, age, dy, left, right) const type *const tap = RING_ROW(name, age, dy)
#define TAP_INPUT(tap, array, y, z, left, right) \
    const real *const tap = ARRAY_ROW(array, y, z) + tile.x0
#define TAP_ONCE TAP_INPUT
#define NEW_ROW(type, name) type *const name##_row = RING_ROW(name, 0, 0)
#define OUTPUT_ROW(array) real *const array##_row = ARRAY_ROW(array, row, plane) + tile.x0
#define STORE(array) (void)0
#define SAMPLE(name, set)                                                                 \
    _Generic(*name##_row, f32                                                             \
             : take_samples_f32, f64                                                      \
             : take_samples_f64)(args.frame.points + (set), args.name, name##_row, width, \
                                 tile.first[0] + tile.x0, args.frame.size[0],             \
                                 DIM > 1 ? INDEX_Y(0) : 0, DIM > 2 ? INDEX_Z(0) : 0)
#define GATHERED (void)0

// The arguments are read again, or f64 arithmetic on them could be moved to before the switch.
#define KEEP_SUBNORMALS  \
    flush_subnormals(0); \
    const Args args = *arguments

#define FOR_CELLS                                              \
    for (int vector = from; vector < to; vector += LANE_CELLS) \
    _Pragma("omp simd") for (int x = vector; x < vector + LANE_CELLS; x++)
#define column (tile.x0 + x)

enum { PLANES_AHEAD = DIM == 3 ? 1 : 3 };

#define PREFETCH(array, lag, writing) \
    __builtin_prefetch(ARRAY_ROW(array, row, z + PLANES_AHEAD - (lag)) + x, writing, 2)

// Each loop asks for its share of what comes next, so that memory works while it computes.
__attribute__((noinline)) static void prefetch(const Args *arguments, const hc_tile *tile, int row,
                                               int z, int share)
{
    const Args args = *arguments;
    for (hc_i64 x = tile->x0 + (share - 1) * LANE_CELLS; x < tile->x1 + LANE_CELLS;
         x += LOOPS * LANE_CELLS) {
        // $prefetch
        __asm__ volatile(""); // or gcc drops the call, as one with no effect
    }
}

// Not inlined, since a pass takes each probe in each of its steps, which may make hundreds.
#define DEFINE_TAKE_SAMPLES(type)                                                               \
    __attribute__((noinline, unused)) static void take_samples_##type(                          \
        const hc_point_table *table, double *samples, const type *row, int count, int first,    \
        int size, int j, int k)                                                                 \
    {                                                                                           \
        if (j < table->lo[1] || j >= table->hi[1] || k < table->lo[2] || k >= table->hi[2])     \
            return;                                                                             \
        for (int x = 0; x < count; x++) {                                                       \
            const int entry = hc_find_entry(table, 0, wrapped(first + x, size, WRAPS_X), j, k); \
            if (entry) samples[entry - 1] = row[x];                                             \
        }                                                                                       \
    }
DEFINE_TAKE_SAMPLES(f32)
DEFINE_TAKE_SAMPLES(f64)

#define DEFINE_QUICK_SUM(type)                                                                 \
    HC_INLINE type quick_sum_##type(const type *row, int count, int squares)                   \
    {                                                                                          \
        type lanes[2 * LANE_CELLS] = {0}, sum = 0;                                             \
        int x = 0;                                                                             \
        for (; x + 2 * LANE_CELLS <= count; x += 2 * LANE_CELLS)                               \
            _Pragma("omp simd") for (int k = 0; k < 2 * LANE_CELLS; k++) lanes[k] +=           \
                row[x + k] * (squares ? row[x + k] : 1);                                       \
        for (; x < count; x++) sum += row[x] * (squares ? row[x] : 1);                         \
        _Pragma("omp simd reduction(+ : sum)") for (int k = 0; k < 2 * LANE_CELLS; k++) sum += \
            lanes[k];                                                                          \
        return sum;                                                                            \
    }
DEFINE_QUICK_SUM(f32)
DEFINE_QUICK_SUM(f64)

#define START_SUM(type, name) hc_sum name##_total = hc_sum_empty()
#define START_GREATEST(type, name) type name##_total = (type)MINUS_INFINITY
#define START_QUICK(type, name) double name##_total = 0
#define START_SQUARES START_QUICK
#define ADD_SUM(type, name) hc_sum_add_row_##type(&name##_total, name##_row, width)
#define ADD_GREATEST(type, name) name##_total = hc_max_row_##type(name##_total, name##_row, width)
#define ADD_QUICK(type, name) name##_total += quick_sum_##type(name##_row, width, 0)
#define ADD_SQUARES(type, name) name##_total += quick_sum_##type(name##_row, width, 1)

void kernel(const Args *arguments, long long group, void *scratch)
{
    flush_subnormals(sizeof(real) == 4);
    const Args args = *arguments;
    const hc_tile tile = args.frame.tiles[group];
    const int width = tile.x1 - tile.x0;
    const int first_row = DIM == 3 ? tile.y0 : 0, end_row = DIM == 3 ? tile.y1 : 1;
    const hc_i64 ring_pitch = WHOLE_VECTORS(width) + 2 * MARGIN_X;
    const hc_i64 ring_plane = ring_pitch * (end_row - first_row + 2 * MARGIN_Y);
    char *unused = scratch;
    // $windows
    // $totals

    unsigned iteration = 0;
    for (int z = tile.z0 + FIRST; z < tile.z1 + LAST; z++, iteration++) {
        int loops_begun = 0;
        // $loops
    }
    flush_subnormals(0);
    // $finish
}
