// Finding the snapshots that runs have left, and telling the whole from the damaged.
#pragma once

#include "base/arena.h"
#include "comm/comm.h"
#include "io/disk.h"

/// Where runs go that are given no folder.
#define HC_RUNS_FOLDER "runs"

/// A snapshot without arrays, which records how a run was started or resumed until its next one.
#define HC_START_NAME "run.start"

/// Of a sweep. Has the heading folder,NAME,MONITORS... and a row for each run, with its last
/// monitors.
#define HC_SWEEP_INDEX_NAME "sweep.csv"

/// What all of its runs share.
#define HC_SWEEP_OPTIONS_NAME "sweep.options"

/// As in "step-000001000.vtkhdf".
hc_short_text hc_snapshot_name(int64_t step);

/// What follows such a name at the start of `name`, and its `*step`; or NULL.
const char *hc_after_snapshot_name(const char *name, int64_t *step);

/// As in "runs/heat-001".
hc_path hc_numbered_run(const char *model, int64_t number);

typedef HC_LIST(int64_t) hc_numbers;

/// The numbers of the model's runs, rising. Not collective, nor is the next.
hc_status hc_list_runs(const char *model, hc_arena *arena, hc_numbers *numbers, hc_error *err);

/// The steps of the snapshots in `folder`, rising; none if it does not exist.
hc_status hc_list_snapshots(const char *folder, hc_arena *arena, hc_numbers *steps, hc_error *err);

/// Whether the file is a snapshot of `step`, with every byte as it was written. Fails if it cannot
/// be read, or has a newer format than ours. Collective.
hc_status hc_snapshot_verify(hc_comm *comm, const char *path, int64_t step, bool *is_whole,
                             hc_error *err);

/// The steps of the last snapshot in `folder` that is `*whole`, and of the `*latest` of all; or -1.
/// Collective.
hc_status hc_find_whole_snapshot(hc_comm *comm, const char *folder, int64_t *whole, int64_t *latest,
                                 hc_error *err);
