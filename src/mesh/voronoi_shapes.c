// Threads carve a wave of batches, whose cells then join a foam in the tree's order. Faces stay in
// that order, and only the lists of each cell's faces and corners follow the input.
#include "base/arithmetic_mode.h"
#include "base/reserve.h"
#include "mesh/foam.h"
#include "mesh/sites_check.h"
#include "mesh/voronoi.h"
#include "mesh/voronoi_cells.h"

enum { BATCHES_PER_THREAD = 4 };

typedef struct {
    hc_foam_cell cells[HC_BATCH_SITES];
    hc_corner *corners; ///< of each cell in turn
    int64_t cell_count, corner_count, corner_capacity;
} batch;

typedef struct {
    hc_site_tree tree;
    batch *wave;
    int64_t wave_length;
    hc_foam foam;
    int64_t *first_face; ///< in the foam, of each cell in the tree's order, then their number
} builder;

static int64_t *new_indices(int64_t count) { return calloc((size_t)count + 1, sizeof(int64_t)); }

static bool keep_cell(void *context, int64_t index, const hc_tree_site *site,
                      const hc_polytope *cell)
{
    const builder *building = context;
    batch *kept = &building->wave[index % building->wave_length];
    if (!hc_reserve(&kept->corners, &kept->corner_capacity, kept->corner_count + cell->corner_count,
                    sizeof *kept->corners))
        return false;
    memcpy(&kept->corners[kept->corner_count], cell->corners,
           (size_t)cell->corner_count * sizeof *cell->corners);
    kept->corner_count += cell->corner_count;
    kept->cells[kept->cell_count++] = (hc_foam_cell){{site->at[0], site->at[1], site->at[2]},
                                                     cell->radius_squared,
                                                     cell->volume / cell->surface,
                                                     cell->corner_count};
    return true;
}

static hc_status empty_batch(builder *building, int64_t index, hc_error *err)
{
    batch *kept = &building->wave[index % building->wave_length];
    const hc_corner *corners = kept->corners;
    for (int64_t c = 0; c < kept->cell_count; corners += kept->cells[c++].corner_count) {
        if (!hc_foam_add(&building->foam, &kept->cells[c], corners)) return hc_fail_memory(err);
        building->first_face[index * HC_BATCH_SITES + c + 1] = building->foam.face_count;
    }
    kept->cell_count = kept->corner_count = 0;
    return HC_OK;
}

static hc_status make_foam(builder *building, int threads, hc_error *err)
{
    const int64_t cells = building->tree.input->count, batches = hc_ceil_div(cells, HC_BATCH_SITES);
    const int64_t length = hc_lesser((int64_t)BATCHES_PER_THREAD * threads, batches);
    building->wave_length = length;
    building->wave = calloc((size_t)length, sizeof *building->wave);
    building->first_face = new_indices(cells);
    hc_status status = building->wave && building->first_face ? HC_OK : hc_fail_memory(err);
    for (int64_t first = 0; !status && first < batches; first += length) {
        const int64_t end = hc_lesser(first + length, batches);
        status = hc_voronoi_visit(&building->tree, first, end, threads, keep_cell, building, err);
        for (int64_t b = first; !status && b < end; b++) status = empty_batch(building, b, err);
    }
    for (int64_t b = 0; building->wave && b < length; b++) free(building->wave[b].corners);
    free(building->wave);
    return status;
}

static hc_status list_faces(const builder *building, hc_shapes *shapes, hc_error *err)
{
    const hc_tree_site *sites = building->tree.sites;
    const int64_t *in_foam = building->first_face;
    int64_t *first = shapes->first_face = new_indices(shapes->cell_count);
    shapes->faces = new_indices(shapes->face_count);
    if (!first || !shapes->faces) return hc_fail_memory(err);
    for (int64_t s = 0; s < shapes->cell_count; s++)
        first[sites[s].index + 1] = in_foam[s + 1] - in_foam[s];
    for (int64_t cell = 0; cell < shapes->cell_count; cell++) first[cell + 1] += first[cell];
    for (int64_t s = 0; s < shapes->cell_count; s++)
        for (int64_t face = in_foam[s]; face < in_foam[s + 1]; face++)
            shapes->faces[first[sites[s].index] + face - in_foam[s]] = face;
    return HC_OK;
}

