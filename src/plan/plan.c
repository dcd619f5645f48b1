#include "plan/plan.h"

#include <math.h>
#include <string.h>

#include "plan/pool.h"
#include "plan/terms.h"
#include "plan/variant.h"

enum {
    MAX_AUTO_FUSE = 32,
    MAX_AUTO_WAVES = 16,
    MAX_AUTO_NODES = 2000,         ///< in a pass of several waves that the cost model chooses
    RARE_STOP_PERIOD = 32,         ///< stops tested less often than this simply end a pass
    PASS_NODES = 8 * HC_MAX_NODES, ///< of room in the graph, for all the passes of a plan
    ROW_ALIGNMENT = 128,           ///< bytes: a line of a GPU's cache
};

/// What is kept of a script that has been tried: the most of each thing in any of its passes.
typedef struct {
    int passes, waves, size, reach[HC_AXES];
    int64_t bytes[2]; ///< read and written for a cell and for a side, by all passes together
    double seconds;   ///< likewise, if it was timed
} summary;

static bool is_too_large(const hc_plan *plan, const hc_pass *pass)
{
    // An observed pass has some arguments more, so a quarter of the room is left for those.
    const bool crowded =
        plan->target.gpu && pass->arguments * sizeof(double) > HC_MAX_GPU_ARGS_BYTES * 3 / 4;
    const int64_t reach = hc_greater(pass->reach[0], hc_greater(pass->reach[1], pass->reach[2]));
    return crowded || pass->size > MAX_AUTO_NODES || reach > HC_MAX_REACH;
}

static void count_traffic(const hc_plan *plan, const hc_pass *pass, int64_t bytes[2])
{
    const hc_edges sinks = hc_sinks_for(plan, pass, HC_INTERIOR);
    const hc_cone cone = hc_cone_of(plan->graph, sinks.items, sinks.count);
    bool crosses = false;
    for (int m = 0; m < cone.count; m++) {
        const hc_node *node = hc_cone_node(plan->graph, &cone, m);
        if (node->op == HC_OP_LOAD || node->op == HC_OP_STORE || node->op == HC_OP_GEOMETRY)
            bytes[hc_holds_sides(plan->graph, node)] += hc_value_bytes(plan, node);
        crosses |= node->op == HC_OP_ACROSS;
    }
    if (crosses) bytes[1] += sizeof(int);
}

// Writes the task's script, follows it in `pool` unless that is NULL, and throws it away.
static summary try_task(const hc_plan *plan, hc_task task, bool timed, hc_pool *pool)
{
    plan->graph->arena->in_trial = true;
    task.is_only_timed = timed;
    const hc_script script = hc_script_of(plan, task);
    summary most = {script.passes};
    for (int a = 0; a < script.actions.count; a++) {
        const hc_pass *pass = &script.actions.items[a].pass;
        most.waves = (int)hc_greater(most.waves, pass->waves);
        most.size = (int)hc_greater(most.size, pass->size);
        for (int axis = 0; axis < HC_AXES; axis++)
            most.reach[axis] = (int)hc_greater(most.reach[axis], pass->reach[axis]);
        if (!timed) count_traffic(plan, pass, most.bytes);
        if (!timed || !pass->sinks.count || isinf(most.seconds)) continue;
        const bool could_be_smaller = pass->waves > 1 || task.steps > 1;
        most.seconds +=
            could_be_smaller && is_too_large(plan, pass) ? INFINITY : hc_pass_seconds(plan, pass);
    }
    if (pool) {
        hc_pool_rehearse(pool, plan->graph, &script);
        hc_pool_release(pool, plan->arrays.output);
    }
    hc_arena_end_trial(plan->graph->arena);
    return most;
}

static summary try_step(const hc_plan *plan, bool observed)
{
    return try_task(plan, (hc_task){HC_TASK_STEPS, 1, observed}, false, NULL);
}

static double seconds_of(const hc_plan *plan, int steps)
{
    return try_task(plan, (hc_task){HC_TASK_STEPS, steps}, true, NULL).seconds;
}

