// Carrying out a list of box copies: in one launch on a GPU, and in compiled loops on the CPU.
#pragma once

#include "halo/route.h"

/// Starts zeroed.
typedef struct {
    hc_device *device;
    const hc_kernel *kernel; ///< NULL on the CPU
    void *tiles;             ///< device memory that `args` points to
    hc_copy_args args;
    int64_t tile_count, cells;
} hc_copier;

/// The CUDA source of the copy kernel. The caller frees it.
hc_status hc_copier_source(char **source, hc_error *err);

/// Compiles the kernel that copiers on `device` need, or gives NULL on the CPU. Collective.
hc_status hc_copier_compile(hc_comm *comm, hc_device *device, hc_kernel **kernel, hc_error *err);

/// Puts `boxes` on the device. The copier must be freed even if this fails.
hc_status hc_copier_init(hc_copier *copier, hc_device *device, const hc_kernel *kernel,
                         int element_bytes, const hc_box_copies *boxes, hc_error *err);

void hc_copier_free(hc_copier *copier);

/// Queues the copies. The table `origins`, like the message `buffer`, is in device memory.
void hc_copier_run(const hc_copier *copier, hc_queue queue, void *const *origins, void *buffer);
