// A sweep: one model, run for each of several values of a parameter.
#ifndef HALOCLINE_SWEEP_H
#define HALOCLINE_SWEEP_H

#include <stdbool.h>
#include <stdint.h>

#include "halocline/run.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { HC_MAX_SWEEP_VALUES = 100000 };

typedef struct hc_sweep {
    const char *name; ///< of the parameter
    const double *values;
    int64_t count;
} hc_sweep;

/// Reads NAME=FIRST:STEP:LAST. Each value is the double that its decimal digits would give, and
/// LAST is among them if a step comes within 1e-9 of a step of it.
/// After a success the caller passes `sweep` to hc_sweep_free().
hc_status hc_sweep_parse(const char *text, hc_sweep *sweep, hc_error *err);

/// Frees what hc_sweep_parse() made, and zeroes `sweep`. Accepts a zeroed one.
void hc_sweep_free(hc_sweep *sweep);

/// How the run for one value went. Valid only during the call that is given it.
typedef struct hc_sweep_outcome {
    int64_t index;
    double value;
    const hc_sim *sim; ///< NULL after a failure
    const hc_run_result *result;
    const hc_error *failure; ///< or NULL
} hc_sweep_outcome;

typedef struct hc_sweep_options {
    /// For each run. Its `output` is the sweep's folder, and each run gets NAME=VALUE in that.
    hc_run_options run;
    void (*report)(const hc_sweep_outcome *outcome, void *user); ///< given `run.user`; or NULL
} hc_sweep_options;

/// A path is NULL if there is no such file.
typedef struct hc_sweep_result {
    char *folder, *index, *picture;
    int64_t finished, failed;
    bool interrupted;
} hc_sweep_result;

/// Run the model for each value, as if that were among the settings of `options`. Collective.
/// A value that fails does not stop those after it, but fails the sweep in the end, unless it is
/// the first and cannot even be started. `options->resume` is a sweep's folder.
/// Either way the caller passes `result` to hc_sweep_result_free().
hc_status hc_run_sweep(const hc_options *options, const hc_sweep *sweep,
                       const hc_sweep_options *how, hc_sweep_result *result, hc_error *err);

/// Frees what `result` holds, and zeroes it. Accepts NULL.
void hc_sweep_result_free(hc_sweep_result *result);

#ifdef __cplusplus
}
#endif

#endif
