// A pass: everything computed in one trip through memory, however many steps that spans.
//
// It reads one copy of each changing field and writes the other, so it can be taken back.
#pragma once

#include "plan/plan.h"

/// Where the value of a reduction comes from.
typedef struct {
    hc_id reduction;
    int total;     ///< the slot that holds it
    int magnitude; ///< for a quick sum, the slot that bounds its error; else -1
} hc_reading;

typedef struct {
    hc_edge condition;
    int after; ///< steps into the pass
    int64_t period;
} hc_stop_test;

typedef struct {
    int steps;
    bool observed; ///< its end gives the monitors, the fields' largest values and exact stops

    hc_edges sinks; ///< stores, then reductions; the `state` of those is their slot of totals
    int stores;
    int size;           ///< per-cell operations
    int reach[HC_AXES]; ///< how far from a cell it looks

    // What the host works out afterwards.
    hc_edges monitors; ///< no node for those that have no value
    hc_edges peaks;    ///< the largest magnitude of each field, where it is checked
    HC_LIST(hc_stop_test) stops;
    HC_LIST(hc_reading) readings;
    hc_cone results;
} hc_pass;

/// `steps` steps, which may be none if the pass is observed.
hc_pass hc_pass_of_steps(const hc_plan *plan, int steps, bool observed);

/// Fills one array.
hc_pass hc_pass_storing(const hc_plan *plan, int array, hc_edge value);

static inline int hc_pass_totals(const hc_pass *pass) { return pass->sinks.count - pass->stores; }

/// Cells beyond a tile at which a value is needed, on the low and high side of each axis.
typedef struct {
    int cells[HC_AXES][2];
} hc_extent;

/// The extent of each member of a cone whose roots are sinks.
hc_extent *hc_extents_of(const hc_graph *graph, const hc_cone *cone);

void hc_extent_include(hc_extent *extent, const hc_extent *other);
