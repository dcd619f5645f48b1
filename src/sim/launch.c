// With overlap, a GPU's two queues run like this. Each column is a pass, and each row a queue:
//
//     edge   | edge tiles, exchange for the next pass | edge tiles, exchange ...
//     main   | core tiles                             | core tiles
//
// The edge tiles hold all cells that neighbours need, and their queue has the higher priority. So
// the exchange starts as soon as they are done, and only the next edge tiles wait for it. The CPU
// takes the same calls in turn: it sends, computes the core, receives, and computes the edges.
#include "sim/launch.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "device/trace.h"
#include "halo/totals.h"

#define APPEND(cursor, type, value) \
    ((cursor) = (char *)memcpy(cursor, &(type){value}, sizeof(type)) + sizeof(type))

static bool delivers_totals(const hc_setup *setup)
{
    return setup->plan->target.gpu && !setup->mesh;
}

static hc_handover handover_of(const hc_program *program, int card)
{
    hc_handover handover = {.totals = hc_pass_totals(program->pass)};
    if (!handover.totals) return handover;
    handover.to = program->totals + (ptrdiff_t)card * handover.totals;
    for (const hc_part *part = program->parts; part < program->parts + program->part_count; part++)
        if (part->variant.role != HC_SAMPLER) handover.groups += (int)part->tilings[card].count;
    return handover;
}

static char *pack_grid_frame(const hc_program *program, const hc_part *part,
                             const hc_storage *storage, int card, int64_t first_tile)
{
    const hc_setup *setup = storage->setup;
    hc_frame frame = {.tiles = (const hc_tile *)part->tilings[card].tiles + first_tile,
                      .totals = program->card_totals[card],
                      .handover = handover_of(program, card),
                      .points = storage->lookups.point_tables[card],
                      .data = storage->lookups.data_tables[card],
                      .pitch = (int)setup->plan->strides[1],
                      .block_planes = (int)setup->plan->block_planes};
    for (int axis = 0; axis < HC_AXES; axis++) {
        frame.size[axis] = (int)setup->model->size[axis];
        frame.line_pitch[axis] = (int)hc_line_layout_of(setup->plan, 1U << axis).elements;
    }
    return mempcpy(part->args, &frame, sizeof frame);
}

static double *samples_of(const hc_program *program, const hc_storage *storage, int state)
{
    const hc_model *model = storage->setup->model;
    if (state < 0) return program->samples + hc_picking_offset(program, model, ~state);
    const int channels = model->step.records.count;
    return hc_recorder_place(&storage->recorder, model, (state - 1) % channels,
                             (state - 1) / channels);
}

// Lays the arguments out as the kernel's struct Args.
static void pack_arguments(const hc_program *program, const hc_part *part,
                           const hc_storage *storage, int card, int64_t first_tile)
{
    const hc_setup *setup = storage->setup;
    const hc_schedule *schedule = &part->variant.schedule;
    char *cursor = setup->mesh ? hc_pack_mesh_frame(program, storage, card, first_tile)
                               : pack_grid_frame(program, part, storage, card, first_tile);
    for (int kind = 0; kind < HC_ARG_KINDS; kind++)
        for (int n = 0; n < schedule->args[kind].count; n++) {
            const int member = schedule->args[kind].items[n];
            const hc_node *node = hc_cone_node(setup->plan->graph, &schedule->cone, member);
            const int slot = node->slot;
            const double value = part->uniforms[member];
            if (kind <= HC_ARG_OUTPUT)
                APPEND(cursor, void *, hc_storage_origin(storage, card, slot));
            else if (kind == HC_ARG_SAMPLES)
                APPEND(cursor, double *, samples_of(program, storage, node->state));
            else if (kind == HC_ARG_LINE && setup->mesh)
                APPEND(cursor, const void *,
                       hc_mesh_measure(&storage->mesh, schedule->cone.items[member].id, card));
            else if (kind == HC_ARG_LINE)
                APPEND(cursor, void *, hc_storage_line(storage, card, slot));
            else if (kind == HC_ARG_INDEX)
                APPEND(cursor, int, fabs(value) < INT_MAX ? (int)value : INT_MIN);
            else if (kind == HC_ARG_REAL && setup->model->precision == HC_F32)
                APPEND(cursor, float, hc_narrow(value));
            else
                APPEND(cursor, double, value);
        }
}

// The rim goes before the sampler, which is shorter and which no neighbour waits for.
static void compute(hc_program *program, const hc_storage *storage, int kind)
{
    hc_trace_begin(kind == HC_QUEUE_MAIN ? "compute: core" : "compute: edges");
    for (int card = 0; card < storage->setup->cards; card++)
        for (int k = 0; k < program->part_count; k++) {
            hc_part *part = &program->parts[program->part_count - 1 - k];
            const hc_tiling *tiling = &part->tilings[card];
            const bool core = kind == HC_QUEUE_MAIN;
            part->launch.groups = core ? tiling->core : tiling->count - tiling->core;
            if (!part->launch.groups) continue;
            pack_arguments(program, part, storage, card, core ? 0 : tiling->core);
            hc_device_launch(storage->setup->device, hc_queue_on(card, kind), part->launch);
        }
    hc_trace_end();
}

static void mark(const hc_setup *setup, int kind)
{
    for (int card = 0; card < setup->cards; card++)
        hc_device_mark(setup->device, hc_queue_on(card, kind));
}

static void follow(const hc_setup *setup, int waiter, int other)
{
    for (int card = 0; card < setup->cards; card++)
        hc_device_follow(setup->device, hc_queue_on(card, waiter), hc_queue_on(card, other));
}

