// Coordinates are f64, so leaving them in the step would slow f32 loops as well as repeat work.
// On a mesh, a table also stands for all the arrays of geometry that went into it.
#include "plan/routine.h"
#include "plan/zones.h"

typedef struct {
    hc_plan *plan;
    hc_cone repeated; ///< what runs on every step, or in every round of a loop
    bool *is_wanted;  ///< for each of those, whether it is to be tabulated
} tabulation;

static bool is_steady(const hc_node *node)
{
    return !(node->traits & (HC_CHANGING | HC_REDUCED | HC_READS_FIELD));
}

// Whether reading a table would cost as much as the value does.
static bool is_plain(const hc_plan *plan, const hc_node *node)
{
    while (node->op == HC_OP_VERSION || node->op == HC_OP_SPREAD ||
           (node->op == HC_OP_NARROW && plan->model->precision == HC_F64))
        node = hc_node_of(plan->graph, node->args[0]);
    return !node->axes || node->op == HC_OP_GEOMETRY;
}

// On a grid, coordinates as they are rounded. On a mesh, the largest steady expressions.
static void choose_tables(const tabulation *t, const hc_edge *roots, int count)
{
    const hc_graph *graph = t->plan->graph;
    for (int k = 0; k < count; k++) t->is_wanted[hc_cone_find(&t->repeated, roots[k].node)] = true;
    for (int m = t->repeated.count - 1; m >= 0; m--) {
        const hc_node *node = hc_cone_node(graph, &t->repeated, m);
        const bool qualifies = is_steady(node) && node->real && node->axes;
        if (t->plan->model->mesh)
            t->is_wanted[m] &= qualifies && !is_plain(t->plan, node);
        else
            t->is_wanted[m] = qualifies && node->op == HC_OP_NARROW;
        for (int k = 0; k < HC_MAX_OPERANDS && !is_steady(node); k++)
            if (t->repeated.items[m].args[k] >= 0)
                t->is_wanted[t->repeated.items[m].args[k]] = true;
    }
}

// Returns the leaf that reads it.
static hc_edge add_table(hc_plan *plan, hc_id id, const char *name, unsigned traits)
{
    hc_graph *graph = plan->graph;
    const unsigned axes = graph->nodes.items[id].axes;
    hc_node leaf = {HC_OP_LINE, .axes = axes, .traits = HC_LATE | traits, .real = true,
                    .name = name};
    if ((axes & graph->axes) == graph->axes) {
        leaf.op = HC_OP_LOAD;
        leaf.slot = plan->arrays.tables + HC_PUSH(graph->arena, plan->tables, hc_edge_to(id));
        leaf.state = (axes & HC_PER_SIDE) != 0;
    } else {
        leaf.slot = HC_PUSH(graph->arena, plan->lines, hc_edge_to(id));
    }
    return hc_make(graph, leaf);
}

static hc_edge tabulate(hc_graph *graph, hc_id id, hc_node node, void *context)
{
    const tabulation *t = context;
    hc_plan *plan = t->plan;
    const int position = hc_cone_find(&t->repeated, id);
    if (position < 0 || !t->is_wanted[position]) return hc_make(graph, node);

    const char *name = node.name ? node.name : hc_node_of(graph, node.args[0])->name;
    const bool is_zone = hc_is_zone(plan, hc_edge_to(id));
    const hc_edge leaf = add_table(plan, id, name, is_zone ? HC_ZONE : 0);
    if (is_zone) HC_PUSH(graph->arena, plan->zones, (hc_zone){leaf, hc_edge_to(id)});
    return leaf;
}

hc_edge_places hc_all_values(const hc_plan *plan, bool with_start)
{
    hc_model *model = plan->model;
    hc_edge_places places = {0};
    if (with_start) hc_collect_values(plan->graph->arena, &model->start, &places);
    hc_collect_values(plan->graph->arena, &model->step, &places);
    hc_collect_values(plan->graph->arena, &model->steady_check, &places);
    hc_collect_observers(model, &places);
    return places;
}

// The host works out the indices of a gather, and it has no arithmetic in the fields' precision.
static bool goes_by_coordinates(const hc_graph *graph, hc_edge lookup)
{
    const hc_node *node = hc_node_of(graph, lookup);
    if (node->op != HC_OP_LOOKUP || node->axes != graph->axes || node->traits & HC_LATE)
        return false;
    const hc_cone cone = hc_cone_of(graph, &lookup, 1);
    for (int m = 0; m < cone.count; m++)
        if (hc_cone_node(graph, &cone, m)->real) return false;
    return true;
}

static hc_edge gather(hc_graph *graph, hc_id id, hc_node node, void *plan)
{
    const hc_node *operand = hc_node_of(graph, node.args[0]);
    if (node.op == HC_OP_NARROW && goes_by_coordinates(graph, node.args[0]))
        return add_table(plan, id, node.name, HC_READS_FIELD);
    if (node.op == HC_OP_VERSION && operand->op == HC_OP_LOAD && !hc_is_shifted(node.args[0]))
        return node.args[0]; // a field that is given a table takes its memory
    return hc_make(graph, node);
}

// So no rank holds more of a large array than its own cells need.
static void make_gathers(hc_plan *plan)
{
    if (plan->model->mesh || !plan->graph->data.count) return;
    hc_edge_places places = hc_all_values(plan, true);
    hc_rewrite_at(plan->graph, &places, gather, plan);
    plan->gathers = plan->tables.count;
    plan->is_for_start = HC_NEW(plan->graph->arena, bool, plan->gathers);
    places = hc_all_values(plan, false);
    const hc_cone later = hc_cone_at(plan->graph, &places);
    for (int k = 0; k < plan->gathers; k++) {
        const hc_edge leaf =
            hc_array_leaf(plan, plan->arrays.tables + k, plan->tables.items[k], NULL);
        plan->is_for_start[k] = hc_cone_find(&later, leaf.node) < 0;
    }
}

void hc_make_tables(hc_plan *plan)
{
    hc_model *model = plan->model;
    hc_arena *arena = plan->graph->arena;
    make_gathers(plan);
    hc_edge_places places = {0};
    hc_collect_values(arena, &(hc_routine){.events = model->step.events}, &places);
    if (model->mesh)
        hc_collect_values(arena, &(hc_routine){.events = model->start.events}, &places);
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
    hc_collect_values(arena, &(hc_routine){.records = model->step.records}, &places);
    // What follows a loop must go on sharing its values with what went before it.
    if (model->mesh)
        hc_collect_values(arena, &(hc_routine){.updates = model->start.updates}, &places);

    hc_edge *roots = HC_NEW(arena, hc_edge, places.count);
    for (int k = 0; k < places.count; k++) roots[k] = *places.items[k];
    tabulation t = {plan, hc_cone_of(plan->graph, roots, repeated)};
    t.is_wanted = HC_NEW(arena, bool, t.repeated.count);
    choose_tables(&t, roots, repeated);
    hc_rewrite_at(plan->graph, &places, tabulate, &t);
    hc_survey_zones(plan);
    hc_find_confined_fields(plan);
}
