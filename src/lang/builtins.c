// The outermost scope: coordinates, time, constants, functions and reductions.
#include <float.h>
#include <math.h>
#include <string.h>

#include "lang/lower.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

enum { MAX_RANDOM_ARGUMENTS = 8 };

typedef enum {
    NO_REDUCTION,
    SUM,
    MEAN,
    RMS,
    LEAST,
    GREATEST,
    TOTAL,
    LENGTH,
    COMPONENTS,
    FACES,
    GROUP
} reduction;

struct hc_builtin {
    const char *name;
    hc_op op;
    int arity;           ///< of `op`, or 0 if there is none
    reduction reduction; ///< what it does to one argument instead
    bool needs_mesh;
};

#define UNARY(NAME, name) {#name, HC_OP_##NAME, 1, NO_REDUCTION},
static const hc_builtin functions[] = {
    HC_UNARY_FUNCTIONS(UNARY) //
    {"pow", HC_OP_POW, 2, NO_REDUCTION},
    {"atan2", HC_OP_ATAN2, 2, NO_REDUCTION},
    {"min", HC_OP_MIN, 2, LEAST},
    {"max", HC_OP_MAX, 2, GREATEST},
    {"sum", .reduction = SUM},
    {"mean", .reduction = MEAN},
    {"rms", .reduction = RMS},
    {"total", .reduction = TOTAL},
    {"len", .reduction = LENGTH},
    {"components", .reduction = COMPONENTS},
    {"random", .op = HC_OP_HASH},
    {"read", .op = HC_OP_LOOKUP},
    {"faces", .reduction = FACES, .needs_mesh = true},
    {"group", .reduction = GROUP, .needs_mesh = true},
};

static bool is_on_offer(const hc_lowering *l, const hc_builtin *function)
{
    return l->model->mesh || !function->needs_mesh;
}

static const hc_builtin *find_function(const hc_lowering *l, const char *name)
{
    for (int k = 0; k < COUNT(functions); k++)
        if (is_on_offer(l, &functions[k]) && !strcmp(name, functions[k].name)) return &functions[k];
    return NULL;
}

hc_edge hc_mean(hc_model *model, hc_edge term)
{
    hc_graph *graph = &model->graph;
    hc_edge whole = {0};
    if (model->mesh) {
        term = HC_APPLY(graph, HC_OP_MULTIPLY, hc_geometry_leaf(graph, HC_VOLUME, 0), term);
        whole = hc_constant(graph, model->mesh->volume);
    }
    for (int axis = 0; axis < model->dim && !model->mesh; axis++) {
        const hc_edge cells = hc_make(graph, (hc_node){HC_OP_SIZE, axis, .traits = HC_TUNABLE,
                                                       .value = (double)model->size[axis]});
        whole = axis ? HC_MAKE(graph, HC_OP_MULTIPLY, whole, cells) : cells;
    }
    return HC_MAKE(graph, HC_OP_DIVIDE, HC_MAKE(graph, HC_OP_SUM, term), whole);
}

static hc_edge reduce(hc_lowering *l, const hc_edge *args, void *how)
{
    hc_graph *graph = l->graph;
    const reduction kind = *(const reduction *)how;
    hc_edge term = args[0];
    if (kind == GREATEST) return HC_MAKE(graph, HC_OP_GREATEST, term);
    if (kind == LEAST) return hc_least(graph, term);

    if (kind == SUM) return HC_MAKE(graph, HC_OP_SUM, term);

    if (hc_is_per_side(hc_node_of(graph, term)))
        HC_ERROR(l, graph->place,
                 "a mean is over cells, by volume, but this varies from face to face; "
                 "sum(area * e) / sum(area) is one by area");
    // The grid's own parts may hold a mean, and so come before its size is settled.
    for (int axis = 0; axis < l->model->dim && !l->model->mesh; axis++) hc_grid_size(l, axis);
    if (kind == RMS) term = HC_MAKE(graph, HC_OP_MULTIPLY, term, term);
    const hc_edge mean = hc_mean(l->model, term);
    return kind == MEAN ? mean : HC_MAKE(graph, HC_OP_SQRT, mean);
}

// Whether the call is written so that the components are the products of a written sum.
static bool totals_products(const hc_expr *call)
{
    const hc_expr *callee = call->args.items[0], *arg = call->args.items[1];
    if (callee->kind != HC_EXPR_NAME || strcmp(callee->text, "total") != 0) return false;
    return hc_written_as_product(arg->kind == HC_EXPR_COMPREHENSION ? arg->args.items[0] : arg);
}

