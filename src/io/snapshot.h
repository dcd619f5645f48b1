// Snapshots: one VTKHDF file with every array, and all that is needed to compute them again.
// docs/files.md gives the layout.
#pragma once

#include "comm/comm.h"
#include "io/grid.h"

enum { HC_SNAPSHOT_VERSION = 1 };

typedef struct {
    const hc_grid_arrays *grid;
    const char *model_name, *model_text;
    const hc_named_value *params, *scalars;
    int param_count, scalar_count;
    int64_t step;
    double time, dt;
    /// Gives this rank's piece of array `index`, to last until the next call. Called on all ranks.
    hc_status (*fetch)(void *source, int index, const void **values, hc_error *err);
    void *source;
} hc_snapshot;

/// Fails if an array has a name that the format needs for itself.
hc_status hc_snapshot_check_names(const hc_grid_arrays *grid, hc_error *err);

/// No less than the size of the file. Of a mesh, only rank 0 can tell.
int64_t hc_snapshot_bytes(const hc_snapshot *snapshot);

/// Checks that every rank could write a snapshot at `path`, and leaves nothing there. Collective.
hc_status hc_snapshot_probe(hc_comm *comm, const char *path, hc_error *err);

/// The file appears whole or not at all. Collective.
hc_status hc_snapshot_write(hc_comm *comm, const char *path, const hc_snapshot *snapshot,
                            hc_error *err);
