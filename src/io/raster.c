// A cell's outline is a set of segments: a polygon's edges, or where the plane cuts a solid's
// faces. Each row of samples is filled between the points where it crosses them, so a sample
// belongs to one cell, and neighbours meet without a seam.
#include "io/raster.h"

#include <math.h>

#include "mesh/elements.h"

// Samples lie just off their squares' centres, where no regular mesh has an edge. On an edge,
// rounding could hand a sample to neither cell.
static const double sample_offset = 0.5 + 1e-3 * M_SQRT2;

// A row crosses a convex outline twice, and a dented quadrilateral four times.
enum { MOST_CROSSINGS = 4 };

// Cells may be in any order, and then most of the time goes in waiting for their points.
enum { CORNERS_AHEAD = 48 };

// In units in which sample (i, j) is at x = i and y = j.
typedef struct {
    double x, y;
} position;

typedef struct {
    position from, to;
} segment;

typedef struct {
    hc_raster *raster;
    const hc_mesh_view *view;
    double scale[2];
    segment *outline;
    int segment_count;
} scanner;

static position position_of(const scanner *scan, const double *point)
{
    const int *axes = scan->raster->axes;
    const double *lo = scan->view->lo;
    return (position){(point[axes[0]] - lo[axes[0]]) * scan->scale[0] - sample_offset,
                      (point[axes[1]] - lo[axes[1]]) * scan->scale[1] - sample_offset};
}

static void outline_polygon(scanner *scan, int64_t cell)
{
    const hc_shapes *shapes = scan->view->shapes;
    const int64_t first = shapes->first_corner[cell], end = shapes->first_corner[cell + 1];
    position from = position_of(scan, shapes->points[shapes->corners[end - 1]]);
    const int64_t last = shapes->first_corner[shapes->cell_count] - 1;
    for (int64_t c = first; c < end; c++) {
        __builtin_prefetch(shapes->points[shapes->corners[hc_lesser(c + CORNERS_AHEAD, last)]]);
        const position to = position_of(scan, shapes->points[shapes->corners[c]]);
        scan->outline[scan->segment_count++] = (segment){from, to};
        from = to;
    }
}

// Both faces at an edge give its ends in this order, so they find the very same point.
static position cut_edge(const scanner *scan, int normal, const double *below, const double *above)
{
    const double along =
        (scan->view->level[normal] - below[normal]) / (above[normal] - below[normal]);
    const position p = position_of(scan, below), q = position_of(scan, above);
    return (position){p.x + along * (q.x - p.x), p.y + along * (q.y - p.y)};
}

// A segment passes under each run of corners above the plane. A warped face may have two, and the
// cell on its other side finds the same.
static void cut_face(scanner *scan, int normal, const int64_t *corners, int64_t count)
{
    double(*points)[HC_AXES] = scan->view->shapes->points;
    const double level = scan->view->level[normal];
    int64_t start = 0;
    while (start < count && points[corners[start]][normal] > level) start++;
    for (int64_t c = start; c < start + count; c++) {
        const double *p = points[corners[c % count]], *q = points[corners[(c + 1) % count]];
        if (p[normal] <= level && q[normal] > level)
            scan->outline[scan->segment_count].from = cut_edge(scan, normal, p, q);
        if (q[normal] <= level && p[normal] > level)
            scan->outline[scan->segment_count++].to = cut_edge(scan, normal, q, p);
    }
}

static void cut_polyhedron(scanner *scan, int normal, int64_t cell)
{
    const hc_shapes *shapes = scan->view->shapes;
    for (int64_t f = shapes->first_face[cell]; f < shapes->first_face[cell + 1]; f++) {
        const int64_t *span = &shapes->first_face_corner[shapes->faces[f]];
        cut_face(scan, normal, &shapes->face_corners[span[0]], span[1] - span[0]);
    }
}

static void cut_element(scanner *scan, int normal, int64_t cell)
{
    const hc_shapes *shapes = scan->view->shapes;
    const hc_element_kind *kind = hc_element_kinds;
    while (kind->shape != shapes->kinds[cell]) kind++;
    for (int f = 0; f < kind->face_count; f++) {
        int64_t corners[HC_MAX_FACE_CORNERS];
        for (int c = 0; c < kind->faces[f].count; c++)
            corners[c] = shapes->corners[shapes->first_corner[cell] + kind->faces[f].corners[c]];
        cut_face(scan, normal, corners, kind->faces[f].count);
    }
}

// The first of `count` samples that is not before `x`.
static int64_t first_sample(double x, int64_t count)
{
    if (!(x > 0)) return 0;
    const int64_t whole = x < (double)count ? (int64_t)x : count;
    return hc_lesser(whole + ((double)whole < x), count);
}

