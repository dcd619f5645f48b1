// How a model will run on some machine: what is tabulated, where steps are cut into passes or how
// many go into one, and how arrays must therefore be laid out.
#pragma once

#include "lang/model.h"
#include "plan/wish.h"

enum {
    HC_MAX_FUSE = 64,
    HC_MAX_PASS_NODES = 20000, ///< beyond this, compilers take minutes
    HC_VECTOR_BYTES = 64,      ///< tiles begin on a multiple of this
    HC_MAX_GPU_ARGS_BYTES = 4096,
    HC_ALL_WAVES = 1 << 20,
};

/// The machine, as far as the cost model cares. It must be the same on every rank.
typedef struct {
    bool gpu;
    int units; ///< threads, or multiprocessors
    int vector_bytes;
    int64_t cache_bytes;
    double bandwidth, clock; ///< of a GPU
    int f64_ratio, shared_bytes;
    int64_t block[HC_AXES]; ///< the size of the largest block
    int blocks;             ///< the most on one card
    double pass_seconds;    ///< what a pass costs however small: launches and messages
    hc_wish wish;           ///< for the interior of passes that repeat
} hc_target;

/// A tabulated condition that holds only near the walls; see zones.h.
typedef struct {
    hc_edge leaf, condition;
    hc_box quiet; ///< where it is false
} hc_zone;

typedef struct hc_plan {
    hc_model *model;
    hc_graph *graph;
    hc_target target;
    int along, across; ///< the axis that kernels march along, and the other one besides x

    hc_edges tables;    ///< steady expressions of coordinates, worked out once into arrays
    hc_edges lines;     ///< the same, where they do not depend on all axes
    int gathers;        ///< the first tables are elements of data, which the host fetches
    bool *is_for_start; ///< for each of those, whether the top-level statements alone read it
    /// The last tables, if any, are terms (terms.h). They lack the outer `reach` of their ghosts.
    struct {
        int count, reach[HC_AXES];
    } terms;
    struct hc_plan *without_terms; ///< a slower plan that takes less memory, or NULL
    hc_routine step;               ///< the model's, reading those tables
    HC_LIST(hc_zone) zones;
    bool *is_confined;  ///< for each field: steps keep it up only around its zone
    hc_routine tidying; ///< gives those fields their zeros everywhere else

    hc_records measured; ///< what passes compute for the step's records; the host does the rest

    /// The arrays and registers that follow the model's. A script's own come last.
    struct {
        int tables, output, spare;
    } arrays;
    struct {
        int monitors, peaks, stops, answer, spare;
    } registers;

    /// A wave is a set of assignments that read their neighbours only from earlier waves, such as
    /// a Runge-Kutta stage. This is how many of them a pass may hold.
    int waves;
    bool whole_steps; ///< a pass holds `fuse` steps, and the observation of the last
    bool watches;     ///< stops are tested so often that passes must look for them as they go
    bool dt_varies;
    int fuse;

    int ghosts[HC_AXES];
    int64_t strides[HC_AXES]; ///< of every array on every block
    int64_t block_planes;     ///< from one block of a card to the next, along the last axis
    int buffers[2];           ///< arrays of cells, and of sides, that are in use at once
    /// The bytes that passes of one step must read and write for each cell, and for each side.
    int64_t traffic[2];
} hc_plan;

/// `fuse` is 0 to let the cost model choose. Rewrites the model to read its tables. Raises.
hc_plan *hc_plan_create(hc_model *model, const hc_target *target, int fuse);

/// Chooses `fuse` again, from the depths well below what it is. Raises.
void hc_plan_fuse_fewer(hc_plan *plan);

/// Moves the elements of data that coordinates choose into tables, and what the step would work out
/// again and again from coordinates into tables and lines.
void hc_make_tables(hc_plan *plan);

/// Every value that the model's routines and observers hold.
hc_edge_places hc_all_values(const hc_plan *plan, bool with_start);

/// A mesh has many tables that share their work, so one job makes them all.
static inline int hc_tables_at_once(const hc_plan *plan)
{
    return plan->model->mesh ? plan->tables.count : 1;
}

static inline int hc_first_term(const hc_plan *plan)
{
    return plan->tables.count - plan->terms.count;
}

static inline int hc_vector_cells(const hc_plan *plan)
{
    return HC_VECTOR_BYTES / (int)plan->model->precision;
}
