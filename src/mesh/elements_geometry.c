// Volumes, areas and centroids. All arithmetic is on differences between nearby points, so that a
// mesh loses nothing more by lying far from the origin than its coordinates have lost already.
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "mesh/elements_private.h"

typedef struct {
    double x, y, z;
} vector;

static vector load(const double *v) { return (vector){v[0], v[1], v[2]}; }
static void store(double *to, vector v) { to[0] = v.x, to[1] = v.y, to[2] = v.z; }
static vector plus(vector a, vector b) { return (vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
static vector minus(vector a, vector b) { return (vector){a.x - b.x, a.y - b.y, a.z - b.z}; }
static vector times(double s, vector v) { return (vector){s * v.x, s * v.y, s * v.z}; }
static vector over(vector v, double s) { return (vector){v.x / s, v.y / s, v.z / s}; }
static double dot(vector a, vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static double length(vector v) { return sqrt(dot(v, v)); }

static vector cross(vector a, vector b)
{
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static vector corner(const hc_elements *elements, const hc_corners *corners, int k)
{
    return load(elements->nodes[corners->nodes[k]].position);
}

// A face as flat pieces. A quadrilateral may be warped, so it is four triangles about the mean of
// its corners: both cells then see the same surface, which encloses what the bilinear one does.
typedef struct {
    int count;
    vector areas[4], centroids[4];
    vector area;
    double span; ///< about its diameter in 3D, and 1 in 2D: its area over its width
} surface;

static surface split_face(const hc_elements *elements, const hc_corners *face, vector origin)
{
    const vector first = corner(elements, face, 0), offset = minus(first, origin);
    vector p[HC_MAX_FACE_CORNERS] = {0}, mean = {0};
    for (int k = 1; k < face->count; k++) {
        p[k] = minus(corner(elements, face, k), first);
        mean = plus(mean, p[k]);
    }
    mean = over(mean, face->count);

    surface pieces = {.count = 1, .centroids = {plus(offset, mean)}, .span = 1};
    if (face->count == 2) {
        pieces.area = pieces.areas[0] = (vector){p[1].y, -p[1].x, 0};
        return pieces;
    }
    pieces.span = sqrt(dot(p[1], p[1]) + dot(p[2], p[2]) + dot(p[3], p[3]));
    pieces.area = pieces.areas[0] = times(0.5, cross(minus(p[1], p[3]), p[2]));
    if (face->count == 3) return pieces;
    pieces.count = 4;
    for (int k = 0; k < 4; k++) {
        const vector a = p[k], b = p[(k + 1) % 4];
        pieces.areas[k] = times(0.5, cross(minus(a, mean), minus(b, mean)));
        pieces.centroids[k] = plus(offset, over(plus(plus(a, b), mean), 3));
    }
    return pieces;
}

double hc_measure_face(const hc_elements *elements, const hc_corners *face, const double *origin,
                       double *normal, double *centroid)
{
    const surface pieces = split_face(elements, face, load(origin));
    const double area = length(pieces.area);
    const vector unit = over(pieces.area, area);
    // Weighted by projected areas, so that sum(A n . c) is the cell's volume times its dimension.
    vector moment = {0};
    for (int k = 1; k < pieces.count; k++)
        moment = plus(moment, times(dot(pieces.areas[k], unit),
                                    minus(pieces.centroids[k], pieces.centroids[0])));
    store(normal, unit);
    store(centroid, plus(pieces.centroids[0], over(moment, area)));
    return area;
}

// Whether each diagonal of a quadrilateral cuts it into triangles that face opposite ways.
static bool is_bow_tie(const hc_elements *elements, const hc_corners *polygon)
{
    if (polygon->count != 4) return false;
    vector edges[4], turns[4];
    for (int k = 0; k < 4; k++)
        edges[k] = minus(corner(elements, polygon, (k + 1) % 4), corner(elements, polygon, k));
    for (int k = 0; k < 4; k++) turns[k] = cross(edges[k], edges[(k + 1) % 4]);
    return dot(turns[0], turns[2]) < 0 && dot(turns[1], turns[3]) < 0;
}

// The least distance that coordinates of this size, printed with 16 digits, can tell from none.
static double resolution(double size)
{
    return fmax(4 * DBL_EPSILON * size, 1 / HC_MAX_COORDINATE);
}

static double resolution_at(const hc_elements *elements, const hc_corners *corners)
{
    double square = 0;
    for (int k = 0; k < corners->count; k++) {
        const vector p = corner(elements, corners, k);
        if (dot(p, p) > square) square = dot(p, p);
    }
    return resolution(sqrt(square));
}

static _Noreturn void refuse_cell(const hc_elements *elements, const hc_element *cell,
                                  const char *fault)
{
    hc_elements_refuse(elements, "%s %" PRId64 " %s", hc_kind_of(cell)->name, cell->tag, fault);
}

static void turn_over(hc_elements *elements, const hc_element *polygon)
{
    int64_t *corners = elements->corners + polygon->first_corner;
    const int last = hc_kind_of(polygon)->corner_count - 1;
    const int64_t second = corners[1];
    corners[1] = corners[last];
    corners[last] = second;
}

double hc_measure_cell(hc_elements *elements, const hc_element *cell, double *centroid)
{
    const hc_element_kind *kind = hc_kind_of(cell);
    const hc_corners corners = hc_corners_of(elements, cell, HC_WHOLE_ELEMENT);
    if (kind->dim == 2 && is_bow_tie(elements, &corners))
        refuse_cell(elements, cell, "is a bow-tie: two of its edges cross");

    // The cell is a sum of signed cones, from its first corner to each piece of its surface.
    const vector apex = corner(elements, &corners, 0);
    const double least = resolution_at(elements, &corners);
    double cones = 0, surface_area = 0;
    vector moment = {0};
    for (int f = 0; f < kind->face_count; f++) {
        const hc_corners face = hc_corners_of(elements, cell, f);
        if (is_bow_tie(elements, &face))
            refuse_cell(elements, cell, "is twisted: one of its faces is a bow-tie");
        const surface pieces = split_face(elements, &face, apex);
        const double area = length(pieces.area);
        if (area <= least * pieces.span)
            refuse_cell(elements, cell,
                        kind->dim == 2 ? "is flat: one of its edges has no length"
                                       : "is flat: one of its faces has no area");
        surface_area += area;
        for (int k = 0; k < pieces.count; k++) {
            const double cone = dot(pieces.areas[k], pieces.centroids[k]);
            cones += cone;
            moment = plus(moment, times(cone, pieces.centroids[k]));
        }
    }

    const double volume = cones / kind->dim;
    if (fabs(volume) <= least * surface_area)
        refuse_cell(elements, cell,
                    kind->dim == 2 ? "is flat: it has no area" : "is flat: it has no volume");
    if (volume < 0 && kind->dim == 3)
        refuse_cell(elements, cell,
                    "is inverted: its volume is negative; check the order of its nodes, or mesh "
                    "again with smaller elements there");
    if (volume < 0) turn_over(elements, cell);
    store(centroid, plus(apex, over(moment, (kind->dim + 1) * volume)));
    return fabs(volume);
}

void hc_elements_flatten(hc_elements *elements, const hc_element **cells, int64_t cell_count)
{
    const vector first = load(elements->nodes[elements->corners[cells[0]->first_corner]].position);
    const hc_element *furthest = cells[0];
    double extent = 0, furthest_z = first.z;
    for (int64_t c = 0; c < cell_count; c++) {
        const hc_corners corners = hc_corners_of(elements, cells[c], HC_WHOLE_ELEMENT);
        for (int k = 0; k < corners.count; k++) {
            const vector p = corner(elements, &corners, k);
            extent = fmax(extent, fabs(p.x - first.x) + fabs(p.y - first.y));
            if (fabs(p.z - first.z) <= fabs(furthest_z - first.z)) continue;
            furthest = cells[c];
            furthest_z = p.z;
        }
    }
    // A geometry kernel leaves more than rounding in a plane that it has moved or turned.
    if (fabs(furthest_z - first.z) > 1e-9 * extent + resolution(fabs(first.z)))
        hc_elements_refuse(elements,
                           "a 2D mesh must lie in a plane of constant z, but this one starts at "
                           "z = %s and %s %" PRId64 " reaches z = %s. If it is the boundary of a "
                           "3D body, add a Physical Volume and mesh with 'gmsh -3': with physical "
                           "groups defined, Gmsh saves only the elements in them",
                           hc_format_number(first.z).text, hc_kind_of(furthest)->name,
                           furthest->tag, hc_format_number(furthest_z).text);
    for (int64_t n = 0; n < elements->node_count; n++) elements->nodes[n].position[2] = 0;
}
