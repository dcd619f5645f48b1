#include "io/mesh_view.h"

#include <math.h>
#include <string.h>

#include "io/thumbnail.h"

// Faces often lie in the middle, give or take rounding. A cut this fraction of the mesh above it
// meets only the cells on their high side, as on a grid.
static const double hair = 1e-7;

// An axis that is a cell or two long has a wide margin, which the others should not copy.
static const double most_shared_margin = 0.1;

// Cells stick out of a periodic box unevenly. One margin for all such sides keeps the cuts in the
// middle of the box, and the maps in line.
static void even_out_margins(const hc_shapes *shapes, double *lo, double *hi)
{
    const double *origin = shapes->origin, *length = shapes->length;
    double margins[HC_AXES] = {0}, widest = 0; // as shares of the box
    for (int axis = 0; axis < HC_AXES; axis++) {
        if (length[axis] == 0) continue;
        margins[axis] =
            fmax(origin[axis] - lo[axis], hi[axis] - origin[axis] - length[axis]) / length[axis];
        widest = fmax(widest, fmin(margins[axis], most_shared_margin));
    }
    for (int axis = 0; axis < HC_AXES; axis++) {
        if (margins[axis] <= hair) continue;
        const double margin = fmax(margins[axis], widest) * length[axis];
        lo[axis] = origin[axis] - margin;
        hi[axis] = origin[axis] + length[axis] + margin;
    }
}

// A mesh may have points that no cell uses. Those that count get a mark.
static void find_bounds(hc_mesh_view *view, uint8_t *marks)
{
    const hc_shapes *shapes = view->shapes;
    const int64_t *corners = shapes->corners,
                  corner_count = shapes->first_corner[shapes->cell_count];
    for (int64_t c = 0; c < corner_count; c++) marks[corners[c]] = 1;
    double lo[] = {INFINITY, INFINITY, INFINITY}, hi[] = {-INFINITY, -INFINITY, -INFINITY};
    for (int64_t p = 0; p < shapes->point_count; p++)
        for (int axis = 0; marks[p] && axis < HC_AXES; axis++) {
            const double x = shapes->points[p][axis];
            lo[axis] = x < lo[axis] ? x : lo[axis];
            hi[axis] = x > hi[axis] ? x : hi[axis];
        }
    even_out_margins(shapes, lo, hi);
    memcpy(view->lo, lo, sizeof lo);
    memcpy(view->hi, hi, sizeof hi);
}

// In the middle, or for the axes in `aside` a quarter of the box below it.
static void place_cuts(hc_mesh_view *view, unsigned aside)
{
    for (int axis = 0; axis < HC_AXES; axis++) {
        const double span = view->hi[axis] - view->lo[axis], box = view->shapes->length[axis];
        const double way = aside >> axis & 1 ? (box ? box : span) / 4 : 0;
        const double position = (view->lo[axis] + view->hi[axis]) / 2 - way;
        view->position[axis] = fabs(position) < hair * span ? 0 : position;
        view->level[axis] = position + hair * span;
    }
}

// Cells visit their points in no order, so each point is first reduced to a byte: a bit for each
// cut that it lies above.
static void find_cuts(hc_mesh_view *view, uint8_t *above)
{
    const hc_shapes *shapes = view->shapes;
    const double *level = view->level;
    for (int64_t p = 0; p < shapes->point_count; p++) {
        const double *x = shapes->points[p];
        above[p] = (uint8_t)((x[0] > level[0]) | (x[1] > level[1]) << 1 | (x[2] > level[2]) << 2);
    }
    for (int64_t cell = 0; cell < shapes->cell_count; cell++) {
        int some_above = 0, some_below = 0;
        for (int64_t c = shapes->first_corner[cell]; c < shapes->first_corner[cell + 1]; c++) {
            some_above |= above[shapes->corners[c]];
            some_below |= ~above[shapes->corners[c]];
        }
        view->cuts[cell] = (uint8_t)(some_above & some_below);
    }
}

