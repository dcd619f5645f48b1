// The faces of Voronoi cells, joined at the corners that the cells share. A 2D cell is one face.
#pragma once

#include "mesh/polytope.h"
#include "mesh/shapes.h"
#include "mesh/sites.h"
#include "mesh/welder.h"

/// What a foam needs of an hc_polytope, besides its corners.
typedef struct {
    double site[HC_AXES];
    double radius_squared, thickness; ///< the latter is volume over surface
    int corner_count;
} hc_foam_cell;

typedef struct {
    int64_t place; ///< where the point was last put in `face_corners`; at the end, its new number
    bool is_corner, is_along_edge; ///< of some cell
} hc_foam_note;

typedef struct {
    int dim;
    double finest_tolerance; ///< about the rounding of a coordinate in the box
    hc_welder welder;
    hc_foam_note *notes;        ///< for each of the welder's points
    int64_t face_count;         ///< each cell's faces follow those of the cell before it
    int64_t *first_face_corner; ///< these two are as in hc_shapes
    int64_t *face_corners;

    bool has_points_along_edges;

    // Of the present cell.
    hc_weld_request *corners;
    bool (*is_walked)[3]; ///< each edge of each corner
    struct hc_foam_edge *edges;
    int64_t note_capacity, face_capacity, face_corner_capacity, corner_capacity, walk_capacity,
        edge_capacity;
} hc_foam;

hc_foam hc_foam_start(const hc_sites *box);

/// Adds the faces of a cell, which make a closed surface. Returns false if memory runs out.
bool hc_foam_add(hc_foam *foam, const hc_foam_cell *cell, const hc_corner *corners);

/// Makes room for this many more. Likewise.
bool hc_foam_reserve(hc_foam *foam, int64_t points, int64_t faces, int64_t face_corners);

/// Like hc_weld(), and gives each new point a blank note.
void hc_foam_weld(hc_foam *foam, hc_weld_request *requests, int count);

/// Moves the points and the corners of faces into `shapes`, and frees the rest. Some faces go and
/// some are split, so it updates the `first_face` of each cell, in the order added.
/// Returns false if memory runs out.
bool hc_foam_finish(hc_foam *foam, int64_t *first_face, hc_shapes *shapes);

void hc_foam_free(hc_foam *foam);
