// A cut never asks whether its decisions agree with each other. Whichever corners it removes, the
// rest is a closed surface, and each new corner lies on an old edge. So a decision that rounding
// gets wrong moves the surface by no more than rounding, however degenerate the sites are.
#include "mesh/polytope.h"

#include <float.h>
#include <limits.h>
#include <math.h>

#include "base/reserve.h"
#include "mesh/vector.h"

// In units of noise(): a corner within TIE of a plane is on it, and one beyond DOUBT needs no
// second look.
enum { TIE = 3, DOUBT = 8 };

enum { PATCH_CORNERS = 32, MOST_UNPATCHED = 256 };

static const int following[3] = {1, 2, 0};

/// The rounding error in the product of a corner with `vector`.
static double noise(const hc_polytope *cell, const double *vector)
{
    const double sizes[HC_AXES] = {fabs(vector[0]), fabs(vector[1]), fabs(vector[2])};
    return DBL_EPSILON * hc_dot(sizes, cell->span);
}

static double radius_squared_of(const hc_polytope *cell, int first, int end)
{
    double farthest = 0;
    for (int c = first; c < end; c++)
        farthest = hc_max(farthest, hc_dot(cell->corners[c].at, cell->corners[c].at));
    return farthest;
}

static void fit_patch(hc_polytope *cell, int index)
{
    const int first = index * PATCH_CORNERS;
    const int end = (int)hc_lesser(first + PATCH_CORNERS, cell->corner_count);
    hc_patch patch = {first,
                      end,
                      {INFINITY, INFINITY, INFINITY},
                      {-INFINITY, -INFINITY, -INFINITY},
                      radius_squared_of(cell, first, end)};
    for (int c = first; c < end; c++)
        for (int axis = 0; axis < HC_AXES; axis++) {
            patch.lo[axis] = hc_min(patch.lo[axis], cell->corners[c].at[axis]);
            patch.hi[axis] = hc_max(patch.hi[axis], cell->corners[c].at[axis]);
        }
    cell->patches[index] = patch;
}

/// Updates the patches and the radius. Corners have changed at the end, and where `doomed` were.
static void take_stock(hc_polytope *cell, int doomed)
{
    if (cell->corner_count <= MOST_UNPATCHED) {
        cell->patch_count = 1;
        cell->patches->first = 0;
        cell->patches->end = cell->corner_count;
        cell->radius_squared = radius_squared_of(cell, 0, cell->corner_count);
        return;
    }
    const int count = (int)hc_ceil_div(cell->corner_count, PATCH_CORNERS);
    const int tail = (int)hc_lesser(cell->patch_count, count) - 1;
    for (int d = 0, fitted = -1; d < doomed; d++) {
        const int index = cell->doomed[d] / PATCH_CORNERS;
        if (index > fitted && index < tail) fit_patch(cell, fitted = index);
    }
    for (int index = tail; index < count; index++) fit_patch(cell, index);
    cell->patch_count = count;
    cell->radius_squared = 0;
    for (int index = 0; index < count; index++)
        cell->radius_squared = hc_max(cell->radius_squared, cell->patches[index].radius_squared);
}

/// False if no corner of the patch has a greater product with `link`.
static bool may_exceed(const hc_polytope *cell, const hc_patch *patch, const double *link,
                       double height)
{
    if (cell->patch_count == 1) return true;
    double top[HC_AXES];
    for (int axis = 0; axis < HC_AXES; axis++)
        top[axis] = link[axis] > 0 ? patch->hi[axis] : patch->lo[axis];
    return hc_dot(top, link) > height;
}

static bool make_room(hc_polytope *cell, int64_t corners, int64_t planes)
{
    return corners <= INT_MAX / 3 &&
           hc_reserve(&cell->corners, &cell->corner_capacity, corners, sizeof *cell->corners) &&
           hc_reserve(&cell->doomed, &cell->doomed_capacity, corners, sizeof *cell->doomed) &&
           hc_reserve(&cell->patches, &cell->patch_capacity, corners / PATCH_CORNERS + 1,
                      sizeof *cell->patches) &&
           hc_reserve(&cell->planes, &cell->plane_capacity, planes, sizeof *cell->planes);
}

