#include "lang/arithmetic.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_UNROLLED_POWER = 64 };

hc_edge hc_narrowed(hc_graph *graph, hc_edge value)
{
    if (!value.node || hc_node_of(graph, value)->real) return value;
    // The shift stays outside, so that one table serves every shift of a coordinate expression.
    return hc_shifted(graph, HC_MAKE(graph, HC_OP_NARROW, hc_edge_to(value.node)), value.shift);
}

hc_edge hc_widened(hc_graph *graph, hc_edge value)
{
    return hc_node_of(graph, value)->real ? HC_MAKE(graph, HC_OP_WIDEN, value) : value;
}

hc_edge hc_apply(hc_graph *graph, hc_op op, const hc_edge args[HC_MAX_OPERANDS])
{
    bool real = false;
    for (int k = 0; k < HC_MAX_OPERANDS; k++) real |= hc_node_of(graph, args[k])->real;
    hc_node node = {.op = op};
    for (int k = 0; k < HC_MAX_OPERANDS; k++)
        node.args[k] = real ? hc_narrowed(graph, args[k]) : args[k];
    return hc_make(graph, node);
}

hc_edge hc_truth(hc_graph *graph, hc_edge value)
{
    if (hc_is_comparison(hc_node_of(graph, value)->op)) return value;
    return HC_APPLY(graph, HC_OP_UNEQUAL, value, hc_constant(graph, 0));
}

// Multiplying by the reciprocal of such a number gives the same bits as dividing by it.
static bool is_modest_power_of_two(const hc_node *node)
{
    int exponent;
    return node->op == HC_OP_CONSTANT && frexp(node->value, &exponent) == 0.5 && abs(exponent) < 64;
}

hc_edge hc_divide(hc_graph *graph, hc_edge a, hc_edge b)
{
    const hc_node *top = hc_node_of(graph, a), *bottom = hc_node_of(graph, b);
    const bool changing_cells =
        (top->real || bottom->real) && top->axes && top->traits & HC_CHANGING;
    const bool steady_divisor = !bottom->axes || !(bottom->traits & HC_CHANGING);
    if (!(changing_cells && steady_divisor) && !is_modest_power_of_two(bottom))
        return HC_APPLY(graph, HC_OP_DIVIDE, a, b);
    const hc_edge inverse =
        HC_APPLY(graph, HC_OP_DIVIDE, hc_constant(graph, 1), hc_edge_to(b.node));
    return HC_APPLY(graph, HC_OP_MULTIPLY, a, hc_shifted(graph, inverse, b.shift));
}

hc_edge hc_power(hc_graph *graph, hc_edge base, hc_edge exponent)
{
    const double k = hc_node_of(graph, exponent)->value;
    if (hc_node_of(graph, exponent)->op != HC_OP_CONSTANT || k != floor(k) ||
        fabs(k) > MAX_UNROLLED_POWER)
        return HC_APPLY(graph, HC_OP_POW, base, exponent);
    if (k == 0) {
        const hc_edge one = hc_constant(graph, 1);
        return hc_is_per_side(hc_node_of(graph, base)) ? hc_on_sides(graph, one) : one;
    }

    hc_edge result = base;
    for (int bit = ilogb(k) - 1; bit >= 0; bit--) {
        result = HC_APPLY(graph, HC_OP_MULTIPLY, result, result);
        if ((int)fabs(k) >> bit & 1) result = HC_APPLY(graph, HC_OP_MULTIPLY, result, base);
    }
    return k > 0 ? result : HC_APPLY(graph, HC_OP_DIVIDE, hc_constant(graph, 1), result);
}

// Puts the factors and the sign of `term` into `fma`, if it is a product that fuses.
static bool take_product(const hc_graph *graph, hc_term term, bool negative, hc_node *fma)
{
    if (!term.written_as_product) return false;
    const hc_node *node = hc_node_of(graph, term.value);
    for (; node->op == HC_OP_NEGATE; negative = !negative) node = hc_node_of(graph, node->args[0]);
    if (node->op != HC_OP_MULTIPLY || !node->real || !(node->traits & HC_CHANGING)) return false;
    memcpy(fma->args, node->args, sizeof fma->args);
    fma->slot = negative ? HC_MINUS_PRODUCT : 0;
    return true;
}

hc_edge hc_add(hc_graph *graph, hc_term a, hc_term b, bool subtract)
{
    hc_node fma = {.op = HC_OP_FMA};
    if (take_product(graph, b, subtract, &fma)) {
        fma.args[2] = hc_narrowed(graph, a.value);
    } else if (take_product(graph, a, false, &fma)) {
        fma.args[2] = hc_narrowed(graph, b.value);
        fma.slot |= subtract ? HC_MINUS_ADDEND : 0;
    } else {
        return HC_APPLY(graph, subtract ? HC_OP_SUBTRACT : HC_OP_ADD, a.value, b.value);
    }
    return hc_make(graph, fma);
}

hc_edge hc_least(hc_graph *graph, hc_edge term)
{
    return HC_MAKE(graph, HC_OP_NEGATE,
                   HC_MAKE(graph, HC_OP_GREATEST, HC_MAKE(graph, HC_OP_NEGATE, term)));
}
