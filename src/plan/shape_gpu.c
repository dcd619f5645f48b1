// Tile shapes for a GPU. Registers decide: they bound the cells per lane and the warps in flight.
#include <math.h>

#include "plan/verdict.h"
#include "plan/warp_cost.h"

enum {
    USEFUL_WARPS = 32, ///< on a multiprocessor; some allow more, which gains little
    MAX_LENGTH = 768,
    MAX_LANE_ROWS = 5,
    MAX_WARPS = 20,
    RIM_ROWS = 32, ///< a lone warp is slow, and the next pass waits for the last tile
    RIM_PLANES = 64,
    FLAT_WARPS = 8,
    FLAT_LENGTH = 32,
};

// Fitted to an H200.
static const double memory_latency = 1200;  // cycles, under load
static const double attainable = 0.9;       // of the peak bandwidth
static const double half_rate_bytes = 1800; // in flight to a multiprocessor
static const double ample_bytes = 40000;
static const double per_row = 9;           // bytes lost in reaching a 3D row, for each array in use
static const double start_planes = 0.35;   // a new tile's wait, in planes that it could have moved
static const double overlap_missed = 0.75; // by the L2 cache, though a neighbour reads it too
static const double per_instruction = 0.92, per_cache_cycle = 0.67;
static const double with_barriers = 1.3;
static const double blend = 4.5; // the norm by which the times to compute and to move data add up
static const double lone_warp_cycles = 1.3; // per instruction, with no other warp to fill the gaps

/// The best shape so far.
typedef struct {
    const hc_plan *plan;
    const hc_schedule *schedule;
    const hc_demand *demand;
    hc_shape best;
} search;

/// What the tiles of all boxes come to.
typedef struct {
    double iterations; ///< of thread blocks
    double longest;    ///< likewise, in one tile
    double cells;      ///< read or written
    int arrays;
} workload;

static workload workload_of(const search *s, const hc_shape *shape)
{
    const hc_plan *plan = s->plan;
    const hc_schedule *schedule = s->schedule;
    const hc_positions *inputs = &schedule->args[HC_ARG_INPUT],
                       *outputs = &schedule->args[HC_ARG_OUTPUT];
    workload load = {0};
    int stores = 0;
    for (int k = 0; k < outputs->count; k++)
        stores += !hc_is_mostly_idle(schedule, outputs->items[k]);
    for (int k = 0; k < inputs->count; k++)
        load.arrays += !hc_is_mostly_idle(schedule, inputs->items[k]);
    load.arrays += stores;
    for (int b = 0; b < s->demand->boxes.count; b++) {
        const hc_box *box = &s->demand->boxes.items[b];
        const hc_slicing x = hc_slice(box, 0, hc_strip_width(shape)),
                         y = hc_slice(box, plan->across, shape->height),
                         z = hc_slice(box, plan->along, shape->length);
        const double tiles = x.count * y.count * z.count * plan->target.blocks,
                     iterations = z.side + schedule->last - schedule->first;
        load.iterations += tiles * iterations;
        load.longest = fmax(load.longest, iterations);
        load.cells += tiles * x.side * y.side * (z.side + start_planes) * stores;
        for (int k = 0; k < inputs->count; k++) {
            const hc_reach *reach = &schedule->stages[inputs->items[k]].reach;
            if (hc_is_mostly_idle(schedule, inputs->items[k])) continue;
            load.cells += tiles * (x.side + overlap_missed * 2 * shape->margin[0]) *
                          (y.side + overlap_missed * hc_overlap(reach, plan->across)) *
                          (z.side + start_planes + hc_overlap(reach, plan->along));
        }
    }
    return load;
}

