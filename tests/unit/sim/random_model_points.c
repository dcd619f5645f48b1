// Random points, and the samples, probes and sources that stand at them.
#include <math.h>
#include <stdlib.h>

#include "random_model_private.h"
#include "reference.h"

enum { MOST_POINTS = 9 };

typedef enum {
    FIXED,     ///< anywhere from wall to wall
    SLIDING,   ///< the same, but moved by the param `slide`
    INLAND,    ///< fixed, and far enough from the walls to need no rules
    MOVING,    ///< and at times on a wall
    WANDERING, ///< and at times outside
} mobility;

typedef struct {
    mobility kind;
    int count; ///< 0 for one point that is not in a tuple
} point_set;

// Positions

// In cells from the low wall, near a wall, a seam, a block's corner or `last`, more often than not.
static double choose_position(generator *g, int axis, mobility kind, double last)
{
    static const double fractions[] = {0, 0, 0.5, 0.5 + 1e-10, 0.5 - 3e-9, 0.31, 0.93, 1};
    const int size = (int)g->model.size[axis], blocks = pick(g, 2, 4);
    const int beyond = g->periodic[axis] ? size : 0;
    int cell = pick(g, -beyond, size + beyond - 1);
    if (one_in(g, 2)) cell = size * pick(g, 0, blocks) / blocks - pick(g, 0, 1);
    if (!isnan(last)) cell = (int)last;
    const double position = cell + fractions[pick(g, 0, 7)], margin = kind == INLAND;
    return g->periodic[axis] ? position : fmax(margin, fmin(position, size - margin));
}

static void choose_positions(generator *g, point_set set, double positions[MOST_POINTS][3])
{
    for (int point = 0; point < set.count + !set.count; point++) {
        const bool joins_last = point > 0 && one_in(g, 3);
        for (int axis = 0; axis < g->model.dim; axis++)
            positions[point][axis] =
                choose_position(g, axis, set.kind, joins_last ? positions[point - 1][axis] : NAN);
    }
}

static void write_point(generator *g, mobility kind, const double *position, footprint limit)
{
    for (int axis = 0; axis < g->model.dim; axis++) {
        const char name = "xyz"[axis];
        put(g, "%s%s + d%c * ", axis ? ", " : "(", g->origin[axis], name);
        if (kind == MOVING || kind == WANDERING) {
            const bool is_kept_in = kind == MOVING && !g->periodic[axis];
            put(g, "n%c * %s(0.5 + 0.6 * sin(n * ", name, is_kept_in ? "fraction" : "");
            write_pattern(g, "$n + t + $u))", limit, 0);
            g->used.uses |= USES_TIME;
        } else if (kind == SLIDING && one_in(g, 2))
            put(g, "min(%.12g + slide, %sn%c)", position[axis], g->periodic[axis] ? "9 * " : "",
                name);
        else
            put(g, "%.12g", position[axis]);
    }
    put(g, ")");
}

static void write_file_of_points(generator *g, int count, double positions[MOST_POINTS][3])
{
    const int dim = g->model.dim;
    double coordinates[MOST_POINTS * 3];
    for (int k = 0; k < count * dim; k++)
        coordinates[k] = g->corner[k % dim] + g->spacing[k % dim] * positions[k / dim][k % dim];
    write_read(g, dim == 1 && one_in(g, 2) ? 1 : 2, (const int64_t[]){count, dim}, coordinates);
}

static void write_points(generator *g, point_set set, footprint limit)
{
    double positions[MOST_POINTS][3] = {0};
    choose_positions(g, set, positions);
    if (!set.count) {
        write_point(g, set.kind, positions[0], limit);
    } else if ((set.kind == FIXED || set.kind == INLAND) && one_in(g, 4)) {
        write_file_of_points(g, set.count, positions);
    } else {
        put(g, "(");
        for (int point = 0; point < set.count; point++) {
            const bool stands_still = point > 0 && set.kind >= MOVING && one_in(g, 2);
            write_point(g, stands_still ? FIXED : set.kind, positions[point], limit);
            put(g, ",");
        }
        put(g, ")");
    }
}

void measure_grid(generator *g)
{
    hc_text text = {0};
    hc_text_add(&text, "%s", g->text.bytes);
    for (int axis = 0; axis < g->model.dim; axis++)
        hc_text_add(&text, "let corner%d = %s\n", axis, g->origin[axis]);
    reference *ref = reference_create(text.bytes);
    for (int axis = 0; axis < g->model.dim; axis++) {
        g->corner[axis] =
            *reference_uniform(ref, named((footprint){0}, "corner%d", axis).text).values;
        g->spacing[axis] = reference_uniform(ref, "spacing").values[axis];
    }
    reference_destroy(ref);
    free(text.bytes);
}

