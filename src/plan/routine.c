#include "plan/routine.h"

bool hc_is_monitor(const hc_plan *plan, hc_edge variable)
{
    const hc_node *leaf = hc_node_of(plan->graph, variable);
    return leaf->op == HC_OP_SCALAR && leaf->slot < plan->model->scalars.count &&
           plan->model->scalars.items[leaf->slot].is_monitor;
}

hc_edge hc_array_leaf(const hc_plan *plan, int array, hc_edge like, const char *name)
{
    const unsigned sides = hc_node_of(plan->graph, like)->axes & HC_PER_SIDE;
    return hc_make(plan->graph,
                   (hc_node){HC_OP_LOAD, array, sides != 0, .axes = plan->graph->axes | sides,
                             .traits = HC_LATE, .real = true, .name = name});
}

hc_edge hc_register_leaf(const hc_plan *plan, int slot)
{
    return hc_make(plan->graph, (hc_node){HC_OP_SCALAR, slot, .traits = HC_LATE});
}

/// The model's state some steps on, in terms of the state at the start.
typedef struct {
    const hc_plan *plan;
    int steps;
    hc_edge *fields, *scalars; ///< no node for those that are as they were
} unrolled;

static unrolled at_start(const hc_plan *plan)
{
    hc_arena *arena = plan->graph->arena;
    return (unrolled){plan, 0, HC_NEW(arena, hc_edge, plan->model->arrays),
                      HC_NEW(arena, hc_edge, plan->model->registers)};
}

static hc_edge *value_of(const unrolled *state, const hc_node *leaf)
{
    return &(leaf->op == HC_OP_LOAD ? state->fields : state->scalars)[leaf->slot];
}

static hc_edge bring_forward(hc_graph *graph, hc_id id, hc_node node, void *context)
{
    const unrolled *state = context;
    const bool is_variable = node.op == HC_OP_SCALAR ||
                             (node.op == HC_OP_LOAD && node.slot < state->plan->arrays.tables);
    if (is_variable) return value_of(state, &node)->node ? *value_of(state, &node) : hc_edge_to(id);
    if (node.op == HC_OP_STEP || node.op == HC_OP_TIME) node.slot += state->steps;
    return hc_make(graph, node);
}

// Appends copies of `updates`, with their values as of `state`.
static void add_as_of(unrolled *state, const hc_updates *updates, hc_updates *result)
{
    hc_graph *graph = state->plan->graph;
    hc_edge *values = HC_NEW(graph->arena, hc_edge, updates->count);
    for (int k = 0; k < updates->count; k++) values[k] = updates->items[k].value;
    if (state->steps) hc_rewrite(graph, values, updates->count, bring_forward, state);
    for (int k = 0; k < updates->count; k++)
        HC_PUSH(graph->arena, *result, (hc_update){updates->items[k].variable, values[k]});
}

// The `state` of each sink says where its samples go, which also keeps those of two steps apart.
static void add_records(unrolled *state, const hc_records *records, hc_records *result)
{
    hc_graph *graph = state->plan->graph;
    hc_edge *values = HC_NEW(graph->arena, hc_edge, records->count);
    for (int k = 0; k < records->count; k++) values[k] = records->items[k].value;
    if (state->steps) hc_rewrite(graph, values, records->count, bring_forward, state);
    for (int k = 0; k < records->count; k++) {
        hc_node sink = *hc_node_of(graph, values[k]);
        sink.state = 1 + k + state->steps * records->count;
        const hc_edge value = sink.op == HC_OP_SAMPLE ? hc_make(graph, sink) : values[k];
        HC_PUSH(graph->arena, *result, (hc_record){value, k, state->steps});
    }
}

void hc_find_measured(hc_plan *plan)
{
    hc_graph *graph = plan->graph;
    const hc_records *records = &plan->step.records;
    hc_edges uniforms = {0};
    plan->measured = (hc_records){0};
    for (const hc_record *record = records->items; record < HC_END(*records); record++)
        if (hc_node_of(graph, record->value)->op == HC_OP_SAMPLE)
            HC_PUSH(graph->arena, plan->measured, *record);
        else
            HC_PUSH(graph->arena, uniforms, record->value);
    const hc_cone cone = hc_cone_of(graph, uniforms.items, uniforms.count);
    for (int m = 0; m < cone.count; m++) {
        const hc_op op = hc_cone_node(graph, &cone, m)->op;
        if (op == HC_OP_PICK || (hc_is_sink(op) && op != HC_OP_SAMPLE))
            HC_PUSH(graph->arena, plan->measured, (hc_record){hc_edge_to(cone.items[m].id)});
    }
}

