// Lowering what looks at a run without changing it: monitors, outputs and stops.
#include <string.h>

#include "base/component.h"
#include "lang/lower.h"

enum { MAX_OUTPUTS = 2 * HC_MAX_FIELDS, MAX_STOPS = 256 };

int hc_find_group(const hc_groups *groups, const char *name)
{
    for (int k = 0; k < groups->count; k++)
        if (!strcmp(groups->items[k].name, name)) return k;
    return -1;
}

const char *hc_component_name(hc_arena *arena, const hc_group *group, int component)
{
    const hc_quantity whole = {group->name, group->count, group->is_tuple};
    return hc_arena_format(arena, "%s%s", group->name, hc_component_suffix(&whole, component).text);
}

static hc_edges monitor_components(hc_lowering *l, hc_value value)
{
    const hc_edges components = hc_components(l, value, "a monitor");
    for (int k = 0; k < components.count; k++)
        hc_expect_uniform(l, components.items[k], l->graph->place, "a monitor");
    return components;
}

void hc_lower_step_monitor(hc_lowering *l, const hc_stmt *stmt)
{
    const hc_value value = hc_expand(l, hc_lower(l, stmt->value));
    monitor_components(l, value);
    hc_global *global = hc_find_global(l, stmt->names.items[0]->text);
    global->value = value;
    global->epoch = l->epoch;
}

static hc_edge keep_component(hc_lowering *l, const hc_edge *args, void *how)
{
    hc_model *model = l->model;
    const hc_group *group = how;
    const int slot = model->scalars.count;
    const char *name = hc_component_name(l->arena, group, slot - group->first);
    const hc_edge leaf = hc_leaf(l, &(hc_variable){name}, slot, HC_CHANGING | HC_STEP_MONITOR);
    HC_PUSH(l->arena, model->scalars,
            (hc_scalar){name, .is_monitor = true, .changes = true, .stored = leaf});
    HC_PUSH(l->arena, model->step.updates, (hc_update){leaf, args[0]});
    return leaf;
}

void hc_keep_step_monitors(hc_lowering *l)
{
    for (int k = 0; k < l->globals.count; k++) {
        hc_global *global = &l->globals.items[k];
        if (!global->in_step) continue;
        hc_group group = {global->name, l->model->scalars.count,
                          hc_components(l, global->value, "a monitor").count,
                          global->value.kind == HC_TUPLE};
        global->value = hc_broadcast(l, &global->value, 1, keep_component, &group);
    }
}

static void add_monitor(hc_lowering *l, hc_global *global)
{
    hc_model *model = l->model;
    l->graph->place = global->definition->value->place;
    const hc_value value = hc_expand(l, hc_global_value(l, global, l->graph->place));
    const hc_edges components = monitor_components(l, value);
    HC_PUSH(
        l->arena, model->monitor_groups,
        (hc_group){global->name, model->monitors.count, components.count, value.kind == HC_TUPLE});
    for (int k = 0; k < components.count; k++)
        HC_PUSH(l->arena, model->monitors, components.items[k]);
}

static hc_group add_output(hc_lowering *l, const char *name, hc_value value)
{
    hc_model *model = l->model;
    const hc_edges components = hc_components(l, value, "an output");
    const hc_group group = {name, model->outputs.count, components.count, value.kind == HC_TUPLE,
                            hc_any_per_side(l->graph, &components)};
    if (group.first + group.count > MAX_OUTPUTS)
        HC_ERROR(l, l->graph->place, "a snapshot can hold at most %d arrays", MAX_OUTPUTS);
    for (int k = 0; k < group.count; k++) {
        hc_edge narrowed = hc_narrowed(l->graph, components.items[k]);
        if (group.at_faces) narrowed = hc_on_sides(l->graph, narrowed);
        const hc_edge on_cells =
            hc_make(l->graph, (hc_node){HC_OP_STORE, HC_NO_VARIABLE, .args = {narrowed}});
        HC_PUSH(l->arena, model->outputs, on_cells);
    }
    return group;
}

static void lower_outputs(hc_lowering *l, const hc_stmt *stmt)
{
    hc_model *model = l->model;
    for (int k = 0; k < stmt->names.count; k++) {
        const hc_expr *name = stmt->names.items[k];
        l->graph->place = name->place;
        int position = hc_find_group(&model->output_groups, name->text);
        if (position < 0) {
            const hc_group group = add_output(l, name->text, hc_expand(l, hc_lower(l, name)));
            position = HC_PUSH(l->arena, model->output_groups, group);
        }
        if (model->plotted < 0) model->plotted = position;
    }
}

static int first_changing_group(const hc_model *model)
{
    for (int g = 0; g < model->field_groups; g++) {
        const hc_group *group = &model->output_groups.items[g];
        for (int k = 0; k < group->count; k++)
            if (model->fields.items[group->first + k].changes) return g;
    }
    return 0;
}

static void lower_stop(hc_lowering *l, const hc_stmt *stmt)
{
    const hc_place place = stmt->value->place;
    const hc_value condition = hc_lower_sealed(l, stmt->value, "'stop when'");
    hc_stop stop = {hc_expect_number(l, condition, place, "the condition"), 1};
    hc_expect_uniform(l, stop.condition, place, "the condition");
    if (stmt->period)
        stop.period = hc_expect_whole(l, hc_lower_sealed(l, stmt->period, "'stop when'"),
                                      stmt->period->place, "the interval", 1, INT32_MAX);
    if (hc_decide(l, condition) == 0) return;
    if (HC_PUSH(l->arena, l->model->stops, stop) == MAX_STOPS)
        HC_ERROR(l, stmt->place, "a model can have at most %d of 'stop when'; join them with 'or'",
                 MAX_STOPS);
}

void hc_lower_observers(hc_lowering *l)
{
    hc_model *model = l->model;
    for (int g = 0; g < model->field_groups; g++) {
        const hc_global *field = hc_find_global(l, model->output_groups.items[g].name);
        l->graph->place = field->definition->place;
        add_output(l, field->name, hc_read(l, field->value));
    }
    model->plotted = -1;
    for (int k = 0; k < l->syntax.statements.count; k++) {
        const hc_stmt *stmt = l->syntax.statements.items[k];
        if (stmt->kind == HC_STMT_OUTPUT) lower_outputs(l, stmt);
        if (stmt->kind == HC_STMT_STOP) lower_stop(l, stmt);
    }
    if (model->plotted < 0) model->plotted = first_changing_group(model);

    // Even a definition that nothing uses must be right.
    for (int k = 0; k < l->globals.count; k++) {
        hc_global *global = &l->globals.items[k];
        if (global->definition->kind == HC_STMT_MONITOR)
            add_monitor(l, global);
        else
            hc_global_value(l, global, global->definition->place);
    }
}
