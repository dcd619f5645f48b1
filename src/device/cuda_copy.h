// Copying a box with few calls to the CUDA driver.
#pragma once

#include "device/cuda_driver.h"
#include "device/device.h"

/// Queues `copy`, which has at least one plane, in the current context. `max_pitch` is the GPU's.
cu_result hc_cuda_copy(const hc_cuda_driver *cu, cu_stream stream, hc_copy copy, size_t max_pitch);
