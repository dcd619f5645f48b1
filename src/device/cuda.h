// What the files of the CUDA back end share. Queues are streams in a context of each GPU.
//
// The program around us may have a context of its own, so ours is current only during our calls.
#pragma once

#include "device/backend.h"
#include "device/cuda_driver.h"

/// One card. A device's state is an array of HC_MAX_CARDS.
typedef struct {
    const hc_cuda_driver *cu;
    int handle, architecture;
    size_t total_bytes, max_pitch;
    cu_context context;
    bool is_primary; ///< otherwise the context is the caller's
    cu_stream streams[HC_QUEUES];
    cu_event marks[HC_QUEUES]; ///< where another queue waits for this one
    cu_event bridge;           ///< the same, between ours and the caller's
    cu_stream spare;           ///< never waits for another process
} hc_cuda_card;

static inline const hc_cuda_card *hc_cuda_card_of(const hc_device *device, int card)
{
    return (const hc_cuda_card *)device->state + card;
}

/// Makes the card's context current, until one of the two calls that follow.
static inline const hc_cuda_card *hc_cuda_push(const hc_device *device, int card)
{
    const hc_cuda_card *gpu = hc_cuda_card_of(device, card);
    gpu->cu->cuCtxPushCurrent(gpu->context);
    return gpu;
}

static inline void hc_cuda_pop(const hc_cuda_card *gpu)
{
    cu_context ours;
    gpu->cu->cuCtxPopCurrent(&ours);
}

static inline hc_status hc_cuda_pop_with(const hc_cuda_card *gpu, cu_result result,
                                         const char *action, hc_error *err)
{
    hc_cuda_pop(gpu);
    return hc_cuda_check(result, action, err);
}

static inline cu_stream hc_cuda_stream(const hc_device *device, hc_queue queue)
{
    return hc_cuda_card_of(device, hc_card_of(queue))->streams[queue % HC_QUEUES];
}

// cuda_memory.c
hc_status hc_cuda_free_memory(hc_device *device, int card, double *bytes, hc_error *err);
hc_status hc_cuda_alloc(hc_device *device, int card, size_t bytes, void **out, hc_error *err);
void hc_cuda_free(hc_device *device, void *memory);
hc_status hc_cuda_alloc_pinned(hc_device *device, size_t bytes, void **out, hc_error *err);
void hc_cuda_free_pinned(hc_device *device, void *memory);
hc_status hc_cuda_share(hc_device *device, hc_shared_memory *shared, hc_error *err);
hc_status hc_cuda_map(hc_device *device, hc_shared_memory *shared, hc_error *err);
void hc_cuda_unshare(hc_device *device, const hc_shared_memory *shared);
const char *hc_cuda_objection_to(hc_device *device, const void *address);

// cuda_copy.c
hc_status hc_cuda_copy(hc_device *device, hc_queue queue, hc_copy copy, hc_error *err);
hc_status hc_cuda_zero(hc_device *device, hc_queue queue, void *memory, size_t bytes,
                       hc_error *err);

// cuda_order.c
hc_status hc_cuda_mark(hc_device *device, hc_queue queue, hc_error *err);
hc_status hc_cuda_follow(hc_device *device, hc_queue waiter, hc_queue other, hc_error *err);
hc_status hc_cuda_order_stream(hc_device *device, hc_queue queue, void *stream, hc_waiter waiter,
                               hc_error *err);
hc_status hc_cuda_signal(hc_device *device, hc_queue queue, hc_counters counters, uint64_t value,
                         hc_error *err);
hc_status hc_cuda_await(hc_device *device, hc_queue queue, hc_counters counters, uint64_t value,
                        hc_error *err);
void hc_cuda_release(hc_device *device, hc_counters counters);
bool hc_cuda_is_busy(hc_device *device, hc_queue queue);
hc_status hc_cuda_wait(hc_device *device, hc_queue queue, hc_error *err);
hc_status hc_cuda_stamp(hc_device *device, hc_queue queue, hc_stamp *stamp, hc_error *err);
void hc_cuda_free_stamp(hc_device *device, hc_stamp *stamp);
bool hc_cuda_seconds_between(hc_device *device, const hc_stamp *first, const hc_stamp *second,
                             double *seconds);

// cuda_kernel.c
hc_status hc_cuda_identify_compiler(hc_device *device, hc_hash *identity, hc_error *err);
hc_status hc_cuda_compile(hc_device *device, const char *source, hc_binary *binary, hc_error *err);
hc_status hc_cuda_load(hc_device *device, hc_binary binary, hc_kernel *kernel, hc_error *err);
void hc_cuda_unload(hc_device *device, hc_kernel *kernel);
hc_kernel_usage hc_cuda_usage(hc_device *device, const hc_kernel *kernel);
hc_status hc_cuda_launch(hc_device *device, hc_queue queue, const hc_launch *launch, hc_error *err);
