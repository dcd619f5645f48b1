// Tile shapes for CPU threads. Wide tiles stream well and narrow ones keep their windows in cache.
#include <math.h>

#include "plan/band.h"
#include "plan/shape.h"

enum {
    MAX_TILE_CELLS = 1 << 22,     ///< the terms that an hc_sum can take
    LEAST_BANDED_CELLS = 1 << 18, ///< of a block; a band takes longer to compile
    MAX_BANDED_MEMBERS = 64,      ///< of a loop, likewise
    POINTER_REGISTERS = 12,
};

// Fitted to recent x86 servers, in cycles.
static const double clock_rate = 3e9;
static const double per_operation = 0.5, per_load = 0.6, per_straddling_load = 2, per_store = 1;
static const double per_loop = 25, per_pointer = 3;
static const double per_l2_line = 3.5, per_cached_line = 3, per_memory_line = 9,
                    per_memory_row = 250;
static const double l1_bytes = 32768;
static const double shared_cache_ratio = 8; // a core's share of the last level, over its L2

/// One row of a band.
typedef struct {
    double cycles, kept_lines, old_lines; ///< for each cache line's worth of cells
    double kept_bytes, loop_bytes;        ///< for each cell: from band to band, and in one loop
    double to_begin;                      ///< cycles, for all its loops
} row_cost;

static void add_loop(const hc_plan *plan, const hc_schedule *schedule, const hc_loop *loop,
                     int band, int *planes, row_cost *cost)
{
    const hc_taps taps = hc_band_taps(plan, schedule, loop, band);
    int pointers = taps.count, rows = 0;
    for (const hc_tap *tap = taps.items; tap < HC_END(taps); tap++) {
        const int shifts = tap->left + tap->right, age = hc_tap_age(schedule, loop, tap);
        cost->cycles +=
            per_load + (tap->slides ? per_operation * (shifts + 1) : per_straddling_load * shifts);
        planes[tap->stage] = (int)hc_greater(planes[tap->stage], age + band);
        const int writer = schedule->stages[tap->stage].loop;
        const bool is_fresh = age <= 0 && writer >= 0 && loop - schedule->loops.items <= writer + 2;
        cost->old_lines += !tap->dy && !is_fresh;
        rows += !tap->dy;
    }
    for (int n = 0; n < loop->members.count; n++) {
        const hc_node *node = hc_cone_node(plan->graph, &schedule->cone, loop->members.items[n]);
        const bool is_stored =
            schedule->stages[loop->members.items[n]].window || node->op == HC_OP_STORE;
        cost->cycles += band * (per_operation * hc_op_cost(node) + per_store * is_stored);
        pointers += band * is_stored;
        rows += band * is_stored;
    }
    cost->loop_bytes = fmax(cost->loop_bytes, rows * (double)plan->model->precision);
    cost->cycles += per_load * (double)hc_greater(pointers - POINTER_REGISTERS, 0);
    cost->to_begin += per_loop + per_pointer * pointers;
}

static row_cost cost_of(const hc_plan *plan, const hc_schedule *schedule, int band)
{
    row_cost cost = {0};
    int *planes = HC_NEW(plan->graph->arena, int, schedule->cone.count);
    for (int n = 0; n < schedule->loops.count; n++)
        add_loop(plan, schedule, &schedule->loops.items[n], band, planes, &cost);
    for (int m = 0; m < schedule->cone.count; m++) {
        const hc_node *node = hc_cone_node(plan->graph, &schedule->cone, m);
        cost.kept_bytes += (double)hc_greater(planes[m] - band, 0) * hc_value_bytes(plan, node);
        cost.kept_lines += planes[m];
    }
    cost.cycles *= (double)HC_VECTOR_BYTES / plan->target.vector_bytes;
    return cost;
}

