// What the pretend GPUs' memory and queues share.
#pragma once

#include "pretend_gpus.h"

typedef struct pretend_operation pretend_operation;

typedef struct {
    pretend_operation *first, *last;
    int64_t queued, done, marked; ///< counts of operations
} pretend_queue;

/// A card's memory. None is given out twice, so what has been freed stays poisoned.
typedef struct {
    char *start;
    size_t used;
    bool is_exposed;
} pretend_memory;

typedef struct {
    hc_device_ops ops;
    hc_device cpu; ///< does the work
    pretend_memory memory[HC_MAX_CARDS], pinned;
    int allocations;
    pretend_queue queues[HC_MAX_CARDS * HC_QUEUES];
    bool has_faulted[HC_MAX_CARDS];
} pretend_state;

enum { PRETEND_HOST = -1 };

/// Makes it a segmentation fault to touch memory that `card`, or the host, could not reach.
void pretend_run_as(hc_device *device, int card);

void pretend_add_queue_ops(hc_device_ops *ops);
