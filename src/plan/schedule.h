// Marching: the order in which a pass computes its values.
//
// A tile is swept along the grid's last axis, a plane at a time (in 2D, a plane is one row). In
// iteration z, a value with lag L is computed on plane z - L, so that the planes that it reads are
// ready. Values that are read only in place share a loop and are never stored; the others keep
// their last few planes in a window.
#pragma once

#include "plan/pass.h"

typedef enum {
    HC_MARCH_CPU, ///< windows in cache; arrays are read in place
    HC_MARCH_GPU, ///< windows in registers, those of arrays too
    HC_FLAT_GPU,  ///< no windows: shifted values are recomputed, by hc_flatten()
    HC_PATCH_GPU, ///< a 2D tile is in registers; each loop covers all of it, whatever its lag
    HC_FLAT_MESH, ///< no windows, and loops over sides; see sweep.c
} hc_driver;

/// What the schedule adds to a node.
typedef struct {
    hc_reach reach;
    int lag;
    int loop;      ///< -1 for leaves
    int window;    ///< planes kept, or 0
    int last_loop; ///< that writes or reads its window
    int uses;
    unsigned idle_near; ///< a bit for each axis whose own rim has no need of it
    /// It is computed well before its reader, to free its operands or for a later loop.
    bool hoisted;
} hc_stage;

/// A row that a loop reads, of an array or of a window.
typedef struct {
    int stage;
    int dy, dz;      ///< across and along
    int left, right; ///< the largest shifts in x
    bool slides;     ///< a CPU reads each vector of it once, and shifts them in registers
} hc_tap;

typedef HC_LIST(hc_tap) hc_taps;

/// The tap of the same row, or NULL.
hc_tap *hc_find_tap(const hc_taps *taps, hc_tap row);

/// Adds `tap`, or widens that one.
void hc_include_tap(hc_arena *arena, hc_taps *taps, hc_tap tap);

typedef HC_LIST(int) hc_positions;

typedef struct {
    int lag;
    bool wide; ///< it does f64 arithmetic in an f32 model, and must not flush subnormals
    hc_reach reach;
    hc_positions members;
    int gathering; ///< in a long loop, how many of them come first and do all reading of neighbours
    hc_taps taps;
} hc_loop;

/// A plane of a GPU's window whose outer rows other warps read, through shared memory.
typedef struct {
    int stage, age;
    int loop; ///< before which a patch publishes it; a march does so as an iteration begins
    int below, above;
} hc_seam;

/// A kernel's arguments after its frame, in their order.
enum {
    HC_ARG_INPUT,
    HC_ARG_OUTPUT,
    HC_ARG_SAMPLES,
    HC_ARG_LINE, ///< or a mesh's geometry
    HC_ARG_F64,
    HC_ARG_REAL,
    HC_ARG_INDEX,
    HC_ARG_KINDS
};

typedef struct {
    hc_driver driver;
    hc_cone cone;
    hc_stage *stages; ///< one for each member of the cone
    HC_LIST(hc_loop) loops;
    HC_LIST(hc_seam) seams;
    hc_reach reach;  ///< of all stages
    int first, last; ///< iterations run from the tile's z0 + first to before its z1 + last
    int overhang;    ///< the margin that a strip from wall to wall needs, at most; see overhang.h
    hc_positions args[HC_ARG_KINDS];
} hc_schedule;

hc_schedule hc_schedule_of(const hc_plan *plan, const hc_edges *sinks, hc_driver driver);

/// Reorders a long loop so that few values are alive at once.
void hc_order_loop(const hc_graph *graph, hc_schedule *schedule, int position);

static inline bool hc_loads_into_registers(const hc_schedule *schedule)
{
    return schedule->driver == HC_MARCH_GPU || schedule->driver == HC_PATCH_GPU;
}

/// Most tiles of a rim that is compiled by axis lie near only one, such as x.
static inline bool hc_is_mostly_idle(const hc_schedule *schedule, int member)
{
    return schedule->stages[member].idle_near & 1;
}

/// How many rows away the tap is, within a plane of a window.
static inline int hc_tap_rows(const hc_schedule *schedule, const hc_tap *tap)
{
    return schedule->driver == HC_PATCH_GPU ? tap->dz : tap->dy;
}

/// How many iterations ago the tap's plane was computed.
static inline int hc_tap_age(const hc_schedule *schedule, const hc_loop *loop, const hc_tap *tap)
{
    if (schedule->driver == HC_PATCH_GPU) return 0;
    return loop->lag - tap->dz - schedule->stages[tap->stage].lag;
}

/// Whether a loop reads this operand through a tap.
bool hc_is_tapped(const hc_graph *graph, const hc_schedule *schedule, int loop, int operand);

/// The size of a node's value, or of a sink's terms.
static inline int hc_value_bytes(const hc_plan *plan, const hc_node *node)
{
    return hc_holds_reals(plan->graph, node) ? (int)plan->model->precision : (int)sizeof(double);
}
