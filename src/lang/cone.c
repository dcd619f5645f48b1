#include "lang/cone.h"

#include <stdlib.h>

static int by_id(const void *a, const void *b)
{
    return ((const hc_member *)a)->id - ((const hc_member *)b)->id;
}

int hc_cone_find(const hc_cone *cone, hc_id id)
{
    if (!cone->count) return -1;
    const hc_member key = {.id = id};
    const hc_member *found = bsearch(&key, cone->items, cone->count, sizeof key, by_id);
    return found ? (int)(found - cone->items) : -1;
}

static void admit(const hc_graph *graph, hc_cone *cone, hc_map *seen, hc_id id)
{
    if (!id || hc_map_get(seen, &id, sizeof id)) return;
    hc_map_put(graph->arena, seen, &id, sizeof id, 1);
    HC_PUSH(graph->arena, *cone, (hc_member){.id = id});
}

hc_cone hc_cone_of(const hc_graph *graph, const hc_edge *roots, int count)
{
    hc_cone cone = {0};
    hc_map seen = {0};
    for (int r = 0; r < count; r++) admit(graph, &cone, &seen, roots[r].node);
    for (int m = 0; m < cone.count; m++)
        for (int k = 0; k < HC_MAX_OPERANDS; k++)
            admit(graph, &cone, &seen, hc_cone_node(graph, &cone, m)->args[k].node);

    if (cone.count) qsort(cone.items, cone.count, sizeof *cone.items, by_id);
    for (int m = 0; m < cone.count; m++)
        for (int k = 0; k < HC_MAX_OPERANDS; k++)
            cone.items[m].args[k] =
                hc_cone_find(&cone, hc_cone_node(graph, &cone, m)->args[k].node);
    return cone;
}

static hc_edge *values_at(const hc_graph *graph, const hc_edge_places *places)
{
    hc_edge *values = HC_NEW(graph->arena, hc_edge, places->count);
    for (int k = 0; k < places->count; k++) values[k] = *places->items[k];
    return values;
}

hc_cone hc_cone_at(const hc_graph *graph, const hc_edge_places *roots)
{
    return hc_cone_of(graph, values_at(graph, roots), roots->count);
}

void hc_rewrite(hc_graph *graph, hc_edge *roots, int count, hc_rewriter *rewriter, void *context)
{
    const hc_cone cone = hc_cone_of(graph, roots, count);
    hc_edge *images = HC_NEW(graph->arena, hc_edge, cone.count);
    for (int m = 0; m < cone.count; m++) {
        const hc_member *member = &cone.items[m];
        hc_node node = *hc_cone_node(graph, &cone, m);
        for (int k = 0; k < HC_MAX_OPERANDS; k++)
            if (member->args[k] >= 0)
                node.args[k] = hc_shifted(graph, images[member->args[k]], node.args[k].shift);
        images[m] = rewriter(graph, member->id, node, context);
    }
    for (int r = 0; r < count; r++)
        if (roots[r].node)
            roots[r] =
                hc_shifted(graph, images[hc_cone_find(&cone, roots[r].node)], roots[r].shift);
}

void hc_rewrite_at(hc_graph *graph, const hc_edge_places *roots, hc_rewriter *rewriter,
                   void *context)
{
    hc_edge *values = values_at(graph, roots);
    hc_rewrite(graph, values, roots->count, rewriter, context);
    for (int k = 0; k < roots->count; k++) *roots->items[k] = values[k];
}

// Replaces `edge` by its flat form, unless that has yet to be made.
static bool take_flat(const hc_graph *graph, const hc_map *done, hc_edge *edge)
{
    const hc_node *node = hc_node_of(graph, *edge);
    if (node->op < HC_OP_STORE || hc_is_uniform(node)) return true;
    const hc_id id = hc_map_get(done, edge, sizeof *edge);
    if (id) *edge = hc_edge_to(id);
    return id != 0;
}

// Makes the flat form of the last pending value, or else adds an operand that must come first.
static void flatten_last(hc_graph *graph, hc_map *done, hc_edges *pending)
{
    const hc_edge edge = pending->items[pending->count - 1];
    hc_node node = *hc_node_of(graph, edge);
    for (int k = 0; k < HC_MAX_OPERANDS; k++) {
        node.args[k] = hc_shifted(graph, node.args[k], edge.shift);
        if (take_flat(graph, done, &node.args[k])) continue;
        HC_PUSH(graph->arena, *pending, node.args[k]);
        return;
    }
    hc_map_put(graph->arena, done, &edge, sizeof edge, hc_make(graph, node).node);
    pending->count--;
}

// Without recursion, since a chain of operations can be as long as the model.
bool hc_flatten(hc_graph *graph, hc_edge *roots, int count, int budget)
{
    hc_map done = {0};
    hc_edges pending = {0};
    for (int r = 0; r < count; r++)
        while (!take_flat(graph, &done, &roots[r])) {
            if (!pending.count) HC_PUSH(graph->arena, pending, roots[r]);
            flatten_last(graph, &done, &pending);
            if (done.count >= budget) return false;
        }
    return true;
}

static void gather_operands(const hc_member *member, const double *values, double *args)
{
    for (int k = 0; k < HC_MAX_OPERANDS; k++)
        args[k] = member->args[k] < 0 ? 0 : values[member->args[k]];
}

void hc_evaluate(const hc_graph *graph, const hc_cone *cone, hc_moment moment, double *values)
{
    for (int m = 0; m < cone->count; m++) {
        const hc_node *node = hc_cone_node(graph, cone, m);
        double args[HC_MAX_OPERANDS];
        if (!hc_is_uniform(node)) continue;
        if (hc_is_known(node)) {
            values[m] = node->value;
        } else if (node->op == HC_OP_SCALAR) {
            values[m] = moment.registers[node->slot];
        } else if (node->op == HC_OP_STEP) {
            values[m] = (double)(moment.step + node->slot);
        } else if (node->op == HC_OP_TIME) {
            values[m] = hc_time_at(moment, node->slot);
        } else {
            gather_operands(&cone->items[m], values, args);
            values[m] = hc_node_apply(graph, node, args);
        }
    }
}

double hc_evaluate_at(const hc_graph *graph, const hc_cone *cone, const int64_t cell[HC_AXES],
                      const int64_t period[HC_AXES], double *values)
{
    for (int m = 0; m < cone->count; m++) {
        const hc_node *node = hc_cone_node(graph, cone, m);
        double args[HC_MAX_OPERANDS];
        if (!node->axes || node->op == HC_OP_INDEX) continue;
        gather_operands(&cone->items[m], values, args);
        for (int k = 0; k < HC_MAX_OPERANDS; k++) {
            const hc_node *arg = hc_node_of(graph, node->args[k]);
            if (arg->op != HC_OP_INDEX) continue;
            const int64_t there = cell[arg->slot] + node->args[k].shift[arg->slot];
            args[k] = (double)(period[arg->slot] > 0 ? hc_wrap(there, period[arg->slot]) : there);
        }
        values[m] = hc_node_apply(graph, node, args);
    }
    return values[cone->count - 1];
}
