#include "plan/schedule.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { NO_LAG = INT_MIN / 2 };

typedef struct {
    const hc_plan *plan;
    const hc_graph *graph;
    hc_schedule *schedule;
    int *depths; ///< how many loops must follow a node's own, within an iteration
} scheduler;

static const hc_node *node_at(const scheduler *s, int position)
{
    return hc_cone_node(s->graph, &s->schedule->cone, position);
}

static int operand(const scheduler *s, int position, int k)
{
    return s->schedule->cone.items[position].args[k];
}

// Leaves are read, or worked out, wherever they are needed.
static bool is_computed(const hc_node *node)
{
    return node->op >= HC_OP_STORE && !hc_is_uniform(node);
}

// How much later than its operand a node must be. A GPU's warps trade rows once, as an iteration
// begins, so a row from another warp must come from an earlier iteration.
static int delay(const scheduler *s, int position, int k)
{
    const int *shift = node_at(s, position)->args[k].shift;
    return shift[s->plan->along] + (s->schedule->driver == HC_MARCH_GPU && shift[s->plan->across]);
}

// Sinks go as early as the arrays allow, and all else as late as its readers allow. That keeps
// windows short and leaves a partial result in the loop that finishes it.
static void assign_lags(const scheduler *s)
{
    const int count = s->schedule->cone.count;
    hc_stage *stages = s->schedule->stages;
    for (int m = 0; m < count; m++) {
        stages[m].lag = node_at(s, m)->op == HC_OP_LOAD ? 0 : NO_LAG;
        for (int k = 0; k < HC_MAX_OPERANDS; k++)
            if (operand(s, m, k) >= 0 && stages[operand(s, m, k)].lag != NO_LAG)
                stages[m].lag =
                    (int)hc_greater(stages[m].lag, stages[operand(s, m, k)].lag + delay(s, m, k));
    }
    for (int m = 0; m < count; m++)
        if (!hc_is_sink(node_at(s, m)->op))
            stages[m].lag = INT_MAX;
        else if (stages[m].lag == NO_LAG || s->schedule->driver == HC_FLAT_GPU)
            stages[m].lag = 0;
    for (int m = count - 1; m >= 0; m--)
        for (int k = 0; k < HC_MAX_OPERANDS && is_computed(node_at(s, m)); k++) {
            if (operand(s, m, k) < 0) continue;
            hc_stage *arg = &stages[operand(s, m, k)];
            arg->lag = (int)hc_lesser(arg->lag, stages[m].lag - delay(s, m, k));
            arg->uses++;
        }
}

// A CPU flushes subnormals in both precisions or in neither.
static bool is_wide(const scheduler *s, const hc_node *node)
{
    return s->schedule->driver == HC_MARCH_CPU && s->plan->model->precision == HC_F32 &&
           hc_is_wide(s->graph, node);
}

static void assign_depths(const scheduler *s)
{
    const hc_stage *stages = s->schedule->stages;
    for (int m = s->schedule->cone.count - 1; m >= 0; m--)
        for (int k = 0; k < HC_MAX_OPERANDS && is_computed(node_at(s, m)); k++) {
            const int arg = operand(s, m, k);
            if (arg < 0) continue;
            const bool apart = hc_is_shifted(node_at(s, m)->args[k]) ||
                               stages[arg].lag != stages[m].lag ||
                               is_wide(s, node_at(s, arg)) != is_wide(s, node_at(s, m));
            s->depths[arg] = (int)hc_greater(s->depths[arg], s->depths[m] + apart);
        }
}

typedef struct {
    hc_loop loop;
    int depth;
    int rank; ///< loops run in falling order of this
} draft;

static int by_rank(const void *a, const void *b)
{
    const draft *p = a, *q = b;
    return p->rank != q->rank ? q->rank - p->rank
                              : p->loop.members.items[0] - q->loop.members.items[0];
}

// Sinks have loops of their own, which cover the tile exactly. Each runs as soon as its operands
// are ready, so that they need not be kept.
static int rank_of(const scheduler *s, const draft *d)
{
    if (d->depth) return 2 * d->depth;
    int ready = INT_MAX / 2;
    for (int n = 0; n < d->loop.members.count; n++)
        for (int k = 0; k < HC_MAX_OPERANDS; k++) {
            const int arg = operand(s, d->loop.members.items[n], k);
            if (arg >= 0 && is_computed(node_at(s, arg)) && s->depths[arg])
                ready = (int)hc_lesser(ready, s->depths[arg]);
        }
    return 2 * ready - 1;
}

