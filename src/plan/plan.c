#include "plan/plan.h"

#include <math.h>

#include "plan/variant.h"

enum {
    MAX_AUTO_FUSE = 32,
    MAX_AUTO_NODES = 3000, ///< in a pass that the cost model chooses
    RARE_STOP_PERIOD = 32, ///< stops tested less often than this simply end a pass
};

typedef struct {
    hc_plan *plan;
    hc_cone repeated; ///< what runs on every step
} tabulation;

static hc_edge tabulate(hc_graph *graph, hc_id id, hc_node node, void *context)
{
    const tabulation *t = context;
    hc_plan *plan = t->plan;
    if (node.op != HC_OP_NARROW || !node.axes || node.traits & HC_CHANGING ||
        hc_cone_find(&t->repeated, id) < 0)
        return hc_make(graph, node);

    hc_node table = {.axes = node.axes, .traits = HC_LATE, .real = true, .name = node.name};
    if (!table.name) table.name = hc_node_of(graph, node.args[0])->name;
    if (node.axes == (1U << plan->model->dim) - 1) {
        table.op = HC_OP_LOAD;
        table.slot = hc_plan_table_array(plan, HC_PUSH(graph->arena, plan->tables, hc_edge_to(id)));
    } else {
        table.op = HC_OP_LINE;
        table.slot = HC_PUSH(graph->arena, plan->lines, hc_edge_to(id));
    }
    return hc_make(graph, table);
}

// Coordinates are f64, so leaving them in the step would slow f32 loops as well as repeat work.
static void make_tables(hc_plan *plan)
{
    hc_model *model = plan->model;
    hc_arena *arena = plan->graph->arena;
    HC_LIST(hc_edge *) places = {0};
    for (int f = 0; f < model->fields.count; f++)
        HC_PUSH(arena, places, &model->fields.items[f].next);
    for (int k = 0; k < model->stops.count; k++)
        HC_PUSH(arena, places, &model->stops.items[k].condition);
    const int repeated = places.count;
    for (int k = 0; k < model->monitors.count; k++)
        HC_PUSH(arena, places, &model->monitors.items[k].value);

    hc_edge *roots = HC_NEW(arena, hc_edge, places.count);
    for (int k = 0; k < places.count; k++) roots[k] = *places.items[k];
    tabulation t = {plan, hc_cone_of(plan->graph, roots, repeated)};
    hc_rewrite(plan->graph, roots, places.count, tabulate, &t);
    for (int k = 0; k < places.count; k++) *places.items[k] = roots[k];
}

static double seconds_per_pass(hc_plan *plan, int steps)
{
    const hc_pass pass = hc_pass_of_steps(plan, steps, false);
    if (steps > 1 && pass.size > MAX_AUTO_NODES) return INFINITY;
    return hc_variant_of(plan, &pass, HC_INTERIOR).shape.seconds;
}

// A report ends a pass, so the best depth is the one that gets from report to report soonest.
static int choose_fuse(hc_plan *plan, int deepest)
{
    const hc_model *model = plan->model;
    const int64_t run = model->steps > 0 ? hc_lesser(model->steps, model->report) : model->report;
    double seconds[MAX_AUTO_FUSE + 1] = {0}, least = INFINITY;
    int best = 1;
    for (int steps = 1; steps <= hc_lesser(hc_lesser(deepest, MAX_AUTO_FUSE), run); steps++) {
        seconds[steps] = seconds_per_pass(plan, steps);
        const int64_t whole_passes = run / steps;
        const double total = (double)whole_passes * seconds[steps] + seconds[run % steps];
        if (total > 2 * least) break;
        // Deeper passes take longer to compile, so they must gain something.
        if (total < 0.98 * least) {
            least = total;
            best = steps;
        }
    }
    return best;
}

static void extend(int reach[HC_AXES], const hc_pass *pass)
{
    for (int axis = 0; axis < HC_AXES; axis++)
        reach[axis] = (int)hc_greater(reach[axis], pass->reach[axis]);
}

hc_plan *hc_plan_create(hc_model *model, const hc_target *target, int fuse)
{
    hc_graph *graph = &model->graph;
    if (fuse < 0 || fuse > HC_MAX_FUSE)
        hc_raise(graph->arena, HC_INVALID, "a pass can fuse from 1 to %d steps, not %d",
                 HC_MAX_FUSE, fuse);
    hc_plan *plan = HC_NEW(graph->arena, hc_plan, 1);
    *plan = (hc_plan){model, graph, *target};
    graph->node_limit += 8 * HC_MAX_NODES; // room for the passes
    make_tables(plan);
    for (int k = 0; k < model->stops.count; k++)
        plan->watches |= model->stops.items[k].period < RARE_STOP_PERIOD;

    // A pass reaches no further than its last step, observed, and the plain ones before it.
    const hc_pass plain = hc_pass_of_steps(plan, 1, false), last = hc_pass_of_steps(plan, 1, true);
    int deepest = HC_MAX_FUSE;
    for (int axis = 0; axis < HC_AXES; axis++)
        if (plain.reach[axis])
            deepest =
                (int)hc_lesser(deepest, 1 + (HC_MAX_REACH - last.reach[axis]) / plain.reach[axis]);
    deepest = (int)hc_greater(hc_lesser(deepest, HC_MAX_PASS_NODES / hc_greater(last.size, 1)), 1);
    if (fuse > deepest)
        hc_raise(graph->arena, HC_INVALID,
                 "this model can fuse at most %d steps: a pass may reach %d cells and hold %d "
                 "operations",
                 deepest, HC_MAX_REACH, HC_MAX_PASS_NODES);
    plan->fuse = fuse ? fuse : choose_fuse(plan, deepest);

    for (int axis = 0; axis < HC_AXES; axis++)
        plan->ghosts[axis] = (plan->fuse - 1) * plain.reach[axis] + last.reach[axis];
    const hc_pass start = hc_pass_of_steps(plan, 0, true);
    extend(plan->ghosts, &start);
    for (int k = 0; k < model->outputs.count + model->fields.count; k++) {
        const int f = k - model->outputs.count;
        const hc_pass once = hc_pass_storing(
            plan, 0, f < 0 ? model->outputs.items[k].value : model->fields.items[f].initial);
        extend(plan->ghosts, &once);
    }
    return plan;
}

int64_t hc_plan_bytes_per_update(const hc_plan *plan)
{
    const hc_pass pass = hc_pass_of_steps(plan, 1, false);
    const hc_cone cone = hc_cone_of(plan->graph, pass.sinks.items, pass.sinks.count);
    int64_t arrays = pass.stores;
    for (int m = 0; m < cone.count; m++)
        arrays += hc_cone_node(plan->graph, &cone, m)->op == HC_OP_LOAD;
    return arrays * plan->model->precision;
}