static void begin_exchange(hc_program *program, hc_storage *storage, int kind, hc_lap *lap)
{
    hc_device *device = storage->setup->device;
    hc_lap_stamp(lap, device, kind, HC_PACKING);
    hc_exchange_begin(
        program->exchange, kind,
        hc_storage_origins(storage, program->exchanged.items, program->exchanged.count));
    hc_lap_stamp(lap, device, kind, HC_SENT);
}

static void end_exchange(hc_program *program, hc_device *device, int kind, hc_lap *lap)
{
    hc_exchange_receive(program->exchange);
    hc_lap_stamp(lap, device, kind, HC_RECEIVED);
    hc_exchange_end(program->exchange);
    hc_lap_stamp(lap, device, kind, HC_UNPACKED);
}

static void launch_overlapping(hc_program *program, hc_storage *storage, hc_lap *lap)
{
    const hc_setup *setup = storage->setup;
    mark(setup, HC_QUEUE_MAIN);
    if (!storage->edges_came_first) follow(setup, HC_QUEUE_EDGE, HC_QUEUE_MAIN);
    begin_exchange(program, storage, HC_QUEUE_EDGE, lap);
    compute(program, storage, HC_QUEUE_MAIN);
    hc_lap_stamp(lap, setup->device, HC_QUEUE_MAIN, HC_CORE_DONE);
    end_exchange(program, setup->device, HC_QUEUE_EDGE, lap);
    if (storage->edges_came_first) follow(setup, HC_QUEUE_EDGE, HC_QUEUE_MAIN);
    compute(program, storage, HC_QUEUE_EDGE);
    mark(setup, HC_QUEUE_EDGE);
    follow(setup, HC_QUEUE_MAIN, HC_QUEUE_EDGE);
}

static void launch_in_turn(hc_program *program, hc_storage *storage, hc_lap *lap)
{
    const hc_setup *setup = storage->setup;
    if (program->exchange) {
        begin_exchange(program, storage, HC_QUEUE_MAIN, lap);
        end_exchange(program, setup->device, HC_QUEUE_MAIN, lap);
    }
    const bool has_rim = program->part_count > 1 || program->pass->samples.count;
    if (has_rim) {
        mark(setup, HC_QUEUE_MAIN);
        follow(setup, HC_QUEUE_EDGE, HC_QUEUE_MAIN);
        compute(program, storage, HC_QUEUE_EDGE);
        mark(setup, HC_QUEUE_EDGE);
    }
    compute(program, storage, HC_QUEUE_MAIN);
    if (has_rim) follow(setup, HC_QUEUE_MAIN, HC_QUEUE_EDGE);
}

// A GPU's stamps take some microseconds, so only a sample of brief passes is timed, and a lone
// block's are not.
static hc_lap *lap_for(hc_program *program, hc_storage *storage)
{
    enum { MOST_UNTIMED = 7 };
    const double brief_seconds = 400e-6;
    const hc_setup *setup = storage->setup;
    if (!program->exchange || hc_exchange_is_empty(program->exchange)) return NULL;
    if (hc_partition_blocks(&setup->partition) == 1) return NULL;
    const int passes = ++program->untimed_passes;
    const double seconds = passes * program->parts[program->part_count - 1].variant.shape.seconds;
    if (setup->plan->target.gpu && seconds < brief_seconds && passes < MOST_UNTIMED) return NULL;
    program->untimed_passes = 0;
    return hc_stopwatch_lap(&storage->stopwatch, setup->device, passes, program->overlaps);
}

void hc_program_launch(hc_program *program, hc_storage *storage, hc_moment now)
{
    const hc_setup *setup = storage->setup;
    hc_trace_begin("pass");
    for (hc_part *part = program->parts; part < program->parts + program->part_count; part++)
        hc_evaluate(setup->plan->graph, &part->variant.schedule.cone, now, part->uniforms);
    for (int card = 0; card < setup->cards && !delivers_totals(setup); card++)
        hc_device_zero(setup->device, hc_queue_on(card, HC_QUEUE_MAIN), program->card_totals[card],
                       hc_total_bytes(program->pass));
    hc_lap *lap = lap_for(program, storage);
    (program->overlaps ? launch_overlapping : launch_in_turn)(program, storage, lap);
    storage->edges_came_first = program->overlaps;
    hc_trace_end();
}

hc_status hc_program_collect(hc_program *program, hc_storage *storage, hc_error *err)
{
    const hc_setup *setup = storage->setup;
    const int count = hc_pass_totals(program->pass);
    hc_total *totals = program->totals;
    for (int card = 0; card < setup->cards && count && !delivers_totals(setup); card++)
        hc_device_copy(setup->device, hc_queue_on(card, HC_QUEUE_MAIN),
                       (hc_copy){totals + card * count, program->card_totals[card],
                                 hc_total_bytes(program->pass), .rows = 1});
    hc_trace_begin("reduce");
    const hc_status status = hc_storage_settle(storage, err);
    if (!status) {
        for (int k = count; k < setup->cards * count; k++)
            hc_total_merge(&totals[k % count], &totals[k]);
        const double idle_since = hc_clock();
        if (count) hc_totals_combine(setup->comm, totals, count);
        hc_merge_samples(setup->comm, program->samples,
                         hc_picking_offset(program, setup->model, program->pass->pickings.count));
        hc_stopwatch_waited(&storage->stopwatch, idle_since);
    }
    hc_trace_end();
    return status;
}
