// What a model asks of a mesh, what it must know of one, and what it can read of its geometry.
#pragma once

#include "base/box.h"

/// In the order of the words that name them.
typedef enum {
    HC_MESH_LATTICE,
    HC_MESH_JITTERED,
    HC_MESH_RANDOM,
    HC_MESH_FILE,
} hc_mesh_origin;

typedef struct {
    hc_mesh_origin origin;
    const char *path;
    const char *text; ///< of a bundled file; NULL if it is to be read from `path`
    int dim;          ///< of the box; 0 if the model gives none
    double corner[HC_AXES], length[HC_AXES];
    bool periodic[HC_AXES];
    int64_t size[HC_AXES]; ///< of generated sites, with their jitter and seed
    double jitter;
    uint64_t seed;
} hc_mesh_request;

typedef struct {
    const char *name;
    bool of_cells;
    const bool *has_label;
} hc_named_group;

/// Faces that are in the same groups share a label, and label 0 is in none.
typedef struct {
    const char *name; ///< for messages
    int dim;
    int64_t cells;
    double volume;
    int label_count, group_count;
    const hc_named_group *groups;
    const bool *is_wall; ///< for each label, whether a face on the boundary has it
    bool has_walls;
} hc_mesh_outline;

/// The slot of an HC_OP_GEOMETRY. Its `state` is an axis or a group.
typedef enum {
    HC_CELL_NUMBER,
    HC_SITE,
    HC_VOLUME,
    HC_CELL_GROUP,
    HC_OF_NEIGHBOUR, ///< added to one of the above: of the cell across a face
    HC_AREA = 2 * HC_OF_NEIGHBOUR,
    HC_DISTANCE,
    HC_NORMAL,
    HC_LINK,
    HC_CENTROID,
    HC_ON_WALL,
    HC_FACE_GROUP,
} hc_geometry;
