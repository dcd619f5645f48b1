// The value of a term at a cell: the arithmetic of each operation, and what lies beyond the walls.
#include <math.h>
#include <string.h>

#include "base/box.h"
#include "base/kernel_functions.h"
#include "reference_private.h"

// Arithmetic. For + - * / the f64 result, rounded, is the f32 result, so no processor mode is set.

// X(identifier, name, arity, conditions, result)
#define OPERATORS(X)                               \
    X(add, "+", 2, 0, v[0] + v[1])                 \
    X(subtract, "-", 2, 0, v[0] - v[1])            \
    X(multiply, "*", 2, 0, v[0] * v[1])            \
    X(divide, "/", 2, 0, v[0] / v[1])              \
    X(negate, "-", 1, 0, -v[0])                    \
    X(less, "<", 2, 0, v[0] < v[1])                \
    X(at_most, "<=", 2, 0, v[0] <= v[1])           \
    X(greater, ">", 2, 0, v[0] > v[1])             \
    X(at_least, ">=", 2, 0, v[0] >= v[1])          \
    X(equal, "==", 2, 0, v[0] == v[1])             \
    X(unequal, "!=", 2, 0, v[0] != v[1])           \
    X(both, "and", 2, 2, v[0] != 0 && v[1] != 0)   \
    X(either, "or", 2, 2, v[0] != 0 || v[1] != 0)  \
    X(opposite, "not", 1, 1, v[0] == 0)            \
    X(choose, "if", 3, 1, v[0] != 0 ? v[1] : v[2]) \
    X(hash, "random", 2, 0, hc_hash_f64(v[0], v[1]))

// clang-format off
#define FUNCTIONS(X)                                                                         \
    X(abs, 1) X(sqrt, 1) X(floor, 1) X(ceil, 1) X(round, 1) X(sign, 1) X(exp, 1) X(log, 1)   \
    X(log2, 1) X(log10, 1) X(sin, 1) X(cos, 1) X(tan, 1) X(asin, 1) X(acos, 1) X(atan, 1)    \
    X(sinh, 1) X(cosh, 1) X(tanh, 1) X(erf, 1) X(min, 2) X(max, 2) X(pow, 2) X(atan2, 2)     \
    X(mod, 2)
// clang-format on

#define OPERANDS_1 v[0]
#define OPERANDS_2 v[0], v[1]
#define DEFINE_OPERATOR(id, name, arity, conditions, result) \
    static double id(const double *v) { return result; }
#define DEFINE_FUNCTION(id, arity)                                                      \
    static double id##_f64(const double *v) { return hc_##id##_f64(OPERANDS_##arity); } \
    static double id##_f32(const double *v) { return hc_##id##_f32(OPERANDS_##arity); }
OPERATORS(DEFINE_OPERATOR)
FUNCTIONS(DEFINE_FUNCTION)

static double fma_f64(const double *v) { return fma(v[0], v[1], v[2]); }

static double fma_f32(const double *v)
{
    // Flushing looks at the result before it has lost bits as a subnormal.
    return fabs(fma_f64(v)) < 0x1p-126 ? fma_f64(v) : fmaf((float)v[0], (float)v[1], (float)v[2]);
}

#define LIST_OPERATOR(id, name, arity, conditions, result) {name, arity, id, NULL, conditions},
#define LIST_FUNCTION(id, arity) {#id, arity, id##_f64, id##_f32, 0},
static const ref_operation operations[] = {{"fma", 3, fma_f64, fma_f32, 0},
                                           OPERATORS(LIST_OPERATOR) FUNCTIONS(LIST_FUNCTION)};

const ref_operation *ref_find_operation(const char *name, int arity)
{
    for (size_t index = 0; index < sizeof operations / sizeof *operations; index++)
        if (operations[index].arity == arity && !strcmp(operations[index].name, name))
            return &operations[index];
    return NULL;
}

double ref_round(const reference *ref, double value)
{
    return ref->is_f32 ? hc_narrow(value) : value;
}

// Places

// Fields are read at `cell`. The index is `cell + to_wall`, which differs inside a wall's datum.
typedef struct {
    int64_t cell[3];
    double to_wall[3];
} place;

static double value(reference *ref, const ref_term *term, place at);

static place place_of(const reference *ref, int64_t cell)
{
    const int64_t row = cell / ref->size[0];
    return (place){.cell = {cell % ref->size[0], row % ref->size[1], row / ref->size[1]}};
}

static int64_t wrapped(const reference *ref, int axis, int64_t index)
{
    const bool is_inside = index >= 0 && index < ref->size[axis];
    return ref->periodic[axis] && !is_inside ? hc_wrap(index, ref->size[axis]) : index;
}

// The side whose rule gives a sample, or -1 if it is stored.
static int ruling_side(const reference *ref, const ref_variable *field, const int64_t cell[3])
{
    for (int axis = ref->dim - 1; axis >= 0; axis--) {
        const bool pins = field->stagger[axis] != 0 && field->rules[2 * axis + 1].stmt;
        if (cell[axis] < 0) return 2 * axis;
        if (cell[axis] >= ref->size[axis] - pins) return 2 * axis + 1;
    }
    return -1;
}

bool ref_is_pinned(const reference *ref, const ref_variable *field, int64_t cell)
{
    const place at = place_of(ref, cell);
    return ruling_side(ref, field, at.cell) >= 0;
}

