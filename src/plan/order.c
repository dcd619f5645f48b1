// The order of the operations in a long loop.
//
// Written order reads each neighbour once for a first derivative, much later for a second, and so
// on, which would keep hundreds of values in registers. Here the reads go array by array, and each
// operation follows the last read that it needs, so a value is used up soon after it arrives.
#include <stdlib.h>

#include "plan/schedule.h"

enum { LONG_LOOP = 64 };

typedef struct {
    int64_t moment; ///< the rank of the last array that it needs, then that of the read
    int member;
} entry;

static int by_moment(const void *a, const void *b)
{
    const entry *p = a, *q = b;
    return p->moment != q->moment ? (p->moment < q->moment ? -1 : 1) : p->member - q->member;
}

// Keys are ranked, from 1, in the order in which they are first met.
static int64_t rank_of(hc_arena *arena, hc_map *ranks, const void *key, size_t bytes)
{
    if (!hc_map_get(ranks, key, bytes)) hc_map_put(arena, ranks, key, bytes, ranks->count + 1);
    return hc_map_get(ranks, key, bytes);
}

void hc_order_loop(const hc_graph *graph, hc_schedule *schedule, int loop)
{
    const hc_positions *members = &schedule->loops.items[loop].members;
    if (members->count < LONG_LOOP) return;
    hc_arena *arena = graph->arena;
    entry *entries = HC_NEW(arena, entry, members->count);
    hc_map ranks = {0}, positions = {0};
    for (int n = 0; n < members->count; n++) {
        const int m = entries[n].member = members->items[n];
        const hc_node *node = hc_cone_node(graph, &schedule->cone, m);
        int inner[HC_MAX_OPERANDS];
        hc_map_put(arena, &positions, &m, sizeof m, n + 1);
        for (int k = 0; k < HC_MAX_OPERANDS; k++) {
            const int arg = schedule->cone.items[m].args[k];
            inner[k] = hc_map_get(&positions, &arg, sizeof arg) - 1;
            int64_t moment = inner[k] < 0 ? 0 : entries[inner[k]].moment;
            if (arg >= 0 && hc_is_tapped(graph, schedule, loop, arg)) {
                moment = rank_of(arena, &ranks, &arg, sizeof arg) << 32;
                moment += rank_of(arena, &ranks, &node->args[k], sizeof node->args[k]);
            }
            entries[n].moment = hc_greater(entries[n].moment, moment);
        }
        // A store could alias any read after it, as far as a compiler knows.
        if (hc_is_sink(node->op)) entries[n].moment = INT64_MAX;
        for (int k = 0; k < HC_MAX_OPERANDS; k++)
            if (inner[k] >= 0 && entries[inner[k]].moment < entries[n].moment)
                schedule->stages[entries[inner[k]].member].hoisted = true;
    }
    qsort(entries, members->count, sizeof *entries, by_moment);
    for (int n = 0; n < members->count; n++) members->items[n] = entries[n].member;
}
