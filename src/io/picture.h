// summary.png: one array beside the probes and the history of the monitors. Not collective.
#pragma once

#include "io/curve.h"
#include "io/grid.h"
#include "io/mesh_view.h"
#include "io/plot_axis.h"
#include "io/thumbnail.h"
#include "io/traces.h"

#define HC_PICTURE_NAME "summary.png"

/// The most that are drawn.
enum { HC_PICTURE_MONITORS = 8, HC_PICTURE_COMPONENTS = 6 };

/// Each component of a monitor against time.
typedef struct {
    hc_curve curves[HC_PICTURE_COMPONENTS];
} hc_history;

typedef struct {
    const char *title;
    int64_t step;
    double time;
    const hc_grid_arrays *grid; ///< NULL if there is no state to show, and so no step or time
    int array;                  ///< which of the grid's is shown
    const hc_slices *slices;    ///< of that array on a uniform grid, or NULL
    const hc_mesh_view *view;   ///< of that array on a mesh, or NULL
    int monitor_count;
    const hc_quantity *monitors;
    const hc_history *histories; ///< of the monitors that are drawn
    bool has_time;               ///< false if time only counts the steps
    const char *probes_path;     ///< a finished probes.h5, or NULL
    const char *probe;           ///< the only one of them to draw, or NULL
    const hc_range *range;       ///< of the array, or without one of the probes; or NULL
    const hc_scan *scan;         ///< of a sweep, whose histories run over its values; or NULL
} hc_picture;

static inline bool hc_picture_has_array(const hc_picture *picture)
{
    return picture->slices || picture->view;
}

/// Fails in a build without cairo, as hc_picture_write() would.
hc_status hc_picture_check_support(hc_error *err);

/// The file appears whole or not at all.
hc_status hc_picture_write(const char *path, const hc_picture *picture, hc_error *err);
