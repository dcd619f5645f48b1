// The hull grows by a corner at a time: the triangles that the corner can see give way to a cone
// from it to their rim. Rounding errors could tear that surface, as many corners share a plane.
// So corners are first moved onto a lattice, on which integers decide exactly.
#include "io/hull.h"

#include <math.h>
#include <string.h>

enum { LATTICE_STEPS = 1 << 20 }; // a triple product fits 63 bits

// How far from a face's plane its corners may lie, in widths of the cell.
static const double flatness = 1e-9;

struct hc_hull_corner {
    int64_t at[HC_AXES]; // on the lattice
    int cone_triangle;   // the one whose edge on the rim starts here
    int face;            // the latest that it is on, known by its first triangle
};

hc_status hc_hull_create(const hc_shapes *shapes, hc_hull *hull, hc_error *err)
{
    int64_t most = 3;
    for (int64_t cell = 0; cell < shapes->cell_count; cell++)
        most = hc_greater(most, shapes->first_corner[cell + 1] - shapes->first_corner[cell]);
    // A hull has under two triangles for each corner, and a cone under one.
    *hull = (hc_hull){.shapes = shapes,
                      .most_corners = most,
                      .triangles = calloc(3 * (size_t)most, sizeof *hull->triangles),
                      .vacant = calloc(3 * (size_t)most, sizeof *hull->vacant),
                      .notes = calloc((size_t)most, sizeof *hull->notes),
                      .face = calloc((size_t)most, sizeof *hull->face)};
    const bool allocated = hull->triangles && hull->vacant && hull->notes && hull->face;
    return allocated ? HC_OK : hc_fail_memory(err);
}

void hc_hull_free(hc_hull *hull)
{
    free(hull->triangles);
    free(hull->vacant);
    free(hull->notes);
    free(hull->face);
    *hull = (hc_hull){0};
}

static void move_onto_lattice(hc_hull *hull, int count)
{
    hull->width = 0;
    for (int axis = 0; axis < HC_AXES; axis++) {
        double lo = INFINITY, hi = -INFINITY;
        for (int c = 0; c < count; c++) {
            const double x = hc_hull_point(hull, c)[axis];
            lo = x < lo ? x : lo;
            hi = x > hi ? x : hi;
        }
        const double scale = hi > lo ? LATTICE_STEPS / (hi - lo) : 0;
        for (int c = 0; c < count; c++)
            hull->notes[c].at[axis] = llrint((hc_hull_point(hull, c)[axis] - lo) * scale);
        hull->width = fmax(hull->width, hi - lo);
    }
    for (int c = 0; c < count; c++) hull->notes[c].face = -1;
}

static int64_t height_above(const hc_hull_triangle *triangle, const int64_t *at)
{
    const int64_t *normal = triangle->normal;
    return normal[0] * at[0] + normal[1] * at[1] + normal[2] * at[2] - triangle->offset;
}

static hc_hull_triangle triangle_on(const hc_hull *hull, int a, int b, int c)
{
    const int64_t *p = hull->notes[a].at, *q = hull->notes[b].at, *r = hull->notes[c].at;
    hc_hull_triangle triangle = {.corners = {a, b, c}};
    for (int axis = 0; axis < HC_AXES; axis++) {
        const int u = (axis + 1) % HC_AXES, v = (axis + 2) % HC_AXES;
        triangle.normal[axis] = (q[u] - p[u]) * (r[v] - p[v]) - (q[v] - p[v]) * (r[u] - p[u]);
    }
    triangle.offset = height_above(&triangle, p);
    return triangle;
}

static int edge_from(const hc_hull_triangle *triangle, int corner)
{
    return triangle->corners[0] == corner ? 0 : triangle->corners[1] == corner ? 1 : 2;
}

// Joins `apex` to an edge of the rim, and returns the new triangle.
static int raise_edge(hc_hull *hull, const hc_hull_triangle *lost, int edge, int apex)
{
    hc_hull_triangle *kept = &hull->triangles[lost->beside[edge]];
    const int from = lost->corners[edge], to = lost->corners[(edge + 1) % 3];
    const int raised =
        hull->vacant_count ? hull->vacant[--hull->vacant_count] : hull->triangle_count++;
    hull->triangles[raised] = triangle_on(hull, from, to, apex);
    hull->triangles[raised].beside[0] = lost->beside[edge];
    kept->beside[edge_from(kept, to)] = hull->notes[from].cone_triangle = raised;
    return raised;
}

