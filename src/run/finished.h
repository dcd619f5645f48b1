// Finding the files of a run that has been made. Not collective.
#pragma once

#include "io/archive.h"
#include "io/saved.h"

bool hc_is_folder(const char *path);

/// Whether `folder` has an entry `name`, whose path it gives.
bool hc_folder_has(const char *folder, const char *name, hc_path *path);

typedef struct {
    const char *folder;
    hc_arena arena;
    hc_numbers steps; ///< rising
} hc_snapshot_list;

/// Fails if there are none. The caller frees `list->arena`, even after a failure.
hc_status hc_require_snapshots(const char *folder, hc_snapshot_list *list, hc_error *err);

/// These are hc_saved_survey() of one in a list, and of a file or a folder's last snapshot.
hc_status hc_survey_listed(const hc_snapshot_list *list, int index, hc_saved *saved, hc_error *err);
hc_status hc_survey_last(const char *path, hc_saved *saved, hc_error *err);
