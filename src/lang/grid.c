// Lowering the statements that describe space: the grid, staggering and boundaries.
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "lang/lower.h"

// Keeps every count of cells and bytes within 64 bits, and sums within what they can hold.
static const double max_cells = 1e15;

// The grid's parts may refer to one another, as in `over 7.5 * nx`, so each is lowered on demand.
static hc_value lower_part(hc_lowering *l, const hc_expr *tuple, int axis, bool *in_progress)
{
    if (tuple->args.count != l->model->dim)
        HC_ERROR(l, tuple->place, "this needs a value for each of the grid's %d axes",
                 l->model->dim);
    const hc_expr *part = tuple->args.items[axis];
    if (in_progress[axis])
        HC_ERROR(l, part->place, "this part of the grid is defined in terms of itself");
    in_progress[axis] = true;
    const hc_value value = hc_lower_definition(l, part, "the grid");
    in_progress[axis] = false;
    return value;
}

hc_edge hc_grid_size(hc_lowering *l, int axis)
{
    int64_t *size = &l->model->size[axis];
    if (!*size)
        *size = hc_expect_whole(l, lower_part(l, l->grid->value, axis, l->sizing),
                                l->grid->value->args.items[axis]->place, "the grid's size", 1,
                                HC_MAX_AXIS_CELLS);
    return hc_make(l->graph,
                   (hc_node){HC_OP_SIZE, axis, .traits = HC_TUNABLE, .value = (double)*size});
}

hc_edge hc_grid_spacing(hc_lowering *l, int axis)
{
    hc_edge *spacing = &l->model->spacing[axis];
    if (spacing->node) return *spacing;
    const hc_expr *extent = l->grid->extent;
    if (!extent) return *spacing = hc_constant(l->graph, 1);

    const hc_value length = lower_part(l, extent, axis, l->spacing);
    const hc_place place = extent->args.items[axis]->place;
    const double known = hc_expect_known(l, length, place, "the grid's length");
    if (!(known > 0 && isfinite(known)))
        HC_ERROR(l, place, "the grid's length must be positive, but it is %s",
                 hc_format_number(known).text);
    return *spacing = HC_MAKE(l->graph, HC_OP_DIVIDE, length.edge, hc_grid_size(l, axis));
}

hc_edge hc_grid_origin(hc_lowering *l, int axis)
{
    hc_edge *origin = &l->model->origin[axis];
    if (origin->node) return *origin;
    if (!l->grid->origin) return *origin = hc_constant(l->graph, 0);

    const hc_value corner = lower_part(l, l->grid->origin, axis, l->placing);
    const hc_place place = l->grid->origin->args.items[axis]->place;
    if (!isfinite(hc_expect_known(l, corner, place, "the grid's origin")))
        HC_ERROR(l, place, "the grid's origin must be finite");
    return *origin = corner.edge;
}

bool hc_take_given_size(hc_lowering *l, int dim, const char *what, int64_t size[HC_AXES])
{
    const int64_t *given = l->options->size;
    if (!given[0] && !given[1] && !given[2]) return false;
    for (int axis = 0; axis < HC_AXES; axis++) {
        if (axis < dim ? !given[axis] : given[axis] != 0 && given[axis] != 1)
            hc_raise(l->arena, HC_INVALID,
                     "the size must have %d number%s, as the model's %s is %dD", dim,
                     dim == 1 ? "" : "s", what, dim);
        if (given[axis] < 0 || given[axis] > HC_MAX_AXIS_CELLS)
            hc_raise(l->arena, HC_INVALID, "an axis can have from 1 to %d cells, not %" PRId64,
                     HC_MAX_AXIS_CELLS, given[axis]);
        size[axis] = given[axis];
    }
    return true;
}

void hc_check_own_size(hc_lowering *l, const hc_expr *name, hc_value value)
{
    static const char *const sizes[] = {"nx", "ny", "nz"};
    if (l->grid->kind != HC_STMT_GRID || l->options->resume) return;
    for (int axis = 0; axis < HC_AXES && axis < l->model->dim; axis++) {
        const hc_expr *size = l->grid->value->args.items[axis];
        const int64_t given = l->options->size[axis];
        if (!given || strcmp(name->text, sizes[axis]) != 0 || size->kind != HC_EXPR_NAME ||
            strcmp(size->text, name->text) != 0)
            continue;
        const double own = hc_expect_known(l, value, name->place, "the grid's size");
        if (own != (double)given)
            HC_ERROR(l, name->place,
                     "this is the model's own '%s', which is %s, but the size given is %" PRId64
                     "; set that instead, or write a number in 'grid' and use the built-in '%s'",
                     name->text, hc_format_number(own).text, given, name->text);
    }
}

void hc_lower_staggering(hc_lowering *l, const hc_expr *position, bool staggered[HC_AXES])
{
    const hc_place place = position->place;
    if (l->model->mesh) HC_ERROR(l, place, "a field on a mesh lies in its cells, or 'at faces'");
    const hc_value where = hc_lower_definition(l, position, "a field's position");
    const hc_value *parts = hc_unpack(l, &where, l->model->dim, place, "a position on this grid");
    for (int axis = 0; axis < l->model->dim; axis++) {
        const double offset = hc_expect_known(l, parts[axis], place, "a field's position");
        if (offset != 0 && offset != 0.5)
            HC_ERROR(l, place,
                     "a field lies at 0 (cell centres) or 0.5 (high faces) along each axis");
        staggered[axis] = offset != 0;
    }
}

