// A rank's processor, CPU cores or GPUs: its memory, queues and run-time compiler.
//
// A device is made of cards, which are numbered from 0 and have their own memory and queues. The
// CPU is one card, and so is each GPU.
//
// Queued operations return nothing. The first to fail is remembered and those after it do nothing,
// until hc_device_finish() reports the failure.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/text.h"
#include "comm/comm.h"
#include "halocline/sim.h"

typedef struct hc_device hc_device;
typedef struct hc_kernel hc_kernel;

enum { HC_MAX_CARDS = 16, HC_MAX_THREADS = 1024 };

/// Figures are those of one card; all are alike.
typedef struct {
    hc_backend backend; ///< HC_CPU or HC_CUDA
    char name[128];
    int cards;
    bool queued;       ///< work runs some time after its call, in memory that the host cannot touch
    bool peer_access;  ///< each card's kernels can store into the others' memory
    bool has_counters; ///< hc_device_signal() and hc_device_await() can be used
    int units;         ///< this rank's threads, or the GPU's multiprocessors
    int vector_bytes;  ///< CPU: the widest vector
    int64_t cache_bytes; ///< CPU: a core's L2. GPU: the card's L2
    double bandwidth;    ///< GPU: peak bytes per second of its memory
    double clock;        ///< GPU: cycles per second
    int f64_ratio;       ///< GPU: how many times slower f64 arithmetic is than f32
    int shared_bytes;    ///< GPU: the most shared memory that a block can have
} hc_device_info;

/// Work in one queue runs in order. The CPU does all work at once, in the order of the calls.
typedef int hc_queue;

/// Each card's queues, and so also those of card 0.
enum { HC_QUEUE_MAIN, HC_QUEUE_EDGE /* higher priority */, HC_QUEUES };

static inline hc_queue hc_queue_on(int card, int kind) { return card * HC_QUEUES + kind; }
static inline int hc_card_of(hc_queue queue) { return queue / HC_QUEUES; }

typedef struct {
    hc_backend backend;
    int threads;  ///< 0 for OMP_NUM_THREADS or the rank's share; any other count asks for the CPU
    int cards;    ///< the most GPUs to take, if this process is the whole job; 0 means 1
    bool callers; ///< take the GPU and the CUDA context that the caller has made current
} hc_device_request;

/// Picks a back end for all ranks and gives each its share of its node's cores or GPUs. Collective.
/// Borrows `comm`.
hc_status hc_device_open(hc_comm *comm, hc_device_request request, hc_device **device,
                         hc_error *err);

/// Unloads the kernels too. Accepts NULL.
void hc_device_close(hc_device *device);

const hc_device_info *hc_device_get_info(const hc_device *device);

/// Fills in the GPUs of all ranks, `cards` for each. Collective; not for the CPU.
void hc_device_gather_placements(hc_device *device, hc_placement *placements);

/// Adds a line "key  value" for each thing that this process could run on or compile with, or that
/// it lacks. Values start in column HC_DESCRIPTION_INDENT. Needs no MPI.
void hc_device_describe(hc_text *text);
enum { HC_DESCRIPTION_INDENT = 14 };

// ---- Memory

/// Refuses, naming both amounts, unless what the ranks are about to allocate on each card and on
/// the host will fit beside one another in their GPUs and nodes. Collective.
hc_status hc_device_check_room(hc_device *device, double card_bytes, double host_bytes,
                               hc_error *err);

/// Zeroed memory of a card, aligned to 256 bytes. Freeing accepts NULL.
hc_status hc_device_alloc(hc_device *device, int card, size_t bytes, void **memory, hc_error *err);
void hc_device_free(hc_device *device, void *memory);

/// The same, holding a copy of the host's `table`. It must be freed even if this fails.
hc_status hc_device_upload(hc_device *device, int card, const void *table, size_t bytes,
                           void **memory, hc_error *err);

/// Host memory that all cards reach directly, and copy from and to without blocking the host.
hc_status hc_device_alloc_pinned(hc_device *device, size_t bytes, void **memory, hc_error *err);
void hc_device_free_pinned(hc_device *device, void *memory);

/// Memory of card 0 that several processes of a node have mapped.
typedef struct {
    void *memory; ///< its address in this process
    size_t bytes;
    bool owned;
    uint64_t handle[8]; ///< its name in the others
} hc_shared_memory;

/// Zeroed memory, which others map by passing a copy of `*shared` to hc_device_map().
hc_status hc_device_share(hc_device *device, size_t bytes, hc_shared_memory *shared, hc_error *err);
hc_status hc_device_map(hc_device *device, hc_shared_memory *shared, hc_error *err);

