// The cost model: which tile shape runs a schedule fastest, and how long a pass then takes.
// No choice made here changes any result.
#pragma once

#include "plan/schedule.h"

enum {
    HC_WARP = 32,
    HC_MAX_LANE_BYTES = 32,
    HC_MAX_GROUP_ROWS = 64, ///< of a GPU's thread block
};

typedef struct {
    int lane_cells; ///< side by side in a GPU lane, or in a CPU loop's iteration
    int lane_rows;  ///< that a GPU lane holds of each plane
    int warps;      ///< of a GPU's thread block, one above another
    int groups; ///< thread blocks that must fit on a multiprocessor, which bounds their registers
    int margin[2];  ///< columns and rows on each side of a GPU's strip that only serve the others
    int ahead;      ///< planes that a GPU fetches early, or rows of a mesh's sides
    bool is_rolled; ///< a GPU takes one plane each time round, which makes its code shorter
    int width, height, length; ///< of a tile, at most: in x, across and along
    double seconds;            ///< a pass over a card's blocks; infinite if the schedule cannot run
} hc_shape;

/// For the thin boxes around walls and points, `rim` is a shape whose tiles are large enough.
hc_shape hc_cpu_shape(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *rim);
hc_shape hc_gpu_shape(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *rim);

/// A GPU's march is unrolled by the period of most windows, so that rotating them moves nothing.
static inline int hc_unrolling(const hc_schedule *schedule, const hc_shape *shape)
{
    if (schedule->driver == HC_FLAT_GPU || shape->is_rolled) return 1;
    return shape->ahead == 2 ? 2 : 3;
}

/// The shared memory of a GPU's thread block.
int hc_shared_bytes(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *shape);

/// Roughly, the instructions that a node takes for one cell or one vector of them.
int hc_op_cost(const hc_node *node);

/// How a block is cut along one axis into tiles of at most `side`: their number and mean size.
typedef struct {
    double count, side;
} hc_slicing;

static inline hc_slicing hc_slice(const hc_plan *plan, int axis, int side)
{
    const double count = (double)hc_ceil_div(plan->target.block[axis], side);
    return (hc_slicing){count, (double)plan->target.block[axis] / count};
}

static inline int hc_overlap(const hc_reach *reach, int axis)
{
    return reach->cells[axis][0] + reach->cells[axis][1];
}
