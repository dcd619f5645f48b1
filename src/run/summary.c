// Gathering what the picture at the end of a run shows.
#include "run/output_private.h"

#ifdef HC_HAVE_CAIRO
static hc_status draw(const hc_output *output, const hc_slices *slices, const hc_mesh_view *view,
                      hc_error *err)
{
    if (!output->leads) return HC_OK;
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
                                            output->state->dt != 1,
                                .probes_path = output->result->probes};
    hc_path path;
    HC_TRY(hc_path_join(output->folder.path.text, HC_PICTURE_NAME, &path, err));
    return hc_picture_write(path.text, &picture, err);
}

static hc_status add_to_slices(const hc_piece *part, const void *values, void *user, hc_error *err)
{
    (void)err;
    hc_slices *slices = user;
    for (int p = 0; p < slices->count; p++) hc_thumbnail_add(&slices->planes[p], part, values);
    return HC_OK;
}

static hc_status draw_grid(hc_output *output, hc_error *err)
{
    hc_slices slices;
    hc_status status = hc_slices_begin(output->info->size, NULL, &slices, err);
    status = hc_comm_agree(output->comm, status, err);
    if (!status)
        status = hc_sim_visit(output->sim, output->info->plotted, add_to_slices, &slices, err);
    if (!status) hc_slices_join(output->comm, &slices);
    if (!status) status = draw(output, &slices, NULL, err);
    hc_slices_free(&slices);
    return status;
}

static hc_status draw_mesh(const hc_piece *all, const void *values, void *user, hc_error *err)
{
    const hc_output *output = user;
    if (!all->box_count) return HC_OK;
    hc_mesh_view view;
    hc_status status =
        hc_mesh_view_create(&output->grid, output->info->plotted, values, &view, err);
    if (!status) status = draw(output, NULL, &view, err);
    hc_mesh_view_free(&view);
    return status;
}

hc_status hc_output_draw(hc_output *output, hc_error *err)
{
    const hc_status status =
        output->grid.mesh ? hc_sim_visit(output->sim, output->info->plotted, draw_mesh, output, err)
                          : draw_grid(output, err);
    return hc_output_enter(output, status, HC_PICTURE_NAME, &output->result->picture, err);
}
#else
hc_status hc_output_draw(hc_output *output, hc_error *err)
{
    (void)output, (void)err;
    return HC_OK;
}
#endif
