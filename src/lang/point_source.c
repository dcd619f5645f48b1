// Lowering `source`. It is a per-cell term: the cells around its point select a sum, and all others
// the field.
#include <float.h>
#include <math.h>

#include "base/text.h"
#include "lang/lower.h"

// A point this many cells from a sample is on it.
static const double snap = 1e-9;

/// The two samples around a point along one axis. An index is NaN if its weight is 0.
typedef struct {
    hc_edge index[2], weight[2];
} bracket;

static void check_inside(hc_lowering *l, hc_edge cells, int axis)
{
    hc_graph *g = l->graph;
    if (!hc_is_known(hc_node_of(g, cells))) return;
    const bool wraps = l->model->periodic[axis];
    const hc_edge least = hc_constant(g, wraps ? -DBL_MAX : -snap);
    const hc_edge most = hc_constant(g, wraps ? DBL_MAX : (double)l->model->size[axis] + snap);
    if (hc_decide(l, hc_number(HC_MAKE(g, HC_OP_AT_MOST, least, cells))) &&
        hc_decide(l, hc_number(HC_MAKE(g, HC_OP_AT_MOST, cells, most))))
        return;
    const double origin = hc_node_of(l->graph, l->model->origin[axis])->value;
    const double spacing = hc_node_of(l->graph, l->model->spacing[axis])->value;
    HC_ERROR(l, l->graph->place, "this point is outside the grid, whose %c runs from %s to %s",
             "xyz"[axis], hc_format_number(origin).text,
             hc_format_number(origin + spacing * (double)l->model->size[axis]).text);
}

static bracket locate(hc_lowering *l, bool staggered, hc_edge position, int axis)
{
    hc_graph *g = l->graph;
    if (hc_node_of(g, position)->axes)
        HC_ERROR(l, g->place, "a source's point cannot vary from cell to cell");
    const hc_edge one = hc_constant(g, 1);
    const hc_edge from_origin = HC_MAKE(g, HC_OP_SUBTRACT, position, l->model->origin[axis]);
    const hc_edge cells = HC_MAKE(g, HC_OP_DIVIDE, from_origin, l->model->spacing[axis]);
    check_inside(l, cells, axis);

    const hc_edge exact = HC_MAKE(g, HC_OP_SUBTRACT, cells, hc_constant(g, staggered ? 1 : 0.5));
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

static void locate_point(hc_lowering *l, const hc_variable *variable, const hc_value *point,
                         bracket around[HC_AXES])
{
    for (int axis = 0; axis < l->model->dim; axis++) {
        const bool staggered = variable->slot != HC_TEMPORARY &&
                               l->model->fields.items[variable->slot].staggered[axis];
        const hc_edge position = hc_expect_number(l, point[axis], l->graph->place, "a coordinate");
        around[axis] = locate(l, staggered, position, axis);
    }
}

static hc_edge deposit(hc_lowering *l, hc_edge value, hc_edge amount, const bracket around[HC_AXES])
{
    hc_graph *g = l->graph;
    const int dim = l->model->dim;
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
    return value;
}

void hc_lower_source(hc_lowering *l, const hc_stmt *stmt)
{
    hc_graph *g = l->graph;
    if (l->model->mesh) HC_ERROR(l, stmt->place, "a 'source' on a mesh is not supported yet");
    const hc_value target = hc_lower_target(l, stmt->names.items[0]);
    const hc_value where = hc_lower(l, stmt->where);
    if (where.count && (where.items[0].kind == HC_TUPLE || (l->model->dim == 1 && where.count > 1)))
        HC_ERROR(l, stmt->where->place,
                 "a source at several points is not supported yet; write a 'for' over them");
    const hc_value *point =
        hc_unpack(l, &where, l->model->dim, stmt->where->place, "a point on this grid");

    hc_updates pairs = {0};
    hc_pair_up(l, target, hc_lower(l, stmt->value), "this source", &pairs);
    for (int k = 0; k < pairs.count; k++) {
        hc_update *pair = &pairs.items[k];
        const hc_variable *variable = hc_variable_of(l, pair->variable);
        if (!variable->is_field)
            HC_ERROR(l, stmt->names.items[0]->place, "'%s' is a scalar, and a source needs a field",
                     variable->name);
        bracket around[HC_AXES] = {0};
        g->place = stmt->where->place;
        locate_point(l, variable, point, around);

        g->place = stmt->value->place;
        const hc_value field = {HC_NUMBER, .is_reference = true, .edge = pair->variable};
        const hc_edge amount =
            stmt->text[0] == '-' ? HC_MAKE(g, HC_OP_NEGATE, pair->value) : pair->value;
        pair->value = deposit(l, hc_read(l, field).edge, amount, around);
    }
    hc_assign(l, &pairs);
}
