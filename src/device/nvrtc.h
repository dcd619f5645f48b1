// The part of NVRTC's interface that we use, loaded at run time.
//
// An architecture is a compute capability without its point, such as 90.
#pragma once

#include <stddef.h>

#include "base/error.h"

typedef struct nvrtc_program *nvrtc_program;

// Each returns 0 for success.
// clang-format off
#define HC_NVRTC_FUNCTIONS(F)                                                                  \
    F(nvrtcVersion, int *major, int *minor)                                                    \
    F(nvrtcGetNumSupportedArchs, int *count)                                                   \
    F(nvrtcGetSupportedArchs, int *architectures)                                              \
    F(nvrtcCreateProgram, nvrtc_program *program, const char *source, const char *name,        \
      int header_count, const char *const *headers, const char *const *header_names)           \
    F(nvrtcDestroyProgram, nvrtc_program *program)                                             \
    F(nvrtcCompileProgram, nvrtc_program program, int count, const char *const *options)       \
    F(nvrtcGetProgramLogSize, nvrtc_program program, size_t *size)                             \
    F(nvrtcGetProgramLog, nvrtc_program program, char *log)                                    \
    F(nvrtcGetCUBINSize, nvrtc_program program, size_t *size)                                  \
    F(nvrtcGetCUBIN, nvrtc_program program, char *cubin)                                       \
    F(nvrtcGetPTXSize, nvrtc_program program, size_t *size)                                    \
    F(nvrtcGetPTX, nvrtc_program program, char *ptx)
// clang-format on

enum { HC_MAX_ARCHITECTURES = 256 };

typedef struct {
    int version; ///< 1000 * major + 10 * minor, as the driver's is
    int architectures[HC_MAX_ARCHITECTURES], architecture_count;
#define HC_DECLARE(name, ...) int (*name)(__VA_ARGS__);
    HC_NVRTC_FUNCTIONS(HC_DECLARE)
#undef HC_DECLARE
} hc_nvrtc;

/// The newest release that the driver, if there is one, can run, and that can compile for
/// `architecture`. INT_MAX stands for any. It is loaded on the first call, and kept for good.
hc_status hc_nvrtc_load(int architecture, const hc_nvrtc **nvrtc, hc_error *err);

/// The newest architecture that it knows whose code that one can run, or 0.
int hc_nvrtc_nearest(const hc_nvrtc *nvrtc, int architecture);
