// The CUDA back end: queues are streams in the GPU's primary context.
//
// The program around us may have a context of its own, so ours is current only during our calls.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/backend.h"
#include "device/cuda_compiler.h"
#include "device/cuda_copy.h"
#include "device/cuda_driver.h"
#include "device/share.h"

enum { MAX_BLOCK_THREADS = 1024, MAX_ARGS_BYTES = 4096 };

typedef struct {
    const hc_cuda_driver *cu;
    int card, architecture;
    size_t total_bytes, max_pitch;
    cu_context context;
    cu_stream streams[HC_QUEUES];
    cu_event marks[HC_QUEUES]; // where another queue waits for this one
} gpu_state;

static const gpu_state *enter(const hc_device *device)
{
    const gpu_state *gpu = device->state;
    gpu->cu->cuCtxPushCurrent(gpu->context);
    return gpu;
}

static void leave(const gpu_state *gpu)
{
    cu_context ours;
    gpu->cu->cuCtxPopCurrent(&ours);
}

static hc_status leave_with(const gpu_state *gpu, cu_result result, const char *action,
                            hc_error *err)
{
    leave(gpu);
    return hc_cuda_check(result, action, err);
}

/// Before taking away something that queued work may use. A failure shows at the next wait.
static const gpu_state *enter_idle(const hc_device *device)
{
    const gpu_state *gpu = enter(device);
    for (int queue = 0; queue < HC_QUEUES; queue++)
        if (gpu->streams[queue]) gpu->cu->cuStreamSynchronize(gpu->streams[queue]);
    return gpu;
}

static hc_status cuda_free_memory(hc_device *device, double *bytes, hc_hash *card, hc_error *err)
{
    const gpu_state *gpu = enter(device);
    size_t free_bytes = 0, total_bytes;
    cu_result result = gpu->cu->cuMemGetInfo(&free_bytes, &total_bytes);
    if (!result) result = gpu->cu->cuDeviceGetUuid(card, gpu->card);
    *bytes = (double)free_bytes;
    return leave_with(gpu, result, "ask the GPU for its free memory", err);
}

static hc_status check_allocation(cu_result result, size_t bytes, const char *kind, hc_error *err)
{
    char action[96];
    snprintf(action, sizeof action, "allocate %s of %s memory", hc_format_bytes((double)bytes).text,
             kind);
    return hc_cuda_check(result, action, err);
}

static hc_status cuda_alloc(hc_device *device, size_t bytes, void **out, hc_error *err)
{
    const gpu_state *gpu = device->state;
    if (bytes > gpu->total_bytes)
        return check_allocation(CU_ERROR_OUT_OF_MEMORY, bytes, "GPU", err);
    enter(device);
    void *memory = NULL;
    cu_stream stream = gpu->streams[HC_QUEUE_MAIN];
    cu_result result = gpu->cu->cuMemAlloc(&memory, bytes);
    if (!result) {
        result = gpu->cu->cuMemsetD8Async(memory, 0, bytes, stream);
        if (!result) result = gpu->cu->cuStreamSynchronize(stream); // either queue may be next
        if (result) gpu->cu->cuMemFree(memory);
    }
    leave(gpu);
    if (!result) *out = memory;
    return check_allocation(result, bytes, "GPU", err);
}

static void cuda_free(hc_device *device, void *memory)
{
    const gpu_state *gpu = enter_idle(device);
    gpu->cu->cuMemFree(memory);
    leave(gpu);
}

static hc_status cuda_alloc_pinned(hc_device *device, size_t bytes, void **out, hc_error *err)
{
    const gpu_state *gpu = enter(device);
    void *memory = NULL;
    const cu_result result = gpu->cu->cuMemHostAlloc(&memory, bytes, CU_PORTABLE_HOST_MEMORY);
    leave(gpu);
    if (!result) *out = memset(memory, 0, bytes);
    return check_allocation(result, bytes, "pinned host", err);
}

static void cuda_free_pinned(hc_device *device, void *memory)
{
    const gpu_state *gpu = enter_idle(device);
    gpu->cu->cuMemFreeHost(memory);
    leave(gpu);
}

static hc_status cuda_copy(hc_device *device, hc_queue queue, hc_copy copy, hc_error *err)
{
    const gpu_state *gpu = enter(device);
    const cu_result result = hc_cuda_copy(gpu->cu, gpu->streams[queue], copy, gpu->max_pitch);
    return leave_with(gpu, result, "copy GPU memory", err);
}

