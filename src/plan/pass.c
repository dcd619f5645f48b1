#include "plan/pass.h"

#include <string.h>

void hc_extent_include(hc_extent *extent, const hc_extent *other)
{
    for (int axis = 0; axis < HC_AXES; axis++)
        for (int side = 0; side < 2; side++)
            extent->cells[axis][side] =
                (int)hc_greater(extent->cells[axis][side], other->cells[axis][side]);
}

hc_extent *hc_extents_of(const hc_graph *graph, const hc_cone *cone)
{
    hc_extent *extents = HC_NEW(graph->arena, hc_extent, cone->count);
    for (int m = cone->count - 1; m >= 0; m--)
        for (int k = 0; k < HC_MAX_OPERANDS; k++) {
            const hc_edge arg = hc_cone_node(graph, cone, m)->args[k];
            if (!hc_node_of(graph, arg)->axes && !hc_node_of(graph, arg)->real) continue;
            hc_extent needed = extents[m];
            for (int axis = 0; axis < HC_AXES; axis++) {
                needed.cells[axis][0] -= arg.shift[axis];
                needed.cells[axis][1] += arg.shift[axis];
            }
            hc_extent_include(&extents[cone->items[m].args[k]], &needed);
        }
    return extents;
}

static void measure(hc_graph *graph, hc_pass *pass)
{
    const hc_cone cone = hc_cone_of(graph, pass->sinks.items, pass->sinks.count);
    const hc_extent *extents = hc_extents_of(graph, &cone);
    for (int m = cone.count - 1; m >= 0; m--) {
        const hc_node *node = hc_cone_node(graph, &cone, m);
        if (hc_is_uniform(node)) continue;
        if (++pass->size > HC_MAX_PASS_NODES && pass->steps <= 1)
            hc_raise_at(graph->arena, node->place,
                        "a step can hold at most %d operations on each cell", HC_MAX_PASS_NODES);
        for (int side = 0; side < 2 * HC_AXES; side++) {
            const int cells = extents[m].cells[side / 2][side % 2];
            if (cells > HC_MAX_REACH && pass->steps <= 1)
                hc_raise_at(graph->arena, node->place,
                            "shifts of this add up to more than %d cells", HC_MAX_REACH);
            pass->reach[side / 2] = (int)hc_greater(pass->reach[side / 2], cells);
        }
    }
}

static void add_store(hc_graph *graph, hc_pass *pass, int array, hc_edge value)
{
    const hc_edge store = hc_make(graph, (hc_node){HC_OP_STORE, array, .args = {value}});
    pass->stores = HC_PUSH(graph->arena, pass->sinks, store) + 1;
}

hc_pass hc_pass_storing(const hc_plan *plan, int array, hc_edge value)
{
    hc_pass pass = {0};
    add_store(plan->graph, &pass, array, value);
    measure(plan->graph, &pass);
    return pass;
}

/// The model's state some steps into a pass, in terms of the state at its start.
typedef struct {
    const hc_model *model;
    int steps;
    hc_edge *fields;   ///< NULL before the first step
    hc_edge *monitors; ///< as the last step left them
} unrolled;

static hc_edge bring_forward(hc_graph *graph, hc_id id, hc_node node, void *context)
{
    const unrolled *state = context;
    if (!state->steps) return hc_edge_to(id);
    if (node.op == HC_OP_LOAD && node.traits & HC_CHANGING) return state->fields[node.slot];
    if (node.op == HC_OP_MONITOR) return state->monitors[node.slot];
    if (node.op == HC_OP_STEP || node.op == HC_OP_TIME) node.slot += state->steps;
    return hc_make(graph, node);
}

static void take_step(hc_graph *graph, unrolled *state)
{
    const hc_model *model = state->model;
    const int fields = model->fields.count;
    hc_edge *roots = HC_NEW(graph->arena, hc_edge, fields + model->monitors.count);
    for (int f = 0; f < fields; f++) roots[f] = model->fields.items[f].next;
    for (int k = 0; k < model->monitors.count; k++)
        if (model->monitors.items[k].in_step) roots[fields + k] = model->monitors.items[k].value;
    hc_rewrite(graph, roots, fields + model->monitors.count, bring_forward, state);
    *state = (unrolled){model, state->steps + 1, roots, roots + fields};
}

static hc_edge as_of(hc_graph *graph, unrolled *state, hc_edge value)
{
    hc_rewrite(graph, &value, 1, bring_forward, state);
    return value;
}

static void add_stop_tests(hc_graph *graph, hc_pass *pass, unrolled *state)
{
    for (int k = 0; k < state->model->stops.count; k++) {
        const hc_stop *stop = &state->model->stops.items[k];
        const hc_stop_test test = {as_of(graph, state, stop->condition), state->steps,
                                   stop->period};
        HC_PUSH(graph->arena, pass->stops, test);
    }
}

