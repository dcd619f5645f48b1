#include "sim/program.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "emit/emit.h"
#include "halo/totals.h"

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
    size_t bytes = sizeof(hc_frame);
    for (int kind = 0; kind < HC_ARG_KINDS; kind++)
        bytes += sizes[kind] * schedule->args[kind].count;
    return (size_t)hc_round_up((int64_t)bytes, sizeof(void *));
}

static void plan_part(hc_part *part, hc_setup *setup, const hc_pass *pass, hc_role role)
{
    part->variant = hc_variant_of(setup->plan, pass, role);
    part->first_tile = HC_NEW(&setup->arena, int64_t, setup->block_count + 1);
    for (int b = 0; b < setup->block_count; b++)
        part->first_tile[b + 1] = part->first_tile[b] + hc_count_tiles(setup->plan, &part->boxes[b],
                                                                       &part->variant.shape);
    part->uniforms = HC_NEW(&setup->arena, double, part->variant.schedule.cone.count);

    const size_t bytes = args_bytes(&part->variant.schedule, setup->model->precision);
    if (setup->plan->target.gpu && bytes > HC_MAX_GPU_ARGS_BYTES)
        hc_raise(&setup->arena, HC_INVALID,
                 "a pass needs %zu bytes of uniform values, but a GPU kernel takes %d; "
                 "fuse fewer steps, or use fewer sources",
                 bytes, HC_MAX_GPU_ARGS_BYTES);
    part->args = HC_NEW(&setup->arena, char, bytes);
    part->launch = (hc_launch){.args = part->args,
                               .args_bytes = bytes,
                               .threads = HC_WARP * part->variant.shape.warps,
                               .scratch_bytes = hc_emit_scratch_bytes(setup->plan, &part->variant)};
}

