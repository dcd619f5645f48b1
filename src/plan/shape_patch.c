// Shapes for a GPU's patches. Each is one long run of instructions with a barrier between its
// loops, and a multiprocessor seldom has more than one or two.
#include <math.h>

#include "base/kernel_reduce.h"
#include "plan/shape.h"

enum {
    BOOKKEEPING_REGISTERS = 20,
    MAX_INSTRUCTIONS = 8000, ///< of a warp: they take long to compile, and are fetched only once
    MAX_PATCHES = 4,         ///< for each multiprocessor; with more, marching wastes less
};

// In cycles.
static const double per_barrier = 70, per_link = 8, per_fetch = 0.3;
static const double per_point = 1; // its test differs from cell to cell, and no register keeps it
static const double bytes_per_cycle = 56; // between the L2 cache and a multiprocessor
static const double lone_warps = 2;       // few warps leave gaps, as if so many more had to run

/// What a lane does and holds, for each of its cells or rows.
typedef struct {
    double cell_instructions, row_shuffles, seam_words, links;
    int live_words, barriers;
} patch_cost;

// A value lives from its own loop to the last that reads it.
static int most_live_words(const hc_plan *plan, const hc_schedule *schedule)
{
    int *change = HC_NEW(plan->graph->arena, int, schedule->loops.count + 1);
    for (int m = 0; m < schedule->cone.count; m++) {
        const hc_stage *stage = &schedule->stages[m];
        if (!stage->window) continue;
        change[stage->loop + 1] += hc_words_of(plan, schedule, m);
        change[stage->last_loop + 1] -= hc_words_of(plan, schedule, m);
    }
    int live = 0, most = 0;
    for (int n = 0; n < schedule->loops.count; n++) most = (int)hc_greater(most, live += change[n]);
    return most;
}

static patch_cost cost_of(const hc_plan *plan, const hc_schedule *schedule)
{
    patch_cost cost = {.live_words = most_live_words(plan, schedule)};
    for (int m = 0; m < schedule->cone.count; m++) {
        if (schedule->stages[m].loop < 0) continue;
        cost.cell_instructions += hc_gpu_op_cost(plan, schedule, m);
        const hc_node *node = hc_cone_node(plan->graph, &schedule->cone, m);
        cost.links += hc_op_cost(node);
        if (hc_folds_away(plan->graph, node) &&
            hc_node_of(plan->graph, node->args[0])->axes == plan->graph->axes)
            cost.cell_instructions += per_point;
    }
    for (int n = 0; n < schedule->loops.count; n++)
        for (int k = 0; k < schedule->loops.items[n].taps.count; k++) {
            const hc_tap *tap = &schedule->loops.items[n].taps.items[k];
            cost.row_shuffles += hc_words_of(plan, schedule, tap->stage) * (tap->left + tap->right);
        }
    for (int k = 0; k < schedule->seams.count; k++) {
        const hc_seam *seam = &schedule->seams.items[k];
        cost.seam_words +=
            2 * (seam->below + seam->above) * hc_words_of(plan, schedule, seam->stage);
        cost.barriers += !k || seam->loop != seam[-1].loop;
    }
    return cost;
}

// Warps add their totals up in shared memory, with a thread for each word; see gpu_flush.cu.
static bool has_room_to_flush(const hc_plan *plan, const hc_schedule *schedule,
                              const hc_shape *shape)
{
    enum { KINDS = 3, BYTES = sizeof(hc_total), WORDS = BYTES / sizeof(hc_u64) };
    return HC_WARP * shape->warps >= WORDS &&
           hc_shared_bytes(plan, schedule, shape) + KINDS * BYTES <= plan->target.shared_bytes;
}

static double seconds_with(const hc_plan *plan, const hc_schedule *schedule, patch_cost cost,
                           const hc_shape *shape)
{
    const hc_target *target = &plan->target;
    const int cells = shape->lane_cells * shape->lane_rows;
    const int registers = BOOKKEEPING_REGISTERS + cost.live_words * cells * 5 / 4 +
                          shape->lane_cells * (int)plan->model->precision;
    const double shuffles = cost.row_shuffles * shape->lane_rows,
                 instructions = cost.cell_instructions * cells + shuffles + cost.seam_words;
    const hc_box block = hc_largest_block(plan);
    const double patches = hc_slice(&block, 0, shape->width).count *
                           hc_slice(&block, plan->along, shape->length).count * target->blocks;
    if (registers > hc_register_limit(shape->warps) || instructions > MAX_INSTRUCTIONS ||
        patches > MAX_PATCHES * target->units || !has_room_to_flush(plan, schedule, shape))
        return INFINITY;

    const double rounds = ceil(patches / target->units), warps = rounds * shape->warps;
    const double issue = instructions * (ceil(warps / HC_SCHEDULERS) + per_fetch),
                 trade = (shuffles + cost.seam_words * shape->lane_cells) * warps,
                 waits = per_barrier * cost.barriers + per_link * cost.links / cells;
    const double arrays = schedule->args[HC_ARG_INPUT].count + schedule->args[HC_ARG_OUTPUT].count,
                 moves =
                     arrays * warps * HC_WARP * cells * plan->model->precision / bytes_per_cycle;
    return (hypot(issue, trade) * (1 + lone_warps / shape->warps) + moves + rounds * waits) /
               target->clock +
           target->pass_seconds;
}

hc_shape hc_patch_shape(const hc_plan *plan, const hc_schedule *schedule, const hc_demand *demand)
{
    const patch_cost cost = cost_of(plan, schedule);
    hc_shape best = {.seconds = INFINITY};
    for (int cells = 1; cells * plan->model->precision <= HC_PIECE_BYTES; cells *= 2)
        for (int rows = 1; rows <= 16; rows++)
            for (int warps = HC_SCHEDULERS; warps <= 32; warps += HC_SCHEDULERS) {
                hc_shape shape = {cells, rows, warps, .groups = 1, .ahead = 1, .height = 1};
                if (!hc_grant(plan, &demand->wish, &shape) || shape.has_rings) continue;
                shape.margin[0] =
                    (int)hc_round_up(hc_reach_along(&schedule->reach, 0), shape.lane_cells);
                shape.margin[1] = hc_reach_along(&schedule->reach, plan->along);
                shape.width = hc_strip_width(&shape);
                shape.length = shape.warps * shape.lane_rows - 2 * shape.margin[1];
                if (shape.width < 1 || shape.length < 1) continue;
                shape.seconds = seconds_with(plan, schedule, cost, &shape);
                if (shape.seconds < best.seconds) best = shape;
            }
    return best;
}
