// Filling the ghost cells of a rank's blocks from whichever blocks own them.
#pragma once

#include "device/device.h"
#include "domain/partition.h"

typedef struct hc_exchange hc_exchange;

/// Where a block's cells lie in its arrays, in elements. Index (0, 0, 0) is its first owned cell.
typedef struct {
    int64_t stride[HC_AXES];
} hc_strides;

typedef struct {
    const hc_partition *partition;
    const hc_strides *strides; ///< for each of this rank's blocks
    const hc_reach *reach;     ///< for each array, the ghosts to fill; the same on all ranks
    int element_bytes;         ///< 4 or 8
    int arrays;                ///< per block; all travel in one message to each neighbour
} hc_exchange_shape;

/// Plans the exchange and allocates all that it will need. Collective. Borrows `comm` and `device`.
/// Ranks that need nothing from each other exchange no message.
hc_status hc_exchange_create(hc_comm *comm, hc_device *device, const hc_exchange_shape *shape,
                             hc_exchange **exchange, hc_error *err);

/// Not between a begin and its end. Accepts NULL.
void hc_exchange_destroy(hc_exchange *exchange);

/// Starts filling the ghosts, after the work that is in `queue`. Collective.
/// `origins[block * arrays + array]` is the device address of cell (0, 0, 0), and may differ from
/// call to call. Ghosts beyond a wall or outside an array's reach are left alone. Failures are kept
/// by the device.
void hc_exchange_begin(hc_exchange *exchange, hc_queue queue, void *const *origins);

/// Work queued after this call, in the exchange's queue or the main one, sees the new ghosts.
/// Collective. Until then, the arrays' ghosts and the cells that they mirror must be left alone.
/// The host waits for the exchange's queue only if this rank has neighbours on other ranks.
void hc_exchange_end(hc_exchange *exchange);

/// The ghost cells that each exchange fills on this rank, in all arrays together.
int64_t hc_exchange_cells(const hc_exchange *exchange);

/// The transport's name; "none" if there is only one rank.
const char *hc_exchange_transport(const hc_exchange *exchange);
