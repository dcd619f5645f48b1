// What a name means: a local, then a top-level name, then a library's function, then a built-in.
#include <string.h>

#include "lang/look_alikes.h"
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

static void declare_statement(hc_lowering *l, const hc_stmt *stmt)
{
    hc_model *model = l->model;
    const char *name = stmt->names.count ? stmt->names.items[0]->text : "";
    switch (stmt->kind) {
    case HC_STMT_GRID:
    case HC_STMT_MESH: l->grid = stmt; break;
    case HC_STMT_PRECISION: model->precision = strcmp(name, "f32") ? HC_F64 : HC_F32; break;
    case HC_STMT_FUNCTION:
    case HC_STMT_FIELD:
    case HC_STMT_SCALAR:
    case HC_STMT_MONITOR: declare(l, stmt, 0, 0, false); break;
    case HC_STMT_PARAM:
        if (!strcmp(name, "dt"))
            HC_ERROR(l, stmt->place,
                     "write 'dt = ...' without 'param'; --set dt=... still replaces it");
        declare(l, stmt, 0, HC_PUSH(l->arena, model->params, (hc_param){.name = name}), false);
        break;
    case HC_STMT_LET:
        for (int k = 0; k < stmt->names.count; k++) declare(l, stmt, k, k, false);
        break;
    case HC_STMT_PROBE: l->top_probe = stmt; break;
    case HC_STMT_STEP:
        l->step = stmt;
        for (int k = 0; k < stmt->body.count; k++)
            if (stmt->body.items[k]->kind == HC_STMT_MONITOR)
                declare(l, stmt->body.items[k], 0, 0, true);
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
        hc_global *own = hc_find_global(l, function->names.items[0]->text);
        if (own)
            own->hidden = function;
        else
            declare(l, function, 0, 0, false);
    }
    if (l->top_probe && !l->step)
        HC_ERROR(l, l->top_probe->place,
                 "a probe records every step, but the model has no step; write 'monitor'");
    // Such a name would look like the step length without setting it.
    const hc_global *dt = hc_find_global(l, "dt");
    if (dt && (dt->definition->kind == HC_STMT_LET || dt->definition->kind == HC_STMT_SCALAR))
        HC_ERROR(l, dt->definition->place, "write 'dt = ...' without '%s' to set the step length",
                 dt->definition->kind == HC_STMT_LET ? "let" : "scalar");
}

void hc_bind(hc_lowering *l, const hc_expr *const *names, int count, hc_value value, hc_place place)
{
    hc_spend(l, count);
    if (count > 1) hc_unpack(l, &value, count, place, "this list of names");
    for (int k = 0; k < count; k++) {
        const hc_value part = count > 1 ? hc_item(&value, k) : value;
        if (part.kind == HC_NUMBER) hc_name(l->graph, part.edge, names[k]->text);
        hc_scope_add(l->arena, &l->locals, names[k]->text, part);
    }
}

static hc_value define_param(hc_lowering *l, const hc_global *global, hc_value fallback)
{
    hc_param *param = &l->model->params.items[global->slot];
    const char *setting = hc_setting_in(l->options, param->name);
    if (fallback.kind == HC_TEXT) {
        param->text = fallback.text =
            setting ? hc_arena_format(l->arena, "%s", setting) : fallback.text;
        return fallback;
    }
    const hc_place place = global->definition->value->place;
    const hc_node *known =
        hc_node_of(l->graph, hc_expect_number(l, fallback, place, "a parameter"));
    if (!hc_is_known(known))
        HC_ERROR(l, place, "a parameter can depend on parameters and constants only");
    const double value = setting ? hc_setting_number(l, param->name, setting) : known->value;
    if (!setting) param->fallback = fallback.edge;
    param->leaf = hc_make(
        l->graph, (hc_node){HC_OP_PARAM, global->slot, .traits = HC_TUNABLE, .value = value});
    return hc_number(param->leaf);
}

static hc_value define(hc_lowering *l, const hc_global *global)
{
    const hc_stmt *definition = global->definition;
    if (definition->kind == HC_STMT_PARAM)
        return define_param(l, global, hc_lower_definition(l, definition->value, "a param"));
    const hc_value value = hc_lower_definition(
        l, definition->value,
        definition->kind == HC_STMT_LET ? "a top-level 'let'" : "a top-level monitor");
    if (definition->names.count == 1) return value;
    return hc_unpack(l, &value, definition->names.count, definition->value->place,
                     "this 'let'")[global->slot];
}

static bool is_variable(const hc_global *global)
{
    return global->definition->kind == HC_STMT_FIELD || global->definition->kind == HC_STMT_SCALAR;
}

hc_value hc_global_value(hc_lowering *l, hc_global *global, hc_place use)
{
    const hc_stmt *definition = global->definition;
    if (definition->kind == HC_STMT_FUNCTION)
        return (hc_value){HC_FUNCTION, .function = definition};
    if (is_variable(global) && !global->epoch)
        HC_ERROR(l, use, "this uses '%s', which has no value until after its own line",
                 global->name);
    if (global->in_step && !global->epoch)
        HC_ERROR(l, use, "the monitor '%s' is used before the step takes it", global->name);
    const bool lasts = is_variable(global) || global->in_step || definition->kind == HC_STMT_PARAM;
    if (lasts ? global->epoch != 0 : global->epoch == l->epoch) return global->value;

    if (global->in_progress) HC_ERROR(l, use, "'%s' is defined in terms of itself", global->name);
    global->in_progress = true;
    global->value = define(l, global);
    global->in_progress = false;
    global->epoch = l->epoch;
    if (global->value.kind == HC_NUMBER) hc_name(l->graph, global->value.edge, global->name);
    return global->value;
}

