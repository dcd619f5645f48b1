// The reference interpreter's statements, and the fields and scalars that they change.
#include <string.h>

#include "reference_private.h"

// Variables

void ref_start_moment(reference *ref, const ref_state *states)
{
    ref_moment *moment = HC_NEW(&ref->scratch, ref_moment, 1);
    memcpy(moment->states, states, sizeof moment->states);
    ref->now = moment;
}

ref_state ref_state_of(const reference *ref, const ref_variable *variable)
{
    return variable->is_temporary ? variable->state : ref->now->states[variable->index];
}

static void set_state(reference *ref, ref_variable *variable, ref_state state)
{
    variable->changing |= ref->is_stepping;
    if (variable->is_temporary) {
        variable->state = state;
        return;
    }
    ref_start_moment(ref, ref->now->states);
    ref->now->states[variable->index] = state;
}

const ref_term *ref_load(reference *ref, const ref_term *term)
{
    if (term->kind == REF_TUPLE && !term->array) {
        ref_term *tuple = ref_new_tuple(ref);
        for (int k = 0; k < term->parts.count; k++)
            HC_PUSH(&ref->scratch, tuple->parts, ref_load(ref, term->parts.items[k]));
        return tuple;
    }
    if (term->kind != REF_VARIABLE) return term;
    ref_variable *variable = term->variable;
    const ref_state state = ref_state_of(ref, variable);
    if (!variable->is_field) return ref_number(ref, state.number, REF_UNIFORM, variable->changing);
    ref_moment *moment =
        variable->family ? ref_moment_of_differences(ref, variable->family) : ref->now;
    return ref_new_term(ref, (ref_term){.kind = REF_READ,
                                        .level = REF_REAL,
                                        .changing = variable->changing,
                                        .of_sides = variable->at_faces,
                                        .variable = variable,
                                        .cells = state.cells,
                                        .moment = moment});
}

static double *tabulate(reference *ref, const ref_variable *field, const ref_term *value)
{
    if (ref->is_rehearsal) return NULL;
    if (ref_has_mesh(ref)) {
        double *values = ref_values(ref, value, field->at_faces);
        for (int64_t k = 0; k < ref_items(ref, field->at_faces); k++)
            values[k] = ref_round(ref, values[k]);
        return values;
    }
    double *cells = HC_NEW(&ref->scratch, double, reference_cells(ref));
    for (int64_t cell = 0; cell < reference_cells(ref); cell++)
        if (!ref_is_pinned(ref, field, cell))
            cells[cell] = ref_round(ref, ref_value_at(ref, value, cell));
    return cells;
}

void ref_store(reference *ref, const ref_term *target, const ref_term *value)
{
    if (target->kind == REF_TUPLE)
        for (int k = 0; k < target->parts.count; k++)
            ref_store(ref, target->parts.items[k], ref_component(value, k));
    else if (target->kind != REF_VARIABLE)
        ref_fail("not a field or scalar", "a target");
    else if (target->variable->is_field)
        set_state(ref, target->variable,
                  (ref_state){.cells = tabulate(ref, target->variable, value)});
    else
        set_state(ref, target->variable, (ref_state){.number = ref_number_in(value)});
}

// One for each component of `shape`, which holds variables if they are to be like those.
static void make_temporaries(reference *ref, ref_term *made, const ref_term *shape,
                             const hc_stmt *stmt, const ref_term *family)
{
    made->kind = shape->kind == REF_TUPLE ? REF_TUPLE : REF_VARIABLE;
    for (int k = 0; made->kind == REF_TUPLE && k < shape->parts.count; k++) {
        ref_term *part = ref_new_tuple(ref);
        make_temporaries(ref, part, shape->parts.items[k], stmt, family);
        HC_PUSH(&ref->scratch, made->parts, part);
    }
    if (made->kind == REF_TUPLE) return;
    ref_variable *variable = made->variable = HC_NEW(&ref->scratch, ref_variable, 1);
    *variable = family ? *shape->variable
                       : (ref_variable){.is_field = stmt->kind == HC_STMT_FIELD,
                                        .at_faces = stmt->where != NULL};
    variable->is_temporary = variable->changing = true;
    variable->family = family;
}

static const ref_scope *declare_temporary(reference *ref, const ref_scope *scope,
                                          const hc_stmt *stmt)
{
    const ref_term *like = stmt->like ? ref_pass(ref, scope, stmt->like) : NULL;
    const ref_term *value = ref_expand(ref, scope, stmt->value);
    ref_term *variables = ref_new_tuple(ref);
    make_temporaries(ref, variables, like ? like : value, stmt, like ? variables : NULL);
    ref_store(ref, variables, value);
    return ref_bind(ref, scope, stmt->names.items, 1, variables);
}

