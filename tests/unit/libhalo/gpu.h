// The program's own use of CUDA, through the driver.
#pragma once

#include "device/cuda_driver.h"

typedef struct {
    const hc_cuda_driver *cu;
    int card;
    cu_context context;
    cu_stream stream;
    void *module, *slow_copy;
    bool is_primary;
} gpu_state;

extern gpu_state gpu;

#define assert_cuda(call) assert_int_equal(gpu.cu->call, 0)

/// Picks a GPU by the rank within the node. Collective. False if there is none.
bool choose_gpu(void);

/// Makes a context current: the primary one, as the CUDA runtime would, or a new one.
void enter_gpu(bool primary);

/// Gives that context a stream and the kernel.
void load_gpu(void);

/// Fails unless that context is still the current one.
void leave_gpu(void);
