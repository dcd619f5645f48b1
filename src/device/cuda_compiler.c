#include "device/cuda_compiler.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

#include "device/backend.h"
#include "device/cuda_driver.h"

typedef struct nvrtc_program *nvrtc_program;

// Each returns 0 for success.
// clang-format off
#define NVRTC_FUNCTIONS(F)                                                                     \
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

enum { MAX_ARCHITECTURES = 256 };

static struct {
    int version; // 0 unless it is loaded
    int architectures[MAX_ARCHITECTURES], architecture_count;
#define DECLARE(name, ...) int (*name)(__VA_ARGS__);
    NVRTC_FUNCTIONS(DECLARE)
#undef DECLARE
} nvrtc;

// These make the GPU round as the CPU does; the last puts registers and spills in the log.
static const char *const options[] = {"--std=c++17",     "--fmad=false",     "--ftz=true",
                                      "--prec-div=true", "--prec-sqrt=true", "--ptxas-options=-v"};
enum { OPTIONS = sizeof options / sizeof *options };

/// Looks in `toolkit`, or on the loader's path if that is NULL.
static void *open_library(const char *toolkit, const char *name)
{
    char path[PATH_MAX];
    if (toolkit && snprintf(path, sizeof path, "%s/lib64/%s", toolkit, name) >= PATH_MAX)
        return NULL;
    return dlopen(toolkit ? path : name, RTLD_NOW | RTLD_LOCAL);
}

static bool load_from(const char *toolkit, const char *name)
{
    void *library = open_library(toolkit, name);
    if (!library) return false;
    bool complete = true;
#define FIND(name, ...) \
    complete &= (nvrtc.name = (int (*)(__VA_ARGS__))dlsym(library, #name)) != NULL;
    NVRTC_FUNCTIONS(FIND)
#undef FIND
    int major, minor;
    if (!complete || nvrtc.nvrtcVersion(&major, &minor) ||
        nvrtc.nvrtcGetNumSupportedArchs(&nvrtc.architecture_count) ||
        nvrtc.architecture_count > MAX_ARCHITECTURES ||
        nvrtc.nvrtcGetSupportedArchs(nvrtc.architectures)) {
        dlclose(library);
        return false;
    }
    if (toolkit) { // NVRTC will ask the loader for this by name alone
        char builtins[64];
        snprintf(builtins, sizeof builtins, "libnvrtc-builtins.so.%d.%d", major, minor);
        open_library(toolkit, builtins);
    }
    nvrtc.version = 1000 * major + 10 * minor;
    return true;
}

static bool load_newest(int greatest_major)
{
    static const struct {
        int major;
        const char *name;
    } releases[] = {{13, "libnvrtc.so.13"}, {12, "libnvrtc.so.12"}, {11, "libnvrtc.so.11.2"}};
    const char *home = getenv("CUDA_HOME");
    for (size_t i = 0; i < sizeof releases / sizeof *releases; i++) {
        const char *name = releases[i].name;
        if (releases[i].major > greatest_major) continue;
        if (load_from(NULL, name) || (home && *home && load_from(home, name)) ||
            load_from("/usr/local/cuda", name))
            return true;
    }
    return false;
}

/// A driver runs nothing from a later major release, so those are the last resort.
static void load(void)
{
    const hc_cuda_driver *driver;
    hc_error ignored;
    if (hc_cuda_driver_load(&driver, &ignored) || !load_newest(driver->version / 1000))
        load_newest(INT_MAX);
}

hc_status hc_nvrtc_load(int *version, hc_error *err)
{
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, load);
    *version = nvrtc.version;
    if (nvrtc.version) return HC_OK;
    return hc_fail(err, HC_FAILED,
                   "NVRTC (libnvrtc.so, CUDA 11.2 to 13) was not found; install the CUDA toolkit, "
                   "or set CUDA_HOME to its folder");
}

typedef struct {
    bool native; // machine code, not PTX
    char option[32];
} target;

static hc_status choose_target(int architecture, target *chosen, hc_error *err)
{
    int version, best = 0;
    HC_TRY(hc_nvrtc_load(&version, err));
    for (int i = 0; i < nvrtc.architecture_count; i++)
        if (nvrtc.architectures[i] <= architecture && nvrtc.architectures[i] > best)
            best = nvrtc.architectures[i];
    if (!best)
        return hc_fail(err, HC_FAILED,
                       "NVRTC %d.%d cannot compile for a GPU as old as sm_%d; use an older CUDA "
                       "toolkit",
                       version / 1000, version % 1000 / 10, architecture);
    chosen->native = best == architecture;
    snprintf(chosen->option, sizeof chosen->option, "-arch=%s_%d",
             chosen->native ? "sm" : "compute", best);
    return HC_OK;
}

hc_status hc_nvrtc_identify(int architecture, hc_hash *identity, hc_error *err)
{
    target chosen;
    HC_TRY(choose_target(architecture, &chosen, err));
    *identity = hc_hash_bytes((hc_hash){0}, &nvrtc.version, sizeof nvrtc.version);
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

/// The caller frees `binary` and `log`, whatever the outcome.
static hc_status compile(const char *source, int architecture, hc_binary *binary, hc_binary *log,
                         hc_error *err)
{
    target chosen;
    HC_TRY(choose_target(architecture, &chosen, err));
    const char *arguments[OPTIONS + 2] = {[OPTIONS] = chosen.option, "--no-cache"};
    memcpy(arguments, options, sizeof options);
    // Later releases keep a cache of their own, which would only duplicate ours.
    const int count = nvrtc.version >= 13000 ? OPTIONS + 2 : OPTIONS + 1;

    nvrtc_program program;
    if (nvrtc.nvrtcCreateProgram(&program, source, "kernel.cu", 0, NULL, NULL))
        return hc_fail_memory(err);
    const bool failed = nvrtc.nvrtcCompileProgram(program, count, arguments) != 0;
    hc_status status =
        fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog, log, err);
    if (!status && failed) status = hc_fail_compiling(err, "NVRTC", log->bytes);
    if (!status)
        status = chosen.native
                     ? fetch(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN, binary, err)
                     : fetch(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX, binary, err);
    nvrtc.nvrtcDestroyProgram(&program);
    return status;
}

hc_status hc_nvrtc_compile(const char *source, int architecture, hc_binary *binary, hc_error *err)
{
    hc_binary log = {0};
    const hc_status status = compile(source, architecture, binary, &log, err);
    free(log.bytes);
    return status;
}

bool hc_cuda_has_compiler(void)
{
    int version;
    hc_error ignored;
    return hc_nvrtc_load(&version, &ignored) == HC_OK;
}

static int number_after(const char *text, const char *words)
{
    const char *found = strstr(text, words);
    return found ? (int)strtol(found + strlen(words), NULL, 10) : 0;
}

hc_status hc_cuda_compile_only(const char *source, int architecture, hc_kernel_usage *usage,
                               hc_error *err)
{
    hc_binary binary = {0}, log = {0};
    const hc_status status = compile(source, architecture, &binary, &log, err);
    *usage = (hc_kernel_usage){0};
    if (!status && log.bytes) {
        usage->registers = number_after(log.bytes, ": Used ");
        // The stack frame, as the driver reports it: spills, and arrays not kept in registers.
        const char *properties = strstr(log.bytes, "Function properties for kernel\n");
        const char *frame = properties ? strpbrk(properties, "0123456789") : NULL;
        if (frame) usage->spilled_bytes = (int)strtol(frame, NULL, 10);
    }
    free(binary.bytes);
    free(log.bytes);
    return status;
}
