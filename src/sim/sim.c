// Creating and destroying a simulation, and what it tells of itself.
#include <math.h>
#include <stdlib.h>

#include "sim/private.h"

// A few spilled words stay in cache, and cost less than a shallower pass.
enum { HARMLESS_SPILL_BYTES = 64 };

static double mesh_seconds(const hc_sim *sim)
{
    return sim->setup->mesh ? sim->setup->mesh->seconds : 0;
}

// Plans and loads `job`, unless that has been done. Collective.
static hc_status prepare_job(hc_sim *sim, hc_job *job, hc_task task, hc_error *err)
{
    if (job->loaded) return HC_OK;
    hc_device_wait_all(sim->setup->device); // or queued steps would count as compiling
    const double began = hc_clock(), on_mesh = mesh_seconds(sim);
    hc_status status = hc_job_plan(job, sim->setup, task, err);
    if (!status) status = hc_job_load(job, &sim->storage, err);
    if (status) hc_job_free(job, sim->setup);
    sim->state.mesh_seconds = mesh_seconds(sim);
    sim->state.compile_seconds += hc_clock() - began - (sim->state.mesh_seconds - on_mesh);
    return status;
}

hc_status hc_sim_break(hc_sim *sim, hc_error *err)
{
    const hc_error *suspect = &sim->registers->suspect;
    if (suspect->status)
        hc_error_set(err, err->status, "%s, and so:\n%s", suspect->message, err->message);
    sim->broken = *err;
    return err->status;
}

// An index that strays before any step mostly comes of an array that was made for other cells.
static void mention_cells(const hc_model *model, hc_error *err)
{
    const int dim = model->mesh ? 1 : model->dim;
    int64_t shape[HC_AXES];
    for (int axis = 0; axis < dim; axis++) shape[axis] = model->size[dim - 1 - axis];
    const hc_error cause = *err;
    hc_error_set(err, cause.status, "%s; a field has the shape %s", cause.message,
                 hc_format_shape(dim, shape).text);
}

static hc_status find_stray_index(hc_sim *sim, hc_task task, hc_error *err)
{
    const hc_model *model = sim->setup->model;
    hc_status status = HC_OK;
    for (int k = model->checks.count - 1; k >= 0; k--) {
        const hc_range_check *check = &model->checks.items[k];
        double *stray = &sim->registers->values[check->slot];
        if (*stray == INFINITY) continue;
        *err = hc_describe_stray(model->graph.data.items[check->data], check->axis, *stray);
        if (task.kind == HC_TASK_STEPS || task.kind == HC_TASK_LOOK)
            err->status = HC_FAILED;
        else if (task.kind != HC_TASK_FIRST_LOOK)
            mention_cells(model, err);
        status = err->status;
        *stray = INFINITY;
    }
    return status;
}

hc_status hc_sim_do(hc_sim *sim, hc_job *job, hc_task task, bool *taken_back, hc_error *err)
{
    bool ignored;
    if (task.kind != HC_TASK_STEPS) HC_TRY(hc_sim_tidy(sim, err));
    HC_TRY(prepare_job(sim, job, task, err));
    sim->is_untidy |= task.kind == HC_TASK_STEPS && sim->setup->plan->tidying.updates.count;
    const hc_status status = hc_job_run(job, &sim->storage, sim->registers, sim->now,
                                        taken_back ? taken_back : &ignored, err);
    if (!status && !find_stray_index(sim, task, err)) return HC_OK;
    return status || task.kind != HC_TASK_CHECK ? hc_sim_break(sim, err) : err->status;
}

hc_status hc_sim_tidy(hc_sim *sim, hc_error *err)
{
    if (!sim->is_untidy || sim->broken.status) return HC_OK;
    HC_TRY(prepare_job(sim, &sim->tidy, (hc_task){HC_TASK_TIDY}, err));
    sim->is_untidy = false;
    return hc_sim_do(sim, &sim->tidy, (hc_task){HC_TASK_TIDY}, NULL, err);
}

static hc_status fuse_fewer(hc_setup *setup, hc_error *err)
{
    HC_CATCH(&setup->arena, err);
    hc_plan_fuse_fewer(setup->plan);
    return HC_OK;
}

