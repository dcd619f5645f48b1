// Cutting a routine into passes.
//
// A pass must end where a reduction's result is needed and at a loop, and it ends after so many
// waves. Only fields' versions cross a cut: they are wanted inside the walls alone, so they can be
// stored and exchanged. Any other value is computed again by each pass that needs it.
// A mesh's sums over faces cross too, as each costs a trip through all the sides, and so does
// whatever is read across a face.
#include <string.h>

#include "plan/script.h"

typedef struct {
    const hc_plan *plan;
    hc_graph *graph;
    int64_t waves;
    hc_script script;
    int registers;

    hc_edge *goals; ///< the routine's values, in the order of need
    int next;       ///< the first that is still to be produced
    int end;        ///< of those of the innermost routine
    hc_cone cone;   ///< of all of them; what follows is by position in it
    hc_edge *ready; ///< the leaf that holds a version or a reduction, once a pass has produced it
    hc_edge *images;
    int64_t *wave; ///< the first in which it can be computed; its pass is this over `waves`
    int64_t *far;  ///< the same, at a neighbouring cell
    bool *exact;   ///< some goal other than a watch needs it
    bool *is_read_across;
    bool *needed, *computed, *marks;
} cutter;

static const hc_node *node_at(const cutter *c, int m)
{
    return hc_cone_node(c->graph, &c->cone, m);
}

// A CPU flushes subnormals in both precisions or in neither, and a mesh's kernel cannot switch.
// So in f32, even waves work in f64 and store what they round, and odd ones do the rest.
static bool parts_precisions(const cutter *c)
{
    const hc_model *model = c->plan->model;
    return model->mesh && model->precision == HC_F32 && !c->plan->target.gpu;
}

static bool can_be_stored(const cutter *c, int m)
{
    const hc_node *node = node_at(c, m);
    return node->op == HC_OP_VERSION || node->op == HC_OP_FACES || c->is_read_across[m] ||
           (node->op == HC_OP_NARROW && node->axes && parts_precisions(c));
}

static bool can_cross(const cutter *c, int m)
{
    return can_be_stored(c, m) || hc_is_sink(node_at(c, m)->op);
}

static void mark_goals(const cutter *c, bool *marks, int first, int end)
{
    memset(marks, 0, c->cone.count);
    for (int g = first; g < end; g++) marks[hc_cone_find(&c->cone, c->goals[g].node)] = true;
}

// Marks the operands of what is marked, but not of what is ready, or could cross and is `given`.
static void spread(const cutter *c, bool *marks, const bool *given)
{
    for (int m = c->cone.count - 1; m >= 0; m--) {
        if (!marks[m] || c->ready[m].node || (given && given[m] && can_cross(c, m))) continue;
        for (int k = 0; k < HC_MAX_OPERANDS; k++)
            if (c->cone.items[m].args[k] >= 0) marks[c->cone.items[m].args[k]] = true;
    }
}

static hc_edge operand_image(const cutter *c, int m, int k)
{
    const int arg = c->cone.items[m].args[k];
    return arg < 0 ? (hc_edge){0}
                   : hc_shifted(c->graph, c->images[arg], node_at(c, m)->args[k].shift);
}

// Expresses what is marked in terms of leaves. Versions that are not ready dissolve.
static void make_images(const cutter *c, const bool *marks)
{
    for (int m = 0; m < c->cone.count; m++) {
        c->images[m] = c->ready[m];
        if (!marks[m] || c->ready[m].node) continue;
        hc_node node = *node_at(c, m);
        for (int k = 0; k < HC_MAX_OPERANDS; k++) node.args[k] = operand_image(c, m, k);
        if (node.op == HC_OP_PICK)
            c->images[m] =
                hc_register_leaf(c->plan, hc_node_of(c->graph, node.args[0])->slot + node.slot);
        else
            c->images[m] = node.op == HC_OP_VERSION ? node.args[0] : hc_make(c->graph, node);
    }
}

