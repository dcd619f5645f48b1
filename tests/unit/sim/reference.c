// The reference interpreter's outside: setting a model up, stepping it, and reading results.
#include "testing.h"

#include <math.h>
#include <stdlib.h>

#include "reference_private.h"

void ref_fail(const char *problem, const char *name)
{
    fail_msg("reference: %s: %s", problem, name);
    abort();
}

double ref_top_uniform(reference *ref, const hc_expr *expr, int component)
{
    return ref_number_in(ref_component(ref_expand(ref, &ref_top_level, expr), component));
}

static double present_dt(const reference *ref) { return ref->now->states[REF_DT].number; }

// Moves the fields out of the scratch arena, and empties it.
static void forget_terms(reference *ref)
{
    ref_moment last = *ref->now;
    for (int index = 0; index < ref->variable_count; index++)
        if (ref->variables[index].is_field && !ref->is_rehearsal)
            last.states[index].cells =
                memmove(ref->variables[index].kept, last.states[index].cells,
                        ref_items(ref, ref->variables[index].at_faces) * sizeof(double));
    hc_arena_free(&ref->scratch);
    ref_start_moment(ref, last.states);
}

// Stepping

static void move_time_on(reference *ref)
{
    if (present_dt(ref) != ref->pace.dt)
        ref->pace = (ref_pace){present_dt(ref), reference_time(ref), ref->n};
    ref->n++;
}

static bool should_stop(reference *ref)
{
    for (int index = 0; index < ref->syntax.statements.count; index++) {
        const hc_stmt *stmt = ref->syntax.statements.items[index];
        if (stmt->kind != HC_STMT_STOP) continue;
        const int64_t period = stmt->period ? ref_top_uniform(ref, stmt->period, 0) : 1;
        if (ref->n % period == 0 && ref_top_uniform(ref, stmt->value, 0) != 0) return true;
    }
    return false;
}

static void run_step(reference *ref)
{
    ref->readings.count = 0;
    ref->is_stepping = true;
    ref_take_record(ref, "t", ref_number(ref, reference_time(ref), REF_UNIFORM, true));
    for (int index = 0; index < ref->syntax.statements.count; index++)
        if (ref->syntax.statements.items[index]->kind == HC_STMT_PROBE)
            ref_run(ref, &ref_top_level, ref->syntax.statements.items[index]);
    ref_run_block(ref, &ref_top_level, ref->step);
    ref->is_stepping = false;
}

void reference_advance(reference *ref, int64_t steps, double until)
{
    for (; steps > 0 && !ref->stopped && !reference_has_reached(ref, until); steps--) {
        run_step(ref);
        move_time_on(ref);
        forget_terms(ref);
        ref->stopped = should_stop(ref);
    }
}

// Changes from outside

void reference_set(reference *ref, const char *param, double value)
{
    ref_term *number = HC_NEW(&ref->lasting, ref_term, 1);
    *number = (ref_term){.kind = REF_NUMBER, .level = REF_FIXED, .number = value};
    HC_PUSH(&ref->lasting, ref->settings, (ref_binding){param, number});
}

void reference_store(reference *ref, const char *field, const double *cells)
{
    const ref_variable *variable = ref_look_up(ref, &ref_top_level, field)->variable;
    double *stored = ref_state_of(ref, variable).cells;
    for (int64_t cell = 0; cell < reference_cells(ref); cell++)
        stored[cell] = ref_round(ref, cells[cell]);
}

// Setting up

static void declare_grid(reference *ref, const hc_stmt *grid)
{
    ref->dim = grid->value->args.count;
    for (int axis = 0; axis < ref->dim; axis++)
        ref->size[axis] = (int64_t)ref_top_uniform(ref, grid->value, axis);
    for (int axis = 0; grid->extent && axis < ref->dim; axis++)
        ref->spacing[axis] = ref_top_uniform(ref, grid->extent, axis) / (double)ref->size[axis];
    for (int axis = 0; grid->origin && axis < ref->dim; axis++)
        ref->origin[axis] = ref_top_uniform(ref, grid->origin, axis);
}

static bool covers(const reference *ref, const hc_stmt *boundary, int side)
{
    return side < 2 * ref->dim && (!boundary->sides || boundary->sides >> side & 1);
}

static void declare_setting(reference *ref, const hc_stmt *stmt)
{
    if (stmt->kind == HC_STMT_STEP) ref->step = stmt->body;
    if (stmt->kind == HC_STMT_PRECISION) ref->is_f32 = !strcmp(stmt->names.items[0]->text, "f32");
    for (int axis = 0; stmt->kind == HC_STMT_PERIODIC && axis < 3; axis++)
        ref->periodic[axis] |= covers(ref, stmt, 2 * axis);
}

