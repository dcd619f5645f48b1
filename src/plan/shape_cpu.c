// Tile shapes for CPU threads. Wide tiles stream well and narrow ones keep their windows in cache.
#include <math.h>

#include "plan/shape.h"

// Fitted to recent x86 servers, in cycles.
static const double clock_rate = 3e9;
static const double per_operation = 0.5, per_tap = 0.6, per_store = 1, per_loop = 25;
static const double per_l2_line = 2.5, per_cached_line = 3, per_memory_line = 9,
                    per_memory_row = 150;
static const double l1_bytes = 32768;
static const double shared_cache_ratio = 8; // a core's share of the last level, over its L2

/// One row of a tile: cycles for each cache line's worth of cells, and bytes for each cell.
typedef struct {
    double cycles, window_bytes, window_lines;
} row_cost;

static row_cost cost_of(const hc_plan *plan, const hc_schedule *schedule)
{
    row_cost cost = {0};
    for (int m = 0; m < schedule->cone.count; m++) {
        const hc_node *node = hc_cone_node(plan->graph, &schedule->cone, m);
        const hc_stage *stage = &schedule->stages[m];
        if (stage->loop < 0) continue;
        cost.cycles += per_operation * hc_op_cost(node) +
                       (stage->window || node->op == HC_OP_STORE ? per_store : 0);
        cost.window_bytes += stage->window * hc_value_bytes(plan, node);
        cost.window_lines += stage->window;
    }
    for (int n = 0; n < schedule->loops.count; n++)
        for (int k = 0; k < schedule->loops.items[n].taps.count; k++) {
            const hc_tap *tap = &schedule->loops.items[n].taps.items[k];
            cost.cycles +=
                per_tap * (1 + 2 * (tap->left + tap->right)); // unaligned loads cost double
        }
    cost.cycles *= (double)HC_ROW_ALIGNMENT / plan->target.vector_bytes;
    return cost;
}

static double seconds_with(const hc_plan *plan, const hc_schedule *schedule, row_cost cost,
                           const hc_shape *shape)
{
    const hc_target *target = &plan->target;
    const int64_t across = hc_ceil_div(target->block[0], shape->width),
                  down = hc_ceil_div(target->block[1], shape->rows);
    const double width = (double)target->block[0] / (double)across,
                 rows = (double)target->block[1] / (double)down;
    const int(*extent)[2] = schedule->extent.cells;
    const double lines = (width + extent[0][0] + extent[0][1]) / shape->lane_cells + 1;

    const double windows = cost.window_bytes * width;
    double per_line = cost.cycles;
    if (windows > l1_bytes) per_line = fmax(per_line, per_l2_line * cost.window_lines);
    if (2 * windows > (double)target->cache_bytes) per_line *= 2;
    const double compute = (rows + 0.5 * (extent[1][0] + extent[1][1])) *
                           (lines * per_line + per_loop * schedule->loops.count);

    // An output's lines are read as well as written.
    const int streams =
        schedule->args[HC_ARG_INPUT].count + 2 * schedule->args[HC_ARG_OUTPUT].count;
    const double bytes =
        (double)target->block[0] * (double)target->block[1] * streams * plan->model->precision;
    const bool cached = bytes < shared_cache_ratio * (double)target->cache_bytes * target->units;
    const double per_stream =
        cached ? lines * per_cached_line : lines * per_memory_line + per_memory_row;
    const double memory = (rows + extent[1][0] + extent[1][1]) * streams * per_stream;
    const int64_t rounds = hc_ceil_div(across * down, target->units);
    const double imbalance = target->units > 1 && rounds > 1 ? 0.3 : 0;
    return ((double)rounds + imbalance) * hypot(compute, memory) / clock_rate +
           target->pass_seconds;
}

hc_shape hc_cpu_shape(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *rim)
{
    hc_shape shape = {.lane_cells = HC_ROW_ALIGNMENT / (int)plan->model->precision,
                      .seconds = INFINITY};
    if (rim) {
        shape.width = rim->width;
        shape.rows = rim->rows;
        return shape;
    }
    const row_cost cost = cost_of(plan, schedule);
    hc_shape best = shape;
    for (shape.width = 4096; shape.width >= 128; shape.width /= 2)
        for (shape.rows = 1024; shape.rows >= 8; shape.rows /= 2) {
            shape.seconds = seconds_with(plan, schedule, cost, &shape);
            if (shape.seconds < best.seconds) best = shape;
        }
    return best;
}
