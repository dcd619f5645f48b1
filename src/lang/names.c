// What a name means: a local, then a top-level name, then a library's function, then a built-in.
#include <string.h>

#include "lang/lower.h"

hc_global *hc_find_global(hc_lowering *l, const char *name)
{
    const int position = hc_map_get(&l->positions, name, strlen(name));
    return position ? &l->globals.items[position - 1] : NULL;
}

static void declare(hc_lowering *l, const hc_stmt *definition, int which, int slot, bool in_step)
{
    const hc_expr *name = definition->names.items[which];
    if (hc_find_global(l, name->text))
        HC_ERROR(l, name->place, "'%s' is already defined", name->text);
    const int position = HC_PUSH(l->arena, l->globals,
                                 (hc_global){name->text, definition, slot, .in_step = in_step});
    hc_map_put(l->arena, &l->positions, name->text, strlen(name->text), position + 1);
}

static void declare_monitor(hc_lowering *l, const hc_stmt *stmt, bool in_step)
{
    const hc_monitor monitor = {stmt->names.items[0]->text, .in_step = in_step};
    declare(l, stmt, 0, HC_PUSH(l->arena, l->model->monitors, monitor), in_step);
}

static void declare_statement(hc_lowering *l, const hc_stmt *stmt)
{
    hc_model *model = l->model;
    const char *name = stmt->names.count ? stmt->names.items[0]->text : "";
    switch (stmt->kind) {
    case HC_STMT_GRID: l->grid = stmt; break;
    case HC_STMT_PRECISION: model->precision = strcmp(name, "f32") ? HC_F64 : HC_F32; break;
    case HC_STMT_FUNCTION: declare(l, stmt, 0, 0, false); break;
    case HC_STMT_MONITOR: declare_monitor(l, stmt, false); break;
    case HC_STMT_PARAM:
        if (!strcmp(name, "dt"))
            HC_ERROR(l, stmt->place,
                     "write 'dt = ...' without 'param'; --set dt=... still replaces it");
        declare(l, stmt, 0, HC_PUSH(l->arena, model->params, (hc_param){.name = name}), false);
        break;
    case HC_STMT_FIELD:
        if (model->fields.count == HC_MAX_FIELDS)
            HC_ERROR(l, stmt->place, "a model can have at most %d fields", HC_MAX_FIELDS);
        declare(l, stmt, 0, HC_PUSH(l->arena, model->fields, (hc_field){.name = name}), false);
        break;
    case HC_STMT_LET:
        for (int k = 0; k < stmt->names.count; k++) declare(l, stmt, k, k, false);
        break;
    case HC_STMT_STEP:
        l->step = stmt;
        for (int k = 0; k < stmt->body.count; k++)
            if (stmt->body.items[k]->kind == HC_STMT_MONITOR)
                declare_monitor(l, stmt->body.items[k], true);
        break;
    default: break;
    }
}

void hc_declare_globals(hc_lowering *l)
{
    for (int k = 0; k < l->syntax.statements.count; k++)
        declare_statement(l, l->syntax.statements.items[k]);
    for (int k = 0; k < l->syntax.library.count; k++) {
        const hc_stmt *function = l->syntax.library.items[k];
        if (!hc_find_global(l, function->names.items[0]->text)) declare(l, function, 0, 0, false);
    }
    // Such a name would look like the step length without setting it.
    const hc_global *dt = hc_find_global(l, "dt");
    if (dt && dt->definition->kind == HC_STMT_LET)
        HC_ERROR(l, dt->definition->place, "write 'dt = ...' without 'let' to set the step length");
}

void hc_bind(hc_lowering *l, hc_scope *scope, const char *name, hc_value value)
{
    if (value.kind == HC_NUMBER) hc_name(l->graph, value.edge, name);
    HC_PUSH(l->arena, scope->names, name);
    hc_map_put(l->arena, &scope->positions, name, strlen(name),
               HC_PUSH(l->arena, scope->values, value) + 1);
}

hc_edge hc_view(hc_lowering *l, int field)
{
    const unsigned changing = l->model->fields.items[field].changes ? HC_CHANGING : 0;
    return hc_make(l->graph, (hc_node){.op = HC_OP_VIEW,
                                       .slot = field,
                                       .state = l->state,
                                       .axes = (1U << l->model->dim) - 1,
                                       .traits = HC_READS_FIELD | HC_LATE | changing,
                                       .real = true});
}

static hc_value define_param(hc_lowering *l, const hc_global *global, hc_value fallback)
{
    hc_param *param = &l->model->params.items[global->slot];
    const char *setting = hc_find_setting(l, param->name);
    if (fallback.kind == HC_TEXT) {
        param->text = fallback.text =
            setting ? hc_arena_format(l->arena, "%s", setting) : fallback.text;
        return fallback;
    }
    param->number = hc_expect_known(l, fallback, global->definition->value->place, "a parameter");
    if (setting) param->number = hc_setting_number(l, param->name, setting);
    const hc_node leaf = {HC_OP_PARAM, global->slot, .traits = HC_TUNABLE, .value = param->number};
    return hc_number(hc_make(l->graph, leaf));
}

