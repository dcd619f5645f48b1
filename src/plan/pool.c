#include "plan/pool.h"

void hc_pool_release(hc_pool *pool, int array)
{
    if (pool->holder[array]) pool->tenants[pool->holder[array]]--;
    pool->holder[array] = 0;
}

static void move_in(hc_pool *pool, int array, int buffer)
{
    hc_pool_release(pool, array);
    pool->holder[array] = buffer;
    pool->tenants[buffer]++;
}

void hc_pool_take(hc_pool *pool, int array, bool of_sides)
{
    int buffer = 2 + of_sides;
    while (pool->tenants[buffer]) buffer += 2;
    pool->buffers[of_sides] = (int)hc_greater(pool->buffers[of_sides], buffer / 2);
    move_in(pool, array, buffer);
}

static void rename_arrays(hc_pool *pool, const hc_graph *graph, const hc_updates *updates)
{
    int sources[HC_MAX_ARRAYS], count = 0;
    for (int k = 0; k < updates->count; k++)
        if (hc_node_of(graph, updates->items[k].variable)->op == HC_OP_LOAD)
            sources[count++] = pool->holder[hc_node_of(graph, updates->items[k].value)->slot];
    for (int k = updates->count - 1; k >= 0 && count; k--) {
        const hc_node *variable = hc_node_of(graph, updates->items[k].variable);
        if (variable->op == HC_OP_LOAD) move_in(pool, variable->slot, sources[--count]);
    }
}

void hc_pool_follow(hc_pool *pool, const hc_graph *graph, const hc_script *script,
                    const hc_action *action)
{
    for (int array = 0; array < script->arrays; array++)
        if (!action->live[array]) hc_pool_release(pool, array);
    for (int s = 0; s < action->pass.stores; s++) {
        const hc_node *store = hc_node_of(graph, action->pass.sinks.items[s]);
        const int array = store->slot, donor = action->pass.donors[s];
        if (donor >= 0 && !hc_pool_is_shared(pool, donor))
            move_in(pool, array, pool->holder[donor]);
        else
            hc_pool_take(pool, array, hc_holds_sides(graph, store));
    }
    rename_arrays(pool, graph, &action->updates);
}

void hc_pool_rehearse(hc_pool *pool, const hc_graph *graph, const hc_script *script)
{
    int *visits = HC_NEW(graph->arena, int, script->actions.count);
    for (int a = 0; a < script->actions.count;) {
        const hc_action *action = &script->actions.items[a];
        hc_pool_follow(pool, graph, script, action);
        const bool jumps =
            action->kind == HC_DO_JUMP || (action->kind == HC_DO_TEST && ++visits[a] % 3 == 0);
        a = jumps ? action->target : a + 1;
    }
}
