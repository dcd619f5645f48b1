// What the generated statements for one cell use, under any driver.
#include "base/kernel_frame.h"

typedef float f32;
typedef double f64;

// `wraps` is 0 between walls, 1 on a periodic axis, and 2 if ghosts may be deeper than the grid.
HC_INLINE int wrapped(int index, int size, int wraps)
{
    if (wraps == 2) index %= size;
    return wraps ? index + (index < 0 ? size : 0) - (index >= size ? size : 0) : index;
}

HC_INLINE int clamped(int value, int least, int most)
{
    value = value < least ? least : value;
    return value > most ? most : value;
}

#define MINUS_INFINITY hc_from_bits_f64(0xfff0000000000000ULL)

// In a loop, the driver says which `column`, `row` and `plane` the cell is in.
#define LOCAL_X(shift) (column + (shift))
#define LOCAL_Y(shift) (DIM == 3 ? row + (shift) : LOCAL_Z(shift))
#define LOCAL_Z(shift) (plane - tile.block * args.frame.block_planes + (shift))
#define INDEX_X(shift) wrapped(tile.first[0] + LOCAL_X(shift), args.frame.size[0], WRAPS_X)
#define INDEX_Y(shift) wrapped(tile.first[1] + LOCAL_Y(shift), args.frame.size[1], WRAPS_Y)
#define INDEX_Z(shift) wrapped(tile.first[2] + LOCAL_Z(shift), args.frame.size[2], WRAPS_Z)
#define LINE_PITCH(axis) ((hc_i64)args.frame.line_pitch[axis])

#define FIND(set, layer, i, j, k, ...) \
    (f64) hc_find_entry(args.frame.points + (set), layer, (int)(i), (int)(j), (int)(k))
#define ENTRY(set, which, entry) \
    args.frame.points[set]       \
        .columns[(which) * (hc_i64)args.frame.points[set].column_length + (int)(entry)]
#define TAKE_SAMPLE(name, set)                                                                    \
    {                                                                                             \
        const int entry =                                                                         \
            (int)FIND(set, 0, INDEX_X(0), DIM > 1 ? INDEX_Y(0) : 0, DIM > 2 ? INDEX_Z(0) : 0, 0); \
        if (entry) args.name[entry - 1] = name##_row[x];                                          \
    }

#define ARRAY_ROW(array, y, z) (args.array + (hc_i64)(z)*PLANE_PITCH + (hc_i64)(y)*ROW_PITCH)

// The nearest row and plane that are within so many cells of the tile, and so within the array.
#define NEAR_ROW(y, below, above) \
    (DIM == 3 ? clamped(y, tile.y0 - (below), tile.y1 - 1 + (above)) : 0)
#define NEAR_PLANE(z, back, front) clamped(z, tile.z0 - (back), tile.z1 - 1 + (front))
