// The files of one run. Every call is collective, and fails on all ranks or on none.
#pragma once

#include "halocline/run.h"
#include "io/grid.h"

typedef struct hc_output hc_output;

/// The simulation's arrays, as src/io knows them. Not collective.
hc_grid_arrays hc_output_grid(const hc_sim *sim);

/// Readies the folder, having checked all that can be known before stepping, such as the room for
/// `snapshot_count` snapshots. Files are entered in `result`, which must outlive `*opened`, as they
/// appear. The caller closes `*opened` even on failure.
hc_status hc_output_open(hc_sim *sim, const hc_run_options *options, int64_t snapshot_count,
                         hc_run_result *result, hc_output **opened, hc_error *err);

/// Records the monitors as they stand.
hc_status hc_output_report(hc_output *output, hc_error *err);

hc_status hc_output_snapshot(hc_output *output, hc_error *err);

/// Draws the picture, if the library was built with cairo.
hc_status hc_output_picture(hc_output *output, hc_error *err);

/// Returns `status` if that is a failure, and otherwise how closing went. Accepts NULL.
hc_status hc_output_close(hc_output *output, hc_status status, hc_error *err);
