// What every generated kernel is told about the blocks that it works on.
//
// A card's blocks lie one after another along z in each array, so that one launch covers them all.
#pragma once

#include "base/kernel_points.h"
#include "base/kernel_reduce.h"

/// The work of a CPU thread or a GPU thread block, counted from the first cell of the card's first
/// block. Kernels march along z, so that is a 2D grid's y, and their y is then only one row.
typedef struct {
    int x0, x1, y0, y1, z0, z1;
    int block;    ///< among the card's
    int first[3]; ///< the global index of that block's first cell
    int near;     ///< in a rim: a bit for each axis that the walls, zones and sources in reach test
} hc_tile;

/// Where the last of a GPU's thread blocks leaves the totals. They count themselves in a word after
/// those on the card.
typedef struct {
    hc_total *to; ///< in the host's memory
    int totals, groups;
} hc_handover;

typedef struct {
    const hc_tile *tiles;
    hc_total *totals;
    hc_handover handover;
    const hc_point_table *points; ///< of each set
    const double *const *data;    ///< the arrays of `read` that kernels look into
    int size[3];                  ///< of the whole grid
    int pitch;                    ///< elements from one row of an array to the next
    int block_planes;             ///< from one block to the next
    int line_pitch[3]; ///< the elements that a table has for a block along each of its axes
} hc_frame;
