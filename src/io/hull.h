// The surface of a convex cell, found from its corners.
#pragma once

#include "base/error.h"
#include "mesh/shapes.h"

/// Edge `e` runs from corner `e` to the next, anticlockwise as seen from outside.
typedef struct {
    int corners[3]; ///< among the cell's
    int beside[3];  ///< the triangle beyond each edge
    int64_t normal[HC_AXES], offset;
    bool is_gone; ///< it lies inside, or has become part of a face
} hc_hull_triangle;

/// Serves for one cell after another.
typedef struct {
    const hc_shapes *shapes;
    int64_t most_corners;   ///< of any cell
    const int64_t *corners; ///< of the present cell
    hc_hull_triangle *triangles;
    int triangle_count; ///< with those that are gone
    int64_t *face;      ///< see hc_hull_next_face()

    double width;
    struct hc_hull_corner *notes;
    int *vacant, vacant_count;
} hc_hull;

/// The caller frees `hull`, even after a failure.
hc_status hc_hull_create(const hc_shapes *shapes, hc_hull *hull, hc_error *err);
void hc_hull_free(hc_hull *hull);

/// Covers `cell` with triangles. They always close, and may pass over a corner that stands out by
/// less than a millionth of the cell's width.
void hc_hull_wrap(hc_hull *hull, int64_t cell);

/// Takes away some triangles that make a flat polygon, and lists its points in `face`,
/// anticlockwise from outside. Returns their number, or 0 if no triangle is left.
int hc_hull_next_face(hc_hull *hull);

static inline const double *hc_hull_point(const hc_hull *hull, int corner)
{
    return hull->shapes->points[hull->corners[corner]];
}
