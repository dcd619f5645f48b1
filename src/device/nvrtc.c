// Several releases may be installed, and the newest will not always do: a driver runs nothing from
// a later major release than its own, and each release drops the oldest GPUs.
#include "device/nvrtc.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/library.h"
#include "device/cuda_driver.h"

typedef struct {
    int major;
    const char *file;
    bool was_sought;
    hc_nvrtc nvrtc; // its version is 0 unless it was found
} release;

static release releases[] = {
    {13, "libnvrtc.so.13"}, {12, "libnvrtc.so.12"}, {11, "libnvrtc.so.11.2"}};

/// Looks in `toolkit`, or on the loader's path if that is NULL.
static void *open_library(const char *toolkit, const char *file)
{
    static const char *const folders[] = {"lib64", "lib"}; // the second is conda's and pip's
    if (!toolkit) return dlopen(file, RTLD_NOW | RTLD_LOCAL);
    void *library = NULL;
    char path[PATH_MAX];
    for (size_t i = 0; i < sizeof folders / sizeof *folders && !library; i++)
        if (snprintf(path, sizeof path, "%s/%s/%s", toolkit, folders[i], file) < PATH_MAX)
            library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return library;
}

static bool load_from(const char *toolkit, const char *file, hc_nvrtc *nvrtc)
{
    void *library = open_library(toolkit, file);
    if (!library) return false;
#define SYMBOL(name, ...) HC_SYMBOL(nvrtc, name),
    const hc_symbol symbols[] = {HC_NVRTC_FUNCTIONS(SYMBOL){0}};
#undef SYMBOL
    const char *missing = hc_library_bind(library, symbols);
    int major, minor;
    if (missing || nvrtc->nvrtcVersion(&major, &minor) ||
        nvrtc->nvrtcGetNumSupportedArchs(&nvrtc->architecture_count) ||
        nvrtc->architecture_count > HC_MAX_ARCHITECTURES ||
        nvrtc->nvrtcGetSupportedArchs(nvrtc->architectures)) {
        dlclose(library);
        return false;
    }
    if (toolkit) { // NVRTC will ask the loader for this by name alone
        char builtins[64];
        snprintf(builtins, sizeof builtins, "libnvrtc-builtins.so.%d.%d", major, minor);
        open_library(toolkit, builtins);
    }
    nvrtc->version = 1000 * major + 10 * minor;
    return true;
}

static bool is_installed(release *sought)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const char *home = getenv("CUDA_HOME");
    if (!sought->was_sought && !load_from(NULL, sought->file, &sought->nvrtc) &&
        !(home && *home && load_from(home, sought->file, &sought->nvrtc)))
        load_from("/usr/local/cuda", sought->file, &sought->nvrtc);
    sought->was_sought = true;
    pthread_mutex_unlock(&lock);
    return sought->nvrtc.version;
}

int hc_nvrtc_nearest(const hc_nvrtc *nvrtc, int architecture)
{
    int nearest = 0;
    for (int i = 0; i < nvrtc->architecture_count; i++)
        if (nvrtc->architectures[i] <= architecture && nvrtc->architectures[i] > nearest)
            nearest = nvrtc->architectures[i];
    return nearest;
}

hc_status hc_nvrtc_load(int architecture, const hc_nvrtc **nvrtc, hc_error *err)
{
    const hc_cuda_driver *driver;
    hc_error ignored;
    const int allowed = hc_cuda_driver_load(&driver, &ignored) ? INT_MAX : driver->version / 1000;
    release *const end = releases + sizeof releases / sizeof *releases;
    for (release *each = releases; each < end; each++) {
        *nvrtc = &each->nvrtc;
        if (each->major <= allowed && is_installed(each) && hc_nvrtc_nearest(*nvrtc, architecture))
            return HC_OK;
    }

    release *oldest = end - 1;
    while (oldest > releases && !is_installed(oldest)) oldest--;
    if (!is_installed(oldest))
        return hc_fail(err, HC_FAILED,
                       "NVRTC (libnvrtc.so, CUDA 11.2 to 13) was not found; install the CUDA "
                       "toolkit, or set CUDA_HOME to its folder");
    if (oldest->major > allowed)
        return hc_fail(err, HC_FAILED,
                       "NVRTC is from CUDA %d, but the NVIDIA driver runs only CUDA %d; update the "
                       "driver, or set CUDA_HOME to an older toolkit",
                       oldest->major, allowed);
    return hc_fail(err, HC_FAILED,
                   "NVRTC %d cannot compile for a GPU as old as sm_%d; set CUDA_HOME to an older "
                   "toolkit",
                   oldest->major, architecture);
}
