// The CPU's kernels are shared libraries, and a launch is an OpenMP loop over its groups.
#include <dlfcn.h>
#include <errno.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/arithmetic_mode.h"
#include "base/write.h"
#include "device/c_compiler.h"
#include "device/cpu.h"

hc_status hc_cpu_launch(hc_device *device, hc_queue queue, const hc_launch *launch, hc_error *err)
{
    (void)queue;
    hc_cpu *cpu = device->state;
    if (launch->scratch_bytes > cpu->scratch_stride)
        HC_TRY(hc_cpu_grow_scratch(device, launch->scratch_bytes, err));
    hc_cpu_kernel *entry =
        launch->kernel ? (hc_cpu_kernel *)launch->kernel->on[0].entry : launch->built_in;
    const bool is_long = launch->kernel; // messages must go on moving meanwhile

    if (launch->brief || launch->groups == 1 || device->info.units == 1) {
        const fenv_t callers = hc_enter_default_arithmetic();
        for (int64_t group = 0; group < launch->groups; group++) {
            entry(launch->args, group, cpu->scratch);
            if (is_long) hc_device_look_out(device);
        }
        fesetenv(&callers);
        return HC_OK;
    }
#pragma omp parallel num_threads(device->info.units)
    {
        hc_cpu_join_team(cpu);
        const fenv_t callers = hc_enter_default_arithmetic();
        const int thread = omp_get_thread_num();
        char *scratch = cpu->scratch ? cpu->scratch + cpu->scratch_stride * (size_t)thread : NULL;
#pragma omp for schedule(monotonic : dynamic) nowait
        for (int64_t group = 0; group < launch->groups; group++) {
            entry(launch->args, group, scratch);
            if (is_long && thread == 0) hc_device_look_out(device);
        }
        fesetenv(&callers);
    }
    return HC_OK;
}

hc_status hc_cpu_identify_compiler(hc_device *device, hc_hash *identity, hc_error *err)
{
    (void)device;
    return hc_cc_identify(identity, err);
}

hc_status hc_cpu_compile(hc_device *device, const char *source, hc_binary *binary, hc_error *err)
{
    (void)device;
    return hc_cc_compile(source, binary, err);
}

void hc_cpu_unload(hc_device *device, hc_kernel *kernel)
{
    (void)device;
    const hc_loaded_kernel *loaded = kernel->on;
    if (loaded->module) dlclose(loaded->module);
    if (loaded->file >= 0) close(loaded->file);
}

/// Loads from a file in memory, which needs no disk and is gone however the process ends. The file
/// stays open because dlopen() knows a library by its path, which must therefore not be reused.
hc_status hc_cpu_load(hc_device *device, hc_binary binary, hc_kernel *kernel, hc_error *err)
{
    hc_loaded_kernel *loaded = kernel->on;
    loaded->file = memfd_create("halocline-kernel", MFD_CLOEXEC);
    const bool written =
        loaded->file >= 0 && !hc_write_at(loaded->file, binary.bytes, binary.size, 0);
    if (written) {
        char path[32];
        snprintf(path, sizeof path, "/proc/self/fd/%d", loaded->file);
        loaded->module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        if (loaded->module) loaded->entry = dlsym(loaded->module, "kernel");
        if (loaded->entry) return HC_OK;
    }
    hc_error_set(err, HC_FAILED, "cannot load a compiled kernel: %s",
                 written ? dlerror() : strerror(errno));
    hc_cpu_unload(device, kernel);
    return HC_FAILED;
}
