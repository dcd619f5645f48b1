// Building terms: their types, and which operations each operator stands for.
#include <math.h>
#include <string.h>

#include "base/total.h"
#include "reference_private.h"

ref_term *ref_new_term(reference *ref, ref_term term)
{
    ref_term *copy = HC_NEW(&ref->scratch, ref_term, 1);
    *copy = term;
    return copy;
}

const ref_term *ref_number(reference *ref, double number, ref_level level, bool changing)
{
    return ref_new_term(
        ref,
        (ref_term){.kind = REF_NUMBER, .number = number, .level = level, .changing = changing});
}

ref_term *ref_new_tuple(reference *ref) { return ref_new_term(ref, (ref_term){.kind = REF_TUPLE}); }

double ref_number_in(const ref_term *term)
{
    if (term->kind != REF_NUMBER) ref_fail("not a uniform number", "a term");
    return term->number;
}

const ref_term *ref_component(const ref_term *term, int index)
{
    if (!term || term->kind != REF_TUPLE) return term;
    if (index >= term->parts.count) ref_fail("too few components", "a tuple");
    return term->parts.items[index];
}

// The length of the first tuple among these, or -1.
static int components(const ref_term *a, const ref_term *b, const ref_term *c)
{
    const ref_term *terms[] = {a, b, c};
    for (int index = 0; index < 3; index++)
        if (terms[index] && terms[index]->kind == REF_TUPLE) return terms[index]->parts.count;
    return -1;
}

// One operation, exactly as named.
static const ref_term *operate(reference *ref, const char *name, const ref_term *a,
                               const ref_term *b, const ref_term *c)
{
    const ref_term *operands[] = {a, b, c};
    ref_term *term = ref_new_term(ref, (ref_term){.kind = REF_APPLY});
    for (int index = 0; index < 3 && operands[index]; index++) {
        HC_PUSH(&ref->scratch, term->parts, operands[index]);
        if (operands[index]->level > term->level) term->level = operands[index]->level;
        term->changing |= operands[index]->changing;
        term->of_sides |= operands[index]->of_sides;
    }
    term->operation = ref_find_operation(name, term->parts.count);
    if (!term->operation) ref_fail("unknown function", name);
    if (term->level > REF_UNIFORM) return term;
    return ref_number(ref, ref_value_at(ref, term, 0), term->level, term->changing);
}

static const ref_term *reciprocal(reference *ref, const ref_term *term)
{
    return operate(ref, "/", ref_number(ref, 1, REF_CONSTANT, false), term, NULL);
}

static const ref_term *quotient(reference *ref, const ref_term *a, const ref_term *b)
{
    const bool is_real = a->level == REF_REAL || b->level == REF_REAL;
    if (is_real && a->level >= REF_PER_CELL && a->changing &&
        (b->level <= REF_UNIFORM || !b->changing))
        return operate(ref, "*", a, reciprocal(ref, b), NULL);
    return operate(ref, "/", a, b, NULL);
}

static const ref_term *whole_power(reference *ref, const ref_term *base, int exponent)
{
    if (exponent == 0) {
        const ref_term *one = ref_number(ref, 1, REF_CONSTANT, false);
        return base->of_sides ? ref_across(ref, one) : one;
    }
    if (exponent < 0) return reciprocal(ref, whole_power(ref, base, -exponent));
    if (exponent == 1) return base;
    const ref_term *root = whole_power(ref, base, exponent / 2);
    const ref_term *square = operate(ref, "*", root, root, NULL);
    return exponent % 2 ? operate(ref, "*", square, base, NULL) : square;
}

static const ref_term *power(reference *ref, const ref_term *base, const ref_term *exponent)
{
    const double k = exponent->number;
    if (exponent->level == REF_CONSTANT && k == floor(k) && fabs(k) <= 64)
        return whole_power(ref, base, (int)k);
    return operate(ref, "pow", base, exponent, NULL);
}

const ref_term *ref_apply(reference *ref, const char *name, const ref_term *a, const ref_term *b,
                          const ref_term *c)
{
    if (components(a, b, c) >= 0) {
        ref_term *tuple = ref_new_tuple(ref);
        for (int k = 0; k < components(a, b, c); k++)
            HC_PUSH(&ref->scratch, tuple->parts,
                    ref_apply(ref, name, ref_component(a, k), ref_component(b, k),
                              ref_component(c, k)));
        return tuple;
    }
    if (b && !strcmp(name, "/")) return quotient(ref, a, b);
    if (b && !strcmp(name, "^")) return power(ref, a, b);
    if (!strcmp(name, "if") && a->level <= REF_FIXED) return a->number != 0 ? b : c;
    return operate(ref, strcmp(name, "%") != 0 ? name : "mod", a, b, c);
}

