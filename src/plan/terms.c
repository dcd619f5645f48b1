#include "plan/terms.h"

#include "plan/script.h"
#include "plan/shape.h"

enum {
    LEAST_COST = 10, ///< that of a division
    MAX_TERMS = 8,
    MAX_TERM_REACH = 4, ///< it deepens the ghosts of every array
};

typedef struct {
    hc_plan *plan;
    hc_cone step;
    bool *is_term; ///< for each member of that
} survey;

// A version would need a pass of its own, and an exchange.
static bool *find_constant_members(const hc_graph *graph, const hc_cone *cone)
{
    bool *is_constant = HC_NEW(graph->arena, bool, cone->count);
    for (int m = 0; m < cone->count; m++) {
        const hc_node *node = hc_cone_node(graph, cone, m);
        is_constant[m] = !(node->traits & (HC_CHANGING | HC_REDUCED)) && node->op != HC_OP_VERSION;
        for (int k = 0; k < HC_MAX_OPERANDS; k++)
            if (cone->items[m].args[k] >= 0) is_constant[m] &= is_constant[cone->items[m].args[k]];
    }
    return is_constant;
}

// The outermost costly operations. Cheap ones around them stay in the step, where they may share
// one table.
static int choose_terms(const survey *s)
{
    const hc_graph *graph = s->plan->graph;
    const bool *is_constant = find_constant_members(graph, &s->step);
    bool *is_in_step = HC_NEW(graph->arena, bool, s->step.count);
    int count = 0;
    for (int m = s->step.count - 1; m >= 0; m--) {
        const hc_node *node = hc_cone_node(graph, &s->step, m);
        if (is_constant[m] && !is_in_step[m]) continue;
        s->is_term[m] = is_constant[m] && node->real && node->axes == graph->axes &&
                        hc_op_cost(node) >= LEAST_COST;
        count += s->is_term[m];
        for (int k = 0; k < HC_MAX_OPERANDS && !s->is_term[m]; k++)
            if (s->step.items[m].args[k] >= 0) is_in_step[s->step.items[m].args[k]] = true;
    }
    return count;
}

static hc_edge read_table(hc_graph *graph, hc_id id, hc_node node, void *context)
{
    const survey *s = context;
    if (!s->is_term[hc_cone_find(&s->step, id)]) return hc_make(graph, node);
    const int table = HC_PUSH(graph->arena, s->plan->tables, hc_edge_to(id));
    return hc_array_leaf(s->plan, s->plan->arrays.tables + table, hc_edge_to(id), node.name);
}

static hc_routine copy_of(hc_arena *arena, const hc_routine *step)
{
    hc_routine copy = {0};
    for (int k = 0; k < step->updates.count; k++)
        HC_PUSH(arena, copy.updates, step->updates.items[k]);
    for (int k = 0; k < step->records.count; k++)
        HC_PUSH(arena, copy.records, step->records.items[k]);
    return copy;
}

// Returns the furthest along any axis.
static int measure_reach(hc_plan *plan)
{
    const hc_cone cone =
        hc_cone_of(plan->graph, plan->tables.items + hc_first_term(plan), plan->terms.count);
    const hc_reach *reaches = hc_reaches_of(plan->graph, &cone);
    int *most = plan->terms.reach;
    for (int m = 0; m < cone.count; m++)
        for (int axis = 0; axis < HC_AXES; axis++)
            most[axis] = (int)hc_greater(most[axis], hc_reach_along(&reaches[m], axis));
    return (int)hc_greater(most[0], hc_greater(most[1], most[2]));
}

hc_plan *hc_with_terms(hc_plan *original)
{
    if (original->model->mesh || original->step.events.count) return NULL;
    hc_arena *arena = original->graph->arena;
    hc_plan *plan = HC_NEW(arena, hc_plan, 1);
    *plan = *original;
    plan->without_terms = original;
    plan->step = copy_of(arena, &plan->step);
    hc_edge_places places = {0};
    hc_collect_values(arena, &plan->step, &places);
    survey s = {plan, hc_cone_at(plan->graph, &places)};
    s.is_term = HC_NEW(arena, bool, s.step.count);
    plan->terms.count = choose_terms(&s);
    if (!plan->terms.count || plan->terms.count > MAX_TERMS ||
        plan->arrays.spare + plan->terms.count > HC_MAX_ARRAYS / 2)
        return NULL;
    hc_rewrite_at(plan->graph, &places, read_table, &s);
    return measure_reach(plan) <= MAX_TERM_REACH ? plan : NULL;
}
