// The script of each task, and how long its arrays live.
#include "plan/script.h"

#include <string.h>

static int array_of(const hc_plan *plan, hc_edge edge)
{
    const hc_node *node = hc_node_of(plan->graph, edge);
    return node->op == HC_OP_LOAD || node->op == HC_OP_STORE ? node->slot : -1;
}

// From the arrays that are live after an action to those that are live before it.
static void step_back(const hc_plan *plan, const hc_action *action, bool *live)
{
    for (int s = 0; s < action->pass.stores; s++)
        live[array_of(plan, action->pass.sinks.items[s])] = false;
    for (int k = 0; k < action->pass.inputs.count; k++)
        live[action->pass.inputs.items[k].array] = true;
    for (int is_read = 0; is_read < 2; is_read++)
        for (int k = 0; k < action->updates.count; k++) {
            const hc_update *update = &action->updates.items[k];
            const int array = array_of(plan, is_read ? update->value : update->variable);
            if (array >= 0) live[array] = is_read;
        }
}

static bool find_live_arrays_once(const hc_plan *plan, const hc_script *script, bool *live)
{
    bool changed = false;
    hc_action *actions = script->actions.items;
    for (int a = script->actions.count - 2; a >= 0; a--) {
        const bool jumps = actions[a].kind == HC_DO_JUMP || actions[a].kind == HC_DO_TEST;
        for (int array = 0; array < script->arrays; array++)
            live[array] = (actions[a].kind != HC_DO_JUMP && actions[a + 1].live[array]) ||
                          (jumps && actions[actions[a].target].live[array]);
        step_back(plan, &actions[a], live);
        changed |= memcmp(live, actions[a].live, script->arrays) != 0;
        memcpy(actions[a].live, live, script->arrays);
    }
    return changed;
}

static void find_lifetimes(const hc_plan *plan, hc_script *script, bool can_be_taken_back)
{
    hc_arena *arena = plan->graph->arena;
    hc_action *actions = script->actions.items;
    for (int a = 0; a < script->actions.count; a++)
        actions[a].live = HC_NEW(arena, bool, script->arrays);
    for (int array = 0; array < plan->arrays.spare; array++)
        actions[script->actions.count - 1].live[array] =
            array < plan->model->fields.count || array >= plan->arrays.tables;

    bool *live = HC_NEW(arena, bool, script->arrays);
    while (find_live_arrays_once(plan, script, live)) {
    }
    memset(live, true, script->arrays);
    // Until the watch is over, the state at the start must survive.
    for (int a = 0; can_be_taken_back && actions[a].kind != HC_DO_UPDATE; a++)
        memset(actions[a].live, true, plan->model->fields.count);
    for (int a = 0; a < script->actions.count; a++)
        if (actions[a].kind == HC_DO_PASS)
            hc_pass_find_donors(plan, &actions[a].pass,
                                can_be_taken_back ? live : actions[a + 1].live);
}

// Away from its zone, no step reads a confined field.
static void leave_confined_to_rim(const hc_plan *plan, hc_script *script)
{
    const hc_updates *last = &script->actions.items[script->actions.count - 2].updates;
    for (const hc_update *update = last->items; update < HC_END(*last); update++) {
        const int field = array_of(plan, update->variable);
        for (int a = 0; field >= 0 && plan->is_confined[field] && a < script->actions.count; a++) {
            hc_pass *pass = &script->actions.items[a].pass;
            if (!pass->is_rims) pass->is_rims = HC_NEW(plan->graph->arena, bool, pass->stores);
            for (int s = 0; s < pass->stores; s++)
                pass->is_rims[s] |=
                    array_of(plan, pass->sinks.items[s]) == array_of(plan, update->value);
        }
    }
}

static hc_routine routine_of(const hc_plan *plan, hc_task task, hc_watches *watches)
{
    switch (task.kind) {
    case HC_TASK_START: return plan->model->start;
    case HC_TASK_TIDY: return plan->tidying;
    case HC_TASK_CHECK: return plan->model->steady_check;
    case HC_TASK_STEPS:
        return hc_unrolled_steps(plan, task.steps, task.observed,
                                 task.is_only_timed ? &plan->measured : &plan->step.records,
                                 watches);
    case HC_TASK_TABLE: return hc_tabulation(plan, task.index, hc_tables_at_once(plan));
    case HC_TASK_OUTPUT:
        return hc_routine_giving(plan, true, plan->arrays.output,
                                 plan->model->outputs.items[task.index]);
    case HC_TASK_ANSWER: return hc_routine_giving(plan, false, plan->registers.answer, task.value);
    default: return hc_observation(plan, task.kind == HC_TASK_FIRST_LOOK);
    }
}

hc_script hc_script_of(const hc_plan *plan, hc_task task)
{
    hc_watches watches = {0};
    const hc_routine routine = routine_of(plan, task, &watches);
    hc_script script =
        hc_cut(plan, &routine, &watches, task.kind == HC_TASK_STEPS ? plan->waves : 1);
    for (int a = 0, loops = 0; a < script.actions.count; a++) {
        hc_action *action = &script.actions.items[a];
        loops += (action->kind == HC_DO_TEST) - (action->kind == HC_DO_JUMP);
        action->pass.repeats = task.kind == HC_TASK_STEPS || (loops && plan->model->mesh);
    }
    const bool observes_later = task.observed && plan->whole_steps && script.passes > 1;
    if (task.kind == HC_TASK_STEPS && !observes_later) leave_confined_to_rim(plan, &script);
    find_lifetimes(plan, &script, watches.count > 0);
    return script;
}
