// The tally of a circuit: the host's part of a loop, as the statements of a kernel.
#include <string.h>

#include "base/template.h"
#include "emit/emit.h"
#include "emit/sections.h"

typedef struct {
    const hc_plan *plan;
    const hc_script *script;
    const hc_circuit *circuit;
} emitter;

static int position_of(const hc_printer *p, hc_id id)
{
    return hc_cone_find(&p->schedule->cone, id);
}

static void print_operand(const hc_printer *p, int user, int k)
{
    PRINT("values[%d]", p->schedule->cone.items[user].args[k]);
}

// The host has given all that is known, and the leaves.
static void print_needs(const hc_printer *p, const hc_cone *needs)
{
    for (int m = 0; m < needs->count; m++) {
        const hc_node *node = hc_cone_node(p->plan->graph, needs, m);
        if (node->op < HC_OP_STORE || hc_is_known(node)) continue;
        PRINT("    values[%d] = ", position_of(p, needs->items[m].id));
        hc_print_operation(p, position_of(p, needs->items[m].id));
        PRINT(";\n");
    }
}

static void print_updates(const hc_printer *p, const hc_updates *updates)
{
    PRINT("    {\n");
    for (int storing = 0; storing < 2; storing++)
        for (int k = 0; k < updates->count; k++) {
            const hc_update *update = &updates->items[k];
            if (hc_node_of(p->plan->graph, update->variable)->op != HC_OP_SCALAR) continue;
            if (storing)
                PRINT("        values[%d] = next_%d;\n", position_of(p, update->variable.node), k);
            else
                PRINT("        const f64 next_%d = values[%d];\n", k,
                      position_of(p, update->value.node));
        }
    PRINT("    }\n");
}

// All of a leg, or for a pass what comes before its kernel.
static void print_leg(const hc_printer *p, const emitter *e, int number)
{
    const hc_leg *leg = &e->circuit->legs.items[number];
    const hc_action *action = &e->script->actions.items[leg->action];
    const int condition = position_of(p, action->condition.node), rounds = e->circuit->rounds;
    print_needs(p, &leg->needs);
    if (action->kind == HC_DO_UPDATE) print_updates(p, &action->updates);
    if (action->kind == HC_DO_REQUIRE)
        PRINT("    HALT_IF(values[%d] == 0, %d)\n", condition, number);
    if (action->kind == HC_DO_TEST)
        PRINT("    HALT_IF(values[%d] != 0 || values[%d] >= values[%d], %d)\n    values[%d]++;\n",
              condition, rounds, position_of(p, action->event->max_rounds.node), number, rounds);
    if (!leg->variant) return;
    const hc_schedule *schedule = &leg->variant->schedule;
    for (int n = 0; n < schedule->args[HC_ARG_F64].count; n++)
        PRINT("    values[%d] = values[%d];\n", leg->first_uniform + n,
              position_of(p, schedule->cone.items[schedule->args[HC_ARG_F64].items[n]].id));
    PRINT("    return;\n");
}

static void print_readings(const hc_printer *p, const emitter *e, int number)
{
    const hc_pass *pass = &e->script->actions.items[e->circuit->legs.items[number].action].pass;
    for (int testing = 0; testing <= e->circuit->halts_at_nan; testing++)
        for (int k = 0; k < pass->readings.count; k++) {
            const hc_reading *reading = &pass->readings.items[k];
            const int position = hc_circuit_register(e->plan, e->circuit, reading->slot);
            if (testing)
                PRINT("    HALT_IF(!IS_FINITE(values[%d]), %d)\n", position, number);
            else
                PRINT("    values[%d] = hc_%s_of(parts_of(args, %d, %d));\n", position,
                      reading->is_sum ? "sum" : "max", reading->total, hc_pass_totals(pass));
        }
}

static void print_stages(const hc_printer *p, const emitter *e)
{
    const int count = e->circuit->legs.count;
    int first = 0;
    while (!e->circuit->legs.items[first].variant) first++;
    for (int k = first, stage = 0; k < first + count; k++) {
        if (e->circuit->legs.items[k % count].variant) {
            PRINT("case %d:\n", ++stage);
            print_readings(p, e, k % count);
        }
        if (k + 1 == count) PRINT("case 0:\n");
        print_leg(p, e, (k + 1) % count);
    }
}

static void print_section(const void *context, const char *name, hc_text *text)
{
    const emitter *e = context;
    const hc_printer printer = {e->plan, &(hc_schedule){.cone = e->circuit->cone}, text,
                                print_operand};
    if (!strcmp(name, "settings")) hc_text_add(text, "enum { HALTED = %d };\n", e->circuit->halted);
    if (!strcmp(name, "stages")) print_stages(&printer, e);
}

hc_status hc_emit_tally(const hc_plan *plan, const hc_script *script, const hc_circuit *circuit,
                        char **source, hc_error *err)
{
    return hc_fill_template(hc_emit_templates, "tally.c", print_section,
                            &(emitter){plan, script, circuit}, source, err);
}
