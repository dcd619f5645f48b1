// How the ranks of one node divide its cores and memory. Pure arithmetic.
#pragma once

#include <sched.h>

#include "base/error.h"
#include "device/binary.h"

/// Threads for `rank`, given the cores that each rank may run on and the cores' worth of time that
/// all may use together (infinite if unlimited). At least 1.
int hc_share_cores(const cpu_set_t *allowed, int ranks, int rank, double quota);

typedef struct {
    double needed, available;
} hc_room;

/// What one rank is about to allocate, and what it sees free.
typedef struct {
    hc_room host, gpu;
    hc_hash card; ///< equal for ranks on the same GPU
} hc_claim;

/// Fails unless the claims fit in the node, and those on the card of `rank` fit in that card.
hc_status hc_share_memory(const hc_claim *claims, int ranks, int rank, hc_error *err);
