// A mesh cut along a Hilbert curve into a share for each card, laid out as base/kernel_mesh.h says.
//
// A share numbers its own cells first: its core, then the edge cells, which hold all that have a
// neighbour in another share. Copies of those neighbours, its ghosts, begin with the next slice.
#pragma once

#include <stddef.h>

#include "domain/partition.h"
#include "mesh/mesh.h"

/// A cell of one share that another concerns.
typedef struct {
    int peer, cell;
} hc_shared_cell;

typedef struct {
    int64_t owned, core, first_ghost, ghosts, sides, wanted;
} hc_share_counts;

/// Starts zeroed. Both lists of shared cells are in the order of their peers, and then of the
/// curve.
typedef struct {
    hc_share_counts count;
    unsigned short *side_counts;
    int64_t *first_sides;
    int *neighbours;
    hc_shared_cell *ghosts; ///< with their owners
    hc_shared_cell *wanted; ///< with the shares that have them as ghosts

    // Only where the whole mesh is: the input's number for each of its own cells, and each side.
    int64_t *cell_numbers, *side_numbers;
} hc_mesh_share;

enum { HC_SHARE_TABLES = 5 };

/// One of the arrays that a share's card needs, and its size.
typedef struct {
    void **memory;
    size_t bytes;
} hc_share_table;

hc_share_table hc_mesh_share_table(hc_mesh_share *share, int slice, int index);

/// Allocates those for a share that has only its counts.
hc_status hc_mesh_share_allocate(hc_mesh_share *share, int slice, hc_error *err);
void hc_mesh_share_free(hc_mesh_share *share);

/// Fills a share for each of the ranks of `partition`, which cuts one row of all the cells.
/// A share's blocks lie side by side on the curve, so they need no ghosts of one another.
hc_status hc_mesh_cut(const hc_mesh *mesh, const hc_partition *partition, int slice,
                      hc_mesh_share *shares, hc_error *err);
