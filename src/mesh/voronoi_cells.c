// A cell starts as a box. The sites around it cut it, nearest first, which usually finishes it.
// If a corner is still in reach of others, a walk of the tree finds every site that can cut.
#include "mesh/voronoi_cells.h"

#include <math.h>

#include "base/arithmetic_mode.h"
#include "mesh/mesh.h"
#include "mesh/site_search.h"
#include "mesh/sites_check.h"

enum {
    UNBOUNDED = -2, // what lies across a side of the first box that is only a guess
    ROOMY = 3,      // how much larger than the last cell that guess is
    TOO_ROOMY = 32, // a box this much larger than its cell costs too many digits
};

typedef struct {
    hc_search search;
    hc_polytope cell;
    double reach[HC_AXES]; ///< of the first box, which each cell leaves for the next
    double resolution_squared;
    hc_neighbour twin; ///< a site that is too close, if any
    bool out_of_memory;
} carver;

static bool has_too_many_faces(const carver *carving)
{
    return hc_polytope_faces(&carving->cell) > HC_MAX_CELL_FACES;
}

static bool has_failed(const carver *carving)
{
    return carving->twin.site || carving->out_of_memory || has_too_many_faces(carving);
}

/// A site beyond twice the farthest corner cannot cut. The margin covers that corner's rounding.
static bool is_in_reach(const carver *carving, double distance_squared)
{
    return distance_squared < 4.001 * carving->cell.radius_squared && !has_failed(carving);
}

