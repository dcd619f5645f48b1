// The system's C compiler, which turns CPU kernels into shared libraries.
#pragma once

#include <limits.h>

#include "base/error.h"
#include "device/binary.h"

/// Looks for HALOCLINE_CC, or else cc, as a shell would.
hc_status hc_cc_find(char path[PATH_MAX], hc_error *err);

/// Hashes the options and the file that the compiler's name leads to, without running it.
hc_status hc_cc_identify(hc_hash *identity, hc_error *err);

hc_status hc_cc_compile(const char *source, hc_binary *library, hc_error *err);
