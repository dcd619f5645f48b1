// Loading kernels onto GPUs, and launching them.
#include "device/cuda.h"
#include "device/cuda_compiler.h"

enum { MAX_BLOCK_THREADS = 1024, MAX_ARGS_BYTES = 4096 };

hc_status hc_cuda_identify_compiler(hc_device *device, hc_hash *identity, hc_error *err)
{
    return hc_nvrtc_identify(hc_cuda_card_of(device, 0)->architecture, identity, err);
}

hc_status hc_cuda_compile(hc_device *device, const char *source, hc_binary *binary, hc_error *err)
{
    return hc_nvrtc_compile(source, hc_cuda_card_of(device, 0)->architecture, binary, err);
}

void hc_cuda_unload(hc_device *device, hc_kernel *kernel)
{
    for (int card = 0; card < device->info.cards && kernel->on[card].module; card++) {
        const hc_cuda_card *gpu = hc_cuda_push(device, card);
        gpu->cu->cuModuleUnload(kernel->on[card].module);
        hc_cuda_pop(gpu);
    }
}

hc_status hc_cuda_load(hc_device *device, hc_binary binary, hc_kernel *kernel, hc_error *err)
{
    cu_result result = 0;
    for (int card = 0; card < device->info.cards && !result; card++) {
        const hc_cuda_card *gpu = hc_cuda_push(device, card);
        hc_loaded_kernel *loaded = &kernel->on[card];
        result = gpu->cu->cuModuleLoadData(&loaded->module, binary.bytes);
        if (result) loaded->module = NULL;
        if (!result)
            result = gpu->cu->cuModuleGetFunction(&loaded->entry, loaded->module, "kernel");
        if (!result)
            result = gpu->cu->cuFuncGetAttribute(&loaded->shared_limit,
                                                 CU_FUNCTION_DYNAMIC_SHARED_LIMIT, loaded->entry);
        if (!result)
            result = gpu->cu->cuFuncGetAttribute(&loaded->architecture, CU_FUNCTION_PTX_VERSION,
                                                 loaded->entry);
        hc_cuda_pop(gpu);
    }
    if (result) hc_cuda_unload(device, kernel);
    return hc_cuda_check(result, "load a compiled kernel", err);
}

hc_kernel_usage hc_cuda_usage(hc_device *device, const hc_kernel *kernel)
{
    const hc_cuda_card *gpu = hc_cuda_push(device, 0);
    hc_kernel_usage usage = {0};
    gpu->cu->cuFuncGetAttribute(&usage.registers, CU_FUNCTION_REGISTERS, kernel->on[0].entry);
    gpu->cu->cuFuncGetAttribute(&usage.spilled_bytes, CU_FUNCTION_LOCAL_BYTES, kernel->on[0].entry);
    hc_cuda_pop(gpu);
    return usage;
}

/// A kernel has 48 KiB of shared memory until it asks for more.
static cu_result allow_shared(const hc_cuda_card *gpu, hc_loaded_kernel *kernel, int bytes)
{
    if (bytes <= kernel->shared_limit) return 0;
    kernel->shared_limit = bytes;
    return gpu->cu->cuFuncSetAttribute(kernel->entry, CU_FUNCTION_DYNAMIC_SHARED_LIMIT, bytes);
}

static cu_result start(const hc_cuda_driver *cu, const hc_loaded_kernel *kernel,
                       const hc_launch *launch, cu_stream stream)
{
    const unsigned groups = launch->groups, threads = launch->threads,
                   bytes = launch->scratch_bytes;
    void *parameters[] = {(void *)launch->args};
    if (!launch->awaits_its_turn || kernel->architecture < 90 || !cu->cuLaunchKernelEx)
        return cu->cuLaunchKernel(kernel->entry, groups, 1, 1, threads, 1, 1, bytes, stream,
                                  parameters, NULL);
    cu_launch_attribute early = {CU_LAUNCH_EARLY, true};
    return cu->cuLaunchKernelEx(
        &(cu_launch){{groups, 1, 1}, {threads, 1, 1}, bytes, stream, &early, 1}, kernel->entry,
        parameters, NULL);
}

hc_status hc_cuda_launch(hc_device *device, hc_queue queue, const hc_launch *launch, hc_error *err)
{
    if (launch->groups > INT32_MAX || launch->threads < 1 || launch->threads > MAX_BLOCK_THREADS ||
        launch->args_bytes > MAX_ARGS_BYTES ||
        launch->scratch_bytes > (size_t)device->info.shared_bytes)
        return hc_fail(err, HC_FAILED,
                       "this GPU cannot launch %lld blocks of %d threads with %zu bytes of "
                       "arguments and %zu of shared memory",
                       (long long)launch->groups, launch->threads, launch->args_bytes,
                       launch->scratch_bytes);
    const hc_cuda_card *gpu = hc_cuda_push(device, hc_card_of(queue));
    hc_loaded_kernel *kernel = &((hc_kernel *)launch->kernel)->on[hc_card_of(queue)]; // ours
    cu_result result = allow_shared(gpu, kernel, (int)launch->scratch_bytes);
    if (!result) result = start(gpu->cu, kernel, launch, hc_cuda_stream(device, queue));
    return hc_cuda_pop_with(gpu, result, "launch a GPU kernel", err);
}
