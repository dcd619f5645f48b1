// The schedule of a pass over a mesh. A slice's cells sweep their sides together, and take another
// sweep for each sum over faces that needs an earlier one.
//
// Loop 2n holds the values of cells that need n sweeps, and loop 2n + 1 is the next sweep. A value
// of sides is never kept, so it is a member of every sweep that needs it.
#include <string.h>

#include "plan/variant.h"

enum {
    GPU_WARPS = 8,
    GPU_STRETCH = 1024, ///< each flushes its totals, so they should not be short
    CPU_SLICE = 8,
    CPU_STRETCH = 2048,
    STRETCHES_PER_UNIT = 8,
};

int hc_slice_cells(const hc_target *target) { return target->gpu ? HC_WARP : CPU_SLICE; }

static bool runs_in_sweep(const hc_graph *graph, const hc_node *node)
{
    return node->op == HC_OP_FACES || hc_holds_sides(graph, node);
}

static int assign_loops(const hc_graph *graph, hc_schedule *schedule)
{
    const int *sweeps = hc_count_sweeps(graph, &schedule->cone);
    int last = 0;
    for (int m = 0; m < schedule->cone.count; m++) {
        const hc_node *node = hc_cone_node(graph, &schedule->cone, m);
        schedule->stages[m].loop =
            hc_is_uniform(node) ? -1 : 2 * sweeps[m] + runs_in_sweep(graph, node);
        last = (int)hc_greater(last, schedule->stages[m].loop);
    }
    return last + 1;
}

// Marks what loop `position` computes, and counts the uses of its operands.
static void mark_members(const hc_graph *graph, hc_schedule *schedule, int position, bool *marks)
{
    for (int m = schedule->cone.count - 1; m >= 0; m--) {
        const hc_node *node = hc_cone_node(graph, &schedule->cone, m);
        const hc_stage *stage = &schedule->stages[m];
        marks[m] |= stage->loop == position && (stage->hoisted || hc_is_sink(node->op));
        for (int k = 0; k < HC_MAX_OPERANDS && marks[m] && node->op != HC_OP_ACROSS; k++) {
            const int arg = schedule->cone.items[m].args[k];
            if (arg < 0) continue;
            const hc_node *operand = hc_cone_node(graph, &schedule->cone, arg);
            hc_stage *source = &schedule->stages[arg];
            source->uses++;
            const bool is_local =
                hc_is_per_side(operand) || (source->loop == position && operand->op != HC_OP_FACES);
            marks[arg] |= is_local;
            source->hoisted |= !is_local;
        }
    }
}

static void form_loops(const hc_graph *graph, hc_schedule *schedule, int count)
{
    bool *marks = HC_NEW(graph->arena, bool, schedule->cone.count);
    for (int n = 0; n < count; n++) HC_PUSH(graph->arena, schedule->loops, (hc_loop){0});
    for (int n = count - 1; n >= 0; n--) {
        memset(marks, 0, schedule->cone.count);
        mark_members(graph, schedule, n, marks);
        for (int m = 0; m < schedule->cone.count; m++)
            if (marks[m]) HC_PUSH(graph->arena, schedule->loops.items[n].members, m);
    }
}

static void collect_arguments(const hc_graph *graph, hc_schedule *schedule)
{
    for (int m = 0; m < schedule->cone.count; m++) {
        const hc_node *node = hc_cone_node(graph, &schedule->cone, m);
        if (node->op == HC_OP_LOAD) HC_PUSH(graph->arena, schedule->args[HC_ARG_INPUT], m);
        if (node->op == HC_OP_STORE) HC_PUSH(graph->arena, schedule->args[HC_ARG_OUTPUT], m);
        if (node->op == HC_OP_GEOMETRY) HC_PUSH(graph->arena, schedule->args[HC_ARG_LINE], m);
        if (hc_is_uniform(node) && schedule->stages[m].uses)
            HC_PUSH(graph->arena, schedule->args[HC_ARG_F64], m);
    }
}

// Enough rows to keep a GPU's memory busy, and no more, since they wait in registers.
static int rows_at_once(const hc_graph *graph, const hc_cone *cone)
{
    int arrays = 0;
    for (int m = 0; m < cone->count; m++) arrays += hc_is_side_array(hc_cone_node(graph, cone, m));
    return arrays <= 2 ? 4 : arrays <= 5 ? 2 : 1;
}

static hc_shape shape_of(const hc_target *target, int rows)
{
    const int slice = hc_slice_cells(target), warps = target->gpu ? GPU_WARPS : 1;
    const int64_t even = target->block[0] / ((int64_t)STRETCHES_PER_UNIT * target->units);
    const int64_t least = target->gpu ? slice * warps : CPU_STRETCH / 2;
    const int64_t width =
        hc_lesser(hc_round_up(even + 1, least), target->gpu ? GPU_STRETCH : CPU_STRETCH);
    return (hc_shape){slice, .warps = warps, .ahead = rows, .width = (int)width};
}

hc_variant hc_sweep_of(const hc_plan *plan, const hc_pass *pass)
{
    const hc_graph *graph = plan->graph;
    hc_schedule schedule = {HC_FLAT_MESH, pass->cone};
    schedule.stages = HC_NEW(graph->arena, hc_stage, schedule.cone.count);
    form_loops(graph, &schedule, assign_loops(graph, &schedule));
    collect_arguments(graph, &schedule);
    return (hc_variant){HC_WHOLE, schedule,
                        shape_of(&plan->target, rows_at_once(graph, &pass->cone))};
}
