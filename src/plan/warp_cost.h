// What one iteration of a GPU's marched or flat kernel costs one warp.
#pragma once

#include "plan/shape.h"

typedef struct {
    double instructions;
    double cache_cycles; ///< of the L1 cache and shared memory, which move 128 bytes in each
    double f64_waits;    ///< cycles beyond one an instruction
    int registers;
    bool divides;
} hc_warp_cost;

hc_warp_cost hc_warp_cost_of(const hc_plan *plan, const hc_schedule *schedule,
                             const hc_shape *shape);
