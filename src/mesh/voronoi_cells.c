// A cell starts as a box. The sites around it cut it, nearest first, which usually finishes it.
// If a corner is still in reach of others, a walk of the tree finds every site that can cut.
#include "mesh/voronoi_cells.h"

#include <math.h>
#include <string.h>

#include "base/arithmetic_mode.h"
#include "mesh/mesh.h"
#include "mesh/sites_check.h"
#include "mesh/vector.h"

enum {
    MAX_NEARBY = 192,
    RINGS = 64,     // of equal steps in squared distance, by which nearby sites are sorted
    UNBOUNDED = -2, // what lies across a side of the first box that is only a guess
    ROOMY = 3,      // how much larger than the last cell that guess is
    TOO_ROOMY = 32, // a box this much larger than its cell costs too many digits
};

/// The site as one periodic image of the others sees it.
typedef struct {
    int16_t image[HC_AXES];
    double at[HC_AXES], residue[HC_AXES];
} viewpoint;

typedef struct {
    const hc_tree_site *site;
    const viewpoint *view;
    double distance_squared;
} neighbour;

typedef struct {
    const hc_site_tree *tree;
    const hc_tree_site *site;
    viewpoint views[HC_REGIONS]; ///< the unshifted one first
    int view_count;
    neighbour nearby[MAX_NEARBY + HC_LEAF_SITES]; ///< all those closer than the range
    int nearby_count;
    double range_squared, reach[HC_AXES]; ///< guesses, which each cell leaves for the next
    double resolution_squared;
    neighbour twin; ///< a site that is too close, if any
    bool out_of_memory;
    hc_polytope cell;
} carver;

static void list_images(carver *carving)
{
    const hc_sites *box = carving->tree->input;
    carving->view_count = 1;
    for (int axis = 0; axis < box->dim; axis++) {
        if (!box->periodic[axis]) continue;
        const int count = carving->view_count;
        for (int v = count; v < 3 * count; v++) {
            carving->views[v] = carving->views[v % count];
            carving->views[v].image[axis] = v < 2 * count ? -1 : 1;
        }
        carving->view_count *= 3;
    }
}

static void place_viewpoints(carver *carving)
{
    for (int v = 0; v < carving->view_count; v++)
        for (int axis = 0; axis < carving->tree->input->dim; axis++) {
            viewpoint *view = &carving->views[v];
            const double shift = -view->image[axis] * carving->tree->input->length[axis];
            view->at[axis] = carving->site->at[axis] + shift;
            view->residue[axis] = hc_sum_residue(carving->site->at[axis], shift);
        }
}

static inline void look_at(const viewpoint *view, const double *point, double *link)
{
    link[0] = point[0] - view->at[0] - view->residue[0];
    link[1] = point[1] - view->at[1] - view->residue[1];
    link[2] = point[2] - view->at[2] - view->residue[2];
}

static inline double gap_squared(const viewpoint *view, const hc_tree_node *node)
{
    const double *at = view->at;
    const double nearest[HC_AXES] = {hc_min(hc_max(at[0], node->lo[0]), node->hi[0]),
                                     hc_min(hc_max(at[1], node->lo[1]), node->hi[1]),
                                     hc_min(hc_max(at[2], node->lo[2]), node->hi[2])};
    double link[HC_AXES];
    look_at(view, nearest, link);
    return hc_dot(link, link);
}

// The sites nearby

static void narrow_range(carver *carving)
{
    double farthest = 0;
    for (int n = 0; n < carving->nearby_count; n++)
        farthest = hc_max(farthest, carving->nearby[n].distance_squared);
    carving->range_squared = 0.7 * farthest;
    int kept = 0;
    for (int n = 0; n < carving->nearby_count; n++) {
        carving->nearby[kept] = carving->nearby[n];
        kept += carving->nearby[n].distance_squared < carving->range_squared;
    }
    carving->nearby_count = kept;
}

static void gather_leaf(carver *carving, const viewpoint *view, const hc_tree_node *leaf)
{
    const hc_tree_site *sites = carving->tree->sites;
    int count = carving->nearby_count;
    for (const hc_tree_site *site = &sites[leaf->first]; site < &sites[leaf->end]; site++) {
        double link[HC_AXES];
        look_at(view, site->at, link);
        const double distance_squared = hc_dot(link, link);
        carving->nearby[count] = (neighbour){site, view, distance_squared};
        count += (distance_squared < carving->range_squared) & (site != carving->site);
    }
    carving->nearby_count = count;
    while (carving->nearby_count > MAX_NEARBY) narrow_range(carving);
}

