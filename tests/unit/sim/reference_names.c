// From syntax to terms: what names mean, and calls.
#include <math.h>
#include <string.h>

#include "reference_private.h"

static const double centred[2] = {0, 0};
const ref_scope ref_top_level = {.stagger = centred};

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0) names++;
    return *names != NULL;
}

static const ref_scope *bind(reference *ref, const ref_scope *outer, const char *name,
                             const ref_term *value)
{
    ref_scope *scope = HC_NEW(&ref->scratch, ref_scope, 1);
    *scope = (ref_scope){name, value, outer, outer->stagger};
    return scope;
}

const ref_scope *ref_bind_let(reference *ref, const ref_scope *scope, const hc_stmt *let)
{
    const ref_term *value = ref_expand(ref, scope, let->value);
    for (int index = 0; index < let->names.count; index++)
        scope = bind(ref, scope, let->names.items[index]->text,
                     let->names.count > 1 ? ref_component(value, index) : value);
    return scope;
}

int ref_find_field(const reference *ref, const char *name)
{
    for (int field = 0; field < ref->field_count; field++)
        if (!strcmp(ref->fields[field].definition->names.items[0]->text, name)) return field;
    return -1;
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
            return ref_look_up(ref, ref_bind_let(ref, &ref_top_level, stmt), name);
        const double number = ref_value_at(ref, ref_expand(ref, &ref_top_level, stmt->value), 0, 0);
        return ref_number(ref, number, stmt->kind == HC_STMT_PARAM ? REF_FIXED : REF_UNIFORM,
                          false);
    }
    return NULL;
}

static const ref_term *fixed(reference *ref, double number)
{
    return ref_number(ref, number, REF_FIXED, false);
}

static const ref_term *per_axis(reference *ref, const ref_term *x, const ref_term *y)
{
    ref_term *tuple = ref_new_term(ref, (ref_term){.kind = REF_TUPLE});
    for (int axis = 0; axis < ref->dim; axis++) HC_PUSH(&ref->scratch, tuple->parts, axis ? y : x);
    return tuple;
}

static const ref_term *unit(reference *ref, int axis)
{
    return per_axis(ref, ref_number(ref, axis == 0, REF_CONSTANT, false),
                    ref_number(ref, axis == 1, REF_CONSTANT, false));
}

static const ref_term *index_along(reference *ref, int axis)
{
    return ref_new_term(ref, (ref_term){.kind = REF_INDEX, .level = REF_PER_CELL, .which = axis});
}

static const ref_term *coordinate(reference *ref, int axis, double stagger)
{
    const ref_term *cells =
        ref_apply(ref, "+", index_along(ref, axis), fixed(ref, 0.5 + stagger), NULL);
    const ref_term *length = ref_apply(ref, "*", cells, fixed(ref, ref->spacing[axis]), NULL);
    return ref_apply(ref, "+", fixed(ref, ref->origin[axis]), length, NULL);
}

static const ref_term *built_in(reference *ref, const ref_scope *scope, const char *name)
{
    for (int axis = 0; axis < ref->dim; axis++) {
        if (!strcmp(name, axis ? "j" : "i")) return index_along(ref, axis);
        if (!strcmp(name, axis ? "y" : "x")) return coordinate(ref, axis, scope->stagger[axis]);
        if (!strcmp(name, axis ? "Y" : "X")) return unit(ref, axis);
        if (!strcmp(name, axis ? "ny" : "nx")) return fixed(ref, (double)ref->size[axis]);
        if (!strcmp(name, axis ? "dy" : "dx")) return fixed(ref, ref->spacing[axis]);
    }
    if (!strcmp(name, "pi")) return ref_number(ref, M_PI, REF_CONSTANT, false);
    if (!strcmp(name, "dim")) return ref_number(ref, ref->dim, REF_CONSTANT, false);
    if (!strcmp(name, "dt")) return ref_number(ref, ref->dt, REF_UNIFORM, false);
    if (!strcmp(name, "n")) return ref_number(ref, (double)ref->n, REF_UNIFORM, true);
    if (!strcmp(name, "t")) return ref_number(ref, reference_time(ref), REF_UNIFORM, true);
    if (!strcmp(name, "axes")) return per_axis(ref, unit(ref, 0), unit(ref, 1));
    if (!strcmp(name, "spacing"))
        return per_axis(ref, fixed(ref, ref->spacing[0]), fixed(ref, ref->spacing[1]));
    return ref_new_term(ref, (ref_term){.kind = REF_FUNCTION, .name = name});
}

