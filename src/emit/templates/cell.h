// What the generated statements for one cell use, under either driver.
#include "base/kernel_frame.h"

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

// Global indices. In a loop, the cell is column i and row j of the block.
#define INDEX_X(shift) wrapped(args.frame.first[0] + i + (shift), args.frame.size[0], WRAPS_X)
#define INDEX_Y(shift) wrapped(args.frame.first[1] + j + (shift), args.frame.size[1], WRAPS_Y)

#define ARRAY_ROW(array, row) (args.array + (hc_i64)(row)*args.frame.pitch)

// Iterations that only fill or drain other windows would stray outside the array.
#define INPUT_ROW(array, row, below, above) \
    ARRAY_ROW(array, clamped(row, tile.y0 - (below), tile.y1 - 1 + (above)))

HC_INLINE void finish_quick(double value, hc_total *total)
{
    hc_sum sum = hc_sum_empty();
    hc_sum_add(&sum, value);
    hc_sum_flush(&sum, total);
}

#define FINISH_SUM(name, slot) hc_sum_flush(&name##_total, args.frame.totals + (slot))
#define FINISH_GREATEST(name, slot) hc_max_flush(name##_total, args.frame.totals + (slot))
#define FINISH_QUICK(name, slot) finish_quick(name##_total, args.frame.totals + (slot))
#define FINISH_SQUARES FINISH_QUICK

#define MINUS_INFINITY hc_from_bits_f64(0xfff0000000000000ULL)

typedef float f32;
typedef double f64;
