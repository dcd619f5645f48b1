#include "plan/role.h"

static hc_edge fold_places(hc_graph *graph, hc_id id, hc_node node, void *context)
{
    (void)id;
    (void)context;
    return hc_folds_away(graph, &node) ? node.args[2] : hc_make(graph, node);
}

hc_edges hc_sinks_for(const hc_plan *plan, const hc_pass *pass, hc_role role)
{
    const hc_edges *all = role == HC_SAMPLER ? &pass->samples : &pass->sinks;
    hc_edges sinks = {0};
    for (int k = 0; k < all->count; k++) {
        const bool is_needless =
            role == HC_INTERIOR && pass->is_rims && k < pass->stores && pass->is_rims[k];
        if (!is_needless || (k == all->count - 1 && !sinks.count)) // a kernel must do something
            HC_PUSH(plan->graph->arena, sinks, all->items[k]);
    }
    if (role == HC_INTERIOR) hc_rewrite(plan->graph, sinks.items, sinks.count, fold_places, NULL);
    return sinks;
}

// The axes whose own rims do not see a place that tests the index along `tested`.
static unsigned blind_to(unsigned tested)
{
    return tested & (tested - 1) ? 7 : tested ? 7 & ~tested : 0;
}

void hc_find_idle_stages(const hc_plan *plan, const hc_pass *pass, hc_schedule *schedule)
{
    const hc_graph *graph = plan->graph;
    for (int m = 0; m < schedule->cone.count; m++) {
        const hc_node *node = hc_cone_node(graph, &schedule->cone, m);
        schedule->stages[m].idle_near = hc_is_sink(node->op) ? 0 : 7;
        for (int s = 0; node->op == HC_OP_STORE && pass->is_rims && s < pass->stores; s++) {
            const hc_node *store = hc_node_of(graph, pass->sinks.items[s]);
            if (pass->is_rims[s] && store->slot == node->slot)
                schedule->stages[m].idle_near =
                    blind_to(hc_node_of(graph, hc_node_of(graph, store->args[0])->args[0])->axes);
        }
    }
    for (int m = schedule->cone.count - 1; m >= 0; m--) {
        const hc_node *node = hc_cone_node(graph, &schedule->cone, m);
        const unsigned folded =
            hc_folds_by_axis(graph, node) ? blind_to(hc_node_of(graph, node->args[0])->axes) : 0;
        for (int k = 0; k < HC_MAX_OPERANDS; k++) {
            const int arg = schedule->cone.items[m].args[k];
            if (arg >= 0)
                schedule->stages[arg].idle_near &=
                    schedule->stages[m].idle_near | (k < 2 ? folded : 0);
        }
    }
}
