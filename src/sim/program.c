#include "sim/program.h"

#include <stdlib.h>
#include <string.h>

#include "emit/emit.h"

enum { FEW_PLACES = 8 };

// Leaves the interior and the rim of each block in the two parts, and counts their cells.
static hc_status find_regions(hc_program *program, hc_setup *setup, int64_t cells[2], hc_error *err)
{
    HC_CATCH(&setup->arena, err);
    for (int k = 0; k < 2; k++)
        program->parts[k].boxes = HC_NEW(&setup->arena, hc_boxes, setup->block_count);
    for (int b = 0; b < setup->block_count; b++) {
        const hc_regions regions = hc_regions_of(setup->plan, program->pass, &setup->boxes[b]);
        program->parts[0].boxes[b] = regions.rim;
        program->parts[1].boxes[b] = regions.interior;
        for (int k = 0; k < 2; k++) cells[k] += hc_boxes_cells(&program->parts[k].boxes[b]);
    }
    return HC_OK;
}

static void cover_whole_blocks(hc_part *part, hc_setup *setup, bool with_ghosts)
{
    const int64_t lanes = hc_vector_cells(setup->plan);
    for (int b = 0; b < setup->block_count; b++) {
        hc_box box;
        for (int axis = 0; axis < HC_AXES; axis++) {
            const int64_t ghosts = with_ghosts ? setup->plan->ghosts[axis] : 0;
            box.lo[axis] = -hc_round_up(ghosts, axis ? 1 : lanes);
            box.hi[axis] = hc_box_extent(&setup->boxes[b], axis) + ghosts;
        }
        part->boxes[b].count = 0;
        HC_PUSH(&setup->arena, part->boxes[b], box);
    }
}

static size_t args_bytes(const hc_schedule *schedule, hc_precision precision)
{
    const size_t sizes[HC_ARG_KINDS] = {sizeof(void *), sizeof(void *), sizeof(void *),
                                        sizeof(double), precision,      sizeof(int)};
    size_t bytes = schedule->driver == HC_FLAT_MESH ? sizeof(hc_mesh_frame) : sizeof(hc_frame);
    for (int kind = 0; kind < HC_ARG_KINDS; kind++)
        bytes += sizes[kind] * schedule->args[kind].count;
    return (size_t)hc_round_up((int64_t)bytes, sizeof(void *));
}