// Returns the number of passes that the needed values take.
static int64_t assign_waves(const cutter *c)
{
    int64_t passes = 0;
    for (int m = 0; m < c->cone.count; m++) {
        c->wave[m] = c->far[m] = 0;
        if (!c->needed[m] || c->ready[m].node) continue;
        for (int k = 0; k < HC_MAX_OPERANDS; k++) {
            const int arg = c->cone.items[m].args[k];
            if (arg < 0) continue;
            const bool waits =
                hc_is_shifted(node_at(c, m)->args[k]) || hc_is_sink(node_at(c, arg)->op);
            c->wave[m] = hc_greater(c->wave[m], waits ? c->far[arg] : c->wave[arg]);
            c->far[m] = hc_greater(c->far[m], c->far[arg]);
        }
        if (!can_cross(c, m)) continue;
        if (parts_precisions(c) && c->wave[m] % 2 == hc_is_wide(c->graph, node_at(c, m)))
            c->wave[m]++;
        const int64_t pass = c->wave[m] / c->waves;
        c->far[m] = can_be_stored(c, m) ? c->wave[m] + 1 : (pass + 1) * c->waves;
        passes = hc_greater(passes, pass + 1);
    }
    return passes;
}

static int take_slot(const cutter *c, int *count, int limit, int m)
{
    if (*count >= limit || c->script.passes >= HC_MAX_PASSES)
        hc_raise_at(
            c->graph->arena, node_at(c, m)->place,
            "by here the model takes more than %d passes, %d arrays or %d scalars; 'repeat' "
            "loops without unrolling",
            HC_MAX_PASSES, HC_MAX_ARRAYS, HC_MAX_REGISTERS);
    return (*count)++;
}

static int add_action(cutter *c, hc_action action)
{
    return HC_PUSH(c->graph->arena, c->script.actions, action);
}

// All scripts share the leaves of the spare arrays, so a leaf's own name is its first user's.
static void name_inputs(const cutter *c, hc_pass *pass)
{
    for (int m = 0; m < c->cone.count; m++)
        for (int k = 0; k < pass->inputs.count && c->ready[m].node; k++)
            if (pass->inputs.items[k].leaf.node == c->ready[m].node)
                pass->inputs.items[k].name = node_at(c, m)->name;
}

// Nothing reads a record, and what is picked is ready as the first of its registers.
static void add_sample(cutter *c, hc_pass *pass, int m)
{
    hc_node sink = *node_at(c, m);
    sink.args[0] = operand_image(c, m, 0);
    const int first = sink.state ? -1 : c->registers;
    for (int k = 0; !sink.state && k < c->plan->model->points.items[sink.slot].count; k++)
        take_slot(c, &c->registers, HC_MAX_REGISTERS, m);
    hc_pass_add_sample(c->plan, pass, sink, first);
    c->ready[m] = sink.state ? hc_constant(c->graph, 0) : hc_register_leaf(c->plan, first);
}

static void add_pass(cutter *c, int64_t number)
{
    hc_pass pass = {0};
    for (int m = 0; m < c->cone.count; m++) {
        c->computed[m] =
            c->needed[m] && !c->ready[m].node && can_cross(c, m) && c->wave[m] / c->waves == number;
        if (c->computed[m]) pass.waves = (int)hc_greater(pass.waves, c->wave[m] % c->waves + 1);
    }
    if (!pass.waves) return;
    spread(c, c->computed, NULL);
    make_images(c, c->computed);

    // It keeps whatever a goal still to come would otherwise compute again.
    mark_goals(c, c->marks, c->next, c->end);
    spread(c, c->marks, c->computed);
    for (int reductions = 0; reductions < 2; reductions++)
        for (int m = 0; m < c->cone.count; m++) {
            const hc_node node = *node_at(c, m);
            if (!c->marks[m] || !c->computed[m] || c->ready[m].node) continue;
            if (!reductions && can_be_stored(c, m)) {
                const int array = take_slot(c, &c->script.arrays, HC_MAX_ARRAYS, m);
                hc_pass_add_store(c->plan, &pass, array, c->images[m], node.name);
                c->ready[m] = hc_array_leaf(c->plan, array, c->images[m], node.name);
            } else if (reductions && node.op == HC_OP_SAMPLE) {
                add_sample(c, &pass, m);
            } else if (reductions && hc_is_sink(node.op)) {
                const int slot = take_slot(c, &c->registers, HC_MAX_REGISTERS, m);
                hc_pass_add_reduction(c->plan, &pass, node.op, operand_image(c, m, 0), slot,
                                      !c->exact[m]);
                c->ready[m] = hc_register_leaf(c->plan, slot);
            }
        }
    hc_pass_measure(c->plan, &pass);
    name_inputs(c, &pass);
    add_action(c, (hc_action){HC_DO_PASS, pass});
    c->script.passes++;
}

