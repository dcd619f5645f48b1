// The CUDA back end: finding GPUs, opening them and describing them.
#include "device/cuda.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/box.h"
#include "device/cuda_compiler.h"
#include "device/nvrtc.h"
#include "device/trace.h"

static const double usual_unit_bandwidth = 1e10; // bytes per second for each multiprocessor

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

static hc_status list_gpus(hc_visible_gpus *visible, hc_error *err)
{
    const hc_cuda_driver *cu;
    int count, current = -1;
    HC_TRY(hc_cuda_driver_load(&cu, err));
    HC_TRY(count_gpus(cu, &count, err));
    cu_context context = NULL;
    cu->cuCtxGetCurrent(&context);
    if (context) cu->cuCtxGetDevice(&current);
    for (; visible->count < hc_lesser(count, HC_MAX_VISIBLE_GPUS); visible->count++) {
        hc_gpu *gpu = &visible->gpus[visible->count];
        char name[128] = "";
        int handle = 0;
        cu_result result = cu->cuDeviceGet(&handle, gpu->number = visible->count);
        if (!result) result = cu->cuDeviceGetUuid(&gpu->id, handle);
        if (!result) result = cu->cuDeviceGetName(name, sizeof name - 1, handle);
        if (!result) result = cu->cuDeviceGetPCIBusId(gpu->bus, sizeof gpu->bus - 1, handle);
        HC_TRY(hc_cuda_check(result, "inspect the GPU", err));
        gpu->model = hc_hash_text((hc_hash){0}, name);
        if (handle == current) visible->current = gpu->number;
    }
    return HC_OK;
}

static int attribute(const hc_cuda_card *gpu, int which)
{
    int value = 0;
    gpu->cu->cuDeviceGetAttribute(&value, which, gpu->handle);
    return value;
}

/// Learns about GPU `ordinal`, without creating a context on it.
static hc_status inspect(hc_cuda_card *gpu, int ordinal, hc_device_info *info, hc_error *err)
{
    cu_result result = gpu->cu->cuDeviceGet(&gpu->handle, ordinal);
    if (!result) result = gpu->cu->cuDeviceGetName(info->name, sizeof info->name - 1, gpu->handle);
    if (!result) result = gpu->cu->cuDeviceTotalMem(&gpu->total_bytes, gpu->handle);
    HC_TRY(hc_cuda_check(result, "inspect the GPU", err));
    gpu->architecture = 10 * attribute(gpu, CU_DEVICE_MAJOR) + attribute(gpu, CU_DEVICE_MINOR);
    gpu->max_pitch = (size_t)attribute(gpu, CU_DEVICE_MAX_PITCH);

    const double transfers = 2e3 * attribute(gpu, CU_DEVICE_MEMORY_CLOCK_KHZ); // two to a cycle
    info->backend = HC_CUDA;
    info->queued = true;
    info->has_counters =
        gpu->cu->cuStreamBatchMemOp && attribute(gpu, CU_DEVICE_HAS_STREAM_COUNTERS);
    info->units = attribute(gpu, CU_DEVICE_MULTIPROCESSORS);
    info->cache_bytes = attribute(gpu, CU_DEVICE_L2_BYTES);
    info->bandwidth = transfers * attribute(gpu, CU_DEVICE_MEMORY_BUS_BITS) / 8;
    info->clock = 1e3 * attribute(gpu, CU_DEVICE_CLOCK_KHZ);
    info->f64_ratio = attribute(gpu, CU_DEVICE_F64_RATIO);
    info->shared_bytes = attribute(gpu, CU_DEVICE_OPT_IN_SHARED_BYTES);
    return HC_OK;
}

/// Fails unless NVRTC makes code that this driver and GPU can run, and else hashes what it makes.
static hc_status check_compiler(const hc_cuda_card *gpu, hc_hash *kind, hc_error *err)
{
    HC_TRY(hc_nvrtc_identify(gpu->architecture, kind, err));
    *kind = hc_hash_bytes(*kind, &gpu->architecture, sizeof gpu->architecture);
    return HC_OK;
}

static hc_status take_context(hc_cuda_card *gpu, bool callers, hc_error *err)
{
    if (callers) gpu->cu->cuCtxGetCurrent(&gpu->context);
    if (gpu->context) return HC_OK;
    cu_context context;
    HC_TRY(hc_cuda_check(gpu->cu->cuDevicePrimaryCtxRetain(&context, gpu->handle), "use the GPU",
                         err));
    gpu->context = context;
    gpu->is_primary = true;
    return HC_OK;
}

static hc_status create_queues(hc_cuda_card *gpu, hc_error *err)
{
    const hc_cuda_driver *cu = gpu->cu;
    int priority[HC_QUEUES];
    cu->cuCtxPushCurrent(gpu->context);
    cu_result result =
        cu->cuCtxGetStreamPriorityRange(&priority[HC_QUEUE_MAIN], &priority[HC_QUEUE_EDGE]);
    for (int queue = 0; queue < HC_QUEUES && !result; queue++) {
        result = cu->cuStreamCreateWithPriority(&gpu->streams[queue], CU_NON_BLOCKING_STREAM,
                                                priority[queue]);
        if (!result) result = cu->cuEventCreate(&gpu->marks[queue], CU_UNTIMED_EVENT);
    }
    if (!result) result = cu->cuStreamCreateWithPriority(&gpu->spare, CU_NON_BLOCKING_STREAM, 0);
    if (!result) result = cu->cuEventCreate(&gpu->bridge, CU_UNTIMED_EVENT);
    return hc_cuda_pop_with(gpu, result, "create queues on the GPU", err);
}

