// The picture of a sweep: its monitors against the parameter, and its runs' traces side by side.
#pragma once

#include "io/plot_axis.h"

/// Draws the sweep in `folder` into the file `path`. `probe` names the only probe to draw, and
/// `range` gives its colours; either may be NULL. Not collective.
hc_status hc_sweep_draw(const char *folder, const char *probe, const hc_range *range,
                        const char *path, hc_error *err);
