// Tile shapes for a GPU. Registers decide: they bound the cells per lane and the warps in flight.
#include <math.h>

#include "plan/shape.h"
#include "plan/verdict.h"

enum {
    MAX_REGISTERS = 255,     ///< of a thread
    REGISTER_FILE = 65536,   ///< of a multiprocessor
    MAX_RESIDENT_WARPS = 32, ///< some allow more, which gains little
    SCHEDULERS = 4,          ///< of a multiprocessor; each issues an instruction a cycle
    PIECE_BYTES = 16,        ///< the most that a lane moves in one instruction
    BOOKKEEPING_REGISTERS = 24,
    MAX_LENGTH = 512,
    MAX_LANE_ROWS = 4,
    RIM_ROWS = 32, ///< a lone warp is slow, and the next pass waits for the last tile
    RIM_PLANES = 64,
    FLAT_WARPS = 8,
    FLAT_LENGTH = 32,
};

_Static_assert(MAX_LENGTH *MAX_LANE_ROWS * 4 <= HC_MAX_QUICK_TERMS,
               "quick sums would lose their bound");

static const double memory_latency = 1200; // cycles, under load
static const double attainable = 0.8;      // of the peak bandwidth
static const double lone_warp_cycles = 2;  // per instruction, with no other warp to fill the gaps

/// One iteration of one warp.
typedef struct {
    double instructions;
    double cache_cycles; ///< of the L1 cache and shared memory, which move 128 bytes in each
    int registers;
} warp_cost;

static int words_of(const hc_plan *plan, const hc_schedule *schedule, int member)
{
    return hc_value_bytes(plan, hc_cone_node(plan->graph, &schedule->cone, member)) / 4;
}

static int seam_rows(const hc_seam *seam, const hc_shape *shape)
{
    return (int)hc_lesser(seam->below + seam->above, shape->lane_rows);
}

int hc_shared_bytes(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *shape)
{
    int64_t words = 0;
    for (int k = 0; k < schedule->seams.count; k++)
        words += (int64_t)seam_rows(&schedule->seams.items[k], shape) *
                 words_of(plan, schedule, schedule->seams.items[k].stage);
    return (int)hc_lesser(2 * 4 * words * shape->lane_cells * HC_WARP * shape->warps, INT32_MAX);
}

static void add_shuffles_and_seams(const hc_plan *plan, const hc_schedule *schedule,
                                   const hc_shape *shape, warp_cost *cost)
{
    for (int n = 0; n < schedule->loops.count; n++)
        for (int k = 0; k < schedule->loops.items[n].taps.count; k++) {
            const hc_tap *tap = &schedule->loops.items[n].taps.items[k];
            const int shuffles =
                words_of(plan, schedule, tap->stage) * (tap->left + tap->right) * shape->lane_rows;
            cost->instructions += 2 * shuffles;
            cost->cache_cycles += shuffles;
        }
    int64_t foreign = 0;
    for (int k = 0; k < schedule->seams.count; k++) {
        const hc_seam *seam = &schedule->seams.items[k];
        const int words = words_of(plan, schedule, seam->stage),
                  rows = seam_rows(seam, shape) + seam->below + seam->above;
        cost->instructions += rows;
        cost->cache_cycles += rows * shape->lane_cells * words;
        foreign = hc_greater(foreign, (int64_t)(seam->below + seam->above) * words);
    }
    cost->registers += (int)foreign * shape->lane_cells;
}

// The flat driver's reads. Unless it takes single cells, it holds all of them at once.
static void add_reads(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *shape,
                      warp_cost *cost)
{
    const int cells = shape->lane_cells, words = cells * (int)plan->model->precision / 4;
    for (int n = 0; n < schedule->loops.count; n++)
        for (int k = 0; k < schedule->loops.items[n].taps.count; k++) {
            const hc_tap *tap = &schedule->loops.items[n].taps.items[k];
            const int sideways =
                (int)(hc_ceil_div(tap->left, cells) + hc_ceil_div(tap->right, cells));
            cost->instructions += 1 + sideways;
            cost->cache_cycles += words + (words + 1) * sideways; // those straddle a line
            if (cells > 1) cost->registers += (1 + sideways) * words;
        }
}