static void add_corner(hc_hull *hull, int apex)
{
    hc_hull_triangle *triangles = hull->triangles;
    // The cone takes only places that were vacant before, so it never overwrites this list.
    int *lost = hull->vacant + hull->vacant_count, lost_count = 0;
    for (int t = 0; t < hull->triangle_count; t++)
        if (!triangles[t].is_gone && height_above(&triangles[t], hull->notes[apex].at) > 0) {
            triangles[t].is_gone = true;
            lost[lost_count++] = t;
        }
    if (!lost_count) return;

    int first = 0;
    for (int l = 0; l < lost_count; l++)
        for (int edge = 0; edge < 3; edge++)
            if (!triangles[triangles[lost[l]].beside[edge]].is_gone)
                first = raise_edge(hull, &triangles[lost[l]], edge, apex);
    for (int l = 0; l < lost_count; l++) hull->vacant[hull->vacant_count++] = lost[l];

    int t = first;
    do {
        const int next = hull->notes[triangles[t].corners[1]].cone_triangle;
        triangles[t].beside[1] = next;
        triangles[next].beside[2] = t;
        t = next;
    } while (t != first);
}

static bool has_area(const hc_hull_triangle *triangle)
{
    return triangle->normal[0] || triangle->normal[1] || triangle->normal[2];
}

// The two sides of one triangle, which has an area unless all corners are in line.
static void start_flat(hc_hull *hull, int count)
{
    int b = 1, c = 2;
    const size_t bytes = sizeof hull->notes->at;
    while (c < count - 1 && !memcmp(hull->notes[0].at, hull->notes[b].at, bytes)) b = c++;
    hc_hull_triangle front = triangle_on(hull, 0, b, c);
    while (c < count - 1 && !has_area(&front)) front = triangle_on(hull, 0, b, ++c);
    hull->triangles[0] = front;
    hull->triangles[1] = triangle_on(hull, 0, c, b);
    for (int edge = 0; edge < 3; edge++) hull->triangles[0].beside[edge] = 1;
    hull->triangle_count = 2;
    hull->vacant_count = 0;
}

void hc_hull_wrap(hc_hull *hull, int64_t cell)
{
    const int64_t *first = &hull->shapes->first_corner[cell];
    const int count = (int)(first[1] - first[0]);
    hull->corners = hull->shapes->corners + first[0];
    move_onto_lattice(hull, count);
    start_flat(hull, count);
    // A flat hull cannot see the corners in its own plane, so one outside it must come first.
    int apex = 0;
    while (apex < count - 1 && !height_above(hull->triangles, hull->notes[apex].at)) apex++;
    add_corner(hull, apex);
    for (int c = 1; c < count; c++) add_corner(hull, c);
}

typedef struct {
    int first_triangle, corner_count;
    const double *anchor;
    double normal[HC_AXES], tolerance;
} growing_face;

static growing_face face_around(const hc_hull *hull, int first_triangle)
{
    const int *corners = hull->triangles[first_triangle].corners;
    const double *p = hc_hull_point(hull, corners[0]), *q = hc_hull_point(hull, corners[1]),
                 *r = hc_hull_point(hull, corners[2]);
    growing_face face = {.first_triangle = first_triangle, .anchor = p};
    for (int axis = 0; axis < HC_AXES; axis++) {
        const int u = (axis + 1) % HC_AXES, v = (axis + 2) % HC_AXES;
        face.normal[axis] = (q[u] - p[u]) * (r[v] - p[v]) - (q[v] - p[v]) * (r[u] - p[u]);
        face.tolerance += flatness * hull->width * fabs(face.normal[axis]);
    }
    return face;
}

static bool is_in_plane(const growing_face *face, const double *point)
{
    double height = 0;
    for (int axis = 0; axis < HC_AXES; axis++)
        height += face->normal[axis] * (point[axis] - face->anchor[axis]);
    return fabs(height) < face->tolerance;
}

// Lists the face's corners from the start of `edge` to just before its end. The triangle beyond
// joins the face only if it brings a new corner, so that the outline never touches itself.
static void trace(hc_hull *hull, growing_face *face, const hc_hull_triangle *triangle, int edge)
{
    const int from = triangle->corners[edge];
    hc_hull_triangle *beyond = &hull->triangles[triangle->beside[edge]];
    const int onward = edge_from(beyond, from), apex = beyond->corners[(onward + 1) % 3];
    if (beyond->is_gone || hull->notes[apex].face == face->first_triangle ||
        !is_in_plane(face, hc_hull_point(hull, apex))) {
        hull->face[face->corner_count++] = hull->corners[from];
        return;
    }
    beyond->is_gone = true;
    hull->notes[apex].face = face->first_triangle;
    trace(hull, face, beyond, onward);
    trace(hull, face, beyond, (onward + 1) % 3);
}

int hc_hull_next_face(hc_hull *hull)
{
    while (hull->triangle_count && hull->triangles[hull->triangle_count - 1].is_gone)
        hull->triangle_count--;
    if (!hull->triangle_count) return 0;
    growing_face face = face_around(hull, hull->triangle_count - 1);
    hc_hull_triangle *first = &hull->triangles[face.first_triangle];
    first->is_gone = true;
    for (int c = 0; c < 3; c++) hull->notes[first->corners[c]].face = face.first_triangle;
    for (int edge = 0; edge < 3; edge++) trace(hull, &face, first, edge);
    return face.corner_count;
}
