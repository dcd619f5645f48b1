// A rank's processor, CPU cores or a GPU: its memory, queues and run-time compiler.
//
// Queued operations return nothing. The first to fail is remembered and those after it do nothing,
// so a rank keeps up with its neighbours' messages until hc_device_finish() reports the failure.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/text.h"
#include "comm/comm.h"
#include "halocline/sim.h"

typedef struct hc_device hc_device;
typedef struct hc_kernel hc_kernel;

typedef struct {
    hc_backend backend; ///< HC_CPU or HC_CUDA
    char name[128];
    int units;           ///< this rank's threads, or the GPU's multiprocessors
    int vector_bytes;    ///< CPU: the widest vector
    int64_t cache_bytes; ///< CPU: a core's L2. GPU: the card's L2
    double bandwidth;    ///< GPU: peak bytes per second of its memory
    double clock;        ///< GPU: cycles per second
    int f64_ratio;       ///< GPU: how many times slower f64 arithmetic is than f32
    int shared_bytes;    ///< GPU: the most shared memory that a block can have
    int gpu;             ///< GPU: its number among those that this rank can see
    char why_cpu[512];   ///< why HC_AUTO_BACKEND took no GPU; otherwise empty
} hc_device_info;

/// Work in one queue runs in order. The CPU does all work at once, in the order of the calls.
typedef enum { HC_QUEUE_MAIN, HC_QUEUE_EDGE /* higher priority */, HC_QUEUES } hc_queue;

/// Picks a back end for all ranks and gives each its share of its node's cores or GPUs. Collective.
/// `threads` is 0 for OMP_NUM_THREADS or that share; any other count asks for the CPU.
/// Borrows `comm`.
hc_status hc_device_open(hc_comm *comm, hc_backend backend, int threads, hc_device **device,
                         hc_error *err);

/// Unloads the kernels too. Accepts NULL.
void hc_device_close(hc_device *device);

const hc_device_info *hc_device_get_info(const hc_device *device);

/// Refuses, naming both amounts, unless what the ranks are about to allocate will fit beside one
/// another in their GPUs and nodes. Collective.
hc_status hc_device_check_room(hc_device *device, double device_bytes, double host_bytes,
                               hc_error *err);

/// Zeroed device memory, aligned to 256 bytes. Freeing accepts NULL.
hc_status hc_device_alloc(hc_device *device, size_t bytes, void **memory, hc_error *err);
void hc_device_free(hc_device *device, void *memory);

/// Host memory that the device copies from and to at full speed, without blocking the host.
hc_status hc_device_alloc_pinned(hc_device *device, size_t bytes, void **memory, hc_error *err);
void hc_device_free_pinned(hc_device *device, void *memory);

/// A box: `planes` of `rows` runs of `bytes` each. Either side may be host or device memory.
/// The sides must not overlap, and the host must leave its side alone until it has waited.
typedef struct {
    void *to;
    const void *from;
    size_t bytes, rows, to_pitch, from_pitch; ///< a pitch is the bytes from one row to the next
    size_t planes, to_plane, from_plane;      ///< likewise; 0 planes means 1
} hc_copy;

void hc_device_copy(hc_device *device, hc_queue queue, hc_copy copy);
void hc_device_zero(hc_device *device, hc_queue queue, void *memory, size_t bytes);

/// Later work in `waiter` waits for what `other` holds now. The host does not wait.
void hc_device_order(hc_device *device, hc_queue waiter, hc_queue other);

/// The host waits for `queue`.
void hc_device_wait(hc_device *device, hc_queue queue);

/// Waits for all queues and reports this rank's first failure.
hc_status hc_device_finish(hc_device *device, hc_error *err);

/// Compiles `source`, or finds it in the cache. Collective, with the same source on all ranks.
/// The kernel belongs to the device. The source includes nothing, and defines its entry point as
///   C:     void kernel(const Args *args, long long group, void *scratch)
///   CUDA:  extern "C" __global__ void kernel(const Args args)
hc_status hc_device_compile(hc_device *device, const char *source, hc_kernel **kernel,
                            hc_error *err);

/// The same for `count` sources, compiled side by side on this rank's cores. Equal sources give one
/// kernel. After a failure, which is that of the first source to have one, all kernels are NULL.
hc_status hc_device_compile_all(hc_device *device, int count, const char *const *sources,
                                hc_kernel **kernels, hc_error *err);

/// How a kernel uses a GPU multiprocessor; all zero on the CPU.
typedef struct {
    int registers, spilled_bytes;
    int resident_groups; ///< of `threads` threads each, with no dynamic shared memory
} hc_kernel_usage;

hc_kernel_usage hc_kernel_get_usage(hc_device *device, const hc_kernel *kernel, int threads);

typedef struct {
    const hc_kernel *kernel;
    const void *args; ///< copied; at most 4096 bytes on a GPU
    size_t args_bytes;
    int64_t groups; ///< thread blocks, or calls that the CPU's threads take in order
    int threads;    ///< GPU: of a block, along x; at most 1024
    /// CPU: each thread's own memory, aligned to 64 and initialised once.
    /// GPU: each block's dynamic shared memory; with its static, at most `shared_bytes`.
    size_t scratch_bytes;
} hc_launch;

/// CPU kernels start in the default floating-point mode, and the caller's is restored afterwards.
void hc_device_launch(hc_device *device, hc_queue queue, hc_launch launch);

/// Adds a line "key  value" for each thing that this process could run on or compile with, or that
/// it lacks. Values start in column HC_DESCRIPTION_INDENT. Needs no MPI.
void hc_device_describe(hc_text *text);
enum { HC_DESCRIPTION_INDENT = 14 };

/// Whether NVRTC is installed.
bool hc_cuda_has_compiler(void);

/// Compiles `source` for an `architecture` such as 90, and keeps only its registers and spills.
/// Needs NVRTC but no GPU.
hc_status hc_cuda_compile_only(const char *source, int architecture, hc_kernel_usage *usage,
                               hc_error *err);
