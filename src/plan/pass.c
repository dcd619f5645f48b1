#include "plan/pass.h"

#include <string.h>

void hc_reach_include(hc_reach *reach, const hc_reach *other)
{
    for (int side = 0; side < 2 * HC_AXES; side++) {
        int *cells = &reach->cells[side / 2][side % 2];
        *cells = (int)hc_greater(*cells, other->cells[side / 2][side % 2]);
    }
    reach->regions |= other->regions;
}

static hc_reach shifted(hc_reach reach, const int shift[HC_AXES])
{
    reach.regions |= 1U << hc_region(0, 0, 0);
    for (int axis = 0, stride = 1; axis < HC_AXES; axis++, stride *= 3) {
        reach.cells[axis][0] -= shift[axis];
        reach.cells[axis][1] += shift[axis];
        // What was level with the tile along this axis now sticks out on one side.
        for (int region = 0; region < HC_REGIONS && shift[axis]; region++)
            if (region / stride % 3 == 1 && reach.regions >> region & 1)
                reach.regions |= 1U << (region + (shift[axis] < 0 ? -stride : stride));
    }
    return reach;
}

hc_reach *hc_reaches_of(const hc_graph *graph, const hc_cone *cone)
{
    hc_reach *reaches = HC_NEW(graph->arena, hc_reach, cone->count);
    for (int m = cone->count - 1; m >= 0; m--)
        for (int k = 0; k < HC_MAX_OPERANDS; k++) {
            const hc_edge arg = hc_cone_node(graph, cone, m)->args[k];
            if (!arg.node || hc_is_uniform(hc_node_of(graph, arg))) continue;
            const hc_reach needed = shifted(reaches[m], arg.shift);
            hc_reach_include(&reaches[cone->items[m].args[k]], &needed);
        }
    return reaches;
}

void hc_pass_add_store(const hc_plan *plan, hc_pass *pass, int array, hc_edge value,
                       const char *name)
{
    const hc_edge store =
        hc_make(plan->graph, (hc_node){HC_OP_STORE, array, .args = {value}, .name = name});
    pass->stores = HC_PUSH(plan->graph->arena, pass->sinks, store) + 1;
}

static int add_total(hc_graph *graph, hc_pass *pass, hc_op op, int slot, hc_edge term)
{
    const hc_edge sink = hc_make(graph, (hc_node){op, slot, hc_pass_totals(pass), {term}});
    return HC_PUSH(graph->arena, pass->sinks, sink) - pass->stores;
}

void hc_pass_add_reduction(const hc_plan *plan, hc_pass *pass, hc_op op, hc_edge term, int slot,
                           bool quick)
{
    hc_graph *graph = plan->graph;
    const hc_node node = *hc_node_of(graph, term);
    hc_reading reading = {slot, op == HC_OP_SUM, .magnitude = -1};
    if (!quick || op != HC_OP_SUM) {
        reading.total = add_total(graph, pass, op, 0, term);
    } else if (node.op == HC_OP_MULTIPLY && !memcmp(&node.args[0], &node.args[1], sizeof term)) {
        reading.total = reading.magnitude =
            add_total(graph, pass, HC_OP_QUICK_SUM, 1, hc_shifted(graph, node.args[0], term.shift));
    } else {
        reading.total = reading.magnitude = add_total(graph, pass, HC_OP_QUICK_SUM, 0, term);
        if (node.op != HC_OP_ABS)
            reading.magnitude =
                add_total(graph, pass, HC_OP_QUICK_SUM, 0, HC_MAKE(graph, HC_OP_ABS, term));
    }
    HC_PUSH(graph->arena, pass->readings, reading);
}

void hc_pass_add_sample(const hc_plan *plan, hc_pass *pass, hc_node sink, int first_slot)
{
    hc_arena *arena = plan->graph->arena;
    if (first_slot >= 0)
        sink.state = ~HC_PUSH(arena, pass->pickings, (hc_picking){sink.slot, first_slot});
    const hc_edge made = hc_make(plan->graph, sink);
    HC_PUSH(arena, pass->samples, made);
}

