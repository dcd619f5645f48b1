// From syntax to terms: what names mean, and calls.
#include <math.h>
#include <string.h>

#include "reference_private.h"

static const double centred[3] = {0, 0, 0};
const ref_scope ref_top_level = {.stagger = centred};

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0) names++;
    return *names != NULL;
}

static const ref_term *fixed(reference *ref, double number)
{
    return ref_number(ref, number, REF_FIXED, false);
}

static const ref_term *constant(reference *ref, double number)
{
    return ref_number(ref, number, REF_CONSTANT, false);
}

// Names

const ref_scope *ref_bind(reference *ref, const ref_scope *scope, const hc_expr *const *names,
                          int count, const ref_term *value)
{
    for (int index = 0; index < count; index++) {
        ref_scope *inner = HC_NEW(&ref->scratch, ref_scope, 1);
        *inner = (ref_scope){names[index]->text, count > 1 ? ref_component(value, index) : value,
                             scope, scope->stagger};
        scope = inner;
    }
    return scope;
}

static const ref_term *find(ref_bindings bindings, const char *name)
{
    for (int index = bindings.count - 1; index >= 0; index--)
        if (!strcmp(bindings.items[index].name, name)) return bindings.items[index].value;
    return NULL;
}

static bool defines(const hc_stmt *stmt, const char *name)
{
    const bool has_one = stmt->kind == HC_STMT_PARAM || stmt->kind == HC_STMT_MONITOR ||
                         stmt->kind == HC_STMT_FUNCTION;
    const int count = stmt->kind == HC_STMT_LET ? stmt->names.count : has_one;
    for (int index = 0; index < count; index++)
        if (!strcmp(stmt->names.items[index]->text, name)) return true;
    return false;
}

static const ref_term *defined_in(reference *ref, hc_stmts statements, const char *name)
{
    for (int index = 0; index < statements.count; index++) {
        const hc_stmt *stmt = statements.items[index];
        if (!defines(stmt, name)) continue;
        if (stmt->kind == HC_STMT_FUNCTION)
            return ref_new_term(ref, (ref_term){.kind = REF_FUNCTION, .definition = stmt});
        if (stmt->kind == HC_STMT_LET)
            return ref_look_up(ref, ref_run(ref, &ref_top_level, stmt), name);
        const ref_term *value = ref_expand(ref, &ref_top_level, stmt->value);
        return stmt->kind == HC_STMT_PARAM ? fixed(ref, ref_number_in(value)) : value;
    }
    return NULL;
}

static const ref_term *per_axis(reference *ref, const ref_term *(*item)(reference *, int axis))
{
    ref_term *tuple = ref_new_tuple(ref);
    for (int axis = 0; axis < ref->dim; axis++)
        HC_PUSH(&ref->scratch, tuple->parts, item(ref, axis));
    return tuple;
}

static const ref_term *spacing(reference *ref, int axis) { return fixed(ref, ref->spacing[axis]); }

static const ref_term *unit(reference *ref, int axis)
{
    ref_term *tuple = ref_new_tuple(ref);
    for (int k = 0; k < ref->dim; k++)
        HC_PUSH(&ref->scratch, tuple->parts, constant(ref, k == axis));
    return tuple;
}

static const ref_term *index_along(reference *ref, int axis)
{
    return ref_new_term(ref, (ref_term){.kind = REF_INDEX, .level = REF_PER_CELL, .axis = axis});
}

static const ref_term *coordinate(reference *ref, int axis, double stagger)
{
    const ref_term *cells =
        ref_apply(ref, "+", index_along(ref, axis), fixed(ref, 0.5 + stagger), NULL);
    const ref_term *length = ref_apply(ref, "*", cells, spacing(ref, axis), NULL);
    return ref_apply(ref, "+", fixed(ref, ref->origin[axis]), length, NULL);
}

static const ref_term *built_in(reference *ref, const ref_scope *scope, const char *name)
{
    static const char *const words[3][5] = {
        {"i", "x", "X", "nx", "dx"}, {"j", "y", "Y", "ny", "dy"}, {"k", "z", "Z", "nz", "dz"}};
    const ref_term *of_mesh = ref_has_mesh(ref) ? ref_mesh_name(ref, name) : NULL;
    if (of_mesh) return of_mesh;
    for (int axis = 0; axis < 3 && axis < ref->dim; axis++) {
        if (!strcmp(name, words[axis][0])) return index_along(ref, axis);
        if (!strcmp(name, words[axis][1])) return coordinate(ref, axis, scope->stagger[axis]);
        if (!strcmp(name, words[axis][2])) return unit(ref, axis);
        if (!strcmp(name, words[axis][3])) return fixed(ref, (double)ref->size[axis]);
        if (!strcmp(name, words[axis][4])) return spacing(ref, axis);
    }
    if (!strcmp(name, "pi")) return constant(ref, M_PI);
    if (!strcmp(name, "dim")) return constant(ref, ref->dim);
    if (!strcmp(name, "dt")) return ref->dt;
    if (!strcmp(name, "n")) return ref_number(ref, (double)ref->n, REF_UNIFORM, true);
    if (!strcmp(name, "t")) return ref_number(ref, reference_time(ref), REF_UNIFORM, true);
    if (!strcmp(name, "axes")) return per_axis(ref, unit);
    if (!strcmp(name, "spacing")) return per_axis(ref, spacing);
    return ref_new_term(ref, (ref_term){.kind = REF_FUNCTION, .name = name});
}