static warp_cost cost_of(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *shape)
{
    const int cells = shape->lane_cells * shape->lane_rows,
              unrolling = hc_unrolling(schedule, shape);
    warp_cost cost = {.instructions = 10, .registers = BOOKKEEPING_REGISTERS};
    for (int m = 0; m < schedule->cone.count; m++) {
        const hc_node *node = hc_cone_node(plan->graph, &schedule->cone, m);
        const hc_stage *stage = &schedule->stages[m];
        const int words = words_of(plan, schedule, m);
        const int kept = (int)hc_greater(stage->window - 1, 0) +
                         (node->op == HC_OP_LOAD && stage->window ? shape->ahead : 0);
        cost.registers += kept * cells * words + (node->op == HC_OP_SUM ? 8 : 0);
        if (hc_is_sink(node->op)) cost.registers += words;
        if (node->op == HC_OP_LOAD || hc_is_sink(node->op))
            cost.instructions += 6 * shape->lane_rows;
        // A window longer than the unrolling has to be moved along.
        if (stage->window > unrolling)
            cost.instructions += (double)(stage->window - 1) * cells * words / unrolling;
        if (stage->loop >= 0)
            cost.instructions +=
                hc_op_cost(node) * cells * (words == 2 ? plan->target.f64_ratio : 1);
    }
    (schedule->driver == HC_FLAT_GPU ? add_reads : add_shuffles_and_seams)(plan, schedule, shape,
                                                                           &cost);
    cost.registers += cost.registers / 4; // for values in flight, as compilers schedule them
    const int limit = (int)hc_lesser(MAX_REGISTERS, REGISTER_FILE / HC_WARP /
                                                        hc_round_up(shape->warps, SCHEDULERS));
    const int spilled = (int)hc_greater(cost.registers - limit, 0);
    cost.instructions += 20 * spilled;
    cost.registers -= spilled;
    return cost;
}

static int strip_width(const hc_shape *shape)
{
    return HC_WARP * shape->lane_cells - 2 * shape->margin[0];
}

static double resident_warps(const hc_plan *plan, const hc_schedule *schedule, warp_cost cost,
                             const hc_shape *shape)
{
    const int64_t warps =
        REGISTER_FILE / SCHEDULERS / HC_WARP / hc_round_up(cost.registers, 8) * SCHEDULERS;
    const int64_t by_memory =
        plan->target.shared_bytes / hc_greater(hc_shared_bytes(plan, schedule, shape), 1);
    const int64_t groups =
        hc_lesser(hc_lesser(warps, MAX_RESIDENT_WARPS) / shape->warps, by_memory);
    return (double)(hc_greater(groups, 1) * shape->warps * plan->target.units);
}

static double seconds_with(const hc_plan *plan, const hc_schedule *schedule, warp_cost cost,
                           const hc_shape *shape)
{
    const hc_target *target = &plan->target;
    const hc_slicing x = hc_slice(plan, 0, strip_width(shape)),
                     y = hc_slice(plan, plan->across, shape->height),
                     z = hc_slice(plan, plan->along, shape->length);
    const double tiles = x.count * y.count * z.count * target->blocks, warps = tiles * shape->warps;
    const double iterations = z.side + schedule->last - schedule->first;
    const double cycles = fmax(cost.instructions / SCHEDULERS, cost.cache_cycles);
    const double issue = warps * iterations * cycles / target->units / target->clock;

    // Tiles that lie one above another run together, and find part of their overlap in cache.
    double cells = tiles * x.side * y.side * z.side * schedule->args[HC_ARG_OUTPUT].count;
    for (int k = 0; k < schedule->args[HC_ARG_INPUT].count; k++) {
        const hc_reach *reach = &schedule->stages[schedule->args[HC_ARG_INPUT].items[k]].reach;
        cells += tiles * (x.side + 2 * shape->margin[0]) *
                 (y.side + 0.5 * hc_overlap(reach, plan->across)) *
                 (z.side + hc_overlap(reach, plan->along));
    }
    const double memory = cells * plan->model->precision / (attainable * target->bandwidth);
    const double alone = iterations *
                         fmax(cost.instructions * lone_warp_cycles, memory_latency / shape->ahead) /
                         target->clock;

    // Warps that meet at a barrier tend to compute together and wait for memory together.
    const double blend = schedule->seams.count ? 1.5 : 3;
    // The card runs half empty while its last warps finish.
    const double busy = fmax(pow(pow(issue, blend) + pow(memory, blend), 1 / blend),
                             alone * warps / resident_warps(plan, schedule, cost, shape));
    return fmax(busy, 0.5 * alone) + 0.5 * alone + target->pass_seconds;
}