// More waves in a pass save trips through memory, and cost registers and overlap. Cutting a step
// also gives up fusing it with the next.
static void choose_waves(hc_plan *plan, bool may_fuse)
{
    plan->waves = HC_ALL_WAVES;
    const int most = try_step(plan, false).waves, fewest = 1 + most / HC_MAX_PASSES;
    if (most <= 1) return;
    int best = HC_ALL_WAVES;
    double least = seconds_of(plan, 1);
    if (may_fuse && isfinite(least)) least = fmin(least, seconds_of(plan, 2) / 2);
    for (plan->waves = fewest; plan->waves < hc_lesser(most, fewest + MAX_AUTO_WAVES);
         plan->waves++) {
        const double seconds = seconds_of(plan, 1);
        if (seconds < least || isinf(least)) {
            least = seconds;
            best = plan->waves;
        }
        if (seconds >= 1.5 * least) break;
    }
    plan->waves = best;
}

// A report ends a pass, so the best depth is the one that gets from report to report soonest.
static int choose_fuse(const hc_plan *plan, int deepest)
{
    const hc_model *model = plan->model;
    const int64_t run = model->steps > 0 ? hc_lesser(model->steps, model->report) : model->report;
    double plain[MAX_AUTO_FUSE + 1] = {0}, observed[MAX_AUTO_FUSE + 1] = {0}, least = INFINITY;
    int best = 1;
    // Tables move the best depth only a little, and deep trials are the slow ones.
    if (plan->without_terms)
        deepest = (int)hc_lesser(deepest, plan->without_terms->fuse * 3 / 2 + 1);
    for (int steps = 1; steps <= hc_lesser(hc_lesser(deepest, MAX_AUTO_FUSE), run); steps++) {
        const int64_t plain_passes = (run - 1) / steps;
        const int rest = (int)(run - plain_passes * steps);
        plain[steps] = seconds_of(plan, steps);
        if (!observed[rest])
            observed[rest] =
                try_task(plan, (hc_task){HC_TASK_STEPS, rest, true}, true, NULL).seconds;
        if (isinf(observed[rest])) observed[rest] = plain[rest]; // it may outgrow the usual limits
        const double total = (double)plain_passes * plain[steps] + observed[rest];
        if (total > 2 * least) break;
        // Deeper passes take longer to compile, so they must gain something.
        if (total < 0.99 * least) {
            least = total;
            best = steps;
        }
    }
    return best;
}

void hc_plan_fuse_fewer(hc_plan *plan) { plan->fuse = choose_fuse(plan, plan->fuse * 7 / 8); }

static bool depends_on_reduction(const hc_plan *plan, hc_edge value)
{
    return hc_node_of(plan->graph, value)->traits & HC_REDUCED;
}

// Monitors and the checks of indices, whose registers follow the scalars'.
static bool is_only_reported(const hc_plan *plan, hc_edge variable)
{
    const hc_node *leaf = hc_node_of(plan->graph, variable);
    return hc_is_monitor(plan, variable) ||
           (leaf->op == HC_OP_SCALAR && leaf->slot >= plan->model->scalars.count);
}

// Why the host must act between one step and the next, or NULL.
static const char *obstacle_to_fusing(hc_plan *plan)
{
    const hc_model *model = plan->model;
    if (model->mesh) return "it has a mesh";
    if (model->step.events.count)
        return model->step.events.items[0].is_loop ? "it has a 'repeat'" : "it has a 'require'";
    if (plan->dt_varies) return "it changes 'dt'";
    for (int k = 0; k < model->step.updates.count; k++) {
        const hc_update *update = &model->step.updates.items[k];
        if (!is_only_reported(plan, update->variable) && depends_on_reduction(plan, update->value))
            return "it uses the result of a reduction";
    }
    plan->waves = HC_ALL_WAVES;
    return try_step(plan, false).passes > 1
               ? "a 'stop when' or a probe of it needs one reduction to compute another"
               : NULL;
}

// A pass reaches no further than its last step, observed, and the plain ones before it.
static int deepest_fuse(const hc_plan *plan, const summary *plain, const summary *last)
{
    int64_t deepest = hc_lesser(HC_MAX_FUSE, HC_MAX_PASS_NODES / hc_greater(last->size, 1));
    for (int axis = 0; axis < plan->model->dim; axis++) {
        if (last->reach[axis] > HC_MAX_REACH) return 0;
        if (plain->reach[axis])
            deepest =
                hc_lesser(deepest, 1 + (HC_MAX_REACH - last->reach[axis]) / plain->reach[axis]);
    }
    return (int)deepest;
}