static double memory_seconds(const search *s, const hc_shape *shape, workload load, double groups)
{
    const hc_plan *plan = s->plan;
    const double in_flight = groups * shape->ahead * hc_feed_bytes(plan, s->schedule, shape);
    const double row_bytes = HC_WARP * shape->lane_cells * (double)plan->model->precision;
    const double scatter = s->schedule->seams.count ? per_row * load.arrays / row_bytes : 0;
    return load.cells * plan->model->precision / (attainable * plan->target.bandwidth) *
           (1 + scatter) *
           (1 + half_rate_bytes / (in_flight ? fmin(in_flight, ample_bytes) : ample_bytes));
}

static void estimate(const search *s, hc_warp_cost cost, hc_shape *shape)
{
    const hc_target *target = &s->plan->target;
    const workload load = workload_of(s, shape);
    const double groups = fmin(hc_resident_groups(s->plan, s->schedule, shape, cost.registers),
                               (double)USEFUL_WARPS / shape->warps);
    // The cycles of an iteration, on a busy multiprocessor and on an idle one.
    const double issue = shape->warps * (s->schedule->seams.count ? with_barriers : 1) *
                         hypot(per_instruction * cost.instructions / HC_SCHEDULERS,
                               per_cache_cycle * cost.cache_cycles);
    const double latency =
        fmax(cost.instructions * lone_warp_cycles, memory_latency / shape->ahead);

    const double per_cycle = load.iterations / target->units / target->clock;
    const double both =
        pow(per_cycle * issue, blend) + pow(memory_seconds(s, shape, load, groups), blend);
    shape->busy = fmax(pow(both, 1 / blend), per_cycle * latency / groups);
    // The card runs half empty while its last warps finish.
    const double tail = 0.5 * load.longest * latency / target->clock;
    const double one_tile = load.longest * hypot(latency, issue) / target->clock;
    shape->seconds = fmax(shape->busy + tail, one_tile) + target->pass_seconds;
}

static int circle_of(const search *s, const hc_shape *shape)
{
    const int64_t width = s->plan->model->size[0], lanes = width / shape->lane_cells;
    const bool fits = lanes <= HC_WARP && lanes * shape->lane_cells == width;
    return fits && s->demand->repeats && hc_spans_period(s->plan, 0) ? (int)lanes : 0;
}

static void settle_strip(const search *s, hc_shape *shape)
{
    const int cells = shape->lane_cells;
    const int64_t at_walls = hc_round_up(s->schedule->overhang, cells);
    shape->circle = circle_of(s, shape);
    shape->spans_walls = s->plan->model->size[0] + 2 * at_walls <= (int64_t)HC_WARP * cells;
    if (shape->spans_walls)
        shape->margin[0] = (int)at_walls;
    else if (!shape->circle)
        shape->margin[0] = (int)hc_round_up(hc_reach_along(&s->schedule->reach, 0), cells);
}

static bool settle_margins(const search *s, hc_shape *shape)
{
    const hc_plan *plan = s->plan;
    if (s->schedule->driver == HC_FLAT_GPU) {
        if (shape->lane_rows > 1 || shape->lane_cells * plan->model->precision > HC_PIECE_BYTES)
            return false;
    } else {
        settle_strip(s, shape);
        shape->margin[1] = hc_reach_along(&s->schedule->reach, plan->across);
    }
    const int rows = shape->warps * shape->lane_rows;
    shape->height = rows - 2 * shape->margin[1];
    return hc_strip_width(shape) > 0 && shape->height > 0 &&
           rows <= (plan->model->dim == 3 ? HC_MAX_GROUP_ROWS : 1);
}

// Of all a tile's strips together. With more terms in a lane, quick sums would lose their bound.
static int most_planes(const hc_shape *shape)
{
    return HC_MAX_QUICK_TERMS / (shape->lane_cells * shape->lane_rows);
}