static void assign(reference *ref, const ref_scope *scope, const hc_stmt *stmt)
{
    const ref_term *given = ref_expand(ref, scope, stmt->value);
    const bool has_several = stmt->names.count > 1;
    ref_term *targets = ref_new_tuple(ref), *values = ref_new_tuple(ref);
    for (int index = 0; index < stmt->names.count; index++) {
        const ref_term *target = ref_pass(ref, scope, stmt->names.items[index]);
        const ref_term *value = has_several ? ref_component(given, index) : given;
        const hc_expr *written = stmt->value;
        if (has_several && written->kind == HC_EXPR_TUPLE) written = written->args.items[index];
        if (*stmt->text)
            value = ref_add(ref, stmt->text, ref_load(ref, target), NULL, value, written);
        HC_PUSH(&ref->scratch, targets->parts, target);
        HC_PUSH(&ref->scratch, values->parts, value);
    }
    ref_store(ref, targets, values);
}

static void add_source(reference *ref, const ref_scope *scope, const hc_stmt *stmt)
{
    const ref_term *point = ref_expand(ref, scope, stmt->where);
    const ref_term *amount = ref_expand(ref, scope, stmt->value);
    if (*stmt->text == '-') amount = ref_apply(ref, "-", amount, NULL, NULL);
    ref_add_source(ref, ref_pass(ref, scope, stmt->names.items[0]), point, amount);
}

// Control

static double uniform(reference *ref, const ref_scope *scope, const hc_expr *expr)
{
    return ref_number_in(ref_expand(ref, scope, expr));
}

static void for_each(reference *ref, const ref_scope *scope, const hc_stmt *stmt)
{
    const ref_term *items = ref_pass(ref, scope, stmt->value);
    for (int k = 0; k < items->parts.count; k++)
        ref_run_block(
            ref, ref_bind(ref, scope, stmt->names.items, stmt->names.count, items->parts.items[k]),
            stmt->body);
}

static void repeat(reference *ref, const ref_scope *scope, const hc_stmt *stmt)
{
    const double limit = uniform(ref, scope, stmt->limit);
    for (int rounds = 0;; rounds++) {
        const bool is_done = uniform(ref, scope, stmt->value) != 0;
        if (ref->is_rehearsal ? rounds == 1 : is_done) return;
        if (!ref->is_rehearsal && rounds == limit) ref_fail("too many rounds", "repeat");
        ref_run_block(ref, scope, stmt->body);
    }
}

// A copy of numbers that outlives the scratch arena.
static const ref_term *preserved(reference *ref, const ref_term *term)
{
    ref_term *copy = HC_NEW(&ref->lasting, ref_term, 1);
    *copy = (ref_term){term->kind, term->level, term->changing, term->number};
    for (int k = 0; k < term->parts.count; k++)
        HC_PUSH(&ref->lasting, copy->parts, preserved(ref, term->parts.items[k]));
    return copy;
}

static void take_reading(reference *ref, const ref_scope *scope, const hc_stmt *stmt)
{
    const ref_term *value = preserved(ref, ref_expand(ref, scope, stmt->value));
    HC_PUSH(&ref->lasting, ref->readings, (ref_binding){stmt->names.items[0]->text, value});
}

void ref_take_record(reference *ref, const char *probe, const ref_term *value)
{
    if (ref->is_rehearsal) return;
    HC_PUSH(&ref->lasting, ref->records, (ref_record){probe, ref->n, preserved(ref, value)});
}

const ref_scope *ref_run(reference *ref, const ref_scope *scope, const hc_stmt *stmt)
{
    switch (stmt->kind) {
    case HC_STMT_LET:
        return ref_bind(ref, scope, stmt->names.items, stmt->names.count,
                        ref_expand(ref, scope, stmt->value));
    case HC_STMT_FIELD:
    case HC_STMT_SCALAR: return declare_temporary(ref, scope, stmt);
    case HC_STMT_ASSIGN: assign(ref, scope, stmt); break;
    case HC_STMT_SOURCE: add_source(ref, scope, stmt); break;
    case HC_STMT_CALL: ref_expand(ref, scope, stmt->value); break;
    case HC_STMT_FOR: for_each(ref, scope, stmt); break;
    case HC_STMT_REPEAT: repeat(ref, scope, stmt); break;
    case HC_STMT_MONITOR: take_reading(ref, scope, stmt); break;
    case HC_STMT_PROBE:
        ref_take_record(ref, stmt->names.items[0]->text, ref_expand(ref, scope, stmt->value));
        break;
    case HC_STMT_IF:
        ref_run_block(ref, scope,
                      uniform(ref, scope, stmt->value) != 0 ? stmt->body : stmt->otherwise);
        break;
    case HC_STMT_REQUIRE:
        if (uniform(ref, scope, stmt->value) == 0 && !ref->is_rehearsal)
            ref_fail("a requirement is not met", "require");
        break;
    default: break;
    }
    return scope;
}

const ref_scope *ref_run_block(reference *ref, const ref_scope *scope, hc_stmts block)
{
    for (int index = 0; index < block.count; index++)
        scope = ref_run(ref, scope, block.items[index]);
    return scope;
}