// The cost model can only estimate registers, and spills cost more than depth gains.
static hc_status back_off_from_spills(hc_sim *sim, hc_error *err)
{
    hc_plan *plan = sim->setup->plan;
    while (plan->fuse > 1) {
        hc_job *job = &sim->stepping[plan->fuse][false];
        HC_TRY(prepare_job(sim, job, (hc_task){HC_TASK_STEPS, plan->fuse}, err));
        const hc_program *program = &job->programs[0];
        if (!program->part_count) break;
        const hc_launch *interior = &program->parts[program->part_count - 1].launch;
        int64_t spilled = hc_kernel_get_usage(sim->setup->device, interior->kernel).spilled_bytes;
        hc_comm_reduce_i64(sim->setup->comm, HC_COMM_MAX, &spilled, 1);
        if (spilled <= HARMLESS_SPILL_BYTES) break;
        HC_TRY(hc_comm_agree(sim->setup->comm, fuse_fewer(sim->setup, err), err));
    }
    return HC_OK;
}

static const hc_quantity *quantities_of(hc_arena *arena, const hc_groups *groups)
{
    hc_quantity *quantities = HC_NEW(arena, hc_quantity, groups->count);
    for (int k = 0; k < groups->count; k++)
        quantities[k] = (hc_quantity){groups->items[k].name, groups->items[k].count,
                                      groups->items[k].is_tuple, groups->items[k].at_faces};
    return quantities;
}

static const hc_probe *probes_of(hc_sim *sim)
{
    const hc_model *model = sim->setup->model;
    hc_probe *probes = HC_NEW(&sim->setup->arena, hc_probe, model->probes.count);
    for (int k = 0; k < model->probes.count; k++) {
        const hc_model_probe *probe = &model->probes.items[k];
        const double *positions = probe->set < 0 ? NULL
                                                 : sim->storage.lookups.sets[probe->set].positions +
                                                       (ptrdiff_t)probe->first_point * model->dim;
        probes[k] = (hc_probe){{probe->group.name, probe->group.count, probe->group.is_tuple},
                               probe->points,
                               positions};
    }
    return probes;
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
    hc_setup *setup = sim->setup;
    hc_arena *arena = &setup->arena;
    HC_CATCH(arena, err);
    const hc_model *model = setup->model;
    const hc_device_info *device = hc_device_get_info(setup->device);
    const int64_t sides = setup->mesh ? setup->mesh->layout.side_count : 0;
    const int64_t *traffic = setup->plan->traffic;
    sim->params = HC_NEW(arena, hc_named_value, model->params.count);
    sim->scalars = HC_NEW(arena, hc_named_value, model->scalars.count);
    sim->info = (hc_sim_info){
        .name = model->name,
        .precision = model->precision,
        .until = model->until,
        .report = model->report,
        .backend = device->backend,
        .device = device->name,
        .transport = hc_network_transport(sim->storage.network),
        .overlap = setup->overlap,
        .placement_count = device->queued ? setup->partition.ranks : 0,
        .rank = hc_comm_rank(setup->comm),
        .ranks = hc_comm_size(setup->comm),
        .threads = device->backend == HC_CPU ? device->units : 1,
        .bytes_per_update =
            traffic[0] + llround((double)traffic[1] * (double)sides / (double)model->size[0]),
        .sides = sides,
        .array_count = model->output_groups.count,
        .field_count = model->field_groups,
        .arrays = quantities_of(arena, &model->output_groups),
        .plotted = model->plotted,
        .monitor_count = model->monitor_groups.count,
        .monitors = quantities_of(arena, &model->monitor_groups),
        .param_count = model->params.count,
        .params = sim->params,
        .scalars = sim->scalars,
        .probe_count = model->probes.count,
        .probes = probes_of(sim),
        .input_count = setup->inputs.count,
        .inputs = setup->inputs.paths,
    };
    describe_grid(&sim->info, setup);
    sim->info.placements = sim->placements = HC_NEW(arena, hc_placement, sim->info.placement_count);
    sim->contents =
        (hc_sim_contents){model->has_step, model->stops.count > 0, setup->plan->dt_varies,
                          setup->partition, hc_piece_of(setup, NULL)};
    sim->contents.partition.ranks = sim->info.ranks;
    if (setup->mesh) {
        sim->state.mesh_seconds = setup->mesh->seconds;
        sim->contents.mesh = &setup->mesh->layout;
        sim->contents.partition.split[0] = 1;
    }
    sim->state.monitors = sim->monitors = HC_NEW(arena, double, model->monitors.count);
    sim->state.monitor_known = sim->monitor_known = HC_NEW(arena, bool, model->monitors.count);
    sim->registers = HC_NEW(arena, hc_registers, 1);
    sim->now.registers = sim->registers->values;
    for (int k = 0; k < model->checks.count; k++)
        sim->registers->values[model->checks.items[k].slot] = INFINITY;
    sim->outputs = HC_NEW(arena, hc_job, model->outputs.count);
    sim->tables = HC_NEW(arena, hc_table, setup->plan->tables.count + setup->plan->lines.count);
    return HC_OK;
}

