// Lowering the step. An assignment changes no node: it starts a state with new versions of fields.
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "lang/lower.h"

// A point this many cells from a sample is on it.
static const double snap = 1e-9;

static hc_edge *begin_state(hc_lowering *l)
{
    const int fields = l->model->fields.count;
    hc_edge *versions = HC_NEW(l->arena, hc_edge, fields);
    memcpy(versions, l->states.items[l->state], fields * sizeof *versions);
    l->state = HC_PUSH(l->arena, l->states, versions);
    l->epoch++;
    return versions;
}

static hc_edge new_version(hc_lowering *l, int field, hc_edge value)
{
    value = hc_narrowed(l->graph, value);
    hc_name(l->graph, value, l->model->fields.items[field].name);
    return hc_make(l->graph, (hc_node){HC_OP_STORE, field, .args = {value}});
}

static void lower_assignment(hc_lowering *l, const hc_stmt *stmt)
{
    const int count = stmt->names.count;
    const hc_expr *right = stmt->value;
    const hc_value value = hc_lower(l, right);
    const bool spreads = value.kind != HC_TUPLE;
    const hc_value *parts =
        spreads ? NULL : hc_unpack(l, &value, count, right->place, "this assignment");

    hc_edge *results = HC_NEW(l->arena, hc_edge, l->model->fields.count);
    for (int k = 0; k < count; k++) {
        const int field = hc_expect_field(l, stmt->names.items[k]);
        hc_value part = spreads ? value : parts[k];
        const hc_expr *written = right->kind == HC_EXPR_TUPLE ? right->args.items[k] : right;
        if (stmt->text[0])
            part = hc_lower_update(l, hc_number(hc_view(l, field)), part, written,
                                   stmt->text[0] == '-');
        results[field] =
            new_version(l, field, hc_expect_number(l, part, written->place, "a field's value"));
    }
    hc_edge *versions = begin_state(l);
    for (int f = 0; f < l->model->fields.count; f++)
        if (results[f].node) versions[f] = results[f];
}

/// The two samples around a point along one axis. An index is NaN if its weight is 0.
typedef struct {
    hc_edge index[2], weight[2];
} bracket;

static void check_inside(hc_lowering *l, hc_edge cells, int axis)
{
    const hc_node *node = hc_node_of(l->graph, cells);
    if (!hc_is_known(node)) return;
    const bool inside = node->value >= -snap && node->value <= (double)l->model->size[axis] + snap;
    if (l->model->periodic[axis] ? isfinite(node->value) : inside) return;
    const double origin = hc_node_of(l->graph, l->model->origin[axis])->value;
    const double spacing = hc_node_of(l->graph, l->model->spacing[axis])->value;
    HC_ERROR(l, l->graph->place, "this point is outside the grid, whose %c runs from %s to %s",
             "xyz"[axis], hc_format_number(origin).text,
             hc_format_number(origin + spacing * (double)l->model->size[axis]).text);
}

static bracket locate(hc_lowering *l, const hc_field *field, hc_edge position, int axis)
{
    hc_graph *g = l->graph;
    if (hc_node_of(g, position)->axes)
        HC_ERROR(l, g->place, "a source's point cannot vary from cell to cell");
    hc_refuse_feedback(g, position);
    const hc_edge one = hc_constant(g, 1);
    const hc_edge from_origin = HC_MAKE(g, HC_OP_SUBTRACT, position, l->model->origin[axis]);
    const hc_edge cells = HC_MAKE(g, HC_OP_DIVIDE, from_origin, l->model->spacing[axis]);
    check_inside(l, cells, axis);

    const hc_edge exact =
        HC_MAKE(g, HC_OP_SUBTRACT, cells, hc_constant(g, field->staggered[axis] ? 1 : 0.5));
    const hc_edge nearest = HC_MAKE(g, HC_OP_ROUND, exact);
    const hc_edge gap = HC_MAKE(g, HC_OP_ABS, HC_MAKE(g, HC_OP_SUBTRACT, exact, nearest));
    const hc_edge is_near = HC_MAKE(g, HC_OP_AT_MOST, gap, hc_constant(g, snap));
    const hc_edge sample = HC_MAKE(g, HC_OP_SELECT, is_near, nearest, exact);

    bracket b;
    b.index[0] = HC_MAKE(g, HC_OP_FLOOR, sample);
    b.weight[1] = HC_MAKE(g, HC_OP_SUBTRACT, sample, b.index[0]);
    b.weight[0] = HC_MAKE(g, HC_OP_SUBTRACT, one, b.weight[1]);
    const hc_edge next = HC_MAKE(g, HC_OP_ADD, b.index[0], one);
    b.index[1] = HC_MAKE(g, HC_OP_SELECT, is_near, hc_constant(g, NAN), next);
    for (int k = 0; k < 2 && l->model->periodic[axis]; k++)
        b.index[k] = HC_MAKE(g, HC_OP_MOD, b.index[k], hc_grid_size(l, axis));
    return b;
}

// A source is a per-cell term: the cells around its point select a sum, and all others the field.
static void lower_source(hc_lowering *l, const hc_stmt *stmt)
{
    hc_graph *g = l->graph;
    const int dim = l->model->dim, field = hc_expect_field(l, stmt->names.items[0]);
    hc_edge amount =
        hc_expect_number(l, hc_lower(l, stmt->value), stmt->value->place, "a source's amount");
    if (stmt->text[0] == '-') amount = HC_MAKE(g, HC_OP_NEGATE, amount);

    g->place = stmt->where->place;
    const hc_value where = hc_lower(l, stmt->where);
    const hc_value *point = hc_unpack(l, &where, dim, g->place, "a point on this grid");
    bracket around[HC_AXES] = {0};
    for (int axis = 0; axis < dim; axis++)
        around[axis] = locate(l, &l->model->fields.items[field],
                              hc_expect_number(l, point[axis], g->place, "a coordinate"), axis);

    g->place = stmt->value->place;
    hc_edge value = hc_view(l, field);
    for (int corner = 0; corner < 1 << dim; corner++) {
        hc_node test = {.op = HC_OP_AT};
        hc_edge weight = around[0].weight[corner & 1];
        for (int axis = 0; axis < dim; axis++) {
            test.args[axis] = around[axis].index[corner >> axis & 1];
            if (axis)
                weight =
                    HC_MAKE(g, HC_OP_MULTIPLY, weight, around[axis].weight[corner >> axis & 1]);
        }
        const hc_edge sum =
            HC_APPLY(g, HC_OP_ADD, value, HC_APPLY(g, HC_OP_MULTIPLY, weight, amount));
        value = HC_MAKE(g, HC_OP_SELECT, hc_make(g, test), sum, value);
    }
    begin_state(l)[field] = new_version(l, field, value);
}

void hc_lower_step(hc_lowering *l)
{
    hc_scope scope = {0};
    l->scope = &scope;
    for (int k = 0; k < l->step->body.count; k++) {
        const hc_stmt *stmt = l->step->body.items[k];
        l->graph->place = stmt->value->place;
        if (stmt->kind == HC_STMT_LET) hc_lower_let(l, stmt);
        if (stmt->kind == HC_STMT_ASSIGN) lower_assignment(l, stmt);
        if (stmt->kind == HC_STMT_SOURCE) lower_source(l, stmt);
        if (stmt->kind == HC_STMT_MONITOR)
            l->model->monitors.items[hc_find_global(l, stmt->names.items[0]->text)->slot].value =
                hc_lower_uniform(l, stmt->value, "a monitor");
    }
    l->scope = NULL;
}
