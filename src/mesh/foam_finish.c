// Where welding flattens a sliver, its tip stays behind as a point along an edge. If that is so in
// all its cells, the point goes. If it is still a corner of one, the others must keep it too, or
// they would not fit together. Faces with such a *joint* become fans of triangles: left to choose,
// VTK 9.6 may cut it off both faces at the edge, and then skips the cell when it slices.
#include "mesh/foam.h"

#include <string.h>

static void straighten_edges(hc_foam *foam, int64_t cell_count, int64_t *first_face)
{
    int64_t *first = foam->first_face_corner, *points = foam->face_corners, kept = 0;
    for (int64_t cell = 0, face = 0, c = 0; cell < cell_count; cell++) {
        for (; face < first_face[cell + 1]; face++) {
            int64_t end = first[kept];
            for (; c < first[face + 1]; c++)
                if (foam->notes[points[c]].is_corner) points[end++] = points[c];
            if (end - first[kept] >= 3) first[++kept] = end;
        }
        first_face[cell + 1] = kept;
    }
    foam->face_count = kept;
}

static bool needs_fan(const hc_foam *foam, int64_t first, int64_t end)
{
    for (int64_t c = first; c < end; c++)
        if (foam->notes[foam->face_corners[c]].is_along_edge) return true;
    return false;
}

/// The cell on the other side finds the same point, as no corner is welded this finely.
static int64_t add_hub(hc_foam *foam, int64_t first, int64_t end)
{
    double(*points)[HC_AXES] = foam->welder.points;
    hc_weld_request hub = {.tolerance = foam->finest_tolerance / 2};
    for (int axis = 0; axis < HC_AXES; axis++) {
        const double origin = points[foam->face_corners[first]][axis];
        double sum = 0;
        for (int64_t c = first; c < end; c++) sum += points[foam->face_corners[c]][axis] - origin;
        hub.at[axis] = origin + sum / (double)(end - first);
    }
    hc_foam_weld(foam, &hub, 1);
    foam->notes[hub.point].is_corner = true;
    return hub.point;
}

/// Puts the face that has these corners, or its fan, just before face `next`. Returns the first.
static int64_t move_face(hc_foam *foam, int64_t start, int64_t end, int64_t next)
{
    int64_t *first = foam->first_face_corner, *points = foam->face_corners;
    if (!needs_fan(foam, start, end)) {
        first[next - 1] = first[next] - (end - start);
        memmove(&points[first[next - 1]], &points[start], (size_t)(end - start) * sizeof *points);
        return next - 1;
    }
    int64_t triangle[3] = {points[start], 0, add_hub(foam, start, end)};
    for (int64_t c = end - 1; c >= start; c--, next--) {
        triangle[1] = triangle[0];
        triangle[0] = points[c];
        first[next - 1] = first[next] - 3;
        memcpy(&points[first[next - 1]], triangle, sizeof triangle);
    }
    return next;
}

/// Works backwards, so that the lists grow in place. Returns false if memory runs out.
static bool make_fans(hc_foam *foam, int64_t cell_count, int64_t *first_face)
{
    int64_t face = foam->face_count, end = foam->first_face_corner[face], fans = 0, triangles = 0;
    for (const int64_t *f = foam->first_face_corner; f < &foam->first_face_corner[face]; f++) {
        if (!needs_fan(foam, f[0], f[1])) continue;
        fans++;
        triangles += f[1] - f[0];
    }
    if (!fans) return true;
    int64_t next = face + triangles - fans;
    if (!hc_foam_reserve(foam, fans, next - face, 2 * triangles)) return false;
    foam->face_count = next;
    foam->first_face_corner[next] = end + 2 * triangles;
    for (int64_t cell = cell_count - 1; cell >= 0; cell--) {
        first_face[cell + 1] = next;
        while (face > first_face[cell]) {
            const int64_t start = foam->first_face_corner[--face];
            next = move_face(foam, start, end, next);
            end = start;
        }
    }
    return true;
}

/// Returns their number.
static int64_t keep_corners(hc_foam *foam)
{
    int64_t count = 0;
    for (int64_t p = 0; p < foam->welder.count; p++) {
        if (!foam->notes[p].is_corner) continue;
        memmove(foam->welder.points[count], foam->welder.points[p], sizeof *foam->welder.points);
        foam->notes[p].place = count++;
    }
    if (count == foam->welder.count) return count;
    for (int64_t c = 0; c < foam->first_face_corner[foam->face_count]; c++)
        foam->face_corners[c] = foam->notes[foam->face_corners[c]].place;
    return count;
}

bool hc_foam_finish(hc_foam *foam, int64_t *first_face, hc_shapes *shapes)
{
    if (foam->has_points_along_edges) {
        straighten_edges(foam, shapes->cell_count, first_face);
        if (!make_fans(foam, shapes->cell_count, first_face)) return false;
    }
    shapes->point_count = keep_corners(foam);
    shapes->points = foam->welder.points;
    shapes->face_count = foam->face_count;
    shapes->first_face_corner = foam->first_face_corner;
    shapes->face_corners = foam->face_corners;
    foam->welder.points = NULL;
    foam->first_face_corner = foam->face_corners = NULL;
    hc_foam_free(foam);
    return true;
}
