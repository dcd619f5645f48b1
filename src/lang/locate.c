#include "lang/locate.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/text.h"

static void check_columns(hc_lowering *l, const hc_value *value, hc_place place)
{
    const hc_data *data = value->kind == HC_ARRAY ? l->graph->data.items[value->data] : NULL;
    if (data && data->has_swapped_axes && !l->options->resume) // which goes on as it began
        HC_ERROR(l, place,
                 "points are read with x first, but the header of %s names the axes in another "
                 "order; move its columns, or remove the header if they are as they should be",
                 data->path);
}

static void add_coordinates(hc_lowering *l, const hc_value *value, const char *what, hc_edges *all)
{
    check_columns(l, value, l->graph->place);
    const hc_value where = hc_expand(l, *value);
    const int dim = l->model->dim;
    if (where.kind == HC_TUPLE && (dim == 1 || !where.count || where.items[0].kind != HC_NUMBER)) {
        hc_descend(l);
        for (int k = 0; k < where.count; k++) add_coordinates(l, &where.items[k], what, all);
        l->depth--;
        return;
    }
    const hc_value *point = hc_unpack(l, &where, dim, l->graph->place, "a point on this grid");
    for (int axis = 0; axis < dim; axis++) {
        const hc_edge coordinate =
            hc_expect_number(l, point[axis], l->graph->place, "a coordinate");
        if (hc_node_of(l->graph, coordinate)->axes)
            HC_ERROR(l, l->graph->place, "the point of %s cannot vary from cell to cell", what);
        HC_PUSH(l->arena, *all, coordinate);
    }
}

// An array of points stays out of the graph, so it can be far longer than a tuple.
static bool take_list(hc_lowering *l, const hc_value *value, hc_where *where)
{
    if (value->kind != HC_ARRAY || !hc_is_known(hc_node_of(l->graph, value->edge))) return false;
    const hc_data *data = l->graph->data.items[value->data];
    const int dim = l->model->dim, rank = data->rank - value->indexed;
    if (rank == 1 && dim > 1) return false;
    if (rank > 1 && data->shape[data->rank - 1] != dim)
        HC_ERROR(l, where->place, "these points have the shape %s, but the grid needs (points, %d)",
                 hc_data_shape(data, value->indexed).text, dim);
    const int64_t count = hc_data_stride(data, value->indexed) / dim;
    if (count > HC_MAX_POINTS)
        HC_ERROR(l, where->place, "there can be at most %d points, but these are %" PRId64,
                 HC_MAX_POINTS, count);
    const double first = hc_expect_known(l, hc_number(value->edge), where->place, "an index");
    where->points = (hc_points){(int)count, .listed = hc_data_values(l->graph, value->data) +
                                                      (int64_t)first * count * dim};
    return true;
}

hc_where hc_where_of(hc_lowering *l, hc_value written, hc_place place, const char *what)
{
    if (l->model->mesh)
        HC_ERROR(l, place,
                 "%s needs a grid; on a mesh, weigh the cells by their distance from the point",
                 what);
    hc_where where = {.is_fixed = true, .place = place};
    check_columns(l, &written, place);
    if (take_list(l, &written, &where)) return where;

    const hc_place outer = l->graph->place;
    l->graph->place = place;
    const hc_value value = hc_expand(l, written);
    hc_edges all = {0};
    add_coordinates(l, &value, what, &all);
    l->graph->place = outer;
    if (!all.count) HC_ERROR(l, place, "%s needs a point, but this tuple is empty", what);
    where.points = (hc_points){all.count / l->model->dim, all};
    where.is_single =
        value.kind == HC_NUMBER || (l->model->dim > 1 && value.items[0].kind == HC_NUMBER);
    for (int k = 0; k < all.count; k++)
        where.is_fixed &= hc_is_known(hc_node_of(l->graph, all.items[k]));
    return where;
}

void hc_stagger_like(const hc_lowering *l, const hc_variable *variable, hc_points *points)
{
    if (variable && variable->like) variable = &l->variables.items[variable->like];
    const bool is_stored = variable && variable->is_field && variable->slot != HC_TEMPORARY;
    for (int axis = 0; axis < HC_AXES; axis++)
        points->staggered[axis] =
            is_stored && l->model->fields.items[variable->slot].staggered[axis];
}

static _Noreturn void refuse_outside(hc_lowering *l, const hc_where *where, int point, int axis)
{
    const hc_model *model = l->model;
    const double origin = hc_node_of(l->graph, model->origin[axis])->value;
    const double spacing = hc_node_of(l->graph, model->spacing[axis])->value;
    HC_ERROR(l, where->place, "%s is outside the grid, whose %c runs from %s to %s; it has %c = %s",
             where->is_single ? "this point"
                              : hc_arena_format(l->arena, "point %d of these", point),
             "xyz"[axis], hc_format_number(origin).text,
             hc_format_number(origin + spacing * (double)model->size[axis]).text, "xyz"[axis],
             hc_format_number(hc_point_coordinate(model, &where->points, point, axis)).text);
}

