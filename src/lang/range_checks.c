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

// A condition, if there is one, guards its branches unless it alone varies from cell to cell.
static hc_edge guarded(hc_graph *g, hc_edge condition, hc_edge yes, hc_edge no)
{
    const hc_node *test = hc_node_of(g, condition);
    const bool by_cell = hc_node_of(g, yes)->axes || hc_node_of(g, no)->axes;
    if (!condition.node || (!yes.node && !no.node) || (test->axes && !by_cell))
        return lesser(g, yes, no);
    if (test->op == HC_OP_NARROW) condition = hc_shifted(g, test->args[0], condition.shift);
    const hc_edge none = hc_constant(g, INFINITY);
    return HC_MAKE(g, HC_OP_SELECT, hc_widened(g, condition), yes.node ? yes : none,
                   no.node ? no : none);
}

/// The least stray index behind a value. What has been reduced stays apart, since reducing it
/// again would take another pass.
typedef struct {
    hc_edge open, reduced;
} stray;

static stray reduce(hc_graph *g, stray s)
{
    if (!hc_node_of(g, s.open)->axes) return s;
    return (stray){.reduced = lesser(g, s.reduced, hc_least(g, s.open))};
}

static stray stray_of(hc_graph *g, const hc_cone *cone, int m, const stray *strays,
                      const tempo *tempos, tempo wanted)
{
    const hc_node node = *hc_cone_node(g, cone, m);
    stray args[HC_MAX_OPERANDS] = {0};
    for (int k = 0; k < HC_MAX_OPERANDS; k++) {
        if (cone->items[m].args[k] >= 0) args[k] = strays[cone->items[m].args[k]];
        if (node.op != HC_OP_ACROSS) args[k].open = hc_shifted(g, args[k].open, node.args[k].shift);
    }
    if (hc_is_sink(node.op) || node.op == HC_OP_VERSION || node.op == HC_OP_FACES ||
        node.op == HC_OP_ACROSS)
        return reduce(g, args[0]);
    const bool guards = node.op == HC_OP_SELECT && tempos[cone->items[m].args[0]] <= wanted;
    const hc_edge guard = guards ? node.args[0] : (hc_edge){0};
    return (stray){lesser(g, args[0].open, guarded(g, guard, args[1].open, args[2].open)),
                   lesser(g, args[0].reduced, guarded(g, guard, args[1].reduced, args[2].reduced))};
}

static bool is_checked_by(const hc_node *node, const hc_range_check *check)
{
    return node->op == HC_OP_SUBSCRIPT && node->slot == check->data && node->state == check->axis;
}

// Most values have nothing to do with a given array.
static bool has_stray_operand(const hc_member *member, const stray *strays)
{
    for (int k = 0; k < HC_MAX_OPERANDS; k++) {
        const int arg = member->args[k];
        if (arg >= 0 && (strays[arg].open.node || strays[arg].reduced.node)) return true;
    }
    return false;
}

static void check_values(hc_model *model, const hc_edge_places *values, tempo wanted,
                         hc_updates *updates)
{
    hc_graph *g = &model->graph;
    const hc_cone cone = hc_cone_at(g, values);
    const tempo *tempos = find_tempos(g, &cone);
    stray *strays = HC_NEW(g->arena, stray, cone.count);
    for (hc_range_check *check = model->checks.items; check < HC_END(model->checks); check++) {
        for (int m = 0; m < cone.count; m++) {
            strays[m] = has_stray_operand(&cone.items[m], strays)
                            ? stray_of(g, &cone, m, strays, tempos, wanted)
                            : (stray){0};
            if (tempos[m] & wanted && is_checked_by(hc_cone_node(g, &cone, m), check))
                strays[m].open = lesser(g, strays[m].open, own_stray(g, cone.items[m].id));
        }
        hc_edge least = {0};
        for (int k = 0; k < values->count; k++) {
            const hc_edge root = *values->items[k];
            stray behind = strays[hc_cone_find(&cone, root.node)];
            behind.open = hc_shifted(g, behind.open, root.shift);
            behind = reduce(g, behind);
            least = lesser(g, least, lesser(g, behind.open, behind.reduced));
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
    for (int e = 0; e < routine->events.count; e++) {
        hc_event *event = &routine->events.items[e];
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