static hc_cone cone_of_all_sinks(const hc_graph *graph, const hc_pass *pass)
{
    hc_edges all = {0};
    for (int k = 0; k < pass->sinks.count; k++) HC_PUSH(graph->arena, all, pass->sinks.items[k]);
    for (int k = 0; k < pass->samples.count; k++)
        HC_PUSH(graph->arena, all, pass->samples.items[k]);
    return hc_cone_of(graph, all.items, all.count);
}

static void list_places(const hc_graph *graph, hc_pass *pass, const hc_reach *reaches)
{
    bool *is_place = HC_NEW(graph->arena, bool, pass->cone.count);
    for (int m = 0; m < pass->cone.count; m++) {
        const int place = pass->cone.items[m].args[0];
        if (!hc_folds_away(graph, hc_cone_node(graph, &pass->cone, m)) || is_place[place]) continue;
        is_place[place] = true;
        HC_PUSH(graph->arena, pass->places,
                (hc_input){hc_edge_to(pass->cone.items[place].id), .reach = reaches[place]});
    }
}

void hc_pass_measure(const hc_plan *plan, hc_pass *pass)
{
    const hc_graph *graph = plan->graph;
    pass->cone = cone_of_all_sinks(graph, pass);
    const hc_reach *reaches = hc_reaches_of(graph, &pass->cone);
    list_places(graph, pass, reaches);
    bool *is_argument = HC_NEW(graph->arena, bool, pass->cone.count);
    for (int m = 0; m < pass->cone.count; m++) {
        const hc_node *node = hc_cone_node(graph, &pass->cone, m);
        if (hc_is_uniform(node)) continue;
        pass->arguments += node->op == HC_OP_LOAD || node->op == HC_OP_LINE ||
                           node->op == HC_OP_GEOMETRY || node->op == HC_OP_STORE ||
                           node->op == HC_OP_SAMPLE;
        for (int k = 0; k < HC_MAX_OPERANDS; k++) {
            const int arg = pass->cone.items[m].args[k];
            if (arg < 0 || is_argument[arg] || !hc_is_uniform(hc_node_of(graph, node->args[k])))
                continue;
            is_argument[arg] = true;
            pass->arguments++;
        }
        if (node->op == HC_OP_LOAD)
            HC_PUSH(
                graph->arena, pass->inputs,
                (hc_input){hc_edge_to(pass->cone.items[m].id), node->slot, reaches[m], node->name});
        // Passes of several waves are only tried, and are turned down if they are too large.
        if (++pass->size > HC_MAX_PASS_NODES && pass->waves == 1)
            hc_raise_at(
                graph->arena, node->place,
                "this makes more than %d operations on each cell between one exchange and the next",
                HC_MAX_PASS_NODES);
        for (int axis = 0; axis < HC_AXES; axis++) {
            pass->reach[axis] =
                (int)hc_greater(pass->reach[axis], hc_reach_along(&reaches[m], axis));
            if (pass->reach[axis] > HC_MAX_REACH && pass->waves == 1)
                hc_raise_at(graph->arena, node->place,
                            "shifts of this add up to more than %d cells", HC_MAX_REACH);
        }
    }
}

// Marks what a store depends on in every cell, and so in every variant of the kernel.
static void mark_sure_operands(const hc_graph *graph, const hc_cone *cone, hc_edge store,
                               bool *marks)
{
    memset(marks, 0, cone->count);
    marks[hc_cone_find(cone, store.node)] = true;
    for (int m = cone->count - 1; m >= 0; m--) {
        const bool folds = hc_folds_away(graph, hc_cone_node(graph, cone, m));
        for (int k = folds ? 2 : 0; k < HC_MAX_OPERANDS && marks[m]; k++)
            if (cone->items[m].args[k] >= 0) marks[cone->items[m].args[k]] = true;
    }
}

