// The insides of a run's output. Rank 0 keeps the folder and writes the small files; all ranks
// write snapshots and reduce the picture.
#pragma once

#include "io/grid.h"
#include "io/monitor_table.h"
#include "io/monitors.h"
#include "io/probe_stream.h"
#include "io/series.h"
#include "io/snapshot.h"
#include "run/folder.h"
#include "run/output.h"
#include "sim/contents.h"

struct hc_output {
    hc_sim *sim;
    const hc_sim_info *info;
    const hc_sim_state *state;
    const hc_schedule *schedule;
    hc_comm *comm;
    bool leads, is_repeatable;
    hc_run_result *result;
    hc_grid_arrays grid;

    int64_t saved_step;         ///< of the latest snapshot, which may be on its way; or -1
    double saved_time;          ///< likewise
    hc_snapshot_writer *writer; ///< of that one, until it is collected
    bool has_saved;             ///< one has appeared since the folder was opened
    void *staging;

    // The rest is used on rank 0 alone.
    hc_folder folder;
    hc_text notes;
    hc_journal monitors;
    int64_t reported_step; ///< of the last row, or -1
    hc_series series;
    hc_probe_stream *probes;
    hc_history histories[HC_PICTURE_MONITORS];
};

static inline hc_probe_set hc_output_probes(const hc_sim_info *info)
{
    return (hc_probe_set){info->probes, info->probe_count, info->dim};
}

/// Agrees on `status`, which says how writing `name` went, and if well enters its path in `*entry`.
hc_status hc_output_enter(hc_output *output, hc_status status, const char *name, char **entry,
                          hc_error *err);

/// What a snapshot would take now, on rank 0. Collective.
hc_status hc_output_measure(hc_output *output, int64_t *bytes, hc_error *err);

/// Writes the record of how this run was started. Collective.
hc_status hc_output_record_start(hc_output *output, bool has_snapshot, hc_error *err);

// On rank 0, in a folder that it has claimed.

/// Fails if the folder is no longer as the simulation found it.
hc_status hc_output_check_unchanged(const hc_output *output, const hc_resumption *found,
                                    hc_error *err);

/// Takes the files back to the step at which the simulation stands, and opens the text files.
hc_status hc_output_rewind(hc_output *output, const hc_resumption *found, hc_error *err);

/// Goes on with any probes in the folder.
hc_status hc_output_open_probes(hc_output *output, hc_error *err);

/// Whether syncing is left to the caller, as it would take longer than all the steps so far.
static inline bool hc_output_defers_sync(const hc_output *output)
{
    return output->is_repeatable && !hc_comm_any(output->comm, output->state->seconds > 1);
}

/// Whether the simulation has been altered at a step that has its snapshot, and is the last.
static inline bool hc_output_skips_changes(const hc_output *output)
{
    return hc_sim_is_altered(output->sim) && output->saved_step == output->state->step &&
           hc_schedule_has_ended(output->schedule);
}
