// Reading single words of the command line, strictly, and saying what is wrong with them.
#pragma once

#include <stddef.h>

#include "halocline/halocline.h"
#include "halocline/spelling.h"

__attribute__((format(printf, 3, 4))) void set_error(hc_error *err, hc_status status,
                                                     const char *format, ...);

/// Fills `err` and yields HC_INVALID.
#define wrong_usage(err, ...) (set_error(err, HC_INVALID, __VA_ARGS__), HC_INVALID)

/// Each reads `text` as the value of `--option`.
typedef struct {
    const char *option, *text;
} option_value;

/// A whole number from `least` to `most`, written as in 1000000 or 1e6.
hc_status read_count(option_value value, int64_t least, int64_t most, int64_t *count,
                     hc_error *err);

/// One to three counts from 1 to `most`, joined by x, X or a comma. The rest are left alone.
hc_status read_shape(option_value value, int64_t most, int64_t shape[3], hc_error *err);

/// A finite number, not below 0. `noun` says what it is, as in "time".
hc_status read_amount(option_value value, const char *noun, double *amount, hc_error *err);

/// LOW:HIGH, into the plot's range.
hc_status read_range(option_value value, hc_plot_options *plot, hc_error *err);

/// As in z, z=0.25 or k=12, into the plot's slice.
hc_status read_slice(option_value value, hc_plot_options *plot, hc_error *err);

/// The index of the value in `choices`, which ends with NULL.
hc_status read_choice(option_value value, const char *const *choices, int *index, hc_error *err);
