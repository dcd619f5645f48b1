// The reference interpreter's statements: setting a model up, and stepping it.
#include "testing.h"

#include <math.h>
#include <stdlib.h>

#include "base/box.h"
#include "reference_private.h"

void ref_fail(const char *problem, const char *name)
{
    fail_msg("reference: %s: %s", problem, name);
    abort();
}

static const char *name_of(const hc_stmt *stmt) { return stmt->names.items[0]->text; }

static double uniform(reference *ref, const ref_scope *scope, const hc_expr *expr, int component)
{
    const ref_term *term = ref_component(ref_expand(ref, scope, expr), component);
    if (term->kind != REF_NUMBER) ref_fail("not a uniform number", expr->text);
    return term->number;
}

// Starts a moment in which the fields hold `cells`.
static void set_fields(reference *ref, const double *const *cells)
{
    ref_moment *moment = HC_NEW(&ref->scratch, ref_moment, 1);
    memcpy(moment->cells, cells, sizeof moment->cells);
    ref->now = moment;
    for (int field = 0; field < ref->field_count; field++)
        for (int side = 0; side < 4; side++) {
            const ref_scope scope = {.stagger = ref->fields[field].stagger};
            const hc_stmt *rule = ref->fields[field].rules[side];
            if (rule) moment->rule_values[field][side] = ref_expand(ref, &scope, rule->value);
        }
}

static void set_field(reference *ref, int field, const double *cells)
{
    ref_moment next = *ref->now;
    next.cells[field] = cells;
    set_fields(ref, next.cells);
}

// `term` at every cell, rounded; but not where `field`, if there is one, is pinned.
static double *tabulate(reference *ref, const ref_term *term, int field)
{
    double *cells = HC_NEW(&ref->scratch, double, reference_cells(ref));
    for (int64_t j = 0; j < ref->size[1]; j++)
        for (int64_t i = 0; i < ref->size[0]; i++)
            if (field < 0 || !ref_is_pinned(ref, field, i, j))
                cells[j * ref->size[0] + i] = ref_round(ref, ref_value_at(ref, term, i, j));
    return cells;
}

static void assign(reference *ref, const ref_scope *scope, const hc_stmt *stmt)
{
    const ref_term *given = ref_expand(ref, scope, stmt->value);
    const ref_term *values[REF_MAX_FIELDS];
    for (int index = 0; index < stmt->names.count; index++) {
        const ref_term *old = ref_look_up(ref, scope, stmt->names.items[index]->text);
        values[index] = ref_component(given, index);
        const hc_expr *written = stmt->value;
        if (written->kind == HC_EXPR_TUPLE) written = written->args.items[index];
        if (*stmt->text)
            values[index] = ref_add(ref, stmt->text, old, NULL, values[index], written);
    }
    for (int index = 0; index < stmt->names.count; index++) {
        const int field = ref_find_field(ref, stmt->names.items[index]->text);
        if (field < 0)
            ref->dt = values[index]->number;
        else
            set_field(ref, field, tabulate(ref, values[index], field));
    }
    set_fields(ref, ref->now->cells); // rules may use dt
}

// The two samples around a point along one axis, and their weights: 0 beyond a wall.
typedef struct {
    int64_t index[2];
    double weight[2];
} bracket;

static bracket bracket_point(const reference *ref, int axis, double point, double stagger)
{
    double s = (point - ref->origin[axis]) / ref->spacing[axis] - (0.5 + stagger);
    if (fabs(s - rint(s)) <= 1e-9) s = rint(s);
    const double fraction = s - floor(s);
    bracket around = {{(int64_t)floor(s), (int64_t)floor(s) + 1}, {1 - fraction, fraction}};
    for (int k = 0; k < 2; k++) {
        if (ref->periodic[axis]) around.index[k] = hc_wrap(around.index[k], ref->size[axis]);
        if (around.index[k] < 0 || around.index[k] >= ref->size[axis]) around.weight[k] = 0;
    }
    return around;
}

