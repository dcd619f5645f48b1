// Random statements, put together into valid models.
//
// Fields are u0 to u3, and a field's initial value and rules read only earlier ones, so nothing is
// cyclic. Whatever is assigned to a field is bounded, or a damped linear stencil.
#include "testing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "random_model_private.h"
#include "reference.h"

static const char helpers[] = "param whole = 3\n"
                              "fn times(a, b) = a * b\n"
                              "fn soften(a) = a / (1 + abs(a))\n"
                              "fn twice(f, a) = f(f(a))\n"
                              "fn mix(a, b) {\n"
                              "  let a, sum = a - b, a + b\n"
                              "  return a * 0.3, sum\n"
                              "}\n";

// What the statements written so far have settled.
typedef struct {
    generator g;
    const char *origin[2];
    bool periodic[2], staggered[MAX_RANDOM_FIELDS][2];
    int fields, first_changing, lets, monitors;
    int reach; // of one statement
} builder;

#define put(b, ...) hc_text_add(&(b)->g.text, __VA_ARGS__)

static int pick(builder *b, int least, int most) { return generator_pick(&b->g, least, most); }
static bool one_in(builder *b, int count) { return generator_one_in(&b->g, count); }

static footprint fill(builder *b, const char *pattern, unsigned uses, int reach, int depth)
{
    b->g.used = (footprint){0};
    generator_write(&b->g, pattern, (footprint){uses, reach}, depth);
    return b->g.used;
}

static random_name named(const char *prefix, int number, footprint needs)
{
    random_name name = {.needs = needs};
    snprintf(name.text, sizeof name.text, "%s%d", prefix, number);
    return name;
}

static void define(builder *b, random_name name) { b->g.names[b->g.name_count++] = name; }

static void choose_size(builder *b)
{
    // From a few cells, thinner than a stencil, to sizes at which some tiles touch no wall.
    static const int ranges[][4] = {{1, 4, 1, 4},        {1, 3, 5, 40},      {5, 70, 1, 3},
                                    {5, 20, 5, 20},      {8, 40, 8, 40},     {20, 90, 10, 50},
                                    {130, 400, 50, 110}, {600, 1300, 20, 36}};
    random_model *model = &b->g.model;
    const int *range = ranges[pick(b, 0, 7)];
    model->dim = one_in(b, 5) ? 1 : 2;
    model->size[0] = pick(b, range[0], range[1]);
    model->size[1] = pick(b, range[2], range[3]);
    const int64_t cells = model->size[0] * model->size[1];
    model->steps = cells > 5000 ? pick(b, 9, 14) : pick(b, 10, 40);
    if (model->dim == 1) {
        model->size[0] = cells;
        model->size[1] = 1;
    }
}

static void write_grid(builder *b)
{
    const random_model *model = &b->g.model;
    const bool has_extent = !one_in(b, 5), has_origin = one_in(b, 2);
    for (int axis = 0; axis < model->dim; axis++)
        put(b, "%s%d", axis ? ", " : "grid ", (int)model->size[axis]);
    for (int axis = 0; has_extent && axis < model->dim; axis++) {
        put(b, axis ? ", " : " over ");
        fill(b, ONE_OF(&b->g, "1", "1 + p0", axis ? "$n * ny" : "$n * nx"), 0, 0, 0);
    }
    for (int axis = 0; axis < model->dim; axis++) {
        b->origin[axis] =
            has_origin ? ONE_OF(&b->g, "-0.7", "p1", axis ? "-dy / 2" : "-dx / 2") : "0";
        if (has_origin) put(b, "%s%s", axis ? ", " : " from ", b->origin[axis]);
    }
    put(b, "\n%s", ONE_OF(&b->g, "precision f32\n", "precision f32\n", "precision f64\n", ""));
    for (int axis = 0; axis < model->dim; axis++) b->periodic[axis] = one_in(b, 3);
    if (b->periodic[0] && b->periodic[model->dim - 1])
        put(b, "boundary periodic\n");
    else if (b->periodic[0] || b->periodic[1])
        put(b, "boundary %c: periodic\n", b->periodic[0] ? 'x' : 'y');
}

