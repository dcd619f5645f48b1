// Random declarations, put together with statements into valid models.
//
// A field's initial value and rules read only earlier fields, so nothing is cyclic.
#include "testing.h"

#include <math.h>
#include <stdlib.h>

#include "random_model_private.h"
#include "reference.h"

static const char helpers[] =
    "param whole = 3\n"
    "param slide = 0\n"
    "fn fraction(a) = max(0, min(a, 1))\n"
    "fn times(a, b) = a * b\n"
    "fn dot(a, b) = total(a * b)\n"
    "fn soften(a) = a / (1 + abs(a))\n"
    "fn apply(f, a) = f(a)\n"
    "fn twice(f, a) = f(f(a))\n"
    "fn mix(a, b) { let a, sum = a - b, a + b; return a * 0.3, sum }\n"
    "fn relax(f, goal) { f = f / 2; f += 0.3 * (goal - f) }\n"
    "fn nudge(f, by) { let old = f; relax(f, by); return f - old / 3 }\n"
    "fn rotate(f, g, h) { f, g = g, f; g = soften(g - f * h) }\n"
    "fn staged(a) { field b = soften(a); scalar c = p0; c += 1; b -= b / c; return b }\n";

enum { LARGE = 5000 }; // cells

// The fields that one line declares.
typedef struct {
    int first, count;
    bool staggered[3];
} declaration;

static int64_t cells_of(const random_model *model)
{
    return model->size[0] * model->size[1] * model->size[2];
}

static void choose_size(generator *g)
{
    // From a few cells, thinner than a stencil, to sizes at which some tiles touch no wall.
    static const int planes[][6] = {{1, 4, 1, 4, 1, 1},        {1, 3, 5, 40, 1, 1},
                                    {5, 70, 1, 3, 1, 1},       {5, 20, 5, 20, 1, 1},
                                    {8, 40, 8, 40, 1, 1},      {20, 90, 10, 50, 1, 1},
                                    {130, 400, 50, 110, 1, 1}, {600, 1300, 20, 36, 1, 1}};
    static const int boxes[][6] = {{1, 4, 1, 4, 1, 4},       {1, 3, 4, 12, 4, 20},
                                   {4, 40, 1, 3, 4, 12},     {4, 40, 4, 12, 1, 3},
                                   {5, 12, 5, 12, 5, 12},    {8, 24, 6, 16, 6, 16},
                                   {20, 50, 12, 24, 12, 24}, {70, 150, 24, 60, 12, 30}};
    random_model *model = &g->model;
    model->dim = one_in(g, 2) ? 3 : one_in(g, 4) ? 1 : 2;
    model->has_layer = model->dim > 1 && one_in(g, 4);
    const int *range = (model->dim == 3 ? boxes : planes)[pick(g, model->has_layer ? 5 : 0, 7)];
    for (int axis = 0; axis < 3; axis++, range += 2)
        model->size[axis] = pick(g, range[0], range[1]);
    const int64_t cells = cells_of(model);
    model->steps = cells > 10 * LARGE ? pick(g, 4, 5)
                   : cells > LARGE    ? pick(g, 8, 11)
                                      : pick(g, 10, 30);
    if (model->dim == 1) {
        model->size[0] = cells;
        model->size[1] = 1;
    }
}

static bool has_walls(const generator *g)
{
    for (int axis = 0; axis < g->model.dim; axis++)
        if (!g->periodic[axis]) return true;
    return false;
}

static void write_grid(generator *g)
{
    static const char *const extents[] = {"$n * nx", "$n * ny", "$n * nz"};
    static const char *const origins[] = {"-dx / 2", "-dy / 2", "-dz / 2"};
    const int dim = g->model.dim;
    const bool has_extent = !one_in(g, 5), has_origin = one_in(g, 2), is_torus = one_in(g, 8);
    for (int axis = 0; axis < dim; axis++)
        put(g, "%s%d", axis ? ", " : "grid ", (int)g->model.size[axis]);
    for (int axis = 0; has_extent && axis < dim; axis++) {
        put(g, axis ? ", " : " over ");
        fill(g, ONE_OF(g, "1", "1 + p0", extents[axis]), 0, 0, 0);
    }
    for (int axis = 0; axis < dim; axis++) {
        g->origin[axis] = has_origin ? ONE_OF(g, "-0.7", "p1", origins[axis]) : "0";
        if (has_origin) put(g, "%s%s", axis ? ", " : " from ", g->origin[axis]);
    }
    put(g, "\n%s", ONE_OF(g, "precision f32\n", "precision f32\n", "precision f64\n", ""));
    for (int axis = 0; axis < dim; axis++) {
        g->periodic[axis] = is_torus || one_in(g, 4);
        if (g->periodic[axis] && !is_torus) put(g, "boundary %c: periodic\n", "xyz"[axis]);
    }
    if (is_torus) put(g, "boundary periodic\n");
    if (has_walls(g)) g->unshiftable |= USES_TEMPORARIES | USES_TABLE;
    measure_grid(g);
}

