// Writing snapshots: one VTKHDF file with every array, and all that is needed to go on from there.
// docs/files.md gives the layout.
#pragma once

#include "comm/comm.h"
#include "io/checkpoint.h"
#include "io/disk.h"
#include "io/grid.h"

enum { HC_MAX_COMPANIONS = 2 };

typedef struct {
    const hc_grid_arrays *grid;
    const hc_checkpoint *checkpoint;
    /// Shows `visitor` this rank's piece of array `index`, in the order of memory. Collective.
    hc_status (*visit)(void *source, int index, hc_visitor *visitor, void *user, hc_error *err);
    void *source;
    int threads;
    /// NULL, or room for hc_snapshot_staging_bytes(), to be left alone until the writing is
    /// finished. Only for ranks that all share a node, as each then writes without MPI.
    void *staging;
    /// Files of rank 0 that must be on the disk before the snapshot appears; NULL for none.
    const char *companions[HC_MAX_COMPANIONS];
    bool is_expendable; ///< nothing waits for the disk, so it need not outlast a loss of power
} hc_snapshot;

/// Fails if the format needs an array's name for itself.
hc_status hc_snapshot_check_name(const char *name, bool on_mesh, hc_error *err);

/// No less than the size of the file. Of a mesh, only rank 0 can tell.
int64_t hc_snapshot_bytes(const hc_snapshot *snapshot);

/// Those of this rank's pieces of all arrays.
int64_t hc_snapshot_staging_bytes(const hc_grid_arrays *grid);

/// Checks that every rank could write a snapshot at `path`, and leaves nothing there. Collective.
hc_status hc_snapshot_check_writable(hc_comm *comm, const char *path, hc_error *err);

typedef struct hc_snapshot_writer hc_snapshot_writer;

/// Takes the arrays and the checkpoint as they are now, and leaves the rest to a thread. All else
/// that `snapshot` points to must last. `*begun` is NULL after a failure. Collective.
hc_status hc_snapshot_begin(hc_comm *comm, const char *path, const hc_snapshot *snapshot,
                            hc_snapshot_writer **begun, hc_error *err);

/// Whether finishing would have to wait for some rank's thread. Collective.
bool hc_snapshot_is_busy(const hc_snapshot_writer *writer);

/// Makes the file appear whole, or not at all, and frees `writer`. Collective.
hc_status hc_snapshot_finish(hc_snapshot_writer *writer, hc_error *err);

/// Both in turn.
hc_status hc_snapshot_write(hc_comm *comm, const char *path, const hc_snapshot *snapshot,
                            hc_error *err);
