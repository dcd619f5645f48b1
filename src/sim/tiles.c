// A program on a grid: the tiles of its variants. Sources, probes and zones can move with the
// parameters, so the tiles may be cut again while the kernels stay.
#include <string.h>

#include "sim/program.h"

typedef struct {
    hc_program *program;
    const hc_storage *storage;
    const hc_setup *setup;
    hc_arena arena;
    HC_LIST(hc_tile) tiles[HC_MAX_PARTS][HC_QUEUES]; ///< of one card, each in the order of memory
} cutter;

// The cells of a block that no exchange concerns. The CPU makes a rank's own copies before it
// computes anything, so it need not keep away from the ends of an axis that is not cut.
static hc_box core_of(const hc_setup *setup, int block)
{
    const hc_partition *partition = &setup->partition;
    const hc_box *box = &setup->boxes[block];
    const bool queued = hc_device_get_info(setup->device)->queued;
    hc_box core = {.hi = {INT32_MAX, INT32_MAX, INT32_MAX}};
    for (int axis = 0; axis < HC_AXES; axis++) {
        const int ghosts = setup->plan->ghosts[axis];
        const bool wraps = partition->periodic[axis];
        if (!ghosts || (!queued && partition->split[axis] == 1)) continue;
        if (wraps || box->lo[axis] > 0) core.lo[axis] = ghosts;
        if (wraps || box->hi[axis] < partition->size[axis])
            core.hi[axis] = hc_box_extent(box, axis) - ghosts;
    }
    return core;
}

static hc_boxes whole_block(cutter *c, int block)
{
    const hc_plan *plan = c->setup->plan;
    hc_box box;
    for (int axis = 0; axis < HC_AXES; axis++) {
        const int64_t ghosts = c->program->filled_ghosts[axis];
        box.lo[axis] = -hc_round_up(ghosts, axis ? 1 : hc_vector_cells(plan));
        box.hi[axis] = hc_box_extent(&c->setup->boxes[block], axis) + ghosts;
    }
    hc_boxes boxes = {0};
    HC_PUSH(&c->arena, boxes, box);
    return boxes;
}

static hc_regions regions_of(cutter *c, int block, const hc_shape *interior)
{
    const hc_plan *plan = c->setup->plan;
    const hc_pass *pass = c->program->pass;
    const hc_box *box = &c->setup->boxes[block];
    hc_regions regions = hc_regions_of(plan, &c->arena, pass, box);

    // All steps and layers of a source are carved out at once, by the furthest reach of any.
    const int sets = plan->model->points.count;
    hc_reach *reaches = HC_NEW(&c->arena, hc_reach, sets + 1);
    for (const hc_input *place = pass->places.items; place < HC_END(pass->places); place++) {
        const hc_node *node = hc_node_of(plan->graph, place->leaf);
        if (node->op == HC_OP_FIND) hc_reach_include(&reaches[node->slot], &place->reach);
    }
    for (int set = 0; set < sets; set++)
        if (reaches[set].regions)
            hc_carve_around(plan, &c->arena, box, hc_cells_of(&c->storage->lookups, set),
                            &reaches[set], interior, &regions);
    return regions;
}

static hc_boxes sampled_boxes(cutter *c, int block, const hc_variant *sampler)
{
    const hc_plan *plan = c->setup->plan;
    const hc_edges *samples = &c->program->pass->samples;
    bool *is_listed = HC_NEW(&c->arena, bool, plan->model->points.count);
    HC_LIST(hc_cells) sets = {0};
    for (int k = 0; k < samples->count; k++) {
        const int set = hc_node_of(plan->graph, samples->items[k])->slot;
        if (!is_listed[set]) HC_PUSH(&c->arena, sets, hc_cells_of(&c->storage->lookups, set));
        is_listed[set] = true;
    }
    return hc_boxes_over(plan, &c->arena, &c->setup->boxes[block], sets.items, sets.count, sampler);
}

