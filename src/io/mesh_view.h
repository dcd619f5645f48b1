// What a picture shows of an array on a mesh: all cells in 2D, and in 3D a cut across
// each axis. For the rank that holds the mesh.
#pragma once

#include "io/grid.h"

typedef struct {
    const hc_shapes *shapes;
    double lo[HC_AXES], hi[HC_AXES]; ///< around all cells
    double position[HC_AXES];        ///< of the cut across each axis
    double level[HC_AXES];           ///< where it is really made: a hair above that
    unsigned normals;                ///< a bit for each axis that a map lies across
    double *shown;                   ///< the value of each cell
    uint8_t *cuts; ///< for each cell, a bit for each axis whose cut meets it; NULL in 2D
} hc_mesh_view;

/// `values` are those of the grid's array `index`. A tuple counts as its length, and an array at
/// faces as its mean over each cell's sides. The caller frees `view`, even after a failure.
hc_status hc_mesh_view_create(const hc_grid_arrays *grid, int index, const void *values,
                              hc_mesh_view *view, hc_error *err);

/// Shows other values of the same kind, in the same cuts.
void hc_mesh_view_show(hc_mesh_view *view, const hc_grid_arrays *grid, int index,
                       const void *values);

/// Keeps only the cut across `axis`, and moves it to `position`. For a 3D mesh.
hc_status hc_mesh_view_cut(hc_mesh_view *view, int axis, double position, hc_error *err);

void hc_mesh_view_free(hc_mesh_view *view);
