// Corners that round to the same place are one point, in a cell and among the cells of a batch.
#include <math.h>

#include "mesh/reserve.h"
#include "mesh/sites_check.h"
#include "mesh/vector.h"
#include "mesh/voronoi.h"
#include "mesh/voronoi_cells.h"

/// Corners coincide if they differ by no more than this share of their distance from the site.
#define COINCIDENT 0x1p-40

enum {
    RECALLED = 1 << 14, // slots in which a batch looks for a point that another cell has made
    COMPARED = 256,     // earlier corners of the same cell, so that a huge cell takes linear time
};

typedef struct {
    double (*points)[HC_AXES];
    int64_t *corners; ///< positions in `points`, for each cell in turn
    int64_t point_count, point_capacity, corner_count, corner_capacity;
    int64_t *recalled; ///< positions in `points` plus 1, by the hash of their place
} batch_shapes;

typedef struct {
    const hc_site_tree *tree;
    hc_shapes *shapes;
    batch_shapes *batches;
} builder;

static bool coincide(const double *a, const double *b, double tolerance)
{
    return fabs(a[0] - b[0]) <= tolerance && fabs(a[1] - b[1]) <= tolerance &&
           fabs(a[2] - b[2]) <= tolerance;
}

static size_t hash_place(const double *point, double grain)
{
    uint64_t hash = 0;
    for (int axis = 0; axis < HC_AXES; axis++) {
        const double rounded = rint(point[axis] / grain) + 0.0; // no -0
        uint64_t bits;
        memcpy(&bits, &rounded, sizeof bits);
        hash = (hash ^ bits ^ bits >> 32) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 29;
    }
    return hash % RECALLED;
}

/// Adds a corner to the cell whose corners start at `first`, unless it has one there already.
static void add_corner(batch_shapes *batch, int64_t first, const double *site, const double *offset)
{
    const double point[HC_AXES] = {site[0] + offset[0], site[1] + offset[1], site[2] + offset[2]};
    const double tolerance = COINCIDENT * sqrt(hc_dot(offset, offset));
    for (int64_t c = hc_greater(first, batch->corner_count - COMPARED); c < batch->corner_count;
         c++)
        if (coincide(point, batch->points[batch->corners[c]], tolerance)) return;

    // All the cells at a corner are equally far from it, so they choose the same grain.
    int64_t *slot = &batch->recalled[hash_place(point, ldexp(1, ilogb(tolerance) + 20))];
    if (!*slot || !coincide(point, batch->points[*slot - 1], tolerance)) {
        memcpy(batch->points[batch->point_count++], point, sizeof point);
        *slot = batch->point_count;
    }
    batch->corners[batch->corner_count++] = *slot - 1;
}

static bool make_room(batch_shapes *batch, int corners)
{
    if (!batch->recalled) batch->recalled = calloc(RECALLED, sizeof *batch->recalled);
    return batch->recalled &&
           hc_reserve(&batch->points, &batch->point_capacity, batch->point_count + corners,
                      sizeof *batch->points) &&
           hc_reserve(&batch->corners, &batch->corner_capacity, batch->corner_count + corners,
                      sizeof *batch->corners);
}

static bool add_cell(void *context, int64_t index, const hc_tree_site *site,
                     const hc_polytope *cell)
{
    builder *building = context;
    batch_shapes *batch = &building->batches[index];
    if (!make_room(batch, cell->corner_count)) return false;
    const int64_t first = batch->corner_count;
    if (cell->dim == 3) {
        for (int c = 0; c < cell->corner_count; c++)
            add_corner(batch, first, site->at, cell->corners[c].at);
    } else {
        int start = 0;
        while (cell->corners[start].planes[hc_edge_along(&cell->corners[start], HC_LID)] != HC_LID)
            start++;
        const hc_corner *corner = &cell->corners[start];
        do {
            add_corner(batch, first, site->at, corner->at);
            corner = &cell->corners[corner->next[hc_edge_along(corner, HC_LID)]];
        } while (corner != &cell->corners[start]);
    }
    building->shapes->first_corner[site->index + 1] = batch->corner_count - first;
    const bool ends_batch = (site + 1 - building->tree->sites) % HC_BATCH_SITES == 0;
    if (ends_batch) {
        free(batch->recalled);
        batch->recalled = NULL;
    }
    return true;
}