static void attach_rule(reference *ref, const ref_term *subject, ref_rule rule)
{
    for (int k = 0; k < subject->parts.count; k++) {
        ref_rule inner = rule;
        if (inner.depth == REF_MAX_TUPLE_DEPTH) ref_fail("nested too deeply", "a tuple field");
        inner.path[inner.depth++] = k;
        attach_rule(ref, subject->parts.items[k], inner);
    }
    for (int side = 0; subject->kind == REF_VARIABLE && side < REF_SIDES; side++)
        if (ref_has_mesh(ref) ? ref_covers_label(ref, rule.stmt, side)
                              : covers(ref, rule.stmt, side) && !ref->periodic[side / 2])
            subject->variable->rules[side] = rule;
}

// A lasting variable for each component of `value`.
static const ref_term *new_variables(reference *ref, const ref_term *value,
                                     const ref_variable *like)
{
    ref_term *term = HC_NEW(&ref->lasting, ref_term, 1);
    term->kind = value->kind == REF_TUPLE ? REF_TUPLE : REF_VARIABLE;
    if (term->kind == REF_TUPLE) {
        for (int k = 0; k < value->parts.count; k++)
            HC_PUSH(&ref->lasting, term->parts, new_variables(ref, value->parts.items[k], like));
        return term;
    }
    if (ref->variable_count == REF_MAX_VARIABLES) ref_fail("too many", "fields and scalars");
    ref_variable *variable = term->variable = &ref->variables[ref->variable_count];
    variable->index = ref->variable_count++;
    variable->is_field = like->is_field;
    variable->at_faces = like->at_faces;
    memcpy(variable->stagger, like->stagger, sizeof variable->stagger);
    if (like->is_field && !ref->is_rehearsal)
        variable->kept = HC_NEW(&ref->lasting, double, ref_items(ref, like->at_faces));
    return term;
}

static void declare_variable(reference *ref, const hc_stmt *stmt)
{
    const char *name = stmt->names.items[0]->text;
    ref_variable *like = HC_NEW(&ref->scratch, ref_variable, 1);
    like->is_field = stmt->kind == HC_STMT_FIELD;
    like->at_faces = stmt->where && ref_has_mesh(ref);
    for (int axis = 0; stmt->where && !like->at_faces && axis < ref->dim; axis++)
        like->stagger[axis] = ref_top_uniform(ref, stmt->where, axis);
    const ref_term *value = ref_expand(ref, &(ref_scope){.stagger = like->stagger}, stmt->value);
    const ref_term *variables = new_variables(ref, value, like);
    HC_PUSH(&ref->lasting, ref->declared, (ref_binding){name, variables});
    for (int index = 0; index < ref->syntax.statements.count; index++) {
        const hc_stmt *rule = ref->syntax.statements.items[index];
        if (rule->kind == HC_STMT_RULE && !strcmp(rule->names.items[0]->text, name))
            attach_rule(ref, ref_pass(ref, &ref_top_level, rule->names.items[0]),
                        (ref_rule){.stmt = rule});
    }
    ref_store(ref, variables, value);
    if (ref->load && !strcmp(ref->load->field, name) && !ref->is_rehearsal)
        reference_store(ref, name, ref_open_array(ref, ref->load->path)->values);
}

static void run_top_level(reference *ref)
{
    ref->declared.count = ref->variable_count = 0;
    ref_start_moment(ref, (ref_state[REF_MAX_VARIABLES]){[REF_DT].number = 1});
    ref->dt = new_variables(ref, &(ref_term){.kind = REF_NUMBER}, &(ref_variable){0});
    for (int index = 0; index < ref->syntax.statements.count; index++) {
        const hc_stmt *stmt = ref->syntax.statements.items[index];
        if (stmt->kind == HC_STMT_FIELD || stmt->kind == HC_STMT_SCALAR)
            declare_variable(ref, stmt);
        else if (stmt->kind != HC_STMT_LET && stmt->kind != HC_STMT_MONITOR &&
                 stmt->kind != HC_STMT_PROBE)
            ref_run(ref, &ref_top_level, stmt);
    }
    ref->pace.dt = present_dt(ref);
    forget_terms(ref);
}

static hc_status parse(reference *ref, const char *text, hc_error *err)
{
    HC_CATCH(&ref->lasting, err);
    ref->syntax = hc_parse(&ref->lasting, hc_source_from_text(&ref->lasting, "model", text));
    return HC_OK;
}

reference *reference_create(const char *text) { return reference_create_loaded(text, NULL); }