static void add_source(reference *ref, const ref_scope *scope, const hc_stmt *stmt)
{
    const int field = ref_find_field(ref, name_of(stmt));
    bracket around[2] = {[1] = {.weight = {1, 0}}};
    for (int axis = 0; axis < ref->dim; axis++)
        around[axis] = bracket_point(ref, axis, uniform(ref, scope, stmt->where, axis),
                                     ref->fields[field].stagger[axis]);
    const ref_term *amount = ref_expand(ref, scope, stmt->value);
    if (*stmt->text == '-') amount = ref_apply(ref, "-", amount, NULL, NULL);

    double *cells = HC_NEW(&ref->scratch, double, reference_cells(ref));
    memcpy(cells, ref->now->cells[field], reference_cells(ref) * sizeof *cells);
    for (int corner = 0; corner < 4; corner++) {
        const int64_t i = around[0].index[corner % 2], j = around[1].index[corner / 2];
        const double weight = around[0].weight[corner % 2] * around[1].weight[corner / 2];
        if (weight == 0 || ref_is_pinned(ref, field, i, j)) continue;
        const ref_term *share =
            ref_apply(ref, "*", ref_number(ref, weight, REF_UNIFORM, true), amount, NULL);
        double *cell = &cells[j * ref->size[0] + i];
        *cell = ref_round(ref, *cell + ref_round(ref, ref_value_at(ref, share, i, j)));
    }
    set_field(ref, field, cells);
}

// Moves the fields out of the scratch arena, and empties it.
static void forget_terms(reference *ref)
{
    const double *cells[REF_MAX_FIELDS] = {0};
    for (int field = 0; field < ref->field_count; field++)
        cells[field] = memmove(ref->fields[field].kept, ref->now->cells[field],
                               reference_cells(ref) * sizeof(double));
    hc_arena_free(&ref->scratch);
    set_fields(ref, cells);
}

static void take_step(reference *ref)
{
    const ref_scope *scope = &ref_top_level;
    ref->readings.count = 0;
    for (int index = 0; index < ref->step.count; index++) {
        const hc_stmt *stmt = ref->step.items[index];
        if (stmt->kind == HC_STMT_LET) scope = ref_bind_let(ref, scope, stmt);
        if (stmt->kind == HC_STMT_ASSIGN) assign(ref, scope, stmt);
        if (stmt->kind == HC_STMT_SOURCE) add_source(ref, scope, stmt);
        if (stmt->kind == HC_STMT_MONITOR) {
            const ref_reading reading = {name_of(stmt), uniform(ref, scope, stmt->value, 0)};
            HC_PUSH(&ref->lasting, ref->readings, reading);
        }
    }
    ref->n++;
    forget_terms(ref);
}

static bool should_stop(reference *ref)
{
    for (int index = 0; index < ref->syntax.statements.count; index++) {
        const hc_stmt *stmt = ref->syntax.statements.items[index];
        if (stmt->kind != HC_STMT_STOP) continue;
        const int64_t period = stmt->period ? uniform(ref, &ref_top_level, stmt->period, 0) : 1;
        if (ref->n % period == 0 && uniform(ref, &ref_top_level, stmt->value, 0) != 0) return true;
    }
    return false;
}

void reference_advance(reference *ref, int64_t steps)
{
    for (; steps > 0 && !ref->stopped; steps--) {
        take_step(ref);
        ref->stopped = should_stop(ref);
    }
}

// Setting up

static void declare_grid(reference *ref, const hc_stmt *grid)
{
    const ref_scope *top = &ref_top_level;
    ref->dim = grid->value->args.count;
    for (int axis = 0; axis < ref->dim; axis++)
        ref->size[axis] = (int64_t)uniform(ref, top, grid->value, axis);
    for (int axis = 0; grid->extent && axis < ref->dim; axis++)
        ref->spacing[axis] = uniform(ref, top, grid->extent, axis) / (double)ref->size[axis];
    for (int axis = 0; grid->origin && axis < ref->dim; axis++)
        ref->origin[axis] = uniform(ref, top, grid->origin, axis);
}

static bool covers(const reference *ref, const hc_stmt *boundary, int side)
{
    return side < 2 * ref->dim && (!boundary->sides || boundary->sides >> side & 1);
}

static void declare_field(reference *ref, const hc_stmt *stmt)
{
    if (ref->field_count == REF_MAX_FIELDS) ref_fail("too many fields", name_of(stmt));
    ref_field *field = &ref->fields[ref->field_count++];
    field->definition = stmt;
    field->kept = HC_NEW(&ref->lasting, double, reference_cells(ref));
    for (int axis = 0; stmt->where && axis < ref->dim; axis++)
        field->stagger[axis] = uniform(ref, &ref_top_level, stmt->where, axis);
}

