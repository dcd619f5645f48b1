// Compiling a model: the order in which its parts are lowered.
#include <math.h>

#include "base/text.h"
#include "lang/inherit.h"
#include "lang/lower.h"

// Ends the start or the step: it leaves each top-level variable as last assigned.
static void update_variables(hc_lowering *l)
{
    for (int v = 0; v < l->variables.count; v++) {
        const hc_variable *variable = &l->variables.items[v];
        if (variable->slot == HC_TEMPORARY) continue;
        const hc_update update = {hc_stored(l->model, variable), hc_latest_version(variable).value};
        HC_PUSH(l->arena, l->routine->updates, update);
    }
}

static void lower_start(hc_lowering *l)
{
    for (int k = 0; k < l->syntax.statements.count; k++) {
        const hc_stmt *stmt = l->syntax.statements.items[k];
        l->graph->place = stmt->value ? stmt->value->place : stmt->place;
        if (stmt->kind == HC_STMT_FIELD || stmt->kind == HC_STMT_SCALAR)
            hc_lower_declaration(l, stmt, true);
        else if (stmt->kind != HC_STMT_LET && stmt->kind != HC_STMT_MONITOR &&
                 stmt->kind != HC_STMT_PROBE)
            hc_lower_statement(l, stmt);
    }
    if (!l->model->fields.count)
        HC_ERROR(l, l->grid->place, "the model has a %s but no field",
                 l->model->mesh ? "mesh" : "grid");
    update_variables(l);
}

// It sees the state that each step begins with.
static void lower_top_probe(hc_lowering *l, const hc_stmt *stmt)
{
    l->seal = (hc_seal){"a top-level probe", l->variables.count};
    hc_lower_statement(l, stmt);
    l->seal = (hc_seal){0};
}

static void lower_step(hc_lowering *l)
{
    l->phase = HC_IN_STEP;
    l->routine = &l->model->step;
    hc_read_stored(l);
    for (int k = 0; k < l->syntax.statements.count; k++)
        if (l->syntax.statements.items[k]->kind == HC_STMT_PROBE)
            lower_top_probe(l, l->syntax.statements.items[k]);
    hc_lower_block(l, &l->step->body);
    update_variables(l);
    hc_keep_step_monitors(l);
}

// Makes the model, and its top-level names.
static void begin(hc_lowering *l, const hc_parsed_model *parsed, const hc_mesh_outline *mesh)
{
    hc_model *model = l->model = HC_NEW(l->arena, hc_model, 1);
    *model = (hc_model){parsed->name, parsed->source, .mesh = mesh, .precision = HC_F64};
    l->syntax = parsed->syntax;
    model->library = parsed->syntax.library;
    l->epoch = 1;
    l->graph = &model->graph;
    l->routine = &model->start;
    hc_graph_init(l->graph, l->arena);
    l->graph->data_source = parsed->data_source;
    if (l->survey) {
        model->arrays = l->survey->fields.count;
        model->registers = l->survey->scalars.count;
    }
    hc_declare_globals(l);
    if (l->options->precision) model->precision = l->options->precision;
    model->has_step = l->step != NULL;
    hc_check_options(l);

    l->graph->place = l->grid->place;
    hc_declare_dt(l);
}

// Lowers all that acts on the model's state.
static void lower_routines(hc_lowering *l, const hc_parsed_model *parsed,
                           const hc_mesh_outline *mesh)
{
    begin(l, parsed, mesh);
    (mesh ? hc_lower_mesh : hc_lower_grid)(l);
    lower_start(l);
    hc_lower_rules(l);
    if (l->survey && l->options->resume) hc_inherit(l);
    if (l->step) lower_step(l);
}

static void collect_updates(hc_arena *arena, const hc_updates *updates, hc_edge_places *places)
{
    for (int k = 0; k < updates->count; k++) HC_PUSH(arena, *places, &updates->items[k].value);
}

void hc_collect_values(hc_arena *arena, const hc_routine *routine, hc_edge_places *places)
{
    for (int k = 0; k < routine->events.count; k++) {
        hc_event *event = &routine->events.items[k];
        collect_updates(arena, &event->entry, places);
        HC_PUSH(arena, *places, &event->condition);
        hc_collect_values(arena, &event->body, places);
    }
    collect_updates(arena, &routine->updates, places);
    for (int k = 0; k < routine->records.count; k++)
        HC_PUSH(arena, *places, &routine->records.items[k].value);
}

