// Named arrays on a uniform grid, as the output files describe them.
#pragma once

#include "io/piece.h"

typedef struct {
    hc_piece piece; ///< this rank's part of each array
    double origin[HC_AXES], spacing[HC_AXES];
    const char *const *names;
    int array_count;
} hc_grid_arrays;

/// Viewers want a spacing along all three axes. Those that the grid lacks get that of x.
static inline double hc_grid_spacing(const hc_grid_arrays *grid, int axis)
{
    return grid->spacing[axis < grid->piece.dim ? axis : 0];
}

static inline double hc_grid_origin(const hc_grid_arrays *grid, int axis)
{
    return axis < grid->piece.dim ? grid->origin[axis] : 0;
}
