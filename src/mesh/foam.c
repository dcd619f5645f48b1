// Cells are carved one by one, and near a lattice they disagree on which tiny faces exist. So their
// corners are welded by place, and faces that this flattens are left out. Neighbours weld alike,
// so their common face stays one polygon. A cell that welding would damage tries a finer
// tolerance, and at last keeps its corners to itself.
#include "mesh/foam.h"

#include <float.h>
#include <math.h>

#include "base/reserve.h"
#include "mesh/vector.h"

/// Tolerances, as shares of a corner's distance from the site, which is the same in all its cells.
/// A face that survives the first is wide enough for rounding to move its corners far less.
static const double weld_shares[] = {0x1p-22, 0x1p-40};

/// In tolerances. A thinner cell would be visibly bent.
enum { LEAST_THICKNESS = 256 };

typedef struct hc_foam_edge {
    int64_t from, to;
} edge;

/// Rounds down.
static double power_of_two(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    bits &= UINT64_MAX << (DBL_MANT_DIG - 1);
    memcpy(&x, &bits, sizeof bits);
    return x;
}

hc_foam hc_foam_start(const hc_sites *box)
{
    double reach = 0;
    for (int axis = 0; axis < box->dim; axis++)
        reach = hc_max(reach, fabs(box->origin[axis]) + 2 * box->length[axis]);
    return (hc_foam){.dim = box->dim, .finest_tolerance = power_of_two(2 * DBL_EPSILON * reach)};
}

/// The odd factor keeps the steps between powers of two away from the distances in any lattice.
static double tolerance_at(const hc_foam *foam, double share, double distance_squared)
{
    return hc_max(power_of_two(M_LN2 * share * sqrt(distance_squared)), foam->finest_tolerance);
}

bool hc_foam_reserve(hc_foam *foam, int64_t points, int64_t faces, int64_t face_corners)
{
    if (!hc_reserve(&foam->first_face_corner, &foam->face_capacity, foam->face_count + faces + 1,
                    sizeof *foam->first_face_corner))
        return false;
    foam->first_face_corner[0] = 0;
    return hc_reserve(&foam->face_corners, &foam->face_corner_capacity,
                      foam->first_face_corner[foam->face_count] + face_corners,
                      sizeof *foam->face_corners) &&
           hc_welder_reserve(&foam->welder, points) &&
           hc_reserve(&foam->notes, &foam->note_capacity, foam->welder.count + points,
                      sizeof *foam->notes);
}

static bool make_room(hc_foam *foam, int64_t corners)
{
    const int64_t edges = 3 * corners;
    return hc_foam_reserve(foam, corners, edges / 2, edges) &&
           hc_reserve(&foam->corners, &foam->corner_capacity, corners, sizeof *foam->corners) &&
           hc_reserve(&foam->is_walked, &foam->walk_capacity, corners, sizeof *foam->is_walked) &&
           hc_reserve(&foam->edges, &foam->edge_capacity, edges, sizeof *foam->edges);
}

void hc_foam_weld(hc_foam *foam, hc_weld_request *requests, int count)
{
    const int64_t known = foam->welder.count;
    hc_weld(&foam->welder, requests, count);
    memset(&foam->notes[known], 0, (size_t)(foam->welder.count - known) * sizeof *foam->notes);
}

/// Whether `point` is in `face_corners` from `first` to `end - 1`.
static bool is_listed(const hc_foam *foam, int64_t point, int64_t first, int64_t end)
{
    const int64_t place = foam->notes[point].place;
    return place >= first && place < end && foam->face_corners[place] == point;
}

static void list_at(hc_foam *foam, int64_t point, int64_t position)
{
    foam->face_corners[position] = point;
    foam->notes[point].place = position;
}

/// Returns the number of different points. A `share` of 0 gives each corner a new one.
static int64_t weld_corners(hc_foam *foam, const hc_foam_cell *cell, const hc_corner *corners,
                            double share)
{
    for (int c = 0; c < cell->corner_count; c++) {
        const double *offset = corners[c].at;
        hc_weld_request *request = &foam->corners[c];
        for (int axis = 0; axis < HC_AXES; axis++)
            request->at[axis] = cell->site[axis] + offset[axis];
        request->tolerance = share > 0 ? tolerance_at(foam, share, hc_dot(offset, offset)) : 0;
    }
    hc_foam_weld(foam, foam->corners, cell->corner_count);

    const int64_t first = foam->first_face_corner[foam->face_count];
    int64_t end = first;
    for (int c = 0; c < cell->corner_count; c++) {
        const int64_t point = foam->corners[c].point;
        if (!is_listed(foam, point, first, end)) list_at(foam, point, end++);
    }
    return end - first;
}

/// Adds the face on the left of an edge.
static void add_face(hc_foam *foam, const hc_corner *corners, int c, int e)
{
    const int plane = corners[c].planes[e], start = c;
    int64_t end = foam->first_face_corner[foam->face_count];
    do {
        foam->is_walked[c][e] = true;
        foam->face_corners[end++] = foam->corners[c].point;
        c = corners[c].next[e];
        e = hc_edge_along(&corners[c], plane);
    } while (c != start);
    foam->first_face_corner[++foam->face_count] = end;
}