// The range of the values in each cut.
static void try_cuts(hc_mesh_view *view, unsigned aside, uint8_t *point_notes, double *ranges)
{
    place_cuts(view, aside);
    find_cuts(view, point_notes);
    for (int axis = 0; axis < HC_AXES; axis++) {
        double least = INFINITY, most = -INFINITY;
        for (int64_t cell = 0; cell < view->shapes->cell_count; cell++) {
            if (!(view->cuts[cell] >> axis & 1)) continue;
            least = fmin(least, view->shown[cell]);
            most = fmax(most, view->shown[cell]);
        }
        ranges[axis] = fmax(most - least, 0);
    }
}

// Symmetric problems often vanish in the middle, where a cut would show only noise.
static void choose_cuts(hc_mesh_view *view, uint8_t *point_notes)
{
    double at_quarter[HC_AXES], in_middle[HC_AXES];
    try_cuts(view, ~0U, point_notes, at_quarter);
    try_cuts(view, 0, point_notes, in_middle);
    unsigned aside = 0;
    for (int axis = 0; axis < HC_AXES; axis++)
        aside |= (unsigned)(at_quarter[axis] > 2 * in_middle[axis]) << axis;
    if (aside) try_cuts(view, aside, point_notes, in_middle);
}

static double mean_over_sides(const hc_piece *piece, const void *values, const int64_t *first_side)
{
    const double weight = 1 / (double)(first_side[1] - first_side[0]);
    double mean = 0;
    for (int64_t side = first_side[0]; side < first_side[1]; side++)
        mean += weight * hc_shown_value(piece, values, side);
    return mean;
}

void hc_mesh_view_show(hc_mesh_view *view, const hc_grid_arrays *grid, int index,
                       const void *values)
{
    const hc_mesh_layout *mesh = grid->mesh;
    const hc_piece piece = hc_grid_piece(grid, index);
    for (int64_t cell = 0; cell < mesh->cell_count; cell++)
        view->shown[cell] = grid->arrays[index].at_faces
                                ? mean_over_sides(&piece, values, &mesh->first_side[cell])
                                : hc_shown_value(&piece, values, cell);
}

hc_status hc_mesh_view_create(const hc_grid_arrays *grid, int index, const void *values,
                              hc_mesh_view *view, hc_error *err)
{
    const hc_mesh_layout *mesh = grid->mesh;
    const size_t cells = (size_t)mesh->cell_count;
    *view = (hc_mesh_view){.shapes = mesh->shapes,
                           .normals = mesh->dim == HC_AXES ? 1 << 0 | 1 << 1 | 1 << 2 : 1 << 2,
                           .shown = malloc(cells * sizeof *view->shown),
                           .cuts = mesh->dim == HC_AXES ? malloc(cells) : NULL};
    if (!view->shown || (mesh->dim == HC_AXES && !view->cuts)) return hc_fail_memory(err);

    hc_mesh_view_show(view, grid, index, values);

    uint8_t *point_notes = calloc((size_t)mesh->shapes->point_count, 1);
    if (!point_notes) return hc_fail_memory(err);
    find_bounds(view, point_notes);
    if (view->cuts) choose_cuts(view, point_notes);
    free(point_notes);
    return HC_OK;
}

hc_status hc_mesh_view_cut(hc_mesh_view *view, int axis, double position, hc_error *err)
{
    uint8_t *point_notes = malloc((size_t)view->shapes->point_count);
    if (!point_notes) return hc_fail_memory(err);
    const double lift = hair * (view->hi[axis] - view->lo[axis]);
    view->normals = 1U << axis;
    view->position[axis] = position;
    view->level[axis] = fmin(position + lift, view->hi[axis] - lift);
    find_cuts(view, point_notes);
    free(point_notes);
    return HC_OK;
}

void hc_mesh_view_free(hc_mesh_view *view)
{
    free(view->shown);
    free(view->cuts);
    *view = (hc_mesh_view){0};
}
