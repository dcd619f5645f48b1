// Running a circuit: a loop whose reductions and scalars stay on the device.
#pragma once

#include "plan/circuit.h"
#include "sim/program.h"

/// Starts zeroed.
typedef struct {
    hc_circuit circuit; ///< without passes if the host runs this loop
    const hc_kernel *tally;
    double *values; ///< pinned
    void *card_values[HC_MAX_CARDS];
    void *all_totals[HC_MAX_CARDS]; ///< a pass's, from every share
    hc_exchange **gatherings;       ///< for each leg, what fills those; NULL with one share
    hc_pool *pool;                  ///< as the loop began
} hc_device_loop;

/// Whether loops gain by running so.
bool hc_runs_loops_itself(const hc_setup *setup);

/// Allocates what a loop with a circuit needs. Collective.
hc_status hc_loop_load(hc_device_loop *loop, const hc_script *script, hc_storage *storage,
                       hc_error *err);
void hc_loop_free(hc_device_loop *loop, const hc_setup *setup);

/// Runs on from a test that has failed, until the device halts at the action `*halted`. If that is
/// a pass, it has run, and otherwise it has not. Collective.
hc_status hc_loop_run(hc_device_loop *loop, const hc_script *script, hc_program *programs,
                      hc_storage *storage, double *registers, hc_moment now, int *halted,
                      hc_error *err);