/// Rids the last face of the repeats and spikes that welding has made of its short edges, and drops
/// it if that leaves only a line. Returns false if it is pinched in two.
static bool tidy_face(hc_foam *foam)
{
    int64_t *span = &foam->first_face_corner[foam->face_count - 1], *points = foam->face_corners;
    int64_t start = span[0], end = start;
    for (int64_t c = start; c < span[1]; c++) {
        if (end - start >= 2 && points[end - 2] == points[c])
            end--;
        else if (end == start || points[end - 1] != points[c])
            points[end++] = points[c];
    }
    while (end - start >= 3) { // likewise where its ends meet
        if (points[end - 1] == points[start] || points[end - 2] == points[start])
            end--;
        else if (points[end - 1] == points[start + 1])
            start++;
        else
            break;
    }
    span[1] = span[0];
    for (int64_t c = start; c < end; c++) {
        if (is_listed(foam, points[c], span[0], span[1])) return false;
        list_at(foam, points[c], span[1]++);
    }
    if (end - start < 3) foam->face_count--;
    return true;
}

static bool add_faces(hc_foam *foam, const hc_corner *corners, int count, bool is_intact)
{
    memset(foam->is_walked, 0, (size_t)count * sizeof *foam->is_walked);
    for (int c = 0; c < count; c++)
        for (int e = 0; e < 3; e++) {
            if (foam->is_walked[c][e] || (foam->dim == 2 && corners[c].planes[e] != HC_LID))
                continue;
            add_face(foam, corners, c, e);
            if (!is_intact && !tidy_face(foam)) return false;
        }
    return true;
}

static int compare_edges(const void *left, const void *right)
{
    const edge *a = left, *b = right;
    if (a->from != b->from) return a->from < b->from ? -1 : 1;
    return (a->to > b->to) - (a->to < b->to);
}

/// Of the faces from `first_face` on, each edge once in either direction. Returns their number.
static int64_t sort_edges(hc_foam *foam, int64_t first_face)
{
    int64_t count = 0;
    for (int64_t face = first_face; face < foam->face_count; face++) {
        const int64_t first = foam->first_face_corner[face],
                      end = foam->first_face_corner[face + 1];
        for (int64_t c = first, before = end - 1; c < end; before = c++)
            foam->edges[count++] = (edge){foam->face_corners[before], foam->face_corners[c]};
    }
    qsort(foam->edges, (size_t)count, sizeof *foam->edges, compare_edges);
    return count;
}

/// Accepts the faces from `first_face` on if they still make a sphere, with two at each edge.
static bool accept_polyhedron(hc_foam *foam, int64_t first_face)
{
    const int64_t count = sort_edges(foam, first_face), faces = foam->face_count - first_face;
    const edge *edges = foam->edges;
    int64_t points = 0;
    for (int64_t e = 0; e < count; e++) {
        if (e > 0 && !compare_edges(&edges[e - 1], &edges[e])) return false;
        points += e == 0 || edges[e - 1].from != edges[e].from;
    }
    if (faces < 4 || points - count / 2 + faces != 2) return false;
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && edges[end].from == edges[first].from) end++;
        hc_foam_note *note = &foam->notes[edges[first].from];
        note->is_corner |= end - first > 2;
        note->is_along_edge |= end - first <= 2;
        foam->has_points_along_edges |= note->is_along_edge;
    }
    return true;
}

static bool accept(hc_foam *foam, int64_t first_face, bool is_intact)
{
    if (foam->dim == 3 && !is_intact) return accept_polyhedron(foam, first_face);
    if (foam->face_count == first_face) return false;
    const int64_t *first = foam->first_face_corner;
    for (int64_t c = first[first_face]; c < first[foam->face_count]; c++)
        foam->notes[foam->face_corners[c]].is_corner = true;
    return true;
}

/// Adds the cell, unless welding damages it. Says which.
static bool try_cell(hc_foam *foam, const hc_foam_cell *cell, const hc_corner *corners,
                     double share)
{
    const int64_t first_face = foam->face_count;
    const bool is_intact = weld_corners(foam, cell, corners, share) == cell->corner_count;
    if (add_faces(foam, corners, cell->corner_count, is_intact) &&
        accept(foam, first_face, is_intact))
        return true;
    foam->face_count = first_face;
    return false;
}

bool hc_foam_add(hc_foam *foam, const hc_foam_cell *cell, const hc_corner *corners)
{
    for (size_t s = 0; s < sizeof weld_shares / sizeof *weld_shares; s++) {
        const double tolerance = tolerance_at(foam, weld_shares[s], cell->radius_squared);
        if (cell->thickness < LEAST_THICKNESS * tolerance) continue;
        if (!make_room(foam, cell->corner_count)) return false;
        if (try_cell(foam, cell, corners, weld_shares[s])) return true;
    }
    return make_room(foam, cell->corner_count) && try_cell(foam, cell, corners, 0);
}

void hc_foam_free(hc_foam *foam)
{
    hc_welder_free(&foam->welder);
    free(foam->notes);
    free(foam->first_face_corner);
    free(foam->face_corners);
    free(foam->corners);
    free(foam->is_walked);
    free(foam->edges);
    *foam = (hc_foam){0};
}
