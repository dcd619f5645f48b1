// Receiving what a model's probes record. They record every step, so the values are handed over in
// batches as the simulation advances, and are not kept.
#ifndef HALOCLINE_PROBES_H
#define HALOCLINE_PROBES_H

#include <stdint.h>

#include "halocline/error.h"
#include "halocline/sim.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The records of consecutive steps. Row 0 of a run is that of its first step.
typedef struct hc_probe_rows {
    int64_t first, count;
    const double *times;         ///< `t` during each step, which is the time at its start
    const double *const *values; ///< for each of the info's probes: [row][point][component]
} hc_probe_rows;

/// Called on every rank with the same rows, which last until it returns. It must not call the
/// simulation. A failure on any rank fails the steps on all.
typedef hc_status hc_probe_listener(const hc_probe_rows *rows, void *user, hc_error *err);

/// Has `listener` called at least once in each hc_sim_advance() that takes a step and succeeds, so
/// that it has seen every step by then. NULL ends that.
void hc_sim_listen(hc_sim *sim, hc_probe_listener *listener, void *user);

#ifdef __cplusplus
}
#endif

#endif
