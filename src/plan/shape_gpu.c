// Tile shapes for GPU warps. Registers decide: they bound the cells per lane and the warps in
// flight.
#include <math.h>

#include "plan/shape.h"
#include "plan/verdict.h"

enum {
    MAX_REGISTERS = 255,     ///< of a thread
    REGISTER_FILE = 65536,   ///< of a multiprocessor
    MAX_RESIDENT_WARPS = 32, ///< as each is a thread block
    SCHEDULERS = 4,          ///< of a multiprocessor; each issues an instruction a cycle
    BOOKKEEPING_REGISTERS = 24,

    MAX_ROWS = 512,
    RIM_ROWS = 64,
};

static const double memory_latency = 1200; // cycles, under load
static const double lone_warp_cycles = 2;  // per instruction, with no other warp to fill the gaps

typedef struct {
    double instructions; ///< of one iteration
    int registers;
} lane_cost;

static lane_cost cost_of(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *shape)
{
    const int cells = shape->lane_cells;
    lane_cost cost = {.instructions = 10, .registers = BOOKKEEPING_REGISTERS};
    for (int m = 0; m < schedule->cone.count; m++) {
        const hc_node *node = hc_cone_node(plan->graph, &schedule->cone, m);
        const hc_stage *stage = &schedule->stages[m];
        const int words = hc_value_bytes(plan, node) / 4;
        const int kept =
            (int)hc_greater(stage->window - 1, 0) + (node->op == HC_OP_LOAD ? shape->ahead : 0);
        cost.registers += kept * cells * words + (node->op == HC_OP_SUM ? 8 : 0);
        if (hc_is_sink(node->op)) cost.registers += words;
        if (node->op == HC_OP_LOAD || hc_is_sink(node->op)) cost.instructions += 6;
        // A window longer than the unrolling has to be moved along.
        if (stage->window > shape->ahead)
            cost.instructions += (double)(stage->window - 1) * cells * words / shape->ahead;
        if (stage->loop >= 0)
            cost.instructions +=
                hc_op_cost(node) * cells * (words == 2 ? plan->target.f64_ratio : 1);
    }
    for (int n = 0; n < schedule->loops.count; n++)
        for (int k = 0; k < schedule->loops.items[n].taps.count; k++) {
            const hc_tap *tap = &schedule->loops.items[n].taps.items[k];
            const int words =
                hc_value_bytes(plan, hc_cone_node(plan->graph, &schedule->cone, tap->stage)) / 4;
            cost.instructions += 2 * words * (tap->left + tap->right); // shuffles
        }
    cost.registers += cost.registers / 4; // for values in flight, as compilers schedule them
    const int spilled = (int)hc_greater(cost.registers - MAX_REGISTERS, 0);
    cost.instructions += 20 * spilled;
    cost.registers -= spilled;
    return cost;
}

static int strip_width(const hc_shape *shape)
{
    return HC_WARP * shape->lane_cells - 2 * shape->margin;
}

static double seconds_with(const hc_plan *plan, const hc_schedule *schedule, lane_cost cost,
                           const hc_shape *shape)
{
    const hc_target *target = &plan->target;
    const int64_t down = hc_ceil_div(target->block[1], shape->rows);
    const double strips = (double)(hc_ceil_div(target->block[0], strip_width(shape)) * down);
    const double iterations =
        (double)target->block[1] / (double)down + schedule->last - schedule->first;
    const int64_t per_unit =
        REGISTER_FILE / SCHEDULERS / HC_WARP / hc_round_up(cost.registers, 8) * SCHEDULERS;
    const double resident = (double)(hc_lesser(per_unit, MAX_RESIDENT_WARPS) * target->units);

    const double issue =
        strips * iterations * cost.instructions / (SCHEDULERS * target->units) / target->clock;
    const double cells_read =
        strips * iterations * HC_WARP * shape->lane_cells * schedule->args[HC_ARG_INPUT].count;
    const double cells_written =
        (double)target->block[0] * (double)target->block[1] * schedule->args[HC_ARG_OUTPUT].count;
    const double memory =
        (cells_read + cells_written) * plan->model->precision / (0.88 * target->bandwidth);
    const double alone = iterations *
                         fmax(cost.instructions * lone_warp_cycles, memory_latency / shape->ahead) /
                         target->clock;

    // The card runs half empty while its last warps finish.
    const double busy = fmax(cbrt(pow(issue, 3) + pow(memory, 3)), alone * strips / resident);
    return fmax(busy, 0.5 * alone) + 0.5 * alone + target->pass_seconds;
}

// Short grids give a tile several strips, so that it has enough to do.
static void set_width(const hc_plan *plan, hc_shape *shape)
{
    const hc_target *target = &plan->target;
    const int64_t plenty = (int64_t)target->units * MAX_RESIDENT_WARPS * 4;
    const int64_t spare = hc_ceil_div(target->block[0], strip_width(shape)) / plenty;
    const int64_t most = MAX_ROWS / hc_lesser(shape->rows, target->block[1]);
    shape->width = strip_width(shape) * (int)hc_greater(hc_lesser(spare, most), 1);
}

_Static_assert(MAX_ROWS *HC_MAX_LANE_BYTES / 4 <= HC_MAX_QUICK_TERMS,
               "quick sums would lose their bound");

hc_shape hc_gpu_shape(const hc_plan *plan, const hc_schedule *schedule, const hc_shape *rim)
{
    hc_shape best = {.lane_cells = 1, .ahead = 1, .rows = RIM_ROWS / 2, .seconds = INFINITY};
    if (schedule->driver == HC_FLAT_GPU) {
        best.seconds = seconds_with(plan, schedule, cost_of(plan, schedule, &best), &best);
        set_width(plan, &best);
        return best;
    }
    const int64_t reach = hc_greater(schedule->extent.cells[0][0], schedule->extent.cells[0][1]);
    for (int cells = 1; cells * plan->model->precision <= HC_MAX_LANE_BYTES; cells *= 2) {
        hc_shape shape = {.lane_cells = cells, .margin = (int)hc_round_up(reach, cells)};
        if (strip_width(&shape) < shape.margin) continue;
        for (shape.ahead = 3; shape.ahead >= 2; shape.ahead--) {
            const lane_cost cost = cost_of(plan, schedule, &shape);
            for (shape.rows = MAX_ROWS; shape.rows >= 2; shape.rows = shape.rows * 3 / 4) {
                shape.seconds = seconds_with(plan, schedule, cost, &shape);
                if (shape.seconds < best.seconds) best = shape;
            }
        }
        // A rim is hardly wider than its reach, so wider lanes would be wasted on it.
        if (rim && strip_width(&shape) >= 2 * shape.margin) break;
    }
    if (rim) best.rows = (int)hc_lesser(rim->rows, RIM_ROWS);
    set_width(plan, &best);
    return best;
}
