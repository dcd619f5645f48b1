// What a back end provides, and the state that all of them share.
#pragma once

#include "device/binary.h"
#include "device/device.h"

enum { HC_MAX_VISIBLE_GPUS = 64 };

typedef struct {
    int number; ///< among those that this process can see
    hc_hash id;
    hc_hash model; ///< equal for GPUs that are alike
    char bus[16];
} hc_gpu;

typedef struct {
    hc_gpu gpus[HC_MAX_VISIBLE_GPUS];
    int count;
    int current; ///< the one that the caller has made current, or else 0
} hc_visible_gpus;

/// The front end checks arguments and keeps failures, so these see only work that is due. It also
/// waits for all queues before it takes away what they may use. Those marked optional may be NULL.
typedef struct {
    /// Optional: for a device made of GPUs. Finds at least one, or fails.
    hc_status (*list_gpus)(hc_visible_gpus *visible, hc_error *err);
    /// Fills `info`, `kind` and `state`, for the `gpus` that have been chosen. All ranks call it
    /// together, and the caller makes them agree.
    hc_status (*open)(hc_device *device, hc_device_request request, hc_error *err);
    /// Also follows an open that failed.
    void (*close)(hc_device *device);
    void (*describe)(hc_text *text);

    /// Optional: for cards with memory of their own.
    hc_status (*free_memory)(hc_device *device, int card, double *bytes, hc_error *err);
    hc_status (*alloc)(hc_device *device, int card, size_t bytes, void **memory, hc_error *err);
    void (*free)(hc_device *device, void *memory);
    hc_status (*alloc_pinned)(hc_device *device, size_t bytes, void **memory, hc_error *err);
    void (*free_pinned)(hc_device *device, void *memory);
    /// Both fill in `memory` only if they succeed.
    hc_status (*share)(hc_device *device, hc_shared_memory *shared, hc_error *err);
    hc_status (*map)(hc_device *device, hc_shared_memory *shared, hc_error *err);
    void (*stop_sharing)(hc_shared_memory *shared); ///< optional
    void (*unshare)(hc_device *device, const hc_shared_memory *shared);
    const char *(*objection_to)(hc_device *device, const void *address);

    /// Contiguous rows arrive as one row, and there is at least one plane.
    hc_status (*copy)(hc_device *device, hc_queue queue, hc_copy copy, hc_error *err);
    hc_status (*zero)(hc_device *device, hc_queue queue, void *memory, size_t bytes, hc_error *err);
    hc_status (*launch)(hc_device *device, hc_queue queue, const hc_launch *launch, hc_error *err);
    hc_status (*signal)(hc_device *device, hc_queue queue, hc_counters counters, uint64_t value,
                        hc_error *err);
    hc_status (*await)(hc_device *device, hc_queue queue, hc_counters counters, uint64_t value,
                       hc_error *err);

    /// These are for a device whose work is queued, and otherwise NULL.
    hc_status (*mark)(hc_device *device, hc_queue queue, hc_error *err);
    hc_status (*follow)(hc_device *device, hc_queue waiter, hc_queue other, hc_error *err);
    bool (*is_busy)(hc_device *device, hc_queue queue);
    hc_status (*wait)(hc_device *device, hc_queue queue, hc_error *err);
    void (*release)(hc_device *device, hc_counters counters);

    /// Optional, all together: timing by the device's own clock.
    hc_status (*stamp)(hc_device *device, hc_queue queue, hc_stamp *stamp, hc_error *err);
    void (*free_stamp)(hc_device *device, hc_stamp *stamp);
    /// False while either is still to come.
    bool (*seconds_between)(hc_device *device, const hc_stamp *first, const hc_stamp *second,
                            double *seconds);

    /// Optional, all together: working beside other users of CUDA.
    hc_status (*order_stream)(hc_device *device, hc_queue queue, void *stream, hc_waiter waiter,
                              hc_error *err);
    void *(*enter)(hc_device *device, hc_queue queue);
    void (*leave)(hc_device *device);

    /// Hashes the compiler and its options, without running it.
    hc_status (*identify_compiler)(hc_device *device, hc_hash *identity, hc_error *err);
    /// Several threads may be in this one at once.
    hc_status (*compile)(hc_device *device, const char *source, hc_binary *binary, hc_error *err);
    /// Onto all cards. Leaves nothing to unload if it fails.
    hc_status (*load)(hc_device *device, hc_binary binary, hc_kernel *kernel, hc_error *err);
    void (*unload)(hc_device *device, hc_kernel *kernel);
    /// Optional.
    hc_kernel_usage (*usage)(hc_device *device, const hc_kernel *kernel);
} hc_device_ops;

extern const hc_device_ops hc_cpu_ops, hc_cuda_ops;

/// A kernel on one card.
typedef struct {
    void *module, *entry;
    int file;         ///< CPU: what the module was loaded from
    int architecture; ///< that it was compiled for, such as 90
    int shared_limit; ///< GPU: the dynamic shared memory that the driver allows it so far
} hc_loaded_kernel;

struct hc_kernel {
    hc_kernel *next;
    hc_hash source;
    hc_loaded_kernel on[HC_MAX_CARDS];
};

struct hc_device {
    const hc_device_ops *ops;
    void *state; ///< the back end's own
    hc_comm *comm;
    hc_device_info info;
    hc_gpu gpus[HC_MAX_CARDS];
    hc_hash kind; ///< equal on devices that can run the same binaries
    hc_kernel *kernels;
    hc_error failure; ///< of the first queued operation that failed
    bool is_lost, keeps_context;
    void (*lookout)(void *);
    void *lookout_argument;
};

/// Adds one line to the text of hc_device_describe().
#define hc_describe(text, key, format, ...) \
    hc_text_add(text, "%-*s" format "\n", HC_DESCRIPTION_INDENT, key, __VA_ARGS__)

/// Fails with the start of `log`.
hc_status hc_fail_compiling(hc_error *err, const char *compiler, const char *log);

/// Gathers a record of `bytes` from each rank of `group`, which is `comm` or its node, into a new
/// array that the caller frees. Collective over `comm`; fails on all ranks if `status` did on one.
hc_status hc_gather_records(hc_comm *comm, hc_comm *group, hc_status status, const void *mine,
                            size_t bytes, void **all, hc_error *err);
