// Walking over a piece in slabs: boxes of bounded size whose values are adjacent in memory.
#pragma once

#include "io/piece.h"

/// Starts with `piece` and `max_cells` set, and the rest zero.
typedef struct {
    const hc_piece *piece;
    int64_t max_cells;
    bool x_slowest; ///< may be set too, for values that lie in the opposite order
    hc_box box;     ///< the current slab; empty after the last
    int64_t first;  ///< how many of the piece's cells precede it
    int box_index;
    int64_t done_in_box;
} hc_slab;

/// Moves to the next slab, if there is one.
bool hc_slab_next(hc_slab *slab);
