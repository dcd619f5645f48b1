// Fields and scalars: declaring, reading and assigning them.
#include <string.h>

#include "lang/lower.h"

hc_variable *hc_variable_of(hc_lowering *l, hc_edge reference)
{
    return &l->variables.items[hc_node_of(l->graph, reference)->slot];
}

static hc_node reader(const hc_lowering *l, const hc_variable *variable, unsigned traits)
{
    const bool is_field = variable->is_field;
    return (hc_node){.axes = is_field ? l->graph->axes | (variable->at_faces ? HC_PER_SIDE : 0) : 0,
                     .traits = traits | HC_LATE | (is_field ? HC_READS_FIELD : 0),
                     .real = is_field};
}

hc_edge hc_leaf(hc_lowering *l, const hc_variable *like, int slot, unsigned traits)
{
    hc_node leaf = reader(l, like, traits);
    leaf.op = like->is_field ? HC_OP_LOAD : HC_OP_SCALAR;
    leaf.slot = slot;
    leaf.state = like->at_faces;
    leaf.name = like->name;
    return hc_make(l->graph, leaf);
}

static hc_edge view(hc_lowering *l, int position, int state)
{
    const hc_variable *variable = &l->variables.items[position];
    hc_node node = reader(l, variable, variable->changing ? HC_CHANGING : 0);
    node.op = HC_OP_VIEW;
    node.slot = position;
    node.state = state;
    return hc_make(l->graph, node);
}

static hc_edge read_component(hc_lowering *l, const hc_edge *args, void *how)
{
    (void)how;
    const bool of_reader = l->phase == HC_IN_RULE && !hc_variable_of(l, args[0])->in_rule;
    return view(l, hc_node_of(l->graph, args[0])->slot, of_reader ? HC_STATE_OF_READER : l->state);
}

hc_value hc_read(hc_lowering *l, hc_value value)
{
    if (value.is_reference) return hc_broadcast(l, &value, 1, read_component, NULL);
    if (!value.is_mixed) return value;
    hc_descend(l);
    hc_value *items;
    const hc_value tuple = hc_tuple(l, value.count, &items);
    for (int k = 0; k < tuple.count; k++) items[k] = hc_read(l, value.items[k]);
    l->depth--;
    return tuple;
}

hc_edge hc_held_in(hc_lowering *l, int position, int state)
{
    const hc_edge value = view(l, position, state);
    if (!l->variables.items[position].is_field) return value;
    return hc_make(l->graph, (hc_node){HC_OP_STORE, position, .args = {value}});
}

hc_edge hc_stored(const hc_model *model, const hc_variable *variable)
{
    return variable->is_field ? model->fields.items[variable->slot].stored
                              : model->scalars.items[variable->slot].stored;
}

static void record(hc_lowering *l, hc_variable *variable, hc_edge value)
{
    HC_PUSH(l->arena, variable->history, (hc_version){l->state, value});
    if (variable->slot != HC_TEMPORARY) l->epoch++;
}

void hc_read_stored(hc_lowering *l)
{
    l->state++;
    for (int v = 0; v < l->variables.count; v++) {
        hc_variable *variable = &l->variables.items[v];
        if (variable->slot != HC_TEMPORARY) record(l, variable, hc_stored(l->model, variable));
    }
}

// Gives the variable a value in the present state.
static void give(hc_lowering *l, int position, hc_edge value)
{
    hc_variable *variable = &l->variables.items[position];
    if (variable->is_field) {
        if (!variable->at_faces && hc_is_per_side(hc_node_of(l->graph, value)))
            HC_ERROR(l, l->graph->place,
                     "'%s' has a value for each cell, but this varies from face to face; "
                     "faces(...) adds those up, and a field 'at faces' holds them",
                     variable->name);
        value = hc_narrowed(l->graph, value);
        if (variable->at_faces) value = hc_on_sides(l->graph, value);
        hc_name(l->graph, value, variable->name);
        value = hc_make(l->graph, (hc_node){HC_OP_STORE, position, .args = {value}});
    } else if (hc_node_of(l->graph, value)->axes) {
        HC_ERROR(l, l->graph->place,
                 "'%s' is a scalar, but this varies from cell to cell; sum, mean, rms, min and max "
                 "reduce it",
                 variable->name);
    }
    record(l, variable, value);
}

// Declaring

typedef struct {
    hc_group group;
    bool is_field, at_top;
    hc_field field; ///< what the components of a top-level field share
    hc_edges like;  ///< for each component, the reference to the field that it takes after
    int declared;
} declaration;

