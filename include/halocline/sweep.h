// A sweep: one model, run for each of several values of a parameter.
#ifndef HALOCLINE_SWEEP_H
#define HALOCLINE_SWEEP_H

#include <stdint.h>

#include "halocline/error.h"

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

#ifdef __cplusplus
}
#endif

#endif
