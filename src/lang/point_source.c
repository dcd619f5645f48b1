// Lowering `source`. It is a per-cell term: the cells around its points select a sum, and all
// others the field.
//
// A point by itself is a selection for each corner. A set of fixed points is looked up instead,
// with a selection for each layer: the first point around a cell, the second, and so on.
#include "lang/locate.h"
#include "lang/stack.h"

static hc_edge share_of(hc_graph *g, hc_edge weight, hc_edge amount)
{
    return hc_narrowed(g, HC_APPLY(g, HC_OP_MULTIPLY, weight, amount));
}

static hc_edge add_where(hc_graph *g, hc_edge there, hc_edge value, hc_edge share)
{
    return HC_MAKE(g, HC_OP_SELECT, there, HC_APPLY(g, HC_OP_ADD, value, share), value);
}

// The same value for the one cell at `corner`. What it takes from that cell's coordinates becomes
// uniform, so the host works it out once, where a kernel would in f64 in every cell.
static hc_edge at_corner(hc_lowering *l, hc_edge value, const hc_corner *corner, hc_map *done)
{
    hc_graph *g = l->graph;
    hc_node node = *hc_node_of(g, value);
    if (!(node.traits & HC_COORDINATES) || !node.axes) return value;
    if (node.op == HC_OP_NARROW && hc_node_of(g, node.args[0])->op == HC_OP_LOOKUP) return value;
    if (node.op == HC_OP_INDEX) {
        const int axis = node.slot;
        const hc_edge index =
            HC_MAKE(g, HC_OP_ADD, corner->index[axis], hc_constant(g, value.shift[axis]));
        return l->model->periodic[axis] ? HC_MAKE(g, HC_OP_MOD, index, hc_grid_size(l, axis))
                                        : index;
    }
    hc_id id = hc_map_get(done, &value, sizeof value);
    if (id) return hc_edge_to(id);
    hc_descend(l);
    for (int k = 0; k < HC_MAX_OPERANDS; k++)
        node.args[k] = at_corner(l, hc_shifted(g, node.args[k], value.shift), corner, done);
    l->depth--;
    id = hc_make(g, node).node;
    hc_map_put(l->arena, done, &value, sizeof value, id);
    return hc_edge_to(id);
}

static hc_edge deposit_in_turn(hc_lowering *l, hc_edge value, const hc_where *where,
                               const hc_edges *amounts)
{
    if (where->points.count > HC_MAX_SEPARATE_POINTS)
        HC_ERROR(l, where->place,
                 "a source can have at most %d points that move, but this has %d; points that "
                 "only params place can be many more",
                 HC_MAX_SEPARATE_POINTS, where->points.count);
    for (int point = 0; point < where->points.count; point++) {
        hc_corner corners[HC_MAX_CORNERS];
        hc_locate(l, where, point, corners);
        for (const hc_corner *corner = corners; corner < corners + (1 << l->model->dim); corner++) {
            hc_edge amount = amounts->items[point % amounts->count];
            if (l->phase != HC_IN_RULE) amount = at_corner(l, amount, corner, &(hc_map){0});
            const hc_edge there =
                HC_MAKE(l->graph, HC_OP_AT, corner->index[0], corner->index[1], corner->index[2]);
            value = add_where(l->graph, there, value, share_of(l->graph, corner->weight, amount));
        }
    }
    return value;
}

static hc_edge in_layer(hc_graph *graph, hc_id id, hc_node node, void *context)
{
    (void)id;
    if (node.op == HC_OP_FIND) node.state = *(const int *)context;
    return hc_make(graph, node);
}

// Stands for the number of each point in turn, until their table has a column for that.
static hc_edge each_point(hc_graph *graph)
{
    return hc_make(graph, (hc_node){HC_OP_SCALAR, -1, .traits = HC_LATE});
}

typedef struct {
    hc_lowering *l;
    hc_edge entry;
} numbering;

static hc_edge number_points(hc_graph *graph, hc_id id, hc_node node, void *context)
{
    const numbering *how = context;
    return id == each_point(graph).node ? hc_add_column(how->l, how->entry, NULL)
                                        : hc_make(graph, node);
}