static void gather(carver *carving, const viewpoint *view, int64_t index)
{
    const hc_tree_node *nodes = carving->tree->nodes;
    if (index >= carving->tree->first_leaf) {
        gather_leaf(carving, view, &nodes[index]);
        return;
    }
    const double gaps[2] = {gap_squared(view, &nodes[2 * index]),
                            gap_squared(view, &nodes[2 * index + 1])};
    const int near = gaps[1] < gaps[0];
    if (gaps[near] < carving->range_squared) gather(carving, view, 2 * index + near);
    if (gaps[!near] < carving->range_squared) gather(carving, view, 2 * index + !near);
}

/// Roughly by distance, which is enough to make most cuts final.
static void sort_nearby(carver *carving)
{
    neighbour unsorted[MAX_NEARBY];
    int rings[MAX_NEARBY], starts[RINGS + 2] = {0};
    for (int n = 0; n < carving->nearby_count; n++) {
        unsorted[n] = carving->nearby[n];
        rings[n] = (int)(unsorted[n].distance_squared / carving->range_squared * RINGS);
        starts[rings[n] + 1]++;
    }
    for (int ring = 0; ring < RINGS; ring++) starts[ring + 1] += starts[ring];
    for (int n = 0; n < carving->nearby_count; n++)
        carving->nearby[starts[rings[n]]++] = unsorted[n];
}

static void find_nearby(carver *carving)
{
    carving->nearby_count = 0;
    for (int v = 0; v < carving->view_count; v++)
        if (gap_squared(&carving->views[v], &carving->tree->nodes[1]) < carving->range_squared)
            gather(carving, &carving->views[v], 1);
    sort_nearby(carving);
}

// Cutting

static bool has_failed(const carver *carving)
{
    return carving->twin.site || carving->out_of_memory;
}

/// A site beyond twice the farthest corner cannot cut. The margin covers that corner's rounding.
static bool is_in_reach(const carver *carving, double distance_squared)
{
    return distance_squared < 4.001 * carving->cell.radius_squared && !has_failed(carving);
}

static void cut(carver *carving, const neighbour *other)
{
    if (!is_in_reach(carving, other->distance_squared)) return;
    if (other->distance_squared <= carving->resolution_squared) {
        carving->twin = *other;
        return;
    }
    const viewpoint *view = other->view;
    hc_plane plane;
    look_at(view, other->site->at, plane.link);
    if (!hc_polytope_feels_site(&carving->cell, plane.link)) return;
    plane.across = other->site->index;
    for (int axis = 0; axis < HC_AXES; axis++) {
        const double at = other->site->at[axis];
        plane.image[axis] = view->image[axis];
        plane.residue[axis] = hc_sum_residue(at, -view->at[axis]) +
                              hc_sum_residue(at - view->at[axis], -view->residue[axis]);
    }
    carving->out_of_memory = !hc_polytope_cut(&carving->cell, &plane);
}

/// Cuts by the sites of a node that are not nearby.
static void cut_from_afar(carver *carving, const viewpoint *view, int64_t index)
{
    const hc_site_tree *tree = carving->tree;
    const hc_tree_node *node = &tree->nodes[index];
    if (!is_in_reach(carving, gap_squared(view, node))) return;
    double lo[HC_AXES], hi[HC_AXES];
    look_at(view, node->lo, lo);
    look_at(view, node->hi, hi);
    if (!hc_polytope_feels_box(&carving->cell, lo, hi)) return;
    if (index < tree->first_leaf) {
        const hc_tree_node *children = &tree->nodes[2 * index];
        const int near = gap_squared(view, &children[1]) < gap_squared(view, &children[0]);
        cut_from_afar(carving, view, 2 * index + near);
        cut_from_afar(carving, view, 2 * index + !near);
        return;
    }
    for (int64_t s = node->first; s < node->end; s++) {
        double link[HC_AXES];
        look_at(view, tree->sites[s].at, link);
        const neighbour other = {&tree->sites[s], view, hc_dot(link, link)};
        if (other.distance_squared >= carving->range_squared && other.site != carving->site)
            cut(carving, &other);
    }
}

/// Each side is a wall, the plane halfway to the site's own image, or a guess if that is nearer.
static bool start_box(carver *carving)
{
    const hc_sites *box = carving->tree->input;
    double sides[HC_AXES][2] = {{0}};
    for (int axis = 0; axis < box->dim; axis++) {
        const double at = carving->site->at[axis], below = at - box->origin[axis];
        const double above = box->length[axis] - below - hc_sum_residue(at, -box->origin[axis]);
        for (int high = 0; high < 2; high++) {
            const double limit = box->periodic[axis] ? box->length[axis] / 2 : high ? above : below;
            sides[axis][high] = hc_min(limit, carving->reach[axis]);
        }
    }
    if (!hc_polytope_start(&carving->cell, box->dim, sides)) return false;
    for (int p = 0; p < 2 * box->dim; p++) {
        const int axis = p / 2, high = p % 2;
        hc_plane *plane = &carving->cell.planes[p];
        plane->across = box->periodic[axis] ? carving->site->index : HC_WALL;
        if (box->periodic[axis]) plane->image[axis] = high ? 1 : -1;
        if (sides[axis][high] == carving->reach[axis]) plane->across = UNBOUNDED;
    }
    return true;
}

