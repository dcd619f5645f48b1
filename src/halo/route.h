// One rank's part in an exchange: the boxes that it copies and the messages that carry them.
#pragma once

#include "base/arena.h"
#include "comm/message.h"
#include "halo/exchange.h"
#include "halo/templates/copy.h"

/// The most links that a rank may have, in all arrays. Only thousands of blocks come near.
enum { HC_MAX_ROUTE_LINKS = 1 << 20 };

typedef HC_LIST(hc_box_copy) hc_box_copies;

static inline int64_t hc_box_copy_cells(const hc_box_copy *copy)
{
    return copy->extent[0] * copy->extent[1] * copy->extent[2];
}

typedef struct {
    hc_box_copies departures; ///< from owned cells, to the outbox or straight to this rank's ghosts
    hc_box_copies arrivals;   ///< from the inbox to ghosts
    hc_message_list sends, receives; ///< at most one for each rank, in their order
    int64_t ghost_cells;             ///< that these copies fill
} hc_route;

/// Works out `rank`'s route without communication. It lives in `arena`.
hc_status hc_route_find(const hc_exchange_shape *shape, int rank, hc_arena *arena, hc_route *route,
                        hc_error *err);