static void add_field(hc_lowering *l, hc_variable *variable, hc_field field)
{
    hc_model *model = l->model;
    if (model->fields.count == HC_MAX_FIELDS)
        HC_ERROR(l, l->graph->place, "a model can have at most %d fields, counting each component",
                 HC_MAX_FIELDS);
    variable->slot = model->fields.count;
    variable->changing = l->survey && l->survey->fields.items[variable->slot].changes;
    field.name = variable->name;
    field.stored = hc_leaf(l, variable, variable->slot, variable->changing ? HC_CHANGING : 0);
    HC_PUSH(l->arena, model->fields, field);
}

static void add_scalar(hc_lowering *l, hc_variable *variable)
{
    variable->slot = l->model->scalars.count;
    variable->changing = l->survey && l->survey->scalars.items[variable->slot].changes;
    const hc_edge leaf = hc_leaf(l, variable, variable->slot, variable->changing ? HC_CHANGING : 0);
    HC_PUSH(l->arena, l->model->scalars, (hc_scalar){variable->name, .stored = leaf});
}

static int original_of(hc_lowering *l, hc_edge reference)
{
    const hc_variable *variable = hc_variable_of(l, reference);
    return variable->slot == HC_TEMPORARY ? variable->like : hc_node_of(l->graph, reference)->slot;
}

// Without a value, it holds what is stored.
static hc_edge declare_component(hc_lowering *l, const hc_edge *args, void *how)
{
    declaration *d = how;
    hc_variable variable = {hc_component_name(l->arena, &d->group, d->declared++),
                            d->is_field,
                            d->group.at_faces,
                            HC_TEMPORARY,
                            .changing = true,
                            .in_rule = l->phase == HC_IN_RULE};
    if (d->like.count) variable.like = original_of(l, d->like.items[d->declared - 1]);
    if (d->at_top && d->is_field) add_field(l, &variable, d->field);
    if (d->at_top && !d->is_field) add_scalar(l, &variable);
    const int position = HC_PUSH(l->arena, l->variables, variable);
    if (d->at_top && (d->field.given || !args[0].node))
        record(l, &l->variables.items[position], hc_stored(l->model, &variable));
    else
        give(l, position, args[0]);
    return view(l, position, 0);
}

static hc_value declare(hc_lowering *l, declaration *d, hc_value value)
{
    l->state++;
    hc_value reference = hc_broadcast(l, &value, 1, declare_component, d);
    reference.is_reference = true;
    return reference;
}

void hc_declare_dt(hc_lowering *l)
{
    l->dt = declare(l, &(declaration){{"dt"}, .at_top = true}, hc_number((hc_edge){0}));
}

hc_value hc_temporary_scalar(hc_lowering *l, const char *name, hc_edge value)
{
    return declare(l, &(declaration){.group = {name}}, hc_number(value));
}

static bool lies_at_faces(const hc_lowering *l, const hc_stmt *stmt)
{
    const hc_expr *where = stmt->where;
    return l->model->mesh && where && where->kind == HC_EXPR_NAME && !strcmp(where->text, "faces");
}

static hc_edge second(hc_lowering *l, const hc_edge *args, void *how)
{
    (void)l, (void)how;
    return args[1];
}

// Returns the initial value, spread over the shape of the field that it takes after.
static hc_value take_after(hc_lowering *l, const hc_expr *written, hc_value value, declaration *d)
{
    if (l->phase == HC_IN_RULE)
        HC_ERROR(l, written->place, "a call from a boundary rule may not use 'like'");
    const hc_value original = hc_lower_target(l, written);
    hc_pair_up(l, original, value, "this field", &(hc_updates){0});
    d->like = hc_components(l, original, "a field");
    for (int k = 0; k < d->like.count; k++) {
        const hc_variable *variable = hc_variable_of(l, d->like.items[k]);
        if (!variable->is_field)
            HC_ERROR(l, written->place, "'%s' is a scalar, and 'like' needs a field",
                     variable->name);
        d->group.at_faces |= variable->at_faces;
    }
    HC_PUSH(l->arena, l->likenesses, (hc_likeness){l->variables.count, d->like.count});
    return hc_broadcast(l, (hc_value[]){original, value}, 2, second, NULL);
}

