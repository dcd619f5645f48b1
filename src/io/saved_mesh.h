// The cells of a snapshot's mesh, read back so that they can be drawn. Not collective.
#pragma once

#include "io/saved.h"

/// Checks every index and point. The caller frees `shapes`, even after a failure.
hc_status hc_saved_shapes(const hc_saved *saved, hc_shapes *shapes, hc_error *err);

/// Where each cell's sides start in `array`, which is at faces. The caller frees them likewise.
hc_status hc_saved_first_sides(const hc_saved *saved, const hc_saved_array *array,
                               int64_t **first_side, hc_error *err);
