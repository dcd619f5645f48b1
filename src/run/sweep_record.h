// sweep.options, which holds a resumed sweep to the problem that its earlier runs solved.
#pragma once

#include "halocline/sweep.h"

/// Its text: a line of `options`, and one with a checksum of the model and the files that `sim`
/// reads. The caller frees `*record`, even after a failure. Collective.
hc_status hc_sweep_record_make(const hc_sweep *sweep, const hc_options *options, hc_sim *sim,
                               char **record, hc_error *err);

/// Fails if `folder` has another. Not collective, nor is the next.
hc_status hc_sweep_record_check(const char *record, const char *folder, hc_error *err);

hc_status hc_sweep_record_write(const char *record, const char *folder, hc_error *err);
