// The two files that present a folder's snapshots as an animation: a ParaView series index, and
// XDMF for versions of ParaView that cannot read VTKHDF. Not collective.
#pragma once

#include "io/xdmf.h"

#define HC_SERIES_NAME "run.vtkhdf.series"

/// Starts zeroed.
typedef struct {
    hc_journal index;
    hc_xdmf xdmf;
} hc_series;

/// Adds the snapshot `name`, which is in `folder`. The first call creates the files.
hc_status hc_series_add(hc_series *series, const char *folder, const char *name, double time,
                        const hc_grid_arrays *grid, hc_error *err);

hc_status hc_series_close(hc_series *series, hc_error *err);