static void observe(hc_graph *graph, hc_pass *pass, unrolled *state)
{
    const hc_model *model = state->model;
    for (int k = 0; k < model->monitors.count; k++) {
        const hc_monitor *monitor = &model->monitors.items[k];
        hc_edge value = {0};
        if (monitor->in_step && state->steps) value = state->monitors[k];
        if (!monitor->in_step &&
            (state->steps || !(hc_node_of(graph, monitor->value)->traits & HC_STEP_MONITOR)))
            value = as_of(graph, state, monitor->value);
        HC_PUSH(graph->arena, pass->monitors, value);
    }
    for (int f = 0; f < model->fields.count; f++) {
        hc_edge peak = {0};
        if (model->fields.items[f].changes || !state->steps)
            peak = HC_MAKE(
                graph, HC_OP_GREATEST,
                HC_MAKE(graph, HC_OP_ABS, as_of(graph, state, model->outputs.items[f].value)));
        HC_PUSH(graph->arena, pass->peaks, peak);
    }
}

static int add_total(hc_graph *graph, hc_pass *pass, hc_op op, int slot, hc_edge term)
{
    const hc_edge sink = hc_make(graph, (hc_node){op, slot, hc_pass_totals(pass), {term}});
    return HC_PUSH(graph->arena, pass->sinks, sink) - pass->stores;
}

// A sum in any order, at the price of an addition a term, with the means to bound its error.
static hc_reading read_quickly(hc_graph *graph, hc_pass *pass, hc_id sum)
{
    const hc_edge term = hc_node_of(graph, hc_edge_to(sum))->args[0];
    const hc_node node = *hc_node_of(graph, term);
    const bool square =
        node.op == HC_OP_MULTIPLY && !memcmp(&node.args[0], &node.args[1], sizeof(hc_edge));
    const hc_edge added = square ? hc_shifted(graph, node.args[0], term.shift) : term;
    const int total = add_total(graph, pass, HC_OP_QUICK_SUM, square, added);
    if (square || node.op == HC_OP_ABS) return (hc_reading){sum, total, total};
    return (hc_reading){
        sum, total, add_total(graph, pass, HC_OP_QUICK_SUM, 0, HC_MAKE(graph, HC_OP_ABS, term))};
}

// Only the results at the end of an observed pass need be exact.
static void add_readings(hc_graph *graph, hc_pass *pass)
{
    hc_edges roots = {0};
    for (int k = 0; k < pass->monitors.count; k++)
        HC_PUSH(graph->arena, roots, pass->monitors.items[k]);
    for (int k = 0; k < pass->peaks.count; k++) HC_PUSH(graph->arena, roots, pass->peaks.items[k]);
    for (int k = 0; k < pass->stops.count; k++)
        if (pass->observed && pass->stops.items[k].after == pass->steps)
            HC_PUSH(graph->arena, roots, pass->stops.items[k].condition);
    const hc_cone exact = hc_cone_of(graph, roots.items, roots.count);
    for (int k = 0; k < pass->stops.count; k++)
        HC_PUSH(graph->arena, roots, pass->stops.items[k].condition);
    pass->results = hc_cone_of(graph, roots.items, roots.count);

    for (int m = 0; m < pass->results.count; m++) {
        const hc_id id = pass->results.items[m].id;
        const hc_node node = *hc_cone_node(graph, &pass->results, m);
        if (!hc_is_sink(node.op)) continue;
        const hc_reading reading =
            node.op == HC_OP_SUM && hc_cone_find(&exact, id) < 0
                ? read_quickly(graph, pass, id)
                : (hc_reading){id, add_total(graph, pass, node.op, 0, node.args[0]), -1};
        HC_PUSH(graph->arena, pass->readings, reading);
    }
}

hc_pass hc_pass_of_steps(const hc_plan *plan, int steps, bool observed)
{
    hc_graph *graph = plan->graph;
    const hc_model *model = plan->model;
    hc_pass pass = {.steps = steps, .observed = observed};
    unrolled state = {.model = model};
    while (state.steps < steps) {
        take_step(graph, &state);
        if (plan->watches || (observed && state.steps == steps))
            add_stop_tests(graph, &pass, &state);
    }
    for (int f = 0; f < model->fields.count && state.fields; f++)
        if (model->fields.items[f].changes) add_store(graph, &pass, f, state.fields[f]);
    if (observed) observe(graph, &pass, &state);
    add_readings(graph, &pass);
    measure(graph, &pass);
    return pass;
}
