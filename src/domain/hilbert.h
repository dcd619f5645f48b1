// The order of points along a Hilbert curve, on which cells that are near in space are near.
#pragma once

#include "base/box.h"
#include "base/error.h"

/// Fills `order` with the numbers of `count` points, in the order in which the curve meets them.
hc_status hc_hilbert_order(int dim, const double (*points)[HC_AXES], int64_t count, int64_t *order,
                           hc_error *err);
