// Building text, and numbers as text. Nothing here depends on the caller's locale.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "halocline/spelling.h"

/// A growing string on the heap. Starts zeroed. Running out of memory is reported once, at the end.
typedef struct {
    char *bytes;
    size_t length, capacity;
    bool failed;
} hc_text;

void hc_text_add(hc_text *text, const char *format, ...) HC_PRINTF(2, 3);

/// Hands the string to the caller, who frees it, and empties `text`.
hc_status hc_text_finish(hc_text *text, char **string, hc_error *err);

/// As in "1.50 GiB".
hc_short_text hc_format_bytes(double bytes);

typedef struct {
    char text[200];
} hc_shape_text;

/// Up to eight lengths, as NumPy prints them: "(3, 4)", "(3,)" or "()".
hc_shape_text hc_format_shape(int rank, const int64_t *shape);

/// strtod() in the C locale.
double hc_parse_number(const char *text, const char **end);
