// A GPU's memory: its own, the host's that it can reach, and other processes'.
#include <stdio.h>
#include <string.h>

#include "base/box.h"
#include "device/cuda.h"

// The driver packs smaller allocations together, and could only share them all.
enum { SHARING_UNIT = 2 << 20 };

hc_status hc_cuda_free_memory(hc_device *device, int card, double *bytes, hc_error *err)
{
    const hc_cuda_card *gpu = hc_cuda_push(device, card);
    size_t free_bytes = 0, total_bytes;
    const cu_result result = gpu->cu->cuMemGetInfo(&free_bytes, &total_bytes);
    *bytes = (double)free_bytes;
    return hc_cuda_pop_with(gpu, result, "ask the GPU for its free memory", err);
}

static hc_status check_allocation(cu_result result, size_t bytes, const char *kind, hc_error *err)
{
    char action[96];
    snprintf(action, sizeof action, "allocate %s of %s memory", hc_format_bytes((double)bytes).text,
             kind);
    return hc_cuda_check(result, action, err);
}

hc_status hc_cuda_alloc(hc_device *device, int card, size_t bytes, void **out, hc_error *err)
{
    if (bytes > hc_cuda_card_of(device, card)->total_bytes)
        return check_allocation(CU_ERROR_OUT_OF_MEMORY, bytes, "GPU", err);
    const hc_cuda_card *gpu = hc_cuda_push(device, card);
    void *memory = NULL;
    cu_result result = gpu->cu->cuMemAlloc(&memory, bytes);
    if (!result) {
        result = gpu->cu->cuMemsetD8Async(memory, 0, bytes, gpu->spare);
        if (!result) result = gpu->cu->cuStreamSynchronize(gpu->spare);
        if (result) gpu->cu->cuMemFree(memory);
    }
    hc_cuda_pop(gpu);
    if (!result) *out = memory;
    return check_allocation(result, bytes, "GPU", err);
}

void hc_cuda_free(hc_device *device, void *memory)
{
    const int number = hc_cuda_locate(memory).gpu;
    int card = device->info.cards - 1;
    while (card && device->gpus[card].number != number) card--;
    const hc_cuda_card *gpu = hc_cuda_push(device, card);
    gpu->cu->cuMemFree(memory);
    hc_cuda_pop(gpu);
}

hc_status hc_cuda_alloc_pinned(hc_device *device, size_t bytes, void **out, hc_error *err)
{
    const hc_cuda_card *gpu = hc_cuda_push(device, 0);
    void *memory = NULL;
    const cu_result result = gpu->cu->cuMemHostAlloc(&memory, bytes, CU_PORTABLE_HOST_MEMORY);
    hc_cuda_pop(gpu);
    if (!result) *out = memset(memory, 0, bytes);
    return check_allocation(result, bytes, "pinned host", err);
}

void hc_cuda_free_pinned(hc_device *device, void *memory)
{
    const hc_cuda_card *gpu = hc_cuda_push(device, 0);
    gpu->cu->cuMemFreeHost(memory);
    hc_cuda_pop(gpu);
}

hc_status hc_cuda_share(hc_device *device, hc_shared_memory *shared, hc_error *err)
{
    void *memory = NULL;
    const size_t bytes = (size_t)hc_round_up((int64_t)shared->bytes, SHARING_UNIT);
    HC_TRY(hc_cuda_alloc(device, 0, bytes, &memory, err));
    const hc_cuda_card *gpu = hc_cuda_push(device, 0);
    cu_ipc_handle handle = {0};
    const cu_result result = gpu->cu->cuIpcGetMemHandle(&handle, memory);
    memcpy(shared->handle, &handle, sizeof handle);
    if (result)
        gpu->cu->cuMemFree(memory);
    else
        shared->memory = memory;
    return hc_cuda_pop_with(gpu, result, "share GPU memory with other ranks", err);
}

hc_status hc_cuda_map(hc_device *device, hc_shared_memory *shared, hc_error *err)
{
    const hc_cuda_card *gpu = hc_cuda_push(device, 0);
    cu_ipc_handle handle;
    memcpy(&handle, shared->handle, sizeof handle);
    void *memory;
    const cu_result result =
        gpu->cu->cuIpcOpenMemHandle(&memory, handle, CU_IPC_ENABLE_PEER_ACCESS);
    if (!result) shared->memory = memory;
    return hc_cuda_pop_with(gpu, result, "map another rank's GPU memory", err);
}

void hc_cuda_unshare(hc_device *device, const hc_shared_memory *shared)
{
    const hc_cuda_card *gpu = hc_cuda_push(device, 0);
    (shared->owned ? gpu->cu->cuMemFree : gpu->cu->cuIpcCloseMemHandle)(shared->memory);
    hc_cuda_pop(gpu);
}

const char *hc_cuda_objection_to(hc_device *device, const void *address)
{
    const hc_cuda_location location = hc_cuda_locate(address);
    if (!location.is_known) return "is not in a GPU's memory";
    return location.is_device_only && location.gpu != device->gpus[0].number
               ? "is on another GPU than the one that was current when the context was created"
               : NULL;
}
