#include "sim/walk.h"

#include <stdlib.h>

// Each slab costs some messages among all ranks.
enum { LEAST_SLAB_BYTES = 1 << 21, MOST_SLABS = 32 };

int hc_array_holding(const hc_model *model, int output)
{
    const hc_edge value = model->outputs.items[output];
    const hc_node *node = hc_node_of(&model->graph, value);
    const bool is_stored = node->op == HC_OP_LOAD && !hc_is_shifted(value);
    return is_stored && node->slot < model->fields.count ? node->slot : -1;
}

bool hc_comes_in_slabs(const hc_setup *setup, const hc_group *group)
{
    for (int c = 0; c < group->count && group->count > 1; c++)
        if (hc_array_holding(setup->model, group->first + c) < 0) return false;
    return !setup->mesh;
}

static int64_t most_cells(const hc_walk *walk)
{
    const int64_t cells = hc_piece_cells(&walk->whole);
    return walk->at_once ? cells : hc_lesser(cells, walk->slab.max_cells);
}

static int64_t values_held(const hc_walk *walk)
{
    return most_cells(walk) * (hc_values_per_cell(&walk->whole) + (walk->whole.components > 1));
}

int64_t hc_walk_begin(hc_walk *walk, const hc_setup *setup, const hc_group *group, bool at_once)
{
    *walk = (hc_walk){setup, hc_piece_of(setup, group), .at_once = at_once || setup->mesh};
    walk->part = walk->whole;
    walk->window = hc_whole_grid(setup);
    const int64_t cells = hc_piece_cells(&walk->whole);
    walk->slab.piece = &walk->whole;
    walk->slab.max_cells =
        hc_greater(LEAST_SLAB_BYTES / hc_bytes_per_cell(&walk->whole), cells / MOST_SLABS);
    return values_held(walk);
}

bool hc_walk_next(hc_walk *walk)
{
    const bool is_first = !walk->has_begun;
    walk->has_begun = true;
    if (walk->at_once) return is_first;
    walk->part.box_count = hc_slab_next(&walk->slab);
    walk->part.boxes = &walk->slab.box;
    walk->window = walk->slab.box;
    return hc_comm_any(walk->setup->comm, walk->part.box_count);
}

hc_status hc_walk_allocate(hc_walk *walk, hc_error *err)
{
    walk->one = walk->all = malloc((size_t)((values_held(walk) + 1) * walk->whole.element_bytes));
    if (walk->all && walk->whole.components > 1)
        walk->one += most_cells(walk) * hc_bytes_per_cell(&walk->whole);
    const hc_status status =
        hc_comm_agree(walk->setup->comm, walk->all ? HC_OK : hc_fail_memory(err), err);
    if (status) free(walk->all);
    return status;
}