// The cells of a block that no exchange concerns. The CPU makes a rank's own copies before it
// computes anything, so it need not keep away from the ends of an axis that is not cut.
static hc_box core_of(const hc_setup *setup, int block)
{
    const hc_partition *partition = &setup->partition;
    const hc_box *box = &setup->boxes[block];
    const bool queued = !setup->device || hc_device_get_info(setup->device)->queued;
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

static void plan_part(hc_program *program, hc_setup *setup, hc_role role)
{
    hc_part *part = &program->parts[program->part_count++];
    part->variant = hc_variant_of(setup->plan, program->pass, role);
    for (int b = 0; part->boxes && b < setup->block_count && program->overlaps && role != HC_RIM;
         b++) {
        const hc_box core = core_of(setup, b);
        hc_peel(setup->plan, &part->boxes[b], &part->variant.shape, &core);
    }
    part->tilings = HC_NEW(&setup->arena, hc_tiling, setup->cards);
    part->uniforms = HC_NEW(&setup->arena, double, part->variant.schedule.cone.count);

    const size_t bytes = args_bytes(&part->variant.schedule, setup->model->precision);
    if (setup->plan->target.gpu && bytes > HC_MAX_GPU_ARGS_BYTES)
        hc_raise(&setup->arena, HC_INVALID,
                 "a pass needs %zu bytes of %s, but a GPU kernel takes %d; %s", bytes,
                 setup->mesh ? "addresses of arrays and uniform values" : "uniform values",
                 HC_MAX_GPU_ARGS_BYTES,
                 setup->mesh ? "use fewer fields, or --backend cpu"
                             : "fuse fewer steps, or use fewer sources");
    part->args = HC_NEW(&setup->arena, char, bytes);
    part->launch = (hc_launch){.args = part->args,
                               .args_bytes = bytes,
                               .threads = HC_WARP * part->variant.shape.warps,
                               .scratch_bytes = hc_emit_scratch_bytes(setup->plan, &part->variant)};
}

// A grid's tables are made with their ghosts, and after the start the ghosts of constant fields
// stay filled.
static void list_exchanged(hc_program *program, hc_setup *setup, hc_task task)
{
    const hc_plan *plan = setup->plan;
    for (int k = 0; k < program->pass->inputs.count; k++) {
        const hc_input *input = &program->pass->inputs.items[k];
        const bool is_table = !setup->mesh && input->array >= plan->arrays.tables &&
                              input->array < plan->arrays.output;
        const bool is_constant = input->array < setup->model->fields.count &&
                                 !setup->model->fields.items[input->array].changes;
        if (hc_reach_is_none(&input->reach) || is_table ||
            (is_constant && task.kind != HC_TASK_START))
            continue;
        HC_PUSH(&setup->arena, program->exchanged, input->array);
        HC_PUSH(&setup->arena, program->reach, input->reach);
    }
}

static hc_status plan_parts(hc_program *program, hc_setup *setup, hc_task task,
                            const int64_t cells[2], hc_error *err)
{
    HC_CATCH(&setup->arena, err);
    const hc_pass *pass = program->pass;
    hc_part *parts = program->parts;
    list_exchanged(program, setup, task);
    program->overlaps = setup->overlap && pass->repeats && program->reach.count;
    program->card_totals = HC_NEW(&setup->arena, void *, setup->cards);

    if (setup->mesh) {
        plan_part(program, setup, HC_WHOLE);
        return HC_OK;
    }

    // A second kernel must earn its compilation. With few places, one step waits on memory anyway.
    const bool is_brief = task.observed && task.steps == 1 && setup->plan->whole_steps &&
                          pass->places.count <= FEW_PLACES;
    const int64_t rim = cells[0], interior = cells[1];
    if (!pass->repeats || is_brief || interior <= rim) {
        cover_whole_blocks(&parts[0], setup, task.kind == HC_TASK_TABLE);
        plan_part(program, setup, HC_WHOLE);
        return HC_OK;
    }
    if (rim)
        plan_part(program, setup, HC_RIM);
    else
        parts[0].boxes = parts[1].boxes;
    plan_part(program, setup, HC_INTERIOR);
    return HC_OK;
}

hc_status hc_program_plan(hc_program *program, hc_setup *setup, const hc_pass *pass, hc_task task,
                          hc_error *err)
{
    int64_t cells[2] = {0};
    program->pass = pass;
    if (!setup->mesh) {
        HC_TRY(hc_comm_agree(setup->comm, find_regions(program, setup, cells, err), err));
        hc_comm_reduce_i64(setup->comm, HC_COMM_SUM, cells, 2);
    }
    return hc_comm_agree(setup->comm, plan_parts(program, setup, task, cells, err), err);
}

// The rim has too few tiles to fill a GPU, so it always runs beside the core.
static bool is_core(const hc_program *program, const hc_part *part, const hc_setup *setup,
                    int block, const hc_tile *tile)
{
    if (part->variant.role == HC_RIM) return false;
    if (!program->overlaps) return true;
    const hc_box core = core_of(setup, block);
    return hc_tile_is_in(setup->plan, tile, &core);
}

// Fills `core` and `edge` with a card's tiles, each in the order of memory.
static void sort_tiles(const hc_program *program, hc_part *part, const hc_setup *setup, int card,
                       hc_tile *core, hc_tile *edge)
{
    const hc_plan *plan = setup->plan;
    hc_tiling *tiling = &part->tilings[card];
    for (int b = setup->first_block[card]; b < setup->first_block[card + 1]; b++) {
        hc_tile *const cut = edge;
        const int64_t count = hc_count_tiles(plan, &part->boxes[b], &part->variant.shape);
        hc_cut_tiles(plan, &part->boxes[b], &part->variant.shape, cut);
        for (int64_t k = 0; k < count; k++) {
            hc_tile tile = cut[k];
            hc_tile *place =
                is_core(program, part, setup, b, &tile) ? &core[tiling->core++] : edge++;
            tile.block = b - setup->first_block[card];
            tile.z0 += (int)(tile.block * plan->block_planes);
            tile.z1 += (int)(tile.block * plan->block_planes);
            for (int axis = 0; axis < HC_AXES; axis++)
                tile.first[axis] = (int)setup->boxes[b].lo[axis];
            *place = tile;
        }
    }
}

static hc_status upload_tiles(const hc_program *program, hc_part *part, const hc_setup *setup,
                              int card, hc_error *err)
{
    hc_tiling *tiling = &part->tilings[card];
    for (int b = setup->first_block[card]; b < setup->first_block[card + 1]; b++)
        tiling->count += hc_count_tiles(setup->plan, &part->boxes[b], &part->variant.shape);
    const size_t count = (size_t)tiling->count;
    hc_tile *tiles = calloc(2 * count + 1, sizeof *tiles);
    if (!tiles) return hc_fail_memory(err);
    sort_tiles(program, part, setup, card, tiles, tiles + count);
    memcpy(tiles + tiling->core, tiles + count, (count - (size_t)tiling->core) * sizeof *tiles);
    const hc_status status =
        hc_device_upload(setup->device, card, tiles, count * sizeof *tiles, &tiling->tiles, err);
    free(tiles);
    return status;
}

static hc_status load_cards(hc_program *program, const hc_setup *setup, hc_error *err)
{
    const size_t bytes = hc_total_bytes(program->pass);
    for (int card = 0; card < setup->cards; card++) {
        if (bytes)
            HC_TRY(hc_device_alloc(setup->device, card, bytes, &program->card_totals[card], err));
        for (int k = 0; k < program->part_count; k++)
            HC_TRY((setup->mesh ? hc_upload_stretches : upload_tiles)(program, &program->parts[k],
                                                                      setup, card, err));
    }
    void *memory = NULL;
    if (bytes) HC_TRY(hc_device_alloc_pinned(setup->device, bytes * setup->cards, &memory, err));
    program->totals = memory;
    return HC_OK;
}

hc_status hc_program_load(hc_program *program, hc_storage *storage, hc_error *err)
{
    HC_TRY(hc_comm_agree(storage->setup->comm, load_cards(program, storage->setup, err), err));
    if (storage->setup->mesh) HC_TRY(hc_need_measures(program, storage, err));
    if (!program->reach.count) return HC_OK;
    return hc_storage_find_exchange(storage, program->reach.items, program->reach.count,
                                    &program->exchange, err);
}

void hc_program_free(hc_program *program, const hc_setup *setup)
{
    for (int card = 0; program->card_totals && card < setup->cards; card++) {
        hc_device_free(setup->device, program->card_totals[card]);
        for (int k = 0; k < program->part_count && program->parts[k].tilings; k++)
            hc_device_free(setup->device, program->parts[k].tilings[card].tiles);
    }
    hc_device_free_pinned(setup->device, program->totals);
    *program = (hc_program){0};
}