reference *reference_create_loaded(const char *text, const hc_load *load)
{
    reference *ref = malloc(sizeof *ref);
    if (!ref) abort();
    *ref = (reference){.size = {1, 1, 1}, .spacing = {1, 1, 1}, .load = load};
    hc_error err;
    assert_ok(parse(ref, text, &err), err);
    const hc_stmts top = ref->syntax.statements;
    for (int index = 0; index < top.count; index++)
        if (top.items[index]->kind == HC_STMT_GRID)
            declare_grid(ref, top.items[index]);
        else if (top.items[index]->kind == HC_STMT_MESH && top.items[index]->extent)
            ref->dim = top.items[index]->extent->args.count;
    for (int index = 0; index < top.count; index++) declare_setting(ref, top.items[index]);
    for (int index = 0; index < top.count; index++)
        if (top.items[index]->kind == HC_STMT_MESH) ref_declare_mesh(ref, top.items[index]);

    ref->is_rehearsal = true;
    run_top_level(ref);
    run_step(ref);
    ref->is_rehearsal = false;
    run_top_level(ref);
    return ref;
}

void reference_destroy(reference *ref)
{
    if (!ref) return;
    hc_mesh_free(&ref->mesh);
    hc_arena_free(&ref->lasting);
    hc_arena_free(&ref->scratch);
    free(ref);
}

// Results

int64_t reference_step(const reference *ref) { return ref->n; }
bool reference_stopped(const reference *ref) { return ref->stopped; }
int64_t reference_cells(const reference *ref) { return ref->size[0] * ref->size[1] * ref->size[2]; }

double reference_time(const reference *ref)
{
    return ref->pace.t0 + (double)(ref->n - ref->pace.n0) * ref->pace.dt;
}

bool reference_has_reached(const reference *ref, double time)
{
    return reference_time(ref) >= time - 1e-9 * present_dt(ref);
}

int reference_monitor_count(const reference *ref)
{
    int count = ref->readings.count;
    for (int index = 0; index < ref->syntax.statements.count; index++)
        count += ref->syntax.statements.items[index]->kind == HC_STMT_MONITOR;
    return count;
}

static void flatten(reference *ref, const ref_term *term, ref_term *flat)
{
    if (term->kind != REF_TUPLE) HC_PUSH(&ref->scratch, flat->parts, term);
    for (int k = 0; term->kind == REF_TUPLE && k < term->parts.count; k++)
        flatten(ref, term->parts.items[k], flat);
}

static const ref_term *components_of(reference *ref, const char *name)
{
    ref_term *flat = ref_new_tuple(ref);
    ref->lacks_reading = false;
    flatten(ref, ref_look_up(ref, &ref_top_level, name), flat);
    return flat;
}

reference_values reference_array(reference *ref, const char *name)
{
    const ref_term *flat = components_of(ref, name);
    const int count = flat->parts.count;
    bool of_sides = false;
    for (int k = 0; k < count; k++) of_sides |= flat->parts.items[k]->of_sides;
    const int64_t items = ref_items(ref, of_sides);
    double *values = HC_NEW(&ref->scratch, double, items *count);
    for (int k = 0; k < count; k++) {
        const double *component = ref_values(ref, flat->parts.items[k], of_sides);
        for (int64_t item = 0; item < items; item++)
            values[item * count + k] = ref_round(ref, component[item]);
    }
    return (reference_values){values, count, !ref->lacks_reading, items};
}

static reference_values numbers_in(reference *ref, const ref_term *flat, bool is_known)
{
    double *values = HC_NEW(&ref->scratch, double, flat->parts.count);
    for (int k = 0; k < flat->parts.count; k++) values[k] = ref_number_in(flat->parts.items[k]);
    return (reference_values){values, flat->parts.count, is_known};
}

reference_values reference_uniform(reference *ref, const char *name)
{
    const ref_term *flat = components_of(ref, name);
    return numbers_in(ref, flat, !ref->lacks_reading);
}

reference_values reference_record(reference *ref, const char *probe, int64_t step)
{
    ref_term *flat = ref_new_tuple(ref);
    for (int index = 0; index < ref->records.count; index++) {
        const ref_record *record = &ref->records.items[index];
        if (record->step == step && !strcmp(record->probe, probe))
            flatten(ref, record->value, flat);
    }
    return numbers_in(ref, flat, flat->parts.count > 0);
}

reference_values reference_scalars(reference *ref)
{
    double *values = HC_NEW(&ref->scratch, double, ref->variable_count);
    int count = 0;
    for (int index = 0; index < ref->variable_count; index++)
        if (!ref->variables[index].is_field) values[count++] = ref->now->states[index].number;
    return (reference_values){values, count, true};
}
