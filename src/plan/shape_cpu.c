// Tile shapes for CPU threads. Wide tiles stream well and narrow ones keep their windows in cache.
#include <math.h>

#include "plan/shape.h"

enum { MAX_TILE_CELLS = 1 << 22 }; // the terms that an hc_sum can take

// Fitted to recent x86 servers, in cycles.
static const double clock_rate = 3e9;
static const double per_operation = 0.5, per_tap = 0.6, per_store = 1, per_loop = 25;
static const double per_l2_line = 2.5, per_cached_line = 3, per_memory_line = 9,
                    per_memory_row = 150;
static const double l1_bytes = 32768;
static const double shared_cache_ratio = 8; // a core's share of the last level, over its L2

/// One row of a tile: cycles for each cache line's worth of cells, and bytes for each cell.
typedef struct {
    double cycles, kept_bytes, kept_lines;
} row_cost;

static row_cost cost_of(const hc_plan *plan, const hc_schedule *schedule)
{
    row_cost cost = {0};
    int *planes = HC_NEW(plan->graph->arena, int, schedule->cone.count);
    for (int n = 0; n < schedule->loops.count; n++)
        for (int k = 0; k < schedule->loops.items[n].taps.count; k++) {
            const hc_tap *tap = &schedule->loops.items[n].taps.items[k];
            cost.cycles +=
                per_tap * (1 + 2 * (tap->left + tap->right)); // unaligned loads cost double
            planes[tap->stage] = (int)hc_greater(
                planes[tap->stage], hc_tap_age(schedule, &schedule->loops.items[n], tap) + 1);
        }
    for (int m = 0; m < schedule->cone.count; m++) {
        const hc_node *node = hc_cone_node(plan->graph, &schedule->cone, m);
        const hc_stage *stage = &schedule->stages[m];
        cost.kept_bytes += planes[m] * hc_value_bytes(plan, node);
        cost.kept_lines += planes[m];
        if (stage->loop >= 0)
            cost.cycles += per_operation * hc_op_cost(node) +
                           (stage->window || node->op == HC_OP_STORE ? per_store : 0);
    }
    cost.cycles *= (double)HC_VECTOR_BYTES / plan->target.vector_bytes;
    return cost;
}

static double seconds_with(const hc_plan *plan, const hc_schedule *schedule, row_cost cost,
                           const hc_shape *shape)
{
    const hc_target *target = &plan->target;
    const hc_slicing x = hc_slice(plan, 0, shape->width),
                     y = hc_slice(plan, plan->across, shape->height),
                     z = hc_slice(plan, plan->along, shape->length);
    const double more_rows = hc_overlap(&schedule->reach, plan->across),
                 more_planes = hc_overlap(&schedule->reach, plan->along);
    const double lines = (x.side + hc_overlap(&schedule->reach, 0)) / shape->lane_cells + 1;

    // The first stage covers the whole overlap, and the last none of it.
    const double kept = cost.kept_bytes * x.side * (y.side + more_rows);
    double per_line = cost.cycles;
    if (kept > l1_bytes) per_line = fmax(per_line, per_l2_line * cost.kept_lines);
    per_line *= 1 + log2(fmax(kept / (0.6 * (double)target->cache_bytes), 1)); // as they leave L2
    const double compute = (y.side + more_rows / 2) * (z.side + more_planes / 2) *
                           (lines * per_line + per_loop * schedule->loops.count);

    // An output's lines are read as well as written.
    const int streams =
        schedule->args[HC_ARG_INPUT].count + 2 * schedule->args[HC_ARG_OUTPUT].count;
    const double tiles = x.count * y.count * z.count * target->blocks,
                 bytes = tiles * x.side * y.side * z.side * streams * plan->model->precision;
    const bool cached = bytes < shared_cache_ratio * (double)target->cache_bytes * target->units;
    const double crowding = sqrt(fmax(target->units / 2.0, 1)); // cores share the bandwidth
    const double per_stream =
        cached ? lines * per_cached_line : lines * per_memory_line * crowding + per_memory_row;
    const double memory = (y.side + more_rows) * (z.side + more_planes) * streams * per_stream;

    const double rounds = ceil(tiles / target->units),
                 imbalance = target->units > 1 && rounds > 1 ? 0.3 : 0;
    return (rounds + imbalance) * hypot(compute, memory) / clock_rate + target->pass_seconds;
}

hc_shape hc_cpu_shape(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *rim)
{
    if (rim) return *rim;
    const row_cost cost = cost_of(plan, schedule);
    hc_shape shape = {.lane_cells = hc_vector_cells(plan), .seconds = INFINITY}, best = shape;
    for (shape.width = 128; shape.width <= 4096; shape.width *= 2)
        for (shape.height = 1; shape.height <= (plan->model->dim == 3 ? 128 : 1);
             shape.height += (shape.height + 1) / 2)
            for (shape.length = 4; shape.length <= 1024 &&
                                   shape.width * shape.height * shape.length <= MAX_TILE_CELLS;
                 shape.length *= 2) {
                shape.seconds = seconds_with(plan, schedule, cost, &shape);
                if (shape.seconds < best.seconds) best = shape;
            }
    return best;
}
