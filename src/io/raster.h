// Which cell of a mesh lies under each of a fine lattice of samples, in one plane of a view.
#pragma once

#include "io/mesh_view.h"

enum { HC_NO_CELL = -1 };

/// The caller sets the members down to `samples`, and zeroes the rest.
typedef struct {
    int axes[2]; ///< the one that runs across, and the one that runs up
    int64_t samples[2];
    int32_t *cells;  ///< for each sample, row by row; HC_NO_CELL in holes and outside
    float *areas;    ///< for each cell in the plane, how many samples it covers
    double min, max; ///< of the finite values in the plane, even of cells between the samples
} hc_raster;

/// The caller frees `raster`, even after a failure.
hc_status hc_raster_fill(hc_raster *raster, const hc_mesh_view *view, hc_error *err);

void hc_raster_free(hc_raster *raster);
