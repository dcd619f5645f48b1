// Areas, centroids and volume. A face is a fan of simplices from its apex, one for each edge, so
// the edges can come in any order.
#include <math.h>

#include "mesh/polytope.h"
#include "mesh/vector.h"

/// Adds the simplex on the edge from `a` to `b`. Until finish_face(), the area is too large by
/// (dim - 1) |link|, and the centroid is a moment about the apex.
static void add_simplex(const hc_polytope *cell, hc_plane *face, const double *a, const double *b)
{
    const double *apex = cell->corners[face->apex].at;
    const double u[HC_AXES] = {a[0] - apex[0], a[1] - apex[1], a[2] - apex[2]};
    const double v[HC_AXES] = {b[0] - apex[0], b[1] - apex[1], b[2] - apex[2]};
    const double across_edge[HC_AXES] = {u[1] - v[1], v[0] - u[0], 0};
    const double across_triangle[HC_AXES] = {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2],
                                             u[0] * v[1] - u[1] * v[0]};
    const double size = hc_dot(cell->dim == 2 ? across_edge : across_triangle, face->link);
    face->area += size;
    for (int axis = 0; axis < HC_AXES; axis++) face->centroid[axis] += size * (u[axis] + v[axis]);
}

static void finish_face(hc_polytope *cell, hc_plane *face)
{
    const double *apex = cell->corners[face->apex].at;
    const double distance = sqrt(hc_dot(face->link, face->link));
    for (int axis = 0; axis < HC_AXES; axis++)
        face->centroid[axis] = apex[axis] + face->centroid[axis] / (cell->dim * face->area);
    face->area /= (cell->dim - 1) * distance;
    cell->surface += face->area;
    cell->volume += face->area * distance / (2 * cell->dim);
}

void hc_polytope_measure(hc_polytope *cell)
{
    for (int p = 0; p < cell->plane_count; p++) {
        hc_plane *face = &cell->planes[p];
        face->area = face->centroid[0] = face->centroid[1] = face->centroid[2] = 0;
        face->apex = -1;
    }
    for (int c = 0; c < cell->corner_count; c++)
        for (int edge = 0; edge < 3; edge++) cell->planes[cell->corners[c].planes[edge]].apex = c;
    for (int c = 0; c < cell->corner_count; c++) {
        const hc_corner *corner = &cell->corners[c];
        for (int edge = 0; edge < 3; edge++)
            if (cell->dim == 3 || corner->planes[(edge + 1) % 3] == HC_LID)
                add_simplex(cell, &cell->planes[corner->planes[edge]], corner->at,
                            cell->corners[corner->next[edge]].at);
    }
    cell->volume = cell->surface = 0;
    for (int p = 0; p < cell->plane_count; p++)
        if (cell->planes[p].area != 0) finish_face(cell, &cell->planes[p]);
}
