// What happens once, before the first step: loading, the top-level statements, and a first look.
#include <stdlib.h>

#include "base/text.h"
#include "io/array.h"
#include "sim/private.h"
#include "sim/walk.h"

// Picks one component out of values that lie side by side, and flushes f32 subnormals.
static void take_component(const hc_piece *piece, const void *all, int component, void *one)
{
    const int64_t cells = hc_piece_cells(piece), stride = hc_greater(piece->components, 1);
    if (piece->element_bytes == HC_F32)
        for (int64_t k = 0; k < cells; k++)
            ((float *)one)[k] = hc_narrow(((const float *)all)[k * stride + component]);
    else
        for (int64_t k = 0; k < cells; k++)
            ((double *)one)[k] = ((const double *)all)[k * stride + component];
}

static hc_status load_part(hc_storage *storage, hc_array *array, const hc_group *group,
                           const hc_walk *walk, hc_error *err)
{
    const hc_status status = hc_array_read_piece(array, &walk->part, walk->all, err);
    HC_TRY(hc_comm_agree(storage->setup->comm, status, err));
    for (int c = 0; c < group->count; c++) {
        if (!storage->setup->model->fields.items[group->first + c].given) continue;
        take_component(&walk->part, walk->all, c, walk->one);
        HC_TRY(hc_storage_upload(storage, group->first + c, &walk->window, walk->one, err));
    }
    return HC_OK;
}

// Those of the field's components that are given.
static hc_status load_field(hc_sim *sim, const hc_load *load, hc_error *err)
{
    const hc_model *model = sim->setup->model;
    const hc_group *group =
        &model->output_groups.items[hc_find_group(&model->output_groups, load->field)];
    bool is_given = false;
    for (int f = group->first; f < group->first + group->count; f++) {
        is_given |= model->fields.items[f].given;
        if (model->fields.items[f].given) hc_pool_take(&sim->storage.pool, f, group->at_faces);
    }
    if (!is_given) return HC_OK;

    hc_walk walk;
    hc_walk_begin(&walk, sim->setup, group, false);
    HC_TRY(hc_walk_allocate(&walk, err));
    hc_array *array;
    hc_status status =
        hc_array_open_whole(load->path, load->dataset, load->field, &walk.whole, &array, err);
    walk.slab.x_slowest = !status && hc_array_has_x_slowest(array);
    status = hc_comm_agree(sim->setup->comm, status, err);
    while (!status && hc_walk_next(&walk))
        status = load_part(&sim->storage, array, group, &walk, err);
    hc_array_close(array);
    free(walk.all);
    return status;
}

static hc_status load_fields(hc_sim *sim, hc_error *err)
{
    const hc_options *options = &sim->setup->options;
    if (options->resume) {
        for (int g = 0; g < sim->info.field_count; g++)
            HC_TRY(load_field(sim, &(hc_load){sim->info.arrays[g].name, options->resume}, err));
        return HC_OK;
    }
    for (int k = 0; k < options->load_count; k++) HC_TRY(load_field(sim, &options->loads[k], err));
    return hc_comm_agree(sim->setup->comm, hc_past_note_loads(&sim->past, options, err), err);
}

static hc_status run_now(hc_sim *sim, hc_job *job, hc_task_kind kind, hc_error *err)
{
    HC_TRY(hc_sim_do(sim, job, (hc_task){kind}, NULL, err));
    return hc_storage_settle(&sim->storage, err);
}

static hc_status observe(hc_sim *sim, hc_error *err)
{
    HC_TRY(hc_sim_refresh(sim, err));
    HC_TRY(run_now(sim, &sim->first_look, HC_TASK_FIRST_LOOK, err));
    if (sim->now.step) HC_TRY(run_now(sim, &sim->look, HC_TASK_LOOK, err));
    return hc_sim_record(sim, err);
}

hc_status hc_sim_observe_changes(hc_sim *sim, hc_error *err)
{
    if (!sim->is_unobserved) return HC_OK;
    const fenv_t callers = hc_enter_default_arithmetic();
    return hc_leave_arithmetic(&callers, observe(sim, err));
}

hc_status hc_sim_run_top_level(hc_sim *sim, hc_error *err)
{
    HC_TRY(load_fields(sim, err));
    sim->registers->values[HC_DT] = sim->setup->model->dt;
    if (sim->setup->mesh) HC_TRY(hc_sim_refresh_tables(sim, err)); // its loops read them
    HC_TRY(hc_storage_settle(&sim->storage, err));
    const double began = hc_sim_clock(sim);
    HC_TRY(run_now(sim, &sim->start, HC_TASK_START, err));
    sim->state.start_seconds = hc_sim_clock(sim) - began;
    if (sim->setup->model->is_resumed) HC_TRY(hc_sim_restore(sim, err));
    return hc_sim_adopt_dt(sim, err);
}

hc_status hc_sim_take_first_look(hc_sim *sim, hc_error *err)
{
    hc_sim_publish(sim);
    if (sim->info.steps > HC_MAX_STEPS)
        return hc_fail(err, HC_INVALID, "reaching t = %s would take more than 9e15 steps",
                       hc_format_number(sim->info.until).text);
    HC_TRY(observe(sim, err));
    sim->state.stopped = sim->now.step && hc_sim_stop_holds(sim);
    return HC_OK;
}