// Only the compiled kernel tells how many tiles a GPU runs at once.
static hc_shape fitted(const cutter *c, int part, int card, hc_boxes *boxes, const hc_boxes *rim)
{
    const hc_setup *setup = c->setup;
    const hc_part *compiled = &c->program->parts[part];
    const hc_schedule *schedule = &compiled->variant.schedule;
    hc_shape shape = compiled->variant.shape;
    const int registers = hc_kernel_get_usage(setup->device, compiled->launch.kernel).registers;
    if (!registers || schedule->driver == HC_PATCH_GPU) return shape;
    const int slots =
        hc_resident_groups(setup->plan, schedule, &shape, registers) * setup->plan->target.units;
    hc_crowd crowd = {hc_greater(slots / hc_blocks_on(setup, card), 1)};
    if (rim->count) {
        const hc_shape *thin = &compiled[-1].variant.shape;
        crowd.rim_tiles = hc_count_tiles(setup->plan, rim, thin);
        crowd.rim_length = thin->length;
    }
    // The flat driver recomputes nothing, but has to fill its cache.
    const int overlap = schedule->driver == HC_FLAT_GPU
                            ? 1 + hc_reach_along(&schedule->reach, setup->plan->along)
                            : schedule->last - schedule->first;
    shape.length = hc_length_for_rounds(setup->plan, boxes, shape, overlap, crowd);
    return shape;
}

// The rim and the sampler have too few tiles to fill a GPU, so they always run beside the core.
static void add_tiles(cutter *c, int part, int card, int block, hc_boxes boxes,
                      const hc_regions *regions)
{
    const hc_plan *plan = c->setup->plan;
    const hc_variant *variant = &c->program->parts[part].variant;
    const hc_box core = core_of(c->setup, block);
    const bool is_thin = variant->role == HC_RIM || variant->role == HC_SAMPLER;
    if (c->program->overlaps && !is_thin) hc_peel(plan, &c->arena, &boxes, &variant->shape, &core);
    const hc_shape shape = is_thin ? variant->shape : fitted(c, part, card, &boxes, &regions->rim);
    const int64_t count = hc_count_tiles(plan, &boxes, &shape);
    hc_tile *tiles = HC_NEW(&c->arena, hc_tile, count + 1);
    hc_cut_tiles(plan, &boxes, &shape, tiles);
    for (hc_tile *tile = tiles; tile < tiles + count; tile++) {
        const bool is_core =
            !is_thin && (!c->program->overlaps || hc_tile_is_in(plan, tile, &core));
        if (variant->role == HC_RIM) tile->near = hc_axes_near(plan, regions, tile);
        tile->block = block - c->setup->first_block[card];
        tile->z0 += (int)(tile->block * plan->block_planes);
        tile->z1 += (int)(tile->block * plan->block_planes);
        for (int axis = 0; axis < HC_AXES; axis++)
            tile->first[axis] = (int)c->setup->boxes[block].lo[axis];
        HC_PUSH(&c->arena, c->tiles[part][is_core ? HC_QUEUE_MAIN : HC_QUEUE_EDGE], *tile);
    }
}

static void cut_block(cutter *c, int card, int block)
{
    hc_regions regions = {0};
    for (int part = c->program->part_count - 1; part >= 0; part--) {
        const hc_variant *variant = &c->program->parts[part].variant;
        if (variant->role == HC_INTERIOR) regions = regions_of(c, block, &variant->shape);
        add_tiles(c, part, card, block,
                  variant->role == HC_INTERIOR ? regions.interior
                  : variant->role == HC_RIM    ? regions.rim
                  : variant->role == HC_WHOLE  ? whole_block(c, block)
                                               : sampled_boxes(c, block, variant),
                  &regions);
    }
}

static hc_status cut_card(cutter *c, int card, hc_error *err)
{
    HC_CATCH(&c->arena, err);
    memset(c->tiles, 0, sizeof c->tiles);
    for (int b = c->setup->first_block[card]; b < c->setup->first_block[card + 1]; b++)
        cut_block(c, card, b);
    for (int part = 0; part < c->program->part_count; part++) {
        hc_tiling *tiling = &c->program->parts[part].tilings[card];
        tiling->core = c->tiles[part][HC_QUEUE_MAIN].count;
        for (int k = 0; k < c->tiles[part][HC_QUEUE_EDGE].count; k++)
            HC_PUSH(&c->arena, c->tiles[part][HC_QUEUE_MAIN],
                    c->tiles[part][HC_QUEUE_EDGE].items[k]);
        tiling->count = c->tiles[part][HC_QUEUE_MAIN].count;
        hc_device_free(c->setup->device, tiling->tiles);
        HC_TRY(hc_device_upload(c->setup->device, card, c->tiles[part][HC_QUEUE_MAIN].items,
                                (size_t)tiling->count * sizeof(hc_tile), &tiling->tiles, err));
    }
    return HC_OK;
}

hc_status hc_upload_tiles(hc_program *program, const hc_storage *storage, int card, hc_error *err)
{
    cutter c = {program, storage, storage->setup, {.is_unlimited = true}};
    const hc_status status = cut_card(&c, card, err);
    hc_arena_free(&c.arena);
    return status;
}