static void produce_needed(cutter *c)
{
    spread(c, c->needed, NULL);
    const int64_t passes = assign_waves(c);
    for (int64_t number = 0; number < passes; number++) add_pass(c, number);
}

// The next `count` goals, as arrays or as expressions that the host can evaluate.
static hc_edge *produce(cutter *c, int count)
{
    mark_goals(c, c->needed, c->next, c->next + count);
    produce_needed(c);
    mark_goals(c, c->marks, c->next, c->next + count);
    spread(c, c->marks, NULL);
    make_images(c, c->marks);
    hc_edge *values = HC_NEW(c->graph->arena, hc_edge, count + 1);
    for (int g = 0; g < count; g++)
        values[g] = c->images[hc_cone_find(&c->cone, c->goals[c->next++].node)];
    return values;
}

static void add_update(cutter *c, const hc_updates *updates, const hc_edge *values)
{
    hc_action action = {HC_DO_UPDATE, .uniforms = hc_cone_of(c->graph, values, updates->count)};
    for (int k = 0; k < updates->count; k++)
        HC_PUSH(c->graph->arena, action.updates,
                (hc_update){updates->items[k].variable, values[k]});
    add_action(c, action);
}

static int add_condition(cutter *c, hc_action_kind kind, const hc_event *event)
{
    const hc_edge *condition = produce(c, 1);
    return add_action(c, (hc_action){kind, .event = event, .condition = *condition,
                                     .uniforms = hc_cone_of(c->graph, condition, 1)});
}

static void unmark_variables(const cutter *c, const hc_event *loop, bool *marks)
{
    for (int k = 0; k < loop->entry.count; k++) {
        const int m = hc_cone_find(&c->cone, loop->entry.items[k].variable.node);
        if (m >= 0) marks[m] = false;
    }
    for (int e = 0; e < loop->body.events.count; e++)
        unmark_variables(c, &loop->body.events.items[e], marks);
}

// Produces a loop's entry values, and with them what it needs but does not change.
static void produce_before_loop(cutter *c, const hc_event *loop, int end)
{
    bool *steady = c->computed;
    memset(steady, true, c->cone.count);
    unmark_variables(c, loop, steady);
    for (int m = 0; m < c->cone.count; m++)
        for (int k = 0; k < HC_MAX_OPERANDS; k++)
            if (c->cone.items[m].args[k] >= 0) steady[m] &= steady[c->cone.items[m].args[k]];

    mark_goals(c, c->needed, c->next, end);
    spread(c, c->needed, steady);
    for (int m = 0; m < c->cone.count; m++) c->needed[m] &= steady[m] && can_cross(c, m);
    produce_needed(c);
}

static void add_events(cutter *c, const hc_routine *routine);