static void write_function(builder *b)
{
    generator *g = &b->g;
    const int outer_names = g->name_count;
    put(b, "fn f%d(a0, a1) ", g->function_count);
    define(b, named("a", 0, (footprint){0}));
    define(b, named("a", 1, (footprint){0}));
    const char *body = ONE_OF(g, "= a0 * $v + a1\n", "{ let a1 = a1 - $v; return a0 + a1 * $f }\n");
    const footprint needs = fill(b, body, USES_PLACE | USES_TIME, 0, 0);
    g->name_count = outer_names;
    g->functions[g->function_count] = named("f", g->function_count, needs);
    g->function_count++;
}

static void write_let(builder *b, bool in_step, unsigned uses)
{
    const int count = one_in(b, 5) ? 2 : 1;
    put(b, in_step ? "  let q%d" : "let q%d", b->lets);
    if (count == 2) put(b, ", q%d", b->lets + 1);
    const char *pattern = count == 2 ? ONE_OF(&b->g, " = $v, $f\n", " = mix($v, $f)\n")
                                     : ONE_OF(&b->g, " = $v\n", " = $b\n", " = $u * ($s - $f)\n");
    footprint needs = fill(b, pattern, uses, pick(b, 0, b->reach), 1);
    if (!in_step && needs.uses & USES_PLACE) needs.uses |= USES_CENTRES;
    for (int k = 0; k < count; k++) define(b, named("q", b->lets++, needs));
}

// What a field's initial value and rules may use.
static unsigned visible_from(const builder *b, int field)
{
    const bool is_staggered = b->staggered[field][0] || b->staggered[field][1];
    return ((1U << field) - 1) | USES_PLACE | USES_TIME | (is_staggered ? 0 : USES_CENTRES);
}

static void write_field(builder *b, int field)
{
    const random_model *model = &b->g.model;
    bool *staggered = b->staggered[field];
    put(b, "field u%d", field);
    if (one_in(b, 3)) {
        for (int axis = 0; axis < model->dim; axis++) {
            staggered[axis] = !one_in(b, 3);
            put(b, "%s%s", axis ? ", " : " at (", staggered[axis] ? "0.5" : "0");
        }
        put(b, ")");
    }
    put(b, " = sin(%s) / 2",
        model->dim == 1 ? "1.7 * i * i + x" : "1.7 * i * j + 0.9 * i + x - 3 * y");
    fill(b, " + $n * $b\n", visible_from(b, field), 1, pick(b, 0, 1));
    for (int copies = 0; copies < 2; copies++) // twice as likely as a `let`
        define(b, named("u", field, (footprint){1U << field, 0}));

    if (field == 0 || !one_in(b, 5)) return;
    b->g.unshiftable |= 1U << field;
    if (model->size[0] > 1 && model->size[model->dim - 1] > 1 && one_in(b, 2))
        b->g.low_ruled |= 1U << field;
}

// A rule for the sides in `sides`; `side` is its number if there is only one, and else -1.
static void write_rule(builder *b, int field, const char *sides, int side)
{
    const int axis = side / 2;
    const bool *staggered = b->staggered[field];
    const bool pins = side < 0 ? staggered[0] || staggered[1] : staggered[axis];
    const bool reads_itself = side >= 0 && b->g.model.size[axis] > 2 && one_in(b, 4);
    unsigned uses = visible_from(b, field) & ~b->g.unshiftable;
    if (!one_in(b, 3)) uses &= ~USES_FIELDS;

    const char *kind = ONE_OF(&b->g, "= (", "dirichlet(", pins ? "dirichlet(" : "neumann(");
    put(b, "boundary%s: u%d %s", sides, field, kind);
    if (reads_itself && *kind == '=')
        put(b, "0.7 * u%d[%s%c] + ", field, side % 2 ? "-" : "", "XY"[axis]);
    else if (reads_itself && !pins)
        put(b, "-0.2 * u%d + ", field);
    fill(b, ONE_OF(&b->g, "0)\n", "$u)\n", "$f)\n", "soften($v))\n", "soften($v))\n"), uses, 1,
         pick(b, 0, 1));
}

