#include "sim/program.h"

#include <string.h>

#include "emit/emit.h"

enum { FEW_PLACES = 8 };

// Counts the cells of the rim, as walls and zones make it, and of the interior.
static hc_status count_regions(const hc_pass *pass, hc_setup *setup, int64_t cells[2],
                               hc_error *err)
{
    HC_CATCH(&setup->arena, err);
    setup->arena.in_trial = true;
    for (int b = 0; b < setup->block_count; b++) {
        const hc_regions regions =
            hc_regions_of(setup->plan, &setup->arena, pass, &setup->boxes[b]);
        cells[0] += hc_boxes_cells(&regions.rim);
        cells[1] += hc_boxes_cells(&regions.interior);
    }
    hc_arena_end_trial(&setup->arena);
    return HC_OK;
}

static size_t args_bytes(const hc_schedule *schedule, hc_precision precision)
{
    const size_t sizes[HC_ARG_KINDS] = {sizeof(void *), sizeof(void *), sizeof(void *),
                                        sizeof(void *), sizeof(double), precision,
                                        sizeof(int)};
    size_t bytes = schedule->driver == HC_FLAT_MESH ? sizeof(hc_mesh_frame) : sizeof(hc_frame);
    for (int kind = 0; kind < HC_ARG_KINDS; kind++)
        bytes += sizes[kind] * schedule->args[kind].count;
    return (size_t)hc_round_up((int64_t)bytes, sizeof(void *));
}

static void add_part(hc_program *program, hc_setup *setup, hc_variant variant)
{
    hc_part *part = &program->parts[program->part_count++];
    part->variant = variant;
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

// The part of a reach for which some variant needs ghosts.
static hc_reach unwrapped(const hc_program *program, hc_reach reach)
{
    unsigned axes = ~0U;
    for (int k = 0; k < program->part_count; k++) axes &= program->parts[k].variant.wrapped_axes;
    for (int axis = 0, stride = 1; axis < HC_AXES; axis++, stride *= 3) {
        if (!(axes >> axis & 1)) continue;
        reach.cells[axis][0] = reach.cells[axis][1] = 0;
        for (int region = 0; region < HC_REGIONS; region++)
            if (region / stride % 3 != 1) reach.regions &= ~(1U << region);
    }
    return reach;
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
        const hc_reach reach = unwrapped(program, input->reach);
        if (hc_reach_is_none(&reach) || is_table || (is_constant && task.kind != HC_TASK_START))
            continue;
        HC_PUSH(&setup->arena, program->exchanged, input->array);
        HC_PUSH(&setup->arena, program->reach, reach);
    }
}

// With few places, one step waits on memory anyway.
static bool is_brief(const hc_plan *plan, const hc_pass *pass, hc_task task)
{
    for (int k = 0; k < pass->places.count; k++)
        if (hc_node_of(plan->graph, pass->places.items[k].leaf)->op != HC_OP_AT) return false;
    return task.observed && task.steps == 1 && plan->whole_steps &&
           pass->places.count <= FEW_PLACES;
}

static void add_parts(hc_program *program, hc_setup *setup, hc_task task, const int64_t cells[2])
{
    const hc_plan *plan = setup->plan;
    const hc_pass *pass = program->pass;
    if (setup->mesh) {
        add_part(program, setup, hc_variant_of(plan, pass, HC_WHOLE));
        return;
    }
    for (int axis = 0; axis < HC_AXES && task.kind == HC_TASK_TABLE; axis++)
        program->filled_ghosts[axis] =
            plan->ghosts[axis] - (task.index >= hc_first_term(plan) ? plan->terms.reach[axis] : 0);
    if (pass->samples.count) add_part(program, setup, hc_variant_of(plan, pass, HC_SAMPLER));
    if (!pass->sinks.count) return;

    // A second kernel must earn its compilation.
    const int64_t rim = cells[0], interior = cells[1];
    const bool is_whole = !pass->repeats || is_brief(plan, pass, task) || interior <= rim;
    const hc_variant most = hc_variant_of(plan, pass, is_whole ? HC_WHOLE : HC_INTERIOR);
    if (most.role == HC_INTERIOR && (rim || pass->places.count))
        add_part(program, setup, hc_rim_of(plan, &most));
    add_part(program, setup, most);
}

static hc_status plan_parts(hc_program *program, hc_setup *setup, hc_task task,
                            const int64_t cells[2], hc_error *err)
{
    HC_CATCH(&setup->arena, err);
    add_parts(program, setup, task, cells);
    list_exchanged(program, setup, task);
    program->parts[0].launch.awaits_its_turn =
        !setup->mesh && program->part_count == 1 && hc_partition_blocks(&setup->partition) == 1;
    program->overlaps = setup->overlap && program->pass->repeats && program->reach.count;
    program->card_totals = HC_NEW(&setup->arena, void *, setup->cards);
    return HC_OK;
}

hc_status hc_program_plan(hc_program *program, hc_setup *setup, const hc_pass *pass, hc_task task,
                          hc_error *err)
{
    int64_t cells[2] = {0};
    program->pass = pass;
    if (!setup->mesh) {
        HC_TRY(hc_comm_agree(setup->comm, count_regions(pass, setup, cells, err), err));
        hc_comm_reduce_i64(setup->comm, HC_COMM_SUM, cells, 2);
    }
    return hc_comm_agree(setup->comm, plan_parts(program, setup, task, cells, err), err);
}

int64_t hc_picking_offset(const hc_program *program, const hc_model *model, int picking)
{
    int64_t offset = 0;
    for (int k = 0; k < picking; k++)
        offset += hc_sample_room(model, program->pass->pickings.items[k].set);
    return offset;
}

static hc_status load_cards(hc_program *program, const hc_storage *storage, hc_error *err)
{
    const hc_setup *setup = storage->setup;
    const size_t bytes = hc_total_bytes(program->pass);
    program->moves = storage->moves;
    for (int card = 0; card < setup->cards; card++) {
        if (bytes)
            HC_TRY(hc_device_alloc(setup->device, card, bytes + sizeof(unsigned),
                                   &program->card_totals[card], err)); // see hc_handover
        HC_TRY((setup->mesh ? hc_upload_stretches : hc_upload_tiles)(program, storage, card, err));
    }
    const size_t sample_bytes =
        sizeof(double) * hc_picking_offset(program, setup->model, program->pass->pickings.count);
    if (!bytes && !sample_bytes) return HC_OK;
    void *memory;
    HC_TRY(
        hc_device_alloc_pinned(setup->device, bytes * setup->cards + sample_bytes, &memory, err));
    program->totals = memory;
    program->samples = memset((char *)memory + bytes * setup->cards, 0, sample_bytes);
    return HC_OK;
}

hc_status hc_program_follow_moves(hc_program *program, hc_storage *storage, hc_error *err)
{
    const hc_setup *setup = storage->setup;
    const hc_role first = program->parts[0].variant.role;
    if (program->moves == storage->moves || (first != HC_SAMPLER && first != HC_RIM)) return HC_OK;
    hc_status status = HC_OK;
    for (int card = 0; card < setup->cards && !status; card++)
        status = hc_upload_tiles(program, storage, card, err);
    program->moves = storage->moves;
    return hc_comm_agree(setup->comm, status, err);
}

hc_status hc_program_load(hc_program *program, hc_storage *storage, hc_error *err)
{
    HC_TRY(hc_comm_agree(storage->setup->comm, load_cards(program, storage, err), err));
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
