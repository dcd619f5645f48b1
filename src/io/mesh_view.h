// What a picture shows of an array on a mesh: all cells in 2D, and in 3D their cuts through the
// middle. For the rank that holds the mesh.
#pragma once

#include "io/grid.h"

typedef struct {
    const hc_shapes *shapes;
    double lo[HC_AXES], hi[HC_AXES]; ///< around all cells
    double middle[HC_AXES];
    double level[HC_AXES]; ///< of the cut across each axis: a hair above the middle
    double *shown;         ///< the value of each cell
    uint8_t *cuts;         ///< for each cell, a bit for each axis whose cut meets it; NULL in 2D
} hc_mesh_view;

/// `values` are those of the grid's array `index`. A tuple counts as its length, and an array at
/// faces as its mean over each cell's sides. The caller frees `view`, even after a failure.
hc_status hc_mesh_view_create(const hc_grid_arrays *grid, int index, const void *values,
                              hc_mesh_view *view, hc_error *err);

void hc_mesh_view_free(hc_mesh_view *view);
