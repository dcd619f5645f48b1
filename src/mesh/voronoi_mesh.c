// Both cells of a face measure it, and the mesh keeps the view of the one with less surface.
// That view has the smaller error, so a speck of a cell is closed even beside a giant.
#include <math.h>

#include "base/reserve.h"
#include "mesh/sites_check.h"
#include "mesh/vector.h"
#include "mesh/voronoi.h"
#include "mesh/voronoi_cells.h"

/// A face with less than this share of its cell's surface, and of its volume, is left out.
#define NEGLIGIBLE 1e-14

/// Batches for each thread in a round, after which the views that lost are thrown away.
enum { ROUND_BATCHES = 32 };

/// Cells have about 16 faces, but if the sites lie on two skew lines, each meets half of all
/// others. A face takes longer to carve the more its cell has, so it counts once more for every
/// CROWD of those.
enum { MOST_MEAN_SIDES = 64, SPARE_SIDES = 1 << 20, CROWD = 1024 };

typedef struct {
    hc_face *faces;
    int64_t count, capacity;
} face_list;

typedef struct {
    hc_mesh *mesh;
    int64_t face_capacity;
    double *surfaces;   ///< of each cell, or INFINITY until it is carved
    face_list *batches; ///< of one round
    int64_t round_size;
    _Atomic int64_t sides_left;
} builder;

static bool is_negligible(const hc_polytope *cell, const hc_plane *plane)
{
    if (plane->area > NEGLIGIBLE * cell->surface) return false;
    const double height = sqrt(hc_dot(plane->link, plane->link)) / 2;
    return plane->area * height / cell->dim <= NEGLIGIBLE * cell->volume;
}

static bool add_cell(void *context, int64_t batch, const hc_tree_site *site,
                     const hc_polytope *cell)
{
    builder *building = context;
    const int64_t sides = hc_polytope_faces(cell);
    building->sides_left -= sides + sides * sides / CROWD;
    if (building->sides_left < 0) return false;
    face_list *list = &building->batches[batch % building->round_size];
    if (!hc_reserve(&list->faces, &list->capacity, list->count + cell->plane_count,
                    sizeof *list->faces))
        return false;
    building->mesh->volumes[site->index] = cell->volume;
    building->surfaces[site->index] = cell->surface;
    for (int p = 0; p < cell->plane_count; p++) {
        const hc_plane *plane = &cell->planes[p];
        if (plane->area <= 0 || is_negligible(cell, plane)) continue;
        hc_face *face = &list->faces[list->count++];
        *face = (hc_face){.cells = {site->index, plane->across}, .area = plane->area};
        memcpy(face->centroid, plane->centroid, sizeof face->centroid);
        memcpy(face->image, plane->image, sizeof face->image);
        if (plane->across == HC_WALL) face->label = (uint16_t)hc_wall_label(p / 2, p % 2);
    }
    return true;
}

static bool is_better_view(const double *surfaces, const hc_face *face)
{
    const int64_t own = face->cells[0], other = face->cells[1];
    if (other == HC_WALL) return true;
    if (other == own) return face->image[0] + face->image[1] + face->image[2] > 0;
    return surfaces[own] == surfaces[other] ? own < other : surfaces[own] < surfaces[other];
}

/// Closes up the faces that have not lost so far, and returns their number.
static int64_t keep_better_views(const double *surfaces, hc_face *faces, int64_t count)
{
    int64_t kept = 0;
    for (int64_t f = 0; f < count; f++) {
        const hc_face face = faces[f];
        faces[kept] = face;
        kept += is_better_view(surfaces, &face);
    }
    return kept;
}

static hc_status finish_round(builder *building, int threads, hc_error *err)
{
    hc_mesh *mesh = building->mesh;
#pragma omp parallel for num_threads(threads)
    for (int64_t b = 0; b < building->round_size; b++) {
        face_list *list = &building->batches[b];
        list->count = keep_better_views(building->surfaces, list->faces, list->count);
    }
    for (int64_t b = 0; b < building->round_size; b++) {
        face_list *list = &building->batches[b];
        if (!list->count) continue;
        if (!hc_reserve(&mesh->faces, &building->face_capacity, mesh->face_count + list->count,
                        sizeof *mesh->faces))
            return hc_fail_memory(err);
        memcpy(&mesh->faces[mesh->face_count], list->faces,
               (size_t)list->count * sizeof *list->faces);
        mesh->face_count += list->count;
        list->count = 0;
    }
    return HC_OK;
}

