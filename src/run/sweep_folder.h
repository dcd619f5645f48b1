// The folder of a sweep: a subfolder for each run, their index and a picture. Every call is
// collective, and does nothing for a folder that was never opened.
#pragma once

#include "halocline/sweep.h"
#include "run/folder.h"
#include "run/sweep_index.h"

/// Starts zeroed.
typedef struct {
    hc_comm *comm;
    const hc_sweep *sweep;
    const hc_options *options;
    hc_folder folder; ///< its path is known on all ranks, and is empty until it is open
    bool goes_on;     ///< with a sweep that it held
    hc_sweep_index index;
    int64_t rows;
    double synced; ///< when
} hc_sweep_folder;

/// `path` may be NULL, for the next free one. `sim` is that of the first run. Fails if it is to go
/// on with a sweep of another problem, as its runs and those to come would not belong together.
hc_status hc_sweep_folder_open(hc_sweep_folder *folder, const char *path, hc_terms terms,
                               hc_sim *sim, hc_error *err);

/// Where in the folder at `parent` the run for `value` goes. Not collective.
hc_status hc_sweep_member(const char *parent, const hc_sweep *sweep, double value, hc_path *path,
                          hc_error *err);

/// Enters a run that has ended well.
hc_status hc_sweep_folder_add(hc_sweep_folder *folder, double value, const hc_sim *sim,
                              hc_error *err);

/// Draws the picture, syncs all files, and names them in `result`.
hc_status hc_sweep_folder_close(hc_sweep_folder *folder, bool with_picture, hc_sweep_result *result,
                                hc_error *err);
