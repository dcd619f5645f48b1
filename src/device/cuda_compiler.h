// Turning CUDA kernels into binaries for an architecture such as 90. It needs NVRTC, but no GPU.
#pragma once

#include "base/error.h"
#include "device/binary.h"

/// Hashes the version and the options. Fails if NVRTC cannot compile for `architecture`.
hc_status hc_nvrtc_identify(int architecture, hc_hash *identity, hc_error *err);

/// Gives machine code, or PTX for the driver to finish if the GPU is newer than NVRTC.
hc_status hc_nvrtc_compile(const char *source, int architecture, hc_binary *binary, hc_error *err);
