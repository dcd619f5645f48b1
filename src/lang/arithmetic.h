// The language's arithmetic: where values are rounded, when a division is a multiplication, and
// what is fused. Each choice follows from the operands alone, which is what keeps the bits the same
// under every schedule.
#pragma once

#include "lang/graph.h"

/// The value in the fields' precision.
hc_edge hc_narrowed(hc_graph *graph, hc_edge value);

/// An operation in the fields' precision if any operand is, and otherwise in f64.
hc_edge hc_apply(hc_graph *graph, hc_op op, const hc_edge args[HC_MAX_OPERANDS]);

#define HC_APPLY(graph, op, ...) hc_apply(graph, op, (hc_edge[HC_MAX_OPERANDS]){__VA_ARGS__})

/// 1 where the value is not zero, else 0.
hc_edge hc_truth(hc_graph *graph, hc_edge value);

hc_edge hc_divide(hc_graph *graph, hc_edge a, hc_edge b);
hc_edge hc_power(hc_graph *graph, hc_edge base, hc_edge exponent);

/// The least of `term` over all cells. Only the greatest is a reduction of its own.
hc_edge hc_least(hc_graph *graph, hc_edge term);

/// An operand of + or -.
typedef struct {
    hc_edge value;
    bool written_as_product;
} hc_term;

hc_edge hc_add(hc_graph *graph, hc_term a, hc_term b, bool subtract);

/// The same value in f64.
hc_edge hc_widened(hc_graph *graph, hc_edge value);