static void carve_from_box(carver *carving)
{
    carving->out_of_memory = !start_box(carving);
    for (int n = 0; n < carving->nearby_count; n++) cut(carving, &carving->nearby[n]);
    if (is_in_reach(carving, carving->range_squared))
        for (int v = 0; v < carving->view_count; v++) cut_from_afar(carving, &carving->views[v], 1);
    if (!has_failed(carving)) hc_polytope_measure(&carving->cell);
}

/// Widens the box wherever the cell reaches a guessed side, and says whether it did.
static bool widen_box(carver *carving)
{
    bool widened = false;
    for (int p = 0; p < 2 * carving->cell.dim; p++) {
        const hc_plane *plane = &carving->cell.planes[p];
        if (plane->across != UNBOUNDED || plane->apex < 0) continue;
        carving->reach[p / 2] = 8 * carving->cell.span[p / 2];
        widened = true;
    }
    return widened;
}

/// Fits the box to the cell, and says whether it was far too large.
static bool fit_box(carver *carving)
{
    const hc_polytope *cell = &carving->cell;
    bool was_too_roomy = false;
    for (int axis = 0; axis < cell->dim; axis++) {
        double extent = 0;
        for (int c = 0; c < cell->corner_count; c++)
            extent = hc_max(extent, fabs(cell->corners[c].at[axis]));
        carving->reach[axis] = ROOMY * extent;
        was_too_roomy |= cell->span[axis] > TOO_ROOMY * extent;
    }
    return was_too_roomy;
}

static void carve(carver *carving, const hc_tree_site *site)
{
    carving->site = site;
    place_viewpoints(carving);
    find_nearby(carving);
    for (int attempt = 0; attempt < 2; attempt++) {
        do carve_from_box(carving);
        while (!has_failed(carving) && widen_box(carving));
        if (has_failed(carving) || !fit_box(carving)) break;
    }
    // Aim a little beyond the last cells' reach, unless that gathers too many sites.
    const double wanted = 5.5 * carving->cell.radius_squared;
    const double most = carving->nearby_count > MAX_NEARBY / 2 ? 0.9 : 4;
    carving->range_squared *= hc_min(0.75 + 0.25 * wanted / carving->range_squared, most);
}

static hc_status visit_batch(const hc_site_tree *tree, int64_t batch, hc_cell_visitor *visit,
                             void *context, hc_error *err)
{
    const hc_sites *sites = tree->input;
    const double resolution = hc_sites_resolution(sites);
    carver carving = {.tree = tree, .resolution_squared = resolution * resolution};
    list_images(&carving);
    for (int axis = 0; axis < sites->dim; axis++) {
        carving.reach[axis] = sites->length[axis];
        carving.range_squared += sites->length[axis] * sites->length[axis];
    }
    const int64_t end = hc_lesser((batch + 1) * HC_BATCH_SITES, sites->count);
    for (int64_t s = batch * HC_BATCH_SITES; s < end && !has_failed(&carving); s++) {
        carve(&carving, &tree->sites[s]);
        if (!has_failed(&carving))
            carving.out_of_memory = !visit(context, batch, carving.site, &carving.cell);
    }
    hc_polytope_free(&carving.cell);
    if (carving.twin.site)
        return hc_sites_refuse_pair(sites, carving.site->index, carving.twin.site->index,
                                    carving.twin.view != carving.views, err);
    return carving.out_of_memory ? hc_fail_memory(err) : HC_OK;
}

hc_status hc_voronoi_visit(const hc_site_tree *tree, int64_t first, int64_t end, int threads,
                           hc_cell_visitor *visit, void *context, hc_error *err)
{
    int64_t first_failed = end;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int64_t batch = first; batch < end; batch++) {
        hc_error failure;
        const fenv_t callers = hc_enter_default_arithmetic();
        if (!hc_leave_arithmetic(&callers, visit_batch(tree, batch, visit, context, &failure)))
            continue;
#pragma omp critical(hc_voronoi_failure)
        if (batch < first_failed) {
            first_failed = batch;
            *err = failure;
        }
    }
    return first_failed < end ? err->status : HC_OK;
}
