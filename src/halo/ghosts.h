// Finding, from global ids, which rank owns each ghost and which cells other ranks want.
#pragma once

#include "base/arena.h"
#include "comm/message.h"

/// A rank's cells are those that it owns, then its ghosts.
typedef struct {
    int64_t owned, ghosts;
    const int64_t *ids;
    const int *owners; ///< of the ghosts; NULL to have them looked up
} hc_cell_ids;

/// Cells of this rank in a run for each other rank, and for itself, in their order.
typedef struct {
    hc_message_list runs; ///< offsets and sizes count bytes of `cells`
    long long *cells;
} hc_cells_by_rank;

/// The runs of two ranks that concern each other match, cell for cell, in the order of the ghosts.
typedef struct {
    hc_cells_by_rank ghosts; ///< by their owner
    hc_cells_by_rank wanted; ///< by the rank that has them as ghosts
} hc_ghost_links;

/// Collective. The links live in `arena`.
hc_status hc_link_ghosts(hc_comm *comm, const hc_cell_ids *lists, hc_arena *arena,
                         hc_ghost_links *links, hc_error *err);
