// Ordering and timing a GPU's streams.
#include "device/cuda.h"

enum { MAX_BATCH = 128 }; // the driver takes fewer than 256

hc_status hc_cuda_mark(hc_device *device, hc_queue queue, hc_error *err)
{
    // A wait holds on to the record as it is then, so one event for each queue is enough.
    const hc_cuda_card *gpu = hc_cuda_push(device, hc_card_of(queue));
    const cu_result result =
        gpu->cu->cuEventRecord(gpu->marks[queue % HC_QUEUES], hc_cuda_stream(device, queue));
    return hc_cuda_pop_with(gpu, result, "order the GPU's queues", err);
}

hc_status hc_cuda_follow(hc_device *device, hc_queue waiter, hc_queue other, hc_error *err)
{
    const hc_cuda_card *gpu = hc_cuda_push(device, hc_card_of(waiter));
    cu_event mark = hc_cuda_card_of(device, hc_card_of(other))->marks[other % HC_QUEUES];
    const cu_result result = gpu->cu->cuStreamWaitEvent(hc_cuda_stream(device, waiter), mark, 0);
    return hc_cuda_pop_with(gpu, result, "order the GPU's queues", err);
}

hc_status hc_cuda_order_stream(hc_device *device, hc_queue queue, void *stream, hc_waiter waiter,
                               hc_error *err)
{
    const hc_cuda_card *gpu = hc_cuda_push(device, 0);
    cu_stream ours = hc_cuda_stream(device, queue), theirs = stream;
    int capturing = 0;
    cu_result result = gpu->cu->cuStreamIsCapturing(theirs, &capturing);
    if (!result && capturing) { // each replay would repeat this round's counters
        hc_cuda_pop(gpu);
        return hc_fail(err, HC_INVALID, "an exchange cannot be captured in a CUDA graph");
    }
    const bool we_wait = waiter == HC_QUEUE_WAITS;
    if (!result) result = gpu->cu->cuEventRecord(gpu->bridge, we_wait ? theirs : ours);
    if (!result) result = gpu->cu->cuStreamWaitEvent(we_wait ? ours : theirs, gpu->bridge, 0);
    return hc_cuda_pop_with(gpu, result, "use the program's CUDA stream", err);
}

static hc_status operate_on(hc_device *device, hc_queue queue, hc_counters counters,
                            cu_memory_op op, hc_error *err)
{
    const hc_cuda_card *gpu = hc_cuda_push(device, hc_card_of(queue));
    cu_memory_op batch[MAX_BATCH];
    cu_result result = 0;
    for (int next = 0; next < counters.count && !result;) {
        unsigned count = 0;
        while (count < MAX_BATCH && next < counters.count) {
            op.address = counters.items[next++];
            batch[count++] = op;
        }
        result = gpu->cu->cuStreamBatchMemOp(hc_cuda_stream(device, queue), count, batch, 0);
    }
    return hc_cuda_pop_with(gpu, result, "order the ranks' GPU streams", err);
}

hc_status hc_cuda_signal(hc_device *device, hc_queue queue, hc_counters counters, uint64_t value,
                         hc_error *err)
{
    return operate_on(device, queue, counters, (cu_memory_op){CU_WRITE_AFTER_FENCE, .value = value},
                      err);
}

hc_status hc_cuda_await(hc_device *device, hc_queue queue, hc_counters counters, uint64_t value,
                        hc_error *err)
{
    return operate_on(device, queue, counters,
                      (cu_memory_op){CU_WAIT_UNTIL_AT_LEAST, .value = value}, err);
}

void hc_cuda_release(hc_device *device, hc_counters counters)
{
    static const uint64_t far_ahead = UINT64_C(1) << 62;
    const hc_cuda_card *gpu = hc_cuda_push(device, 0);
    for (int i = 0; i < counters.count; i++)
        gpu->cu->cuMemcpyAsync(counters.items[i], &far_ahead, sizeof far_ahead, gpu->spare);
    gpu->cu->cuStreamSynchronize(gpu->spare);
    hc_cuda_pop(gpu);
}

bool hc_cuda_is_busy(hc_device *device, hc_queue queue)
{
    const hc_cuda_card *gpu = hc_cuda_push(device, hc_card_of(queue));
    const cu_result result = gpu->cu->cuStreamQuery(hc_cuda_stream(device, queue));
    hc_cuda_pop(gpu);
    return result == CU_ERROR_NOT_READY;
}

hc_status hc_cuda_wait(hc_device *device, hc_queue queue, hc_error *err)
{
    const hc_cuda_card *gpu = hc_cuda_push(device, hc_card_of(queue));
    const cu_result result = gpu->cu->cuStreamSynchronize(hc_cuda_stream(device, queue));
    return hc_cuda_pop_with(gpu, result, "finish the GPU's work", err);
}

hc_status hc_cuda_stamp(hc_device *device, hc_queue queue, hc_stamp *stamp, hc_error *err)
{
    const hc_cuda_card *gpu = hc_cuda_push(device, hc_card_of(queue));
    cu_event event = stamp->event;
    cu_result result = event ? 0 : gpu->cu->cuEventCreate(&event, 0);
    if (!result)
        result = gpu->cu->cuEventRecord(stamp->event = event, hc_cuda_stream(device, queue));
    return hc_cuda_pop_with(gpu, result, "time the GPU's work", err);
}

void hc_cuda_free_stamp(hc_device *device, hc_stamp *stamp)
{
    const hc_cuda_card *gpu = hc_cuda_push(device, 0);
    gpu->cu->cuEventDestroy(stamp->event);
    hc_cuda_pop(gpu);
}

bool hc_cuda_seconds_between(hc_device *device, const hc_stamp *first, const hc_stamp *second,
                             double *seconds)
{
    const hc_cuda_card *gpu = hc_cuda_push(device, 0);
    float milliseconds = 0;
    const cu_result result =
        gpu->cu->cuEventElapsedTime(&milliseconds, first->event, second->event);
    hc_cuda_pop(gpu);
    *seconds = 1e-3 * milliseconds;
    return result != CU_ERROR_NOT_READY; // any other failure shows at the next wait
}
