// Heat maps of a mesh's cells.
#pragma once

#ifdef HC_HAVE_CAIRO

#include "io/mesh_view.h"
#include "io/plot_maps.h"

hc_atlas hc_mesh_atlas(const hc_mesh_view *view);

/// False if there is no memory for the images.
bool hc_draw_mesh_maps(cairo_t *cairo, const hc_map_layout *layout, const hc_mesh_view *view,
                       const char *name);

#endif
