// Opening files that anyone may have named. Not collective.
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

/// Words the failure whose errno is `number`. It is the input's fault unless the system ran short.
hc_status hc_read_failure(const char *path, int number, hc_error *err);

/// Refuses a folder, and a pipe or device, which may keep us waiting or never end. The caller
/// closes `*file`, which is NULL after a failure.
hc_status hc_open_regular(const char *path, FILE **file, int64_t *bytes, hc_error *err);
