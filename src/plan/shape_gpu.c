// Tile shapes for a GPU. Registers decide: they bound the cells per lane and the warps in flight.
#include <math.h>
#include <stdio.h> // TEMPORARY
#include <stdlib.h> // TEMPORARY

#include "plan/shape.h"
#include "plan/verdict.h"

enum {
    MAX_REGISTERS = 255,     ///< of a thread
    REGISTER_FILE = 65536,   ///< of a multiprocessor
    MAX_RESIDENT_WARPS = 32, ///< some allow more, which gains little
    SCHEDULERS = 4,          ///< of a multiprocessor; each issues an instruction a cycle
    CACHE_LINE = 128,        ///< bytes that a multiprocessor's cache or shared memory moves in a cycle
    BOOKKEEPING_REGISTERS = 24,
    MAX_LENGTH = 512,
    MAX_LANE_ROWS = 4,
    RIM_LENGTH = 64,
    FLAT_WARPS = 8,
    FLAT_LENGTH = 32,
};

_Static_assert(MAX_LENGTH *MAX_LANE_ROWS * 4 <= HC_MAX_QUICK_TERMS, "quick sums would lose their bound");

static const double memory_latency = 1200; // cycles, under load
static const double lone_warp_cycles = 2;  // per instruction, with no other warp to fill the gaps

/// One iteration of one warp.
typedef struct {
    double instructions, cache_cycles;
    int registers;
} warp_cost;

static int words_of(const hc_plan *plan, const hc_schedule *schedule, int member)
{
    return hc_value_bytes(plan, hc_cone_node(plan->graph, &schedule->cone, member)) / 4;
}

static int seam_rows(const hc_seam *seam, const hc_shape *shape) { return (int)hc_lesser(seam->below + seam->above, shape->lane_rows); }

int hc_shared_bytes(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *shape)
{
    int64_t words = 0;
    for (int k = 0; k < schedule->seams.count; k++)
        words += (int64_t)seam_rows(&schedule->seams.items[k], shape) * words_of(plan, schedule, schedule->seams.items[k].stage);
    return (int)hc_lesser(2 * 4 * words * shape->lane_cells * HC_WARP * shape->warps, INT32_MAX);
}

static void add_traffic(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *shape, warp_cost *cost)
{
    for (int n = 0; n < schedule->loops.count; n++)
        for (int k = 0; k < schedule->loops.items[n].taps.count; k++) {
            const hc_tap *tap = &schedule->loops.items[n].taps.items[k];
            const int words = words_of(plan, schedule, tap->stage), sideways = (tap->left + tap->right) * shape->lane_rows;
            const bool flat = schedule->driver == HC_FLAT_GPU;
            cost->instructions += flat ? 1 + sideways : 2 * words * sideways; // loads, or shuffles
            cost->cache_cycles += flat ? words + (words + 1) * sideways : words * sideways;
        }
    for (int k = 0; k < schedule->seams.count; k++) {
        const hc_seam *seam = &schedule->seams.items[k];
        const int rows = seam_rows(seam, shape) + seam->below + seam->above;
        cost->instructions += rows;
        cost->cache_cycles += rows * shape->lane_cells * words_of(plan, schedule, seam->stage);
    }
}