static void try_lengths(const hc_plan *plan, const hc_schedule *schedule, hc_shape shape,
                        hc_shape *best)
{
    shape.height = shape.warps * shape.lane_rows - 2 * shape.margin[1];
    if (strip_width(&shape) < 1 || shape.height < 1) return;
    if (hc_shared_bytes(plan, schedule, &shape) > plan->target.shared_bytes) return;
    const warp_cost cost = cost_of(plan, schedule, &shape);
    const bool holds_its_reads = schedule->driver == HC_FLAT_GPU && shape.lane_cells > 1;
    shape.groups =
        holds_its_reads && 2 * cost.registers * HC_WARP * shape.warps <= REGISTER_FILE * 5 / 4 ? 2
                                                                                               : 1;
    for (shape.length = schedule->driver == HC_FLAT_GPU ? FLAT_LENGTH : MAX_LENGTH;
         shape.length >= 2; shape.length = shape.length * 3 / 4) {
        shape.seconds = seconds_with(plan, schedule, cost, &shape);
        if (shape.seconds < best->seconds) *best = shape;
    }
}

static void try_groups(const hc_plan *plan, const hc_schedule *schedule, hc_shape shape,
                       hc_shape *best)
{
    const bool stacked = plan->model->dim == 3;
    for (shape.ahead = shape.is_rolled ? 1 : 3; shape.ahead >= (stacked || shape.is_rolled ? 1 : 2);
         shape.ahead--)
        for (shape.lane_rows = stacked ? MAX_LANE_ROWS : 1; shape.lane_rows; shape.lane_rows--)
            for (shape.warps = stacked ? HC_MAX_GROUP_ROWS / MAX_LANE_ROWS : 1; shape.warps > 0;
                 shape.warps -= SCHEDULERS)
                try_lengths(plan, schedule, shape, best);
}

// Short grids give a tile several strips, so that it has enough to do.
static void set_width(const hc_plan *plan, hc_shape *shape)
{
    const hc_target *target = &plan->target;
    const int64_t plenty = (int64_t)target->units * MAX_RESIDENT_WARPS * 4;
    const int64_t spare = target->block[0] / (HC_WARP * plenty * shape->lane_cells);
    const int64_t most = MAX_LENGTH / hc_lesser(shape->length, target->block[plan->along]);
    shape->width = strip_width(shape) * (int)hc_greater(hc_lesser(spare, most), 1);
}

hc_shape hc_gpu_shape(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *rim)
{
    const bool stacked = plan->model->dim == 3;
    hc_shape best = {.seconds = INFINITY};
    for (int cells = 1;
         cells * plan->model->precision <= PIECE_BYTES && schedule->driver == HC_FLAT_GPU;
         cells *= 2)
        try_lengths(plan, schedule, (hc_shape){cells, 1, stacked ? FLAT_WARPS : 1, .ahead = 1},
                    &best);

    const int most_cells =
        (stacked ? PIECE_BYTES : HC_MAX_LANE_BYTES) / (int)plan->model->precision;
    for (int cells = 1; cells <= most_cells && schedule->driver == HC_MARCH_GPU; cells *= 2) {
        const hc_shape shape = {
            cells,
            .margin = {(int)hc_round_up(hc_reach_along(&schedule->reach, 0), cells),
                       hc_reach_along(&schedule->reach, plan->across)},
            .is_rolled = rim && (rim->is_rolled || !stacked || plan->tidying.updates.count)};
        try_groups(plan, schedule, shape, &best);
        // A rim is hardly wider than its reach, so wider lanes would be wasted on it.
        if (rim && isfinite(best.seconds) && strip_width(&shape) >= 2 * shape.margin[0]) break;
    }
    if (!best.lane_cells) return best;
    if (rim) best.length = (int)hc_lesser(rim->length, stacked ? RIM_PLANES : RIM_ROWS);
    set_width(plan, &best);
    return best;
}
