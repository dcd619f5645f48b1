// Describes a simulation to src/io, which knows only boxes and cells. Rank 0 keeps the folder and
// writes the small files; all ranks write snapshots and reduce the picture.
#include "run/output.h"

#include <stdlib.h>
#include <string.h>

#include "io/monitors.h"
#include "io/picture.h"
#include "io/series.h"
#include "io/snapshot.h"
#include "io/xdmf_cells.h"
#include "run/folder.h"
#include "sim/contents.h"

struct hc_output {
    hc_sim *sim;
    const hc_sim_info *info;
    const hc_sim_state *state;
    hc_comm *comm;
    bool leads;
    hc_run_result *result;
    hc_grid_arrays grid;

    // The rest is used on rank 0 alone.
    hc_folder folder;
    hc_journal monitors;
    hc_series series;
    hc_history histories[HC_PICTURE_MONITORS];
};

hc_grid_arrays hc_output_grid(const hc_sim *sim)
{
    const hc_sim_info *info = hc_sim_get_info(sim);
    const hc_sim_contents *contents = hc_sim_get_contents(sim);
    hc_grid_arrays grid = {.piece = contents->piece,
                           .mesh = contents->mesh,
                           .arrays = info->arrays,
                           .array_count = info->array_count};
    memcpy(grid.origin, info->origin, sizeof info->origin);
    memcpy(grid.spacing, info->spacing, sizeof info->spacing);
    if (grid.mesh) grid.sides = (hc_box){.hi = {grid.mesh->side_count, 1, 1}};
    return grid;
}

static hc_output *create(hc_sim *sim, hc_run_result *result)
{
    hc_output *output = calloc(1, sizeof *output);
    if (!output) return NULL;
    output->sim = sim;
    output->info = hc_sim_get_info(sim);
    output->state = hc_sim_get_state(sim);
    output->comm = hc_sim_get_comm(sim);
    output->leads = output->info->rank == 0;
    output->result = result;
    output->grid = hc_output_grid(sim);
    return output;
}

static hc_status fetch(void *sim, int index, const void **values, hc_error *err)
{
    return hc_sim_fetch(sim, index, values, err);
}

static hc_snapshot current_snapshot(const hc_output *output)
{
    return (hc_snapshot){.grid = &output->grid,
                         .model_name = output->info->name,
                         .model_text = hc_sim_get_contents(output->sim)->model_text,
                         .params = output->info->params,
                         .param_count = output->info->param_count,
                         .scalars = output->info->scalars,
                         .scalar_count = output->info->scalar_count,
                         .step = output->state->step,
                         .time = output->state->time,
                         .dt = output->state->dt,
                         .fetch = fetch,
                         .source = output->sim};
}

// Agrees on `status`, which says how writing `name` went, and if well enters its path in the
// result.
static hc_status enter(hc_output *output, hc_status status, const char *name, char **entry,
                       hc_error *err)
{
    HC_TRY(hc_comm_agree(output->comm, status, err));
    hc_text path = {0};
    hc_text_add(&path, "%s%s%s", output->folder.path.text, *name ? "/" : "", name);
    free(*entry);
    return hc_comm_agree(output->comm, hc_text_finish(&path, entry, err), err);
}

static hc_status check_names(const hc_output *output, hc_error *err)
{
    HC_TRY(hc_snapshot_check_names(&output->grid, err));
    return hc_monitors_check_names(output->info->monitors, output->info->monitor_count, err);
}

static hc_status claim_folder(hc_output *output, const hc_run_options *options,
                              int64_t snapshot_count, hc_error *err)
{
    const hc_sim_info *info = output->info;
    const hc_snapshot snapshot = current_snapshot(output);
    const int64_t bytes = hc_snapshot_bytes(&snapshot);
    const hc_mesh_layout *mesh = output->grid.mesh;
    const int64_t cells_bytes = mesh ? hc_xdmf_cells_bytes(mesh->shapes) : 0;
    HC_TRY(hc_check_file_size("a snapshot", bytes, err));
    HC_TRY(hc_check_file_size(HC_XDMF_CELLS_NAME, cells_bytes, err));
    HC_TRY(hc_folder_claim(&output->folder, options->output, info->name, options->overwrite, err));
    for (int l = 0; l < options->load_count; l++)
        HC_TRY(hc_folder_check_spares(&output->folder, options->loads[l].path, err));
    const int64_t share = cells_bytes / snapshot_count;
    return hc_folder_check_room(&output->folder, snapshot_count, bytes + share, err);
}

static hc_status start_afresh(hc_output *output, hc_error *err)
{
    HC_TRY(hc_folder_clear(&output->folder, err));
    return hc_monitors_create(&output->monitors, output->folder.path.text, output->info->monitors,
                              output->info->monitor_count, err);
}