static void form_loops(const scheduler *s)
{
    hc_arena *arena = s->graph->arena;
    hc_schedule *schedule = s->schedule;
    draft *drafts = HC_NEW(arena, draft, schedule->cone.count);
    int count = 0;
    hc_map known = {0};
    for (int m = 0; m < schedule->cone.count; m++) {
        schedule->stages[m].loop = -1;
        if (!is_computed(node_at(s, m))) continue;
        const int key[] = {s->depths[m], schedule->stages[m].lag, is_wide(s, node_at(s, m))};
        int position = hc_map_get(&known, key, sizeof key) - 1;
        if (position < 0) {
            position = count++;
            drafts[position] = (draft){{.lag = key[1], .wide = key[2]}, .depth = key[0]};
            hc_map_put(arena, &known, key, sizeof key, position + 1);
        }
        HC_PUSH(arena, drafts[position].loop.members, m);
        hc_reach_include(&drafts[position].loop.reach, &schedule->stages[m].reach);
    }
    for (int d = 0; d < count; d++) drafts[d].rank = rank_of(s, &drafts[d]);
    qsort(drafts, count, sizeof *drafts, by_rank);
    for (int d = 0; d < count; d++) {
        const hc_loop *loop = &drafts[d].loop;
        HC_PUSH(arena, schedule->loops, *loop);
        for (int n = 0; n < loop->members.count; n++)
            schedule->stages[loop->members.items[n]].loop = d;
    }
}

bool hc_is_tapped(const hc_graph *graph, const hc_schedule *schedule, int loop, int operand)
{
    const int home = schedule->stages[operand].loop;
    return home >= 0 ? home != loop
                     : hc_cone_node(graph, &schedule->cone, operand)->op == HC_OP_LOAD;
}

static void add_seam(const scheduler *s, hc_seam plane, int dy)
{
    hc_schedule *schedule = s->schedule;
    int n = 0;
    while (n < schedule->seams.count &&
           memcmp(&schedule->seams.items[n], &plane, offsetof(hc_seam, below)) != 0)
        n++;
    if (n == schedule->seams.count) HC_PUSH(s->graph->arena, schedule->seams, plane);
    hc_seam *seam = &schedule->seams.items[n];
    seam->below = (int)hc_greater(seam->below, -dy);
    seam->above = (int)hc_greater(seam->above, dy);
}

hc_tap *hc_find_tap(const hc_taps *taps, hc_tap row)
{
    for (int k = 0; k < taps->count; k++)
        if (!memcmp(&taps->items[k], &row, offsetof(hc_tap, left))) return &taps->items[k];
    return NULL;
}

void hc_include_tap(hc_arena *arena, hc_taps *taps, hc_tap tap)
{
    hc_tap *known = hc_find_tap(taps, tap);
    if (!known) {
        HC_PUSH(arena, *taps, tap);
        return;
    }
    known->left = (int)hc_greater(known->left, tap.left);
    known->right = (int)hc_greater(known->right, tap.right);
}

static void add_tap(const scheduler *s, hc_loop *loop, int stage, const int shift[HC_AXES])
{
    const hc_tap tap = {stage, shift[s->plan->across], shift[s->plan->along],
                        (int)hc_greater(-shift[0], 0), (int)hc_greater(shift[0], 0)};
    hc_include_tap(s->graph->arena, &loop->taps, tap);
    hc_stage *source = &s->schedule->stages[stage];
    if (source->loop >= 0 || hc_loads_into_registers(s->schedule))
        source->window = (int)hc_greater(source->window, hc_tap_age(s->schedule, loop, &tap) + 1);
    source->last_loop = (int)hc_greater(source->last_loop, loop - s->schedule->loops.items);
}