static void write_rules(builder *b, int field)
{
    static const char *const sides[] = {" x-", " x+", " y-", " y+"};
    const int dim = b->g.model.dim;
    const bool low_only = b->g.low_ruled >> field & 1;
    if (b->g.unshiftable >> field & 1 && !low_only) return;
    if (b->periodic[0] && b->periodic[dim - 1]) return;
    const bool has_default = !low_only && one_in(b, 2);
    if (has_default) write_rule(b, field, "", -1);
    for (int side = 0; side < (dim == 1 ? 2 : 4); side += low_only ? 2 : 1)
        if (!b->periodic[side / 2] && (!has_default || one_in(b, 3)))
            write_rule(b, field, sides[side], side);
}

static void write_stencil(builder *b, int field)
{
    put(b, "  u%d += 0.1 * (u%d[X] + u%d[-X]", field, field, field);
    if (b->g.model.dim == 2) put(b, " + u%d[Y] + u%d[-Y]", field, field);
    put(b, " - 5 * u%d)\n", field);
}

static void write_assignment(builder *b, int field)
{
    const int other = pick(b, b->first_changing, b->fields - 1);
    const char *pattern = ONE_OF(&b->g, " = $b\n", " = $n * $b + $n * soften($f)\n",
                                 " += 0.2 * $b\n", " -= $b / 3\n", " += $b\n");
    if (one_in(b, 6) && !(b->g.unshiftable >> field & 1)) {
        write_stencil(b, field);
        return;
    }
    put(b, "  u%d", field);
    int depth = pick(b, 1, 2);
    if (other != field && one_in(b, 3)) {
        put(b, ", u%d", other);
        pattern =
            ONE_OF(&b->g, " = $b, $b\n", " -= 0.1 * ($b, $b)\n", " += $b * 0.1, soften($v) / 7\n");
        if (one_in(b, 3)) {
            put(b, " = u%d, ", other);
            pattern = "$b\n";
        }
        depth = 1;
    }
    fill(b, pattern, USES_ANYTHING, b->reach, depth);
}

static void write_source(builder *b)
{
    const int style = pick(b, 0, 3);
    put(b, "  source u%d at ", pick(b, b->first_changing, b->fields - 1));
    for (int axis = 0; axis < b->g.model.dim; axis++) {
        const int size = (int)b->g.model.size[axis], beyond = b->periodic[axis] ? size : 0;
        put(b, "%s%s + d%c * ", axis ? ", " : "(", b->origin[axis], "xy"[axis]);
        if (style == 0) // moving, and at times outside
            put(b, "%d * (0.5 + 0.6 * sin(0.%d * n + t))", size, pick(b, 1, 9));
        else {
            const int cell =
                style == 1 ? pick(b, 0, 1) * (size - 1) : pick(b, -beyond, size + beyond - 1);
            put(b, "(%d + %s)", cell, ONE_OF(&b->g, "0", "0.5", "0.5 + 1e-10", "0.31", "0.93"));
        }
    }
    put(b, ") %s", ONE_OF(&b->g, "+=", "-="));
    fill(b, ONE_OF(&b->g, " $u\n", " $b\n", " $u * $b\n"), USES_ANYTHING, 1, 0);
}

static void write_monitor(builder *b, const char *indent)
{
    const int number = b->monitors++;
    const bool has_let = one_in(b, 5);
    if (has_let) {
        put(b, "%slet r%d = ", indent, number);
        fill(b, "$r\n", USES_ANYTHING, 1, 0);
    }
    put(b, "%smonitor m%d = ", indent, number);
    if (has_let) put(b, "r%d / 3 - ", number);
    if (number > 0 && one_in(b, 4)) put(b, "m%d * 0.1 + ", number - 1);
    fill(b, ONE_OF(&b->g, "$r\n", "$r\n", "$r\n", "$u * $r - $r\n"), USES_ANYTHING, b->reach,
         pick(b, 0, 1));
}