hc_status hc_output_open(hc_sim *sim, const hc_run_options *options, int64_t snapshot_count,
                         hc_run_result *result, hc_output **opened, hc_error *err)
{
    hc_comm *comm = hc_sim_get_comm(sim);
    hc_output *output = create(sim, result);
    hc_status status = hc_comm_agree(comm, output ? HC_OK : hc_fail_memory(err), err);
    *opened = status ? NULL : output;
    if (!*opened) {
        free(output);
        return status;
    }

    HC_TRY(hc_comm_agree(comm, check_names(output, err), err));
    HC_TRY(hc_sim_draw_cells(sim, err));
    if (output->leads) status = claim_folder(output, options, snapshot_count, err);
    HC_TRY(hc_comm_agree(comm, status, err));
    hc_comm_broadcast(comm, 0, &output->folder.path, sizeof output->folder.path);
    hc_path probe;
    HC_TRY(hc_path_join(output->folder.path.text, hc_snapshot_name(0).text, &probe, err));
    HC_TRY(hc_snapshot_probe(comm, probe.text, err));

    // Only now, when nothing more can refuse the run, do earlier results go.
    if (output->leads) status = start_afresh(output, err);
    HC_TRY(enter(output, status, HC_MONITORS_NAME, &result->monitors, err));
    return enter(output, HC_OK, "", &result->folder, err);
}

static void extend_histories(hc_output *output)
{
    const hc_sim_state *state = output->state;
    const hc_sim_info *info = output->info;
    for (int m = 0, k = 0; m < info->monitor_count && m < HC_PICTURE_MONITORS; m++)
        for (int c = 0; c < info->monitors[m].components; c++, k++)
            if (state->monitor_known[k] && c < HC_PICTURE_COMPONENTS)
                hc_curve_add(&output->histories[m].curves[c], state->time, state->monitors[k]);
}

hc_status hc_output_report(hc_output *output, hc_error *err)
{
    const hc_sim_info *info = output->info;
    hc_status status = HC_OK;
    if (output->leads) {
        extend_histories(output);
        status = hc_monitors_add(&output->monitors, info->monitors, info->monitor_count,
                                 output->state, err);
    }
    return hc_comm_agree(output->comm, status, err);
}

hc_status hc_output_snapshot(hc_output *output, hc_error *err)
{
    const char *folder = output->folder.path.text;
    const hc_snapshot snapshot = current_snapshot(output);
    const hc_short_text name = hc_snapshot_name(snapshot.step);
    hc_path path;
    HC_TRY(hc_path_join(folder, name.text, &path, err));
    HC_TRY(hc_snapshot_write(output->comm, path.text, &snapshot, err));
    output->result->snapshot_count++;
    HC_TRY(enter(output, HC_OK, name.text, &output->result->snapshot, err));

    hc_status status = HC_OK;
    if (output->leads)
        status =
            hc_series_add(&output->series, folder, name.text, snapshot.time, &output->grid, err);
    return enter(output, status, HC_SERIES_NAME, &output->result->series, err);
}

#ifdef HC_HAVE_CAIRO
static hc_status draw(const hc_output *output, const hc_slices *slices, const hc_mesh_view *view,
                      hc_error *err)
{
    const hc_picture picture = {.title = output->info->name,
                                .step = output->state->step,
                                .time = output->state->time,
                                .grid = &output->grid,
                                .array = output->info->plotted,
                                .slices = slices,
                                .view = view,
                                .monitor_count = output->info->monitor_count,
                                .monitors = output->info->monitors,
                                .histories = output->histories,
                                .has_time = output->state->time != (double)output->state->step ||
                                            output->state->dt != 1};
    hc_path path;
    HC_TRY(hc_path_join(output->folder.path.text, HC_PICTURE_NAME, &path, err));
    return hc_picture_write(path.text, &picture, err);
}

static hc_status draw_grid(const hc_output *output, const void *values, hc_error *err)
{
    const hc_piece piece = hc_grid_piece(&output->grid, output->info->plotted);
    hc_slices slices;
    hc_status status = hc_slices_create(output->comm, &piece, values, &slices, err);
    if (output->leads && !status) status = draw(output, &slices, NULL, err);
    hc_slices_free(&slices);
    return status;
}

static hc_status draw_mesh(const hc_output *output, const void *values, hc_error *err)
{
    if (!output->leads) return HC_OK;
    hc_mesh_view view;
    hc_status status =
        hc_mesh_view_create(&output->grid, output->info->plotted, values, &view, err);
    if (!status) status = draw(output, NULL, &view, err);
    hc_mesh_view_free(&view);
    return status;
}

hc_status hc_output_picture(hc_output *output, hc_error *err)
{
    hc_status status = HC_OK;
    if (output->grid.array_count > 0) {
        const void *values;
        HC_TRY(hc_sim_fetch(output->sim, output->info->plotted, &values, err));
        status = (output->grid.mesh ? draw_mesh : draw_grid)(output, values, err);
    } else if (output->leads) {
        status = draw(output, NULL, NULL, err);
    }
    return enter(output, status, HC_PICTURE_NAME, &output->result->picture, err);
}
#else
hc_status hc_output_picture(hc_output *output, hc_error *err)
{
    (void)output, (void)err;
    return HC_OK;
}
#endif

hc_status hc_output_close(hc_output *output, hc_status status, hc_error *err)
{
    if (!output) return status;
    hc_error late = {HC_OK};
    hc_journal_close(&output->monitors, &late);
    hc_series_close(&output->series, &late);
    hc_folder_release(&output->folder);
    if (hc_comm_agree(output->comm, late.status, &late) && !status) {
        *err = late;
        status = late.status;
    }
    free(output);
    return status;
}