static void write_scalars(generator *g)
{
    const int count = pick(g, 0, 2);
    if (count > 0) fill(g, count == 1 ? "scalar s = $u\n" : "scalar s = ($u, $n)\n", 0, 0, 0);
    for (int k = 0; k < count; k++) {
        const random_name name = named((footprint){USES_TIME, 0}, count == 1 ? "s" : "s(%d)", k);
        define(&g->scalars, name);
        define(&g->uniforms, name);
    }
}

static void write_function(generator *g)
{
    const int outer_names = g->names.count, number = g->functions.count;
    put(g, "fn f%d(l0, l1) ", number);
    for (int k = 0; k < 2; k++) define(&g->names, named((footprint){0}, "l%d", k));
    const char *body = ONE_OF(g, "= l0 * $v + l1\n", "{ let l1 = l1 - $v; return l0 + l1 * $f }\n");
    const footprint needs = fill(g, body, USES_PLACE | USES_TIME, 0, 0);
    g->names.count = outer_names;
    define(&g->functions, named(needs, "f%d", number));
}

// What the initial value and rules of `field` may use.
static unsigned visible_from(const declaration *line, int field)
{
    const bool is_staggered = line->staggered[0] || line->staggered[1] || line->staggered[2];
    return ((1U << field) - 1) | USES_PLACE | USES_TIME | (is_staggered ? 0 : USES_CENTRES);
}

// Names the fields of `line`, and gives what to write before each one's value and after the last.
static const char *const *name_fields(generator *g, const declaration *line)
{
    static const struct {
        const char *components[3], *brackets[4], *flat_tuple;
        unsigned flat_bits;
    } shapes[] = {
        {{""}, {"", ""}},
        {{".x", "(1)"}, {"(", ", ", ")"}, "", 3},
        {{"(0)", ".y", ".z"}, {"(", ", ", ", ", ")"}, "", 7},
        {{".x", "(1)(0)", ".y.y"}, {"(", ", (", ", ", "))"}, ".y", 6},
    };
    const int shape = line->count - 1 + (line->count == 3 && one_in(g, 2));
    for (int k = 0; k < line->count; k++)
        g->fields[line->first + k] = named((footprint){1U << (line->first + k), 0}, "u%d%s",
                                           line->first, shapes[shape].components[k]);
    if (line->count > 1)
        g->tuple = named((footprint){shapes[shape].flat_bits << line->first, 0}, "u%d%s",
                         line->first, shapes[shape].flat_tuple);
    return shapes[shape].brackets;
}

static void choose_sides_with_rules(generator *g, int field)
{
    if (field == 0 || !one_in(g, 5)) return;
    g->unshiftable |= 1U << field;
    bool is_thin = false;
    for (int axis = 0; axis < g->model.dim; axis++) is_thin |= g->model.size[axis] == 1;
    if (!is_thin && one_in(g, 2)) g->low_ruled |= 1U << field;
}

static declaration write_field(generator *g, int first)
{
    static const char *const phases[] = {"1.7 * i * i + x", "1.7 * i * j + 0.9 * i + x - 3 * y",
                                         "1.7 * i * j + 0.9 * i + k * (k + j) + x - 3 * y + z"};
    const int dim = g->model.dim, left = g->field_count - first;
    declaration line = {first, left > 1 && one_in(g, 3) ? pick(g, 2, left > 2 ? 3 : 2) : 1};
    put(g, "field u%d", first);
    if (one_in(g, 3)) {
        for (int axis = 0; axis < dim; axis++) {
            line.staggered[axis] = one_in(g, 2);
            put(g, "%s%s", axis ? ", " : " at (", line.staggered[axis] ? "0.5" : "0");
        }
        put(g, ")");
    }
    put(g, " = ");
    const char *const *brackets = name_fields(g, &line);
    const unsigned uses =
        visible_from(&line, first) | USES_TABLE | (first > 0 ? USES_REDUCTIONS : 0);
    for (int k = 0; k < line.count; k++) {
        put(g, "%ssin(%d + %s) / 2", brackets[k], k, phases[dim - 1]);
        fill(g, " + $n * $b", uses, 1, line.count == 1 && one_in(g, 2));
    }
    put(g, "%s\n", brackets[line.count]);
    for (int field = first; field < first + line.count; field++) {
        for (int copies = 0; copies < 2; copies++) // twice as likely as a `let`
            define(&g->names, g->fields[field]);
        choose_sides_with_rules(g, field);
    }
    return line;
}

