// The boundary rules of `field d like u`: those of a difference between two values of `u`, which is
// what an iterative solver works on. They are the part of u's rules that is linear in u.
#include "lang/lower.h"

typedef struct {
    hc_lowering *l;
    const hc_likeness *declared;
    const hc_rule *rule;
} linearisation;

static _Noreturn void refuse(const linearisation *how)
{
    HC_ERROR(how->l, how->rule->place,
             "'%s' is declared like this field, but this rule is not linear in it",
             how->l->variables.items[how->declared->first].name);
}

// No node stands for zero, here and below.
static hc_edge linear_view(const linearisation *how, hc_node view)
{
    const hc_variable *variables = how->l->variables.items;
    if (variables[view.slot].in_rule) refuse(how);
    for (int k = how->declared->first; k < how->declared->first + how->declared->count; k++) {
        if (variables[k].like != view.slot) continue;
        view.slot = k;
        view.traits |= HC_CHANGING;
        return hc_make(how->l->graph, view);
    }
    return (hc_edge){0};
}

static hc_edge signed_sum(hc_graph *graph, hc_edge a, hc_edge b, int minus)
{
    if (a.node && minus & HC_MINUS_PRODUCT) a = HC_MAKE(graph, HC_OP_NEGATE, a);
    if (b.node && minus & HC_MINUS_ADDEND) b = HC_MAKE(graph, HC_OP_NEGATE, b);
    return a.node && b.node ? HC_MAKE(graph, HC_OP_ADD, a, b) : a.node ? a : b;
}

static hc_edge fused_sum(hc_graph *graph, hc_edge product, hc_edge addend, int minus)
{
    if (!product.node || !addend.node) return signed_sum(graph, product, addend, minus);
    const hc_edge *factors = hc_node_of(graph, product)->args;
    return hc_make(graph, (hc_node){HC_OP_FMA, minus, .args = {factors[0], factors[1], addend}});
}

static hc_edge product(const linearisation *how, const hc_node *node, const hc_edge *parts)
{
    if (parts[0].node && parts[1].node) refuse(how);
    if (!parts[0].node && !parts[1].node) return (hc_edge){0};
    return HC_MAKE(how->l->graph, HC_OP_MULTIPLY, parts[0].node ? parts[0] : node->args[0],
                   parts[1].node ? parts[1] : node->args[1]);
}

// `parts` are the linear parts of its operands.
static hc_edge linear_part(const linearisation *how, hc_node node, const hc_edge *parts)
{
    hc_graph *g = how->l->graph;
    if (node.op == HC_OP_VIEW) return linear_view(how, node);
    if (!parts[0].node && !parts[1].node && !parts[2].node) return (hc_edge){0};
    const hc_edge zero = hc_narrowed(g, hc_constant(g, 0));
    switch (node.op) {
    case HC_OP_NEGATE: return HC_MAKE(g, HC_OP_NEGATE, parts[0]);
    case HC_OP_ADD: return signed_sum(g, parts[0], parts[1], 0);
    case HC_OP_SUBTRACT: return signed_sum(g, parts[0], parts[1], HC_MINUS_ADDEND);
    case HC_OP_MULTIPLY: return product(how, &node, parts);
    case HC_OP_FMA: return fused_sum(g, product(how, &node, parts), parts[2], node.slot);
    case HC_OP_DIVIDE:
        if (parts[1].node) break;
        return HC_MAKE(g, HC_OP_DIVIDE, parts[0], node.args[1]);
    case HC_OP_SELECT:
        if (parts[0].node) break;
        return HC_MAKE(g, HC_OP_SELECT, node.args[0], parts[1].node ? parts[1] : zero,
                       parts[2].node ? parts[2] : zero);
    default: break;
    }
    refuse(how);
}

static hc_rule linearised(hc_lowering *l, const hc_likeness *declared, hc_rule rule)
{
    if (!rule.value.node) return rule;
    hc_graph *graph = l->graph;
    const linearisation how = {l, declared, &rule};
    const hc_cone cone = hc_cone_of(graph, &rule.value, 1);
    hc_edge *images = HC_NEW(l->arena, hc_edge, cone.count);
    for (int m = 0; m < cone.count; m++) {
        const hc_node node = *hc_cone_node(graph, &cone, m);
        hc_edge parts[HC_MAX_OPERANDS] = {0};
        for (int k = 0; k < HC_MAX_OPERANDS; k++)
            if (node.args[k].node)
                parts[k] = hc_shifted(graph, images[cone.items[m].args[k]], node.args[k].shift);
        images[m] = linear_part(&how, node, parts);
    }
    const hc_edge image = images[cone.count - 1];
    rule.value = image.node ? hc_shifted(graph, image, rule.value.shift) : hc_constant(graph, 0);
    return rule;
}

static const hc_field *walls_for(hc_lowering *l, const hc_likeness *declared, const hc_field *model)
{
    hc_field *field = HC_NEW(l->arena, hc_field, 1);
    *field = *model;
    for (int side = 0; side < 2 * HC_AXES; side++)
        field->rules[side / 2][side % 2] =
            linearised(l, declared, model->rules[side / 2][side % 2]);
    if (!model->wall_rules) return field;
    field->wall_rules = HC_NEW(l->arena, hc_rule, l->model->mesh->label_count);
    for (int label = 0; label < l->model->mesh->label_count; label++)
        field->wall_rules[label] = linearised(l, declared, model->wall_rules[label]);
    return field;
}

void hc_lend_rules(hc_lowering *l)
{
    for (int n = 0; n < l->likenesses.count; n++) {
        const hc_likeness *declared = &l->likenesses.items[n];
        for (int k = 0; k < declared->count; k++) {
            hc_variable *variable = &l->variables.items[declared->first + k];
            if (!variable->like) continue;
            const int slot = l->variables.items[variable->like].slot;
            variable->walls = walls_for(l, declared, &l->model->fields.items[slot]);
        }
    }
}