static hc_status cuda_zero(hc_device *device, hc_queue queue, void *memory, size_t bytes,
                           hc_error *err)
{
    const gpu_state *gpu = enter(device);
    const cu_result result = gpu->cu->cuMemsetD8Async(memory, 0, bytes, gpu->streams[queue]);
    return leave_with(gpu, result, "clear GPU memory", err);
}

/// A kernel has 48 KiB of shared memory until it asks for more.
static cu_result allow_shared(const gpu_state *gpu, hc_kernel *kernel, int bytes)
{
    if (bytes <= kernel->shared_limit) return 0;
    kernel->shared_limit = bytes;
    return gpu->cu->cuFuncSetAttribute(kernel->entry, CU_FUNCTION_DYNAMIC_SHARED_LIMIT, bytes);
}

static hc_status cuda_launch(hc_device *device, hc_queue queue, const hc_launch *launch,
                             hc_error *err)
{
    if (launch->groups > INT32_MAX || launch->threads < 1 || launch->threads > MAX_BLOCK_THREADS ||
        launch->args_bytes > MAX_ARGS_BYTES ||
        launch->scratch_bytes > (size_t)device->info.shared_bytes)
        return hc_fail(err, HC_FAILED,
                       "this GPU cannot launch %lld blocks of %d threads with %zu bytes of "
                       "arguments and %zu of shared memory",
                       (long long)launch->groups, launch->threads, launch->args_bytes,
                       launch->scratch_bytes);
    const gpu_state *gpu = enter(device);
    hc_kernel *kernel = (hc_kernel *)launch->kernel; // the device's own
    void *parameters[] = {(void *)launch->args};
    cu_result result = allow_shared(gpu, kernel, (int)launch->scratch_bytes);
    if (!result)
        result = gpu->cu->cuLaunchKernel(
            kernel->entry, (unsigned)launch->groups, 1, 1, (unsigned)launch->threads, 1, 1,
            (unsigned)launch->scratch_bytes, gpu->streams[queue], parameters, NULL);
    return leave_with(gpu, result, "launch a GPU kernel", err);
}

static hc_status cuda_order(hc_device *device, hc_queue waiter, hc_queue other, hc_error *err)
{
    // A wait holds on to the record as it is now, so one event for each queue is enough.
    const gpu_state *gpu = enter(device);
    cu_result result = gpu->cu->cuEventRecord(gpu->marks[other], gpu->streams[other]);
    if (!result) result = gpu->cu->cuStreamWaitEvent(gpu->streams[waiter], gpu->marks[other], 0);
    return leave_with(gpu, result, "order the GPU's queues", err);
}

static hc_status cuda_wait(hc_device *device, hc_queue queue, hc_error *err)
{
    const gpu_state *gpu = enter(device);
    const cu_result result = gpu->cu->cuStreamSynchronize(gpu->streams[queue]);
    return leave_with(gpu, result, "finish the GPU's work", err);
}

static hc_status cuda_identify_compiler(hc_device *device, hc_hash *identity, hc_error *err)
{
    const gpu_state *gpu = device->state;
    return hc_nvrtc_identify(gpu->architecture, identity, err);
}

static hc_status cuda_compile(hc_device *device, const char *source, hc_binary *binary,
                              hc_error *err)
{
    const gpu_state *gpu = device->state;
    return hc_nvrtc_compile(source, gpu->architecture, binary, err);
}

static hc_status cuda_load(hc_device *device, hc_binary binary, hc_kernel *kernel, hc_error *err)
{
    const gpu_state *gpu = enter(device);
    cu_result result = gpu->cu->cuModuleLoadData(&kernel->module, binary.bytes);
    if (!result) {
        result = gpu->cu->cuModuleGetFunction(&kernel->entry, kernel->module, "kernel");
        if (!result)
            result = gpu->cu->cuFuncGetAttribute(&kernel->shared_limit,
                                                 CU_FUNCTION_DYNAMIC_SHARED_LIMIT, kernel->entry);
        if (result) gpu->cu->cuModuleUnload(kernel->module);
    }
    return leave_with(gpu, result, "load a compiled kernel", err);
}

static void cuda_unload(hc_device *device, hc_kernel *kernel)
{
    const gpu_state *gpu = enter_idle(device);
    gpu->cu->cuModuleUnload(kernel->module);
    leave(gpu);
}