const ref_term *ref_rule_value(reference *ref, const ref_term *read, int side)
{
    const ref_term **known = &read->moment->rule_values[read->variable->index][side];
    if (*known) return *known;
    const ref_rule *rule = &read->variable->rules[side];
    ref_moment *present = ref->now;
    ref->now = read->moment->of_fields ? read->moment->of_fields : read->moment;
    *known = ref_expand(ref, &(ref_scope){.stagger = read->variable->stagger}, rule->stmt->value);
    ref->now = present;
    for (int depth = 0; depth < rule->depth; depth++)
        *known = ref_component(*known, rule->path[depth]);
    if (read->moment->of_fields) *known = ref_difference_rule(ref, *known, read->moment);
    return *known;
}

double ref_reflect(reference *ref, const ref_term *read, int side, double datum, double m,
                   double distance)
{
    if (read->variable->rules[side].stmt->rule == HC_RULE_DIRICHLET)
        return ref_round(ref, ref_round(ref, 2 * datum) - m);
    if (ref_rule_value(ref, read, side)->level == REF_REAL) distance = ref_round(ref, distance);
    return ref_round(ref, m + ref_round(ref, datum * distance));
}

static double ghost(reference *ref, const ref_term *read, int side, place at)
{
    const ref_variable *field = read->variable;
    const hc_stmt *rule = field->rules[side].stmt;
    if (!rule) ref_fail("no boundary rule", "a field");
    const ref_term *given = ref_rule_value(ref, read, side);
    if (rule->rule == HC_RULE_VALUE) return ref_round(ref, value(ref, given, at));

    const int axis = side / 2;
    const int64_t inside = side % 2 ? ref->size[axis] - 1 : 0;
    const double wall = inside + (side % 2 ? 0.5 : -0.5) - field->stagger[axis];
    place on_wall = at, mirror = at;
    on_wall.cell[axis] = inside;
    on_wall.to_wall[axis] = wall - inside;
    mirror.cell[axis] = (int64_t)(2 * wall) - at.cell[axis];

    const double datum = value(ref, given, on_wall);
    if (at.cell[axis] == wall) return ref_round(ref, datum);
    const double distance = fabs((double)(at.cell[axis] - mirror.cell[axis])) * ref->spacing[axis];
    return ref_reflect(ref, read, side, datum, value(ref, read, mirror), distance);
}

static double sample(reference *ref, const ref_term *read, const int64_t cell[3])
{
    const place at = {
        .cell = {wrapped(ref, 0, cell[0]), wrapped(ref, 1, cell[1]), wrapped(ref, 2, cell[2])}};
    const int side = ruling_side(ref, read->variable, at.cell);
    if (side >= 0) return ghost(ref, read, side, at);
    return read->cells[(at.cell[2] * ref->size[1] + at.cell[1]) * ref->size[0] + at.cell[0]];
}

double ref_result(const reference *ref, const ref_term *term, double *operands)
{
    const ref_operation *operation = term->operation;
    const bool is_f32 = ref->is_f32 && term->level == REF_REAL;
    if (!is_f32) return operation->f64(operands);
    for (int index = operation->conditions; index < operation->arity; index++)
        operands[index] = hc_narrow(operands[index]);
    return hc_narrow(operation->f32 ? operation->f32(operands) : operation->f64(operands));
}

static double result(reference *ref, const ref_term *term, place at)
{
    double operands[3] = {0};
    for (int index = 0; index < term->parts.count; index++)
        operands[index] = value(ref, term->parts.items[index], at);
    return ref_result(ref, term, operands);
}

static double element(reference *ref, const ref_term *term, place at)
{
    double indices[HC_ARRAY_MAX_RANK] = {0};
    for (int axis = 0; axis < term->indices.count; axis++)
        indices[axis] = value(ref, term->indices.items[axis], at);
    return ref_element(ref, term, indices);
}

static double value(reference *ref, const ref_term *term, place at)
{
    switch (term->kind) {
    case REF_NUMBER: return term->number;
    case REF_INDEX: return wrapped(ref, term->axis, at.cell[term->axis]) + at.to_wall[term->axis];
    case REF_READ: return sample(ref, term, at.cell);
    case REF_APPLY: return result(ref, term, at);
    case REF_ELEMENT: return element(ref, term, at);
    case REF_SHIFT:
        for (int axis = 0; axis < 3; axis++) at.cell[axis] += term->offset[axis];
        return value(ref, term->parts.items[0], at);
    default: ref_fail("not a number", "a tuple or function");
    }
}

double ref_value_at(reference *ref, const ref_term *term, int64_t cell)
{
    if (ref_has_mesh(ref)) return ref_mesh_value(ref, term, cell, 0);
    return value(ref, term, place_of(ref, cell));
}

double ref_value_around(reference *ref, const ref_term *term, const int64_t cell[3])
{
    return value(ref, term, (place){.cell = {cell[0], cell[1], cell[2]}});
}

double *ref_values(reference *ref, const ref_term *term, bool of_sides)
{
    double *values = HC_NEW(&ref->scratch, double, ref_items(ref, of_sides));
    const int64_t *first_side = ref->mesh.first_side;
    for (int64_t cell = 0; cell < reference_cells(ref); cell++)
        if (of_sides)
            for (int64_t side = first_side[cell]; side < first_side[cell + 1]; side++)
                values[side] = ref_mesh_value(ref, term, cell, side);
        else
            values[cell] = ref_value_at(ref, term, cell);
    return values;
}