// From left to right. Returns their number.
static int find_crossings(const scanner *scan, double y, double crossings[MOST_CROSSINGS])
{
    int count = 0;
    for (int s = 0; s < scan->segment_count && count < MOST_CROSSINGS; s++) {
        const position p = scan->outline[s].from, q = scan->outline[s].to;
        if ((p.y > y) == (q.y > y)) continue;
        const double x = p.x + (y - p.y) / (q.y - p.y) * (q.x - p.x);
        int place = count++;
        for (; place && crossings[place - 1] > x; place--) crossings[place] = crossings[place - 1];
        crossings[place] = x;
    }
    return count;
}

static void fill_outline(const scanner *scan, int64_t cell)
{
    hc_raster *raster = scan->raster;
    const int64_t width = raster->samples[0], height = raster->samples[1];
    double bottom = (double)height, top = 0;
    for (int s = 0; s < scan->segment_count; s++) {
        const double y = scan->outline[s].from.y;
        bottom = y < bottom ? y : bottom;
        top = y > top ? y : top;
    }
    int64_t area = 0;
    for (int64_t j = first_sample(bottom, height); j < first_sample(top, height); j++) {
        double crossings[MOST_CROSSINGS];
        const int count = find_crossings(scan, (double)j, crossings);
        for (int c = 0; c + 1 < count; c += 2) {
            const int64_t end = first_sample(crossings[c + 1], width);
            for (int64_t i = first_sample(crossings[c], width); i < end; i++, area++)
                raster->cells[j * width + i] = (int32_t)cell;
        }
    }
    raster->areas[cell] = (float)area;
}

static void scan_cells(scanner *scan)
{
    hc_raster *raster = scan->raster;
    const hc_mesh_view *view = scan->view;
    const int normal = 0 + 1 + 2 - raster->axes[0] - raster->axes[1];
    for (int64_t s = 0; s < raster->samples[0] * raster->samples[1]; s++)
        raster->cells[s] = HC_NO_CELL;
    raster->min = INFINITY;
    raster->max = -INFINITY;
    for (int64_t cell = 0; cell < view->shapes->cell_count; cell++) {
        if (view->cuts && !(view->cuts[cell] >> normal & 1)) continue;
        scan->segment_count = 0;
        if (!view->cuts)
            outline_polygon(scan, cell);
        else if (view->shapes->kinds[cell] == HC_POLYHEDRON)
            cut_polyhedron(scan, normal, cell);
        else
            cut_element(scan, normal, cell);
        fill_outline(scan, cell);
        const double value = view->shown[cell];
        if (!isfinite(value)) continue;
        raster->min = value < raster->min ? value : raster->min;
        raster->max = value > raster->max ? value : raster->max;
    }
}

// An outline has at most a segment for each corner of each face.
static int64_t most_segments(const hc_shapes *shapes)
{
    int64_t most = HC_MAX_ELEMENT_FACES * HC_MAX_FACE_CORNERS;
    for (int64_t cell = 0; cell < shapes->cell_count; cell++) {
        int64_t corners = shapes->first_corner[cell + 1] - shapes->first_corner[cell];
        if (shapes->kinds[cell] == HC_POLYHEDRON)
            for (int64_t f = shapes->first_face[cell]; f < shapes->first_face[cell + 1]; f++) {
                const int64_t *span = &shapes->first_face_corner[shapes->faces[f]];
                corners += span[1] - span[0];
            }
        most = hc_greater(most, corners);
    }
    return most;
}

hc_status hc_raster_fill(hc_raster *raster, const hc_mesh_view *view, hc_error *err)
{
    scanner scan = {.raster = raster, .view = view};
    for (int side = 0; side < 2; side++) {
        const int axis = raster->axes[side];
        scan.scale[side] = (double)raster->samples[side] / (view->hi[axis] - view->lo[axis]);
    }
    scan.outline = malloc((size_t)most_segments(view->shapes) * sizeof *scan.outline);
    raster->cells = malloc((size_t)(raster->samples[0] * raster->samples[1]) * sizeof(int32_t));
    raster->areas = calloc((size_t)view->shapes->cell_count, sizeof *raster->areas);
    const bool has_room = scan.outline && raster->cells && raster->areas;
    if (has_room) scan_cells(&scan);
    free(scan.outline);
    return has_room ? HC_OK : hc_fail_memory(err);
}

void hc_raster_free(hc_raster *raster)
{
    free(raster->cells);
    free(raster->areas);
    *raster = (hc_raster){0};
}
