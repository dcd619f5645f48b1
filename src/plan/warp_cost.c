#include "plan/warp_cost.h"

#include <math.h>

// Fitted to an H200.
enum { CACHED_INSTRUCTIONS = 2100 }; // a longer loop is fetched anew each time round
static const double per_spilled_register = 15;

// To or from shared memory.
static void move_plane(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *shape,
                       int member, hc_warp_cost *cost)
{
    const int words = hc_words_of(plan, schedule, member) * shape->lane_cells;
    cost->instructions += (double)(hc_ceil_div(words, 4) * shape->lane_rows);
    cost->cache_cycles += 1.3 * words * shape->lane_rows;
}

static void add_shuffles_and_seams(const hc_plan *plan, const hc_schedule *schedule,
                                   const hc_shape *shape, hc_warp_cost *cost)
{
    for (int n = 0; n < schedule->loops.count; n++)
        for (int k = 0; k < schedule->loops.items[n].taps.count; k++) {
            const hc_tap *tap = &schedule->loops.items[n].taps.items[k];
            const int shuffles = hc_words_of(plan, schedule, tap->stage) *
                                 (tap->left + tap->right) * shape->lane_rows;
            cost->instructions += 2 * shuffles;
            cost->cache_cycles += shuffles;
            if (hc_is_ring(schedule, shape, tap->stage) &&
                hc_tap_age(schedule, &schedule->loops.items[n], tap))
                move_plane(plan, schedule, shape, tap->stage, cost);
        }
    int64_t foreign = 0;
    for (int k = 0; k < schedule->seams.count; k++) {
        const hc_seam *seam = &schedule->seams.items[k];
        const int words = hc_words_of(plan, schedule, seam->stage),
                  rows = hc_seam_rows(seam, shape) + seam->below + seam->above;
        cost->instructions += rows;
        cost->cache_cycles += rows * shape->lane_cells * words;
        foreign = hc_greater(foreign, (int64_t)(seam->below + seam->above) * words);
    }
    cost->registers += (int)foreign * shape->lane_cells;
}

// The flat driver's reads. Unless it takes single cells, it holds all of them at once.
static void add_reads(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *shape,
                      hc_warp_cost *cost)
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

static void add_stage(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *shape,
                      int member, hc_warp_cost *cost)
{
    const hc_node *node = hc_cone_node(plan->graph, &schedule->cone, member);
    const hc_stage *stage = &schedule->stages[member];
    const int cells = shape->lane_cells * shape->lane_rows,
              words = hc_words_of(plan, schedule, member),
              unrolling = hc_unrolling(schedule, shape);
    const bool is_ring = hc_is_ring(schedule, shape, member),
               is_fed = node->op == HC_OP_LOAD && stage->window;
    cost->registers +=
        ((is_ring ? 1 : (int)hc_greater(stage->window - 1, 0)) + is_fed) * cells * words;
    if (node->op == HC_OP_SUM) cost->registers += 12 + 2 * shape->lane_cells;
    if (hc_is_sink(node->op)) cost->registers += words;
    if (node->op == HC_OP_LOAD || hc_is_sink(node->op)) cost->instructions += 6 * shape->lane_rows;
    for (int moves = is_ring + 2 * is_fed; moves; moves--)
        move_plane(plan, schedule, shape, member, cost);
    // A window longer than the unrolling has to be moved along.
    if (stage->window > unrolling && !is_ring)
        cost->instructions += (double)(stage->window - 1) * cells * words / unrolling;
    if (stage->loop < 0) return;
    cost->instructions += hc_op_cost(node) * cells;
    cost->f64_waits += (hc_gpu_op_cost(plan, schedule, member) - hc_op_cost(node)) * cells;
    cost->divides |= node->op == HC_OP_DIVIDE;
}

// How much longer a march's instructions take than one to a cycle.
static double slowdown(const hc_schedule *schedule, const hc_shape *shape, hc_warp_cost cost,
                       int limit)
{
    double factor = 1;
    // A division's branch keeps one turn from overlapping the next, which narrow lanes depend on.
    if (cost.divides) factor *= 1 + 0.5 / (shape->lane_cells * shape->lane_rows);
    const bool is_cached = cost.instructions * hc_unrolling(schedule, shape) <= CACHED_INSTRUCTIONS;
    // Several warps fill one another's gaps, and fetch together.
    if (shape->warps > 1) return factor * (is_cached ? 1 : 1.1);
    // Near the limit, a compiler orders instructions to save registers and not time.
    factor *= fmax(1, 1.15 * fmin(1.08 * cost.registers, limit) / limit);
    return factor * (is_cached ? 1 : 1.5);
}

hc_warp_cost hc_warp_cost_of(const hc_plan *plan, const hc_schedule *schedule,
                             const hc_shape *shape)
{
    const bool is_flat = schedule->driver == HC_FLAT_GPU;
    hc_warp_cost cost = {.instructions = 10};
    for (int m = 0; m < schedule->cone.count; m++)
        if (!hc_is_mostly_idle(schedule, m)) add_stage(plan, schedule, shape, m, &cost);
    (is_flat ? add_reads : add_shuffles_and_seams)(plan, schedule, shape, &cost);
    if (cost.divides) cost.registers += shape->lane_cells * (int)plan->model->precision;
    cost.registers = cost.registers * 27 / 20 + 12; // with addresses, and values in flight
    const int limit = hc_register_limit(shape->warps);
    const int spilled = (int)hc_greater(cost.registers - limit, 0);
    const double factor = is_flat ? 1 : slowdown(schedule, shape, cost, limit);
    cost.instructions =
        (cost.instructions + cost.f64_waits) * factor + per_spilled_register * spilled;
    cost.registers -= spilled;
    return cost;
}