// Where a selection folds away, its readers read what it would have passed on.
static bool all_readers_are_marked(const hc_graph *graph, const hc_cone *cone, int input,
                                   const bool *marks)
{
    bool *is_input = HC_NEW(graph->arena, bool, cone->count);
    is_input[input] = true;
    for (int m = input + 1; m < cone->count; m++)
        for (int k = 0; k < HC_MAX_OPERANDS; k++) {
            const int arg = cone->items[m].args[k];
            if (arg < 0 || !is_input[arg]) continue;
            if (!marks[m]) return false;
            is_input[m] |= k == 2 && hc_folds_away(graph, hc_cone_node(graph, cone, m));
        }
    return true;
}

int *hc_count_sweeps(const hc_graph *graph, const hc_cone *cone)
{
    int *sweeps = HC_NEW(graph->arena, int, cone->count);
    for (int m = 0; m < cone->count; m++)
        for (int k = 0; k < HC_MAX_OPERANDS; k++) {
            const int arg = cone->items[m].args[k];
            if (arg < 0) continue;
            const bool is_sum = hc_cone_node(graph, cone, arg)->op == HC_OP_FACES;
            sweeps[m] = (int)hc_greater(sweeps[m], sweeps[arg] + is_sum);
        }
    return sweeps;
}

// Values of sides are not kept, so each sweep that needs one reads its inputs again. For each
// member, this gives the last sweep that does so; 0 for a value of cells.
static int *find_last_sweeps(const hc_graph *graph, const hc_cone *cone, const int *sweeps)
{
    int *last = HC_NEW(graph->arena, int, cone->count);
    for (int m = cone->count - 1; m >= 0; m--)
        for (int k = 0; k < HC_MAX_OPERANDS; k++) {
            const int arg = cone->items[m].args[k];
            if (arg >= 0 && hc_is_per_side(hc_cone_node(graph, cone, arg)))
                last[arg] = (int)hc_greater(last[arg], hc_greater(last[m], sweeps[m]));
        }
    return last;
}

// If an input is read only in place, and only on the way to one store, then under any schedule
// each cell of it has been read for the last time when that store reaches the cell.
void hc_pass_find_donors(const hc_plan *plan, hc_pass *pass, const bool *live_after)
{
    hc_arena *arena = plan->graph->arena;
    bool *marks = HC_NEW(arena, bool, pass->cone.count),
         *taken = HC_NEW(arena, bool, pass->inputs.count);
    const int *sweeps = hc_count_sweeps(plan->graph, &pass->cone),
              *last_sweeps = find_last_sweeps(plan->graph, &pass->cone, sweeps);
    const hc_cone sampled = hc_cone_of(plan->graph, pass->samples.items, pass->samples.count);
    for (int k = 0; k < pass->inputs.count; k++) // the sampler reads those meanwhile
        taken[k] = hc_cone_find(&sampled, pass->inputs.items[k].leaf.node) >= 0;
    pass->donors = HC_NEW(arena, int, pass->stores);
    for (int s = 0; s < pass->stores; s++) {
        const int sweep = sweeps[hc_cone_find(&pass->cone, pass->sinks.items[s].node)];
        pass->donors[s] = -1;
        mark_sure_operands(plan->graph, &pass->cone, pass->sinks.items[s], marks);
        for (int k = 0; k < pass->inputs.count && pass->donors[s] < 0; k++) {
            const hc_input *input = &pass->inputs.items[k];
            if (taken[k] || live_after[input->array] || !hc_reach_is_none(&input->reach)) continue;
            if (hc_holds_sides(plan->graph, hc_node_of(plan->graph, input->leaf)) !=
                hc_holds_sides(plan->graph, hc_node_of(plan->graph, pass->sinks.items[s])))
                continue;
            const int member = hc_cone_find(&pass->cone, input->leaf.node);
            taken[k] = last_sweeps[member] <= sweep &&
                       all_readers_are_marked(plan->graph, &pass->cone, member, marks);
            if (taken[k]) pass->donors[s] = input->array;
        }
    }
}