static warp_cost cost_of(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *shape)
{
    const int cells = shape->lane_cells * shape->lane_rows, unrolling = hc_unrolling(schedule, shape);
    warp_cost cost = {.instructions = 10, .registers = BOOKKEEPING_REGISTERS};
    for (int m = 0; m < schedule->cone.count; m++) {
        const hc_node *node = hc_cone_node(plan->graph, &schedule->cone, m);
        const hc_stage *stage = &schedule->stages[m];
        const int words = words_of(plan, schedule, m);
        const int kept = (int)hc_greater(stage->window - 1, 0) + (node->op == HC_OP_LOAD ? shape->ahead : 0);
        cost.registers += kept * cells * words + (node->op == HC_OP_SUM ? 8 : 0);
        if (hc_is_sink(node->op)) cost.registers += words;
        if (node->op == HC_OP_LOAD || hc_is_sink(node->op)) cost.instructions += 6 * shape->lane_rows;
        // A window longer than the unrolling has to be moved along.
        if (stage->window > unrolling) cost.instructions += (double)(stage->window - 1) * cells * words / unrolling;
        if (stage->loop >= 0) cost.instructions += hc_op_cost(node) * cells * (words == 2 ? plan->target.f64_ratio : 1);
    }
    add_traffic(plan, schedule, shape, &cost);
    cost.registers += cost.registers / 4; // for values in flight, as compilers schedule them
    const int limit = (int)hc_lesser(MAX_REGISTERS, REGISTER_FILE / HC_WARP / hc_round_up(shape->warps, SCHEDULERS));
    const int spilled = (int)hc_greater(cost.registers - limit, 0);
    cost.instructions += 20 * spilled;
    cost.registers -= spilled;
    return cost;
}

static int strip_width(const hc_shape *shape) { return HC_WARP * shape->lane_cells - 2 * shape->margin[0]; }

static double resident_warps(const hc_plan *plan, const hc_schedule *schedule, warp_cost cost, const hc_shape *shape)
{
    const int64_t warps = REGISTER_FILE / SCHEDULERS / HC_WARP / hc_round_up(cost.registers, 8) * SCHEDULERS;
    const int64_t by_memory = plan->target.shared_bytes / hc_greater(hc_shared_bytes(plan, schedule, shape), 1);
    const int64_t groups = hc_lesser(hc_lesser(warps, MAX_RESIDENT_WARPS) / shape->warps, by_memory);
    return (double)(hc_greater(groups, 1) * shape->warps * plan->target.units);
}

static double seconds_with(const hc_plan *plan, const hc_schedule *schedule, warp_cost cost, const hc_shape *shape)
{
    const hc_target *target = &plan->target;
    const hc_slicing x = hc_slice(plan, 0, strip_width(shape)), y = hc_slice(plan, plan->across, shape->height), z = hc_slice(plan, plan->along, shape->length);
    const double tiles = x.count * y.count * z.count, warps = tiles * shape->warps;
    const double iterations = z.side + schedule->last - schedule->first;
    const double cycles = fmax(cost.instructions / SCHEDULERS, cost.cache_cycles);
    const double issue = warps * iterations * cycles / target->units / target->clock;

    // Tiles that lie one above another run together, and find part of their overlap in cache.
    double cells = tiles * x.side * y.side * z.side * schedule->args[HC_ARG_OUTPUT].count;
    for (int k = 0; k < schedule->args[HC_ARG_INPUT].count; k++) {
        const hc_reach *reach = &schedule->stages[schedule->args[HC_ARG_INPUT].items[k]].reach;
        cells += tiles * (x.side + 2 * shape->margin[0]) * (y.side + 0.5 * hc_overlap(reach, plan->across)) * (z.side + hc_overlap(reach, plan->along));
    }
    const double memory = cells * plan->model->precision / (0.88 * target->bandwidth);
    const double alone = iterations * fmax(cost.instructions * lone_warp_cycles, memory_latency / shape->ahead) / target->clock;

    // The card runs half empty while its last warps finish.
    const double busy = fmax(cbrt(pow(issue, 3) + pow(memory, 3)), alone * warps / resident_warps(plan, schedule, cost, shape));
    return fmax(busy, 0.5 * alone) + 0.5 * alone + target->pass_seconds;
}

