// Walking, rewriting and evaluating the part of a graph that some roots depend on.
#pragma once

#include "lang/graph.h"

typedef HC_LIST(hc_edge) hc_edges;

typedef struct {
    hc_id id;
    int args[HC_MAX_OPERANDS]; ///< positions in the cone, or -1
} hc_member;

/// Roots and all that they depend on, operands first.
typedef HC_LIST(hc_member) hc_cone;

hc_cone hc_cone_of(const hc_graph *graph, const hc_edge *roots, int count);

/// The position of a member, or -1.
int hc_cone_find(const hc_cone *cone, hc_id id);

static inline const hc_node *hc_cone_node(const hc_graph *graph, const hc_cone *cone, int position)
{
    return &graph->nodes.items[cone->items[position].id];
}

/// Given node `id` with its operands already rewritten, returns what takes its place.
typedef hc_edge hc_rewriter(hc_graph *graph, hc_id id, hc_node node, void *context);

/// Replaces each root by its image.
void hc_rewrite(hc_graph *graph, hc_edge *roots, int count, hc_rewriter *rewriter, void *context);

/// The same values with every shift pushed down to the leaves, by recomputing what was shifted.
void hc_flatten(hc_graph *graph, hc_edge *roots, int count);

/// The time axis: where a run stands.
typedef struct {
    int64_t step;
    double dt;
} hc_moment;

static inline double hc_time_at(hc_moment moment, int64_t ahead)
{
    return (double)(moment.step + ahead) * moment.dt;
}

/// Sets `values[position]` for each uniform member. Those of sinks are the caller's to give.
void hc_evaluate(const hc_graph *graph, const hc_cone *cone, hc_moment moment, double *values);

/// The value of a flattened expression of coordinates where the index along the one axis that it
/// depends on is `index`. A positive `period` wraps shifted indices. `values` is work space that
/// hc_evaluate() has filled.
double hc_evaluate_along(const hc_graph *graph, const hc_cone *cone, int64_t index, int64_t period,
                         double *values);
