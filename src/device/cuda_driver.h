// The part of the CUDA driver's interface that we use, loaded at run time.
//
// Declared here so that building needs no CUDA toolkit. Handles are opaque pointers, and on 64-bit
// systems a device address is passed just as a pointer is.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

typedef int cu_result; ///< 0 is success
typedef struct cu_context *cu_context;
typedef struct cu_stream *cu_stream;
typedef struct cu_event *cu_event;

enum {
    CU_ERROR_INVALID_VALUE = 1,
    CU_ERROR_OUT_OF_MEMORY = 2,
    CU_ERROR_NO_DEVICE = 100,
    CU_ERROR_NOT_READY = 600,
    CU_ERROR_PEER_ACCESS_ALREADY_ENABLED = 704,

    CU_NON_BLOCKING_STREAM = 1,
    CU_UNTIMED_EVENT = 2,
    CU_PORTABLE_HOST_MEMORY = 1,
    CU_DEVICE_MEMORY_TYPE = 2,
    CU_UNIFIED_MEMORY_TYPE = 4,
    CU_IPC_ENABLE_PEER_ACCESS = 1,
    CU_WAIT_UNTIL_AT_LEAST = 4, // two operations on 64-bit counters
    CU_WRITE_AFTER_FENCE = 5,

    CU_POINTER_MEMORY_TYPE = 2,
    CU_POINTER_IS_MANAGED = 8,
    CU_POINTER_DEVICE = 9,

    CU_FUNCTION_LOCAL_BYTES = 3,
    CU_FUNCTION_REGISTERS = 4,
    CU_FUNCTION_PTX_VERSION = 5,
    CU_FUNCTION_DYNAMIC_SHARED_LIMIT = 8,
    CU_LAUNCH_EARLY = 6, // "programmatic stream serialization"

    CU_DEVICE_MAX_PITCH = 11,
    CU_DEVICE_CLOCK_KHZ = 13,
    CU_DEVICE_MULTIPROCESSORS = 16,
    CU_DEVICE_MEMORY_CLOCK_KHZ = 36,
    CU_DEVICE_MEMORY_BUS_BITS = 37,
    CU_DEVICE_L2_BYTES = 38,
    CU_DEVICE_MAJOR = 75,
    CU_DEVICE_MINOR = 76,
    CU_DEVICE_F64_RATIO = 87,
    CU_DEVICE_OPT_IN_SHARED_BYTES = 97,
    CU_DEVICE_HAS_STREAM_COUNTERS = 122,
};

/// Half of a CUDA_MEMCPY2D.
typedef struct {
    size_t x_bytes, y;
    int memory_type;
    const void *host, *address, *array;
    size_t pitch;
} cu_copy_side;

typedef struct {
    cu_copy_side from, to;
    size_t row_bytes, rows;
} cu_copy_2d;

typedef struct {
    unsigned long long words[8];
} cu_ipc_handle;

/// A CUstreamBatchMemOpParams.
typedef struct {
    int operation;
    void *address;
    unsigned long long value;
    unsigned flags;
    unsigned long long unused[2];
} cu_memory_op;

/// A CUlaunchAttribute whose value is an int.
typedef struct {
    int id;
    _Alignas(8) int value;
    char unused[60];
} cu_launch_attribute;

/// A CUlaunchConfig.
typedef struct {
    unsigned blocks[3], threads[3], shared_bytes;
    cu_stream stream;
    cu_launch_attribute *attributes;
    unsigned attribute_count;
} cu_launch;