static hc_value total(hc_lowering *l, hc_value tuple, bool products)
{
    if (tuple.kind != HC_TUPLE)
        HC_ERROR(l, l->graph->place,
                 "'total' adds the components of a tuple; 'sum' adds over cells");
    if (!tuple.count) return hc_number(hc_constant(l->graph, 0));
    hc_spend(l, tuple.count);
    hc_value sum = tuple.items[0];
    for (int k = 1; k < tuple.count; k++)
        sum = hc_lower_sum(l, sum, tuple.items[k],
                           (hc_sum_shape){.products = {products && k == 1, products}});
    return sum;
}

static hc_value length(hc_lowering *l, hc_value tuple)
{
    if (tuple.kind == HC_ARRAY)
        return hc_number(hc_constant(l->graph, (double)hc_array_length(l, &tuple)));
    if (tuple.kind != HC_TUPLE)
        HC_ERROR(l, l->graph->place, "'len' counts the components of a tuple, but this is %s",
                 hc_describe(l, &tuple));
    return hc_number(hc_constant(l->graph, tuple.count));
}

static hc_value components(hc_lowering *l, hc_value value)
{
    const hc_edges numbers = hc_components(l, value, "the argument of 'components'");
    hc_value *items;
    const hc_value tuple = hc_tuple(l, numbers.count, &items);
    for (int k = 0; k < tuple.count; k++) items[k] = hc_number(numbers.items[k]);
    return tuple;
}

static hc_edge hash(hc_lowering *l, const hc_edge *args, void *how)
{
    (void)how;
    if (hc_node_of(l->graph, args[1])->real)
        HC_ERROR(l, l->graph->place,
                 "the arguments of 'random' cannot read a field or an array; give it indices, 'n' "
                 "or a seed");
    return HC_MAKE(l->graph, HC_OP_HASH, args[0], args[1]);
}

static hc_value random_number(hc_lowering *l, const hc_value *args, int count)
{
    if (count < 1 || count > MAX_RANDOM_ARGUMENTS)
        HC_ERROR(l, l->graph->place, "'random' takes 1 to %d arguments, not %d",
                 MAX_RANDOM_ARGUMENTS, count);
    hc_value seed = hc_number(hc_constant(l->graph, 0));
    for (int k = 0; k < count; k++)
        seed = hc_broadcast(l, (hc_value[]){seed, args[k]}, 2, hash, NULL);
    return seed;
}

hc_value hc_call_builtin(hc_lowering *l, const hc_builtin *builtin, const hc_expr *call)
{
    if (builtin->op == HC_OP_LOOKUP) return hc_lower_read(l, call);
    const int count = call->args.count - 1;
    hc_value *args;
    hc_tuple(l, count, &args);
    for (int k = 0; k < count; k++) args[k] = hc_lower(l, call->args.items[k + 1]);

    reduction kind = count == 1 ? builtin->reduction : NO_REDUCTION;
    if (builtin->op == HC_OP_HASH) return random_number(l, args, count);
    if (kind == TOTAL) return total(l, hc_expand(l, args[0]), totals_products(call));
    if (kind == LENGTH) return length(l, args[0]);
    if (kind == COMPONENTS) return components(l, args[0]);
    if (kind == FACES) return hc_broadcast(l, args, 1, hc_sum_faces, NULL);
    if (kind == GROUP && args[0].kind != HC_TEXT)
        HC_ERROR(l, l->graph->place, "'group' takes the name of a group, in quotes");
    if (kind == GROUP) return hc_group_condition(l, args[0].text);
    if (kind && args[0].kind == HC_ARRAY)
        HC_ERROR(l, l->graph->place,
                 "'%s' goes over the grid's cells, but this is %s; index it by the cell, as in "
                 "%s(a(j, i))",
                 builtin->name, hc_describe(l, &args[0]), builtin->name);
    if (kind) return hc_broadcast(l, args, 1, reduce, &kind);
    if (count && count == builtin->arity)
        return hc_broadcast(l, args, count, hc_apply_op, &(hc_op){builtin->op});
    const char *two = builtin->reduction ? "1 or 2 arguments" : "2 arguments";
    HC_ERROR(l, l->graph->place, "'%s' takes %s, not %d", builtin->name,
             builtin->arity == 2 ? two : "1 argument", count);
}

hc_edge hc_index_along(hc_lowering *l, int axis)
{
    return hc_make(l->graph,
                   (hc_node){HC_OP_INDEX, axis, .axes = 1U << axis, .traits = HC_COORDINATES});
}

static hc_edge coordinate(hc_lowering *l, int axis)
{
    hc_graph *graph = l->graph;
    const hc_edge origin = hc_grid_origin(l, axis), spacing = hc_grid_spacing(l, axis);
    const hc_edge within = hc_constant(graph, l->owner && l->owner->staggered[axis] ? 1 : 0.5);
    const hc_edge cells = HC_MAKE(graph, HC_OP_ADD, hc_index_along(l, axis), within);
    return HC_MAKE(graph, HC_OP_ADD, origin, HC_MAKE(graph, HC_OP_MULTIPLY, cells, spacing));
}