void hc_lower_declaration(hc_lowering *l, const hc_stmt *stmt, bool at_top)
{
    const char *name = stmt->names.items[0]->text;
    const bool is_field = stmt->kind == HC_STMT_FIELD;
    declaration d = {{name, l->model->fields.count}, is_field, at_top, .field = {name}};
    d.group.at_faces = d.field.at_faces = lies_at_faces(l, stmt);
    if (stmt->where && !at_top && !d.field.at_faces)
        HC_ERROR(l, stmt->where->place,
                 "a temporary can be 'at faces' only on a mesh; leave out 'at'");
    if (stmt->where && !d.field.at_faces) hc_lower_staggering(l, stmt->where, d.field.staggered);
    if (is_field && l->model->mesh && l->phase == HC_IN_RULE)
        HC_ERROR(l, stmt->place, "a call from a mesh's boundary rule may not declare a field");
    d.field.given = at_top && is_field && hc_is_loaded(l, name);

    const hc_field *owner = l->owner;
    if (at_top) l->owner = &d.field;
    hc_value value = hc_lower(l, stmt->value);
    l->owner = owner;
    if (is_field && value.kind == HC_ARRAY && !hc_node_of(l->graph, value.edge)->axes)
        HC_ERROR(l, stmt->value->place, "this is %s; index it by the cell, as in a(%s)",
                 hc_describe(l, &value),
                 l->model->mesh || l->model->dim == 1 ? "i"
                 : l->model->dim == 2                 ? "j, i"
                                                      : "k, j, i");
    value = hc_expand(l, value);
    if (stmt->like) value = take_after(l, stmt->like, value, &d);

    d.group.count = hc_components(l, value, is_field ? "a field" : "a scalar").count;
    d.group.is_tuple = value.kind == HC_TUPLE;
    const hc_value reference = declare(l, &d, value);
    if (!at_top) {
        hc_bind(l, stmt->names.items, 1, reference, stmt->place);
        return;
    }
    hc_global *global = hc_find_global(l, name);
    global->value = reference;
    global->epoch = l->epoch;
    if (is_field) l->model->field_groups = HC_PUSH(l->arena, l->model->output_groups, d.group) + 1;
}

// Assigning

static hc_edge add_pair(hc_lowering *l, const hc_edge *args, void *how)
{
    hc_updates *pairs = how;
    HC_PUSH(l->arena, *pairs, (hc_update){args[0], args[1]});
    return args[0];
}

void hc_pair_up(hc_lowering *l, hc_value target, hc_value value, const char *what,
                hc_updates *pairs)
{
    if (target.kind == HC_NUMBER) hc_unpack(l, &value, 1, l->graph->place, what);
    const int before = pairs->count, wanted = hc_components(l, target, "a target").count;
    hc_broadcast(l, (hc_value[]){target, value}, 2, add_pair, pairs);
    if (pairs->count - before != wanted)
        HC_ERROR(l, l->graph->place, "%s needs %d value%s, but this has %d", what, wanted,
                 wanted == 1 ? "" : "s", pairs->count - before);
}

static void assign_component(hc_lowering *l, hc_update pair)
{
    const int position = hc_node_of(l->graph, pair.variable)->slot;
    const hc_variable *variable = &l->variables.items[position];
    if (position < l->seal.first_variable)
        HC_ERROR(l, l->graph->place, "this assigns '%s', which a call from %s may not do",
                 variable->name, l->seal.where);
    if (hc_latest_version(variable).state == l->state)
        HC_ERROR(l, l->graph->place, "this assigns '%s' twice", variable->name);

    if (l->phase == HC_IN_START && pair.variable.node == l->dt.edge.node) {
        hc_expect_uniform(l, pair.value, l->graph->place, "'dt'");
        if (hc_setting_in(l->options, "dt")) return;
        l->dt_place = l->graph->place;
    }
    if (l->phase == HC_IN_STEP && variable->slot != HC_TEMPORARY) {
        if (variable->is_field)
            l->model->fields.items[variable->slot].changes = true;
        else
            l->model->scalars.items[variable->slot].changes = true;
    }
    give(l, position, pair.value);
    HC_PUSH(l->arena, l->assigned, position);
}

void hc_assign(hc_lowering *l, const hc_updates *pairs)
{
    l->state++;
    for (int k = 0; k < pairs->count; k++) assign_component(l, pairs->items[k]);
}

void hc_lower_assignment(hc_lowering *l, const hc_stmt *stmt)
{
    const int count = stmt->names.count;
    const hc_expr *right = stmt->value;
    const hc_value value = hc_lower(l, right);
    const bool splits = count > 1 && (value.kind == HC_TUPLE || value.kind == HC_ARRAY);
    const hc_value *parts =
        splits ? hc_unpack(l, &value, count, right->place, "this assignment") : NULL;

    hc_updates pairs = {0};
    for (int k = 0; k < count; k++) {
        const hc_value target = hc_lower_target(l, stmt->names.items[k]);
        const hc_expr *written =
            splits && right->kind == HC_EXPR_TUPLE ? right->args.items[k] : right;
        const hc_sum_shape shape = {{false, hc_written_as_product(written)}, stmt->text[0] == '-'};
        hc_value part = splits ? parts[k] : value;
        if (stmt->text[0]) part = hc_lower_sum(l, hc_read(l, target), part, shape);
        hc_pair_up(l, target, part, "this assignment", &pairs);
    }
    hc_assign(l, &pairs);
}
