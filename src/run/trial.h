// One run of a benchmark: how long it took, and whether it ended as the first one did.
#pragma once

#include "halocline/bench.h"

/// How a run ended. Starts zeroed.
typedef struct {
    int64_t steps;
    uint64_t *checksums;
    double *monitors;
} hc_answer;

/// What the runs so far have shown. Starts zeroed.
typedef struct {
    hc_timing best;
    char difference[sizeof(hc_bench_row){0}.difference];
} hc_trial;

/// Takes `sim` to the end of its run and adds that to `trial`. Collective.
/// An `answer` is filled if it is empty, and otherwise compared; only rank 0's is used. It may be
/// NULL, on all ranks. `most_steps` is as in hc_run_options.
hc_status hc_trial_run(hc_trial *trial, hc_sim *sim, int64_t most_steps, hc_answer *answer,
                       hc_error *err);

void hc_answer_free(hc_answer *answer);

static inline int hc_workers(const hc_sim_info *info)
{
    return info->placement_count > info->ranks ? info->placement_count : info->ranks;
}