static void free_batch(batch_shapes *batch)
{
    free(batch->points);
    free(batch->corners);
    free(batch->recalled);
    batch->points = NULL;
    batch->corners = batch->recalled = NULL;
}

/// Appends a batch's points, and puts its cells' corners in the order of the input.
static void move_batch(const builder *building, int64_t index)
{
    hc_shapes *shapes = building->shapes;
    batch_shapes *batch = &building->batches[index];
    const int64_t *corner = batch->corners;
    const int64_t end = hc_lesser((index + 1) * HC_BATCH_SITES, shapes->cell_count);
    for (int64_t s = index * HC_BATCH_SITES; s < end; s++) {
        const int64_t cell = building->tree->sites[s].index;
        for (int64_t c = shapes->first_corner[cell]; c < shapes->first_corner[cell + 1]; c++)
            shapes->corners[c] = shapes->point_count + *corner++;
    }
    memcpy(shapes->points[shapes->point_count], batch->points,
           (size_t)batch->point_count * sizeof *batch->points);
    shapes->point_count += batch->point_count;
    free_batch(batch);
}

static hc_status join_batches(const builder *building, int64_t batch_count, hc_error *err)
{
    hc_shapes *shapes = building->shapes;
    int64_t *first = shapes->first_corner, points = 0;
    for (int64_t cell = 0; cell < shapes->cell_count; cell++) first[cell + 1] += first[cell];
    for (int64_t b = 0; b < batch_count; b++) points += building->batches[b].point_count;
    shapes->points = malloc((size_t)(points + 1) * sizeof *shapes->points);
    shapes->corners = malloc((size_t)(first[shapes->cell_count] + 1) * sizeof *shapes->corners);
    shapes->kinds = malloc((size_t)shapes->cell_count);
    if (!shapes->points || !shapes->corners || !shapes->kinds) return hc_fail_memory(err);
    memset(shapes->kinds, shapes->dim == 2 ? HC_POLYGON : HC_CONVEX_HULL,
           (size_t)shapes->cell_count);
    for (int64_t b = 0; b < batch_count; b++) move_batch(building, b);
    return HC_OK;
}

static hc_status add_cells(const hc_site_tree *tree, int threads, hc_shapes *shapes, hc_error *err)
{
    const int64_t batch_count = hc_ceil_div(shapes->cell_count, HC_BATCH_SITES);
    shapes->first_corner = calloc((size_t)shapes->cell_count + 1, sizeof *shapes->first_corner);
    if (!shapes->first_corner) return hc_fail_memory(err);
    builder building = {tree, shapes, calloc((size_t)batch_count, sizeof *building.batches)};
    if (!building.batches) return hc_fail_memory(err);
    hc_status status = hc_voronoi_visit(tree, 0, batch_count, threads, add_cell, &building, err);
    if (!status) status = join_batches(&building, batch_count, err);
    for (int64_t b = 0; b < batch_count; b++) free_batch(&building.batches[b]);
    free(building.batches);
    return status;
}

hc_status hc_voronoi_shapes(const hc_sites *sites, int threads, hc_shapes *shapes, hc_error *err)
{
    *shapes = (hc_shapes){0};
    HC_TRY(hc_sites_check(sites, err));
    if (threads < 1) threads = 1;
    shapes->dim = sites->dim;
    shapes->cell_count = sites->count;
    hc_site_tree tree;
    hc_status status = hc_site_tree_build(sites, threads, &tree, err);
    if (!status) status = add_cells(&tree, threads, shapes, err);
    hc_site_tree_free(&tree);
    return status;
}