static hc_value unit_tuple(hc_lowering *l, int axis)
{
    hc_value *items;
    const hc_value unit = hc_tuple(l, l->model->dim, &items);
    for (int k = 0; k < unit.count; k++) items[k] = hc_number(hc_constant(l->graph, k == axis));
    return unit;
}

static const struct {
    const char *names[HC_AXES];
    hc_edge (*make)(hc_lowering *l, int axis); ///< NULL for the unit tuples
} by_axis[] = {
    {{"i", "j", "k"}, hc_index_along},
    {{"x", "y", "z"}, coordinate},
    {{"nx", "ny", "nz"}, hc_grid_size},
    {{"dx", "dy", "dz"}, hc_grid_spacing},
    {{"X", "Y", "Z"}, NULL},
};

static _Noreturn void refuse_on_mesh(hc_lowering *l, const char *name)
{
    HC_ERROR(l, l->graph->place, "'%s' belongs to a grid, and this model has a mesh", name);
}

static bool axis_value(hc_lowering *l, const char *name, hc_value *value)
{
    for (int k = 0; k < COUNT(by_axis); k++)
        for (int axis = 0; axis < HC_AXES; axis++) {
            if (strcmp(name, by_axis[k].names[axis]) != 0) continue;
            if (l->model->mesh && by_axis[k].make) refuse_on_mesh(l, name);
            if (axis >= l->model->dim)
                HC_ERROR(l, l->graph->place, "unknown name '%s': the %s has no %c axis", name,
                         l->model->mesh ? "mesh" : "grid", "xyz"[axis]);
            *value = by_axis[k].make ? hc_number(by_axis[k].make(l, axis)) : unit_tuple(l, axis);
            return true;
        }
    return false;
}

enum { TIME, STEP, DT, PI, EPSILON, DIM, AXES, SPACING };
static const char *const others[] = {"t",   "n",    "dt",     "pi", "machine_epsilon",
                                     "dim", "axes", "spacing"};

static hc_value other_value(hc_lowering *l, int which)
{
    hc_graph *graph = l->graph;
    const unsigned ticking = HC_LATE | HC_CHANGING;
    switch (which) {
    case TIME: return hc_number(hc_make(graph, (hc_node){HC_OP_TIME, .traits = ticking}));
    case STEP: return hc_number(hc_make(graph, (hc_node){HC_OP_STEP, .traits = ticking}));
    case DT: return l->dt;
    case PI: return hc_number(hc_constant(graph, M_PI));
    case EPSILON:
        return hc_number(
            hc_constant(graph, l->model->precision == HC_F32 ? FLT_EPSILON : DBL_EPSILON));
    case DIM: return hc_number(hc_constant(graph, l->model->dim));
    default: break;
    }
    if (which == SPACING && l->model->mesh) refuse_on_mesh(l, "spacing");
    hc_value *items;
    const hc_value tuple = hc_tuple(l, l->model->dim, &items);
    for (int axis = 0; axis < tuple.count; axis++)
        items[axis] = which == AXES ? unit_tuple(l, axis) : hc_number(hc_grid_spacing(l, axis));
    return tuple;
}

bool hc_builtin_value(hc_lowering *l, const char *name, hc_value *value)
{
    if (l->model->mesh && hc_measure_value(l, name, value)) return true;
    const hc_builtin *function = find_function(l, name);
    if (function) {
        *value = (hc_value){HC_FUNCTION, .builtin = function};
        return true;
    }
    for (int k = 0; k < COUNT(others); k++)
        if (!strcmp(name, others[k])) {
            *value = other_value(l, k);
            return true;
        }
    return axis_value(l, name, value);
}

const char *hc_builtin_name(const hc_builtin *builtin) { return builtin->name; }

bool hc_is_builtin(const hc_lowering *l, const char *name)
{
    bool found = find_function(l, name) || (l->model->mesh && hc_is_measure(name));
    for (int k = 0; k < COUNT(others); k++) found |= !strcmp(name, others[k]);
    for (int k = 0; k < COUNT(by_axis); k++)
        for (int axis = 0; axis < l->model->dim; axis++)
            found |= !strcmp(name, by_axis[k].names[axis]);
    return found;
}

void hc_suggest_builtins(const hc_lowering *l, hc_suggestion *suggestion)
{
    if (l->model->mesh) hc_suggest_measures(l, suggestion);
    for (int k = 0; k < COUNT(functions); k++)
        if (is_on_offer(l, &functions[k])) hc_suggestion_offer(suggestion, functions[k].name);
    for (int k = 0; k < COUNT(others); k++) hc_suggestion_offer(suggestion, others[k]);
    for (int k = 0; k < COUNT(by_axis) && !l->model->mesh; k++)
        for (int axis = 0; axis < HC_AXES; axis++)
            hc_suggestion_offer(suggestion, by_axis[k].names[axis]);
}
