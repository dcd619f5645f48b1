// The routes of an exchange by index lists. Origin `array` is the first cell of that array.
#pragma once

#include "halo/ghosts.h"
#include "halo/route.h"

typedef struct {
    int rank;
    int64_t owned;
    hc_ghost_links links;
    const hc_layout *layouts; ///< for each array
    int arrays;
} hc_list_shape;

/// Copies each owned cell to its ghosts.
hc_status hc_forward_route(const hc_list_shape *shape, hc_arena *arena, hc_route *route,
                           hc_error *err);

/// Adds each ghost to its owner, by the array's action. A cell takes its ghosts in the order of
/// their ranks, and then of their places there.
hc_status hc_reverse_route(const hc_list_shape *shape, const hc_copy_action *actions,
                           hc_arena *arena, hc_route *route, hc_error *err);