/// Lists the points of the faces from `faces[0]` to `faces[1] - 1`, and returns their number.
/// `list` may be NULL. A point has been seen if `marks` has `mark` for it.
static int64_t gather_corners(const hc_shapes *shapes, const int64_t faces[2], int64_t *marks,
                              int64_t mark, int64_t *list)
{
    const int64_t end = shapes->first_face_corner[faces[1]];
    int64_t count = 0;
    for (int64_t c = shapes->first_face_corner[faces[0]]; c < end; c++) {
        const int64_t point = shapes->face_corners[c];
        const bool is_new = marks[point] != mark;
        if (list && is_new) list[count] = point;
        count += is_new;
        marks[point] = mark;
    }
    return count;
}

/// Goes in the tree's order, in which neighbours find their common points in the cache.
static hc_status list_corners(const builder *building, hc_shapes *shapes, hc_error *err)
{
    const hc_tree_site *sites = building->tree.sites;
    const int64_t cells = shapes->cell_count;
    int64_t *first = shapes->first_corner = new_indices(cells);
    int64_t *marks = new_indices(shapes->point_count), mark = 0;
    if (first && marks) {
        for (int64_t s = 0; s < cells; s++)
            first[sites[s].index + 1] =
                gather_corners(shapes, &building->first_face[s], marks, ++mark, NULL);
        for (int64_t cell = 0; cell < cells; cell++) first[cell + 1] += first[cell];
        shapes->corners = new_indices(first[cells]);
        for (int64_t s = 0; shapes->corners && s < cells; s++)
            gather_corners(shapes, &building->first_face[s], marks, ++mark,
                           &shapes->corners[first[sites[s].index]]);
    }
    free(marks);
    return shapes->corners ? HC_OK : hc_fail_memory(err);
}

static void forget_faces(hc_shapes *shapes)
{
    free(shapes->first_face_corner);
    free(shapes->face_corners);
    shapes->first_face_corner = shapes->face_corners = NULL;
    shapes->face_count = 0;
}

static hc_status build(builder *building, int threads, hc_shapes *shapes, hc_error *err)
{
    HC_TRY(make_foam(building, threads, err));
    if (!hc_foam_finish(&building->foam, building->first_face, shapes)) return hc_fail_memory(err);
    HC_TRY(list_corners(building, shapes, err));
    if (shapes->dim == 2)
        forget_faces(shapes);
    else
        HC_TRY(list_faces(building, shapes, err));
    shapes->kinds = malloc((size_t)shapes->cell_count);
    if (!shapes->kinds) return hc_fail_memory(err);
    memset(shapes->kinds, shapes->dim == 2 ? HC_POLYGON : HC_POLYHEDRON,
           (size_t)shapes->cell_count);
    return HC_OK;
}

hc_status hc_voronoi_shapes(const hc_sites *sites, int threads, hc_shapes *shapes, hc_error *err)
{
    *shapes = (hc_shapes){0};
    HC_TRY(hc_sites_check(sites, err));
    if (threads < 1) threads = 1;
    shapes->dim = sites->dim;
    shapes->cell_count = sites->count;
    for (int axis = 0; axis < sites->dim; axis++) {
        shapes->origin[axis] = sites->origin[axis];
        shapes->length[axis] = sites->length[axis];
    }
    const fenv_t callers = hc_enter_default_arithmetic();
    builder building = {.foam = hc_foam_start(sites)};
    hc_status status = hc_site_tree_build(sites, threads, &building.tree, err);
    if (!status) status = build(&building, threads, shapes, err);
    hc_site_tree_free(&building.tree);
    hc_foam_free(&building.foam);
    free(building.first_face);
    return hc_leave_arithmetic(&callers, status);
}