// What `name` stands for: a value, a function, or variables.
static const ref_term *meaning(reference *ref, const ref_scope *scope, const char *name)
{
    for (const ref_scope *link = scope; link->name; link = link->outer)
        if (!strcmp(link->name, name)) return link->value;
    const ref_term *term = find(ref->readings, name);
    if (term && ref->n == 0) ref->lacks_reading = true;
    if (!term) term = find(ref->declared, name);
    if (!term) term = find(ref->settings, name);
    if (!term) term = defined_in(ref, ref->syntax.statements, name);
    if (!term) term = defined_in(ref, ref->syntax.library, name);
    return term ? term : built_in(ref, scope, name);
}

const ref_term *ref_look_up(reference *ref, const ref_scope *scope, const char *name)
{
    return ref_load(ref, meaning(ref, scope, name));
}

// References

static bool holds_variables(const ref_term *term)
{
    for (int k = 0; term->kind == REF_TUPLE && k < term->parts.count; k++)
        if (holds_variables(term->parts.items[k])) return true;
    return term->kind == REF_VARIABLE;
}

// The variables that `expr` is written as a reference to, or NULL.
static const ref_term *referred(reference *ref, const ref_scope *scope, const hc_expr *expr)
{
    if (expr->kind == HC_EXPR_NAME) {
        const ref_term *term = meaning(ref, scope, expr->text);
        return holds_variables(term) ? term : NULL;
    }
    if (expr->kind == HC_EXPR_CALL) {
        const ref_term *whole = referred(ref, scope, expr->args.items[0]);
        if (!whole) return NULL;
        return ref_component(whole,
                             (int)ref_number_in(ref_expand(ref, scope, expr->args.items[1])));
    }
    if (expr->kind != HC_EXPR_TUPLE) return NULL;
    ref_term *tuple = ref_new_tuple(ref);
    for (int k = 0; k < expr->args.count; k++) {
        const ref_term *item = ref_pass(ref, scope, expr->args.items[k]);
        HC_PUSH(&ref->scratch, tuple->parts, item);
    }
    return tuple;
}

const ref_term *ref_pass(reference *ref, const ref_scope *scope, const hc_expr *expr)
{
    const ref_term *variables = referred(ref, scope, expr);
    return variables ? variables : ref_expand(ref, scope, expr);
}

// Calls

static const ref_term *tuple(reference *ref, const ref_scope *scope, const hc_expr **items,
                             int count)
{
    ref_term *term = ref_new_tuple(ref);
    for (int index = 0; index < count; index++)
        HC_PUSH(&ref->scratch, term->parts, ref_expand(ref, scope, items[index]));
    return term;
}

static const ref_term *call_defined(reference *ref, const ref_scope *caller,
                                    const hc_stmt *function, const hc_expr *call)
{
    const ref_scope outermost = {.stagger = caller->stagger}, *scope = &outermost;
    for (int index = 1; index < call->args.count; index++)
        scope = ref_bind(ref, scope, &function->names.items[index], 1,
                         ref_pass(ref, caller, call->args.items[index]));
    scope = ref_run_block(ref, scope, function->body);
    return function->value ? ref_expand(ref, scope, function->value) : ref_new_tuple(ref);
}

static const ref_term *total(reference *ref, const ref_term *terms, const hc_expr *call)
{
    if (terms->kind != REF_TUPLE) return terms;
    if (terms->parts.count == 0) return constant(ref, 0);
    const hc_expr *callee = call->args.items[0], *written = call->args.items[1];
    if (written->kind == HC_EXPR_COMPREHENSION) written = written->args.items[0];
    if (callee->kind != HC_EXPR_NAME || strcmp(callee->text, "total") != 0) written = NULL;
    const ref_term *sum = terms->parts.items[0];
    for (int k = 1; k < terms->parts.count; k++)
        sum = ref_add(ref, "+", sum, k == 1 ? written : NULL, terms->parts.items[k], written);
    return sum;
}

static const ref_term *hash(reference *ref, const ref_term *args)
{
    const ref_term *h = constant(ref, 0);
    for (int k = 0; k < args->parts.count; k++)
        h = ref_apply(ref, "random", h, args->parts.items[k], NULL);
    return h;
}

