// Named arrays on a uniform grid or an unstructured one, as the output files describe them.
#pragma once

#include "halocline/sim.h"
#include "io/mesh_layout.h"
#include "io/piece.h"

typedef struct {
    hc_piece piece; ///< this rank's cells, with no components
    double origin[HC_AXES], spacing[HC_AXES];
    /// NULL if the grid is uniform. Otherwise `piece` is a row of all cells, which rank 0 holds.
    const hc_mesh_layout *mesh;
    hc_box sides; ///< of the mesh: the row that stands in for that one in an array at faces
    const hc_quantity *arrays;
    int array_count;
} hc_grid_arrays;

/// This rank's piece of array `index`. It borrows from `grid`.
static inline hc_piece hc_grid_piece(const hc_grid_arrays *grid, int index)
{
    hc_piece piece = grid->piece;
    piece.components = grid->arrays[index].is_tuple ? grid->arrays[index].components : 0;
    if (grid->mesh) piece.mesh_items = grid->arrays[index].at_faces ? "sides" : "cells";
    if (grid->arrays[index].at_faces) {
        piece.size[0] = grid->sides.hi[0];
        piece.boxes = &grid->sides;
    }
    return piece;
}

/// Viewers want a spacing along all three axes. Those that the grid lacks get that of x.
static inline double hc_grid_spacing(const hc_grid_arrays *grid, int axis)
{
    return grid->spacing[axis < grid->piece.dim ? axis : 0];
}

static inline double hc_grid_origin(const hc_grid_arrays *grid, int axis)
{
    return axis < grid->piece.dim ? grid->origin[axis] : 0;
}
