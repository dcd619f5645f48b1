// Moving the cells of fields and outputs between the device and the host.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "comm/alone.h"
#include "sim/blow_up.h"
#include "sim/private.h"
#include "sim/walk.h"

// Processors disagree about the sign and payload of a NaN.
static void copy_canonically(const void *from, void *to, int64_t stride, int64_t count,
                             hc_precision precision)
{
    const float *floats = from;
    const double *doubles = from;
    if (precision == HC_F32)
        for (int64_t k = 0; k < count; k++)
            ((float *)to)[k * stride] = isnan(floats[k]) ? NAN : floats[k];
    else
        for (int64_t k = 0; k < count; k++)
            ((double *)to)[k * stride] = isnan(doubles[k]) ? (double)NAN : doubles[k];
}

static hc_status compute_output(hc_sim *sim, int component, hc_error *err)
{
    const fenv_t callers = hc_enter_default_arithmetic();
    hc_status status = hc_sim_refresh(sim, err);
    if (!status)
        status = hc_sim_do(sim, &sim->outputs[component],
                           (hc_task){HC_TASK_OUTPUT, .index = component}, NULL, err);
    return hc_leave_arithmetic(&callers, status);
}

hc_status hc_sim_read_window(hc_sim *sim, int component, const hc_box *window, void *values,
                             hc_error *err)
{
    const int array = sim->setup->plan->arrays.output;
    HC_TRY(compute_output(sim, component, err));
    const hc_status status = hc_storage_download(&sim->storage, array, window, values, err);
    hc_pool_release(&sim->storage.pool, array);
    return status;
}

hc_status hc_sim_write_window(hc_sim *sim, int component, const hc_box *window, const void *values,
                              hc_error *err)
{
    if (sim->broken.status) return hc_sim_refresh(sim, err);
    HC_TRY(hc_sim_tidy(sim, err));
    HC_TRY(hc_storage_unshare(&sim->storage, component, err));
    sim->constants_changed |= !sim->setup->model->fields.items[component].changes;
    sim->setup->model->fields.items[component].written = true;
    sim->is_unobserved = sim->past.is_altered = true;
    sim->state.stopped = false;
    return hc_storage_upload(&sim->storage, component, window, values, err);
}

// A component is computed for the first part. Later ones find it in its field, or if it is the only
// one, still in the plan's output array.
static hc_status fill_part(hc_sim *sim, const hc_group *group, const hc_walk *walk, bool is_first,
                           hc_error *err)
{
    const int output = sim->setup->plan->arrays.output;
    const hc_precision precision = sim->info.precision;
    for (int c = 0; c < group->count; c++) {
        const int component = group->first + c;
        const int held_in = is_first ? -1 : hc_array_holding(sim->setup->model, component);
        if (is_first) HC_TRY(compute_output(sim, component, err));
        HC_TRY(hc_storage_download(&sim->storage, held_in < 0 ? output : held_in, &walk->window,
                                   walk->one, err));
        copy_canonically(walk->one, walk->all + (size_t)c * precision, group->count,
                         hc_piece_cells(&walk->part), precision);
        if (c + 1 < group->count) hc_pool_release(&sim->storage.pool, output);
    }
    return HC_OK;
}

hc_status hc_sim_visit_group(hc_sim *sim, const hc_group *group, hc_visitor *visitor, void *user,
                             hc_error *err)
{
    const hc_setup *setup = sim->setup;
    hc_walk walk;
    hc_walk_begin(&walk, setup, group, !hc_comes_in_slabs(setup, group));
    HC_TRY(hc_walk_allocate(&walk, err));
    hc_status status = HC_OK;
    for (bool is_first = true; !status && hc_walk_next(&walk); is_first = false) {
        status = fill_part(sim, group, &walk, is_first, err);
        if (!status)
            status = hc_comm_agree(setup->comm, visitor(&walk.part, walk.all, user, err), err);
    }
    hc_pool_release(&sim->storage.pool, setup->plan->arrays.output);
    free(walk.all);
    return status;
}

hc_status hc_sim_visit(hc_sim *sim, int index, hc_visitor *visitor, void *user, hc_error *err)
{
    return hc_sim_visit_group(sim, &sim->setup->model->output_groups.items[index], visitor, user,
                              err);
}

hc_status hc_sim_draw_cells(hc_sim *sim, hc_error *err)
{
    if (!sim->setup->mesh) return HC_OK;
    bool with_sides = false;
    for (int k = 0; k < sim->info.array_count; k++) with_sides |= sim->info.arrays[k].at_faces;
    const hc_status status =
        sim->info.rank ? HC_OK : hc_sim_mesh_draw(sim->setup->mesh, with_sides, err);
    return hc_comm_agree_asleep(sim->setup->comm, status, err);
}

static const char *loaded_from(const hc_sim *sim, int field)
{
    const hc_options *options = &sim->setup->options;
    const hc_groups *groups = &sim->setup->model->output_groups;
    for (int k = 0; k < options->load_count && !sim->now.step; k++) {
        const hc_group *group = &groups->items[hc_find_group(groups, options->loads[k].field)];
        if (field >= group->first && field < group->first + group->count)
            return options->loads[k].path;
    }
    return NULL;
}

hc_status hc_sim_report_blow_up(hc_sim *sim, int field, hc_error *err)
{
    const int array = sim->setup->plan->arrays.output;
    hc_blow_up found;
    HC_TRY(compute_output(sim, field, err));
    const hc_status status = hc_find_blow_up(&sim->storage, array, &found, err);
    hc_pool_release(&sim->storage.pool, array);
    if (status) return status;

    const char *name = sim->setup->model->fields.items[field].name, *path = loaded_from(sim, field);
    if (path)
        return hc_fail(err, HC_INVALID, "field '%s', as loaded from %s, is %s at cell (%s)", name,
                       path, found.what, found.cell);
    return hc_fail(err, HC_FAILED, "field '%s' is %s after step %" PRId64 ", first at cell (%s)",
                   name, found.what, sim->now.step, found.cell);
}