// Two bits, for the low and the high side of `axis`.
static unsigned named_sides(const hc_lowering *l, const hc_stmt *stmt, int axis)
{
    if (axis >= l->model->dim) return 0;
    return stmt->sides ? stmt->sides >> 2 * axis & 3 : 3;
}

void hc_lower_grid(hc_lowering *l)
{
    l->model->dim = l->grid->value->args.count;
    l->graph->axes = (1U << l->model->dim) - 1;
    hc_take_given_size(l, l->model->dim, "grid", l->model->size);
    for (int axis = l->model->dim; axis < HC_AXES; axis++) {
        l->model->size[axis] = 1;
        l->model->spacing[axis] = hc_constant(l->graph, 1);
        l->model->origin[axis] = hc_constant(l->graph, 0);
    }
    for (int axis = 0; axis < l->model->dim; axis++) {
        hc_grid_size(l, axis);
        hc_grid_spacing(l, axis);
        hc_grid_origin(l, axis);
    }
    const int64_t *size = l->model->size;
    if ((double)size[0] * (double)size[1] * (double)size[2] > max_cells)
        HC_ERROR(l, l->grid->place, "a grid can have at most 1e15 cells");
    for (int k = 0; k < l->syntax.statements.count; k++) {
        const hc_stmt *stmt = l->syntax.statements.items[k];
        for (int axis = 0; stmt->kind == HC_STMT_PERIODIC && axis < HC_AXES; axis++)
            l->model->periodic[axis] |= named_sides(l, stmt, axis) != 0;
    }
}

static hc_field *subject_of_rule(hc_lowering *l, hc_edge reference, hc_place place)
{
    const hc_variable *variable = hc_variable_of(l, reference);
    if (!variable->is_field)
        HC_ERROR(l, place, "'%s' is a scalar, and only a field has boundary rules", variable->name);
    return &l->model->fields.items[variable->slot];
}

static void set_mesh_rule(hc_lowering *l, const hc_stmt *stmt, hc_field *field, hc_edge value)
{
    if (field->at_faces)
        HC_ERROR(l, stmt->place,
                 "'%s' is at faces, so it has no boundary rules; give it its value on the walls, "
                 "as in 'if wall then 0 else ...'",
                 field->name);
    const int count = l->model->mesh->label_count;
    const bool *named = hc_named_walls(l, stmt);
    if (!field->wall_rules) field->wall_rules = HC_NEW(l->arena, hc_rule, count);
    for (int label = 0; label < count; label++)
        if (named[label]) field->wall_rules[label] = (hc_rule){stmt->rule, value, stmt->place};
}

static void set_rule(hc_lowering *l, const hc_stmt *stmt, hc_field *field, hc_edge value)
{
    if (hc_node_of(l->graph, value)->traits & HC_REDUCED)
        HC_ERROR(l, stmt->value->place,
                 "a boundary rule cannot hold a reduction; keep its result in a 'scalar'");
    if (l->model->mesh) set_mesh_rule(l, stmt, field, value);
    for (int axis = 0; axis < HC_AXES && !l->model->mesh; axis++) {
        const unsigned sides = named_sides(l, stmt, axis);
        if (sides && stmt->sides && l->model->periodic[axis])
            HC_ERROR(l, stmt->place, "the %c axis is periodic, so it has no walls for this rule",
                     "xyz"[axis]);
        for (int side = 0; side < 2 && !l->model->periodic[axis]; side++)
            if (sides >> side & 1)
                field->rules[axis][side] = (hc_rule){stmt->rule, value, stmt->place};
    }
}

static void lower_rule(hc_lowering *l, const hc_stmt *stmt)
{
    const hc_place place = stmt->names.items[0]->place;
    l->graph->place = stmt->value->place;
    const hc_value subject = hc_lower_target(l, stmt->names.items[0]);
    l->owner = subject_of_rule(l, hc_components(l, subject, "a rule's subject").items[0], place);
    const hc_value value = hc_lower_sealed(l, stmt->value, "a boundary rule");
    l->owner = NULL;

    hc_updates pairs = {0};
    hc_pair_up(l, subject, value, "this rule", &pairs);
    for (int k = 0; k < pairs.count; k++)
        set_rule(l, stmt, subject_of_rule(l, pairs.items[k].variable, place), pairs.items[k].value);
}

void hc_lower_rules(hc_lowering *l)
{
    l->phase = HC_IN_RULE;
    l->epoch++;
    for (int k = 0; k < l->syntax.statements.count; k++)
        if (l->syntax.statements.items[k]->kind == HC_STMT_RULE)
            lower_rule(l, l->syntax.statements.items[k]);

    // Only now, because a later rule may have replaced the offending one.
    for (int f = 0; f < l->model->fields.count; f++)
        for (int side = 0; side < 2 * HC_AXES; side++) {
            const hc_field *field = &l->model->fields.items[f];
            const hc_rule *rule = &field->rules[side / 2][side % 2];
            if (rule->kind == HC_RULE_NEUMANN && field->staggered[side / 2])
                HC_ERROR(l, rule->place,
                         "'%s' is staggered onto the %c walls, so 'neumann' cannot apply there",
                         field->name, "xyz"[side / 2]);
        }
}