static void cut(carver *carving, const hc_neighbour *other)
{
    if (!is_in_reach(carving, other->distance_squared)) return;
    if (other->distance_squared <= carving->resolution_squared) {
        carving->twin = *other;
        return;
    }
    const hc_viewpoint *view = other->view;
    hc_plane plane;
    hc_look_at(view, other->site->at, plane.link);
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

/// The greatest lead that a site between `lo` and `hi` could have within the bounds of a patch. It
/// is a sum of convex terms, one for each axis, so each is greatest at one end.
static double lead_in_patch(const hc_patch *patch, const double *lo, const double *hi)
{
    double low[HC_AXES], high[HC_AXES], lead = 0;
    hc_clamp(patch->lo, lo, hi, low);
    hc_clamp(patch->hi, lo, hi, high);
    for (int axis = 0; axis < HC_AXES; axis++)
        lead += hc_max(low[axis] * (patch->lo[axis] - low[axis] / 2),
                       high[axis] * (patch->hi[axis] - high[axis] / 2));
    return lead;
}

/// At least the greatest lead that a site of a node has at any corner; 0 if none can cut.
static double threat(const carver *carving, const hc_viewpoint *view, int64_t index)
{
    const hc_polytope *cell = &carving->cell;
    const hc_tree_node *node = &carving->search.tree->nodes[index];
    const hc_shell *shell = &carving->search.tree->shells[index];
    const double gap_squared = hc_gap_squared(view, node);
    if (!is_in_reach(carving, gap_squared)) return 0;
    if (gap_squared <= carving->resolution_squared) return INFINITY; // a twin has no lead
    double lo[HC_AXES], hi[HC_AXES], farthest[HC_AXES];
    hc_look_at(view, node->lo, lo);
    hc_look_at(view, node->hi, hi);
    for (int axis = 0; axis < HC_AXES; axis++) farthest[axis] = hc_max(-lo[axis], hi[axis]);
    const double doubt = hc_polytope_doubt(cell, farthest);
    // At the centre of a sphere of sites they all tie. A wide shell that leads by mere rounding is
    // passed over whole, rather than site by site.
    const double width[HC_AXES] = {hi[0] - lo[0], hi[1] - lo[1], hi[2] - lo[2]};
    const double tie = shell->size ? 4 * hc_polytope_doubt(cell, width) : 0;
    double greatest = -doubt;
    for (const hc_patch *patch = cell->patches; patch < cell->patches + cell->patch_count;
         patch++) {
        if (cell->patch_count > 1 && lead_in_patch(patch, lo, hi) + doubt < greatest) continue;
        for (int c = patch->first; c < patch->end; c++) {
            const double *at = cell->corners[c].at;
            double link[HC_AXES];
            hc_clamp(at, lo, hi, link);
            double lead = hc_lead(link, at);
            if (lead > greatest && shell->size) {
                hc_look_at(view, shell->anchor, link);
                const double from_anchor[HC_AXES] = {at[0] - link[0], at[1] - link[1],
                                                     at[2] - link[2]};
                lead = hc_min(lead, hc_lead(link, at) + hc_shell_lead(shell, from_anchor) - tie);
            }
            greatest = hc_max(greatest, lead);
        }
    }
    return greatest + doubt;
}

static void cut_by_leaf(carver *carving, const hc_viewpoint *view, const hc_tree_node *leaf)
{
    const hc_search *search = &carving->search;
    for (int64_t s = leaf->first; s < leaf->end; s++) {
        const hc_tree_site *site = &search->tree->sites[s];
        double link[HC_AXES];
        hc_look_at(view, site->at, link);
        if (hc_dot(link, link) >= search->range_squared && site != search->site)
            cut(carving, &(hc_neighbour){site, view, hc_dot(link, link)});
    }
}

/// Cuts by the sites of a node that are not nearby. The greater threat goes first, lest a long row
/// of sites each shave a little off the same corner.
static void cut_from_afar(carver *carving, const hc_viewpoint *view, int64_t index)
{
    const hc_site_tree *tree = carving->search.tree;
    if (index >= tree->first_leaf) {
        cut_by_leaf(carving, view, &tree->nodes[index]);
        return;
    }
    const double threats[2] = {threat(carving, view, 2 * index),
                               threat(carving, view, 2 * index + 1)};
    const int greater = threats[1] > threats[0], planes = carving->cell.plane_count;
    if (threats[greater] > 0) cut_from_afar(carving, view, 2 * index + greater);
    const int64_t other = 2 * index + !greater;
    const bool is_unchanged = carving->cell.plane_count == planes && !has_failed(carving);
    if (threats[!greater] > 0 && (is_unchanged || threat(carving, view, other) > 0))
        cut_from_afar(carving, view, other);
}

/// Each side is a wall, the plane halfway to the site's own image, or a guess if that is nearer.
static bool start_box(carver *carving)
{
    const hc_sites *box = carving->search.tree->input;
    double sides[HC_AXES][2] = {{0}};
    for (int axis = 0; axis < box->dim; axis++) {
        const double at = carving->search.site->at[axis], below = at - box->origin[axis];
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
        plane->across = box->periodic[axis] ? carving->search.site->index : HC_WALL;
        if (box->periodic[axis]) plane->image[axis] = high ? 1 : -1;
        if (sides[axis][high] == carving->reach[axis]) plane->across = UNBOUNDED;
    }
    return true;
}

static void carve_from_box(carver *carving)
{
    carving->out_of_memory = !start_box(carving);
    for (int n = 0; n < carving->search.nearby_count; n++) cut(carving, &carving->search.nearby[n]);
    if (is_in_reach(carving, carving->search.range_squared))
        for (int v = 0; v < carving->search.view_count; v++)
            if (threat(carving, &carving->search.views[v], 1) > 0)
                cut_from_afar(carving, &carving->search.views[v], 1);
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
    hc_search_around(&carving->search, site);
    for (int attempt = 0; attempt < 2; attempt++) {
        do carve_from_box(carving);
        while (!has_failed(carving) && widen_box(carving));
        if (has_failed(carving) || !fit_box(carving)) break;
    }
    // Twice the radius was enough for this cell, and the next may be larger.
    hc_search_adapt(&carving->search, 5.5 * carving->cell.radius_squared);
}

static hc_status visit_batch(const hc_site_tree *tree, int64_t batch, hc_cell_visitor *visit,
                             void *context, hc_error *err)
{
    const hc_sites *sites = tree->input;
    const double resolution = hc_sites_resolution(sites);
    carver carving = {.reach = {INFINITY, INFINITY, INFINITY},
                      .resolution_squared = resolution * resolution};
    hc_search_start(&carving.search, tree);
    const int64_t end = hc_lesser((batch + 1) * HC_BATCH_SITES, sites->count);
    for (int64_t s = batch * HC_BATCH_SITES; s < end && !has_failed(&carving); s++) {
        carve(&carving, &tree->sites[s]);
        if (!has_failed(&carving))
            carving.out_of_memory = !visit(context, batch, carving.search.site, &carving.cell);
    }
    const bool is_crowded = has_too_many_faces(&carving);
    hc_polytope_free(&carving.cell);
    if (is_crowded) return hc_sites_refuse_crowded(sites, carving.search.site->index, err);
    if (carving.twin.site)
        return hc_sites_refuse_pair(sites, carving.search.site->index, carving.twin.site->index,
                                    carving.twin.view != carving.search.views, err);
    return carving.out_of_memory ? hc_fail_memory(err) : HC_OK;
}

hc_status hc_voronoi_visit(const hc_site_tree *tree, int64_t first, int64_t end, int threads,
                           hc_cell_visitor *visit, void *context, hc_error *err)
{
    _Atomic int64_t first_failed = end;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int64_t batch = first; batch < end; batch++) {
        if (batch > first_failed) continue;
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
