// What happens once, before the first step: loading, the top-level statements, and a first look.
#include <stdlib.h>

#include "base/text.h"
#include "io/array.h"
#include "sim/private.h"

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

static hc_status load_field(hc_sim *sim, const hc_load *load, hc_error *err)
{
    hc_storage *storage = &sim->storage;
    const hc_groups *groups = &sim->setup->model->output_groups;
    const hc_group *group = &groups->items[hc_find_group(groups, load->field)];
    const hc_piece piece = hc_piece_of(sim->setup, group);
    const hc_box grid = hc_whole_grid(sim->setup);
    HC_TRY(hc_storage_need_host(storage, err));
    void *one = group->count > 1
                    ? malloc((size_t)(hc_piece_cells(&piece) + 1) * piece.element_bytes)
                    : storage->host;
    hc_status status =
        one ? hc_array_read(load->path, load->dataset, load->field, &piece, storage->host, err)
            : hc_fail_memory(err);
    status = hc_comm_agree(sim->setup->comm, status, err);
    for (int c = 0; c < group->count && !status && one; c++) {
        take_component(&piece, storage->host, c, one);
        hc_pool_take(&storage->pool, group->first + c, group->at_faces);
        status = hc_storage_upload(storage, group->first + c, &grid, one, err);
    }
    if (one != storage->host) free(one);
    return status;
}

static hc_status run_once(hc_sim *sim, hc_task_kind kind, hc_error *err)
{
    hc_job job = {0};
    hc_status status = hc_sim_do(sim, &job, (hc_task){kind}, NULL, err);
    if (!status) status = hc_storage_settle(&sim->storage, err);
    hc_job_free(&job, sim->setup);
    return status;
}

hc_status hc_sim_start(hc_sim *sim, hc_error *err)
{
    const hc_options *options = &sim->setup->options;
    for (int k = 0; k < options->load_count; k++) HC_TRY(load_field(sim, &options->loads[k], err));
    sim->registers->values[HC_DT] = sim->setup->model->dt;
    if (sim->setup->mesh) HC_TRY(hc_sim_refresh_tables(sim, err)); // its loops read them
    HC_TRY(hc_storage_settle(&sim->storage, err));
    const double began = hc_sim_clock(sim);
    HC_TRY(run_once(sim, HC_TASK_START, err));
    sim->state.start_seconds = hc_sim_clock(sim) - began;
    HC_TRY(hc_sim_adopt_dt(sim, err));
    hc_sim_publish(sim);
    if (sim->info.steps > HC_MAX_STEPS)
        return hc_fail(err, HC_INVALID, "reaching t = %s would take more than 9e15 steps",
                       hc_format_number(sim->info.until).text);
    HC_TRY(hc_sim_refresh(sim, err));
    HC_TRY(run_once(sim, HC_TASK_FIRST_LOOK, err));
    return hc_sim_record(sim, err);
}