static double seconds_in(const hc_plan *plan, const hc_schedule *schedule, row_cost cost,
                         const hc_shape *shape, const hc_box *box, double *tiles)
{
    const hc_target *target = &plan->target;
    const hc_slicing x = hc_slice(box, 0, shape->width),
                     y = hc_slice(box, plan->across, shape->height),
                     z = hc_slice(box, plan->along, shape->length);
    const double more_rows = hc_overlap(&schedule->reach, plan->across),
                 more_planes = hc_overlap(&schedule->reach, plan->along);
    const double lines = (x.side + hc_overlap(&schedule->reach, 0)) / shape->lane_cells + 1;
    const int band = shape->lane_rows;

    // The first stage covers the whole overlap, and the last none of it.
    const double plane = x.side * (y.side + more_rows),
                 kept = (cost.kept_bytes + cost.loop_bytes) * plane;
    const double from_l2 = cost.loop_bytes * plane > l1_bytes ? cost.kept_lines : cost.old_lines;
    double per_line = cost.cycles;
    if (kept > l1_bytes) per_line = hypot(per_line, per_l2_line * from_l2);
    per_line *= 1 + log2(fmax(kept / (0.5 * (double)target->cache_bytes), 1)); // as they leave L2
    const double compute = (y.side + more_rows / 2) * (z.side + more_planes / 2 + band - 1) / band *
                           (lines * per_line + cost.to_begin);

    // An output's lines are read as well as written.
    const int streams =
        schedule->args[HC_ARG_INPUT].count + 2 * schedule->args[HC_ARG_OUTPUT].count;
    const hc_box block = hc_largest_block(plan);
    const double bytes =
        (double)hc_box_cells(&block) * target->blocks * streams * plan->model->precision;
    const bool cached = bytes < shared_cache_ratio * (double)target->cache_bytes * target->units;
    const double crowding = sqrt(fmax(target->units / 2.0, 1)); // cores share the bandwidth
    const double per_stream =
        cached ? lines * per_cached_line : lines * per_memory_line * crowding + per_memory_row;
    const double memory = (y.side + more_rows) * (z.side + more_planes) * streams * per_stream;

    *tiles = x.count * y.count * z.count * target->blocks;
    return hypot(compute, memory) / clock_rate;
}

static void estimate(const hc_plan *plan, const hc_schedule *schedule, const hc_boxes *boxes,
                     row_cost cost, hc_shape *shape)
{
    const int threads = plan->target.units;
    double work = 0, longest = 0;
    for (int b = 0; b < boxes->count; b++) {
        double tiles;
        const double each = seconds_in(plan, schedule, cost, shape, &boxes->items[b], &tiles);
        work += tiles * each;
        longest = fmax(longest, each);
    }
    const double rounds = ceil(work / longest / threads - 0.05),
                 imbalance = threads > 1 && rounds > 1 ? 0.5 : 0;
    shape->busy = work / threads;
    shape->seconds = (fmax(rounds, 1) + imbalance) * longest + plan->target.pass_seconds;
}

static int widest_band(const hc_plan *plan, const hc_schedule *schedule, const hc_demand *demand)
{
    const hc_box block = hc_largest_block(plan);
    if (!demand->repeats || demand->rim || plan->model->dim == 1 ||
        hc_box_cells(&block) < LEAST_BANDED_CELLS)
        return 1;
    for (int n = 0; n < schedule->loops.count; n++)
        if (schedule->loops.items[n].members.count > MAX_BANDED_MEMBERS) return 1;
    return HC_MAX_BAND;
}

static hc_shape best_for_band(const hc_plan *plan, const hc_schedule *schedule,
                              const hc_demand *demand, int band)
{
    const hc_wish *wish = &demand->wish;
    const row_cost cost = cost_of(plan, schedule, band);
    const bool stacked = plan->model->dim == 3;
    hc_shape shape = {hc_vector_cells(plan), band, .seconds = INFINITY}, best = shape;
    for (int width = 128; width <= 4096; width += width & (width - 1) ? width / 3 : width / 2)
        for (int height = 1; height <= (stacked ? 128 : 1); height += (height + 1) / 2)
            for (int length = 4; length <= 1024; length *= 2) {
                shape.width =
                    (int)hc_round_up(hc_wished(wish, HC_WISH_WIDTH, width), shape.lane_cells);
                shape.height = stacked ? hc_wished(wish, HC_WISH_HEIGHT, height) : 1;
                shape.length = (int)hc_lesser(hc_wished(wish, HC_WISH_LENGTH, length),
                                              MAX_TILE_CELLS / (shape.width * shape.height));
                estimate(plan, schedule, &demand->boxes, cost, &shape);
                if (shape.seconds < best.seconds) best = shape;
            }
    return best;
}

hc_shape hc_cpu_shape(const hc_plan *plan, const hc_schedule *schedule, const hc_demand *demand)
{
    if (demand->is_sampler) return *demand->rim;
    const int wished = (int)hc_lesser(hc_wished(&demand->wish, HC_WISH_ROWS, 0), HC_MAX_BAND);
    hc_shape best = best_for_band(plan, schedule, demand, wished ? wished : 1);
    for (int band = 2; !wished && band <= widest_band(plan, schedule, demand); band *= 2) {
        const hc_shape shape = best_for_band(plan, schedule, demand, band);
        if (shape.seconds < 0.95 * best.seconds) best = shape;
    }
    return best;
}
