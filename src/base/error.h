#pragma once

#include <stdarg.h>

#include "halocline/error.h"

#define HC_PRINTF(pattern, first) __attribute__((format(printf, pattern, first)))

void hc_error_set(hc_error *err, hc_status status, const char *format, ...) HC_PRINTF(3, 4);
void hc_error_set_list(hc_error *err, hc_status status, const char *format, va_list args)
    HC_PRINTF(3, 0);

/// Fills `err` and yields `status`, so that a failure reads `return hc_fail(err, ...)`.
#define hc_fail(err, status, ...) (hc_error_set(err, status, __VA_ARGS__), (status))

#define hc_fail_memory(err) hc_fail(err, HC_FAILED, "out of memory")

/// Returns early on failure. For functions that hold nothing to free.
#define HC_TRY(call)                        \
    do {                                    \
        const hc_status tried_ = (call);    \
        if (tried_ != HC_OK) return tried_; \
    } while (0)
