// Compiling a model: the order in which its parts are lowered, and its top-level statements.
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "lang/lower.h"

int hc_model_find_field(const hc_model *model, const char *name)
{
    for (int f = 0; f < model->fields.count; f++)
        if (!strcmp(model->fields.items[f].name, name)) return f;
    return -1;
}

static void enter(hc_lowering *l, int state)
{
    l->state = state;
    l->epoch++;
}

// Rounding depends on which fields change, so that is settled before any expression is lowered.
static void mark_changing_fields(hc_lowering *l)
{
    for (int k = 0; l->step && k < l->step->body.count; k++) {
        const hc_stmt *stmt = l->step->body.items[k];
        if (stmt->kind != HC_STMT_ASSIGN && stmt->kind != HC_STMT_SOURCE) continue;
        for (int n = 0; n < stmt->names.count; n++)
            l->model->fields.items[hc_expect_field(l, stmt->names.items[n])].changes = true;
    }
}

// State 0 is the fields as they are stored.
static void add_stored_state(hc_lowering *l)
{
    hc_edge *versions = HC_NEW(l->arena, hc_edge, l->model->fields.count);
    for (int f = 0; f < l->model->fields.count; f++) {
        hc_node load = *hc_node_of(l->graph, hc_view(l, f));
        load.op = HC_OP_LOAD;
        load.name = l->model->fields.items[f].name;
        versions[f] =
            hc_make(l->graph, (hc_node){HC_OP_STORE, f, .args = {hc_make(l->graph, load)}});
    }
    HC_PUSH(l->arena, l->states, versions);
}

static hc_edge wanted_on_cells(hc_lowering *l, int field, hc_value value, const char *what)
{
    const hc_edge narrowed =
        hc_narrowed(l->graph, hc_expect_number(l, value, l->graph->place, what));
    return hc_make(l->graph, (hc_node){HC_OP_STORE, field, .args = {narrowed}});
}

static double value_at_start(hc_lowering *l, const hc_expr *expr, const char *what)
{
    const hc_edge edge = hc_lower_uniform(l, expr, what);
    hc_refuse_feedback(l->graph, edge);
    const hc_cone cone = hc_cone_of(l->graph, &edge, 1);
    double *values = HC_NEW(l->arena, double, cone.count);
    hc_evaluate(l->graph, &cone, (hc_moment){.dt = l->model->dt}, values);
    return values[cone.count - 1];
}

static void assign_dt(hc_lowering *l, const hc_stmt *stmt)
{
    if (stmt->names.count != 1 || strcmp(stmt->names.items[0]->text, "dt") != 0)
        HC_ERROR(l, stmt->place,
                 "outside the step, assigning anything but 'dt' is not supported yet; "
                 "'let', 'param' and 'field' introduce names");
    const double value = value_at_start(l, stmt->value, "'dt'");
    if (hc_find_setting(l, "dt")) return;
    double *dt = &l->model->dt;
    *dt = !stmt->text[0] ? value : *dt + (stmt->text[0] == '-' ? -value : value);
    if (!(*dt > 0 && isfinite(*dt)))
        HC_ERROR(l, stmt->value->place, "'dt' must be positive, but it is %s",
                 hc_format_number(*dt).text);
}

static void check_requirement(hc_lowering *l, const hc_stmt *stmt)
{
    if (hc_node_of(l->graph, hc_lower_uniform(l, stmt->value, "a requirement"))->traits &
        HC_CHANGING)
        HC_ERROR(l, stmt->place,
                 "a requirement that changes from step to step is not supported yet");
    if (value_at_start(l, stmt->value, "a requirement") == 0)
        HC_ERROR(l, stmt->place, "this requirement does not hold");
}

// The statements that act once, in order, before the first step.
static void lower_start(hc_lowering *l)
{
    const char *dt = hc_find_setting(l, "dt");
    l->model->dt = dt ? hc_setting_number(l, "dt", dt) : 1;
    if (l->model->dt <= 0)
        hc_raise(l->arena, HC_INVALID, "'dt' must be positive, but it is set to %s", dt);

    for (int k = 0; k < l->syntax.statements.count; k++) {
        const hc_stmt *stmt = l->syntax.statements.items[k];
        if (!stmt->value) continue;
        l->graph->place = stmt->value->place;
        if (stmt->kind == HC_STMT_ASSIGN) assign_dt(l, stmt);
        if (stmt->kind == HC_STMT_REQUIRE) check_requirement(l, stmt);
        if (stmt->kind != HC_STMT_FIELD) continue;
        const int f = hc_expect_field(l, stmt->names.items[0]);
        hc_field *field = &l->model->fields.items[f];
        l->owner = field;
        field->initial = wanted_on_cells(l, f, hc_lower(l, stmt->value), "a field's value");
        field->initial_dt = l->model->dt;
        l->owner = NULL;
    }
}

static int add_output(hc_lowering *l, const char *name, hc_value value)
{
    hc_model *model = l->model;
    for (int k = 0; k < model->outputs.count; k++)
        if (!strcmp(model->outputs.items[k].name, name)) return k;
    if (model->outputs.count == 2 * HC_MAX_FIELDS)
        HC_ERROR(l, l->graph->place, "a snapshot can hold at most %d arrays", 2 * HC_MAX_FIELDS);
    const hc_output output = {name, wanted_on_cells(l, HC_NO_FIELD, value, "an output")};
    return HC_PUSH(l->arena, model->outputs, output);
}

