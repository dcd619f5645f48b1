// What every generated kernel is told about the block that it works on.
#pragma once

#include "base/kernel_reduce.h"

/// The work of a CPU thread or a GPU thread block, counted from the block's first cell. Kernels
/// march along z, so that is a 2D grid's y, and their y is then only one row.
typedef struct {
    int x0, x1, y0, y1, z0, z1;
} hc_tile;

typedef struct {
    const hc_tile *tiles;
    hc_total *totals;
    int first[3];      ///< the global index of the block's first cell
    int size[3];       ///< of the whole grid
    int pitch;         ///< elements from one row of an array to the next
    int line_pitch[2]; ///< the same for a table on two axes, by the first of them
} hc_frame;
