// The route of an exchange between the blocks of a grid.
#pragma once

#include "domain/partition.h"
#include "halo/route.h"

/// The most links that a route may have, in all arrays. Only thousands of blocks come near.
enum { HC_MAX_ROUTE_LINKS = 1 << 20 };

typedef struct {
    const hc_partition *partition; ///< its ranks are the peers: ranks, or a lone rank's cards
    const hc_layout *layouts;      ///< for each array, on all of this rank's blocks
    const hc_reach *reach;         ///< for each array, the ghosts to fill; the same on all ranks
    int arrays;                    ///< per block; all travel in one message to each neighbour
} hc_grid_shape;

/// Works out the route of `peer` without communication. Origin `block * arrays + array` is the
/// first owned cell of an array of one of its blocks. Ghosts beyond a wall are left alone.
hc_status hc_grid_route(const hc_grid_shape *shape, int peer, hc_arena *arena, hc_route *route,
                        hc_error *err);