static bool enable_peer_access(const hc_device *device, int card, const hc_cuda_card *peer)
{
    if (hc_cuda_card_of(device, card)->context == peer->context) return true;
    const hc_cuda_card *gpu = hc_cuda_push(device, card);
    int can = 0;
    cu_result result = gpu->cu->cuDeviceCanAccessPeer(&can, gpu->handle, peer->handle);
    if (can) result = gpu->cu->cuCtxEnablePeerAccess(peer->context, 0);
    hc_cuda_pop(gpu);
    return can && (!result || result == CU_ERROR_PEER_ACCESS_ALREADY_ENABLED);
}

static hc_status cuda_open(hc_device *device, hc_device_request request, hc_error *err)
{
    hc_cuda_card *gpus = device->state = calloc(HC_MAX_CARDS, sizeof *gpus);
    if (!gpus) return hc_fail_memory(err);
    const int cards = device->info.cards;
    for (int card = 0; card < cards; card++) {
        hc_cuda_card *gpu = &gpus[card];
        HC_TRY(hc_cuda_driver_load(&gpu->cu, err));
        HC_TRY(inspect(gpu, device->gpus[card].number, &device->info, err));
        HC_TRY(check_compiler(gpu, &device->kind, err));
        HC_TRY(take_context(gpu, request.callers, err));
        HC_TRY(create_queues(gpu, err));
    }
    // The drivers of some integrated GPUs give no figures for their memory, and plans need one.
    if (!device->info.bandwidth) device->info.bandwidth = device->info.units * usual_unit_bandwidth;
    device->info.peer_access = true;
    for (int pair = 0; pair < cards * cards && device->info.peer_access; pair++)
        device->info.peer_access = enable_peer_access(device, pair / cards, &gpus[pair % cards]);
    return HC_OK;
}

static void cuda_close(hc_device *device)
{
    for (int card = 0; device->state && card < device->info.cards; card++) {
        if (!hc_cuda_card_of(device, card)->context) break;
        const hc_cuda_card *gpu = hc_cuda_push(device, card);
        for (int queue = 0; queue < HC_QUEUES; queue++) {
            if (gpu->marks[queue]) gpu->cu->cuEventDestroy(gpu->marks[queue]);
            if (gpu->streams[queue]) gpu->cu->cuStreamDestroy(gpu->streams[queue]);
        }
        if (gpu->bridge) gpu->cu->cuEventDestroy(gpu->bridge);
        if (gpu->spare) gpu->cu->cuStreamDestroy(gpu->spare);
        hc_cuda_pop(gpu);
        if (gpu->is_primary && !device->keeps_context)
            gpu->cu->cuDevicePrimaryCtxRelease(gpu->handle);
    }
    free(device->state);
}

static void *cuda_enter(hc_device *device, hc_queue queue)
{
    hc_cuda_push(device, hc_card_of(queue));
    return hc_cuda_stream(device, queue);
}

static void cuda_leave(hc_device *device) { hc_cuda_pop(device->state); }

static void describe_gpu(hc_text *text, const hc_cuda_driver *cu, int ordinal)
{
    char key[16];
    snprintf(key, sizeof key, "GPU %d", ordinal);
    hc_cuda_card gpu = {.cu = cu};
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
    const hc_nvrtc *nvrtc;
    int count;
    hc_error driver = {0}, compiler = {0}, gpus;
    hc_cuda_driver_load(&cu, &driver);
    hc_nvrtc_load(INT_MAX, &nvrtc, &compiler);
    describe_version(text, "CUDA driver", cu->version, &driver);
    describe_version(text, "NVRTC", nvrtc->version, &compiler);
    hc_describe(text, "NVTX ranges", "%s",
                hc_has_traces ? "yes" : "none; build with the CUDA toolkit's headers");
    if (driver.status) return;
    if (count_gpus(cu, &count, &gpus)) hc_describe(text, "GPU", "%s", gpus.message);
    for (int ordinal = 0; ordinal < count; ordinal++) describe_gpu(text, cu, ordinal);
}

const hc_device_ops hc_cuda_ops = {
    .list_gpus = list_gpus,
    .open = cuda_open,
    .close = cuda_close,
    .describe = cuda_describe,
    .free_memory = hc_cuda_free_memory,
    .alloc = hc_cuda_alloc,
    .free = hc_cuda_free,
    .alloc_pinned = hc_cuda_alloc_pinned,
    .free_pinned = hc_cuda_free_pinned,
    .share = hc_cuda_share,
    .map = hc_cuda_map,
    .unshare = hc_cuda_unshare,
    .objection_to = hc_cuda_objection_to,
    .copy = hc_cuda_copy,
    .zero = hc_cuda_zero,
    .launch = hc_cuda_launch,
    .signal = hc_cuda_signal,
    .await = hc_cuda_await,
    .mark = hc_cuda_mark,
    .follow = hc_cuda_follow,
    .is_busy = hc_cuda_is_busy,
    .wait = hc_cuda_wait,
    .release = hc_cuda_release,
    .stamp = hc_cuda_stamp,
    .free_stamp = hc_cuda_free_stamp,
    .seconds_between = hc_cuda_seconds_between,
    .order_stream = hc_cuda_order_stream,
    .enter = cuda_enter,
    .leave = cuda_leave,
    .identify_compiler = hc_cuda_identify_compiler,
    .compile = hc_cuda_compile,
    .load = hc_cuda_load,
    .unload = hc_cuda_unload,
    .usage = hc_cuda_usage,
};
