// Marching on a CPU. A thread sweeps a tile along z, BAND planes at a time. Each window is a few
// planes that stay in its cache, and rows are padded, so every loop is whole vectors.

// $settings
#include "cell.h"
#include "cpu_mode.h"
#include "cpu_planes.h"
#include "cpu_rows.h"

typedef struct {
    hc_frame frame;
    // $arguments
} Args;

#define WHOLE_VECTORS(cells) (((cells) + LANE_CELLS - 1) / LANE_CELLS * LANE_CELLS)

#define WINDOW(type, name, planes)     \
    enum { name##_planes = (planes) }; \
    char *name##_window[planes];       \
    unused = lay_out(name##_window, planes, unused, sizeof(type) * plane_cells)
#define TAKE_BAND(type, name) take_band(name##_window, name##_planes, &spare_##type)
#define GIVE_UP_BAND(type, name) give_up_band(name##_window, name##_planes, &spare_##type)
#define WINDOW_ROW(type, name, age, dy)                                                      \
    ((type *)name##_window[BAND - 1 + (age)] + (MARGIN_Y + row - first_row + (dy)) * pitch + \
     MARGIN_X)

// A band that is partly beyond its loop's reach is harmless, if it stores nothing there.
#define LOOP(lag, left, right, below, above, back, front)                       \
    const int plane = z - (lag), first_plane = plane;                           \
    const int from = -WHOLE_VECTORS(left), to = WHOLE_VECTORS(width + (right)); \
    if (plane + BAND > tile.z0 - (back) && plane < tile.z1 + (front))           \
        for (int row = first_row - (below); row < end_row + (above); row++)
#define IN_PLANE(which) const int r = (which), plane = first_plane + r
#define IS_OWN(plane) (BAND == 1 || ((plane) >= tile.z0 && (plane) < tile.z1))
#define FOR_PLANES _Pragma("GCC unroll 4") for (int r = 0; r < BAND; r++)
#define FOR_OWN_PLANES                                           \
    for (int r = 0, plane = first_plane; r < BAND; r++, plane++) \
        if (IS_OWN(plane))

#define TAP(type, tap, name, age, dy) const type *const tap = WINDOW_ROW(type, name, age, dy)
#define TAP_INPUT(tap, array, y, z) const real *const tap = ARRAY_ROW(array, y, z) + tile.x0
#define NEW_ROWS(type, name) \
    type *name##_rows[BAND]; \
    FOR_PLANES name##_rows[r] = WINDOW_ROW(type, name, -r, 0)
#define OUTPUT_ROWS(array)       \
    real *array##_rows[BAND];    \
    FOR_PLANES array##_rows[r] = \
        IS_OWN(plane + r) ? ARRAY_ROW(array, row, plane + r) + tile.x0 : spare_row
#define SAMPLE(name, set)                                                                     \
    FOR_OWN_PLANES _Generic(**name##_rows, f32                                                \
                            : take_samples_f32, f64                                           \
                            : take_samples_f64)(                                              \
        args.frame.points + (set), args.name, name##_rows[r], width, tile.first[0] + tile.x0, \
        args.frame.size[0], DIM > 1 ? INDEX_Y(0) : 0, DIM > 2 ? INDEX_Z(0) : 0)
#define GATHERED (void)0

// The arguments are read again, or f64 arithmetic on them could be moved to before the switch.
#define KEEP_SUBNORMALS  \
    flush_subnormals(0); \
    const Args args = *arguments

#define FOR_VECTORS for (hc_i64 vector = from; vector < to; vector += LANE_CELLS)
#ifdef __clang__ // it would unroll a short loop first, and then fear that its stores overlap its
                 // loads
#define AS_VECTORS \
    _Pragma("clang loop vectorize(assume_safety) vectorize_width(LANE_CELLS) unroll(disable)")
#else
#define AS_VECTORS _Pragma("omp simd")
#endif
#define FOR_CELLS AS_VECTORS for (hc_i64 lane = 0; lane < LANE_CELLS; lane++)
#define x (vector + lane)
#define column (tile.x0 + (int)vector + (int)lane)

// A tap that slides holds three vectors in a row, and makes the shifted ones from those. Clang
// would pass them through the stack, and another rank's processor may not be the one that was
// planned for.
#if defined(__AVX512F__) && !defined(__clang__)
typedef real Vector __attribute__((vector_size(64), may_alias));
typedef int Words __attribute__((vector_size(64)));

#define VECTOR_AT(tap, first) (*(const Vector *)((tap) + (first)))
#define BETWEEN(a, b, first)                                                                   \
    (Vector) __builtin_ia32_alignd512_mask((Words)(b), (Words)(a), (first) * sizeof(real) / 4, \
                                           (Words){0}, -1)
#define SLIDING(tap) \
    Vector tap##_behind = VECTOR_AT(tap, from - LANE_CELLS), tap##_next = VECTOR_AT(tap, from)
#define SLIDE(tap)                                                 \
    const Vector tap##_last = tap##_behind, tap##_e0 = tap##_next; \
    tap##_behind = tap##_e0;                                       \
    tap##_next = VECTOR_AT(tap, vector + LANE_CELLS)
#define WEST(tap, by) const Vector tap##_w##by = BETWEEN(tap##_last, tap##_e0, LANE_CELLS - (by))
#define EAST(tap, by) const Vector tap##_e##by = BETWEEN(tap##_e0, tap##_next, by)
#else
#define SLIDING(tap) (void)0
#define SLIDE(tap) EAST(tap, 0)
#define WEST(tap, by) const real *const tap##_w##by = (tap) + vector - (by)
#define EAST(tap, by) const real *const tap##_e##by = (tap) + vector + (by)
#endif

// Loops ask for the arrays' next planes as they go, so that memory works while they compute.
enum { PLANES_AHEAD = DIM == 3 || BAND > 2 ? BAND : 3 };

#define PREFETCH_AT(first, array, dz, writing)                                             \
    __builtin_prefetch(ARRAY_ROW(array, row, z + PLANES_AHEAD + (dz)) + tile.x0 + (first), \
                       writing, 2)
#define PREFETCH(...) PREFETCH_AT(vector, __VA_ARGS__)
#define PREFETCH_ENDS(...) PREFETCH_AT(from - LANE_CELLS, __VA_ARGS__), PREFETCH_AT(to, __VA_ARGS__)

#define START_SUM(type, name) hc_sum name##_total = hc_sum_empty()
#define START_GREATEST(type, name) type name##_total = (type)MINUS_INFINITY
#define START_QUICK(type, name) double name##_total = 0
#define START_SQUARES START_QUICK
#define ADD_SUM(type, name) \
    FOR_OWN_PLANES hc_sum_add_row_##type(&name##_total, name##_rows[r], width)
#define ADD_GREATEST(type, name) \
    FOR_OWN_PLANES name##_total = hc_max_row_##type(name##_total, name##_rows[r], width)
#define ADD_QUICK(type, name) FOR_OWN_PLANES name##_total += quick_sum_##type(name##_rows[r], width)
#define ADD_SQUARES(type, name) \
    FOR_OWN_PLANES name##_total += quick_squares_##type(name##_rows[r], width)

#define FINISH_SUM(name, slot) hc_sum_flush(&name##_total, args.frame.totals + (slot))
#define FINISH_GREATEST(name, slot) hc_max_flush(name##_total, args.frame.totals + (slot))
#define FINISH_QUICK(name, slot) flush_quick(name##_total, args.frame.totals + (slot))
#define FINISH_SQUARES FINISH_QUICK

void kernel(const Args *arguments, long long group, void *scratch)
{
    flush_subnormals(sizeof(real) == 4);
    const Args args = *arguments;
    const hc_tile tile = args.frame.tiles[group];
    const int width = tile.x1 - tile.x0;
    const int first_row = DIM == 3 ? tile.y0 : 0, end_row = DIM == 3 ? tile.y1 : 1;
    const hc_i64 pitch = WHOLE_VECTORS(width) + 2 * MARGIN_X;
    const hc_i64 plane_cells = pitch * (end_row - first_row + 2 * MARGIN_Y);
    real *const spare_row = scratch;
    char *unused = (char *)(spare_row + pitch);
    Spares spare_f32 = {0}, spare_f64 = {0};
    // $windows
    if (LOOKS_UP) __builtin_memset(scratch, 0, unused - (char *)scratch);
    // $totals

    for (int z = tile.z0 + FIRST; z < tile.z1 + LAST; z += BAND) {
        // $loops
    }
    flush_subnormals(0);
    // $finish
}
