// Walking, rewriting and evaluating the part of a graph that some roots depend on.
#pragma once

#include "lang/graph.h"

typedef HC_LIST(hc_edge) hc_edges;

typedef HC_LIST(hc_edge *) hc_edge_places;

static inline bool hc_is_shifted(hc_edge edge)
{
    return edge.shift[0] || edge.shift[1] || edge.shift[2];
}

static inline bool hc_any_per_side(const hc_graph *graph, const hc_edges *values)
{
    for (int k = 0; k < values->count; k++)
        if (hc_is_per_side(hc_node_of(graph, values->items[k]))) return true;
    return false;
}

typedef struct {
    hc_id id;
    int args[HC_MAX_OPERANDS]; ///< positions in the cone, or -1
} hc_member;

/// Roots and all that they depend on, operands first.
typedef HC_LIST(hc_member) hc_cone;

hc_cone hc_cone_of(const hc_graph *graph, const hc_edge *roots, int count);
hc_cone hc_cone_at(const hc_graph *graph, const hc_edge_places *roots);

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
void hc_rewrite_at(hc_graph *graph, const hc_edge_places *roots, hc_rewriter *rewriter,
                   void *context);

/// The same values with every shift pushed down to the leaves, by recomputing what was shifted.
/// Gives up, and returns false, if that takes `budget` operations or more.
bool hc_flatten(hc_graph *graph, hc_edge *roots, int count, int budget);

/// Where a run stands. Time is counted from the last change of `dt`, so that it gathers no
/// rounding.
typedef struct {
    int64_t step;
    int64_t since_step;
    double since_time, dt;
    const double *registers;
} hc_moment;

static inline double hc_time_at(hc_moment moment, int64_t ahead)
{
    return moment.since_time + (double)(moment.step + ahead - moment.since_step) * moment.dt;
}

/// Sets `values[position]` for each uniform member. Those of sinks are the caller's to give.
void hc_evaluate(const hc_graph *graph, const hc_cone *cone, hc_moment moment, double *values);

/// The value at `cell` of a flattened expression of coordinates. A positive `period` wraps shifted
/// indices along its axis. `values` is work space that hc_evaluate() has filled.
double hc_evaluate_at(const hc_graph *graph, const hc_cone *cone, const int64_t cell[HC_AXES],
                      const int64_t period[HC_AXES], double *values);
