// What every generated kernel is told about the block that it works on.
#pragma once

#include "base/kernel_reduce.h"

/// Cells x0 <= x < x1, y0 <= y < y1, counted from the block's first: the work of a thread or a
/// warp.
typedef struct {
    int x0, x1, y0, y1;
} hc_tile;

typedef struct {
    const hc_tile *tiles;
    hc_total *totals;
    int first[2]; ///< the global index of the block's first cell
    int size[2];  ///< of the whole grid
    int pitch;    ///< elements from one row of an array to the next
} hc_frame;