static hc_point_needs needs_of(hc_lowering *l, const hc_where *where)
{
    hc_spend(l, where->points.count / 8);
    const hc_contacts contacts = hc_contacts_of(l->model, &where->points);
    if (!contacts.items) hc_raise(l->arena, HC_FAILED, "out of memory");
    free(contacts.items);
    if (contacts.stray >= 0) refuse_outside(l, where, contacts.stray, contacts.stray_axis);
    if (contacts.needs.layers > HC_MAX_LAYERS)
        HC_ERROR(l, where->place,
                 "%d of these points lie around one cell, but a source can have %d",
                 contacts.needs.layers, HC_MAX_LAYERS);
    return contacts.needs;
}

int hc_add_points(hc_lowering *l, const hc_where *where)
{
    hc_points points = where->points;
    points.needs = needs_of(l, where);
    return HC_PUSH(l->arena, l->model->points, points);
}

int hc_append_points(hc_lowering *l, int set, const hc_where *where)
{
    const hc_point_needs needs = needs_of(l, where);
    hc_points *points = &l->model->points.items[set];
    for (int side = 0; side < 2 * HC_AXES; side++)
        points->needs.beyond[side / 2][side % 2] |= needs.beyond[side / 2][side % 2];
    for (int k = 0; k < where->points.coordinates.count; k++)
        HC_PUSH(l->arena, points->coordinates, where->points.coordinates.items[k]);
    points->count += where->points.count;
    return points->count - where->points.count;
}

/// The two samples around a point along one axis.
typedef struct {
    hc_edge index[2], weight[2], is_inside;
} bracket;

static bracket locate(hc_lowering *l, const hc_where *where, int point, int axis)
{
    hc_graph *g = l->graph;
    const hc_points *points = &where->points;
    const int k = point * l->model->dim + axis;
    const hc_edge position =
        points->listed ? hc_constant(g, points->listed[k]) : points->coordinates.items[k];
    const hc_edge from_origin = HC_MAKE(g, HC_OP_SUBTRACT, position, l->model->origin[axis]);
    const hc_edge cells = HC_MAKE(g, HC_OP_DIVIDE, from_origin, l->model->spacing[axis]);

    bracket b;
    const bool wraps = l->model->periodic[axis];
    const hc_edge least = hc_constant(g, wraps ? -DBL_MAX : -HC_SNAP);
    const hc_edge most = hc_constant(g, wraps ? DBL_MAX : (double)l->model->size[axis] + HC_SNAP);
    b.is_inside = HC_MAKE(g, HC_OP_MULTIPLY, HC_MAKE(g, HC_OP_AT_MOST, least, cells),
                          HC_MAKE(g, HC_OP_AT_MOST, cells, most));
    if (hc_decide(l, hc_number(b.is_inside)) == 0) refuse_outside(l, where, point, axis);

    const hc_edge one = hc_constant(g, 1);
    const hc_edge exact =
        HC_MAKE(g, HC_OP_SUBTRACT, cells, hc_constant(g, points->staggered[axis] ? 1 : 0.5));
    const hc_edge nearest = HC_MAKE(g, HC_OP_ROUND, exact);
    const hc_edge gap = HC_MAKE(g, HC_OP_ABS, HC_MAKE(g, HC_OP_SUBTRACT, exact, nearest));
    const hc_edge is_near = HC_MAKE(g, HC_OP_AT_MOST, gap, hc_constant(g, HC_SNAP));
    const hc_edge sample = HC_MAKE(g, HC_OP_SELECT, is_near, nearest, exact);

    b.index[0] = HC_MAKE(g, HC_OP_FLOOR, sample);
    b.weight[1] = HC_MAKE(g, HC_OP_SUBTRACT, sample, b.index[0]);
    b.weight[0] = HC_MAKE(g, HC_OP_SUBTRACT, one, b.weight[1]);
    const hc_edge next = HC_MAKE(g, HC_OP_ADD, b.index[0], one);
    b.index[1] = HC_MAKE(g, HC_OP_SELECT, is_near, hc_constant(g, NAN), next);
    for (int side = 0; side < 2 && wraps; side++)
        b.index[side] = HC_MAKE(g, HC_OP_MOD, b.index[side], hc_grid_size(l, axis));
    return b;
}

hc_edge hc_locate(hc_lowering *l, const hc_where *where, int point,
                  hc_corner corners[HC_MAX_CORNERS])
{
    hc_graph *g = l->graph;
    hc_edge is_inside = {0};
    for (int axis = 0; axis < l->model->dim; axis++) {
        const bracket b = locate(l, where, point, axis);
        is_inside = axis ? HC_MAKE(g, HC_OP_MULTIPLY, is_inside, b.is_inside) : b.is_inside;
        for (int k = 0; k < 1 << l->model->dim; k++) {
            const int side = k >> axis & 1;
            if (!axis) corners[k] = (hc_corner){.weight = b.weight[side]};
            if (axis)
                corners[k].weight = HC_MAKE(g, HC_OP_MULTIPLY, corners[k].weight, b.weight[side]);
            corners[k].index[axis] = b.index[side];
        }
    }
    return is_inside;
}
