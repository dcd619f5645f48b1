// Finding out which arrays of data must be held whole, and where.
#include "sim/lookups.h"

typedef struct {
    bool on_host[HC_MAX_DATA_FILES], on_cards[HC_MAX_DATA_FILES];
} data_needs;

// The host works out uniform values in any case.
static void note_lookups(const hc_graph *graph, const hc_cone *cone, bool in_kernels,
                         data_needs *needs)
{
    for (int m = 0; m < cone->count; m++) {
        const hc_node *node = hc_cone_node(graph, cone, m);
        if (node->op != HC_OP_LOOKUP) continue;
        needs->on_host[node->slot] = true;
        needs->on_cards[node->slot] |= in_kernels && node->axes;
    }
}

static hc_status find_needs(hc_setup *setup, data_needs *needs, hc_error *err)
{
    HC_CATCH(&setup->arena, err);
    const hc_plan *plan = setup->plan;
    const hc_graph *graph = plan->graph;
    setup->arena.in_trial = true;
    hc_edge_places places = hc_all_values(plan, true);
    for (int k = plan->gathers; k < plan->tables.count; k++)
        HC_PUSH(&setup->arena, places, &plan->tables.items[k]);
    hc_cone cone = hc_cone_at(graph, &places);
    note_lookups(graph, &cone, true, needs);

    cone = hc_cone_of(graph, plan->lines.items, plan->lines.count);
    note_lookups(graph, &cone, false, needs);
    for (int k = 0; k < plan->gathers; k++) {
        const hc_node *lookup =
            hc_node_of(graph, hc_node_of(graph, plan->tables.items[k])->args[0]);
        cone = hc_cone_of(graph, lookup->args, 1);
        note_lookups(graph, &cone, false, needs);
    }
    hc_arena_end_trial(&setup->arena);
    return HC_OK;
}

hc_status hc_lookups_load_data(hc_lookups *lookups, hc_setup *setup, hc_error *err)
{
    const hc_graph *graph = setup->plan->graph;
    if (!graph->data.count) return HC_OK;
    data_needs needs = {0};
    HC_TRY(find_needs(setup, &needs, err));
    for (int d = 0; d < graph->data.count; d++) {
        hc_data *data = graph->data.items[d];
        if (needs.on_host[d]) HC_TRY(graph->data_source->load(data, err));
        for (int card = 0; card < setup->cards && needs.on_cards[d]; card++)
            HC_TRY(hc_device_upload(setup->device, card, data->values,
                                    (size_t)hc_data_stride(data, 0) * sizeof *data->values,
                                    &lookups->data[card][d], err));
    }
    for (int card = 0; card < setup->cards; card++)
        HC_TRY(hc_device_upload(setup->device, card, lookups->data[card],
                                sizeof lookups->data[card], &lookups->data_tables[card], err));
    return HC_OK;
}