/// For the owner, once all that need to have mapped it. It then takes no file descriptor.
void hc_device_stop_sharing(hc_device *device, hc_shared_memory *shared);

/// The owner must be the last to let go. Accepts memory that is zeroed, or failed to be made.
void hc_device_unshare(hc_device *device, hc_shared_memory *shared);

/// Why kernels could not use the caller's memory at `address`, or NULL.
const char *hc_device_objection_to(hc_device *device, const void *address);

// ---- Queues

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

/// Later work in `waiter` waits for what `other` held when it was last marked. The host does not.
void hc_device_mark(hc_device *device, hc_queue queue);
void hc_device_follow(hc_device *device, hc_queue waiter, hc_queue other);

/// Marks `other`, and follows it.
void hc_device_order(hc_device *device, hc_queue waiter, hc_queue other);

/// The same between a queue of card 0 and a CUDA stream of the caller's, either way round.
typedef enum { HC_QUEUE_WAITS, HC_STREAM_WAITS } hc_waiter;
void hc_device_order_stream(hc_device *device, hc_queue queue, void *stream, hc_waiter waiter);

/// Counters in device memory, by which processes order their queues without their hosts.
typedef struct {
    uint64_t **items;
    int count;
} hc_counters;

/// Sets the counters, once all that the queue has stored so far can be seen.
void hc_device_signal(hc_device *device, hc_queue queue, hc_counters counters, uint64_t value);

/// Later work waits until all the counters have reached `value`. Signals must be queued first.
void hc_device_await(hc_device *device, hc_queue queue, hc_counters counters, uint64_t value);

/// After a failure: lets the work that awaits the counters go on.
void hc_device_release(hc_device *device, hc_counters counters);

/// A moment in a queue. Starts zeroed, and stays with the card on which it was first taken.
typedef struct {
    void *event;
    double clock;
} hc_stamp;

void hc_device_stamp(hc_device *device, hc_queue queue, hc_stamp *stamp);
void hc_device_free_stamp(hc_device *device, hc_stamp *stamp);

/// The host waits for both. The result may be negative, and is 0 after a failure.
double hc_device_seconds_between(hc_device *device, const hc_stamp *first, const hc_stamp *second);

/// The host waits for `queue`, or for all.
void hc_device_wait(hc_device *device, hc_queue queue);
void hc_device_wait_all(hc_device *device);

/// Waits for all queues and reports this rank's first failure.
hc_status hc_device_finish(hc_device *device, hc_error *err);

/// The first failure so far; its status is HC_OK if there has been none.
const hc_error *hc_device_failure(const hc_device *device);
void hc_device_fail(hc_device *device, const hc_error *failure);

/// Whether a wait has found that queued work failed, after which a GPU can do nothing more.
bool hc_device_is_lost(const hc_device *device);

/// Has the calling thread run `lookout` again and again while it waits or computes, and after a
/// wait that finds a failure. That is how messages move along, and how other ranks hear of it.
void hc_device_set_lookout(hc_device *device, void (*lookout)(void *), void *argument);

/// Runs the lookout once. False if the device has failed.
bool hc_device_look_out(hc_device *device);

/// For libraries that call CUDA themselves: makes the queue's GPU current, and gives its stream.
void *hc_device_enter(hc_device *device, hc_queue queue);
void hc_device_leave(hc_device *device);

/// Closing will leave the GPU's context as it is, for a library that cannot be made to let go.
void hc_device_keep_context(hc_device *device);

// ---- Kernels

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
} hc_kernel_usage;

hc_kernel_usage hc_kernel_get_usage(hc_device *device, const hc_kernel *kernel);

typedef void hc_cpu_kernel(const void *args, long long group, void *scratch);

typedef struct {
    const hc_kernel *kernel;
    const void *args; ///< copied; at most 4096 bytes on a GPU
    size_t args_bytes;
    int64_t groups; ///< thread blocks, or calls that the CPU's threads take in order
    int threads;    ///< GPU: of a block, along x; at most 1024
    /// CPU: each thread's own memory, aligned to 64 and initialised once.
    /// GPU: each block's dynamic shared memory; with its static, at most `shared_bytes`.
    size_t scratch_bytes;
    /// GPU: from sm_90 on it waits by itself for the kernel before, so it may be started early.
    bool awaits_its_turn;
    hc_cpu_kernel *built_in; ///< CPU: a function of the library's, in place of `kernel`
    bool brief;              ///< CPU: it would be over before other threads had woken
} hc_launch;

/// CPU kernels start in the default floating-point mode, and the caller's is restored afterwards.
void hc_device_launch(hc_device *device, hc_queue queue, hc_launch launch);
