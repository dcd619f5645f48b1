#include "plan/zones.h"

#include "plan/pass.h"

// The rim's tiles are slow, so they pay only if all but this part of each axis is spared.
enum { THIN_FRACTION = 8 };

static const int64_t endless = INT64_MAX / 4;

// Operations that the search along one axis may take. Beyond them there is no zone.
static const int64_t longest_search = 1 << 24;

static hc_box everywhere(void)
{
    return (hc_box){{-endless, -endless, -endless}, {endless, endless, endless}};
}

// The longest run of zeros of a value that varies along one axis.
static hc_box zeros_along(const hc_plan *plan, hc_edge value, int axis)
{
    const hc_model *model = plan->model;
    hc_flatten(plan->graph, &value, 1, INT32_MAX);
    const hc_cone cone = hc_cone_of(plan->graph, &value, 1);
    if (model->size[axis] * cone.count > longest_search) return (hc_box){0};
    double *values = HC_NEW(plan->graph->arena, double, cone.count);
    for (int m = 0; m < cone.count; m++) {
        const hc_node *node = hc_cone_node(plan->graph, &cone, m);
        if (node->op == HC_OP_LOOKUP) hc_data_values(plan->graph, node->slot);
    }
    hc_evaluate(plan->graph, &cone, (hc_moment){0}, values);
    int64_t cell[HC_AXES] = {0}, period[HC_AXES] = {0}, first = 0;
    period[axis] = model->periodic[axis] ? model->size[axis] : 0;
    hc_box quiet = everywhere();
    quiet.lo[axis] = quiet.hi[axis] = 0;
    for (; cell[axis] < model->size[axis]; cell[axis]++) {
        if (hc_evaluate_at(plan->graph, &cone, cell, period, values) != 0) {
            first = cell[axis] + 1;
        } else if (cell[axis] + 1 - first > hc_box_extent(&quiet, axis)) {
            quiet.lo[axis] = first;
            quiet.hi[axis] = cell[axis] + 1;
        }
    }
    return quiet;
}

static bool is_zero(const hc_graph *graph, hc_edge edge)
{
    const hc_node *node = hc_node_of(graph, edge);
    if (node->op == HC_OP_NARROW) node = hc_node_of(graph, node->args[0]);
    return node->op == HC_OP_CONSTANT && node->value == 0;
}

// A box in which the value is zero, perhaps an empty one. `budget` bounds the nodes visited.
static hc_box quiet_box(const hc_plan *plan, hc_edge value, int *budget)
{
    const hc_graph *graph = plan->graph;
    const hc_node node = *hc_node_of(graph, value);
    if (is_zero(graph, value)) return everywhere();
    if (node.op < HC_OP_STORE || --*budget < 0) return (hc_box){0};
    for (int axis = 0; axis < HC_AXES; axis++)
        if (node.axes == 1U << axis) return zeros_along(plan, value, axis);

    const bool keeps_zeros = node.op == HC_OP_NARROW || node.op == HC_OP_ADD ||
                             node.op == HC_OP_MAX || node.op == HC_OP_LESS ||
                             node.op == HC_OP_UNEQUAL;
    if (!keeps_zeros) return (hc_box){0};
    hc_box quiet = everywhere();
    for (int k = 0; k < HC_MAX_OPERANDS && node.args[k].node; k++) {
        const hc_box part = quiet_box(plan, hc_shifted(graph, node.args[k], value.shift), budget);
        quiet = hc_box_overlap(&quiet, &part);
    }
    return quiet;
}

static hc_box where_false(const hc_plan *plan, hc_edge condition)
{
    return quiet_box(plan, condition, &(int){32});
}

