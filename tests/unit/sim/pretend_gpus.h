// GPUs for a machine that has none. They run the CPU's kernels, but as a GPU would: in memory that
// the host cannot touch, some time after the call, and in any order that the queues allow. So a
// missing dependency between queues gives wrong bits.
//
// A program has them in place of CUDA if it says
//     const hc_device_ops hc_cuda_ops = PRETEND_CUDA_OPS;
#pragma once

#include "device/backend.h"

/// Which queue goes next, of those that may.
typedef enum {
    PRETEND_ANY_ORDER,
    PRETEND_MAIN_FIRST,
    PRETEND_EDGE_FIRST,
    PRETEND_ONE_CARD_AHEAD,
    PRETEND_ONE_CARD_BEHIND,
    PRETEND_ORDERS
} pretend_order;

/// What this rank has, which a test may change at any time.
typedef struct {
    /// A letter for each visible GPU. It stands for the same GPU on all ranks, and is its bus.
    /// Capitals are of one model, and small letters of another.
    const char *gpus;
    char full_gpu; ///< the one that has no memory to spare, if any
    bool lacks_peer_access, lacks_counters;

    pretend_order order;
    int odd_card;  ///< the one that is ahead or behind
    int eagerness; ///< the percentage of calls that start work; at 0, only waiting does
    uint64_t seed;

    /// If positive, `failing_card` faults at that many operations from now, and drops all its work.
    int fault_in, failing_card;
    bool only_waits_tell; ///< calls that queue work go on succeeding after the fault

    int waits, kernels[HC_QUEUES]; ///< counts of the host's waits, and of compiled kernels queued
} pretend_machine;

extern pretend_machine pretend;

#define PRETEND_FAULT "the pretend GPU has faulted"

/// Sets the order, eagerness, odd card and seed. As `index` counts up, every order comes at its
/// laziest before any comes eagerly. Ranks differ, so that they drift apart.
void pretend_choose_schedule(hc_comm *comm, int cards, int index);

/// Checks a call's outcome: every rank tells of the fault, or it is still to come. Collective.
bool pretend_has_struck(hc_comm *comm, int failing_rank, hc_status status, const hc_error *err);

hc_status pretend_list_gpus(hc_visible_gpus *visible, hc_error *err);
hc_status pretend_open(hc_device *device, hc_device_request request, hc_error *err);
void pretend_close(hc_device *device);

/// Opening a device gives it the rest of the table.
#define PRETEND_CUDA_OPS                                                             \
    {                                                                                \
        .list_gpus = pretend_list_gpus, .open = pretend_open, .close = pretend_close \
    }
