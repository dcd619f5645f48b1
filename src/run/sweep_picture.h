// The picture of a sweep: its monitors against the parameter, and its runs' traces side by side.
#pragma once

#include "io/plot_axis.h"

/// Has the heading folder,NAME,MONITORS... and a row for each run, with its last monitors.
#define HC_SWEEP_INDEX_NAME "sweep.csv"

/// The options that all of its runs share, as one line.
#define HC_SWEEP_OPTIONS_NAME "sweep.options"

/// Draws the sweep in `folder` into the file `path`. `probe` names the only probe to draw, and
/// `range` gives its colours; either may be NULL. Not collective.
hc_status hc_sweep_draw(const char *folder, const char *probe, const hc_range *range,
                        const char *path, hc_error *err);
