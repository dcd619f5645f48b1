// Lowering `e at P` and `probe`.
//
// Fixed points make one sink for each component of `e`, which takes the cells around them all.
// Probes of the same `e` share those sinks, and so do the rounds of an `at` in a loop.
// A point that moves makes a reduction for each corner, over the one cell that matches.
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "lang/locate.h"

enum { MAX_RECORDED_SAMPLES = 1 << 24 };

/// A component of `e`, and the points as it lies among them.
typedef struct {
    hc_edge term;
    hc_where where;
    int set; ///< if they are fixed
} component;

typedef struct hc_sampling {
    const hc_expr *expr; ///< NULL for a probe
    hc_where where;
    hc_value shape; ///< of `e`
    HC_LIST(component) components;
    int first_point;  ///< of its own in the sets
    int first_record; ///< of a probe, or of the one whose sets it shares
} sampling;

// Only a field that is named bare lends its staggering.
static void add_components(hc_lowering *l, hc_value value, sampling *s)
{
    value = hc_expand(l, value);
    if (value.kind == HC_TUPLE) {
        hc_descend(l);
        for (int k = 0; k < value.count; k++) add_components(l, hc_item(&value, k), s);
        l->depth--;
        return;
    }
    const hc_place place = l->graph->place;
    component part = {hc_expect_number(l, hc_read(l, value), place, "what is sampled"), s->where,
                      -1};
    hc_stagger_like(l, value.is_reference ? hc_variable_of(l, value.edge) : NULL,
                    &part.where.points);
    HC_PUSH(l->arena, s->components, part);
}

static bool lie_alike(const component *a, const component *b)
{
    return !memcmp(a->where.points.staggered, b->where.points.staggered,
                   sizeof a->where.points.staggered);
}

// An earlier sampling whose sets can take these points too: one of the same expression, whose
// components have the same values and lie alike. Otherwise this becomes one.
static const sampling *find_host(hc_lowering *l, sampling *s)
{
    if (s->where.points.listed) return NULL;
    struct {
        const hc_expr *expr;
        struct {
            hc_edge term;
            int staggered[HC_AXES];
        } parts[];
    } * key;
    const size_t bytes = sizeof *key + s->components.count * sizeof *key->parts;
    key = hc_arena_alloc(l->arena, 1, bytes);
    key->expr = s->expr;
    for (int k = 0; k < s->components.count; k++) {
        key->parts[k].term = s->components.items[k].term;
        for (int axis = 0; axis < HC_AXES; axis++)
            key->parts[k].staggered[axis] = s->components.items[k].where.points.staggered[axis];
    }
    const int known = hc_map_get(&l->sampled, key, bytes);
    if (known) return l->samplings.items[known - 1];
    hc_map_put(l->arena, &l->sampled, key, bytes, HC_PUSH(l->arena, l->samplings, s) + 1);
    return NULL;
}

// Components that lie alike have one set.
static void enter_points(hc_lowering *l, sampling *s)
{
    const sampling *host = find_host(l, s);
    for (int k = 0; k < s->components.count; k++) {
        component *part = &s->components.items[k];
        const component *twin = s->components.items;
        while (!lie_alike(twin, part)) twin++;
        if (twin != part) {
            part->set = twin->set;
        } else if (host) {
            part->set = host->components.items[k].set;
            s->first_point = hc_append_points(l, part->set, &part->where);
            s->first_record = host->first_record;
        } else {
            part->set = hc_add_points(l, &part->where);
        }
    }
}