void hc_sim_publish(hc_sim *sim)
{
    const hc_model *model = sim->setup->model;
    sim->state.step = sim->now.step;
    sim->state.time = hc_time_at(sim->now, 0);
    sim->state.dt = sim->now.dt;
    sim->info.steps = model->steps;
    if (model->until >= 0 && !sim->setup->plan->dt_varies) {
        const int64_t last = hc_sim_step_reaching(sim, model->until);
        sim->info.steps = model->steps < 0 ? last : hc_lesser(model->steps, last);
    }
    for (int k = 0; k < model->params.count; k++) {
        const hc_param *param = &model->params.items[k];
        sim->params[k] = (hc_named_value){
            param->name, hc_node_of(&model->graph, param->leaf)->value, param->text};
    }
    sim->info.scalar_count = 0;
    for (int k = 0; k < model->scalars.count; k++)
        if (!model->scalars.items[k].is_monitor)
            sim->scalars[sim->info.scalar_count++] =
                (hc_named_value){model->scalars.items[k].name, sim->registers->values[k]};
}

hc_status hc_sim_build(const hc_options *options, hc_sim **built, hc_error *err)
{
    hc_setup *setup;
    const hc_status status = hc_setup_create(options, false, &setup, err);
    hc_sim *sim = *built = status ? NULL : hc_calloc_together(setup->comm, sizeof *sim, err);
    if (!sim) {
        hc_setup_destroy(setup);
        return status ? status : HC_FAILED;
    }
    sim->setup = setup;
    HC_TRY(hc_storage_init(&sim->storage, sim->setup, err));
    HC_TRY(hc_sim_place_points(sim, err));
    HC_TRY(hc_comm_agree(sim->setup->comm, describe(sim, err), err));
    if (sim->info.placement_count) hc_device_gather_placements(sim->setup->device, sim->placements);
    if (sim->setup->plan->target.gpu && !options->fuse && sim->setup->model->steps)
        HC_TRY(back_off_from_spills(sim, err));
    sim->info.fuse = sim->setup->plan->fuse;
    sim->uniforms_changed = sim->constants_changed = true;
    return hc_sim_gather_data(sim, true, err);
}

static hc_status begin(const hc_options *options, hc_sim **sim, hc_error *err)
{
    HC_TRY(hc_sim_build(options, sim, err));
    HC_TRY(hc_sim_run_top_level(*sim, err));
    return hc_sim_take_first_look(*sim, err);
}

hc_status hc_sim_create(const hc_options *options, hc_sim **sim, hc_error *err)
{
    const fenv_t callers = hc_enter_default_arithmetic();
    const hc_status status = (options->resume ? hc_sim_resume : begin)(options, sim, err);
    if (status) {
        hc_sim_destroy(*sim);
        *sim = NULL;
    }
    return hc_leave_arithmetic(&callers, status);
}

void hc_sim_destroy(hc_sim *sim)
{
    if (!sim) return;
    if (sim->tables) {
        const hc_setup *setup = sim->setup;
        hc_job_free(&sim->start, setup);
        hc_job_free(&sim->first_look, setup);
        hc_job_free(&sim->look, setup);
        hc_job_free(&sim->check, setup);
        hc_job_free(&sim->tidy, setup);
        for (int k = 0; k < 2 * (HC_MAX_FUSE + 1); k++)
            hc_job_free(&sim->stepping[k / 2][k % 2], setup);
        for (int k = 0; k < sim->setup->model->outputs.count; k++)
            hc_job_free(&sim->outputs[k], setup);
        for (int k = 0; k < sim->setup->plan->tables.count; k++)
            hc_job_free(&sim->tables[k].job, setup);
        for (int k = 0; k < sim->questions.count; k++)
            hc_job_free(&sim->questions.items[k].job, setup);
    }
    hc_arena_free(&sim->past.arena);
    hc_storage_free(&sim->storage);
    hc_setup_destroy(sim->setup);
    free(sim);
}

const hc_sim_info *hc_sim_get_info(const hc_sim *sim) { return &sim->info; }
const hc_sim_state *hc_sim_get_state(const hc_sim *sim) { return &sim->state; }
const hc_sim_contents *hc_sim_get_contents(const hc_sim *sim) { return &sim->contents; }
hc_comm *hc_sim_get_comm(hc_sim *sim) { return sim->setup->comm; }