static hc_kernel_usage cuda_usage(hc_device *device, const hc_kernel *kernel, int threads)
{
    const gpu_state *gpu = enter(device);
    hc_kernel_usage usage = {0};
    gpu->cu->cuFuncGetAttribute(&usage.registers, CU_FUNCTION_REGISTERS, kernel->entry);
    gpu->cu->cuFuncGetAttribute(&usage.spilled_bytes, CU_FUNCTION_LOCAL_BYTES, kernel->entry);
    if (threads > 0)
        gpu->cu->cuOccupancyMaxActiveBlocksPerMultiprocessor(&usage.resident_groups, kernel->entry,
                                                             threads, 0);
    leave(gpu);
    return usage;
}

static hc_status count_gpus(const hc_cuda_driver *cu, int *count, hc_error *err)
{
    *count = 0;
    cu_result result = cu->cuInit(0);
    if (!result) result = cu->cuDeviceGetCount(count);
    if (result != CU_ERROR_NO_DEVICE && hc_cuda_check(result, "start the NVIDIA driver", err))
        return hc_fail(err, HC_FAILED, "%s; check that nvidia-smi works", err->message);
    if (*count > 0) return HC_OK;
    return hc_fail(err, HC_FAILED,
                   "the NVIDIA driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES");
}

static int attribute(const gpu_state *gpu, int which)
{
    int value = 0;
    gpu->cu->cuDeviceGetAttribute(&value, which, gpu->card);
    return value;
}

/// Learns about GPU `ordinal`, without creating a context on it.
static hc_status inspect(gpu_state *gpu, int ordinal, hc_device_info *info, hc_error *err)
{
    cu_result result = gpu->cu->cuDeviceGet(&gpu->card, ordinal);
    if (!result) result = gpu->cu->cuDeviceGetName(info->name, sizeof info->name - 1, gpu->card);
    if (!result) result = gpu->cu->cuDeviceTotalMem(&gpu->total_bytes, gpu->card);
    HC_TRY(hc_cuda_check(result, "inspect the GPU", err));
    gpu->architecture = 10 * attribute(gpu, CU_DEVICE_MAJOR) + attribute(gpu, CU_DEVICE_MINOR);
    gpu->max_pitch = (size_t)attribute(gpu, CU_DEVICE_MAX_PITCH);

    const double transfers = 2e3 * attribute(gpu, CU_DEVICE_MEMORY_CLOCK_KHZ); // two to a cycle
    info->backend = HC_CUDA;
    info->gpu = ordinal;
    info->units = attribute(gpu, CU_DEVICE_MULTIPROCESSORS);
    info->cache_bytes = attribute(gpu, CU_DEVICE_L2_BYTES);
    info->bandwidth = transfers * attribute(gpu, CU_DEVICE_MEMORY_BUS_BITS) / 8;
    info->clock = 1e3 * attribute(gpu, CU_DEVICE_CLOCK_KHZ);
    info->f64_ratio = attribute(gpu, CU_DEVICE_F64_RATIO);
    info->shared_bytes = attribute(gpu, CU_DEVICE_OPT_IN_SHARED_BYTES);
    return HC_OK;
}

/// Fails unless NVRTC makes code that this driver and GPU can run, and else hashes what it makes.
static hc_status check_compiler(const gpu_state *gpu, hc_hash *kind, hc_error *err)
{
    int version;
    HC_TRY(hc_nvrtc_load(&version, err));
    if (version / 1000 > gpu->cu->version / 1000)
        return hc_fail(err, HC_FAILED,
                       "NVRTC is from CUDA %d, but the NVIDIA driver runs only CUDA %d; update the "
                       "driver, or set CUDA_HOME to an older toolkit",
                       version / 1000, gpu->cu->version / 1000);
    HC_TRY(hc_nvrtc_identify(gpu->architecture, kind, err));
    *kind = hc_hash_bytes(*kind, &gpu->architecture, sizeof gpu->architecture);
    return HC_OK;
}