static void choose_passes(hc_plan *plan, int fuse)
{
    hc_arena *arena = plan->graph->arena;
    hc_find_measured(plan);
    const char *obstacle = obstacle_to_fusing(plan);
    if (obstacle && fuse > 1)
        hc_raise(arena, HC_INVALID, "%s cannot fuse steps, because %s", plan->model->name,
                 obstacle);
    plan->watches &= !obstacle;
    if (plan->model->mesh)
        plan->waves = 1; // its ghosts are one cell deep
    else if (fuse <= 1)
        choose_waves(plan, !obstacle && !fuse);

    plan->whole_steps = !obstacle && plan->waves == HC_ALL_WAVES;
    plan->fuse = 1;
    if (plan->whole_steps) {
        const summary plain = try_step(plan, false), last = try_step(plan, true);
        const int deepest = deepest_fuse(plan, &plain, &last);
        if (fuse > 1 && fuse > deepest)
            hc_raise(arena, HC_INVALID,
                     "%s cannot fuse more than %d steps: a pass may reach %d cells and hold %d "
                     "operations",
                     plan->model->name, (int)hc_greater(deepest, 1), HC_MAX_REACH,
                     HC_MAX_PASS_NODES);
        plan->fuse = fuse ? fuse : choose_fuse(plan, deepest);
        plan->whole_steps = deepest > 0;
        for (int axis = 0; axis < HC_AXES && deepest; axis++)
            plan->ghosts[axis] = (plan->fuse - 1) * plain.reach[axis] + last.reach[axis];
    }
    plan->watches &= plan->whole_steps;
}

static void rehearse(hc_plan *plan, hc_pool *pool, hc_task task)
{
    const summary most = try_task(plan, task, false, pool);
    for (int axis = 0; axis < HC_AXES; axis++)
        plan->ghosts[axis] = (int)hc_greater(plan->ghosts[axis], most.reach[axis]);
}

// Goes through all that a run will do, to find the ghosts and the buffers that it takes.
static void settle_memory(hc_plan *plan)
{
    const hc_model *model = plan->model;
    hc_pool *pool = HC_NEW(plan->graph->arena, hc_pool, 1);
    for (int f = 0; f < model->fields.count; f++)
        if (model->fields.items[f].given) hc_pool_take(pool, f, model->fields.items[f].at_faces);
    for (int k = 0; k < plan->gathers; k++) hc_pool_take(pool, plan->arrays.tables + k, false);
    if (!model->mesh) rehearse(plan, pool, (hc_task){HC_TASK_START});
    for (int k = 0; k < plan->gathers; k++)
        if (plan->is_for_start[k]) hc_pool_release(pool, plan->arrays.tables + k);
    for (int k = plan->gathers; k < plan->tables.count; k += hc_tables_at_once(plan))
        rehearse(plan, pool, (hc_task){HC_TASK_TABLE, .index = k});
    if (model->mesh) rehearse(plan, pool, (hc_task){HC_TASK_START});
    rehearse(plan, pool, (hc_task){HC_TASK_CHECK});
    rehearse(plan, pool, (hc_task){HC_TASK_FIRST_LOOK});
    for (int f = 0; f < model->fields.count; f++) // those that start equal need not stay so
        if (hc_pool_is_shared(pool, f) && model->fields.items[f].changes)
            hc_pool_take(pool, f, model->fields.items[f].at_faces);
    for (int observed = 0; observed < 2; observed++)
        rehearse(plan, pool, (hc_task){HC_TASK_STEPS, plan->fuse, observed});
    rehearse(plan, pool, (hc_task){HC_TASK_TIDY});
    if (!plan->whole_steps || model->is_resumed) rehearse(plan, pool, (hc_task){HC_TASK_LOOK});
    for (int k = 0; k < model->outputs.count; k++)
        rehearse(plan, pool, (hc_task){HC_TASK_OUTPUT, .index = k});
    memcpy(plan->buffers, pool->buffers, sizeof plan->buffers);
}

// A sampler's tiles go one cell past a wall where a point lies that near to it.
static void make_room_for_samplers(hc_plan *plan)
{
    for (int axis = 0; axis < HC_AXES; axis++) {
        bool goes_past = false;
        for (int k = 0; k < plan->model->points.count; k++) {
            const bool *beyond = plan->model->points.items[k].needs.beyond[axis];
            goes_past |= beyond[0] || beyond[1];
        }
        plan->ghosts[axis] += goes_past;
    }
}