// Writes a rule up to its value, and gives its kind. `side` is -1 for all sides.
static const char *start_rule(generator *g, const char *subject, int side, bool pins)
{
    const char *kind = ONE_OF(g, "= (", "dirichlet(", pins ? "dirichlet(" : "neumann(");
    put(g, "boundary");
    if (side >= 0) put(g, " %c%c", "xyz"[side / 2], "-+"[side % 2]);
    put(g, ": %s %s", subject, kind);
    return kind;
}

static bool is_pinned(const declaration *line, int side)
{
    const bool *staggered = line->staggered;
    return side < 0 ? staggered[0] || staggered[1] || staggered[2] : staggered[side / 2];
}

// A small multiple of `value`, perhaps with a constant, and then a sign.
static void write_linear_term(generator *g, const char *value)
{
    static const char *const forms[][2] = {{"0.4 * ", ""},
                                           {"", " / (2 + $n)"},
                                           {"($u - ", ") * 0.3"},
                                           {"-(0.3 * ", " + $u)"},
                                           {"(if $c then ", " / 3 else $n)"}};
    const char *const *form = forms[pick(g, 0, 4)];
    fill(g, form[0], USES_PLACE | USES_TIME, 0, 0);
    put(g, "%s", value);
    fill(g, form[1], 0, 0, 0);
    put(g, one_in(g, 3) ? " - " : " + ");
}

static void write_rule(generator *g, const declaration *line, int field, int side)
{
    const char *name = g->fields[field].text;
    const bool pins = is_pinned(line, side);
    const bool reads_itself = side >= 0 && g->model.size[side / 2] > 2 && one_in(g, 2);
    unsigned uses = visible_from(line, field) & ~g->unshiftable;
    if (!one_in(g, 3)) uses &= ~USES_FIELDS;

    const char *kind = start_rule(g, name, side, pins);
    if (reads_itself && *kind == '=') {
        const random_name inward =
            named((footprint){0}, "%s[%s%c]", name, side % 2 ? "-" : "", "XYZ"[side / 2]);
        write_linear_term(g, inward.text);
        if (one_in(g, 2)) write_linear_term(g, inward.text);
    } else if (reads_itself && !pins)
        put(g, "-0.2 * %s + ", name);
    if (field > line->first && uses >> line->first & 1 && one_in(g, 2)) {
        write_linear_term(g, g->fields[line->first].text);
        uses &= ~USES_FIELDS;
    }
    const char *pattern = ONE_OF(g, "0)\n", "$u)\n", "$f)\n", "soften($v))\n", "soften($v))\n");
    if (fill(g, pattern, uses, 1, pick(g, 0, 1)).uses & USES_FIELDS & -(1U << line->first))
        g->nonlinear |= 1U << field;
}

static void write_rules(generator *g, const declaration *line)
{
    const unsigned all = ((1U << line->count) - 1) << line->first;
    const bool is_shared = line->count > 1 && !(all & g->unshiftable) && !one_in(g, 3);
    if (is_shared) {
        const bool is_pair = line->count == 2 && one_in(g, 2);
        start_rule(g, named((footprint){0}, "u%d", line->first).text, -1, is_pinned(line, -1));
        fill(g, is_pair ? "($u, $b))\n" : "$b)\n", visible_from(line, 0), 0, 0);
    }
    for (int field = line->first; field < line->first + line->count; field++) {
        const bool low_only = g->low_ruled >> field & 1;
        if (g->unshiftable >> field & 1 && !low_only) continue;
        const bool has_default = is_shared || (!low_only && !one_in(g, 3));
        if (has_default && !is_shared) write_rule(g, line, field, -1);
        for (int side = 0; side < 2 * g->model.dim; side += low_only ? 2 : 1)
            if (!g->periodic[side / 2] && (!has_default || one_in(g, 4)))
                write_rule(g, line, field, side);
    }
}