static void lower_outputs(hc_lowering *l, const hc_stmt *stmt)
{
    for (int k = 0; k < stmt->names.count; k++) {
        const hc_expr *name = stmt->names.items[k];
        l->graph->place = name->place;
        const int output = add_output(l, name->text, hc_lower(l, name));
        if (l->model->plotted < 0) l->model->plotted = output;
    }
}

static void lower_stop(hc_lowering *l, const hc_stmt *stmt)
{
    hc_stop stop = {hc_lower_uniform(l, stmt->value, "the condition"), 1};
    if (stmt->period)
        stop.period = hc_expect_whole(l, hc_lower(l, stmt->period), stmt->period->place,
                                      "the interval", 1, INT32_MAX);
    const hc_node *condition = hc_node_of(l->graph, stop.condition);
    if (!hc_is_known(condition) || condition->value != 0) HC_PUSH(l->arena, l->model->stops, stop);
}

// What looks at the stored fields between steps.
static void lower_observers(hc_lowering *l)
{
    hc_model *model = l->model;
    l->after_step = true;
    model->plotted = -1;
    for (int f = 0; f < model->fields.count; f++)
        add_output(l, model->fields.items[f].name, hc_number(hc_view(l, f)));
    for (int k = 0; k < l->syntax.statements.count; k++) {
        const hc_stmt *stmt = l->syntax.statements.items[k];
        if (stmt->kind == HC_STMT_OUTPUT) lower_outputs(l, stmt);
        if (stmt->kind == HC_STMT_STOP) lower_stop(l, stmt);
        if (stmt->kind == HC_STMT_MONITOR)
            model->monitors.items[hc_find_global(l, stmt->names.items[0]->text)->slot].value =
                hc_lower_uniform(l, stmt->value, "a monitor");
    }
    for (int f = 0; f < model->fields.count && model->plotted < 0; f++)
        if (model->fields.items[f].changes) model->plotted = f;
    if (model->plotted < 0) model->plotted = 0;

    // A definition that nothing uses must still be right.
    for (int k = 0; k < l->globals.count; k++)
        hc_global_value(l, &l->globals.items[k], l->globals.items[k].definition->place);
}

static void resolve_walls(hc_lowering *l)
{
    hc_model *model = l->model;
    HC_LIST(hc_edge *) places = {0};
    for (int f = 0; f < model->fields.count; f++) {
        hc_field *field = &model->fields.items[f];
        field->next = l->states.items[l->states.count - 1][f];
        HC_PUSH(l->arena, places, &field->initial);
        HC_PUSH(l->arena, places, &field->next);
    }
    for (int k = 0; k < model->outputs.count; k++)
        HC_PUSH(l->arena, places, &model->outputs.items[k].value);
    for (int k = 0; k < model->monitors.count; k++)
        HC_PUSH(l->arena, places, &model->monitors.items[k].value);
    for (int k = 0; k < model->stops.count; k++)
        HC_PUSH(l->arena, places, &model->stops.items[k].condition);

    hc_edge *roots = HC_NEW(l->arena, hc_edge, places.count);
    for (int k = 0; k < places.count; k++) roots[k] = *places.items[k];
    hc_resolve_walls(model, &l->states, roots, places.count);
    for (int k = 0; k < places.count; k++) *places.items[k] = roots[k];
}

static void check_initial_order(hc_lowering *l)
{
    const hc_model *model = l->model;
    for (int f = 0; f < model->fields.count; f++) {
        const hc_field *field = &model->fields.items[f];
        const hc_cone cone = hc_cone_of(l->graph, &field->initial, 1);
        for (int m = 0; m < cone.count; m++) {
            const hc_node *node = hc_cone_node(l->graph, &cone, m);
            if (node->op == HC_OP_LOAD && node->slot >= f)
                HC_ERROR(l, hc_find_global(l, field->name)->definition->value->place,
                         "this reads '%s', which has no value until after its own line",
                         model->fields.items[node->slot].name);
        }
    }
}

static const char *bare_name(hc_arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path,
               *dot = strrchr(name, '.');
    return hc_arena_format(arena, "%.*s",
                           (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name)), name);
}

hc_model *hc_model_compile(hc_arena *arena, const hc_options *options)
{
    if (!options->model && !options->model_text) hc_raise(arena, HC_INVALID, "no model is named");
    const char *path = hc_arena_format(arena, "%s", options->model ? options->model : "model");
    hc_model *model = HC_NEW(arena, hc_model, 1);
    model->name = bare_name(arena, path);
    model->source = options->model_text ? hc_source_from_text(arena, path, options->model_text)
                                        : hc_source_open_model(arena, path);
    model->precision = HC_F64;
    hc_graph_init(&model->graph, arena);

    hc_lowering lowering = {
        arena, model, &model->graph, options, hc_parse(arena, model->source), .epoch = 1};
    hc_lowering *l = &lowering;
    hc_declare_globals(l);
    if (!model->fields.count) HC_ERROR(l, l->grid->place, "the model has a grid but no field");
    if (options->precision) model->precision = options->precision;
    model->has_step = l->step != NULL;
    hc_check_settings(l);
    mark_changing_fields(l);
    hc_lower_grid(l);
    add_stored_state(l);

    enter(l, HC_STATE_OF_READER);
    hc_lower_rules(l);
    enter(l, 0);
    lower_start(l);
    if (l->step) hc_lower_step(l);
    enter(l, 0);
    lower_observers(l);
    hc_settle_length(l);
    resolve_walls(l);
    check_initial_order(l);
    return model;
}