void hc_collect_observers(hc_model *model, hc_edge_places *places)
{
    hc_arena *arena = model->graph.arena;
    for (int k = 0; k < model->outputs.count; k++)
        HC_PUSH(arena, *places, &model->outputs.items[k]);
    for (int k = 0; k < model->monitors.count; k++)
        HC_PUSH(arena, *places, &model->monitors.items[k]);
    for (int k = 0; k < model->stops.count; k++)
        HC_PUSH(arena, *places, &model->stops.items[k].condition);
    hc_collect_values(arena, &model->observers_check, places);
}

static void drop_idle_updates(hc_updates *updates)
{
    int kept = 0;
    for (int k = 0; k < updates->count; k++)
        if (updates->items[k].value.node != updates->items[k].variable.node)
            updates->items[kept++] = updates->items[k];
    updates->count = kept;
}

static void resolve(hc_lowering *l)
{
    hc_model *model = l->model;
    hc_edge_places roots = {0};
    hc_collect_values(l->arena, &model->start, &roots);
    hc_collect_values(l->arena, &model->step, &roots);
    hc_collect_observers(model, &roots);
    hc_lend_rules(l);
    hc_resolve_walls(model, &l->variables, roots.items, roots.count);
    drop_idle_updates(&model->start.updates);
    drop_idle_updates(&model->step.updates);
    if (model->is_resumed) hc_drop_idle_loops(model);
}

static void check_first_dt(hc_lowering *l)
{
    hc_graph *graph = l->graph;
    const hc_updates *updates = &l->model->start.updates;
    for (int k = 0; k < updates->count; k++) {
        const hc_edge dt = updates->items[k].value;
        if (updates->items[k].variable.node != l->model->scalars.items[HC_DT].stored.node) continue;
        if (!hc_is_known(hc_node_of(graph, dt))) return;
        const hc_edge positive = HC_MAKE(graph, HC_OP_LESS, hc_constant(graph, 0), dt);
        const hc_edge finite = HC_MAKE(graph, HC_OP_LESS, dt, hc_constant(graph, INFINITY));
        if (!hc_decide(l, hc_number(positive)) || !hc_decide(l, hc_number(finite)))
            HC_ERROR(l, l->dt_place, "'dt' must be positive, but it is %s",
                     hc_format_number(hc_node_of(graph, dt)->value).text);
    }
}

const hc_source *hc_model_source(hc_arena *arena, const hc_options *options)
{
    if (!options->model && !options->model_text) hc_raise(arena, HC_INVALID, "no model is named");
    const char *path = hc_arena_format(arena, "%s", options->model ? options->model : "model");
    return options->model_text ? hc_source_from_text(arena, path, options->model_text)
                               : hc_source_open_model(arena, path);
}

hc_parsed_model hc_model_parse(hc_arena *arena, const hc_options *options,
                               hc_data_source *data_source)
{
    const hc_source *source = hc_model_source(arena, options);
    hc_parsed_model parsed = {hc_model_name(arena, options->model ? options->model : source->path),
                              source, hc_parse(arena, source), .data_source = data_source};

    static const hc_mesh_outline unread = {"the mesh", HC_AXES};
    hc_lowering l = {arena, .options = options};
    begin(&l, &parsed, &unread);
    if (l.grid->kind == HC_STMT_MESH) {
        hc_mesh_request *request = HC_NEW(arena, hc_mesh_request, 1);
        *request = hc_lower_mesh_request(&l);
        parsed.mesh = request;
    } else if (options->mesh) {
        hc_raise(arena, HC_INVALID, "%s is a model on a grid, so it cannot take a mesh",
                 parsed.name);
    }
    return parsed;
}

hc_model *hc_model_lower(hc_arena *arena, const hc_options *options, const hc_parsed_model *parsed,
                         const hc_mesh_outline *mesh)
{
    // Rounding depends on what the step assigns, which only lowering can tell. So it runs twice.
    hc_lowering survey = {arena, .options = options}, lowering = survey, *l = &lowering;
    lower_routines(&survey, parsed, mesh);
    l->survey = survey.model;
    lower_routines(l, parsed, mesh);

    l->phase = HC_AFTER_STEP;
    hc_read_stored(l);
    hc_lower_observers(l);
    hc_settle_length(l);
    resolve(l);
    check_first_dt(l);
    hc_check_ranges(l->model);
    return l->model;
}