// Stops where a monitor last sets a record, with the threshold exactly on one of its values.
static void write_stop(generator *g)
{
    const int period = one_in(g, 2) ? 1 : pick(g, 2, 4);
    const random_name monitor = named((footprint){0}, "m%d", pick(g, 0, g->monitors - 1));
    reference *ref = reference_create(g->text.bytes);
    double least = INFINITY, most = -INFINITY, threshold = 0;
    const char *relation = NULL;
    for (int64_t step = period; step < g->model.steps; step += period) {
        reference_advance(ref, period, INFINITY);
        const double value = *reference_uniform(ref, monitor.text).values;
        if (step > period && (value < least || value > most)) {
            const bool is_strict = one_in(g, 2), falls = value < least;
            relation = falls ? (is_strict ? "<" : "<=") : (is_strict ? ">" : ">=");
            threshold = !is_strict ? value : falls ? least : most;
        }
        least = fmin(least, value);
        most = fmax(most, value);
    }
    reference_destroy(ref);

    if (relation && isfinite(threshold))
        put(g, "param tol = %.17g\nstop when %s %s tol", threshold, monitor.text, relation);
    else
        put(g, "stop when n > %d and max(abs(%s)) >= 0", pick(g, 1, 5), g->fields[0].text);
    if (period > 1) put(g, " every %d", period);
    put(g, "\n");
    if (one_in(g, 4)) put(g, "stop when t >= %d * dt every whole\n", pick(g, 5, 40));
}

// Ends at the time of a step, or so soon after it that only the tolerance decides.
static void write_until(generator *g)
{
    reference *ref = reference_create(g->text.bytes);
    reference_advance(ref, pick(g, 2, (int)g->model.steps - 1), INFINITY);
    const double dt = *reference_scalars(ref).values;
    put(g, "param until = %.17g", reference_time(ref));
    put(g, " + %s * %.17g\n", ONE_OF(g, "0", "0.5e-9", "2e-9", "-0.4"), dt);
    reference_destroy(ref);
}

static void write_declarations(generator *g, setting top)
{
    const char *dt = ONE_OF(g, "dt = 0.1 * $n\n", "dt = p0 / 8\n", "dt = 0.2\ndt -= 0.1 * p1\n");
    const bool dt_comes_first = !one_in(g, 5);
    fill(g, "param p0 = $n\nparam p1 = p0 * $n\nrequire p1 < p0\n", 0, 0, 0);
    write_grid(g);
    if (one_in(g, 3)) write_arrays(g);
    if (g->model.has_layer) write_layer(g, has_walls(g));
    if (dt_comes_first) fill(g, dt, 0, 0, 0);
    write_scalars(g);
    for (int count = pick(g, 0, 2); count > 0; count--) write_function(g);
    if (one_in(g, 2)) write_let(g, (setting){USES_PLACE | (one_in(g, 3) ? USES_TIME : 0)});
    declaration lines[MAX_RANDOM_FIELDS];
    int line_count = 0;
    for (int first = 0; first < g->field_count; first += lines[line_count++].count)
        lines[line_count] = write_field(g, first);
    if (!dt_comes_first) fill(g, dt, 0, 0, 0);
    if (one_in(g, 2)) write_let(g, top);
    if (g->serial > 0 && one_in(g, 2)) put(g, "output q%d\n", g->serial - 1);
    if (one_in(g, 8)) fill(g, "let shown = soften($w * $v)\noutput shown\n", top.uses, 1, 0);
    for (int index = 0; index < line_count && has_walls(g); index++) write_rules(g, &lines[index]);
}

static void write_model(generator *g)
{
    const setting top = {.uses = USES_ANYTHING, .may_wait = true};
    setting step = {.uses = USES_ANYTHING, .may_wait = !g->model.may_fuse, .depth = 1};
    if (g->model.may_fuse) step.uses &= ~USES_REDUCTIONS;
    if (g->field_count > 1 && one_in(g, 2)) step.first_target = pick(g, 1, g->field_count / 2);

    write_declarations(g, top);
    if (one_in(g, 3)) write_update(g, top, pick(g, 0, g->field_count - 1));
    if (one_in(g, 4)) write_probe(g, (setting){step.uses});
    write_step(g, step);
    if (one_in(g, 2)) write_monitor(g, top);
    put(g, "%s", helpers);
    if (cells_of(&g->model) > 10 * LARGE) return; // the rest costs a run of the reference
    if (one_in(g, 3))
        write_stop(g);
    else if (one_in(g, 3))
        write_until(g);
}

random_model random_model_create(uint64_t seed)
{
    generator g = {.random = seed};
    choose_size(&g);
    g.field_count = pick(&g, 1, MAX_RANDOM_FIELDS);
    g.reach = one_in(&g, 5) ? 3 : pick(&g, 1, 2);
    g.model.may_fuse = pick(&g, 1, 5) <= 3;
    write_model(&g);
    hc_error err;
    assert_ok(hc_text_finish(&g.text, &g.model.text, &err), err);
    return g.model;
}
