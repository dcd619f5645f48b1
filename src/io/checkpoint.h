// What a snapshot holds besides arrays, so that a run can go on from it: named numbers and texts.
// docs/files.md lists them. Not collective.
#pragma once

#include "io/h5.h"
#include "io/values.h"

#define HC_CHECKPOINT_GROUP "checkpoint"
#define HC_SEAL_NAME "checksum"

/// Readers pass over names that they do not know, so only a change of meaning needs a new one.
enum { HC_SNAPSHOT_VERSION = 1 };

/// Refuses the file at `path` if its `version` is newer than that.
hc_status hc_check_snapshot_version(const char *path, int64_t version, hc_error *err);

typedef struct {
    int64_t step;
    double time, dt;
    hc_values facts;     ///< the model, its size, the clock
    hc_values libraries; ///< the text of each file that the model uses
    hc_values params, scalars;
    hc_values monitors; ///< those that the step takes
    hc_values kept;     ///< 1 for each field and scalar that the parameters no longer decide
    hc_values options, settings, loads; ///< as the run was given them
    /// Of each setting that a program has changed since the top-level statements ran, the number
    /// that they had, or NaN if the model gave it.
    hc_values first;
    hc_values inputs; ///< the path of each file that it read, by its checksum
} hc_checkpoint;

/// No less than it adds to a file.
int64_t hc_checkpoint_bytes(const hc_checkpoint *checkpoint);

void hc_checkpoint_add(hc_h5 *h5, hid_t file, const hc_checkpoint *checkpoint);

/// Reads that of a snapshot into `arena`. It follows no link to another file.
hc_status hc_checkpoint_read(const char *path, hc_arena *arena, hc_checkpoint *checkpoint,
                             hc_error *err);

/// What can be learnt of a snapshot at a glance.
typedef struct {
    int64_t version; ///< 0 if not even that can
    int64_t step;
    double time;
    uint64_t seal; ///< the checksum of the file, with zeros in place of this
    int64_t seal_offset;
} hc_snapshot_label;

/// Returns whether all of it could be read.
bool hc_checkpoint_read_label(const char *path, hc_snapshot_label *label);