static point_set choose_set(generator *g, footprint limit, mobility if_moving)
{
    bool has_inland = true;
    for (int axis = 0; axis < g->model.dim; axis++) has_inland &= g->model.size[axis] > 2;
    if (limit.uses & USES_TIME && one_in(g, 6))
        return (point_set){if_moving, pick(g, 0, 3) / 3 * 2};
    const mobility kind = has_inland && one_in(g, 4) ? INLAND : one_in(g, 2) ? SLIDING : FIXED;
    return (point_set){kind, one_in(g, 3) ? 0 : pick(g, 1, MOST_POINTS)};
}

// Samples and probes

static void write_at(generator *g, const char *pattern, point_set set, footprint limit, int depth)
{
    footprint sampled = limit;
    if (set.kind != INLAND) sampled.uses &= ~g->unshiftable;
    write_pattern(g, pattern, sampled, depth);
    put(g, " at ");
    write_points(g, set, limit);
}

void write_sample(generator *g, footprint limit)
{
    const point_set set = choose_set(g, limit, MOVING);
    const bool is_pair = one_in(g, 5), is_added = set.count && one_in(g, 2);
    put(g, "%s(", is_added ? "total" : "");
    write_at(g, is_pair ? "($f, $v)" : ONE_OF(g, "$f", "$f", "$v", "$f * $v"), set, limit, 0);
    put(g, ")");
    if (set.count && !is_added) put(g, "(%d)", pick(g, 0, set.count - 1));
    if (is_pair) put(g, "(%d)", pick(g, 0, 1));
}

void write_probe(generator *g, setting in)
{
    const footprint limit = {in.uses, g->reach};
    put(g, "%*sprobe trace%d = ", 2 * in.depth, "", g->serial++);
    if (one_in(g, 5))
        write_pattern(g, ONE_OF(g, "$r", "$u", "($u, ($r, dt))", "$u * $r"), limit, 0);
    else
        write_at(g, ONE_OF(g, "$f", "$f", "$v", "$w", "($f, ($v, $f))"),
                 choose_set(g, limit, WANDERING), limit, pick(g, 0, 1));
    put(g, "\n");
}

// Sources

static const char *choose_amount(generator *g)
{
    return ONE_OF(g, "$n", "soften($u)", "$b", "soften($u) * $b", "$n * soften($f)");
}

// One for each point, of one form or of several. Each is a tuple if the target is.
static void write_amounts(generator *g, int count, int components, footprint limit)
{
    const int style = pick(g, 0, 3);
    if (style == 0) {
        const int64_t shape[] = {5, count, components};
        put(g, "%s", !components && one_in(g, 2) ? "soften(x) * " : "");
        write_read(g, components ? 3 : 2, shape, NULL);
        put(g, "(n %% 5)");
        return;
    }
    const int uniforms = g->uniforms.count;
    if (style > 1) define(&g->uniforms, named((footprint){0}, "point"));
    put(g, style > 1 ? "[" : "(");
    for (int point = 0; point < (style > 1 ? 1 : count); point++) {
        if (components) put(g, "[(1 + part) / 3 * ");
        write_pattern(
            g,
            style < 3 ? choose_amount(g)
                      : ONE_OF(g, "sin(t - point * $n)", "soften($v * point + $f)",
                               "(if point % 2 then $b else point * $n)", "$b^point",
                               "soften(($f, $s, $u)(point % 3))",
                               g->has_arrays
                                   ? "(if n >= point and n < point + 7 then list(n - point) else 0)"
                                   : "$u"),
            limit, style == 2);
        if (components) put(g, " for part in 0..%d]", components);
        if (style == 1) put(g, ",");
    }
    if (style > 1)
        put(g, " for point in 0..%d]", count);
    else
        put(g, ")");
    g->uniforms.count = uniforms;
}

void write_source(generator *g, setting in, const char *target, int components)
{
    const footprint limit = {in.uses, 1};
    const point_set set = choose_set(g, limit, WANDERING);
    put(g, "%*ssource %s at ", 2 * in.depth, "", target);
    write_points(g, set, limit);
    put(g, " %s ", ONE_OF(g, "+=", "-="));
    if (set.count && !one_in(g, 3))
        write_amounts(g, set.count, components, limit);
    else
        write_pattern(g, choose_amount(g), limit, 0);
    put(g, "\n");
}
