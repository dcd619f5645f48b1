// The files of one run. Every call is collective, and fails on all ranks or on none.
#pragma once

#include "halocline/run.h"
#include "run/schedule.h"

typedef struct hc_output hc_output;

/// Readies the folder, having checked all that can be known before stepping, such as the room for
/// the snapshots. Files are entered in `result` as they appear. That and `schedule` must outlive
/// `*opened`, which the caller closes even on failure. `resumption` may be NULL.
hc_status hc_output_open(hc_sim *sim, const hc_run_options *options,
                         const hc_resumption *resumption, const hc_schedule *schedule,
                         hc_run_result *result, hc_output **opened, hc_error *err);

/// Records the monitors as they stand, unless the folder has them.
hc_status hc_output_report(hc_output *output, hc_error *err);

/// Takes a snapshot, unless the folder has one of this step. The one before must have been
/// collected. It may hold a copy of the arrays, so that the steps to come need not wait for it.
hc_status hc_output_snapshot(hc_output *output, hc_error *err);

/// The same, with no copy.
hc_status hc_output_last_snapshot(hc_output *output, hc_error *err);

/// Makes the snapshot that was last taken appear, if it is on the disk or if we are to `wait`.
hc_status hc_output_collect(hc_output *output, bool wait, hc_error *err);

/// Makes the probes' file appear, if there are any.
hc_status hc_output_close_probes(hc_output *output, hc_error *err);

/// Draws the picture, if the library was built with cairo.
hc_status hc_output_draw(hc_output *output, hc_error *err);

/// Saves what can be after a failure. Returns `status` if that is one, and otherwise how closing
/// went. Accepts NULL.
hc_status hc_output_close(hc_output *output, hc_status status, hc_error *err);