static hc_status carve_in_rounds(const hc_site_tree *tree, int threads, builder *building,
                                 hc_error *err)
{
    hc_mesh *mesh = building->mesh;
    for (int64_t cell = 0; cell < mesh->cell_count; cell++) {
        memcpy(mesh->sites[cell], tree->input->points[cell], (size_t)mesh->dim * sizeof(double));
        building->surfaces[cell] = INFINITY;
    }
    const int64_t batches = hc_ceil_div(mesh->cell_count, HC_BATCH_SITES);
    for (int64_t first = 0; first < batches; first += building->round_size) {
        const int64_t end = hc_lesser(first + building->round_size, batches);
        const hc_status status =
            hc_voronoi_visit(tree, first, end, threads, add_cell, building, err);
        if (building->sides_left < 0)
            return hc_fail(err, HC_INVALID,
                           "the cells have more than %d faces on average, where a cell of n "
                           "counts as n + n^2 / %d; spread the points more evenly",
                           MOST_MEAN_SIDES, CROWD);
        HC_TRY(status);
        HC_TRY(finish_round(building, threads, err));
    }
    mesh->face_count = keep_better_views(building->surfaces, mesh->faces, mesh->face_count);
    hc_face *fitted = realloc(mesh->faces, (size_t)(mesh->face_count + 1) * sizeof *fitted);
    if (fitted) mesh->faces = fitted;
    return HC_OK;
}

static hc_status add_cells(const hc_site_tree *tree, int threads, hc_mesh *mesh, hc_error *err)
{
    const size_t count = (size_t)mesh->cell_count;
    builder building = {.mesh = mesh,
                        .round_size = (int64_t)ROUND_BATCHES * threads,
                        .sides_left = MOST_MEAN_SIDES * mesh->cell_count + SPARE_SIDES};
    mesh->sites = calloc(count, sizeof *mesh->sites);
    mesh->volumes = malloc(count * sizeof *mesh->volumes);
    building.surfaces = malloc(count * sizeof *building.surfaces);
    building.batches = calloc((size_t)building.round_size, sizeof *building.batches);
    const hc_status status = mesh->sites && mesh->volumes && building.surfaces && building.batches
                                 ? carve_in_rounds(tree, threads, &building, err)
                                 : hc_fail_memory(err);
    for (int64_t b = 0; building.batches && b < building.round_size; b++)
        free(building.batches[b].faces);
    free(building.batches);
    free(building.surfaces);
    return status;
}

static hc_status name_walls(hc_mesh *mesh, hc_error *err)
{
    mesh->groups = calloc(2 * (size_t)mesh->dim, sizeof *mesh->groups);
    if (!mesh->groups) return hc_fail_memory(err);
    mesh->group_count = 2 * mesh->dim;
    mesh->label_count = mesh->group_count + 1;
    for (int g = 0; g < mesh->group_count; g++) {
        hc_mesh_group *group = &mesh->groups[g];
        group->name = strdup((char[]){"xyz"[g / 2], "-+"[g % 2], 0});
        group->has_label = calloc((size_t)mesh->label_count, sizeof *group->has_label);
        if (!group->name || !group->has_label) return hc_fail_memory(err);
        group->has_label[hc_wall_label(g / 2, g % 2)] = true;
    }
    return HC_OK;
}

hc_status hc_voronoi_mesh(const hc_sites *sites, int threads, hc_mesh *mesh, hc_error *err)
{
    *mesh = (hc_mesh){0};
    HC_TRY(hc_sites_check(sites, err));
    if (threads < 1) threads = 1;
    mesh->dim = sites->dim;
    mesh->cell_count = sites->count;
    for (int axis = 0; axis < sites->dim; axis++)
        if (sites->periodic[axis]) mesh->period[axis] = sites->length[axis];
    HC_TRY(name_walls(mesh, err));

    hc_site_tree tree;
    hc_status status = hc_site_tree_build(sites, threads, &tree, err);
    if (!status) status = add_cells(&tree, threads, mesh, err);
    hc_site_tree_free(&tree);
    return status ? status : hc_mesh_list_sides(mesh, err);
}
