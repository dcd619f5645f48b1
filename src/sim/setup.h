// All that is decided about a simulation before anything large is allocated.
#pragma once

#include "device/device.h"
#include "domain/partition.h"
#include "io/piece.h"
#include "plan/plan.h"
#include "sim/inputs.h"
#include "sim/mesh.h"

typedef struct {
    hc_arena arena;
    hc_options options; ///< a copy, in the arena
    hc_comm *comm;
    hc_device *device; ///< NULL if the plan is for a GPU that is not here
    hc_inputs inputs;
    hc_model *model;
    hc_sim_mesh *mesh;      ///< NULL for a grid
    hc_partition partition; ///< its ranks are the cards of all ranks. It cuts a mesh's curve
    hc_plan *plan;
    hc_box *boxes; ///< of this rank's blocks. On a mesh, rank 0 alone has one, of all cells
    int block_count;
    int cards;
    int first_block[HC_MAX_CARDS + 1]; ///< of each card among those, then their number
    bool overlap;                      ///< passes may compute while their ghosts are on the way
} hc_setup;

/// With `imagine_gpu`, a missing GPU is no error. `*created` is to be destroyed even after a
/// failure. Collective.
hc_status hc_setup_create(const hc_options *options, bool imagine_gpu, hc_setup **created,
                          hc_error *err);

/// Accepts NULL. Collective.
void hc_setup_destroy(hc_setup *setup);

/// This rank's part of an array with the components of `group`, or with none if that is NULL.
hc_piece hc_piece_of(const hc_setup *setup, const hc_group *group);

static inline int hc_blocks_on(const hc_setup *setup, int card)
{
    return setup->first_block[card + 1] - setup->first_block[card];
}

static inline hc_mesh_share *hc_share_on(const hc_setup *setup, int card)
{
    return &setup->mesh->shares[setup->mesh->first_share + card];
}

/// A window that holds all of any array.
static inline hc_box hc_whole_grid(const hc_setup *setup)
{
    if (setup->mesh && setup->mesh->shares) return setup->mesh->sides;
    const int64_t *size = setup->model->size;
    return (hc_box){.hi = {size[0], size[1], size[2]}};
}

/// Zeroed memory on every rank, or NULL and a message on all. Collective.
void *hc_calloc_together(hc_comm *comm, size_t bytes, hc_error *err);
