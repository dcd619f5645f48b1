// What a back end provides, and the state that all of them share.
#pragma once

#include "device/binary.h"
#include "device/device.h"

/// The front end checks arguments and keeps failures, so these see only work that is due.
/// Those marked optional may be NULL.
typedef struct {
    /// Fills `info`, `kind` and `state`. All ranks call it together, and the caller makes them
    /// agree.
    hc_status (*open)(hc_device *device, int threads, hc_error *err);
    /// Also follows an open that failed.
    void (*close)(hc_device *device);
    void (*describe)(hc_text *text);

    /// Optional: for a device with memory of its own, what is free and a name for that memory.
    hc_status (*free_memory)(hc_device *device, double *bytes, hc_hash *card, hc_error *err);
    hc_status (*alloc)(hc_device *device, size_t bytes, void **memory, hc_error *err);
    void (*free)(hc_device *device, void *memory);
    hc_status (*alloc_pinned)(hc_device *device, size_t bytes, void **memory, hc_error *err);
    void (*free_pinned)(hc_device *device, void *memory);

    /// Contiguous rows arrive as one row, and there is at least one plane.
    hc_status (*copy)(hc_device *device, hc_queue queue, hc_copy copy, hc_error *err);
    hc_status (*zero)(hc_device *device, hc_queue queue, void *memory, size_t bytes, hc_error *err);
    hc_status (*launch)(hc_device *device, hc_queue queue, const hc_launch *launch, hc_error *err);
    /// Both optional.
    hc_status (*order)(hc_device *device, hc_queue waiter, hc_queue other, hc_error *err);
    hc_status (*wait)(hc_device *device, hc_queue queue, hc_error *err);

    /// Hashes the compiler and its options, without running it.
    hc_status (*identify_compiler)(hc_device *device, hc_hash *identity, hc_error *err);
    /// Several threads may be in this one at once.
    hc_status (*compile)(hc_device *device, const char *source, hc_binary *binary, hc_error *err);
    /// Leaves nothing to unload if it fails.
    hc_status (*load)(hc_device *device, hc_binary binary, hc_kernel *kernel, hc_error *err);
    void (*unload)(hc_device *device, hc_kernel *kernel);
    /// Optional.
    hc_kernel_usage (*usage)(hc_device *device, const hc_kernel *kernel, int threads);
} hc_device_ops;

extern const hc_device_ops hc_cpu_ops, hc_cuda_ops;

struct hc_kernel {
    hc_kernel *next;
    hc_hash source;
    void *module, *entry;
    int file;         ///< CPU: what the module was loaded from
    int shared_limit; ///< GPU: the dynamic shared memory that the driver allows it so far
};

struct hc_device {
    const hc_device_ops *ops;
    void *state; ///< the back end's own
    hc_comm *comm;
    hc_device_info info;
    hc_hash kind; ///< equal on devices that can run the same binaries
    hc_kernel *kernels;
    hc_error failure; ///< of the first queued operation that failed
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