// A definition sees the top level alone, wherever it is used.
static hc_value define(hc_lowering *l, const hc_global *global)
{
    const hc_stmt *definition = global->definition;
    hc_scope *scope = l->scope;
    const hc_field *owner = l->owner;
    l->scope = NULL;
    l->owner = NULL;
    const hc_value value = hc_lower(l, definition->value);
    l->scope = scope;
    l->owner = owner;

    if (definition->kind == HC_STMT_PARAM) return define_param(l, global, value);
    if (definition->names.count == 1) return value;
    return hc_unpack(l, &value, definition->names.count, definition->value->place,
                     "this 'let'")[global->slot];
}

static hc_value step_monitor(hc_lowering *l, const hc_global *global, hc_place use)
{
    const unsigned traits = HC_LATE | HC_CHANGING | HC_REDUCED | HC_STEP_MONITOR;
    if (l->after_step)
        return hc_number(
            hc_make(l->graph, (hc_node){HC_OP_MONITOR, global->slot, .traits = traits}));
    const hc_edge value = l->model->monitors.items[global->slot].value;
    if (!value.node)
        HC_ERROR(l, use, "the monitor '%s' is used before the step takes it", global->name);
    return hc_number(value);
}

hc_value hc_global_value(hc_lowering *l, hc_global *global, hc_place use)
{
    const hc_stmt *definition = global->definition;
    if (definition->kind == HC_STMT_FIELD) return hc_number(hc_view(l, global->slot));
    if (definition->kind == HC_STMT_FUNCTION)
        return (hc_value){HC_FUNCTION, .function = definition};
    if (global->in_step) return step_monitor(l, global, use);
    if (global->epoch == l->epoch) return global->value;

    if (global->in_progress) HC_ERROR(l, use, "'%s' is defined in terms of itself", global->name);
    global->in_progress = true;
    global->value = define(l, global);
    global->in_progress = false;
    global->epoch = l->epoch;
    if (global->value.kind == HC_NUMBER) hc_name(l->graph, global->value.edge, global->name);
    return global->value;
}

static bool holds_coordinates(hc_lowering *l, const hc_value *value)
{
    hc_spend(l);
    for (int k = 0; k < value->count; k++)
        if (holds_coordinates(l, &value->items[k])) return true;
    return hc_node_of(l->graph, value->edge)->traits & HC_COORDINATES;
}

static _Noreturn void refuse_unknown(hc_lowering *l, const hc_expr *name)
{
    hc_suggestion suggestion = {.wanted = name->text};
    for (int k = 0; l->scope && k < l->scope->names.count; k++)
        hc_suggestion_offer(&suggestion, l->scope->names.items[k]);
    for (int k = 0; k < l->globals.count; k++)
        hc_suggestion_offer(&suggestion, l->globals.items[k].name);
    hc_suggest_builtins(&suggestion);
    HC_ERROR(l, name->place, "unknown name '%s'%s", name->text,
             hc_suggestion_text(l->arena, &suggestion));
}

static int find_local(const hc_lowering *l, const char *name)
{
    return l->scope ? hc_map_get(&l->scope->positions, name, strlen(name)) - 1 : -1;
}

hc_value hc_look_up(hc_lowering *l, const hc_expr *name)
{
    const int local = find_local(l, name->text);
    if (local >= 0) return l->scope->values.items[local];

    hc_value value;
    hc_global *global = hc_find_global(l, name->text);
    if (!global) {
        if (!hc_builtin_value(l, name->text, &value)) refuse_unknown(l, name);
        return value;
    }
    value = hc_global_value(l, global, name->place);
    for (int axis = 0; l->owner && axis < HC_AXES; axis++)
        if (l->owner->staggered[axis] && holds_coordinates(l, &value))
            HC_ERROR(l, name->place,
                     "'%s' holds the coordinates of cell centres, but '%s' is staggered; write the "
                     "expression here, or make it a function",
                     name->text, l->owner->name);
    return value;
}

int hc_expect_field(hc_lowering *l, const hc_expr *name)
{
    const int field = hc_model_find_field(l->model, name->text);
    if (find_local(l, name->text) >= 0)
        HC_ERROR(l, name->place, "'%s' is a 'let' here, and only a field can be assigned",
                 name->text);
    if (field >= 0) return field;
    if (!strcmp(name->text, "dt"))
        HC_ERROR(l, name->place,
                 "assigning 'dt' anywhere but at the top level is not supported yet");
    hc_suggestion suggestion = {.wanted = name->text};
    for (int f = 0; f < l->model->fields.count; f++)
        hc_suggestion_offer(&suggestion, l->model->fields.items[f].name);
    HC_ERROR(l, name->place, "'%s' is not a field%s", name->text,
             hc_suggestion_text(l->arena, &suggestion));
}
