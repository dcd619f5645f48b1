// A whole unstructured mesh, as finite volumes see it: cells, and the faces between them.
//
// Cells are in the order of the input. Vectors have three components, the last 0 in 2D, where a
// volume is an area and an area is a length.
#pragma once

#include "base/box.h"
#include "base/error.h"

enum { HC_WALL = -1, HC_MAX_GROUPS = 1024, HC_MAX_LABELS = 4096, HC_MAX_CELL_FACES = 32767 };

#define HC_MAX_MESH_CELLS INT64_C(2000000000)

/// Stored once, as its first cell sees it, so that the two sides agree to the bit.
typedef struct {
    int64_t cells[2]; ///< the second may be HC_WALL, or the first again through a periodic seam
    double area;
    double centroid[HC_AXES]; ///< from the first cell's site
    int16_t image[HC_AXES];   ///< periods to add to the second cell's site
    uint16_t label;
} hc_face;

/// A named set of faces or of cells. Those that are in the same groups share a *label*, and label 0
/// is in none.
typedef struct {
    char *name;
    bool of_cells;
    bool *has_label; ///< for each label
} hc_mesh_group;

/// Starts zeroed, and owns all that it points to.
typedef struct {
    int dim;
    int64_t cell_count, face_count;
    double period[HC_AXES]; ///< 0 along an axis that is not periodic
    double (*sites)[HC_AXES];
    double *volumes;
    uint16_t *cell_labels; ///< NULL if all are 0
    hc_face *faces;
    double (*normals)[HC_AXES]; ///< out of each face's first cell; NULL if that is along its link,
                                ///< or on a wall along the axis (label - 1) / 2 of a box
    int64_t *first_side;        ///< of each cell in `sides`, then their number
    int64_t *sides;             ///< twice the face, plus 1 if the cell is its second
    hc_mesh_group *groups;
    int group_count, label_count;
} hc_mesh;

/// A face as one of its cells sees it. Beyond a wall lies that cell's mirror image.
typedef struct {
    int64_t across; ///< a cell, or HC_WALL
    int label;
    double area, distance;
    double normal[HC_AXES], link[HC_AXES], centroid[HC_AXES];
} hc_side;

/// `side` is a position in `mesh->sides`.
hc_side hc_mesh_side(const hc_mesh *mesh, int64_t side);

/// Its `across` alone.
static inline int64_t hc_mesh_across(const hc_mesh *mesh, int64_t side)
{
    return mesh->faces[mesh->sides[side] / 2].cells[1 - mesh->sides[side] % 2];
}

/// Lists each cell's sides, in the order of the faces.
hc_status hc_mesh_list_sides(hc_mesh *mesh, hc_error *err);

void hc_mesh_free(hc_mesh *mesh);

/// The label of a box's wall. Its groups are "x-", "x+", "y-" and so on, in the order of these.
static inline int hc_wall_label(int axis, int high) { return 1 + 2 * axis + high; }