static const ref_term *call(reference *ref, const ref_scope *scope, const hc_expr *expr)
{
    const ref_term *callee = ref_expand(ref, scope, expr->args.items[0]);
    if (callee->definition) return call_defined(ref, scope, callee->definition, expr);
    if (callee->kind == REF_FUNCTION && !strcmp(callee->name, "group"))
        return ref_group(ref, expr->args.items[1]->text);
    if (callee->kind == REF_FUNCTION && !strcmp(callee->name, "read"))
        return ref_index(ref, &(ref_term){.array = ref_open_array(ref, expr->args.items[1]->text)},
                         NULL, 0);
    const ref_term *args = tuple(ref, scope, expr->args.items + 1, expr->args.count - 1);
    if (callee->array) return ref_index(ref, callee, args->parts.items, args->parts.count);
    const ref_term *first = ref_component(args, 0);
    if (callee->kind == REF_TUPLE) return ref_component(callee, (int)ref_number_in(first));
    if (callee->kind != REF_FUNCTION) ref_fail("not a function or tuple", expr->text);
    if (!strcmp(callee->name, "random")) return hash(ref, args);
    if (args->parts.count == 2)
        return ref_apply(ref, callee->name, first, ref_component(args, 1), NULL);
    if (!strcmp(callee->name, "total")) return total(ref, first, expr);
    if (!strcmp(callee->name, "faces")) return ref_faces(ref, first);
    if (!strcmp(callee->name, "len")) return constant(ref, (double)ref_length(first));
    if (is_among(callee->name, (const char *[]){"sum", "mean", "rms", "min", "max", NULL}))
        return ref_reduce(ref, callee->name, first);
    return ref_apply(ref, callee->name, first, NULL, NULL);
}

// Other expressions. Calls may assign, so operands are expanded strictly from left to right.

static bool is_decided(const ref_term *condition)
{
    return condition->kind == REF_NUMBER && condition->level <= REF_FIXED;
}

static const ref_term *conditional(reference *ref, const ref_scope *scope, const hc_expr **args)
{
    const ref_term *condition = ref_expand(ref, scope, args[0]);
    if (is_decided(condition)) return ref_expand(ref, scope, args[condition->number != 0 ? 1 : 2]);
    const ref_term *if_true = ref_expand(ref, scope, args[1]);
    return ref_apply(ref, "if", condition, if_true, ref_expand(ref, scope, args[2]));
}

static const ref_term *binary(reference *ref, const ref_scope *scope, const char *name,
                              const hc_expr **args)
{
    const ref_term *a = ref_expand(ref, scope, args[0]);
    if (is_decided(a) && !strcmp(name, a->number != 0 ? "or" : "and"))
        return ref_number(ref, a->number != 0, a->level, false);
    const ref_term *b = ref_expand(ref, scope, args[1]);
    if (!strcmp(name, "+") || !strcmp(name, "-")) return ref_add(ref, name, a, args[0], b, args[1]);
    return ref_apply(ref, name, a, b, NULL);
}

static const ref_term *shift(reference *ref, const ref_scope *scope, const hc_expr **args)
{
    const ref_term *term = ref_expand(ref, scope, args[0]);
    if (ref_has_mesh(ref)) return ref_across(ref, term);
    return ref_shift(ref, term, ref_expand(ref, scope, args[1]));
}

static const ref_term *at(reference *ref, const ref_scope *scope, const hc_expr **args)
{
    const ref_term *term = ref_pass(ref, scope, args[0]);
    return ref_sample(ref, term, ref_expand(ref, scope, args[1]));
}

static const ref_term *range(reference *ref, const ref_scope *scope, const hc_expr **args)
{
    const int first = (int)ref_number_in(ref_expand(ref, scope, args[0]));
    const int end = (int)ref_number_in(ref_expand(ref, scope, args[1]));
    ref_term *term = ref_new_tuple(ref);
    for (int k = first; k < end; k++) HC_PUSH(&ref->scratch, term->parts, constant(ref, k));
    return term;
}

static const ref_term *comprehension(reference *ref, const ref_scope *scope, hc_exprs args)
{
    const ref_term *items = ref_pass(ref, scope, args.items[1]);
    ref_term *term = ref_new_tuple(ref);
    for (int k = 0; k < items->parts.count; k++) {
        const ref_scope *inner =
            ref_bind(ref, scope, args.items + 2, args.count - 2, items->parts.items[k]);
        HC_PUSH(&ref->scratch, term->parts, ref_expand(ref, inner, args.items[0]));
    }
    return term;
}

const ref_term *ref_expand(reference *ref, const ref_scope *scope, const hc_expr *expr)
{
    const hc_expr **args = expr->args.items;
    switch (expr->kind) {
    case HC_EXPR_NUMBER: return constant(ref, expr->number);
    case HC_EXPR_NAME: return ref_look_up(ref, scope, expr->text);
    case HC_EXPR_TUPLE: return tuple(ref, scope, args, expr->args.count);
    case HC_EXPR_UNARY:
        return ref_apply(ref, expr->text, ref_expand(ref, scope, args[0]), NULL, NULL);
    case HC_EXPR_BINARY: return binary(ref, scope, expr->text, args);
    case HC_EXPR_IF: return conditional(ref, scope, args);
    case HC_EXPR_CALL: return call(ref, scope, expr);
    case HC_EXPR_SHIFT: return shift(ref, scope, args);
    case HC_EXPR_AT: return at(ref, scope, args);
    case HC_EXPR_RANGE: return range(ref, scope, args);
    case HC_EXPR_COMPREHENSION: return comprehension(ref, scope, expr->args);
    default: ref_fail("not a number", expr->text);
    }
}
