#include "mesh/sites_check.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "mesh/mesh.h"

// Between these, a product of five lengths neither overflows nor vanishes.
#define SHORTEST_SIDE 1e-40
#define LONGEST_SIDE 1e40

typedef struct {
    char text[192];
} point_name;

static point_name name_point(const hc_sites *sites, int64_t index)
{
    const double *at = sites->points[index];
    point_name name;
    snprintf(name.text, sizeof name.text, "point %" PRId64 " at (%s, %s%s%s)", index + 1,
             hc_format_number(at[0]).text, hc_format_number(at[1]).text,
             sites->dim == 3 ? ", " : "", sites->dim == 3 ? hc_format_number(at[2]).text : "");
    return name;
}

/// Coordinates that differ by no more than this count as the same.
static double resolution_along(const hc_sites *sites, int axis)
{
    return fmax(1e-12 * sites->length[axis], 2 * DBL_EPSILON * fabs(sites->origin[axis]));
}

double hc_sites_resolution(const hc_sites *sites)
{
    double coarsest = 0;
    for (int axis = 0; axis < sites->dim; axis++)
        coarsest = fmax(coarsest, resolution_along(sites, axis));
    return coarsest;
}

static hc_status check_box(const hc_sites *sites, hc_error *err)
{
    if (sites->dim != 2 && sites->dim != 3)
        return hc_fail(err, HC_INVALID, "a Voronoi mesh has 2 or 3 axes, not %d", sites->dim);
    for (int axis = 0; axis < sites->dim; axis++) {
        if (!isfinite(sites->origin[axis]))
            return hc_fail(err, HC_INVALID, "the box's origin along %c is %s, but must be finite",
                           "xyz"[axis], hc_format_number(sites->origin[axis]).text);
        if (!(sites->length[axis] >= SHORTEST_SIDE && sites->length[axis] <= LONGEST_SIDE))
            return hc_fail(err, HC_INVALID,
                           "the box's length along %c is %s, but must be from %g to %g",
                           "xyz"[axis], hc_format_number(sites->length[axis]).text, SHORTEST_SIDE,
                           LONGEST_SIDE);
    }
    for (int axis = 0; axis < sites->dim; axis++)
        if (sites->length[axis] < 100 * hc_sites_resolution(sites))
            return hc_fail(err, HC_INVALID,
                           "the box's length along %c is %s, which is too short beside its other "
                           "sides or its distance from 0",
                           "xyz"[axis], hc_format_number(sites->length[axis]).text);
    return HC_OK;
}

static hc_status check_coordinate(const hc_sites *sites, int64_t index, int axis, double slack,
                                  hc_error *err)
{
    const double value = sites->points[index][axis];
    const double lo = sites->origin[axis], hi = lo + sites->length[axis];
    if (value > lo + slack && value < hi - slack) return HC_OK;
    if (!isfinite(value))
        return hc_fail(err, HC_INVALID, "%s is not finite", name_point(sites, index).text);
    if (value < lo - slack || value > hi + slack)
        return hc_fail(err, HC_INVALID, "%s is outside the box, where %c runs from %s to %s",
                       name_point(sites, index).text, "xyz"[axis], hc_format_number(lo).text,
                       hc_format_number(hi).text);
    if (sites->periodic[axis]) return HC_OK;
    return hc_fail(err, HC_INVALID,
                   "%s is on the wall %c = %s; move it inside, or make the box larger",
                   name_point(sites, index).text, "xyz"[axis],
                   hc_format_number(value <= lo + slack ? lo : hi).text);
}

hc_status hc_sites_check(const hc_sites *sites, hc_error *err)
{
    HC_TRY(check_box(sites, err));
    if (sites->count < 1) return hc_fail(err, HC_INVALID, "there are no points to make cells of");
    if (sites->count > HC_MAX_MESH_CELLS)
        return hc_fail(err, HC_INVALID,
                       "there are %" PRId64 " points, but a mesh has at most %" PRId64 " cells",
                       sites->count, HC_MAX_MESH_CELLS);
    double slack[HC_AXES];
    for (int axis = 0; axis < sites->dim; axis++) slack[axis] = resolution_along(sites, axis);
    for (int64_t index = 0; index < sites->count; index++)
        for (int axis = 0; axis < sites->dim; axis++)
            HC_TRY(check_coordinate(sites, index, axis, slack[axis], err));
    return HC_OK;
}

hc_status hc_sites_refuse_crowded(const hc_sites *sites, int64_t index, hc_error *err)
{
    return hc_fail(err, HC_INVALID,
                   "the cell of %s has more than %d faces; add points between it and its "
                   "neighbours",
                   name_point(sites, index).text, HC_MAX_CELL_FACES);
}

hc_status hc_sites_refuse_pair(const hc_sites *sites, int64_t a, int64_t b, bool through_seam,
                               hc_error *err)
{
    const point_name first = name_point(sites, hc_lesser(a, b));
    const point_name second = name_point(sites, hc_greater(a, b));
    const char *where = through_seam ? " through a periodic seam" : "";
    bool are_same = true;
    for (int axis = 0; axis < sites->dim; axis++) {
        const double gap = fabs(sites->points[a][axis] - sites->points[b][axis]);
        are_same &= gap == 0 || gap == sites->length[axis];
    }
    if (are_same)
        return hc_fail(err, HC_INVALID, "%s and %s are the same point%s; remove one", first.text,
                       second.text, where);
    return hc_fail(err, HC_INVALID,
                   "%s and %s are within %.2g of each other%s, too close for a face between them; "
                   "remove one",
                   first.text, second.text, hc_sites_resolution(sites), where);
}