bool hc_polytope_start(hc_polytope *cell, int dim, double sides[HC_AXES][2])
{
    cell->dim = dim;
    cell->corner_count = 1 << HC_AXES;
    cell->plane_count = HC_BOX_PLANES;
    if (!make_room(cell, cell->corner_count, cell->plane_count)) return false;
    for (int axis = 0; axis < HC_AXES; axis++) {
        cell->span[axis] = hc_max(sides[axis][0], sides[axis][1]);
        for (int high = 0; high < 2; high++) {
            hc_plane *plane = &cell->planes[2 * axis + high];
            *plane = (hc_plane){0};
            plane->link[axis] = (high ? 2 : -2) * sides[axis][high];
        }
    }
    for (int c = 0; c < cell->corner_count; c++) {
        hc_corner *corner = &cell->corners[c];
        const bool is_mirrored = (c ^ c >> 1 ^ c >> 2) & 1; // each step along an edge reflects
        for (int edge = 0; edge < 3; edge++) {
            const int axis = is_mirrored ? 2 - edge : edge, high = c >> axis & 1;
            corner->at[axis] = high ? sides[axis][1] : -sides[axis][0];
            corner->planes[edge] = 2 * axis + high;
            corner->next[following[edge]] = c ^ 1 << axis;
        }
        corner->is_cut = false;
    }
    take_stock(cell, 0);
    return true;
}

double hc_polytope_doubt(const hc_polytope *cell, const double *link)
{
    return DOUBT * noise(cell, link);
}

/// A corner whose product with `link` is no greater is certainly nearer to the cell's own site.
static double safe_height(const hc_polytope *cell, const double *link)
{
    return hc_dot(link, link) / 2 - hc_polytope_doubt(cell, link);
}

bool hc_polytope_feels_site(const hc_polytope *cell, const double *link)
{
    const double safe = safe_height(cell, link);
    for (const hc_patch *patch = cell->patches; patch < cell->patches + cell->patch_count;
         patch++) {
        if (!may_exceed(cell, patch, link, safe)) continue;
        for (int c = patch->first; c < patch->end; c++)
            if (hc_dot(cell->corners[c].at, link) > safe) return true;
    }
    return false;
}

/// The points x with normal . x = height.
typedef struct {
    double normal[HC_AXES], height;
} bisector;

/// A point on `count` planes is as far from their sites as from the cell's own, so any of those
/// sites can stand against that of `plane`. The closest does so best: two sites that are close
/// together have nearly the same plane, but the bisector between them crosses it squarely.
static inline bisector sharpest_bisector(const hc_polytope *cell, const hc_plane *plane,
                                         const int *planes, int count)
{
    const double *link = plane->link;
    bisector best = {{link[0], link[1], link[2]}, hc_dot(link, link) / 2};
    double shortest = best.height / 8; // a smaller gain is not worth the work
    for (int p = 0; p < count; p++) {
        const hc_plane *rival = &cell->planes[planes[p]];
        const double gap[HC_AXES] = {link[0] - rival->link[0], link[1] - rival->link[1],
                                     link[2] - rival->link[2]};
        if (hc_dot(gap, gap) >= shortest) continue;
        shortest = hc_dot(gap, gap);
        best.height = 0;
        for (int axis = 0; axis < HC_AXES; axis++) {
            best.normal[axis] = gap[axis] + (plane->residue[axis] - rival->residue[axis]);
            best.height += best.normal[axis] * (link[axis] + rival->link[axis]) / 2;
        }
    }
    return best;
}

static bool is_beyond(const hc_polytope *cell, const hc_corner *corner, const hc_plane *plane)
{
    const bisector test = sharpest_bisector(cell, plane, corner->planes, 3);
    return hc_dot(corner->at, test.normal) - test.height > TIE * noise(cell, test.normal);
}

