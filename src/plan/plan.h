// How a model will run on some machine: what is tabulated, how many steps a pass takes, and how
// deep the ghost layers must therefore be.
#pragma once

#include "lang/model.h"

enum {
    HC_MAX_FUSE = 64,
    HC_MAX_PASS_NODES = 20000, ///< beyond this, compilers take minutes
};

/// The machine, as far as the cost model cares. It must be the same on every rank.
typedef struct {
    bool gpu;
    int units; ///< threads, or multiprocessors
    int vector_bytes;
    int64_t cache_bytes;
    double bandwidth, clock; ///< of a GPU
    int f64_ratio;
    int64_t block[2];    ///< the size of the largest block
    double pass_seconds; ///< what a pass costs however small: launches and messages
} hc_target;

/// Arrays are numbered: the fields, then the tables, then one for whichever output is wanted.
typedef struct {
    hc_model *model;
    hc_graph *graph;
    hc_target target;
    hc_edges tables; ///< steady expressions of coordinates, worked out once into arrays
    hc_edges lines;  ///< the same, where they depend on only one of several axes
    bool watches;    ///< stops are tested so often that passes must look for them as they go
    int fuse;
    int ghosts[HC_AXES];
} hc_plan;

/// `fuse` is 0 to let the cost model choose. Rewrites the model to read its tables. Raises.
hc_plan *hc_plan_create(hc_model *model, const hc_target *target, int fuse);

static inline int hc_plan_table_array(const hc_plan *plan, int table)
{
    return plan->model->fields.count + table;
}

static inline int hc_plan_output_array(const hc_plan *plan)
{
    return hc_plan_table_array(plan, plan->tables.count);
}

/// The bytes that one step per pass would read and write for each cell.
int64_t hc_plan_bytes_per_update(const hc_plan *plan);
