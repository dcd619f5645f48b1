// The reference interpreter's `field d like u`: the part of each of u's rules that is linear in u.
#include <string.h>

#include "reference_private.h"

static const ref_term *zero(reference *ref) { return ref_number(ref, 0, REF_CONSTANT, false); }

// Below, NULL stands for a part that is absent.

static const ref_term *linear_part(reference *ref, const ref_term *term, ref_moment *moment);

static const ref_term *with_operand(reference *ref, const ref_term *term, int which,
                                    const ref_term *operand)
{
    if (!operand) return NULL;
    ref_term *copy = ref_new_term(ref, *term);
    copy->parts.count = copy->parts.capacity = 0;
    for (int k = 0; k < term->parts.count; k++)
        HC_PUSH(&ref->scratch, copy->parts, k == which ? operand : term->parts.items[k]);
    return copy;
}

static const ref_term *of_operation(reference *ref, const ref_term *term, ref_moment *moment)
{
    const char *name = term->operation->name;
    const ref_term *const *whole = term->parts.items, *part[3] = {0};
    for (int k = 0; k < term->parts.count; k++) part[k] = linear_part(ref, whole[k], moment);
    if (!part[0] && !part[1] && !part[2]) return NULL;

    if (!strcmp(name, "+") || !strcmp(name, "-")) {
        if (term->parts.count == 1) return with_operand(ref, term, 0, part[0]);
        if (part[0] && part[1]) return ref_apply(ref, name, part[0], part[1], NULL);
        if (part[0]) return part[0];
        return *name == '+' ? part[1] : ref_apply(ref, "-", part[1], NULL, NULL);
    }
    if (!strcmp(name, "/") && !part[1]) return with_operand(ref, term, 0, part[0]);
    if (!strcmp(name, "if") && !part[0])
        return ref_apply(ref, "if", whole[0], part[1] ? part[1] : zero(ref),
                         part[2] ? part[2] : zero(ref));
    if ((strcmp(name, "*") != 0 && strcmp(name, "fma") != 0) || (part[0] && part[1]))
        ref_fail("not linear", name);
    if (!part[0] && !part[1]) return part[2];
    return ref_apply(ref, part[2] ? "fma" : "*", part[0] ? part[0] : whole[0],
                     part[1] ? part[1] : whole[1], part[2]);
}

static const ref_term *linear_part(reference *ref, const ref_term *term, ref_moment *moment)
{
    switch (term->kind) {
    case REF_APPLY: return of_operation(ref, term, moment);
    case REF_SHIFT:
        return with_operand(ref, term, 0, linear_part(ref, term->parts.items[0], moment));
    case REF_READ: {
        ref_variable *difference = moment->differences[term->variable->index];
        if (!difference || term->variable->is_temporary) return NULL;
        ref_term *read = ref_new_term(ref, *term);
        read->variable = difference;
        read->cells = moment->states[difference->index].cells;
        read->moment = moment;
        return read;
    }
    default: return NULL;
    }
}

const ref_term *ref_difference_rule(reference *ref, const ref_term *rule, ref_moment *moment)
{
    const ref_term *part = linear_part(ref, rule, moment);
    return part ? part : zero(ref);
}

static void enter(ref_moment *moment, const ref_term *variables)
{
    for (int k = 0; k < variables->parts.count; k++) enter(moment, variables->parts.items[k]);
    if (variables->kind != REF_VARIABLE) return;
    moment->differences[variables->variable->index] = variables->variable;
    moment->states[variables->variable->index] = variables->variable->state;
}

ref_moment *ref_moment_of_differences(reference *ref, const ref_term *variables)
{
    ref_moment *moment = HC_NEW(&ref->scratch, ref_moment, 1);
    moment->of_fields = ref->now;
    enter(moment, variables);
    return moment;
}
