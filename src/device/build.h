// One rank's way from sources to binaries: through the cache, and else through the compiler.
#pragma once

#include "device/backend.h"

typedef struct {
    const char *source;
    hc_binary binary; ///< starts zeroed
} hc_build;

/// Fills in each binary, compiling on as many threads as this rank has cores. A failure is that of
/// the first source to have one. The caller frees the binaries, whatever the outcome.
hc_status hc_build_all(hc_device *device, hc_build *builds, int count, hc_error *err);