static void try_lengths(search *s, hc_shape shape)
{
    const hc_plan *plan = s->plan;
    const hc_shape *rim = s->demand->rim;
    const bool is_flat = s->schedule->driver == HC_FLAT_GPU;
    if (!hc_grant(plan, &s->demand->wish, &shape) || !settle_margins(s, &shape)) return;
    if (hc_shared_bytes(plan, s->schedule, &shape) > plan->target.shared_bytes) return;
    const hc_warp_cost cost = hc_warp_cost_of(plan, s->schedule, &shape);
    const bool holds_its_reads = is_flat && shape.lane_cells > 1;
    if (!shape.groups)
        shape.groups =
            holds_its_reads && cost.registers <= hc_register_limit(2 * shape.warps) * 5 / 4 ? 2 : 1;

    int length = is_flat ? FLAT_LENGTH : MAX_LENGTH;
    if (rim) length = (int)hc_lesser(rim->length, plan->model->dim == 3 ? RIM_PLANES : RIM_ROWS);
    do {
        shape.length = (int)hc_lesser(hc_wished(&s->demand->wish, HC_WISH_LENGTH, length),
                                      most_planes(&shape));
        estimate(s, cost, &shape);
        // Of two that are alike, the earlier is the simpler.
        if (shape.seconds < 0.999 * s->best.seconds) s->best = shape;
    } while (!rim && (length = length * 3 / 4) >= 2);
}

static void try_depths(search *s, hc_shape shape)
{
    bool has_long_windows = false;
    for (int m = 0; m < s->schedule->cone.count; m++)
        has_long_windows |= hc_is_ring(s->schedule, &(hc_shape){.has_rings = true}, m);
    for (int rings = 0; rings <= has_long_windows; rings++) {
        shape.has_rings = rings;
        for (shape.ahead = 1; shape.ahead <= 6; shape.ahead += 1 + shape.ahead / 4)
            try_lengths(s, shape);
    }
}

static void try_groups(search *s, hc_shape shape)
{
    const bool stacked = s->plan->model->dim == 3;
    for (shape.lane_rows = stacked ? MAX_LANE_ROWS : 1; shape.lane_rows; shape.lane_rows--)
        for (shape.warps = stacked ? MAX_WARPS : 1; shape.warps > 0; shape.warps -= HC_SCHEDULERS)
            try_depths(s, shape);
}

// Short grids give a tile several strips, so that it has enough to do.
static void set_width(const hc_plan *plan, hc_shape *shape)
{
    const hc_target *target = &plan->target;
    const int64_t plenty = (int64_t)target->units * USEFUL_WARPS * 4;
    const int64_t spare = target->block[0] / (HC_WARP * plenty * shape->lane_cells);
    const int64_t most = hc_lesser(MAX_LENGTH, most_planes(shape)) /
                         hc_lesser(shape->length, target->block[plan->along]);
    shape->width = hc_strip_width(shape) * (int)hc_greater(hc_lesser(spare, most), 1);
}

hc_shape hc_gpu_shape(const hc_plan *plan, const hc_schedule *schedule, const hc_demand *demand)
{
    const hc_shape *rim = demand->rim;
    const bool stacked = plan->model->dim == 3, is_flat = schedule->driver == HC_FLAT_GPU;
    const bool is_rolled = rim && (demand->is_sampler || !stacked || plan->tidying.updates.count);
    const int most_bytes = stacked || is_flat ? HC_PIECE_BYTES : HC_MAX_LANE_BYTES;
    search s = {plan, schedule, demand, .best.seconds = INFINITY};
    for (int cells = 1; cells * (int)plan->model->precision <= most_bytes; cells *= 2) {
        if (is_flat) try_lengths(&s, (hc_shape){cells, 1, stacked ? FLAT_WARPS : 1, .ahead = 1});
        for (int rolled = is_rolled; rolled < 2 && !is_flat; rolled++)
            try_groups(&s, (hc_shape){cells, .is_rolled = rolled});
        // A rim is hardly wider than its reach, so wider lanes would be wasted on it.
        if (rim && !is_flat && isfinite(s.best.seconds) &&
            HC_WARP * cells >= 4 * hc_round_up(hc_reach_along(&schedule->reach, 0), cells))
            break;
    }
    if (s.best.lane_cells) set_width(plan, &s.best);
    return s.best;
}