// Tables are made with their ghosts, and after the start the ghosts of constant fields stay filled.
static void list_exchanged(hc_program *program, hc_setup *setup, hc_task task)
{
    const hc_plan *plan = setup->plan;
    for (int k = 0; k < program->pass->inputs.count; k++) {
        const hc_input *input = &program->pass->inputs.items[k];
        const bool is_table =
            input->array >= plan->arrays.tables && input->array < plan->arrays.output;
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

    // A second kernel must earn its compilation. With few places, one step waits on memory anyway.
    const bool is_brief = task.observed && task.steps == 1 && setup->plan->whole_steps &&
                          pass->places.count <= FEW_PLACES;
    const int64_t rim = cells[0], interior = cells[1];
    if (!pass->repeats || is_brief || interior <= rim) {
        cover_whole_blocks(&parts[0], setup, task.kind == HC_TASK_TABLE);
        plan_part(&parts[program->part_count++], setup, pass, HC_WHOLE);
        return HC_OK;
    }
    if (rim)
        plan_part(&parts[program->part_count++], setup, pass, HC_RIM);
    else
        parts[0].boxes = parts[1].boxes;
    plan_part(&parts[program->part_count++], setup, pass, HC_INTERIOR);
    return HC_OK;
}

hc_status hc_program_plan(hc_program *program, hc_setup *setup, const hc_pass *pass, hc_task task,
                          hc_error *err)
{
    int64_t cells[2] = {0};
    program->pass = pass;
    HC_TRY(hc_comm_agree(setup->comm, find_regions(program, setup, cells, err), err));
    hc_comm_reduce_i64(setup->comm, HC_COMM_SUM, cells, 2);
    return hc_comm_agree(setup->comm, plan_parts(program, setup, task, cells, err), err);
}

static hc_status upload_tiles(hc_part *part, const hc_setup *setup, hc_error *err)
{
    const size_t bytes = (size_t)(part->first_tile[setup->block_count] + 1) * sizeof(hc_tile);
    void *memory;
    HC_TRY(hc_device_alloc(setup->device, bytes, &memory, err));
    part->tiles = memory;
    hc_tile *tiles = calloc(1, bytes);
    if (!tiles) return hc_fail_memory(err);
    for (int b = 0; b < setup->block_count; b++)
        hc_cut_tiles(setup->plan, &part->boxes[b], &part->variant.shape,
                     tiles + part->first_tile[b]);
    hc_device_copy(setup->device, HC_QUEUE_MAIN,
                   (hc_copy){part->tiles, tiles, bytes, 1, bytes, bytes});
    const hc_status status = hc_device_finish(setup->device, err);
    free(tiles);
    return status;
}

static hc_status allocate_totals(hc_program *program, hc_device *device, hc_error *err)
{
    const size_t bytes = hc_pass_totals(program->pass) * sizeof(hc_total);
    void *memory;
    if (!bytes) return HC_OK;
    HC_TRY(hc_device_alloc(device, bytes, &memory, err));
    program->device_totals = memory;
    HC_TRY(hc_device_alloc_pinned(device, bytes, &memory, err));
    program->totals = memory;
    return HC_OK;
}

hc_status hc_program_load(hc_program *program, hc_storage *storage, hc_error *err)
{
    const hc_setup *setup = storage->setup;
    hc_status status = allocate_totals(program, setup->device, err);
    for (int k = 0; k < program->part_count && !status; k++)
        status = upload_tiles(&program->parts[k], setup, err);
    HC_TRY(hc_comm_agree(setup->comm, status, err));
    if (!program->reach.count) return HC_OK;
    return hc_storage_find_exchange(storage, program->reach.items, program->reach.count,
                                    &program->exchange, err);
}

void hc_program_free(hc_program *program, hc_device *device)
{
    for (int k = 0; k < program->part_count; k++) hc_device_free(device, program->parts[k].tiles);
    if (program->device_totals) hc_device_free(device, program->device_totals);
    if (program->totals) hc_device_free_pinned(device, program->totals);
    *program = (hc_program){0};
}

#define APPEND(cursor, type, value) \
    ((cursor) = (char *)memcpy(cursor, &(type){value}, sizeof(type)) + sizeof(type))

// Lays the arguments out as the kernel's struct Args.
static void pack_arguments(const hc_program *program, hc_part *part, const hc_storage *storage,
                           int block)
{
    const hc_setup *setup = storage->setup;
    const hc_schedule *schedule = &part->variant.schedule;
    const int64_t *first = setup->boxes[block].lo, *size = setup->model->size;
    const hc_frame frame = {
        .tiles = part->tiles + part->first_tile[block],
        .totals = program->device_totals,
        .first = {(int)first[0], (int)first[1], (int)first[2]},
        .size = {(int)size[0], (int)size[1], (int)size[2]},
        .pitch = (int)setup->plan->strides[1],
        .line_pitch = {(int)hc_line_layout_of(setup->plan, 1).elements,
                       (int)hc_line_layout_of(setup->plan, 2).elements},
    };
    char *cursor = (char *)memcpy(part->args, &frame, sizeof frame) + sizeof frame;
    for (int kind = 0; kind < HC_ARG_KINDS; kind++)
        for (int n = 0; n < schedule->args[kind].count; n++) {
            const int member = schedule->args[kind].items[n];
            const int slot = hc_cone_node(setup->plan->graph, &schedule->cone, member)->slot;
            const double value = part->uniforms[member];
            if (kind <= HC_ARG_OUTPUT)
                APPEND(cursor, void *, hc_storage_origin(storage, block, slot));
            else if (kind == HC_ARG_LINE)
                APPEND(cursor, void *, hc_storage_line(storage, block, slot));
            else if (kind == HC_ARG_INDEX)
                APPEND(cursor, int, fabs(value) < INT_MAX ? (int)value : INT_MIN);
            else if (kind == HC_ARG_REAL && setup->model->precision == HC_F32)
                APPEND(cursor, float, hc_narrow(value));
            else
                APPEND(cursor, double, value);
        }
}

void hc_program_launch(hc_program *program, hc_storage *storage, hc_moment now)
{
    const hc_setup *setup = storage->setup;
    hc_device *device = setup->device;
    if (program->exchange)
        hc_storage_exchange(storage, program->exchange, program->exchanged.items,
                            program->exchanged.count);
    if (program->device_totals)
        hc_device_zero(device, HC_QUEUE_MAIN, program->device_totals,
                       hc_pass_totals(program->pass) * sizeof(hc_total));

    // The rim has too few tiles to fill a GPU, so it runs beside the interior.
    const bool forked = program->part_count > 1;
    if (forked) hc_device_order(device, HC_QUEUE_EDGE, HC_QUEUE_MAIN);
    for (int k = 0; k < program->part_count; k++) {
        hc_part *part = &program->parts[k];
        hc_evaluate(setup->plan->graph, &part->variant.schedule.cone, now, part->uniforms);
        for (int b = 0; b < setup->block_count; b++) {
            part->launch.groups = part->first_tile[b + 1] - part->first_tile[b];
            if (!part->launch.groups) continue;
            pack_arguments(program, part, storage, b);
            hc_device_launch(device, part->variant.role == HC_RIM ? HC_QUEUE_EDGE : HC_QUEUE_MAIN,
                             part->launch);
        }
    }
    if (forked) hc_device_order(device, HC_QUEUE_MAIN, HC_QUEUE_EDGE);
}

hc_status hc_program_collect(hc_program *program, const hc_storage *storage, hc_error *err)
{
    const hc_setup *setup = storage->setup;
    const int count = hc_pass_totals(program->pass);
    hc_device_copy(
        setup->device, HC_QUEUE_MAIN,
        (hc_copy){program->totals, program->device_totals, count * sizeof(hc_total), .rows = 1});
    HC_TRY(hc_storage_settle(storage, err));
    hc_totals_combine(setup->comm, program->totals, count);
    return HC_OK;
}