bool hc_is_zone(const hc_plan *plan, hc_edge condition)
{
    const hc_model *model = plan->model;
    const hc_node *node = hc_node_of(plan->graph, condition);
    if (model->mesh || model->dim == 1 || node->traits & HC_LATE) return false;
    if (!hc_is_comparison(hc_node_of(plan->graph, node->args[0])->op)) return false;
    const hc_box quiet = where_false(plan, condition);
    for (int axis = 0; axis < HC_AXES; axis++)
        if (hc_box_extent(&quiet, axis) < model->size[axis] - model->size[axis] / THIN_FRACTION)
            return false;
    return true;
}

void hc_survey_zones(hc_plan *plan)
{
    plan->graph->arena->in_trial = true;
    for (hc_zone *zone = plan->zones.items; zone < HC_END(plan->zones); zone++)
        zone->quiet = where_false(plan, zone->condition);
    hc_arena_end_trial(plan->graph->arena);
}

// The zone outside which this version is zero, or no node.
static hc_edge zone_of(const hc_graph *graph, hc_edge version)
{
    const hc_node *assigned = hc_node_of(graph, version);
    const hc_node *choice = hc_node_of(graph, assigned->args[0]);
    const bool fits = assigned->op == HC_OP_VERSION && !hc_is_shifted(assigned->args[0]) &&
                      choice->op == HC_OP_SELECT && !hc_is_shifted(choice->args[0]) &&
                      hc_is_zone_leaf(hc_node_of(graph, choice->args[0])) &&
                      is_zero(graph, choice->args[2]);
    return fits ? choice->args[0] : (hc_edge){0};
}

// Given which members are wanted outside the zone, finds all others that are.
static void spread_outside(const hc_graph *graph, const hc_cone *cone, hc_edge zone, bool *outside)
{
    for (int m = cone->count - 1; m >= 0; m--) {
        const hc_node *node = hc_cone_node(graph, cone, m);
        const bool guards = node->op == HC_OP_SELECT && node->args[0].node == zone.node &&
                            !hc_is_shifted(node->args[0]);
        const bool is_whole = node->op == HC_OP_VERSION || hc_is_sink(node->op);
        for (int k = 0; k < HC_MAX_OPERANDS; k++)
            if (cone->items[m].args[k] >= 0)
                outside[cone->items[m].args[k]] |=
                    hc_is_shifted(node->args[k]) ||
                    ((outside[m] || is_whole) && !(guards && k == 1));
    }
}

void hc_find_confined_fields(hc_plan *plan)
{
    hc_model *model = plan->model;
    hc_graph *graph = plan->graph;
    plan->is_confined = HC_NEW(graph->arena, bool, model->fields.count);
    if (!plan->zones.count) return;
    hc_edge_places roots = {0};
    hc_collect_values(graph->arena, &model->step, &roots);
    for (int k = 0; k < model->stops.count; k++)
        HC_PUSH(graph->arena, roots, &model->stops.items[k].condition);
    const hc_cone cone = hc_cone_at(graph, &roots);

    for (int u = 0; u < model->step.updates.count; u++) {
        const hc_update *update = &model->step.updates.items[u];
        const hc_edge zone = zone_of(graph, update->value);
        if (!zone.node) continue;
        bool *outside = HC_NEW(graph->arena, bool, cone.count);
        for (int r = 0; r < roots.count; r++)
            outside[hc_cone_find(&cone, roots.items[r]->node)] |= roots.items[r] != &update->value;
        spread_outside(graph, &cone, zone, outside);
        const int before = hc_cone_find(&cone, update->variable.node);
        if ((before >= 0 && outside[before]) || outside[hc_cone_find(&cone, update->value.node)])
            continue;
        plan->is_confined[hc_node_of(graph, update->variable)->slot] = true;
        const hc_edge zero = hc_node_of(graph, hc_node_of(graph, update->value)->args[0])->args[2];
        const hc_edge tidy = HC_MAKE(graph, HC_OP_VERSION,
                                     HC_MAKE(graph, HC_OP_SELECT, zone, update->variable, zero));
        HC_PUSH(graph->arena, plan->tidying.updates, (hc_update){update->variable, tidy});
    }
}