static hc_edge gather_traits(hc_lowering *l, const hc_edge *args, void *how)
{
    *(unsigned *)how |= hc_node_of(l->graph, args[0])->traits;
    return args[0];
}

static bool holds_coordinates(hc_lowering *l, const hc_value *value)
{
    unsigned traits = 0;
    if (value->kind == HC_NUMBER || value->kind == HC_TUPLE)
        hc_broadcast(l, value, 1, gather_traits, &traits);
    return traits & HC_COORDINATES;
}

static void offer_declared(const hc_lowering *l, hc_suggestion *suggestion, bool variables_only)
{
    for (int k = l->locals.scope.end - 1; k >= l->locals.scope.first; k--)
        if (!variables_only || l->locals.stack[k].value.is_reference)
            hc_suggestion_offer(suggestion, l->locals.stack[k].name);
    for (int k = 0; k < l->globals.count; k++)
        if (!variables_only || is_variable(&l->globals.items[k]))
            hc_suggestion_offer(suggestion, l->globals.items[k].name);
}

static _Noreturn void refuse_unknown(hc_lowering *l, const hc_expr *name)
{
    const char *definition = hc_arena_format(l->arena, "\nfn %s(", name->text), *folder = "lib/";
    for (const hc_embedded_file *file = hc_bundled_files; file->name; file++) {
        if (strncmp(file->name, folder, strlen(folder)) != 0 || !strstr(file->text, definition))
            continue;
        const char *library = file->name + strlen(folder);
        HC_ERROR(l, name->place, "unknown name '%s'; 'use %.*s' brings a function so named",
                 name->text, (int)strcspn(library, "."), library);
    }

    hc_suggestion suggestion = {.wanted = hc_our_spelling(name->text)};
    offer_declared(l, &suggestion, false);
    hc_suggest_builtins(l, &suggestion);
    HC_ERROR(l, name->place, "unknown name '%s'%s", name->text, hc_did_you_mean(&suggestion).text);
}

// A library that says `spacing` means the built-in, whatever a model that uses it calls its own.
static hc_global *find_visible(hc_lowering *l, const hc_expr *name)
{
    hc_global *global = hc_find_global(l, name->text);
    const hc_source *model = l->model->source;
    const bool hidden = global && name->place.source != model &&
                        global->definition->place.source == model && hc_is_builtin(l, name->text);
    return hidden ? NULL : global;
}

// Likewise it means its own `d2` where the model has a value so named. A function of no arguments
// is a setting, though, and a value of that name was surely meant to change it.
static const hc_stmt *library_function_behind(const hc_lowering *l, const hc_global *global,
                                              const hc_expr *name)
{
    if (name->place.source == l->model->source || global->definition->kind == HC_STMT_FUNCTION)
        return NULL;
    return global->hidden && global->hidden->names.count > 1 ? global->hidden : NULL;
}

bool hc_is_declared(hc_lowering *l, const char *name)
{
    return hc_scope_find(&l->locals, name) || hc_find_global(l, name);
}

bool hc_names_variable(hc_lowering *l, const hc_expr *name)
{
    const hc_local *local = hc_scope_find(&l->locals, name->text);
    if (local) return local->value.is_reference || local->value.is_mixed;
    const hc_global *global = find_visible(l, name);
    return global ? is_variable(global) && !library_function_behind(l, global, name)
                  : !strcmp(name->text, "dt");
}

// A mesh's file cannot take away a built-in. But `wall` is so common a group that it does mean
// that.
static bool means_group(const hc_lowering *l, const hc_expr *name)
{
    return hc_find_mesh_group(l, name->text) >= 0 && name->place.source == l->model->source &&
           (!hc_is_builtin(l, name->text) || !strcmp(name->text, "wall"));
}

hc_value hc_look_up(hc_lowering *l, const hc_expr *name)
{
    const hc_local *local = hc_scope_find(&l->locals, name->text);
    if (local) return local->value;

    hc_value value;
    hc_global *global = find_visible(l, name);
    const hc_stmt *function = global ? library_function_behind(l, global, name) : NULL;
    if (function) return (hc_value){HC_FUNCTION, .function = function};
    if (!global) {
        if (means_group(l, name)) return hc_group_condition(l, name->text);
        if (!hc_builtin_value(l, name->text, &value)) refuse_unknown(l, name);
        return value;
    }
    value = hc_global_value(l, global, name->place);
    hc_check_own_size(l, name, value);
    for (int axis = 0; l->owner && axis < HC_AXES; axis++)
        if (l->owner->staggered[axis] && holds_coordinates(l, &value))
            HC_ERROR(l, name->place,
                     "'%s' holds the coordinates of cell centres, but '%s' is staggered; write the "
                     "expression here, or make it a function",
                     name->text, l->owner->name);
    return value;
}

hc_value hc_lower_target(hc_lowering *l, const hc_expr *target)
{
    const hc_expr *name = target;
    while (name->kind == HC_EXPR_CALL) name = name->args.items[0];
    if (hc_names_variable(l, name)) {
        const hc_value variables = hc_lower_argument(l, target);
        if (variables.is_reference) return variables;
    }
    if (hc_scope_find(&l->locals, name->text))
        HC_ERROR(l, name->place,
                 "'%s' stands for a value here, and only a field or a scalar can be assigned",
                 name->text);

    hc_suggestion suggestion = {.wanted = name->text};
    offer_declared(l, &suggestion, true);
    const bool is_new = !suggestion.best && !hc_find_global(l, name->text);
    HC_ERROR(l, name->place, "'%s' is not a field or a scalar%s", name->text,
             is_new ? "; 'field', 'scalar', 'let' and 'param' introduce names"
                    : hc_did_you_mean(&suggestion).text);
}
