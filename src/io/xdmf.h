// XDMF that points into a folder's snapshots. Not collective.
#pragma once

#include "io/disk.h"
#include "io/grid.h"

#define HC_XDMF_NAME "run.xmf"
#define HC_XDMF_CELLS_NAME "run.xmf.cells"

/// Starts zeroed.
typedef struct {
    hc_journal journal;
} hc_xdmf;

/// Adds the snapshot `name`, which is in `folder`. The first call creates the files.
hc_status hc_xdmf_add(hc_xdmf *xdmf, const char *folder, const char *name, double time,
                      const hc_grid_arrays *grid, hc_error *err);