static void add_loop(cutter *c, const hc_event *loop)
{
    hc_arena *arena = c->graph->arena;
    hc_edge_places inside = {0};
    hc_collect_values(arena, &loop->body, &inside);
    const int outer_end = c->end, end = c->next + loop->entry.count + 1 + inside.count;
    produce_before_loop(c, loop, end);
    add_update(c, &loop->entry, produce(c, loop->entry.count));

    const int rounds =
        take_slot(c, &c->registers, HC_MAX_REGISTERS, hc_cone_find(&c->cone, loop->condition.node));
    const hc_edge zero = hc_constant(c->graph, 0);
    add_update(c, &(hc_updates){&(hc_update){.variable = hc_register_leaf(c->plan, rounds)}, 1},
               &zero);

    // What the body produces is stale in the next round, and after the last.
    const int head = c->script.actions.count, test = add_condition(c, HC_DO_TEST, loop);
    hc_edge *ready_at_test =
        memcpy(HC_NEW(arena, hc_edge, c->cone.count), c->ready, c->cone.count * sizeof *c->ready);
    c->end = end;
    add_events(c, &loop->body);
    add_update(c, &loop->body.updates, produce(c, loop->body.updates.count));
    c->end = outer_end;
    c->ready = ready_at_test;

    const int jump = add_action(c, (hc_action){HC_DO_JUMP, .target = head});
    c->script.actions.items[test].target = jump + 1;
    c->script.actions.items[test].rounds = rounds;
}

static void add_events(cutter *c, const hc_routine *routine)
{
    for (int e = 0; e < routine->events.count; e++)
        if (routine->events.items[e].is_loop)
            add_loop(c, &routine->events.items[e]);
        else
            add_condition(c, HC_DO_REQUIRE, &routine->events.items[e]);
}

static void add_watch(cutter *c, const hc_watches *watches, const hc_edge *conditions)
{
    hc_action action = {HC_DO_WATCH, .uniforms = hc_cone_of(c->graph, conditions, watches->count)};
    for (int k = 0; k < watches->count; k++)
        HC_PUSH(c->graph->arena, action.watches,
                (hc_watch){conditions[k], watches->items[k].after, watches->items[k].period});
    add_action(c, action);
}

static void add_uniform_records(cutter *c, const hc_records *records, const hc_edge *values)
{
    hc_action action = {HC_DO_RECORD, .uniforms = hc_cone_of(c->graph, values, records->count)};
    for (int k = 0; k < records->count; k++)
        if (hc_node_of(c->graph, records->items[k].value)->op != HC_OP_SAMPLE)
            HC_PUSH(c->graph->arena, action.records,
                    (hc_record){values[k], records->items[k].channel, records->items[k].ahead});
    if (action.records.count) add_action(c, action);
}

hc_script hc_cut(const hc_plan *plan, const hc_routine *routine, const hc_watches *watches,
                 int waves)
{
    hc_arena *arena = plan->graph->arena;
    cutter c = {plan, plan->graph, waves, {.arrays = plan->arrays.spare}, plan->registers.spare};
    hc_edge_places places = {0};
    hc_collect_values(arena, routine, &places);
    c.end = places.count + watches->count;
    c.goals = HC_NEW(arena, hc_edge, c.end);
    for (int k = 0; k < c.end; k++)
        c.goals[k] =
            k < places.count ? *places.items[k] : watches->items[k - places.count].condition;

    c.cone = hc_cone_of(c.graph, c.goals, c.end);
    const int count = c.cone.count;
    c.ready = HC_NEW(arena, hc_edge, count);
    c.images = HC_NEW(arena, hc_edge, count);
    c.wave = HC_NEW(arena, int64_t, count);
    c.far = HC_NEW(arena, int64_t, count);
    c.exact = HC_NEW(arena, bool, count);
    c.needed = HC_NEW(arena, bool, count);
    c.computed = HC_NEW(arena, bool, count);
    c.marks = HC_NEW(arena, bool, count);
    c.is_read_across = HC_NEW(arena, bool, count);
    for (int m = 0; m < count; m++) {
        const int arg = c.cone.items[m].args[0];
        if (node_at(&c, m)->op == HC_OP_ACROSS)
            c.is_read_across[arg] = node_at(&c, arg)->op != HC_OP_LOAD;
    }
    mark_goals(&c, c.exact, 0, places.count);
    spread(&c, c.exact, NULL);

    add_events(&c, routine);
    const hc_edge *values = produce(&c, c.end - c.next), *records = values + routine->updates.count;
    add_uniform_records(&c, &routine->records, records);
    if (watches->count) add_watch(&c, watches, records + routine->records.count);
    add_update(&c, &routine->updates, values);
    add_action(&c, (hc_action){HC_DO_END});
    return c.script;
}