static void find_seams(const scheduler *s)
{
    const hc_schedule *schedule = s->schedule;
    for (int n = 0; n < schedule->loops.count; n++) {
        const hc_loop *loop = &schedule->loops.items[n];
        for (const hc_tap *tap = loop->taps.items; tap < HC_END(loop->taps); tap++)
            if (hc_tap_rows(schedule, tap))
                add_seam(s,
                         (hc_seam){tap->stage, hc_tap_age(schedule, loop, tap),
                                   schedule->driver == HC_PATCH_GPU ? n : 0},
                         hc_tap_rows(schedule, tap));
    }
}

static void connect_loops(const scheduler *s)
{
    hc_schedule *schedule = s->schedule;
    schedule->first = schedule->loops.count ? INT_MAX : 0;
    schedule->last = -schedule->first;
    for (int m = 0; m < schedule->cone.count; m++) {
        const hc_node *node = node_at(s, m);
        hc_stage *stage = &schedule->stages[m];
        if (!hc_is_uniform(node)) hc_reach_include(&schedule->reach, &stage->reach);
        if (stage->loop >= 0 || (node->op == HC_OP_LOAD && schedule->driver == HC_MARCH_GPU)) {
            schedule->first =
                (int)hc_lesser(schedule->first, stage->lag - stage->reach.cells[s->plan->along][0]);
            schedule->last =
                (int)hc_greater(schedule->last, stage->lag + stage->reach.cells[s->plan->along][1]);
        }
        if (hc_is_sink(node->op) && node->op != HC_OP_STORE) stage->window = 1; // for its terms
        stage->last_loop = (int)hc_greater(stage->last_loop, stage->loop);
        for (int k = 0; k < HC_MAX_OPERANDS && stage->loop >= 0; k++)
            if (operand(s, m, k) >= 0 &&
                hc_is_tapped(s->graph, schedule, stage->loop, operand(s, m, k)))
                add_tap(s, &schedule->loops.items[stage->loop], operand(s, m, k),
                        node->args[k].shift);
    }
}

static void collect_arguments(const scheduler *s)
{
    hc_arena *arena = s->graph->arena;
    hc_schedule *schedule = s->schedule;
    bool *is_index = HC_NEW(arena, bool, schedule->cone.count);
    for (int m = 0; m < schedule->cone.count; m++)
        for (int k = 0; k < HC_MAX_OPERANDS && node_at(s, m)->op == HC_OP_AT; k++)
            if (operand(s, m, k) >= 0) is_index[operand(s, m, k)] = true;

    for (int m = 0; m < schedule->cone.count; m++) {
        const hc_node *node = node_at(s, m);
        if (node->op == HC_OP_LOAD) HC_PUSH(arena, schedule->args[HC_ARG_INPUT], m);
        if (node->op == HC_OP_STORE) HC_PUSH(arena, schedule->args[HC_ARG_OUTPUT], m);
        if (node->op == HC_OP_SAMPLE) HC_PUSH(arena, schedule->args[HC_ARG_SAMPLES], m);
        if (node->op == HC_OP_LINE) HC_PUSH(arena, schedule->args[HC_ARG_LINE], m);
        if (hc_is_uniform(node) && schedule->stages[m].uses)
            HC_PUSH(arena, schedule->args[node->real ? HC_ARG_REAL : HC_ARG_F64], m);
        if (is_index[m]) HC_PUSH(arena, schedule->args[HC_ARG_INDEX], m);
    }
}

hc_schedule hc_schedule_of(const hc_plan *plan, const hc_edges *sinks, hc_driver driver)
{
    hc_graph *graph = plan->graph;
    hc_schedule schedule = {driver, hc_cone_of(graph, sinks->items, sinks->count)};
    schedule.stages = HC_NEW(graph->arena, hc_stage, schedule.cone.count);
    const hc_reach *reaches = hc_reaches_of(graph, &schedule.cone);
    for (int m = 0; m < schedule.cone.count; m++) schedule.stages[m].reach = reaches[m];

    const scheduler s = {plan, graph, &schedule, HC_NEW(graph->arena, int, schedule.cone.count)};
    assign_lags(&s);
    assign_depths(&s);
    form_loops(&s);
    connect_loops(&s);
    if (hc_loads_into_registers(&schedule)) find_seams(&s);
    for (int n = 0; n < schedule.loops.count; n++) hc_order_loop(graph, &schedule, n);
    collect_arguments(&s);
    return schedule;
}
