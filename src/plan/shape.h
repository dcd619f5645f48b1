// The cost model: which tile shape runs a schedule fastest, and how long a pass then takes.
// No choice made here changes any result.
#pragma once

#include "plan/schedule.h"

enum {
    HC_WARP = 32,
    HC_MAX_LANE_BYTES = 32,
    HC_ROW_ALIGNMENT = 64, ///< bytes; rows and tiles begin on a multiple of this
};

typedef struct {
    int lane_cells;  ///< side by side in a GPU lane, or in a CPU loop's iteration
    int margin;      ///< columns on each side of a GPU strip that only serve the others
    int ahead;       ///< rows that a GPU fetches early, and so its unrolling
    int width, rows; ///< of a tile, at most
    double seconds;  ///< a pass over the largest block; infinite if the schedule cannot run
} hc_shape;

/// `rim` is the shape of the interior, when this one is for the thin boxes around walls and
/// sources.
hc_shape hc_cpu_shape(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *rim);
hc_shape hc_gpu_shape(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *rim);

/// Roughly, the instructions that a node takes for one cell or one vector of them.
int hc_op_cost(const hc_node *node);