static hc_status create_queues(hc_device *device, hc_error *err)
{
    gpu_state *gpu = device->state;
    enter(device);
    int priority[HC_QUEUES];
    cu_result result =
        gpu->cu->cuCtxGetStreamPriorityRange(&priority[HC_QUEUE_MAIN], &priority[HC_QUEUE_EDGE]);
    for (int queue = 0; queue < HC_QUEUES && !result; queue++) {
        result = gpu->cu->cuStreamCreateWithPriority(&gpu->streams[queue], CU_NON_BLOCKING_STREAM,
                                                     priority[queue]);
        if (!result) result = gpu->cu->cuEventCreate(&gpu->marks[queue], CU_UNTIMED_EVENT);
    }
    return leave_with(gpu, result, "create queues on the GPU", err);
}

static hc_status cuda_open(hc_device *device, int threads, hc_error *err)
{
    (void)threads;
    gpu_state *gpu = device->state = calloc(1, sizeof *gpu);
    if (!gpu) return hc_fail_memory(err);
    int count;
    HC_TRY(hc_cuda_driver_load(&gpu->cu, err));
    HC_TRY(count_gpus(gpu->cu, &count, err));
    const int ordinal = hc_share_gpus(hc_comm_rank(hc_comm_node(device->comm)), count);
    HC_TRY(inspect(gpu, ordinal, &device->info, err));
    HC_TRY(check_compiler(gpu, &device->kind, err));
    cu_context context;
    HC_TRY(
        hc_cuda_check(gpu->cu->cuDevicePrimaryCtxRetain(&context, gpu->card), "use the GPU", err));
    gpu->context = context;
    return create_queues(device, err);
}

static void cuda_close(hc_device *device)
{
    gpu_state *gpu = device->state;
    if (gpu && gpu->context) {
        enter_idle(device);
        for (int queue = 0; queue < HC_QUEUES; queue++) {
            if (gpu->marks[queue]) gpu->cu->cuEventDestroy(gpu->marks[queue]);
            if (gpu->streams[queue]) gpu->cu->cuStreamDestroy(gpu->streams[queue]);
        }
        leave(gpu);
        gpu->cu->cuDevicePrimaryCtxRelease(gpu->card);
    }
    free(gpu);
}

static void describe_gpu(hc_text *text, const hc_cuda_driver *cu, int ordinal)
{
    char key[16];
    snprintf(key, sizeof key, "GPU %d", ordinal);
    gpu_state gpu = {.cu = cu};
    hc_device_info info = {0};
    hc_hash kind;
    hc_error why;
    if (inspect(&gpu, ordinal, &info, &why)) {
        hc_describe(text, key, "%s", why.message);
        return;
    }
    hc_describe(text, key, "%s, sm_%d, %d multiprocessors, %s at %.0f GB/s", info.name,
                gpu.architecture, info.units, hc_format_bytes((double)gpu.total_bytes).text,
                info.bandwidth / 1e9);
    if (check_compiler(&gpu, &kind, &why)) hc_describe(text, "", "not usable: %s", why.message);
}

static void describe_version(hc_text *text, const char *key, int version, const hc_error *why)
{
    if (why->status)
        hc_describe(text, key, "%s", why->message);
    else
        hc_describe(text, key, "%d.%d", version / 1000, version % 1000 / 10);
}

static void cuda_describe(hc_text *text)
{
    const hc_cuda_driver *cu;
    int version, count;
    hc_error driver = {0}, nvrtc = {0}, gpus;
    hc_cuda_driver_load(&cu, &driver);
    hc_nvrtc_load(&version, &nvrtc);
    describe_version(text, "CUDA driver", cu->version, &driver);
    describe_version(text, "NVRTC", version, &nvrtc);
    if (driver.status) return;
    if (count_gpus(cu, &count, &gpus)) hc_describe(text, "GPU", "%s", gpus.message);
    for (int ordinal = 0; ordinal < count; ordinal++) describe_gpu(text, cu, ordinal);
}

const hc_device_ops hc_cuda_ops = {
    .open = cuda_open,
    .close = cuda_close,
    .describe = cuda_describe,
    .free_memory = cuda_free_memory,
    .alloc = cuda_alloc,
    .free = cuda_free,
    .alloc_pinned = cuda_alloc_pinned,
    .free_pinned = cuda_free_pinned,
    .copy = cuda_copy,
    .zero = cuda_zero,
    .launch = cuda_launch,
    .order = cuda_order,
    .wait = cuda_wait,
    .identify_compiler = cuda_identify_compiler,
    .compile = cuda_compile,
    .load = cuda_load,
    .unload = cuda_unload,
    .usage = cuda_usage,
};
