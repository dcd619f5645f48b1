// Carrying out a list of box copies, in one launch for each layer.
#pragma once

#include "device/device.h"
#include "halo/route.h"

/// Starts zeroed.
typedef struct {
    hc_device *device;
    const hc_kernel *kernel; ///< NULL on the CPU
    void *tiles;             ///< on the card
    int64_t *layer_ends, bytes;
    int layers;
} hc_copier;

/// Compiles a kernel from a file of templates/, or gives NULL on the CPU. Collective.
hc_status hc_template_compile(hc_comm *comm, hc_device *device, const char *file,
                              hc_kernel **kernel, hc_error *err);

/// Its CUDA source. The caller frees it.
hc_status hc_template_source(const char *file, char **source, hc_error *err);

/// Puts `boxes` on the card. The copier must be freed even if this fails.
hc_status hc_copier_init(hc_copier *copier, hc_device *device, int card, const hc_kernel *kernel,
                         const hc_box_copies *boxes, hc_error *err);

void hc_copier_free(hc_copier *copier);

/// Queues the copies. The tables in `args`, which need not have tiles, are on the card.
void hc_copier_run(const hc_copier *copier, hc_queue queue, hc_copy_args args);
