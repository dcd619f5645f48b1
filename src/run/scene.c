#include "run/scene.h"

#include <string.h>

#include "io/saved_mesh.h"

static hc_status check_within(const hc_plot_options *options, double lo, double hi, hc_error *err)
{
    const double at = options->slice_at, slack = 1e-9 * (hi - lo);
    if (at >= lo - slack && at <= hi + slack) return HC_OK;
    const char name = (options->slice == HC_SLICE_AT_INDEX ? "ijk" : "xyz")[options->slice_axis];
    return hc_fail(err, HC_INVALID, "there is no slice at %c = %.12g: %c runs from %.12g to %.12g",
                   name, at, name, lo, hi);
}

static hc_status check_axis(const hc_saved *snapshot, int axis, hc_error *err)
{
    if (axis >= 0 && axis < snapshot->dim && snapshot->dim >= (snapshot->is_mesh ? 3 : 2))
        return HC_OK;
    return hc_fail(err, HC_INVALID, "%s holds a %dD %s, which has no such slice",
                   snapshot->path.text, snapshot->dim, snapshot->is_mesh ? "mesh" : "grid");
}

// A coordinate on a face, give or take rounding, picks the cells on its high side.
static hc_status find_cut(const hc_saved *snapshot, const hc_plot_options *options, hc_cut *cut,
                          hc_error *err)
{
    const int axis = options->slice_axis;
    const int64_t size = snapshot->size[axis];
    const double origin = snapshot->origin[axis], spacing = snapshot->spacing[axis];
    *cut = (hc_cut){axis, size / 2};
    if (options->slice == HC_SLICE_AT_INDEX) {
        HC_TRY(check_within(options, 0, (double)(size - 1), err));
        cut->level = (int64_t)options->slice_at;
    } else if (options->slice == HC_SLICE_AT_COORDINATE) {
        HC_TRY(check_within(options, origin, origin + (double)size * spacing, err));
        cut->level = (int64_t)((options->slice_at - origin) / spacing + 1e-9);
    }
    cut->level = hc_lesser(hc_greater(cut->level, 0), size - 1);
    return HC_OK;
}

static hc_status read_planes(hc_scene *scene, const hc_saved *snapshot, hc_saved_part part,
                             const hc_plot_options *options, hc_error *err)
{
    hc_cut cut;
    if (options->slice) HC_TRY(find_cut(snapshot, options, &cut, err));
    hc_slices_free(&scene->slices);
    HC_TRY(hc_slices_begin(snapshot->size, options->slice ? &cut : NULL, &scene->slices, err));
    for (int p = 0; p < scene->slices.count; p++) {
        hc_thumbnail *plane = &scene->slices.planes[p];
        hc_box box = hc_saved_box(part.array);
        box.lo[plane->normal] = plane->level;
        box.hi[plane->normal] = plane->level + 1;
        hc_reader reader;
        hc_reader_open(&reader, snapshot, part, box, err);
        while (hc_reader_next(&reader)) hc_thumbnail_add(plane, &reader.piece, reader.values);
        HC_TRY(hc_reader_close(&reader));
        hc_thumbnail_finish(plane);
    }
    return HC_OK;
}

static hc_status read_mesh(hc_scene *scene, const hc_saved *snapshot, const hc_saved_array *array,
                           hc_error *err)
{
    scene->mesh = (hc_mesh_layout){
        .dim = snapshot->dim, .cell_count = snapshot->size[0], .shapes = &scene->shapes};
    HC_TRY(hc_saved_shapes(snapshot, &scene->shapes, err));
    if (!array->quantity.at_faces) return HC_OK;
    int64_t *first_side;
    const hc_status status = hc_saved_first_sides(snapshot, array, &first_side, err);
    scene->mesh.first_side = first_side;
    scene->mesh.side_count = array->size[0];
    return status;
}

static hc_status cut_mesh(hc_mesh_view *view, const hc_plot_options *options, hc_error *err)
{
    const int axis = options->slice_axis;
    const double lo = view->lo[axis], hi = view->hi[axis];
    if (options->slice == HC_SLICE_IN_MIDDLE)
        return hc_mesh_view_cut(view, axis, (lo + hi) / 2, err);
    if (options->slice == HC_SLICE_AT_INDEX)
        return hc_fail(err, HC_INVALID, "a mesh has no index %c; slice it at a value of %c",
                       "ijk"[axis], "xyz"[axis]);
    HC_TRY(check_within(options, lo, hi, err));
    return hc_mesh_view_cut(view, axis, options->slice_at, err);
}

