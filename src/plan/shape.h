// The cost model: which tile shape runs a schedule fastest, and how long a pass then takes.
// No choice made here changes any result.
#pragma once

#include "base/box.h"
#include "plan/schedule.h"

enum {
    HC_WARP = 32,
    HC_SCHEDULERS = 4,   ///< of a multiprocessor; each issues an instruction a cycle
    HC_PIECE_BYTES = 16, ///< the most that a lane moves in one instruction
    HC_MAX_LANE_BYTES = 32,
    HC_MAX_GROUP_ROWS = 64, ///< of a GPU's thread block
};

typedef struct {
    int lane_cells; ///< side by side in a GPU lane, or in a CPU loop's iteration
    int lane_rows;  ///< that a GPU lane holds of each plane, or the planes of a CPU's band
    int warps;      ///< of a GPU's thread block, one above another
    int groups; ///< thread blocks that must fit on a multiprocessor, which bounds their registers
    int margin[2];    ///< columns and rows on each side of a GPU's strip that only serve the others
    int circle;       ///< the lanes that span a periodic x axis, which then has no margin; or 0
    bool spans_walls; ///< one strip reaches from wall to wall in x
    int ahead;        ///< planes that a GPU fetches early, or rows of a mesh's sides
    bool has_rings;   ///< long windows are in shared memory
    bool is_rolled;   ///< a GPU takes one plane each time round, which makes its code shorter
    int width, height, length; ///< of a tile, at most: in x, across and along
    double seconds;            ///< a pass over a card's blocks; infinite if the schedule cannot run
    double busy;               ///< the part of that in which a GPU has no room for another kernel
} hc_shape;

typedef HC_LIST(hc_box) hc_boxes;

/// What a shape is wanted for.
typedef struct {
    hc_boxes boxes; ///< of one block
    /// For the thin boxes around walls and points: a shape whose tiles are large enough.
    const hc_shape *rim;
    bool is_sampler; ///< its boxes are not known yet
    bool repeats;    ///< as the pass does
    hc_wish wish;
} hc_demand;

hc_shape hc_cpu_shape(const hc_plan *plan, const hc_schedule *schedule, const hc_demand *demand);
hc_shape hc_gpu_shape(const hc_plan *plan, const hc_schedule *schedule, const hc_demand *demand);
hc_shape hc_patch_shape(const hc_plan *plan, const hc_schedule *schedule, const hc_demand *demand);

/// Makes a GPU's shape as wished. False if no kernel could then have it.
bool hc_grant(const hc_plan *plan, const hc_wish *wish, hc_shape *shape);

static inline int hc_strip_width(const hc_shape *shape)
{
    return HC_WARP * shape->lane_cells - 2 * shape->margin[0];
}

/// A GPU's march is unrolled by the period of most windows, so that rotating them moves nothing.
static inline int hc_unrolling(const hc_schedule *schedule, const hc_shape *shape)
{
    return schedule->driver == HC_FLAT_GPU || shape->is_rolled ? 1 : 3;
}

/// The rows that each warp publishes.
static inline int hc_seam_rows(const hc_seam *seam, const hc_shape *shape)
{
    return (int)hc_lesser(seam->below + seam->above, shape->lane_rows);
}

/// Whether this member's window is in shared memory.
bool hc_is_ring(const hc_schedule *schedule, const hc_shape *shape, int member);

/// Each slot holds a plane of every ring.
typedef struct {
    int slots, slot_bytes;
} hc_rings;

hc_rings hc_rings_of(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *shape);

/// The most registers that a thread can have, in a block of so many warps.
int hc_register_limit(int warps);

/// How many thread blocks a multiprocessor holds at once.
int hc_resident_groups(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *shape,
                       int registers);

/// The shared memory of a GPU's thread block: for a plane of its inputs, for the seams of one
/// barrier, and in all.
int hc_feed_bytes(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *shape);
int hc_seam_bytes(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *shape);
int hc_shared_bytes(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *shape);

/// Roughly, the instructions that a node takes for one cell or one vector of them.
int hc_op_cost(const hc_node *node);

/// The same in the cycles of a GPU's scheduler, for a member of the schedule's cone.
double hc_gpu_op_cost(const hc_plan *plan, const hc_schedule *schedule, int member);

/// The 32-bit registers that one of its values takes.
static inline int hc_words_of(const hc_plan *plan, const hc_schedule *schedule, int member)
{
    return hc_value_bytes(plan, hc_cone_node(plan->graph, &schedule->cone, member)) / 4;
}

/// How a box is cut along one axis into tiles of at most `side`: their number and mean size.
typedef struct {
    double count, side;
} hc_slicing;

static inline hc_slicing hc_slice(const hc_box *box, int axis, int side)
{
    const double count = (double)hc_ceil_div(hc_box_extent(box, axis), side);
    return (hc_slicing){count, (double)hc_box_extent(box, axis) / count};
}

static inline hc_box hc_largest_block(const hc_plan *plan)
{
    return (hc_box){.hi = {plan->target.block[0], plan->target.block[1], plan->target.block[2]}};
}

/// Whether every block is its own neighbour along an axis.
static inline bool hc_spans_period(const hc_plan *plan, int axis)
{
    return plan->model->periodic[axis] && plan->target.block[axis] == plan->model->size[axis];
}

static inline int hc_overlap(const hc_reach *reach, int axis)
{
    return reach->cells[axis][0] + reach->cells[axis][1];
}
