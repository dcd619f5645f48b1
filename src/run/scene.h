// One field of a snapshot, read back as far as a picture needs it. Not collective.
#pragma once

#include "halocline/results.h"
#include "io/picture.h"

/// Starts zeroed, and must then stay in place.
typedef struct {
    hc_quantity quantity; ///< what is shown: an array, or one of its components
    hc_grid_arrays grid;
    hc_slices slices;

    hc_shapes shapes;
    hc_mesh_layout mesh;
    hc_mesh_view view;
} hc_scene;

/// Later calls, for other snapshots of the same run, keep the field, the mesh and its cuts.
hc_status hc_scene_read(hc_scene *scene, const hc_saved *snapshot, const hc_plot_options *options,
                        hc_error *err);

/// With nothing but the field. It borrows from both.
hc_picture hc_scene_picture(const hc_scene *scene, const hc_saved *snapshot);

void hc_scene_free(hc_scene *scene);