static void try_lengths(const hc_plan *plan, const hc_schedule *schedule, hc_shape shape, hc_shape *best)
{
    shape.height = shape.warps * shape.lane_rows - 2 * shape.margin[1];
    if (strip_width(&shape) < shape.margin[0] || shape.height < hc_greater(shape.margin[1], 1)) return;
    if (hc_shared_bytes(plan, schedule, &shape) > plan->target.shared_bytes) return;
    const warp_cost cost = cost_of(plan, schedule, &shape);
    for (shape.length = schedule->driver == HC_FLAT_GPU ? FLAT_LENGTH : MAX_LENGTH; shape.length >= 2; shape.length = shape.length * 3 / 4) {
        shape.seconds = seconds_with(plan, schedule, cost, &shape);
        if (shape.seconds < best->seconds) *best = shape;
    }
}

static void try_groups(const hc_plan *plan, const hc_schedule *schedule, hc_shape shape, hc_shape *best)
{
    const bool stacked = plan->model->dim == 3;
    for (shape.ahead = 3; shape.ahead >= (stacked ? 1 : 2); shape.ahead--)
        for (shape.lane_rows = stacked ? MAX_LANE_ROWS : 1; shape.lane_rows; shape.lane_rows--)
            for (shape.warps = stacked ? HC_MAX_GROUP_ROWS / MAX_LANE_ROWS : 1; shape.warps > 0; shape.warps -= SCHEDULERS)
                try_lengths(plan, schedule, shape, best);
}

// Short grids give a tile several strips, so that it has enough to do.
static void set_width(const hc_plan *plan, hc_shape *shape)
{
    const hc_target *target = &plan->target;
    const int64_t plenty = (int64_t)target->units * MAX_RESIDENT_WARPS * 4;
    const int64_t spare = hc_ceil_div(target->block[0], strip_width(shape)) / plenty;
    const int64_t most = MAX_LENGTH / hc_lesser(shape->length, target->block[plan->along]);
    shape->width = strip_width(shape) * (int)hc_greater(hc_lesser(spare, most), 1);
}

hc_shape hc_gpu_shape(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *rim)
{
    const bool stacked = plan->model->dim == 3;
    hc_shape best = {.seconds = INFINITY};
    if (schedule->driver == HC_FLAT_GPU)
        try_lengths(plan, schedule, (hc_shape){1, 1, stacked ? FLAT_WARPS : 1, .ahead = 1}, &best);

    // Shared memory is read 16 bytes at a time.
    const int most_cells = (stacked ? 16 : HC_MAX_LANE_BYTES) / (int)plan->model->precision;
    for (int cells = 1; cells <= most_cells && schedule->driver == HC_MARCH_GPU; cells *= 2) {
        const hc_shape shape = {cells, .margin = {(int)hc_round_up(hc_reach_along(&schedule->reach, 0), cells), hc_reach_along(&schedule->reach, plan->across)}};
        try_groups(plan, schedule, shape, &best);
        // A rim is hardly wider than its reach, so wider lanes would be wasted on it.
        if (rim && isfinite(best.seconds) && strip_width(&shape) >= 2 * shape.margin[0]) break;
    }
    if (!rim && getenv("HC_TUNE")) { // TEMPORARY
        hc_shape t = {0};
        int flat = 0;
        sscanf(getenv("HC_TUNE"), "%d,%d,%d,%d,%d,%d", &t.lane_cells, &t.lane_rows, &t.warps, &t.ahead, &t.length, &flat);
        if (flat != (schedule->driver == HC_FLAT_GPU)) { best.seconds *= 1e3; } else {
        if (!flat) t.margin[0] = (int)hc_round_up(hc_reach_along(&schedule->reach, 0), t.lane_cells), t.margin[1] = hc_reach_along(&schedule->reach, plan->across);
        t.height = t.warps * t.lane_rows - 2 * t.margin[1];
        t.seconds = isfinite(best.seconds) ? best.seconds : 1;
        if (t.height > 0) best = t; }
    } // END
    if (isinf(best.seconds)) return best;
    if (rim) best.length = (int)hc_lesser(rim->length, RIM_LENGTH);
    set_width(plan, &best);
    return best;
}