const ref_term *ref_look_up(reference *ref, const ref_scope *scope, const char *name)
{
    for (const ref_scope *link = scope; link->name; link = link->outer)
        if (!strcmp(link->name, name)) return link->value;
    for (int index = 0; index < ref->readings.count; index++)
        if (!strcmp(ref->readings.items[index].name, name))
            return ref_number(ref, ref->readings.items[index].value, REF_UNIFORM, true);
    for (int index = 0; index < ref->step.count; index++)
        if (ref->step.items[index]->kind == HC_STMT_MONITOR &&
            defines(ref->step.items[index], name)) {
            ref->lacks_reading = true;
            return ref_number(ref, NAN, REF_UNIFORM, true);
        }
    if (ref_find_field(ref, name) >= 0) return ref_read(ref, ref_find_field(ref, name));
    const ref_term *term = defined_in(ref, ref->syntax.statements, name);
    if (!term) term = defined_in(ref, ref->syntax.library, name);
    return term ? term : built_in(ref, scope, name);
}

static const ref_term *call_defined(reference *ref, const ref_scope *caller,
                                    const hc_stmt *function, const hc_expr *call)
{
    const ref_scope outermost = {.stagger = caller->stagger}, *scope = &outermost;
    for (int index = 1; index < call->args.count; index++)
        scope = bind(ref, scope, function->names.items[index]->text,
                     ref_expand(ref, caller, call->args.items[index]));
    for (int index = 0; index < function->body.count; index++)
        scope = ref_bind_let(ref, scope, function->body.items[index]);
    return ref_expand(ref, scope, function->value);
}

static const ref_term *total(reference *ref, const ref_term *tuple)
{
    const ref_term *sum = ref_component(tuple, 0);
    for (int index = 1; tuple->kind == REF_TUPLE && index < tuple->parts.count; index++)
        sum = ref_apply(ref, "+", sum, tuple->parts.items[index], NULL);
    return sum;
}

static const ref_term *call(reference *ref, const ref_scope *scope, const hc_expr *expr)
{
    const ref_term *callee = ref_expand(ref, scope, expr->args.items[0]);
    if (callee->definition) return call_defined(ref, scope, callee->definition, expr);
    const ref_term *first = ref_expand(ref, scope, expr->args.items[1]);
    if (callee->kind == REF_TUPLE) return ref_component(callee, (int)first->number);
    if (expr->args.count == 3)
        return ref_apply(ref, callee->name, first, ref_expand(ref, scope, expr->args.items[2]),
                         NULL);
    if (!strcmp(callee->name, "total")) return total(ref, first);
    if (is_among(callee->name, (const char *[]){"sum", "mean", "rms", "min", "max", NULL}))
        return ref_reduce(ref, callee->name, first);
    return ref_apply(ref, callee->name, first, NULL, NULL);
}

static bool is_decided(const ref_term *condition)
{
    return condition->kind == REF_NUMBER && condition->level <= REF_FIXED;
}

static const ref_term *conditional(reference *ref, const ref_scope *scope, const hc_expr **args)
{
    const ref_term *condition = ref_expand(ref, scope, args[0]);
    if (is_decided(condition)) return ref_expand(ref, scope, args[condition->number != 0 ? 1 : 2]);
    return ref_apply(ref, "if", condition, ref_expand(ref, scope, args[1]),
                     ref_expand(ref, scope, args[2]));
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

static const ref_term *tuple(reference *ref, const ref_scope *scope, hc_exprs items)
{
    ref_term *term = ref_new_term(ref, (ref_term){.kind = REF_TUPLE});
    for (int index = 0; index < items.count; index++)
        HC_PUSH(&ref->scratch, term->parts, ref_expand(ref, scope, items.items[index]));
    return term;
}

const ref_term *ref_expand(reference *ref, const ref_scope *scope, const hc_expr *expr)
{
    const hc_expr **args = expr->args.items;
    switch (expr->kind) {
    case HC_EXPR_NUMBER: return ref_number(ref, expr->number, REF_CONSTANT, false);
    case HC_EXPR_NAME: return ref_look_up(ref, scope, expr->text);
    case HC_EXPR_TUPLE: return tuple(ref, scope, expr->args);
    case HC_EXPR_UNARY:
        return ref_apply(ref, expr->text, ref_expand(ref, scope, args[0]), NULL, NULL);
    case HC_EXPR_BINARY: return binary(ref, scope, expr->text, args);
    case HC_EXPR_IF: return conditional(ref, scope, args);
    case HC_EXPR_CALL: return call(ref, scope, expr);
    case HC_EXPR_SHIFT:
        return ref_shift(ref, ref_expand(ref, scope, args[0]), ref_expand(ref, scope, args[1]));
    default: ref_fail("not a number", expr->text);
    }
}
