// A pass: everything computed in one trip through memory, however many steps that spans.
#pragma once

#include "plan/plan.h"

/// Where the value of a reduction comes from, and the register that it goes to.
typedef struct {
    int slot;
    bool is_sum;
    int total;
    int magnitude; ///< for a quick sum, the total that bounds its error; else -1
} hc_reading;

/// Samples that are interpolated as soon as the pass is done, into a register for each point.
typedef struct {
    int set, first_slot;
} hc_picking;

typedef struct {
    hc_edge leaf;
    int array;
    hc_reach reach;
    const char *name; ///< of the field that the array holds in this pass, or NULL
} hc_input;

typedef struct {
    hc_edges sinks; ///< stores, then reductions; the `state` of those is their slot of totals
    int stores;
    HC_LIST(hc_reading) readings;
    /// The sinks of the sampler. A positive `state` is a record's; otherwise it is the complement
    /// of a picking.
    hc_edges samples;
    HC_LIST(hc_picking) pickings;
    int waves;
    bool repeats; ///< it runs on every step, so its speed matters more than its compilation

    // Filled by hc_pass_measure().
    hc_cone cone;
    HC_LIST(hc_input) inputs;
    HC_LIST(hc_input) places; ///< its tests for walls, zones and sources that do not move
    int size;                 ///< per-cell operations
    int arguments;            ///< of its kernel, at most
    int reach[HC_AXES];       ///< how far from a cell it looks

    int *donors;   ///< for each store, an array whose memory it may take over, or -1
    bool *is_rims; ///< for each store, whether the interior may leave it out; NULL if none
} hc_pass;

/// All stores must be added before any reduction.
void hc_pass_add_store(const hc_plan *plan, hc_pass *pass, int array, hc_edge value,
                       const char *name);

/// A `quick` sum is added in any order, and gives only bounds on its value.
void hc_pass_add_reduction(const hc_plan *plan, hc_pass *pass, hc_op op, hc_edge term, int slot,
                           bool quick);

/// `first_slot` is -1 for a record.
void hc_pass_add_sample(const hc_plan *plan, hc_pass *pass, hc_node sink, int first_slot);

void hc_pass_measure(const hc_plan *plan, hc_pass *pass);

/// Lets stores overwrite inputs that are not `live_after` the pass, where that is safe.
void hc_pass_find_donors(const hc_plan *plan, hc_pass *pass, const bool *live_after);

static inline bool hc_pass_overwrites(const hc_pass *pass, int array)
{
    for (int s = 0; s < pass->stores; s++)
        if (pass->donors[s] == array) return true;
    return false;
}

static inline int hc_pass_totals(const hc_pass *pass) { return pass->sinks.count - pass->stores; }

/// Whether a node's value, or a sink's terms, are in the fields' precision.
static inline bool hc_holds_reals(const hc_graph *graph, const hc_node *node)
{
    return hc_is_sink(node->op) ? hc_node_of(graph, node->args[0])->real : node->real;
}

/// Whether it has one for each side of a mesh's cells.
static inline bool hc_holds_sides(const hc_graph *graph, const hc_node *node)
{
    return hc_is_per_side(hc_is_sink(node->op) ? hc_node_of(graph, node->args[0]) : node);
}

static inline bool hc_is_side_array(const hc_node *node)
{
    return (node->op == HC_OP_LOAD || node->op == HC_OP_GEOMETRY) && hc_is_per_side(node);
}

/// Whether a kernel computes it in f64, even in an f32 model.
static inline bool hc_is_wide(const hc_graph *graph, const hc_node *node)
{
    return node->op >= HC_OP_STORE && !hc_is_uniform(node) &&
           (node->op == HC_OP_NARROW || !hc_holds_reals(graph, node));
}

static inline bool hc_is_zone_leaf(const hc_node *node)
{
    return (node->op == HC_OP_LINE || node->op == HC_OP_LOAD) && node->traits & HC_ZONE;
}

/// Whether this tests for a wall, a zone, or a source that does not move.
static inline bool hc_is_fixed_place(const hc_node *node)
{
    return (node->op == HC_OP_AT && !(node->traits & HC_LATE)) || node->op == HC_OP_FIND ||
           hc_is_zone_leaf(node);
}

/// Whether the interior variant replaces this node by its last operand.
static inline bool hc_folds_away(const hc_graph *graph, const hc_node *node)
{
    return node->op == HC_OP_SELECT && hc_is_fixed_place(hc_node_of(graph, node->args[0]));
}

/// Whether a rim that is compiled for one axis does so, if the place tests another.
static inline bool hc_folds_by_axis(const hc_graph *graph, const hc_node *node)
{
    return hc_folds_away(graph, node) && hc_node_of(graph, node->args[0])->op != HC_OP_FIND;
}

/// For each member of a cone whose roots are sinks, the cells around a tile at which it is needed.
hc_reach *hc_reaches_of(const hc_graph *graph, const hc_cone *cone);

/// For each member of a cone, how many sweeps over a mesh's sides must come before it.
int *hc_count_sweeps(const hc_graph *graph, const hc_cone *cone);

void hc_reach_include(hc_reach *reach, const hc_reach *other);

static inline int hc_reach_along(const hc_reach *reach, int axis)
{
    return (int)hc_greater(reach->cells[axis][0], reach->cells[axis][1]);
}

static inline bool hc_reach_is_none(const hc_reach *reach)
{
    return !hc_reach_along(reach, 0) && !hc_reach_along(reach, 1) && !hc_reach_along(reach, 2);
}
