#include "plan/circuit.h"

// Adds to `roots` the values that the action reads, and to `all` the registers that it sets too.
static void list_values(const hc_plan *plan, const hc_action *action, const hc_variant *variant,
                        hc_edges *roots, hc_edges *all)
{
    hc_arena *arena = plan->graph->arena;
    for (int n = 0; variant && n < variant->schedule.args[HC_ARG_F64].count; n++) {
        const int member = variant->schedule.args[HC_ARG_F64].items[n];
        HC_PUSH(arena, *roots, hc_edge_to(variant->schedule.cone.items[member].id));
    }
    for (int k = 0; k < action->pass.readings.count; k++)
        HC_PUSH(arena, *all, hc_register_leaf(plan, action->pass.readings.items[k].slot));
    for (int k = 0; k < action->updates.count; k++) {
        const hc_update *update = &action->updates.items[k];
        if (hc_node_of(plan->graph, update->variable)->op != HC_OP_SCALAR) continue;
        HC_PUSH(arena, *roots, update->value);
        HC_PUSH(arena, *all, update->variable);
    }
    if (action->condition.node) HC_PUSH(arena, *roots, action->condition);
    if (action->kind == HC_DO_TEST) {
        HC_PUSH(arena, *all, action->event->max_rounds);
        HC_PUSH(arena, *all, hc_register_leaf(plan, action->rounds));
    }
    for (int k = 0; k < roots->count; k++) HC_PUSH(arena, *all, roots->items[k]);
}

hc_circuit hc_circuit_of(const hc_plan *plan, const hc_script *script, int test,
                         const hc_variant *const *variants)
{
    const hc_action *actions = script->actions.items;
    hc_circuit circuit = {0};
    hc_edges all = {0};
    int a = test;
    do {
        a = actions[a + 1].kind == HC_DO_JUMP ? actions[a + 1].target : a + 1;
        if (actions[a].kind == HC_DO_TEST && a != test) return (hc_circuit){0};
        hc_edges roots = {0};
        list_values(plan, &actions[a], variants[a], &roots, &all);
        const hc_leg leg = {a, variants[a], hc_cone_of(plan->graph, roots.items, roots.count)};
        HC_PUSH(plan->graph->arena, circuit.legs, leg);
    } while (a != test);

    circuit.cone = hc_cone_of(plan->graph, all.items, all.count);
    for (int m = 0; m < circuit.cone.count; m++) { // data that only the host holds
        const hc_node *node = hc_cone_node(plan->graph, &circuit.cone, m);
        if (node->op == HC_OP_LOOKUP && !hc_is_known(node)) return (hc_circuit){0};
    }
    circuit.rounds = hc_circuit_register(plan, &circuit, actions[test].rounds);
    circuit.halted = circuit.cone.count;
    circuit.values = circuit.halted + 1;
    for (hc_leg *leg = circuit.legs.items; leg < HC_END(circuit.legs); leg++) {
        if (!leg->variant) continue;
        leg->first_uniform = circuit.values;
        circuit.values += leg->variant->schedule.args[HC_ARG_F64].count;
        circuit.passes++;
    }
    return circuit;
}

int hc_circuit_register(const hc_plan *plan, const hc_circuit *circuit, int slot)
{
    return hc_cone_find(&circuit->cone, hc_register_leaf(plan, slot).node);
}
