// Heat maps of an array's slices, to one scale and with one colour bar.
#pragma once

#ifdef HC_HAVE_CAIRO

#include "io/grid.h"
#include "io/plot_canvas.h"
#include "io/thumbnail.h"

typedef struct {
    hc_rect frames[HC_AXES]; ///< of each slice
    hc_rect bar;
    hc_rect bounds; ///< of them all, with their labels
    double scale;   ///< the pixels along the grid's longest axis
    bool is_folded; ///< three slices lie in two rows, and share the labels of their common axes
    bool is_to_scale;
} hc_map_layout;

/// The largest maps that fit, in the middle of `area`.
hc_map_layout hc_lay_out_maps(hc_rect area, const hc_grid_arrays *grid, const hc_slices *slices);

/// False if there is no memory for the images.
bool hc_draw_maps(cairo_t *cairo, const hc_map_layout *layout, const hc_grid_arrays *grid,
                  const hc_slices *slices, const char *name);

#endif
