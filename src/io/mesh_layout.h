// An unstructured mesh, as the output files describe it.
#pragma once

#include "mesh/shapes.h"

/// Cells are in the order of the input. Each cell's sides follow those of the cell before it.
typedef struct {
    int dim;
    int64_t cell_count, side_count;

    // The rest is borrowed, and on rank 0 alone.
    const hc_shapes *shapes;
    const double (*sites)[HC_AXES];
    const double *volumes;
    // These two are NULL unless some array is at faces.
    const int64_t *first_side; ///< of each cell, then their number
    const int64_t *across;     ///< the cell across each side, or -1 at a wall
} hc_mesh_layout;
