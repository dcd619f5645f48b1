#include "device/cuda_compiler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/backend.h"
#include "device/nvrtc.h"

// These make the GPU round as the CPU does.
static const char *const options[] = {"--std=c++17", "--fmad=false", "--ftz=true",
                                      "--prec-div=true", "--prec-sqrt=true"};
enum { OPTIONS = sizeof options / sizeof *options };

typedef struct {
    const hc_nvrtc *nvrtc;
    bool native; // machine code, not PTX
    char option[32];
} target;

static hc_status choose_target(int architecture, target *chosen, hc_error *err)
{
    HC_TRY(hc_nvrtc_load(architecture, &chosen->nvrtc, err));
    const int best = hc_nvrtc_nearest(chosen->nvrtc, architecture);
    chosen->native = best == architecture;
    snprintf(chosen->option, sizeof chosen->option, "-arch=%s_%d",
             chosen->native ? "sm" : "compute", best);
    return HC_OK;
}

hc_status hc_nvrtc_identify(int architecture, hc_hash *identity, hc_error *err)
{
    target chosen;
    HC_TRY(choose_target(architecture, &chosen, err));
    *identity = hc_hash_bytes((hc_hash){0}, &chosen.nvrtc->version, sizeof chosen.nvrtc->version);
    *identity = hc_hash_text(*identity, chosen.option);
    for (int i = 0; i < OPTIONS; i++) *identity = hc_hash_text(*identity, options[i]);
    return HC_OK;
}

static hc_status fetch(nvrtc_program program, int (*get_size)(nvrtc_program, size_t *),
                       int (*get)(nvrtc_program, char *), hc_binary *result, hc_error *err)
{
    if (get_size(program, &result->size)) return hc_fail(err, HC_FAILED, "NVRTC gave no result");
    if (!(result->bytes = calloc(result->size + 1, 1))) return hc_fail_memory(err);
    return get(program, result->bytes) ? hc_fail(err, HC_FAILED, "NVRTC gave no result") : HC_OK;
}

hc_status hc_nvrtc_compile(const char *source, int architecture, hc_binary *binary, hc_error *err)
{
    target chosen;
    HC_TRY(choose_target(architecture, &chosen, err));
    const hc_nvrtc *nvrtc = chosen.nvrtc;
    const char *arguments[OPTIONS + 2];
    memcpy(arguments, options, sizeof options);
    int count = OPTIONS;
    arguments[count++] = chosen.option;
    // Later releases keep a cache of their own, which would only duplicate ours.
    if (nvrtc->version >= 12090) arguments[count++] = "--no-cache";

    nvrtc_program program;
    if (nvrtc->nvrtcCreateProgram(&program, source, "kernel.cu", 0, NULL, NULL))
        return hc_fail_memory(err);
    const bool failed = nvrtc->nvrtcCompileProgram(program, count, arguments) != 0;
    hc_binary log = {0};
    hc_status status =
        fetch(program, nvrtc->nvrtcGetProgramLogSize, nvrtc->nvrtcGetProgramLog, &log, err);
    if (!status && failed) status = hc_fail_compiling(err, "NVRTC", log.bytes);
    free(log.bytes);
    if (!status)
        status = chosen.native
                     ? fetch(program, nvrtc->nvrtcGetCUBINSize, nvrtc->nvrtcGetCUBIN, binary, err)
                     : fetch(program, nvrtc->nvrtcGetPTXSize, nvrtc->nvrtcGetPTX, binary, err);
    nvrtc->nvrtcDestroyProgram(&program);
    return status;
}
