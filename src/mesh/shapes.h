// The corners and faces of a mesh's cells, which only viewers need.
#pragma once

#include <stdlib.h>

#include "base/box.h"

/// VTK's numbers. A cell's corners are in VTK's order, and give it a positive volume.
typedef enum {
    HC_TRIANGLE = 5,
    HC_POLYGON = 7, ///< convex and anticlockwise
    HC_QUADRILATERAL = 9,
    HC_TETRAHEDRON = 10,
    HC_HEXAHEDRON = 12,
    HC_PRISM = 13,
    HC_PYRAMID = 14,
    HC_POLYHEDRON = 42, ///< its corners are in any order, and it lists its faces
} hc_cell_shape;

/// Cells are in the order of the input. Starts zeroed, and owns its arrays.
typedef struct {
    int dim;
    int64_t cell_count, point_count;
    double (*points)[HC_AXES];
    int64_t *first_corner; ///< of each cell in `corners`, then their number
    int64_t *corners;      ///< positions in `points`
    uint8_t *kinds;        ///< an hc_cell_shape for each cell

    /// The box of Voronoi cells, which stick out of it at a periodic seam. Otherwise zero.
    double origin[HC_AXES], length[HC_AXES];

    // Only if the cells are polyhedra. No two cells share a face, as each winds its own
    // anticlockwise, seen from outside.
    int64_t face_count;
    int64_t *first_face;        ///< of each cell in `faces`, then their number
    int64_t *faces;             ///< positions in `first_face_corner`
    int64_t *first_face_corner; ///< of each face in `face_corners`, then their number
    int64_t *face_corners;      ///< positions in `points`
} hc_shapes;

static inline void hc_shapes_free(hc_shapes *shapes)
{
    free(shapes->points);
    free(shapes->first_corner);
    free(shapes->corners);
    free(shapes->kinds);
    free(shapes->first_face);
    free(shapes->faces);
    free(shapes->first_face_corner);
    free(shapes->face_corners);
    *shapes = (hc_shapes){0};
}
