// Which buffer holds which array. A pass writes to buffers that are free, an update renames, and
// a buffer is free again once no live array is in it. Planning and running keep the same books.
#pragma once

#include "plan/script.h"

/// Starts zeroed.
typedef struct {
    /// Of each array; 0 if it has no value. Even ones hold cells, and odd ones a mesh's sides.
    int holder[HC_MAX_ARRAYS];
    int tenants[2 * (HC_MAX_ARRAYS + 1)];
    int buffers[2]; ///< the most of each kind that have been in use
} hc_pool;

/// The buffer of an array that has a value, counted from 0 among those of its kind.
static inline int hc_pool_buffer(const hc_pool *pool, int array)
{
    return pool->holder[array] / 2 - 1;
}
static inline bool hc_pool_holds_sides(const hc_pool *pool, int array)
{
    return pool->holder[array] % 2;
}

static inline bool hc_pool_is_shared(const hc_pool *pool, int array)
{
    return pool->tenants[pool->holder[array]] > 1;
}

/// Moves the array to a buffer of its own, whose contents are undefined.
void hc_pool_take(hc_pool *pool, int array, bool of_sides);
void hc_pool_release(hc_pool *pool, int array);

/// Releases what is dead on reaching `action`, then places what it stores or renames.
void hc_pool_follow(hc_pool *pool, const hc_graph *graph, const hc_script *script,
                    const hc_action *action);

/// Follows a whole script, with two rounds of each loop.
void hc_pool_rehearse(hc_pool *pool, const hc_graph *graph, const hc_script *script);
