// Creating and destroying a simulation.
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "sim/private.h"

// A few spilled words stay in cache, and cost less than a shallower pass.
enum { HARMLESS_SPILL_BYTES = 64 };

hc_status hc_sim_prepare(hc_sim *sim, hc_program *program, hc_task task, hc_error *err)
{
    if (program->results.values) return HC_OK;
    hc_device_wait(sim->setup.device, HC_QUEUE_MAIN); // or queued steps would count as compiling
    const double began = hc_clock();
    hc_status status = hc_program_plan(program, &sim->setup, task, err);
    if (!status) status = hc_program_load(program, &sim->setup, err);
    if (status) hc_program_free(program, sim->setup.device);
    sim->state.compile_seconds += hc_clock() - began;
    return status;
}

// The cost model can only estimate registers, and spills cost more than depth gains.
static hc_status back_off_from_spills(hc_sim *sim, hc_error *err)
{
    hc_plan *plan = sim->setup.plan;
    for (; plan->fuse > 1; plan->fuse = plan->fuse * 3 / 4) {
        hc_program *program = &sim->stepping[plan->fuse][false];
        HC_TRY(hc_sim_prepare(sim, program, (hc_task){.steps = plan->fuse}, err));
        if (!program->part_count) break;
        const hc_kernel *main_kernel = program->parts[program->part_count - 1].kernel;
        int64_t spilled =
            hc_kernel_get_usage(sim->setup.device, main_kernel, HC_WARP).spilled_bytes;
        hc_comm_reduce_i64(sim->setup.comm, HC_COMM_MAX, &spilled, 1);
        if (spilled <= HARMLESS_SPILL_BYTES) break;
    }
    return HC_OK;
}

static void describe_grid(hc_sim_info *info, const hc_setup *setup)
{
    const hc_model *model = setup->model;
    info->dim = model->dim;
    info->blocks = hc_partition_blocks(&setup->partition);
    for (int axis = 0; axis < HC_AXES; axis++) {
        info->size[axis] = model->size[axis];
        info->origin[axis] = hc_node_of(&model->graph, model->origin[axis])->value;
        info->spacing[axis] = hc_node_of(&model->graph, model->spacing[axis])->value;
        info->split[axis] = setup->partition.split[axis];
    }
}

static hc_status describe(hc_sim *sim, hc_error *err)
{
    hc_setup *setup = &sim->setup;
    hc_arena *arena = &setup->arena;
    HC_CATCH(arena, err);
    const hc_model *model = setup->model;
    const char **arrays = HC_NEW(arena, const char *, model->outputs.count);
    const char **monitors = HC_NEW(arena, const char *, model->monitors.count);
    hc_named_value *params = HC_NEW(arena, hc_named_value, model->params.count);
    for (int k = 0; k < model->outputs.count; k++) arrays[k] = model->outputs.items[k].name;
    for (int k = 0; k < model->monitors.count; k++) monitors[k] = model->monitors.items[k].name;
    for (int k = 0; k < model->params.count; k++) {
        const hc_param *param = &model->params.items[k];
        params[k] = (hc_named_value){param->name, param->number, param->text};
    }

    const hc_device_info *device = hc_device_get_info(setup->device);
    sim->info = (hc_sim_info){
        .name = model->name,
        .precision = model->precision,
        .dt = model->dt,
        .steps = model->steps,
        .report = model->report,
        .backend = device->backend,
        .device = device->name,
        .transport = hc_exchange_transport(sim->storage.changing),
        .rank = hc_comm_rank(setup->comm),
        .ranks = hc_comm_size(setup->comm),
        .threads = device->backend == HC_CPU ? device->units : 1,
        .bytes_per_update = hc_plan_bytes_per_update(setup->plan),
        .array_count = model->outputs.count,
        .field_count = model->fields.count,
        .array_names = arrays,
        .plotted = model->plotted,
        .monitor_count = model->monitors.count,
        .monitor_names = monitors,
    };
    describe_grid(&sim->info, setup);
    sim->contents = (hc_sim_contents){model->source->text,    params,
                                      model->params.count,    model->has_step,
                                      model->stops.count > 0, hc_piece_of(setup)};
    sim->state.monitors = sim->monitors = HC_NEW(arena, double, model->monitors.count);
    sim->state.monitor_known = sim->monitor_known = HC_NEW(arena, bool, model->monitors.count);
    sim->outputs = HC_NEW(arena, hc_program, model->outputs.count);
    return HC_OK;
}

static hc_status build(hc_sim *sim, const hc_options *options, hc_error *err)
{
    HC_TRY(hc_setup_init(&sim->setup, options, false, err));
    HC_TRY(hc_storage_init(&sim->storage, &sim->setup, err));
    HC_TRY(hc_comm_agree(sim->setup.comm, describe(sim, err), err));
    HC_TRY(hc_sim_start(sim, err));
    if (sim->setup.plan->target.gpu && !options->fuse && sim->info.steps)
        HC_TRY(back_off_from_spills(sim, err));
    sim->info.fuse = sim->setup.plan->fuse;
    sim->setup.loads = NULL;
    return HC_OK;
}

hc_status hc_sim_create(const hc_options *options, hc_sim **sim, hc_error *err)
{
    *sim = calloc(1, sizeof **sim);
    if (!*sim) return hc_fail_memory(err);
    const fenv_t callers = hc_enter_default_arithmetic();
    const hc_status status = build(*sim, options, err);
    fesetenv(&callers);
    if (status) {
        hc_sim_destroy(*sim);
        *sim = NULL;
    }
    return status;
}

void hc_sim_destroy(hc_sim *sim)
{
    if (!sim) return;
    hc_device *device = sim->setup.device;
    for (int k = 0; k < 2 * (HC_MAX_FUSE + 1); k++)
        hc_program_free(&sim->stepping[k / 2][k % 2], device);
    for (int k = 0; sim->outputs && k < sim->info.array_count; k++)
        hc_program_free(&sim->outputs[k], device);
    hc_storage_free(&sim->storage);
    hc_setup_free(&sim->setup);
    free(sim);
}

const hc_sim_info *hc_sim_get_info(const hc_sim *sim) { return &sim->info; }
const hc_sim_state *hc_sim_get_state(const hc_sim *sim) { return &sim->state; }
const hc_sim_contents *hc_sim_get_contents(const hc_sim *sim) { return &sim->contents; }
hc_comm *hc_sim_get_comm(hc_sim *sim) { return sim->setup.comm; }
