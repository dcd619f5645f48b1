// The part of a global array that one rank reads or writes.
#pragma once

#include "base/box.h"
#include "halocline/error.h"

/// The values of `boxes` lie one box after another in memory, x fastest, with no ghosts or padding.
typedef struct {
    int dim;
    int64_t size[HC_AXES]; ///< of the global array
    int element_bytes;     ///< 4 for float, 8 for double
    const hc_box *boxes;
    int box_count;  ///< may be 0
    int components; ///< side by side in each cell, and a last axis in files; 0 if it is no tuple
    const char *mesh_items; ///< for messages: "cells" or "sides" on a mesh, and NULL on a grid
} hc_piece;

/// Takes an array a part at a time. All ranks are called equally often, some with no boxes.
typedef hc_status hc_visitor(const hc_piece *part, const void *values, void *user, hc_error *err);

static inline int hc_values_per_cell(const hc_piece *piece)
{
    return piece->components ? piece->components : 1;
}

static inline int hc_bytes_per_cell(const hc_piece *piece)
{
    return hc_values_per_cell(piece) * piece->element_bytes;
}

/// How many of the cells of `box` precede cell (i, j, k) in memory.
static inline int64_t hc_cells_before(const hc_box *box, int64_t i, int64_t j, int64_t k)
{
    const int64_t rows = j - box->lo[1] + hc_box_extent(box, 1) * (k - box->lo[2]);
    return i - box->lo[0] + hc_box_extent(box, 0) * rows;
}

static inline int64_t hc_piece_cells(const hc_piece *piece)
{
    int64_t cells = 0;
    for (int b = 0; b < piece->box_count; b++) cells += hc_box_cells(&piece->boxes[b]);
    return cells;
}