// If `term` is to be fused into a sum, gives its two factors, with its sign in the first.
static bool is_fused(reference *ref, const ref_term *term, const hc_expr *written,
                     const ref_term *factors[2])
{
    if (!written || term->level != REF_REAL || !term->changing) return false;
    if (written->kind == HC_EXPR_UNARY && !strcmp(written->text, "-")) {
        if (!is_fused(ref, term->parts.items[0], written->args.items[0], factors)) return false;
        factors[0] = operate(ref, "-", factors[0], NULL, NULL);
        return true;
    }
    if (written->kind != HC_EXPR_BINARY) return false;
    const hc_expr *right = written->args.items[1];
    const bool is_square =
        !strcmp(written->text, "^") && right->kind == HC_EXPR_NUMBER && right->number == 2;
    if (!is_square && strcmp(written->text, "*") != 0 && strcmp(written->text, "/") != 0)
        return false;
    factors[0] = term->parts.items[0];
    factors[1] = term->parts.items[1];
    return !strcmp(term->operation->name, "*");
}

const ref_term *ref_add(reference *ref, const char *sign, const ref_term *a,
                        const hc_expr *a_written, const ref_term *b, const hc_expr *b_written)
{
    if (components(a, b, NULL) >= 0) {
        ref_term *tuple = ref_new_tuple(ref);
        for (int k = 0; k < components(a, b, NULL); k++)
            HC_PUSH(
                &ref->scratch, tuple->parts,
                ref_add(ref, sign, ref_component(a, k), a_written, ref_component(b, k), b_written));
        return tuple;
    }
    const bool subtracts = *sign == '-';
    const ref_term *factors[2];
    if (is_fused(ref, b, b_written, factors)) {
        const ref_term *first = subtracts ? operate(ref, "-", factors[0], NULL, NULL) : factors[0];
        return operate(ref, "fma", first, factors[1], a);
    }
    if (is_fused(ref, a, a_written, factors)) {
        const ref_term *addend = subtracts ? operate(ref, "-", b, NULL, NULL) : b;
        return operate(ref, "fma", factors[0], factors[1], addend);
    }
    return operate(ref, sign, a, b, NULL);
}

const ref_term *ref_shift(reference *ref, const ref_term *term, const ref_term *offset)
{
    if (term->kind == REF_TUPLE) {
        ref_term *tuple = ref_new_tuple(ref);
        for (int k = 0; k < term->parts.count; k++)
            HC_PUSH(&ref->scratch, tuple->parts, ref_shift(ref, term->parts.items[k], offset));
        return tuple;
    }
    if (term->level <= REF_UNIFORM) return term;
    ref_term *shifted = ref_new_term(
        ref, (ref_term){.kind = REF_SHIFT, .level = term->level, .changing = term->changing});
    HC_PUSH(&ref->scratch, shifted->parts, term);
    for (int axis = 0; axis < ref->dim; axis++)
        shifted->offset[axis] = (int64_t)ref_component(offset, axis)->number;
    return shifted;
}

static double sum(reference *ref, const ref_term *term)
{
    const double *values = ref_values(ref, term, term->of_sides);
    hc_total total = {0};
    hc_sum all = hc_sum_empty();
    for (int64_t k = 0; k < ref_items(ref, term->of_sides); k++) {
        hc_sum_add(&all, values[k]);
        if ((k + 1) % ref->size[0]) continue;
        hc_sum_flush(&all, &total);
        all = hc_sum_empty();
    }
    hc_sum_flush(&all, &total);
    return hc_total_sum(&total);
}

static double mean(reference *ref, const ref_term *term)
{
    if (!ref_has_mesh(ref)) return sum(ref, term) / (double)reference_cells(ref);
    return sum(ref, operate(ref, "*", ref_mesh_name(ref, "volume"), term, NULL)) / ref->volume;
}

static double extreme(reference *ref, const ref_term *term, bool is_max)
{
    const double *values = ref_values(ref, term, term->of_sides);
    double best = is_max ? -INFINITY : INFINITY;
    for (int64_t k = 0; k < ref_items(ref, term->of_sides); k++)
        best = is_max ? hc_max_f64(best, values[k]) : hc_min_f64(best, values[k]);
    return best;
}

const ref_term *ref_reduce(reference *ref, const char *name, const ref_term *term)
{
    if (term->kind == REF_TUPLE) {
        ref_term *tuple = ref_new_tuple(ref);
        for (int k = 0; k < term->parts.count; k++)
            HC_PUSH(&ref->scratch, tuple->parts, ref_reduce(ref, name, term->parts.items[k]));
        return tuple;
    }
    if (ref->is_rehearsal) return ref_number(ref, 1, REF_UNIFORM, term->changing);
    const double result = !strcmp(name, "sum")    ? sum(ref, term)
                          : !strcmp(name, "mean") ? mean(ref, term)
                          : !strcmp(name, "rms")  ? sqrt(mean(ref, whole_power(ref, term, 2)))
                                                  : extreme(ref, term, !strcmp(name, "max"));
    return ref_number(ref, result, REF_UNIFORM, term->changing);
}