static hc_updates take_step(unrolled *state)
{
    hc_updates updates = {0};
    add_as_of(state, &state->plan->step.updates, &updates);
    for (int k = 0; k < updates.count; k++)
        *value_of(state, hc_node_of(state->plan->graph, updates.items[k].variable)) =
            updates.items[k].value;
    state->steps++;
    return updates;
}

static void add_watches(unrolled *state, hc_watches *watches)
{
    const hc_model *model = state->plan->model;
    for (int k = 0; k < model->stops.count; k++) {
        hc_watch watch = {model->stops.items[k].condition, state->steps,
                          model->stops.items[k].period};
        hc_rewrite(state->plan->graph, &watch.condition, 1, bring_forward, state);
        HC_PUSH(model->graph.arena, *watches, watch);
    }
}

hc_routine hc_unrolled_steps(const hc_plan *plan, int steps, bool observed,
                             const hc_records *records, hc_watches *watches)
{
    hc_routine routine = {.events = plan->step.events}; // there are none if steps are fused
    unrolled state = at_start(plan);
    hc_updates last = {0};
    while (state.steps < steps) {
        add_records(&state, records, &routine.records);
        last = take_step(&state);
        if (plan->watches && !(observed && state.steps == steps)) add_watches(&state, watches);
    }
    for (int k = 0; k < last.count; k++)
        if (observed || !hc_is_monitor(plan, last.items[k].variable))
            HC_PUSH(plan->graph->arena, routine.updates, last.items[k]);
    if (observed && plan->whole_steps) {
        const hc_routine look = hc_observation(plan, false);
        add_as_of(&state, &look.updates, &routine.updates);
    }
    return routine;
}

static void set_register(const hc_plan *plan, hc_routine *routine, int slot, hc_edge value)
{
    const hc_update update = {hc_register_leaf(plan, slot), value};
    HC_PUSH(plan->graph->arena, routine->updates, update);
}

hc_routine hc_observation(const hc_plan *plan, bool before_first_step)
{
    const hc_model *model = plan->model;
    hc_graph *graph = plan->graph;
    hc_routine routine = {0};
    for (int k = 0; k < model->monitors.count; k++)
        if (!before_first_step ||
            !(hc_node_of(graph, model->monitors.items[k])->traits & HC_STEP_MONITOR))
            set_register(plan, &routine, plan->registers.monitors + k, model->monitors.items[k]);
    for (int f = 0; f < model->fields.count; f++)
        if (before_first_step || model->fields.items[f].changes)
            set_register(
                plan, &routine, plan->registers.peaks + f,
                HC_MAKE(graph, HC_OP_GREATEST, HC_MAKE(graph, HC_OP_ABS, model->outputs.items[f])));
    for (int k = 0; k < model->stops.count && !before_first_step; k++)
        set_register(plan, &routine, plan->registers.stops + k, model->stops.items[k].condition);
    for (int k = 0; k < model->observers_check.updates.count; k++)
        HC_PUSH(graph->arena, routine.updates, model->observers_check.updates.items[k]);
    return routine;
}

static void set_array(const hc_plan *plan, hc_routine *routine, int slot, hc_edge value)
{
    const bool is_stored =
        hc_node_of(plan->graph, value)->op == HC_OP_LOAD && !hc_is_shifted(value);
    const hc_update update = {hc_array_leaf(plan, slot, value, NULL),
                              is_stored ? value : HC_MAKE(plan->graph, HC_OP_VERSION, value)};
    HC_PUSH(plan->graph->arena, routine->updates, update);
}

hc_routine hc_tabulation(const hc_plan *plan, int first, int count)
{
    hc_routine routine = {0};
    for (int k = first; k < first + count; k++)
        set_array(plan, &routine, plan->arrays.tables + k, plan->tables.items[k]);
    return routine;
}

hc_routine hc_routine_giving(const hc_plan *plan, bool array, int slot, hc_edge value)
{
    hc_routine routine = {0};
    (array ? set_array : set_register)(plan, &routine, slot, value);
    return routine;
}
