// Heat maps of a grid's slices.
#pragma once

#ifdef HC_HAVE_CAIRO

#include "io/grid.h"
#include "io/plot_maps.h"

hc_atlas hc_grid_atlas(const hc_grid_arrays *grid, const hc_slices *slices);

/// False if there is no memory for the images.
bool hc_draw_grid_maps(cairo_t *cairo, const hc_map_layout *layout, const hc_grid_arrays *grid,
                       const hc_slices *slices, const char *name);

#endif
