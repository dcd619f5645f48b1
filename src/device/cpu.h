// What the files of the CPU back end share.
#pragma once

#include <sched.h>

#include "device/backend.h"

/// A device's state.
typedef struct {
    cpu_set_t cores;
    bool widen_binding; ///< see hc_host_cores()
    bool beside_cuda;   ///< the program uses CUDA itself
    unsigned large_allocations;
    char *scratch;
    size_t scratch_stride;
} hc_cpu;

/// Every parallel region starts with this, and has all the threads: for a smaller team, OpenMP
/// would end the others.
void hc_cpu_join_team(const hc_cpu *cpu);

// cpu_memory.c
hc_status hc_cpu_alloc(hc_device *device, int card, size_t bytes, void **memory, hc_error *err);
hc_status hc_cpu_alloc_pinned(hc_device *device, size_t bytes, void **memory, hc_error *err);
void hc_cpu_free(hc_device *device, void *memory);
hc_status hc_cpu_grow_scratch(hc_device *device, size_t bytes, hc_error *err);
const char *hc_cpu_objection_to(hc_device *device, const void *address);
hc_status hc_cpu_copy(hc_device *device, hc_queue queue, hc_copy copy, hc_error *err);
hc_status hc_cpu_zero(hc_device *device, hc_queue queue, void *memory, size_t bytes, hc_error *err);

// cpu_kernel.c
hc_status hc_cpu_launch(hc_device *device, hc_queue queue, const hc_launch *launch, hc_error *err);
hc_status hc_cpu_identify_compiler(hc_device *device, hc_hash *identity, hc_error *err);
hc_status hc_cpu_compile(hc_device *device, const char *source, hc_binary *binary, hc_error *err);
void hc_cpu_unload(hc_device *device, hc_kernel *kernel);
hc_status hc_cpu_load(hc_device *device, hc_binary binary, hc_kernel *kernel, hc_error *err);
