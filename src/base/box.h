// Boxes of cells, and the integer arithmetic that goes with them. Axis 0 is x and varies fastest.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { HC_AXES = 3 };

/// Cells lo <= index < hi. Along an axis that the grid lacks, that is 0 to 1.
typedef struct {
    int64_t lo[HC_AXES], hi[HC_AXES];
} hc_box;

static inline int64_t hc_lesser(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t hc_greater(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t hc_ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
static inline int64_t hc_round_up(int64_t a, int64_t b) { return hc_ceil_div(a, b) * b; }
static inline int64_t hc_wrap(int64_t index, int64_t period)
{
    return (index % period + period) % period;
}

static inline int64_t hc_box_extent(const hc_box *box, int axis)
{
    return hc_greater(box->hi[axis] - box->lo[axis], 0);
}

static inline int64_t hc_box_cells(const hc_box *box)
{
    return hc_box_extent(box, 0) * hc_box_extent(box, 1) * hc_box_extent(box, 2);
}

/// The cells in both.
static inline hc_box hc_box_overlap(const hc_box *a, const hc_box *b)
{
    hc_box both;
    for (int axis = 0; axis < HC_AXES; axis++) {
        both.lo[axis] = hc_greater(a->lo[axis], b->lo[axis]);
        both.hi[axis] = hc_lesser(a->hi[axis], b->hi[axis]);
    }
    return both;
}

/// The least box around both, neither of which is empty.
static inline hc_box hc_box_hull(const hc_box *a, const hc_box *b)
{
    hc_box either;
    for (int axis = 0; axis < HC_AXES; axis++) {
        either.lo[axis] = hc_lesser(a->lo[axis], b->lo[axis]);
        either.hi[axis] = hc_greater(a->hi[axis], b->hi[axis]);
    }
    return either;
}

/// The ghost cells around a box that something reads.
typedef struct {
    int cells[HC_AXES][2]; ///< how far, on the low and the high side of each axis
    unsigned regions;      ///< which faces, edges and corners: a bit for each, by hc_region()
} hc_reach;

/// Numbers the 27 regions in and around a box by their sides, each -1, 0 or 1.
static inline int hc_region(int x, int y, int z) { return (x + 1) + 3 * (y + 1) + 9 * (z + 1); }
enum { HC_REGIONS = 27, HC_ALL_REGIONS = (1 << HC_REGIONS) - 1 };