static hc_edge deposit_by_layers(hc_lowering *l, hc_edge value, const hc_where *where,
                                 const hc_edges *amounts)
{
    hc_graph *g = l->graph;
    const int set = hc_add_points(l, where);
    hc_node find = {HC_OP_FIND, set};
    for (int axis = 0; axis < l->model->dim; axis++) find.args[axis] = hc_index_along(l, axis);
    const hc_edge entry = hc_make(g, find);
    const hc_edge weight = hc_make(g, (hc_node){HC_OP_ENTRY, set, 0, {entry}});
    hc_edges shares = {0}; // unlike the amounts, these are all of one type
    for (int k = 0; k < amounts->count; k++)
        HC_PUSH(l->arena, shares, share_of(g, weight, amounts->items[k]));
    hc_edge share = hc_unify(l, &shares, entry);
    hc_rewrite(g, &share, 1, number_points, &(numbering){l, entry});
    for (int layer = 0; layer < l->model->points.items[set].needs.layers; layer++) {
        hc_edge parts[] = {entry, share};
        if (layer) hc_rewrite(g, parts, 2, in_layer, &layer);
        value = add_where(g, parts[0], value, parts[1]);
    }
    return value;
}

static int depth_of(hc_lowering *l, hc_value value)
{
    int depth = 0;
    for (; (value = hc_expand(l, value)).count; value = value.items[0]) depth++;
    return depth;
}

// The amount of each_point(), where there are too many points for arrays to act as tuples.
static hc_value lower_for_each(hc_lowering *l, const hc_expr *expr, int points)
{
    hc_check_stack(l->arena, expr->place);
    if (expr->kind == HC_EXPR_UNARY && expr->text[0] == '-') {
        const hc_value operand = lower_for_each(l, expr->args.items[0], points);
        return hc_broadcast(l, &operand, 1, hc_apply_op, &(hc_op){HC_OP_NEGATE});
    }
    if (hc_is_arithmetic(expr)) {
        const hc_value left = lower_for_each(l, expr->args.items[0], points);
        const hc_value right = lower_for_each(l, expr->args.items[1], points);
        return hc_apply_binary(l, expr, (hc_value[]){left, right});
    }
    const hc_value value = hc_lower(l, expr);
    if (value.kind != HC_ARRAY || hc_array_length(l, &value) <= HC_MAX_ITEMS) return value;
    if (hc_array_length(l, &value) != points)
        HC_ERROR(l, expr->place, "a source at these points needs %d values, but this is %s", points,
                 hc_describe(l, &value));
    return hc_array_part(l, value, each_point(l->graph));
}

// What each component of the target gets: from all points alike, or from each point in turn if the
// amount is nested more deeply than the target.
static hc_updates pair_amounts(hc_lowering *l, hc_value target, const hc_where *where,
                               const hc_expr *written)
{
    const hc_value value = where->points.count > HC_MAX_ITEMS
                               ? lower_for_each(l, written, where->points.count)
                               : hc_lower(l, written);
    const bool by_point = !where->is_single && depth_of(l, value) > depth_of(l, target);
    const int count = by_point ? where->points.count : 1;
    const hc_value *amounts =
        by_point ? hc_unpack(l, &value, count, written->place, "a source at these points") : &value;
    hc_updates pairs = {0};
    for (int k = 0; k < count; k++) hc_pair_up(l, target, amounts[k], "this source", &pairs);
    return pairs;
}

void hc_lower_source(hc_lowering *l, const hc_stmt *stmt)
{
    const hc_value target = hc_lower_target(l, stmt->names.items[0]);
    hc_where where = hc_where_of(l, hc_lower(l, stmt->where), stmt->where->place, "a source");
    where.points.is_source = true;
    const bool is_set = where.is_fixed && where.points.count > 1 && l->phase != HC_IN_RULE;
    hc_updates pairs = pair_amounts(l, target, &where, stmt->value);
    const int components = hc_components(l, target, "a target").count;
    for (int c = 0; c < components; c++) {
        const hc_variable *variable = hc_variable_of(l, pairs.items[c].variable);
        if (!variable->is_field)
            HC_ERROR(l, stmt->names.items[0]->place, "'%s' is a scalar, and a source needs a field",
                     variable->name);
        hc_stagger_like(l, variable, &where.points);
        hc_edges amounts = {0};
        int k = c;
        do {
            const hc_edge amount = pairs.items[k].value;
            HC_PUSH(l->arena, amounts,
                    stmt->text[0] == '-' ? HC_MAKE(l->graph, HC_OP_NEGATE, amount) : amount);
        } while ((k += components) < pairs.count);
        const hc_value field = {HC_NUMBER, .is_reference = true, .edge = pairs.items[c].variable};
        pairs.items[c].value = (is_set ? deposit_by_layers : deposit_in_turn)(
            l, hc_read(l, field).edge, &where, &amounts);
    }
    pairs.count = components;
    hc_assign(l, &pairs);
}
