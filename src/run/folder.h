// The folder that a run writes into. Only rank 0 makes these calls.
#pragma once

#include <dirent.h>

#include "io/disk.h"

/// Starts zeroed.
typedef struct {
    hc_path path;
    DIR *listing; ///< also holds the lock that keeps other runs out
    bool created;
    int64_t old_bytes; ///< in the files of an earlier run
} hc_folder;

/// As in "step-000001000.vtkhdf".
hc_short_text hc_snapshot_name(int64_t step);

/// Makes the folder `path` with its parents, or if that is NULL the first free runs/NAME-001.
/// One that exists must be empty unless `overwrite`. Removes nothing.
hc_status hc_folder_claim(hc_folder *folder, const char *path, const char *name, bool overwrite,
                          hc_error *err);

/// Fails if clearing the folder would remove the file at `input`.
hc_status hc_folder_check_spares(hc_folder *folder, const char *input, hc_error *err);

/// Fails if the disk is known to lack room for `count` snapshots, once the folder is cleared.
hc_status hc_folder_check_room(const hc_folder *folder, int64_t count, int64_t bytes_each,
                               hc_error *err);

/// Removes the files of an earlier run, and no others.
hc_status hc_folder_clear(hc_folder *folder, hc_error *err);

/// Removes the folder if it was made for this run and is still empty. Accepts one never claimed.
void hc_folder_release(hc_folder *folder);
