// Plans for grids.
#include <inttypes.h>
#include <string.h>

#include "libhalo/private.h"

enum { MAX_WIDTH = 1 << 20 };

static const double max_cells = 1e15;

static hc_status find_starts(const hc_halo_grid *grid, int axis, hc_arena *arena,
                             hc_partition *partition, hc_error *err)
{
    if (!grid->split[axis])
        return hc_fail(err, HC_INVALID, "`slices` needs a `split`, to say how many there are");
    int64_t *starts = HC_NEW(arena, int64_t, (size_t)grid->split[axis] + 1),
            size = grid->size[axis];
    bool fit = true;
    for (int slice = 0; slice < grid->split[axis] && fit; slice++) {
        const int64_t cells = grid->slices[axis][slice];
        if ((fit = cells > 0 && cells <= size - starts[slice]))
            starts[slice + 1] = starts[slice] + cells;
    }
    if (!fit || starts[grid->split[axis]] != size)
        return hc_fail(err, HC_INVALID,
                       "the slices along %c must each have cells, and add up to %" PRId64,
                       "xyz"[axis], size);
    partition->starts[axis] = starts;
    return HC_OK;
}

static hc_status find_partition(const hc_halo_context *context, const hc_halo_grid *grid,
                                hc_arena *arena, hc_partition *partition, hc_error *err)
{
    HC_CATCH(arena, err);
    if (!grid || grid->dim < 1 || grid->dim > HC_AXES)
        return hc_fail(err, HC_INVALID, "a grid's `dim` must be 1, 2 or 3");
    *partition = (hc_partition){.dim = grid->dim, .ranks = hc_comm_size(context->comm)};
    double cells = 1, blocks = 1;
    for (int axis = 0; axis < HC_AXES; axis++) {
        if (axis >= grid->dim && grid->size[axis] > 1)
            return hc_fail(err, HC_INVALID, "the grid has cells along %c, but its `dim` is %d",
                           "xyz"[axis], grid -> dim);
        partition->size[axis] = grid->size[axis];
        partition->periodic[axis] = grid->periodic[axis];
        partition->split[axis] = grid->split[axis];
        if (axis >= grid->dim) continue;
        cells *= (double)grid->size[axis];
        blocks *= grid->split[axis];
        for (int side = 0; side < 2; side++)
            if (grid->width[axis][side] < 0 || grid->width[axis][side] > MAX_WIDTH)
                return hc_fail(err, HC_INVALID, "a ghost width must be from 0 to %d, not %d",
                               MAX_WIDTH, grid->width[axis][side]);
    }
    if (cells > max_cells) return hc_fail(err, HC_INVALID, "a grid can have at most 1e15 cells");
    if (blocks > 0 && blocks != partition->ranks)
        return hc_fail(err, HC_INVALID, "the split has %.0f boxes, but there are %d ranks", blocks,
                       partition->ranks);
    HC_TRY(hc_partition_settle(partition, err));
    for (int axis = 0; axis < grid->dim; axis++)
        if (grid->slices[axis]) HC_TRY(find_starts(grid, axis, arena, partition, err));
    return HC_OK;
}

hc_box hc_box_of_rank(const hc_partition *partition, int rank)
{
    if (rank < hc_partition_blocks(partition)) return hc_partition_box(partition, rank);
    return (hc_box){.hi = {0, partition->dim < 2, partition->dim < 3}};
}

hc_status hc_halo_grid_box(const hc_halo_context *context, const hc_halo_grid *grid, int rank,
                           hc_halo_box *box, hc_error *err)
{
    if (rank < 0 || rank >= hc_comm_size(context->comm))
        return hc_fail(err, HC_INVALID, "there is no rank %d", rank);
    hc_arena arena = {0};
    hc_partition partition;
    const hc_status status = find_partition(context, grid, &arena, &partition, err);
    if (!status) {
        const hc_box owned = hc_box_of_rank(&partition, rank);
        memcpy(box->lo, owned.lo, sizeof box->lo);
        memcpy(box->hi, owned.hi, sizeof box->hi);
    }
    hc_arena_free(&arena);
    return status;
}

static hc_reach reach_of(const hc_halo_grid *grid)
{
    hc_reach reach = {.regions = grid->corners ? HC_ALL_REGIONS : 0};
    memcpy(reach.cells, grid->width, (size_t)grid->dim * sizeof *grid->width);
    for (int side = -1; side <= 1; side += 2)
        reach.regions |=
            1U << hc_region(side, 0, 0) | 1U << hc_region(0, side, 0) | 1U << hc_region(0, 0, side);
    return reach;
}

static hc_hash hash_of(const hc_partition *partition, const hc_reach *reach)
{
    hc_hash hash = hc_hash_bytes((hc_hash){0}, reach, sizeof *reach);
    for (int axis = 0; axis < HC_AXES; axis++) {
        const int64_t split = partition->split[axis];
        const int64_t facts[] = {partition->size[axis], partition->periodic[axis], split};
        hash = hc_hash_bytes(hash, facts, sizeof facts);
        if (partition->starts[axis])
            hash = hc_hash_bytes(hash, partition->starts[axis], (size_t)split * sizeof(int64_t));
    }
    return hash;
}

static hc_status give_reaches(hc_halo *halo, hc_reach reach, hc_grid_shape *shape, hc_error *err)
{
    HC_CATCH(&halo->arena, err);
    hc_reach *reaches = HC_NEW(&halo->arena, hc_reach, halo->count);
    for (int index = 0; index < halo->count; index++) reaches[index] = reach;
    *shape = (hc_grid_shape){&halo->partition, halo->layouts, reaches, halo->count};
    return HC_OK;
}

static hc_status create(hc_halo *halo, const hc_halo_grid *grid, const hc_halo_field *fields,
                        int count, hc_error *err)
{
    const hc_halo_context *context = halo->context;
    hc_extents extents = {0};
    hc_reach reach = {0};
    const hc_status status = find_partition(context, grid, &halo->arena, &halo->partition, err);
    if (!status) {
        const hc_box box = hc_box_of_rank(&halo->partition, hc_comm_rank(context->comm));
        reach = reach_of(grid);
        for (int side = 0; side < 2 * HC_AXES && hc_box_cells(&box); side++) {
            extents.owned[side / 2] = hc_box_extent(&box, side / 2);
            extents.ghosts[side / 2][side % 2] = reach.cells[side / 2][side % 2];
        }
    }
    HC_TRY(hc_plan_start(halo, status, &extents, fields, count, err));
    if (!hc_comm_all_equal(context->comm, hash_of(&halo->partition, &reach).low))
        return hc_fail(err, HC_INVALID, "the grid is not the same on every rank");

    hc_grid_shape shape;
    HC_TRY(hc_comm_agree(context->comm, give_reaches(halo, reach, &shape, err), err));
    halo->objections[HC_HALO_POSITIONS] = halo->objections[HC_HALO_REVERSE] =
        "a grid's plan can only do HC_HALO_FORWARD";
    return hc_exchange_create_grid(context->network, &shape, &halo->exchanges[HC_HALO_FORWARD],
                                   err);
}

hc_status hc_halo_create_grid(hc_halo_context *context, const hc_halo_grid *grid,
                              const hc_halo_field *fields, int count, hc_halo **halo, hc_error *err)
{
    HC_TRY(hc_plan_allocate(context, halo, err));
    return hc_plan_finish(halo, create(*halo, grid, fields, count, err));
}