static void declare_step(reference *ref, const hc_stmt *step)
{
    ref->step = step->body;
    for (int index = 0; index < step->body.count; index++) {
        const hc_stmt *stmt = step->body.items[index];
        if (stmt->kind != HC_STMT_ASSIGN && stmt->kind != HC_STMT_SOURCE) continue;
        for (int k = 0; k < stmt->names.count; k++)
            ref->fields[ref_find_field(ref, stmt->names.items[k]->text)].assigned = true;
    }
}

static void declare_precision(reference *ref, const hc_stmt *stmt)
{
    ref->is_f32 = !strcmp(name_of(stmt), "f32");
}

static void declare_periodic(reference *ref, const hc_stmt *stmt)
{
    for (int axis = 0; axis < 2; axis++) ref->periodic[axis] |= covers(ref, stmt, 2 * axis);
}

static void declare_rule(reference *ref, const hc_stmt *stmt)
{
    for (int side = 0; side < 4; side++)
        if (covers(ref, stmt, side) && !ref->periodic[side / 2])
            ref->fields[ref_find_field(ref, name_of(stmt))].rules[side] = stmt;
}

static void for_each(reference *ref, hc_stmt_kind kind, void (*act)(reference *, const hc_stmt *))
{
    for (int index = 0; index < ref->syntax.statements.count; index++)
        if (ref->syntax.statements.items[index]->kind == kind)
            act(ref, ref->syntax.statements.items[index]);
}

static void initialise(reference *ref, const hc_stmt *stmt)
{
    if (stmt->kind == HC_STMT_ASSIGN) assign(ref, &ref_top_level, stmt);
    if (stmt->kind == HC_STMT_REQUIRE && uniform(ref, &ref_top_level, stmt->value, 0) == 0)
        ref_fail("a requirement is not met", "require");
    if (stmt->kind == HC_STMT_FIELD) {
        const int field = ref_find_field(ref, name_of(stmt));
        const ref_scope scope = {.stagger = ref->fields[field].stagger};
        set_field(ref, field, tabulate(ref, ref_expand(ref, &scope, stmt->value), field));
    }
}

static hc_status parse(reference *ref, const char *text, hc_error *err)
{
    HC_CATCH(&ref->lasting, err);
    ref->syntax = hc_parse(&ref->lasting, hc_source_from_text(&ref->lasting, "model", text));
    return HC_OK;
}

reference *reference_create(const char *text)
{
    reference *ref = malloc(sizeof *ref);
    if (!ref) abort();
    *ref = (reference){.size = {1, 1}, .spacing = {1, 1}, .dt = 1};
    hc_error err;
    assert_ok(parse(ref, text, &err), err);
    for_each(ref, HC_STMT_GRID, declare_grid);
    for_each(ref, HC_STMT_PRECISION, declare_precision);
    for_each(ref, HC_STMT_PERIODIC, declare_periodic);
    for_each(ref, HC_STMT_FIELD, declare_field);
    for_each(ref, HC_STMT_RULE, declare_rule);
    for_each(ref, HC_STMT_STEP, declare_step);
    set_fields(ref, (const double *[REF_MAX_FIELDS]){0});
    for (int index = 0; index < ref->syntax.statements.count; index++)
        initialise(ref, ref->syntax.statements.items[index]);
    return ref;
}

void reference_destroy(reference *ref)
{
    if (!ref) return;
    hc_arena_free(&ref->lasting);
    hc_arena_free(&ref->scratch);
    free(ref);
}

// Results

int64_t reference_step(const reference *ref) { return ref->n; }
double reference_time(const reference *ref) { return (double)ref->n * ref->dt; }
bool reference_stopped(const reference *ref) { return ref->stopped; }
int64_t reference_cells(const reference *ref) { return ref->size[0] * ref->size[1]; }

static int count_monitors(hc_stmts statements)
{
    int count = 0;
    for (int index = 0; index < statements.count; index++)
        count += statements.items[index]->kind == HC_STMT_MONITOR;
    return count;
}

int reference_monitor_count(const reference *ref)
{
    return count_monitors(ref->step) + count_monitors(ref->syntax.statements);
}

const double *reference_array(reference *ref, const char *name)
{
    return tabulate(ref, ref_look_up(ref, &ref_top_level, name), -1);
}

bool reference_monitor(reference *ref, const char *name, double *value)
{
    ref->lacks_reading = false;
    *value = ref_value_at(ref, ref_look_up(ref, &ref_top_level, name), 0, 0);
    return !ref->lacks_reading;
}
