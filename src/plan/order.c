// The order of the operations in a long loop.
//
// Written order reads each neighbour once for a first derivative, much later for a second, and so
// on, which would keep hundreds of values in registers. Here the loop first gathers: it reads array
// by array, and boils the neighbours down as they arrive. Then it does the rest.
#include <stdlib.h>

#include "plan/shape.h"

enum { LONG_LOOP = 64 };

typedef struct {
    int member;
    int inner[HC_MAX_OPERANDS]; ///< the entries of its operands, or -1
    bool reads_neighbour, gathers;
    int64_t moment; ///< the rank of the last array that it needs, then that of the read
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

static entry *entries_of(const hc_graph *graph, const hc_schedule *schedule, int loop)
{
    const hc_positions *members = &schedule->loops.items[loop].members;
    entry *entries = HC_NEW(graph->arena, entry, members->count);
    hc_map ranks = {0}, positions = {0};
    for (int n = 0; n < members->count; n++) {
        entry *e = &entries[n];
        e->member = members->items[n];
        hc_map_put(graph->arena, &positions, &e->member, sizeof e->member, n + 1);
        for (int k = 0; k < HC_MAX_OPERANDS; k++) {
            const int arg = schedule->cone.items[e->member].args[k];
            const hc_edge edge = hc_cone_node(graph, &schedule->cone, e->member)->args[k];
            e->inner[k] = hc_map_get(&positions, &arg, sizeof arg) - 1;
            int64_t moment = e->inner[k] < 0 ? 0 : entries[e->inner[k]].moment;
            if (arg >= 0 && hc_is_tapped(graph, schedule, loop, arg) && hc_is_shifted(edge)) {
                moment = rank_of(graph->arena, &ranks, &arg, sizeof arg) << 32;
                moment += rank_of(graph->arena, &ranks, &edge, sizeof edge);
                e->reads_neighbour = true;
            }
            e->moment = hc_greater(e->moment, moment);
        }
    }
    return entries;
}

// Whether it is cheap, and leaves no more values alive than there were.
static bool boils_down(const hc_graph *graph, const hc_schedule *schedule, const entry *entries,
                       const entry *e)
{
    bool frees = false;
    for (int k = 0; k < HC_MAX_OPERANDS; k++) {
        if (e->inner[k] < 0) continue;
        const entry *operand = &entries[e->inner[k]];
        if (!operand->gathers) return false;
        frees |= operand->reads_neighbour || schedule->stages[operand->member].uses == 1;
    }
    return frees && hc_op_cost(hc_cone_node(graph, &schedule->cone, e->member)) <= 2;
}

void hc_order_loop(const hc_graph *graph, hc_schedule *schedule, int position)
{
    hc_loop *loop = &schedule->loops.items[position];
    const int count = loop->members.count;
    if (count < LONG_LOOP) return;
    entry *entries = entries_of(graph, schedule, position);

    // A store could alias any read after it, as far as a compiler knows, so stores come last.
    for (entry *e = entries; e < entries + count; e++)
        e->gathers = !hc_is_sink(hc_cone_node(graph, &schedule->cone, e->member)->op) &&
                     (e->reads_neighbour || boils_down(graph, schedule, entries, e));
    for (int n = count - 1; n >= 0; n--) {
        entry *e = &entries[n];
        loop->gathering += e->gathers;
        if (!e->gathers)
            e->moment =
                INT64_MAX - !hc_is_sink(hc_cone_node(graph, &schedule->cone, e->member)->op);
        for (int k = 0; k < HC_MAX_OPERANDS; k++) {
            if (e->inner[k] < 0) continue;
            entry *operand = &entries[e->inner[k]];
            operand->gathers |= e->gathers;
            schedule->stages[operand->member].hoisted |= operand->moment < e->moment;
        }
    }
    qsort(entries, count, sizeof *entries, by_moment);
    for (int n = 0; n < count; n++) loop->members.items[n] = entries[n].member;
}
