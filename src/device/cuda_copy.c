// Copying a box with few calls to the CUDA driver.
#include "device/cuda.h"

static cu_result copy_each_row(const hc_cuda_driver *cu, cu_stream stream, hc_copy copy)
{
    cu_result result = 0;
    for (size_t row = 0; row < copy.rows && !result; row++)
        result =
            cu->cuMemcpyAsync((char *)copy.to + row * copy.to_pitch,
                              (const char *)copy.from + row * copy.from_pitch, copy.bytes, stream);
    return result;
}

static cu_result copy_all_rows(const hc_cuda_driver *cu, cu_stream stream, hc_copy copy)
{
    const cu_copy_2d rows = {
        .from = {.memory_type = CU_UNIFIED_MEMORY_TYPE,
                 .address = copy.from,
                 .pitch = copy.from_pitch},
        .to = {.memory_type = CU_UNIFIED_MEMORY_TYPE, .address = copy.to, .pitch = copy.to_pitch},
        .row_bytes = copy.bytes,
        .rows = copy.rows,
    };
    const cu_result result = cu->cuMemcpy2DAsync(&rows, stream);
    // The driver reserves the right to refuse a pitch that it did not choose.
    return result == CU_ERROR_INVALID_VALUE ? copy_each_row(cu, stream, copy) : result;
}

static hc_copy swap_rows_and_planes(hc_copy copy)
{
    return (hc_copy){.to = copy.to,
                     .from = copy.from,
                     .bytes = copy.bytes,
                     .rows = copy.planes,
                     .to_pitch = copy.to_plane,
                     .from_pitch = copy.from_plane,
                     .planes = copy.rows,
                     .to_plane = copy.to_pitch,
                     .from_plane = copy.from_pitch};
}

hc_status hc_cuda_copy(hc_device *device, hc_queue queue, hc_copy copy, hc_error *err)
{
    const hc_cuda_card *gpu = hc_cuda_push(device, hc_card_of(queue));
    cu_stream stream = hc_cuda_stream(device, queue);
    // A plane is a call to the driver, so the box is sliced along whichever axis gives fewer.
    if (copy.planes > copy.rows) copy = swap_rows_and_planes(copy);
    const bool at_once = copy.rows > 1 && copy.bytes <= copy.to_pitch &&
                         copy.bytes <= copy.from_pitch && copy.to_pitch <= gpu->max_pitch &&
                         copy.from_pitch <= gpu->max_pitch;
    cu_result result = 0;
    for (size_t index = 0; index < copy.planes && !result; index++) {
        hc_copy plane = copy;
        plane.to = (char *)copy.to + index * copy.to_plane;
        plane.from = (const char *)copy.from + index * copy.from_plane;
        result = (at_once ? copy_all_rows : copy_each_row)(gpu->cu, stream, plane);
    }
    return hc_cuda_pop_with(gpu, result, "copy GPU memory", err);
}

hc_status hc_cuda_zero(hc_device *device, hc_queue queue, void *memory, size_t bytes, hc_error *err)
{
    const hc_cuda_card *gpu = hc_cuda_push(device, hc_card_of(queue));
    const cu_result result =
        gpu->cu->cuMemsetD8Async(memory, 0, bytes, hc_cuda_stream(device, queue));
    return hc_cuda_pop_with(gpu, result, "clear GPU memory", err);
}