static void write_step(builder *b)
{
    const int outer_names = b->g.name_count, changing = b->fields - b->first_changing;
    const int first = pick(b, 0, changing - 1), assignments = changing + one_in(b, 3);
    put(b, "step {\n  let before = u%d\n", b->fields - 1);
    for (int index = 0; index < assignments; index++) {
        for (int lets = pick(b, 0, changing > 2 ? 1 : 2); lets > 0; lets--)
            write_let(b, true, USES_ANYTHING);
        if (one_in(b, 8)) write_source(b);
        write_assignment(b, b->first_changing + (first + index) % changing);
        if (one_in(b, 5)) write_source(b);
        if (one_in(b, 4)) write_monitor(b, "  ");
    }
    if (one_in(b, 2) || b->monitors == 0)
        put(b, "  monitor m%d = sqrt(sum((u%d - before)^2))\n", b->monitors++, b->fields - 1);
    put(b, "}\n");
    b->g.name_count = outer_names;
}

// Stops where a monitor last sets a record, with the threshold exactly on one of its values.
static void write_stop(builder *b)
{
    const int period = one_in(b, 2) ? 1 : pick(b, 2, 4);
    const random_name monitor = named("m", pick(b, 0, b->monitors - 1), (footprint){0});
    reference *ref = reference_create(b->g.text.bytes);
    double least = INFINITY, most = -INFINITY, threshold = 0, value;
    const char *relation = NULL;
    for (int64_t step = period; step < b->g.model.steps; step += period) {
        reference_advance(ref, period);
        assert_true(reference_monitor(ref, monitor.text, &value));
        if (step > period && (value < least || value > most)) {
            const bool is_strict = one_in(b, 2), falls = value < least;
            relation = falls ? (is_strict ? "<" : "<=") : (is_strict ? ">" : ">=");
            threshold = !is_strict ? value : falls ? least : most;
        }
        least = fmin(least, value);
        most = fmax(most, value);
    }
    reference_destroy(ref);

    if (relation && isfinite(threshold))
        put(b, "param tol = %.17g\nstop when %s %s tol", threshold, monitor.text, relation);
    else
        put(b, "stop when n > %d and max(abs(u0)) >= 0", pick(b, 1, 5));
    if (period > 1) put(b, " every %d", period);
    put(b, "\n");
    if (one_in(b, 4)) put(b, "stop when t >= %d * dt every whole\n", pick(b, 5, 40));
}

static void write_model(builder *b)
{
    const char *dt =
        ONE_OF(&b->g, "dt = 0.1 * $n\n", "dt = p0 / 8\n", "dt = 0.2\ndt -= 0.1 * p1\n");
    const bool dt_comes_first = !one_in(b, 5);
    fill(b, "param p0 = $n\nparam p1 = p0 * $n\nrequire p1 < p0\n", 0, 0, 0);
    write_grid(b);
    if (dt_comes_first) fill(b, dt, 0, 0, 0);
    for (int count = pick(b, 0, 2); count > 0; count--) write_function(b);
    if (one_in(b, 2)) write_let(b, false, USES_PLACE | (one_in(b, 3) ? USES_TIME : 0));
    for (int field = 0; field < b->fields; field++) write_field(b, field);
    if (!dt_comes_first) fill(b, dt, 0, 0, 0);
    if (one_in(b, 2)) write_let(b, false, USES_ANYTHING);
    if (b->lets > 0 && one_in(b, 2)) put(b, "output q%d\n", b->lets - 1);
    for (int field = 0; field < b->fields; field++) write_rules(b, field);
    write_step(b);
    if (one_in(b, 2)) write_monitor(b, "");
    put(b, "%s", helpers);
    if (one_in(b, 3)) write_stop(b);
}

random_model random_model_create(uint64_t seed)
{
    builder b = {.g.random = seed};
    choose_size(&b);
    b.fields = pick(&b, 1, MAX_RANDOM_FIELDS);
    b.first_changing = b.fields > 1 && one_in(&b, 2) ? pick(&b, 1, b.fields / 2) : 0;
    b.reach = one_in(&b, 5) ? 3 : pick(&b, 1, 2);
    write_model(&b);
    hc_error err;
    assert_ok(hc_text_finish(&b.g.text, &b.g.model.text, &err), err);
    return b.g.model;
}