// `values` have a number for each cell, or each side.
static hc_status show_cells(hc_scene *scene, const double *values, const hc_plot_options *options,
                            hc_error *err)
{
    const hc_quantity numbers = {.components = 1, .at_faces = scene->quantity.at_faces};
    const hc_grid_arrays grid = {
        .piece.element_bytes = sizeof *values, .mesh = &scene->mesh, .arrays = &numbers};
    if (scene->view.shown) {
        hc_mesh_view_show(&scene->view, &grid, 0, values);
        return HC_OK;
    }
    HC_TRY(hc_mesh_view_create(&grid, 0, values, &scene->view, err));
    return options->slice ? cut_mesh(&scene->view, options, err) : HC_OK;
}

static hc_status read_cells(hc_scene *scene, const hc_saved *snapshot, hc_saved_part part,
                            const hc_plot_options *options, hc_error *err)
{
    if (!scene->mesh.shapes) HC_TRY(read_mesh(scene, snapshot, part.array, err));
    const int64_t count = scene->mesh.first_side ? scene->mesh.side_count : scene->mesh.cell_count;
    if (part.array->size[0] != count || scene->quantity.at_faces != !!scene->mesh.first_side)
        return hc_fail(err, HC_INVALID, "%s has another mesh than the last snapshot",
                       snapshot->path.text);
    double *values = calloc((size_t)count, sizeof *values);
    if (!values) return hc_fail_memory(err);
    hc_reader reader;
    hc_reader_open(&reader, snapshot, part, hc_saved_box(part.array), err);
    while (hc_reader_next(&reader))
        for (int64_t n = 0, end = hc_piece_cells(&reader.piece); n < end; n++)
            values[reader.slab.first + n] = hc_shown_value(&reader.piece, reader.values, n);
    hc_status status = hc_reader_close(&reader);
    if (!status) status = show_cells(scene, values, options, err);
    free(values);
    return status;
}

static hc_status choose_field(hc_scene *scene, const hc_saved *snapshot, const char *name,
                              hc_saved_part *part, hc_error *err)
{
    const char *chosen = scene->quantity.name;
    if (chosen || name)
        HC_TRY(hc_saved_select(snapshot, chosen ? chosen : name, part, err));
    else
        *part = (hc_saved_part){&snapshot->arrays[snapshot->plotted], HC_WHOLE};
    scene->quantity = part->array->quantity;
    scene->quantity.is_tuple &= part->component == HC_WHOLE;
    scene->quantity.name = chosen ? chosen : hc_saved_part_name(*part);
    return scene->quantity.name ? HC_OK : hc_fail_memory(err);
}

hc_status hc_scene_read(hc_scene *scene, const hc_saved *snapshot, const hc_plot_options *options,
                        hc_error *err)
{
    hc_grid_arrays *grid = &scene->grid;
    *grid = (hc_grid_arrays){
        .piece = {.dim = snapshot->is_mesh ? 1 : snapshot->dim, .element_bytes = sizeof(double)},
        .arrays = &scene->quantity};
    memcpy(grid->piece.size, snapshot->size, sizeof snapshot->size);
    memcpy(grid->origin, snapshot->origin, sizeof snapshot->origin);
    memcpy(grid->spacing, snapshot->spacing, sizeof snapshot->spacing);
    if (!snapshot->array_count && !options->field && !scene->quantity.name) return HC_OK;

    hc_saved_part part;
    HC_TRY(choose_field(scene, snapshot, options->field, &part, err));
    grid->piece.element_bytes = part.array->element_bytes;
    if (options->slice) HC_TRY(check_axis(snapshot, options->slice_axis, err));
    return (snapshot->is_mesh ? read_cells : read_planes)(scene, snapshot, part, options, err);
}

hc_picture hc_scene_picture(const hc_scene *scene, const hc_saved *snapshot)
{
    return (hc_picture){.title = snapshot->model_name,
                        .step = snapshot->step,
                        .time = snapshot->time,
                        .grid = &scene->grid,
                        .slices = !snapshot->is_mesh && scene->slices.count ? &scene->slices : NULL,
                        .view = snapshot->is_mesh && scene->view.shown ? &scene->view : NULL,
                        .has_time = snapshot->time != (double)snapshot->step || snapshot->dt != 1};
}

void hc_scene_free(hc_scene *scene)
{
    free((char *)scene->quantity.name);
    free((int64_t *)scene->mesh.first_side);
    hc_slices_free(&scene->slices);
    hc_mesh_view_free(&scene->view);
    hc_shapes_free(&scene->shapes);
}