static void settle_strides(hc_plan *plan)
{
    const int64_t *block = plan->target.block, vector = hc_vector_cells(plan);
    const int64_t line = ROW_ALIGNMENT / plan->model->precision;
    int64_t pitch = hc_round_up(hc_round_up(plan->ghosts[0], vector) +
                                    hc_round_up(block[0] + plan->ghosts[0], vector),
                                line);
    if (pitch * plan->model->precision % 4096 == 0) pitch += line; // or rows would share cache sets
    plan->strides[0] = 1;
    plan->strides[1] = pitch;
    plan->strides[2] = pitch * (block[1] + 2 * (int64_t)plan->ghosts[1]);
    plan->block_planes = block[plan->along] + 2 * (int64_t)plan->ghosts[plan->along];
}

static void number_slots(hc_plan *plan)
{
    const hc_model *model = plan->model;
    plan->arrays.output = plan->arrays.tables + plan->tables.count;
    plan->arrays.spare = plan->arrays.output + 1;
    plan->registers.monitors = model->registers;
    plan->registers.peaks = plan->registers.monitors + model->monitors.count;
    plan->registers.stops = plan->registers.peaks + model->fields.count;
    plan->registers.answer = plan->registers.stops + model->stops.count;
    plan->registers.spare = plan->registers.answer + 1;
    if (plan->arrays.spare > HC_MAX_ARRAYS / 2 || plan->registers.spare > HC_MAX_REGISTERS / 2)
        hc_raise(
            plan->graph->arena, HC_INVALID,
            "%s needs more than %d arrays or %d scalars, counting those of its loops and tables",
            model->name, HC_MAX_ARRAYS / 2, HC_MAX_REGISTERS / 2);
}

static void lay_out(hc_plan *plan)
{
    settle_memory(plan);
    make_room_for_samplers(plan);
    for (int axis = 0; axis < HC_AXES; axis++) plan->ghosts[axis] += plan->terms.reach[axis];
    if (!plan->model->mesh) settle_strides(plan);
}

// Whether `other`, which reads its terms from tables, is the better plan.
static bool terms_pay(const hc_plan *plan, hc_plan *other, int fuse)
{
    const int wished = hc_wished(&plan->target.wish, HC_WISH_TERMS, -1);
    if (!other || !plan->whole_steps || !wished) return false;
    plan->graph->node_limit += PASS_NODES;
    number_slots(other);
    choose_passes(other, fuse);
    const double share =
        seconds_of(other, other->fuse) / other->fuse / (seconds_of(plan, plan->fuse) / plan->fuse);
    // A GPU gains more than its cost model says, as it also loses the branches of divisions.
    return wished > 0 || share < (plan->target.gpu ? 0.99 : 0.97);
}

hc_plan *hc_plan_create(hc_model *model, const hc_target *target, int fuse)
{
    hc_graph *graph = &model->graph;
    if (fuse < 0 || fuse > HC_MAX_FUSE)
        hc_raise(graph->arena, HC_INVALID, "a pass can fuse from 1 to %d steps, not %d",
                 HC_MAX_FUSE, fuse);
    hc_plan *plan = HC_NEW(graph->arena, hc_plan, 1);
    *plan = (hc_plan){model,
                      graph,
                      *target,
                      .along = model->dim == 3 ? 2 : 1,
                      .across = model->dim == 3 ? 1 : 2,
                      .arrays.tables = model->arrays};
    graph->node_limit += PASS_NODES;
    hc_make_tables(plan);
    plan->step = model->step;
    number_slots(plan);
    for (int k = 0; k < model->stops.count; k++)
        plan->watches |= model->stops.items[k].period < RARE_STOP_PERIOD;
    for (int k = 0; k < model->step.updates.count; k++)
        plan->dt_varies |=
            model->step.updates.items[k].variable.node == model->scalars.items[HC_DT].stored.node;
    hc_plan *other = hc_with_terms(plan);
    choose_passes(plan, fuse);
    const summary step = try_step(plan, false);
    memcpy(plan->traffic, step.bytes, sizeof plan->traffic);
    lay_out(plan);
    if (!terms_pay(plan, other, fuse)) return plan;
    memcpy(other->traffic, plan->traffic, sizeof plan->traffic);
    lay_out(other);
    return other;
}
