// A mesh of squares or cubes, x fastest, as a simulation would present it.
#pragma once

#include "io/grid.h"

/// Must stay in place, as it points into itself.
typedef struct {
    hc_shapes shapes;
    hc_mesh_layout mesh;
    hc_box cells;
    hc_grid_arrays grid; ///< of doubles, and with no arrays yet
} lattice;

/// `side` cells along each axis of a box from 0 to 1. They share no points, and those are off by
/// rounding errors. Only a rank that `holds` the mesh gets its arrays.
void lattice_create(lattice *l, hc_cell_shape kind, int64_t side, bool holds);

void lattice_free(lattice *l);
