// The folder that a run writes into. Only rank 0 makes these calls.
#pragma once

#include <dirent.h>

#include "halocline/sim.h"
#include "io/archive.h"

/// Starts zeroed.
typedef struct {
    hc_path path;
    DIR *listing; ///< also holds the lock that keeps other runs out
    bool created;
    int64_t old_bytes; ///< in an earlier run's files that are to go
} hc_folder;

/// On which a folder that exists is taken.
typedef enum { HC_IF_EMPTY, HC_IF_NO_RESULTS, HC_OVERWRITE, HC_GO_ON } hc_terms;

/// Makes the folder `path` with its parents, or if that is NULL the first free runs/NAME-001.
/// Removes nothing.
hc_status hc_folder_claim(hc_folder *folder, const char *path, const char *name, hc_terms terms,
                          hc_error *err);

/// Fails if clearing the folder would remove a file that the run reads or loads.
hc_status hc_folder_check_spares(hc_folder *folder, const hc_sim_info *info, const hc_load *loads,
                                 int load_count, hc_error *err);

/// Fails if the disk is known to lack room for `count` snapshots of `bytes` in all and for the
/// probes, once the folder is cleared.
hc_status hc_folder_check_room(const hc_folder *folder, int64_t count, double bytes,
                               double probe_bytes, hc_error *err);

/// Each includes those before it. Derived files are those that a resumed run makes anew.
typedef enum { HC_DRAFTS, HC_DERIVED_FILES, HC_ALL_FILES, HC_FOREIGN_FILES } hc_files;

/// Removes those files of an earlier run, and no others.
hc_status hc_folder_clear(hc_folder *folder, hc_files files, hc_error *err);

/// Renames a file to NAME.SUFFIX, with a number if that is taken. `*aside` is the new name, or
/// empty if there was no such file.
hc_status hc_folder_set_aside(const hc_folder *folder, const char *name, const char *suffix,
                              hc_path *aside, hc_error *err);

/// Removes the folder if it was made for this run and is still empty. Accepts one never claimed.
void hc_folder_release(hc_folder *folder);
