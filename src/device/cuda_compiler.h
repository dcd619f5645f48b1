// NVRTC, loaded at run time, which turns CUDA kernels into binaries. It needs no GPU.
//
// An architecture is a compute capability without its point, such as 90.
#pragma once

#include "base/error.h"
#include "device/binary.h"

/// Loads the library on the first call. `version` is 1000 * major + 10 * minor, as the driver's is.
hc_status hc_nvrtc_load(int *version, hc_error *err);

/// Hashes the version and the options. Fails if NVRTC cannot compile for `architecture`.
hc_status hc_nvrtc_identify(int architecture, hc_hash *identity, hc_error *err);

/// Gives machine code, or PTX for the driver to finish if the GPU is newer than NVRTC.
hc_status hc_nvrtc_compile(const char *source, int architecture, hc_binary *binary, hc_error *err);
