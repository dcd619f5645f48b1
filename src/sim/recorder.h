// The rows that probes fill, one for each step, until they are handed over.
//
// Samplers store straight into the host's memory, so recording neither copies nor waits.
#pragma once

#include "halocline/probes.h"
#include "sim/lookups.h"

/// Starts zeroed, and stays so if the model has no probes.
typedef struct {
    double *samples;  ///< [row][width], pinned
    int64_t *offsets; ///< in a row: of each of the step's records, and then the width
    int rows, capacity;
    int worked_out; ///< how many of the rows have their values
    double *times;
    double **values; ///< for each probe, as a listener gets them
} hc_recorder;

hc_status hc_recorder_init(hc_recorder *recorder, hc_setup *setup, hc_error *err);
void hc_recorder_free(hc_recorder *recorder, const hc_setup *setup);

/// The memory that it takes on the host.
double hc_recorder_bytes(const hc_setup *setup);

/// Where a record of the step that is `ahead` of the next goes.
double *hc_recorder_place(const hc_recorder *recorder, const hc_model *model, int channel,
                          int ahead);

/// Counts the rows of steps that have been queued, from `start` on.
void hc_recorder_count(hc_recorder *recorder, hc_moment start, int steps);

/// Forgets all samples, as is needed once points have moved.
void hc_recorder_clear(hc_recorder *recorder, const hc_model *model);

/// Works out the values of the first `rows`, which the device must be done with. Collective.
void hc_recorder_work_out(hc_recorder *recorder, const hc_setup *setup, const hc_lookups *lookups,
                          int rows);

/// Gives all rows, which must have been worked out and end at `step`, and starts afresh.
hc_probe_rows hc_recorder_take(hc_recorder *recorder, const hc_setup *setup, int64_t step);
