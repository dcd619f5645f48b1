#include "lang/inherit.h"

// Dependence is traced from variable to variable, whatever the order of their assignments.
typedef struct {
    hc_lowering *l;
    bool *nodes, *variables; // that depend on what is inherited
    bool grew;
} lineage;

static void mark(bool *flag, bool holds, bool *grew)
{
    *grew |= holds && !*flag;
    *flag |= holds;
}

// A shifted read of a field may run into its rules.
static bool reads_inherited(const lineage *line, const hc_node *view)
{
    const hc_model *model = line->l->model;
    const hc_variable *variable = &line->l->variables.items[view->slot];
    // The next round would find this too, but a chain of variables would take a round for each.
    const int version = hc_version_at(variable, view->state);
    bool found = line->variables[view->slot] ||
                 (version >= 0 && line->nodes[variable->history.items[version].value.node]);
    if (variable->like) variable = &line->l->variables.items[variable->like];
    if (!variable->is_field || variable->slot == HC_TEMPORARY) return found;
    const hc_field *field = &model->fields.items[variable->slot];
    for (int side = 0; side < 2 * HC_AXES; side++)
        found |= line->nodes[field->rules[side / 2][side % 2].value.node];
    for (int label = 0; field->wall_rules && label < model->mesh->label_count; label++)
        found |= line->nodes[field->wall_rules[label].value.node];
    return found;
}

static void trace_nodes(lineage *line)
{
    const hc_graph *graph = line->l->graph;
    for (hc_id id = 1; id < graph->nodes.count; id++) {
        const hc_node *node = &graph->nodes.items[id];
        bool found = node->op == HC_OP_VIEW && reads_inherited(line, node);
        for (int a = 0; a < HC_MAX_OPERANDS; a++) found |= line->nodes[node->args[a].node];
        mark(&line->nodes[id], found, &line->grew);
    }
}

// All that a loop assigns depends on when it ends.
static void trace_loops(lineage *line, const hc_routine *routine)
{
    for (int e = 0; e < routine->events.count; e++) {
        const hc_event *event = &routine->events.items[e];
        for (int k = 0; k < event->entry.count; k++)
            mark(&line->nodes[event->entry.items[k].variable.node],
                 line->nodes[event->condition.node], &line->grew);
        trace_loops(line, &event->body);
    }
}

static void trace_variables(lineage *line)
{
    for (int v = 0; v < line->l->variables.count; v++) {
        const hc_variable *variable = &line->l->variables.items[v];
        for (int k = 0; k < variable->history.count; k++)
            mark(&line->variables[v], line->nodes[variable->history.items[k].value.node],
                 &line->grew);
    }
}

static void drop_requirements(const lineage *line, hc_routine *routine)
{
    int kept = 0;
    for (int e = 0; e < routine->events.count; e++) {
        hc_event *event = &routine->events.items[e];
        drop_requirements(line, &event->body);
        if (event->is_loop || !line->nodes[event->condition.node])
            routine->events.items[kept++] = *event;
    }
    routine->events.count = kept;
}

static void keep_updates(hc_updates *updates, const bool *variables)
{
    int kept = 0;
    for (int k = 0; k < updates->count; k++)
        if (variables[updates->items[k].variable.node]) updates->items[kept++] = updates->items[k];
    updates->count = kept;
}

static bool *given_flag(hc_model *model, const hc_variable *variable)
{
    return variable->is_field ? &model->fields.items[variable->slot].given
                              : &model->scalars.items[variable->slot].given;
}

void hc_inherit(hc_lowering *l)
{
    const hc_variables *variables = &l->variables;
    l->model->is_resumed = true;
    lineage line = {l, HC_NEW(l->arena, bool, l->graph->nodes.count),
                    HC_NEW(l->arena, bool, variables->count)};
    for (int v = 0; v < variables->count; v++) {
        const hc_variable *variable = &variables->items[v];
        if (variable->slot != HC_TEMPORARY)
            line.variables[v] = variable->changing || *given_flag(l->model, variable);
    }
    do {
        line.grew = false;
        trace_nodes(&line);
        trace_loops(&line, &l->model->start);
        trace_variables(&line);
    } while (line.grew);

    bool *computed = HC_NEW(l->arena, bool, l->graph->nodes.count);
    for (int v = 0; v < variables->count; v++) {
        const hc_variable *variable = &variables->items[v];
        if (variable->slot == HC_TEMPORARY) continue;
        *given_flag(l->model, variable) = line.variables[v];
        computed[hc_stored(l->model, variable).node] = !line.variables[v];
    }
    keep_updates(&l->model->start.updates, computed);
    drop_requirements(&line, &l->model->start);
}

static bool is_needed(const hc_event *event, const bool *needed)
{
    for (int k = 0; k < event->entry.count; k++)
        if (needed[event->entry.items[k].variable.node]) return true;
    return !event->is_loop;
}

static void need_values(const hc_updates *updates, bool *needed, bool *grew)
{
    for (int k = 0; k < updates->count; k++)
        mark(&needed[updates->items[k].value.node], needed[updates->items[k].variable.node], grew);
}

static void need_operands(const hc_routine *routine, bool *needed, bool *grew)
{
    need_values(&routine->updates, needed, grew);
    for (int e = 0; e < routine->events.count; e++) {
        const hc_event *event = &routine->events.items[e];
        if (!is_needed(event, needed)) continue;
        mark(&needed[event->condition.node], true, grew);
        need_values(&event->entry, needed, grew);
        need_operands(&event->body, needed, grew);
    }
}

static void keep_needed(hc_routine *routine, const bool *needed)
{
    int kept = 0;
    for (int e = 0; e < routine->events.count; e++) {
        hc_event *event = &routine->events.items[e];
        if (!is_needed(event, needed)) continue;
        keep_updates(&event->entry, needed);
        keep_needed(&event->body, needed);
        routine->events.items[kept++] = *event;
    }
    routine->events.count = kept;
    keep_updates(&routine->updates, needed);
}

void hc_drop_idle_loops(hc_model *model)
{
    const hc_graph *graph = &model->graph;
    bool *needed = HC_NEW(graph->arena, bool, graph->nodes.count);
    for (int k = 0; k < model->start.updates.count; k++)
        needed[model->start.updates.items[k].variable.node] = true;
    for (bool grew = true; grew;) {
        grew = false;
        need_operands(&model->start, needed, &grew);
        for (hc_id id = graph->nodes.count - 1; id > 0; id--)
            for (int a = 0; a < HC_MAX_OPERANDS; a++)
                mark(&needed[graph->nodes.items[id].args[a].node], needed[id], &grew);
    }
    keep_needed(&model->start, needed);
}
