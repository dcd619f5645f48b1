#include "lang/graph.h"

#include <string.h>

#include "base/kernel_functions.h"

void hc_graph_init(hc_graph *graph, hc_arena *arena)
{
    *graph = (hc_graph){.arena = arena, .node_limit = HC_MAX_NODES};
    HC_PUSH(arena, graph->nodes, (hc_node){0});
}

const double *hc_data_values(const hc_graph *graph, int data)
{
    if (graph->data_source->load(graph->data.items[data], graph->arena->err))
        hc_escape(graph->arena);
    return graph->data.items[data]->values;
}

static void derive(const hc_graph *graph, hc_node *node)
{
    double values[HC_MAX_OPERANDS];
    node->axes = node->traits = 0;
    node->real = node->op == HC_OP_NARROW;
    for (int k = 0; k < HC_MAX_OPERANDS; k++) {
        const hc_node *arg = hc_node_of(graph, node->args[k]);
        node->axes |= node->op == HC_OP_AT && node->args[k].node ? 1U << k : arg->axes;
        node->traits |= arg->traits;
        node->real |= arg->real;
        values[k] = arg->value;
    }
    if (node->op == HC_OP_VERSION) {
        node->axes |= graph->axes;
        node->real = true;
    }
    if (node->op == HC_OP_WIDEN || node->op == HC_OP_FIND) {
        node->axes |= graph->axes;
        node->real = false;
    }
    if (node->op == HC_OP_FIND) node->traits |= HC_LATE | HC_CHANGING; // so it is never tabulated
    if (node->op == HC_OP_SUBSCRIPT || node->op == HC_OP_LOOKUP) node->traits |= HC_TUNABLE;
    if (node->op == HC_OP_FACES) node->axes = HC_PER_CELL;
    if (node->op == HC_OP_ACROSS || node->op == HC_OP_SPREAD)
        node->axes = HC_PER_CELL | HC_PER_SIDE;
    if (hc_is_sink(node->op)) {
        node->axes = 0;
        node->real = false;
        node->traits |= HC_LATE | HC_REDUCED;
    }
    if (!hc_is_known(node)) return;
    if (node->op == HC_OP_LOOKUP) hc_data_values(graph, node->slot);
    node->value = hc_node_apply(graph, node, values);
}

hc_edge hc_make(hc_graph *graph, hc_node node)
{
    if (node.args[0].node || node.args[1].node || node.args[2].node) {
        derive(graph, &node);
        if (hc_is_known(&node) && !node.traits)
            node = (hc_node){.op = HC_OP_CONSTANT, .value = node.value};
    }

    // A constant is known by its bits, which take the place of the operands.
    unsigned char key[offsetof(hc_node, axes)];
    memcpy(key, &node, sizeof key);
    if (node.op == HC_OP_CONSTANT)
        memcpy(key + offsetof(hc_node, args), &node.value, sizeof node.value);

    hc_id id = hc_map_get(&graph->known, key, sizeof key);
    if (id) return hc_edge_to(id);
    if (graph->nodes.count > graph->node_limit)
        hc_refuse(graph, graph->place, "the model expands to more than %d operations",
                  graph->node_limit);
    if (!node.place.source) node.place = graph->caller.source ? graph->caller : graph->place;
    const bool in_trial = graph->arena->in_trial;
    graph->arena->in_trial = false; // nodes outlive any trial
    id = HC_PUSH(graph->arena, graph->nodes, node);
    hc_map_put(graph->arena, &graph->known, key, sizeof key, id);
    if (hc_is_known(&node) && node.traits & HC_TUNABLE) HC_PUSH(graph->arena, graph->tunable, id);
    graph->arena->in_trial = in_trial;
    return hc_edge_to(id);
}

hc_edge hc_constant(hc_graph *graph, double value)
{
    return hc_make(graph, (hc_node){.op = HC_OP_CONSTANT, .value = value});
}

hc_edge hc_shifted(const hc_graph *graph, hc_edge edge, const int shift[HC_AXES])
{
    for (int axis = 0; axis < HC_AXES; axis++)
        if (hc_node_of(graph, edge)->axes & 1U << axis) edge.shift[axis] += shift[axis];
    return edge;
}

hc_edge hc_on_sides(hc_graph *graph, hc_edge value)
{
    return hc_is_per_side(hc_node_of(graph, value)) ? value : HC_MAKE(graph, HC_OP_SPREAD, value);
}

hc_edge hc_stored_across(hc_graph *graph, hc_edge value)
{
    return HC_MAKE(graph, HC_OP_ACROSS, {value.node, .shift = {1}});
}

void hc_name(hc_graph *graph, hc_edge edge, const char *name)
{
    hc_node *node = &graph->nodes.items[edge.node];
    if (!node->name) node->name = name;
}

// clang-format off
#define TEXT(NAME, text) [HC_OP_##NAME] = #text,
#define OPERATOR(NAME, text) case HC_OP_##NAME: return a text b;
#define UNARY(NAME, text) case HC_OP_##NAME: return hc_##text##_f64(a);
#define BINARY(NAME, text) case HC_OP_##NAME: return hc_##text##_f64(a, b);
// clang-format on

const char *hc_op_text(hc_op op)
{
    static const char *const texts[] = {[HC_OP_SUBSCRIPT] = "subscript",
                                        HC_OPERATORS(TEXT) HC_UNARY_FUNCTIONS(TEXT)
                                            HC_BINARY_FUNCTIONS(TEXT)};
    return texts[op];
}

double hc_op_apply(hc_op op, const double args[HC_MAX_OPERANDS])
{
    const double a = args[0], b = args[1];
    switch (op) {
        HC_OPERATORS(OPERATOR)
        HC_UNARY_FUNCTIONS(UNARY)
        HC_BINARY_FUNCTIONS(BINARY)
    case HC_OP_SUBSCRIPT: return hc_subscript_f64(a, b);
    case HC_OP_NEGATE: return -a;
    case HC_OP_SELECT: return a != 0 ? b : args[2];
    default: return a; // HC_OP_NARROW: whoever stores the value rounds it
    }
}

double hc_node_apply(const hc_graph *graph, const hc_node *node, const double args[HC_MAX_OPERANDS])
{
    if (node->op != HC_OP_LOOKUP) return hc_op_apply(node->op, args);
    return graph->data.items[node->slot]->values[(int64_t)args[0]];
}