// Whoever writes `u at (1, 2) - 3` or `u at p > 3` seldom means the operator for the point.
static hc_value lower_points(hc_lowering *l, const hc_expr *expr)
{
    if (expr->kind != HC_EXPR_BINARY || expr->is_bracketed) return hc_lower(l, expr);
    const hc_value left = hc_lower(l, expr->args.items[0]);
    const hc_value right = hc_lower(l, expr->args.items[1]);
    const bool spreads = left.kind != HC_NUMBER && right.kind == HC_NUMBER;
    const bool scales = expr->text[0] == '*' || expr->text[0] == '/';
    if (!hc_is_arithmetic(expr) || (spreads && !scales))
        HC_ERROR(l, expr->place,
                 "this '%s' could act on the value or on the point; write '(u at P) %s a' or "
                 "'u at (P %s a)'",
                 expr->text, expr->text, expr->text);
    return hc_apply_binary(l, expr, (hc_value[]){left, right});
}

static const sampling *begin_sampling(hc_lowering *l, const hc_expr *expr, bool is_probe)
{
    const hc_value value = hc_expand(l, hc_lower_argument(l, expr->args.items[0]));
    const hc_expr *points = expr->args.items[1];
    const hc_where where = hc_where_of(l, lower_points(l, points), points->place, "'at'");
    sampling *s = HC_NEW(l->arena, sampling, 1);
    *s = (sampling){is_probe ? NULL : expr, where, hc_read(l, value),
                    .first_record = l->model->step.records.count};
    add_components(l, value, s);
    if (!s->components.count) HC_ERROR(l, expr->place, "what is sampled cannot be an empty tuple");
    if (where.is_fixed)
        enter_points(l, s);
    else if (where.points.count > HC_MAX_SEPARATE_POINTS)
        HC_ERROR(l, where.place,
                 "'at' can have at most %d points that move, but this has %d; points that only "
                 "params place can be many more",
                 HC_MAX_SEPARATE_POINTS, where.points.count);
    return s;
}

static hc_edge sink_of(hc_lowering *l, const component *part)
{
    return hc_make(l->graph, (hc_node){HC_OP_SAMPLE, part->set, .args = {part->term}});
}

// A sample past a wall is read from the last cell before it.
static hc_edge value_at_corner(hc_lowering *l, hc_edge term, const hc_corner *corner, int number)
{
    hc_graph *g = l->graph;
    hc_node place = {.op = HC_OP_AT};
    for (int axis = 0; axis < l->model->dim; axis++) {
        const hc_edge index = place.args[axis] = corner->index[axis];
        if (l->model->periodic[axis]) continue;
        int outward[HC_AXES] = {0};
        outward[axis] = number >> axis & 1 ? 1 : -1;
        const hc_edge wall = outward[axis] < 0 ? hc_constant(g, -1) : hc_grid_size(l, axis);
        const hc_edge is_past = HC_MAKE(g, HC_OP_EQUAL, index, wall);
        const hc_edge inward = HC_MAKE(g, HC_OP_SUBTRACT, index, hc_constant(g, outward[axis]));
        place.args[axis] = HC_MAKE(g, HC_OP_SELECT, is_past, inward, index);
        term = HC_APPLY(g, HC_OP_SELECT, is_past, hc_shifted(g, term, outward), term);
    }
    hc_edge lowest = hc_constant(g, -INFINITY);
    if (hc_node_of(g, term)->real) lowest = hc_narrowed(g, lowest);
    return HC_MAKE(g, HC_OP_GREATEST, HC_MAKE(g, HC_OP_SELECT, hc_make(g, place), term, lowest));
}

static hc_edge value_at_moving_point(hc_lowering *l, const component *part, int point)
{
    hc_graph *g = l->graph;
    hc_corner corners[HC_MAX_CORNERS];
    const hc_edge is_inside = hc_locate(l, &part->where, point, corners);
    hc_edge sum = hc_constant(g, -0.0);
    for (int k = 0; k < 1 << l->model->dim; k++) {
        const hc_edge value = value_at_corner(l, part->term, &corners[k], k);
        const hc_edge more =
            HC_MAKE(g, HC_OP_ADD, sum, HC_MAKE(g, HC_OP_MULTIPLY, corners[k].weight, value));
        sum = HC_MAKE(g, HC_OP_SELECT, corners[k].weight, more, sum);
    }
    return HC_MAKE(g, HC_OP_SELECT, is_inside, sum, hc_constant(g, NAN));
}

