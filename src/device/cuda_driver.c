#include "device/cuda_driver.h"

#include <dlfcn.h>
#include <threads.h>

#include "base/library.h"

_Static_assert(sizeof(void *) == sizeof(unsigned long long), "device addresses must fit pointers");

static hc_cuda_driver driver;
static hc_error failure;

static void load(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        hc_error_set(&failure, HC_FAILED,
                     "the NVIDIA driver (libcuda.so.1) was not found; install it to use a GPU");
        return;
    }
#define SYMBOL(name, suffix, ...) {#name #suffix, &driver.name},
    const hc_symbol needed[] = {HC_CUDA_FUNCTIONS(SYMBOL){0}};
#undef SYMBOL
    const hc_symbol optional[] = {{"cuStreamBatchMemOp_v2", &driver.cuStreamBatchMemOp},
                                  HC_SYMBOL(&driver, cuLaunchKernelEx),
                                  {0}};
    hc_library_bind(library, optional);
    const char *missing = hc_library_bind(library, needed);
    if (missing)
        hc_error_set(&failure, HC_FAILED, "the NVIDIA driver is too old to have %s; update it",
                     missing);
    else if (driver.cuDriverGetVersion(&driver.version))
        hc_error_set(&failure, HC_FAILED,
                     "libcuda.so.1 is only the toolkit's stub; install the NVIDIA driver, and keep "
                     "the stubs folder out of LD_LIBRARY_PATH");
}

hc_status hc_cuda_driver_load(const hc_cuda_driver **cu, hc_error *err)
{
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, load);
    if (failure.status) *err = failure;
    *cu = &driver;
    return failure.status;
}

bool hc_cuda_driver_is_in_use(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (!library) return false;
    dlclose(library);
    const hc_cuda_driver *cu;
    hc_error ignored;
    return hc_cuda_driver_load(&cu, &ignored) == HC_OK;
}

hc_cuda_location hc_cuda_locate(const void *address)
{
    int attributes[] = {CU_POINTER_MEMORY_TYPE, CU_POINTER_IS_MANAGED, CU_POINTER_DEVICE};
    int type = 0, is_managed = 0, gpu = 0;
    driver.cuPointerGetAttributes(3, attributes, (void *[]){&type, &is_managed, &gpu}, address);
    return (hc_cuda_location){type != 0, type == CU_DEVICE_MEMORY_TYPE && !is_managed, gpu};
}

hc_status hc_cuda_check(cu_result result, const char *action, hc_error *err)
{
    if (!result) return HC_OK;
    const char *reason = NULL;
    driver.cuGetErrorString(result, &reason);
    return hc_fail(err, HC_FAILED, "cannot %s: %s (CUDA error %d)", action,
                   reason ? reason : "unknown error", result);
}
