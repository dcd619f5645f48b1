// Coordinates are f64, so leaving them in the step would slow f32 loops as well as repeat work.
#include "plan/routine.h"

typedef struct {
    hc_plan *plan;
    hc_cone repeated; ///< what runs on every step
} tabulation;

static hc_edge tabulate(hc_graph *graph, hc_id id, hc_node node, void *context)
{
    const tabulation *t = context;
    hc_plan *plan = t->plan;
    const bool is_steady = !(node.traits & (HC_CHANGING | HC_REDUCED));
    if (node.op != HC_OP_NARROW || !node.axes || !is_steady || hc_cone_find(&t->repeated, id) < 0)
        return hc_make(graph, node);

    const char *name = node.name ? node.name : hc_node_of(graph, node.args[0])->name;
    if (node.axes == (1U << plan->model->dim) - 1)
        return hc_array_leaf(
            plan, plan->arrays.tables + HC_PUSH(graph->arena, plan->tables, hc_edge_to(id)), name);
    const int line = HC_PUSH(graph->arena, plan->lines, hc_edge_to(id));
    return hc_make(graph, (hc_node){HC_OP_LINE, line, .axes = node.axes, .traits = HC_LATE,
                                    .real = true, .name = name});
}

void hc_make_tables(hc_plan *plan)
{
    hc_model *model = plan->model;
    hc_arena *arena = plan->graph->arena;
    hc_edge_places places = {0};
    hc_collect_values(arena, &(hc_routine){.events = model->step.events}, &places);
    for (int k = 0; k < model->stops.count; k++)
        HC_PUSH(arena, places, &model->stops.items[k].condition);

    // Monitors run too seldom to earn a table, but may use one.
    int repeated = 0;
    for (int monitors = 0; monitors < 2; monitors++) {
        repeated = places.count;
        for (int k = 0; k < model->step.updates.count; k++)
            if (hc_is_monitor(plan, model->step.updates.items[k].variable) == monitors)
                HC_PUSH(arena, places, &model->step.updates.items[k].value);
    }
    for (int k = 0; k < model->monitors.count; k++)
        HC_PUSH(arena, places, &model->monitors.items[k]);

    hc_edge *roots = HC_NEW(arena, hc_edge, places.count);
    for (int k = 0; k < places.count; k++) roots[k] = *places.items[k];
    tabulation t = {plan, hc_cone_of(plan->graph, roots, repeated)};
    hc_rewrite(plan->graph, roots, places.count, tabulate, &t);
    for (int k = 0; k < places.count; k++) *places.items[k] = roots[k];
}
