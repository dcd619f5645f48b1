// A script made ready to run, and the running of it.
#pragma once

#include "sim/loop.h"

/// Starts zeroed.
typedef struct {
    hc_script script;
    hc_program *programs;  ///< for each action; zeroed unless it is a pass
    hc_device_loop *loops; ///< likewise, unless it is a test
    double *values;        ///< work space for the uniforms of any action
    hc_bounds *bounds;
    bool is_step, loaded;
} hc_job;

/// Cuts the task into passes and chooses their kernels. Collective.
hc_status hc_job_plan(hc_job *job, hc_setup *setup, hc_task task, hc_error *err);

/// Compiles a planned job's kernels, side by side, and sets up the rest. Collective.
hc_status hc_job_load(hc_job *job, hc_storage *storage, hc_error *err);

void hc_job_free(hc_job *job, const hc_setup *setup);

/// The uniform state, and what reductions leave.
typedef struct {
    double values[HC_MAX_REGISTERS];
    hc_bounds bounds[HC_MAX_REGISTERS];
    hc_error suspect; ///< a blow-up that the last job met on its way, which may explain a failure
} hc_registers;

/// Runs the script. It may return before the device is done. If a watch is not clear, `*taken_back`
/// is set and nothing has changed; after a failure, the fields may have no values. Collective.
hc_status hc_job_run(hc_job *job, hc_storage *storage, hc_registers *registers, hc_moment now,
                     bool *taken_back, hc_error *err);
