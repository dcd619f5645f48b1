// What happens once, before the first step: tables, initial values and the first look at them.
#include <math.h>
#include <stdlib.h>

#include "io/array.h"
#include "sim/private.h"

static hc_status run_once(hc_sim *sim, hc_task task, double dt, hc_error *err)
{
    hc_program program = {0};
    HC_TRY(hc_sim_prepare(sim, &program, task, err));
    hc_program_launch(&program, &sim->storage, (hc_moment){.dt = dt});
    const hc_status status = hc_storage_settle(&sim->storage, err);
    hc_program_free(&program, sim->setup.device);
    return status;
}

// A line is short beside the grid, so the host works it out sooner than a kernel would compile.
static hc_status fill_line(hc_sim *sim, int line, hc_error *err)
{
    hc_setup *setup = &sim->setup;
    HC_CATCH(&setup->arena, err);
    const hc_model *model = setup->model;
    hc_graph *graph = setup->plan->graph;
    hc_edge root = setup->plan->lines.items[line];
    hc_flatten(graph, &root, 1);
    const hc_cone cone = hc_cone_of(graph, &root, 1);
    double *work = HC_NEW(&setup->arena, double, cone.count);
    hc_evaluate(graph, &cone, hc_sim_now(sim), work);

    const int axis = hc_line_axis(setup->plan, line);
    const int64_t ghosts = setup->plan->ghosts[axis],
                  period = model->periodic[axis] ? model->size[axis] : 0;
    for (int b = 0; b < setup->block_count; b++) {
        const int64_t count = hc_box_extent(&setup->boxes[b], axis) + 2 * ghosts;
        const size_t bytes = (size_t)count * model->precision;
        void *values = malloc(bytes);
        if (!values) return hc_fail_memory(err);
        for (int64_t k = 0; k < count; k++) {
            const double value = hc_evaluate_along(
                graph, &cone, setup->boxes[b].lo[axis] - ghosts + k, period, work);
            if (model->precision == HC_F32)
                ((float *)values)[k] = hc_narrow(value);
            else
                ((double *)values)[k] = value;
        }
        char *to = (char *)hc_storage_line(&sim->storage, b, line) - ghosts * model->precision;
        hc_device_copy(setup->device, HC_QUEUE_MAIN, (hc_copy){to, values, bytes, 1, bytes, bytes});
        hc_device_wait(setup->device, HC_QUEUE_MAIN);
        free(values);
    }
    return HC_OK;
}

static hc_status load_field(hc_sim *sim, int field, const hc_load *load, hc_error *err)
{
    hc_storage *storage = &sim->storage;
    const hc_piece *piece = &sim->contents.piece;
    HC_TRY(hc_storage_need_host(storage, err));
    HC_TRY(hc_comm_agree(
        sim->setup.comm,
        hc_array_read(load->path, load->dataset, load->field, piece, storage->host, err), err));
    float *values = storage->host;
    const int64_t to_flush = sim->info.precision == HC_F32 ? hc_piece_cells(piece) : 0;
    for (int64_t k = 0; k < to_flush; k++) values[k] = hc_narrow(values[k]);
    return hc_storage_upload(storage, field, err);
}

static bool is_zero(const hc_graph *graph, hc_edge value)
{
    const hc_node *node = hc_node_of(graph, value), *wide = hc_node_of(graph, node->args[0]);
    return node->op == HC_OP_NARROW && hc_is_known(wide) && wide->value == 0 &&
           !signbit(wide->value);
}

static hc_status start_field(hc_sim *sim, int f, hc_error *err)
{
    const hc_field *field = &sim->setup.model->fields.items[f];
    if (sim->setup.loads[f])
        HC_TRY(load_field(sim, f, sim->setup.loads[f], err));
    else if (is_zero(sim->setup.plan->graph, field->initial))
        return HC_OK; // as allocated
    else
        HC_TRY(
            run_once(sim, (hc_task){.value = field->initial, .array = f}, field->initial_dt, err));
    return hc_storage_commit_field(&sim->storage, f, err);
}

hc_status hc_sim_start(hc_sim *sim, hc_error *err)
{
    const hc_plan *plan = sim->setup.plan;
    for (int k = 0; k < plan->lines.count; k++)
        HC_TRY(hc_comm_agree(sim->setup.comm, fill_line(sim, k, err), err));
    for (int k = 0; k < plan->tables.count; k++) {
        const hc_task task = {.value = plan->tables.items[k],
                              .array = hc_plan_table_array(plan, k),
                              .with_ghosts = true};
        HC_TRY(run_once(sim, task, plan->model->dt, err));
    }
    for (int f = 0; f < plan->model->fields.count; f++) HC_TRY(start_field(sim, f, err));

    hc_program *look = &sim->stepping[0][true];
    hc_verdict verdict;
    HC_TRY(hc_sim_prepare(sim, look, (hc_task){.observed = true}, err));
    hc_program_launch(look, &sim->storage, hc_sim_now(sim));
    HC_TRY(hc_program_judge(look, &sim->storage, hc_sim_now(sim), &verdict, err));
    return hc_sim_record(sim, look, err);
}