// Each function, the version suffix that cuda.h hides behind a macro, and the parameters.
// clang-format off
#define HC_CUDA_FUNCTIONS(F)                                                                       \
    F(cuInit, , unsigned flags)                                                                    \
    F(cuDriverGetVersion, , int *version)                                                          \
    F(cuGetErrorString, , cu_result result, const char **text)                                     \
    F(cuDeviceGetCount, , int *count)                                                              \
    F(cuDeviceGet, , int *card, int ordinal)                                                       \
    F(cuDeviceGetName, , char *name, int capacity, int card)                                       \
    F(cuDeviceGetUuid, _v2, void *sixteen_bytes, int card)                                         \
    F(cuDeviceGetPCIBusId, , char *text, int capacity, int card)                                   \
    F(cuDeviceCanAccessPeer, , int *can, int card, int peer)                                       \
    F(cuDeviceGetAttribute, , int *value, int attribute, int card)                                 \
    F(cuDeviceTotalMem, _v2, size_t *bytes, int card)                                              \
    F(cuDevicePrimaryCtxRetain, , cu_context *context, int card)                                   \
    F(cuDevicePrimaryCtxRelease, _v2, int card)                                                    \
    F(cuCtxPushCurrent, _v2, cu_context context)                                                   \
    F(cuCtxPopCurrent, _v2, cu_context *context)                                                   \
    F(cuCtxGetCurrent, , cu_context *context)                                                      \
    F(cuCtxGetDevice, , int *card)                                                                 \
    F(cuCtxEnablePeerAccess, , cu_context peer, unsigned flags)                                    \
    F(cuCtxGetStreamPriorityRange, , int *least, int *greatest)                                    \
    F(cuStreamCreateWithPriority, , cu_stream *stream, unsigned flags, int priority)               \
    F(cuStreamDestroy, _v2, cu_stream stream)                                                      \
    F(cuStreamSynchronize, , cu_stream stream)                                                     \
    F(cuStreamQuery, , cu_stream stream)                                                           \
    F(cuStreamIsCapturing, , cu_stream stream, int *status)                                        \
    F(cuStreamWaitEvent, , cu_stream stream, cu_event event, unsigned flags)                       \
    F(cuEventCreate, , cu_event *event, unsigned flags)                                            \
    F(cuEventRecord, , cu_event event, cu_stream stream)                                           \
    F(cuEventElapsedTime, , float *milliseconds, cu_event first, cu_event second)                  \
    F(cuEventDestroy, _v2, cu_event event)                                                         \
    F(cuMemGetInfo, _v2, size_t *free_bytes, size_t *total_bytes)                                  \
    F(cuMemAlloc, _v2, void **memory, size_t bytes)                                                \
    F(cuMemFree, _v2, void *memory)                                                                \
    F(cuMemHostAlloc, , void **memory, size_t bytes, unsigned flags)                               \
    F(cuMemFreeHost, , void *memory)                                                               \
    F(cuIpcGetMemHandle, , cu_ipc_handle *handle, void *memory)                                    \
    F(cuIpcOpenMemHandle, _v2, void **memory, cu_ipc_handle handle, unsigned flags)                \
    F(cuIpcCloseMemHandle, , void *memory)                                                         \
    F(cuPointerGetAttributes, , unsigned count, int *attributes, void **values, const void *at)    \
    F(cuMemcpyAsync, , void *to, const void *from, size_t bytes, cu_stream stream)                 \
    F(cuMemcpy2DAsync, _v2, const cu_copy_2d *copy, cu_stream stream)                              \
    F(cuMemsetD8Async, , void *memory, unsigned char value, size_t bytes, cu_stream stream)        \
    F(cuModuleLoadData, , void **module, const void *image)                                        \
    F(cuModuleUnload, , void *module)                                                              \
    F(cuModuleGetFunction, , void **function, void *module, const char *name)                      \
    F(cuFuncGetAttribute, , int *value, int attribute, void *function)                             \
    F(cuFuncSetAttribute, , void *function, int attribute, int value)                              \
    F(cuLaunchKernel, , void *function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,   \
      unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,           \
      cu_stream stream, void **parameters, void **extra)
// clang-format on

typedef struct {
    int version; ///< 1000 * major + 10 * minor
#define HC_DECLARE(name, suffix, ...) cu_result (*name)(__VA_ARGS__);
    HC_CUDA_FUNCTIONS(HC_DECLARE)
#undef HC_DECLARE
    /// NULL before CUDA 11.7.
    cu_result (*cuStreamBatchMemOp)(cu_stream stream, unsigned count, cu_memory_op *ops,
                                    unsigned flags);
    /// NULL before CUDA 11.8.
    cu_result (*cuLaunchKernelEx)(const cu_launch *launch, void *function, void **parameters,
                                  void **extra);
} hc_cuda_driver;

/// Loads the library on the first call, without starting it, and keeps it for good.
hc_status hc_cuda_driver_load(const hc_cuda_driver **cu, hc_error *err);

/// Whether this process has loaded the library already. If so, we do too.
bool hc_cuda_driver_is_in_use(void);

typedef struct {
    bool is_known;       ///< GPUs can reach it
    bool is_device_only; ///< and the host cannot
    int gpu;
} hc_cuda_location;

/// Where some memory is. The library must have been loaded.
hc_cuda_location hc_cuda_locate(const void *address);

/// Turns the result of a driver call into "cannot `action`: the driver's reason".
hc_status hc_cuda_check(cu_result result, const char *action, hc_error *err);
