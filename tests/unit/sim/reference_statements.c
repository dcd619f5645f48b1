// The reference interpreter's statements, and the fields and scalars that they change.
#include <math.h>
#include <string.h>

#include "base/box.h"
#include "reference_private.h"

// Variables

void ref_start_moment(reference *ref, const ref_state *states)
{
    ref_moment *moment = HC_NEW(&ref->scratch, ref_moment, 1);
    memcpy(moment->states, states, sizeof moment->states);
    ref->now = moment;
}

static ref_state state_of(const reference *ref, const ref_variable *variable)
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
    if (term->kind == REF_TUPLE) {
        ref_term *tuple = ref_new_tuple(ref);
        for (int k = 0; k < term->parts.count; k++)
            HC_PUSH(&ref->scratch, tuple->parts, ref_load(ref, term->parts.items[k]));
        return tuple;
    }
    if (term->kind != REF_VARIABLE) return term;
    ref_variable *variable = term->variable;
    const ref_state state = state_of(ref, variable);
    if (!variable->is_field) return ref_number(ref, state.number, REF_UNIFORM, variable->changing);
    return ref_new_term(ref, (ref_term){.kind = REF_READ,
                                        .level = REF_REAL,
                                        .changing = variable->changing,
                                        .of_sides = variable->at_faces,
                                        .variable = variable,
                                        .cells = state.cells,
                                        .moment = ref->now});
}

static const double *tabulate(reference *ref, const ref_variable *field, const ref_term *value)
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

static const ref_term *new_temporaries(reference *ref, const ref_term *value, const hc_stmt *stmt)
{
    if (value->kind == REF_TUPLE) {
        ref_term *tuple = ref_new_tuple(ref);
        for (int k = 0; k < value->parts.count; k++)
            HC_PUSH(&ref->scratch, tuple->parts, new_temporaries(ref, value->parts.items[k], stmt));
        return tuple;
    }
    ref_variable *variable = HC_NEW(&ref->scratch, ref_variable, 1);
    *variable = (ref_variable){.is_field = stmt->kind == HC_STMT_FIELD,
                               .is_temporary = true,
                               .changing = true,
                               .at_faces = stmt->where != NULL};
    return ref_new_term(ref, (ref_term){.kind = REF_VARIABLE, .variable = variable});
}

static const ref_scope *declare_temporary(reference *ref, const ref_scope *scope,
                                          const hc_stmt *stmt)
{
    const ref_term *value = ref_expand(ref, scope, stmt->value);
    const ref_term *variables = new_temporaries(ref, value, stmt);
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

// Sources

// The two samples around a point along one axis, and their weights: 0 beyond a wall.
typedef struct {
    int64_t index[2];
    double weight[2];
} bracket;

static bracket bracket_point(const reference *ref, int axis, const ref_term *point, double stagger)
{
    if (axis >= ref->dim) return (bracket){.weight = {1, 0}};
    const double position = ref_number_in(ref_component(point, axis));
    double s = (position - ref->origin[axis]) / ref->spacing[axis] - (0.5 + stagger);
    if (fabs(s - rint(s)) <= 1e-9) s = rint(s);
    const double fraction = s - floor(s);
    bracket around = {{(int64_t)floor(s), (int64_t)floor(s) + 1}, {1 - fraction, fraction}};
    for (int k = 0; k < 2; k++) {
        if (ref->periodic[axis]) around.index[k] = hc_wrap(around.index[k], ref->size[axis]);
        if (around.index[k] < 0 || around.index[k] >= ref->size[axis]) around.weight[k] = 0;
    }
    return around;
}

static const double *deposited(reference *ref, const ref_variable *field, const ref_term *point,
                               const ref_term *amount)
{
    if (ref->is_rehearsal) return NULL;
    double *cells = HC_NEW(&ref->scratch, double, reference_cells(ref));
    memcpy(cells, state_of(ref, field).cells, reference_cells(ref) * sizeof *cells);
    for (int corner = 0; corner < 8; corner++) {
        double weight = 1;
        int64_t cell = 0, stride = 1;
        for (int axis = 0; axis < 3; stride *= ref->size[axis++]) {
            const bracket around = bracket_point(ref, axis, point, field->stagger[axis]);
            weight *= around.weight[corner >> axis & 1];
            cell += stride * around.index[corner >> axis & 1];
        }
        if (weight == 0 || ref_is_pinned(ref, field, cell)) continue;
        const ref_term *share =
            ref_apply(ref, "*", ref_number(ref, weight, REF_UNIFORM, true), amount, NULL);
        cells[cell] = ref_round(ref, cells[cell] + ref_round(ref, ref_value_at(ref, share, cell)));
    }
    return cells;
}

static void deposit(reference *ref, const ref_term *target, const ref_term *point,
                    const ref_term *amount)
{
    for (int k = 0; k < target->parts.count; k++)
        deposit(ref, target->parts.items[k], point, ref_component(amount, k));
    if (target->kind == REF_VARIABLE)
        set_state(ref, target->variable,
                  (ref_state){.cells = deposited(ref, target->variable, point, amount)});
}

static void add_source(reference *ref, const ref_scope *scope, const hc_stmt *stmt)
{
    const ref_term *point = ref_expand(ref, scope, stmt->where);
    const ref_term *amount = ref_expand(ref, scope, stmt->value);
    if (*stmt->text == '-') amount = ref_apply(ref, "-", amount, NULL, NULL);
    deposit(ref, ref_pass(ref, scope, stmt->names.items[0]), point, amount);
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
