// A numbered picture for each of a run's snapshots. Not collective.
#pragma once

#include "halocline/results.h"
#include "io/plot_axis.h"

/// Draws into `folder`, which exists. If `range` is NULL, one is chosen that suits all frames.
hc_status hc_frames_draw(const hc_plot_options *options, const hc_range *range, const char *folder,
                         hc_error *err);
