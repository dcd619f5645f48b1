// Finding indices that are out of range, without slowing the step.
//
// Kernels clamp every index, since they also compute cells and branches that nothing wants. Beside
// each routine, this builds the least stray index among those that are wanted, or infinity, and
// keeps it in a register. Indices that the step does not change are left to a routine of their own.
#include <math.h>

#include "lang/lower.h"

typedef enum { STEADY = 1, CHANGING = 2, BOTH = STEADY | CHANGING } tempo;

// As the trait has it, but for the entries of a source, which only the params move.
static tempo *find_tempos(const hc_graph *graph, const hc_cone *cone)
{
    tempo *tempos = HC_NEW(graph->arena, tempo, cone->count);
    for (int m = 0; m < cone->count; m++) {
        const hc_node *node = hc_cone_node(graph, cone, m);
        bool changes = !node->args[0].node && node->traits & HC_CHANGING;
        for (int k = 0; k < HC_MAX_OPERANDS; k++)
            changes |= cone->items[m].args[k] >= 0 && tempos[cone->items[m].args[k]] == CHANGING;
        tempos[m] = changes ? CHANGING : STEADY;
    }
    return tempos;
}

// No node stands for infinity.
static hc_edge lesser(hc_graph *graph, hc_edge a, hc_edge b)
{
    return a.node && b.node ? HC_MAKE(graph, HC_OP_MIN, a, b) : a.node ? a : b;
}

static hc_edge own_stray(hc_graph *g, hc_id id)
{
    const hc_edge index = g->nodes.items[id].args[0];
    const hc_edge nan_if_infinite = HC_MAKE(g, HC_OP_MULTIPLY, hc_constant(g, 0), index);
    return HC_MAKE(g, HC_OP_SELECT, HC_MAKE(g, HC_OP_EQUAL, hc_edge_to(id), index),
                   hc_constant(g, INFINITY), HC_MAKE(g, HC_OP_ADD, index, nan_if_infinite));
}

// A condition guards its branches unless it varies in a way that their indices do not.
static hc_edge guarded(hc_graph *g, hc_edge condition, hc_edge yes, hc_edge no, bool is_livelier)
{
    const hc_node *test = hc_node_of(g, condition);
    const bool by_cell = hc_node_of(g, yes)->axes || hc_node_of(g, no)->axes;
    if ((!yes.node && !no.node) || (test->axes && !by_cell) || is_livelier)
        return lesser(g, yes, no);
    if (test->op == HC_OP_NARROW) condition = hc_shifted(g, test->args[0], condition.shift);
    const hc_edge none = hc_constant(g, INFINITY);
    return HC_MAKE(g, HC_OP_SELECT, hc_widened(g, condition), yes.node ? yes : none,
                   no.node ? no : none);
}

static hc_edge stray_of(hc_graph *g, const hc_cone *cone, int m, const hc_edge *strays,
 const tempo *tempos, tempo wanted)
{
    const hc_node node = *hc_cone_node(g, cone, m);
    hc_edge args[HC_MAX_OPERANDS] = {0};
    for (int k = 0; k < HC_MAX_OPERANDS; k++)
        if (cone->items[m].args[k] >= 0) args[k] = strays[cone->items[m].args[k]];
    if (hc_is_sink(node.op) || node.op == HC_OP_VERSION || node.op == HC_OP_FACES ||
        node.op == HC_OP_ACROSS) {
        if (!hc_node_of(g, args[0])->axes) return args[0];
        return hc_least(g, node.op == HC_OP_ACROSS ? args[0]
                                                   : hc_shifted(g, args[0], node.args[0].shift));
    }
    for (int k = 0; k < HC_MAX_OPERANDS; k++) args[k] = hc_shifted(g, args[k], node.args[k].shift);
    if (node.op != HC_OP_SELECT) return lesser(g, args[0], lesser(g, args[1], args[2]));
    const bool is_livelier = tempos[cone->items[m].args[0]] > wanted;
    return lesser(g, args[0], guarded(g, node.args[0], args[1], args[2], is_livelier));
}

static bool is_checked_by(const hc_node *node, const hc_range_check *check)
{
    return node->op == HC_OP_SUBSCRIPT && node->slot == check->data && node->state == check->axis;
}

static void check_values(hc_model *model, const hc_edge_places *values, tempo wanted,
                         hc_updates *updates)
{
    hc_graph *g = &model->graph;
    const hc_cone cone = hc_cone_at(g, values);
    const tempo *tempos = find_tempos(g, &cone);
    hc_edge *strays = HC_NEW(g->arena, hc_edge, cone.count);
    for (hc_range_check *check = model->checks.items;
         check < model->checks.items + model->checks.count; check++) {
        for (int m = 0; m < cone.count; m++) {
            strays[m] = stray_of(g, &cone, m, strays, tempos, wanted);
            if (tempos[m] & wanted && is_checked_by(hc_cone_node(g, &cone, m), check))
                strays[m] = lesser(g, strays[m], own_stray(g, cone.items[m].id));
        }
        hc_edge least = {0};
        for (int k = 0; k < values->count; k++) {
            const hc_edge root = *values->items[k];
            const hc_edge stray = hc_shifted(g, strays[hc_cone_find(&cone, root.node)], root.shift);
            least = lesser(g, least, hc_node_of(g, stray)->axes ? hc_least(g, stray) : stray);
        }
        const hc_edge kept = hc_make(g, (hc_node){HC_OP_SCALAR, check->slot, .traits = HC_LATE});
        if (least.node) HC_PUSH(g->arena, *updates, (hc_update){kept, lesser(g, kept, least)});
    }
}

// `test` is the condition of the loop whose body this is, or NULL.
static void check_routine(hc_model *model, hc_routine *routine, hc_edge *test, tempo wanted)
{
    hc_arena *arena = model->graph.arena;
    hc_edge_places values = {0};
    if (test) HC_PUSH(arena, values, test);
    for (hc_event *event = routine->events.items;
         event < routine->events.items + routine->events.count; event++) {
        hc_collect_values(arena, &(hc_routine){.updates = event->entry}, &values);
        HC_PUSH(arena, values, &event->condition);
        if (event->is_loop) check_routine(model, &event->body, &event->condition, wanted);
    }
    hc_collect_values(
        arena, &(hc_routine){.updates = routine->updates, .records = routine->records}, &values);
    check_values(model, &values, wanted, &routine->updates);
}

void hc_check_ranges(hc_model *model)
{
    hc_graph *graph = &model->graph;
    for (int d = 0; d < graph->data.count; d++)
        for (int axis = 0; axis < graph->data.items[d]->rank; axis++)
            HC_PUSH(graph->arena, model->checks, (hc_range_check){d, axis, model->registers++});
    if (!model->checks.count) return;

    hc_edge_places values = {0};
    hc_collect_observers(model, &values);
    check_values(model, &values, CHANGING, &model->observers_check.updates);
    hc_collect_values(graph->arena, &model->step, &values);
    check_values(model, &values, STEADY, &model->steady_check.updates);
    check_routine(model, &model->step, NULL, CHANGING);
    check_routine(model, &model->start, NULL, BOTH);
}