static hc_edge value_at(hc_lowering *l, const component *part, int point)
{
    if (part->set < 0) return value_at_moving_point(l, part, point);
    return hc_make(l->graph, (hc_node){HC_OP_PICK, point, .args = {sink_of(l, part)}});
}

typedef struct {
    const component *next;
    int point;
} cursor;

static hc_edge next_value(hc_lowering *l, const hc_edge *args, void *how)
{
    (void)args;
    cursor *at = how;
    return value_at(l, at->next++, at->point);
}

hc_value hc_lower_at(hc_lowering *l, const hc_expr *expr)
{
    const sampling *s = begin_sampling(l, expr, false);
    const int count = s->where.points.count;
    if (count > HC_MAX_ITEMS)
        HC_ERROR(l, s->where.place, "only a 'probe' can have more than %d points, and this has %d",
                 HC_MAX_ITEMS, count);
    hc_value *items;
    const hc_value values = hc_tuple(l, count, &items);
    for (int point = 0; point < count; point++)
        items[point] = hc_broadcast(l, &s->shape, 1, next_value,
                                    &(cursor){s->components.items, s->first_point + point});
    return s->where.is_single ? items[0] : values;
}

static void record(hc_lowering *l, hc_edge value)
{
    hc_records *records = &l->model->step.records;
    const hc_record next = {value, records->count};
    HC_PUSH(l->arena, *records, next);
}

static void record_sampling(hc_lowering *l, const hc_expr *expr, hc_model_probe *probe)
{
    const sampling *s = begin_sampling(l, expr, true);
    probe->points = s->where.points.count;
    probe->set = s->components.items[0].set;
    probe->group.count = s->components.count;
    probe->group.is_tuple = s->shape.kind == HC_TUPLE;
    probe->first_point = s->first_point;
    probe->group.first = s->first_record;
    if (s->first_point) return;
    for (int point = 0; point < (s->where.is_fixed ? 1 : probe->points); point++)
        for (const component *part = s->components.items; part < HC_END(s->components); part++)
            record(l, s->where.is_fixed ? sink_of(l, part) : value_at(l, part, point));
}

// Any other uniform value is recorded as if each of its numbers were a point.
static void record_uniforms(hc_lowering *l, const hc_expr *expr, hc_model_probe *probe)
{
    const hc_edges values = hc_components(l, hc_lower(l, expr), "a probe");
    probe->points = values.count;
    for (int k = 0; k < values.count; k++) {
        if (hc_node_of(l->graph, values.items[k])->axes)
            HC_ERROR(l, expr->place,
                     "this varies from cell to cell; say where the probe is with 'at'");
        record(l, values.items[k]);
    }
}

void hc_lower_probe(hc_lowering *l, const hc_stmt *stmt)
{
    hc_model *model = l->model;
    const hc_expr *name = stmt->names.items[0];
    hc_model_probe probe = {{name->text, model->step.records.count, 1}, .set = -1};
    (stmt->value->kind == HC_EXPR_AT ? record_sampling : record_uniforms)(l, stmt->value, &probe);

    if (hc_map_get(&l->probe_names, name->text, strlen(name->text)))
        HC_ERROR(l, name->place, "there is already a probe '%s'", name->text);
    hc_map_put(l->arena, &l->probe_names, name->text, strlen(name->text), true);
    l->recorded += (int64_t)probe.points * probe.group.count;
    if (l->recorded > MAX_RECORDED_SAMPLES >> model->dim)
        HC_ERROR(l, name->place,
                 "probes can record at most %d values a step, but these take %" PRId64,
                 MAX_RECORDED_SAMPLES >> model->dim, l->recorded);
    HC_PUSH(l->arena, model->probes, probe);
}