/// Marks the corners beyond `plane`, lists them in rising order, and returns their number.
static int doom_corners(hc_polytope *cell, const hc_plane *plane)
{
    const double *link = plane->link;
    const double safe = safe_height(cell, link), lost = hc_dot(link, link) - safe;
    int suspects = 0, count = 0;
    for (const hc_patch *patch = cell->patches; patch < cell->patches + cell->patch_count;
         patch++) {
        if (!may_exceed(cell, patch, link, safe)) continue;
        for (int c = patch->first, end = patch->end; c < end; c++) {
            cell->doomed[suspects] = c;
            suspects += hc_dot(cell->corners[c].at, link) > safe;
        }
    }
    for (int s = 0; s < suspects; s++) {
        hc_corner *corner = &cell->corners[cell->doomed[s]];
        corner->is_cut = hc_dot(corner->at, link) > lost || is_beyond(cell, corner, plane);
        if (corner->is_cut) cell->doomed[count++] = cell->doomed[s];
    }
    return count;
}

/// Puts a corner where the newest plane crosses an edge from a cut corner to one that stays.
/// Until close_faces(), its edge 1 leads to the cut corner.
static void split_edge(hc_polytope *cell, int cut, int edge)
{
    hc_corner *from = &cell->corners[cut], *to = &cell->corners[from->next[edge]];
    const int index = cell->corner_count++, newest = cell->plane_count - 1;
    const int planes[2] = {from->planes[edge], from->planes[following[edge]]};
    const bisector test = sharpest_bisector(cell, &cell->planes[newest], planes, 2);
    const double inside = test.height - hc_dot(to->at, test.normal);
    const double outside = hc_max(hc_dot(from->at, test.normal) - test.height, 0);
    const double share = inside > 0 ? inside / (inside + outside) : 0;

    hc_corner *corner = &cell->corners[index];
    *corner =
        (hc_corner){.next = {from->next[edge], cut}, .planes = {planes[0], planes[1], newest}};
    for (int axis = 0; axis < HC_AXES; axis++)
        corner->at[axis] = to->at[axis] + share * (from->at[axis] - to->at[axis]);
    from->next[edge] = to->next[hc_edge_along(to, planes[1])] = index;
}

/// Lists the edges first, behind the doomed corners, as a branch on each would be unpredictable.
static void split_edges(hc_polytope *cell, int doomed)
{
    int *edges = &cell->doomed[doomed], count = 0;
    for (int d = 0; d < doomed; d++)
        for (int edge = 0; edge < 3; edge++) {
            edges[count] = 3 * cell->doomed[d] + edge;
            count += !cell->corners[cell->corners[cell->doomed[d]].next[edge]].is_cut;
        }
    for (int e = 0; e < count; e++) split_edge(cell, edges[e] / 3, edges[e] % 3);
}

/// Joins each new corner to the next one around the face that it interrupts.
static void close_faces(hc_polytope *cell, int first_new)
{
    hc_corner *corners = cell->corners;
    for (int c = first_new; c < cell->corner_count; c++) {
        int next = corners[c].next[1];
        while (next < first_new)
            next = corners[next].next[hc_edge_along(&corners[next], corners[c].planes[1])];
        corners[c].next[1] = next;
        corners[next].next[2] = c;
    }
}

/// Moves the last corner into the place of a cut one.
static void fill_hole(hc_polytope *cell, int hole)
{
    const hc_corner *last = &cell->corners[--cell->corner_count];
    if (hole == cell->corner_count) return;
    for (int edge = 0; edge < 3; edge++) {
        hc_corner *neighbour = &cell->corners[last->next[edge]];
        neighbour->next[hc_edge_along(neighbour, last->planes[following[edge]])] = hole;
    }
    cell->corners[hole] = *last;
}

bool hc_polytope_cut(hc_polytope *cell, const hc_plane *plane)
{
    const int doomed = doom_corners(cell, plane), first_new = cell->corner_count;
    if (!doomed) return true;
    if (!make_room(cell, first_new + 3 * (int64_t)doomed, cell->plane_count + 1)) return false;
    cell->planes[cell->plane_count++] = *plane;
    split_edges(cell, doomed);
    close_faces(cell, first_new);
    for (int d = doomed - 1; d >= 0; d--) fill_hole(cell, cell->doomed[d]);
    take_stock(cell, doomed);
    return true;
}

void hc_polytope_free(hc_polytope *cell)
{
    free(cell->corners);
    free(cell->patches);
    free(cell->planes);
    free(cell->doomed);
    *cell = (hc_polytope){0};
}
