// Moving the cells of fields and outputs between the device and the host.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "comm/alone.h"
#include "sim/blow_up.h"
#include "sim/private.h"

static int64_t own_cells(const hc_sim *sim, int component, const hc_box *window)
{
    const hc_model *model = sim->setup->model;
    const bool at_faces =
        hc_is_per_side(hc_node_of(&model->graph, model->outputs.items[component]));
    const hc_piece piece = hc_piece_of(sim->setup, &(hc_group){.at_faces = at_faces});
    int64_t cells = 0;
    for (int b = 0; b < piece.box_count; b++) {
        const hc_box part = hc_box_overlap(window, &piece.boxes[b]);
        cells += hc_box_cells(&part);
    }
    return cells;
}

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

static hc_status read_window(hc_sim *sim, int component, const hc_box *window, void *values,
                             hc_error *err)
{
    const int array = sim->setup->plan->arrays.output;
    HC_TRY(hc_sim_refresh(sim, err));
    HC_TRY(hc_sim_do(sim, &sim->outputs[component], (hc_task){HC_TASK_OUTPUT, .index = component},
                     NULL, err));
    const hc_status status = hc_storage_download(&sim->storage, array, window, values, err);
    hc_pool_release(&sim->storage.pool, array);
    if (!status)
        copy_canonically(values, values, 1, own_cells(sim, component, window), sim->info.precision);
    return status;
}

hc_status hc_sim_read_window(hc_sim *sim, int component, const hc_box *window, void *values,
                             hc_error *err)
{
    const fenv_t callers = hc_enter_default_arithmetic();
    return hc_leave_arithmetic(&callers, read_window(sim, component, window, values, err));
}

hc_status hc_sim_write_window(hc_sim *sim, int component, const hc_box *window, const void *values,
                              hc_error *err)
{
    if (sim->broken.status) return hc_sim_refresh(sim, err);
    HC_TRY(hc_sim_tidy(sim, err));
    HC_TRY(hc_storage_unshare(&sim->storage, component, err));
    sim->constants_changed |= !sim->setup->model->fields.items[component].changes;
    sim->state.stopped = false;
    return hc_storage_upload(&sim->storage, component, window, values, err);
}

hc_status hc_sim_fetch(hc_sim *sim, int index, const void **values, hc_error *err)
{
    const hc_group *group = &sim->setup->model->output_groups.items[index];
    const hc_box grid = hc_whole_grid(sim->setup);
    HC_TRY(hc_storage_need_host(&sim->storage, err));
    char *all = sim->storage.host;
    *values = all;
    if (group->count == 1) return hc_sim_read_window(sim, group->first, &grid, all, err);

    const int64_t cells = own_cells(sim, group->first, &grid);
    const size_t size = sim->info.precision;
    void *one = malloc((size_t)(cells + 1) * size);
    hc_status status = hc_comm_agree(sim->setup->comm, one ? HC_OK : hc_fail_memory(err), err);
    for (int c = 0; c < group->count && !status && one; c++) {
        status = hc_sim_read_window(sim, group->first + c, &grid, one, err);
        if (!status)
            copy_canonically(one, all + c * size, group->count, cells, sim->info.precision);
    }
    free(one);
    return status;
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
    HC_TRY(
        hc_sim_do(sim, &sim->outputs[field], (hc_task){HC_TASK_OUTPUT, .index = field}, NULL, err));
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
