// Random expressions. Each form keeps its operands where the operation is defined.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "random_model_private.h"
#include "seeded.h"

int pick(generator *g, int least, int most) { return random_between(&g->random, least, most); }

bool one_in(generator *g, int count) { return pick(g, 1, count) == 1; }

const char *generator_choose(generator *g, const char *const *choices)
{
    int count = 1;
    while (choices[count]) count++;
    return choices[pick(g, 0, count - 1)];
}

random_name named(footprint needs, const char *format, ...)
{
    random_name name = {.needs = needs};
    va_list args;
    va_start(args, format);
    vsnprintf(name.text, sizeof name.text, format, args);
    va_end(args);
    return name;
}

void define(random_names *names, random_name name)
{
    if (names->count == MAX_RANDOM_NAMES) abort();
    names->items[names->count++] = name;
}

// Shapes on either side of the rules for fusing and for reciprocals.
static const char *const arithmetic[] = {"($v + $v)",
                                         "($v - $v)",
                                         "($v * $v)",
                                         "($v * $v + $v)",
                                         "($v - $u * $v)",
                                         "($v * $u - $v * $v)",
                                         "($v + -($v * $v))",
                                         "(-(-($v * $u)) - $v)",
                                         "($v + $f^2)",
                                         "($f^2 - $v)",
                                         "($v / $p)",
                                         "($v + $v / $p)",
                                         "($v / (1 + $n) - $v)",
                                         "($s - 2 * $f + $s)",
                                         "(-$v)",
                                         "(-$v * $v + $v)",
                                         "(if $c then $v else $v)",
                                         "($c * $v + $v)",
                                         NULL};

static const char *const built_ins[] = {
    "abs($v)",
    "sqrt($p)",
    "floor(3 * $v)",
    "ceil($v)",
    "round(4 * $v)",
    "sign($v)",
    "exp($b)",
    "log($p)",
    "log2($p)",
    "log10($p)",
    "sin($v)",
    "cos($v)",
    "tan($b / 2)",
    "asin($b / 2)",
    "acos($b / 2)",
    "atan($v)",
    "sinh($b)",
    "cosh($b)",
    "tanh($v)",
    "erf($v)",
    "min($v, $v)",
    "max($v, $v)",
    "pow($p, -$n)",
    "pow($b, 2)",
    "atan2($v, $v)",
    "($v % $p)",
    "($v % -$n)",
    "($b^3 + $v)",
    "($b / 2)^7",
    "$p^-2",
    "$v^0",
    "$v^1",
    "($b^(1 + 1) + $v)",
    "$b^dim",
    "$b^whole",
    "$p^$n",
    "2^$b",
    "($b * 1e-30 * 1e-8 * 1e38)", // subnormal in f32, for some cells
    NULL};

static const char *const tuples_and_calls[] = {
    "total(($v, $v, $v))",
    "total(($v, $v) * $v + ($v, $u))",
    "(($v, $v) / $p).y",
    "max(($v, $v), $v)(0)",
    "total(if ($c, $c) then $v else ($v, $u))",
    "total(total((($v, $f), ($f, $u)) * ($n, $n)))",
    "($v + ($v * $v, 0).x)",
    "($v + times($v, $v))",
    "twice(soften, $v)",
    "twice(sin, $v)",
    "total(mix($v, $v))",
    "total($w * $w)",
    "total(-($w / $p))",
    "total($w^2)",
    "dot($w, $v)",
    "($v / len($w))",
    "total([$f * (d + $n) for d in -1..whole - 1])",
    "total([soften($f)^d for d in 1..4])",
    "total([l * r for l, r in (($f, $u), ($u, $u), ($s, $f))])",
    "total([-(l * $u) for l in $w])",
    "total([$n * $e for e in axes])",
    "total(total([($e, $f) * $u for e in -axes]))",
    "[$v - d for d in 0..whole](whole - 1)",
    "($v + total([$f for d in 2..2]))",
    "apply(total, $w * $f)",
    NULL};

static const char *const conditions[] = {"($v < $v)",  "($v > $n)",        "($f <= $u)",
                                         "($v >= $v)", "(floor($v) == 0)", "(sign($f) != 1)",
                                         "(p0 < $n)",  "($u > $n)",        NULL};

static const char *const logic[] = {"($c and $c)",        "($c or $c)",         "(not $c)",
                                    "($c and floor($v))", "(1e-60 * $u or $c)", NULL};

static const char *const bounded[] = {
    "soften($v)", "max(-2, min($v, 2))", "($v % 2 - 1)", "sin($v)", "tanh($v)", NULL};

static const char *const reductions[] = {"sum($v)",         "mean($v)",
                                         "rms($v)",         "min($v)",
                                         "max($v)",         "max(abs($v))",
                                         "sqrt(sum($v^2))", "total(sum(($f, $v)))",
                                         "mean($w).y",      NULL};

static bool fits(footprint needs, footprint limit)
{
    return !(needs.uses & ~limit.uses) && needs.reach <= limit.reach;
}

static void note(generator *g, footprint needs)
{
    g->used.uses |= needs.uses;
    if (needs.reach > g->used.reach) g->used.reach = needs.reach;
}

// One of `names` that fits, or NULL.
static const random_name *find_name(generator *g, const random_names *names, footprint limit)
{
    for (int attempt = 0; attempt < 2 * names->count; attempt++) {
        const random_name *name = &names->items[pick(g, 0, names->count - 1)];
        if (fits(name->needs, limit)) return name;
    }
    return NULL;
}

static bool write_one_of(generator *g, const random_names *names, footprint limit)
{
    const random_name *name = find_name(g, names, limit);
    if (!name) return false;
    note(g, name->needs);
    put(g, "%s", name->text);
    return true;
}

static void write_uniform(generator *g, footprint limit)
{
    if (one_in(g, 3) && write_one_of(g, &g->uniforms, limit)) return;
    if (g->has_arrays && one_in(g, 8)) {
        write_uniform_element(g, limit);
        return;
    }
    const char *pattern = ONE_OF(g, "$n", "$n", "p0", "p1", "dx", "(pi / 4)", "(1 / nx)",
                                 "total(spacing)", "random(p0, 7)");
    if (limit.uses & USES_REDUCTIONS && one_in(g, 12)) {
        pattern = "soften($r)";
        g->used.uses |= USES_REDUCTIONS;
    } else if (limit.uses & USES_TIME && one_in(g, 3)) {
        pattern = ONE_OF(g, "t", "dt", "cos(9 * t)", "(n % 3)", "(1 / (n + 1))", "random(n)",
                         "random((1, 2), t).y");
        g->used.uses |= USES_TIME;
    }
    write_pattern(g, pattern, limit, 0);
}

static void write_coordinate(generator *g, footprint limit)
{
    static const char *const along[3][7] = {
        {"sin(7 * x)", "(i / nx)", "(x % 1)", "(i % 3)", "(i < nx / 2)", "random(i, $u)"},
        {"cos(5 * y)", "(j / ny)", "(y / (ny * dy))", "((i + 2 * j) % 5 / 4)", "sin(x * y)",
         "random($u, j, i)"},
        {"cos(3 * z)", "(k / nz)", "(z / (nz * dz))", "((i + j - k) % 4 / 3)", "sin(x + y * z)",
         "random(i, j, k, $u)"}};
    g->used.uses |= USES_PLACE;
    write_pattern(g, generator_choose(g, along[pick(g, 0, g->model.dim - 1)]), limit, 0);
}

static void write_name(generator *g, footprint limit)
{
    if (write_one_of(g, &g->names, limit)) return;
    if (limit.uses & USES_PLACE)
        write_coordinate(g, limit);
    else
        write_uniform(g, limit);
}

// The same length each time, for one limit.
static void write_tuple(generator *g, footprint limit)
{
    if (*g->tuple.text && fits(g->tuple.needs, limit)) {
        note(g, g->tuple.needs);
        put(g, "%s", g->tuple.text);
    } else
        write_pattern(g, "($f, $f)", limit, 0);
}

// A field that has rules on its low sides only, read towards one of those.
static bool write_one_sided(generator *g, footprint limit)
{
    const int field = pick(g, 0, MAX_RANDOM_FIELDS - 1);
    if (!(g->low_ruled & limit.uses & 1U << field)) return false;
    note(g, (footprint){1U << field, 1});
    put(g, "%s[-axes(%d)]", g->fields[field].text, pick(g, 0, g->model.dim - 1));
    return true;
}

static void write_offset(generator *g, int reach)
{
    const int far = one_in(g, 2) ? reach : -reach, along = pick(g, 0, g->model.dim - 1);
    if (one_in(g, 2)) {
        put(g, "[%d * %c]", far, "XYZ"[along]);
        return;
    }
    for (int axis = 0; axis < g->model.dim; axis++)
        put(g, "%s%d", axis ? ", " : "[", axis == along ? far : pick(g, -reach, reach));
    put(g, "]");
}

// By `offset`, whose reach is 1, or by a random one if that is NULL.
static void write_shifted(generator *g, const char *pattern, const char *offset, footprint limit,
                          int depth)
{
    if (limit.reach == 0) {
        write_pattern(g, pattern, limit, depth);
        return;
    }
    if (write_one_sided(g, limit)) return;
    const int reach = !offset && one_in(g, 4) ? pick(g, 1, limit.reach) : 1;
    const footprint before = g->used;
    g->used.reach = 0;
    write_pattern(g, pattern, (footprint){limit.uses & ~g->unshiftable, limit.reach - reach},
                  depth);
    if (offset)
        put(g, "%s", offset);
    else
        write_offset(g, reach);
    g->used.reach += reach;
    note(g, before);
}

static void write_call(generator *g, footprint limit, int depth)
{
    if (!write_one_of(g, &g->functions, limit)) put(g, "times");
    write_pattern(g, "($v, $v)", limit, depth);
}

static void write_value(generator *g, footprint limit, int depth)
{
    const int choice = pick(g, 0, 19);
    if (depth <= 0) {
        if (g->has_arrays && limit.uses & USES_PLACE && one_in(g, 7))
            write_element(g, limit);
        else if (choice < 2 && limit.uses & USES_PLACE)
            write_coordinate(g, limit);
        else
            write_pattern(g, choice < 4 ? "$u" : choice < 11 ? "$f" : "$s", limit, 0);
    } else if (choice < 10)
        write_pattern(g, generator_choose(g, arithmetic), limit, depth - 1);
    else if (choice < 14)
        write_pattern(g, generator_choose(g, built_ins), limit, depth - 1);
    else if (choice < 16)
        write_shifted(g, ONE_OF(g, "($v)", "($v)", "(($v, $v) * $f)(1)"), NULL, limit, depth - 1);
    else if (choice < 19)
        write_pattern(g, generator_choose(g, tuples_and_calls), limit, depth - 2);
    else
        write_call(g, limit, depth - 1);
}

static void write_placeholder(generator *g, char letter, footprint limit, int depth)
{
    switch (letter) {
    case 'v': write_value(g, limit, depth); break;
    case 'u': write_uniform(g, limit); break;
    case 'f': write_name(g, limit); break;
    case 's': write_shifted(g, "$f", NULL, limit, 0); break;
    case 'e': write_shifted(g, "$f", "[e]", limit, 0); break;
    case 'w': write_tuple(g, limit); break;
    case 'n': put(g, "0.%02d", pick(g, 5, 95)); break;
    case 'b': write_pattern(g, generator_choose(g, bounded), limit, depth); break;
    case 'r':
        if (one_in(g, 4))
            write_sample(g, limit);
        else
            write_pattern(g, generator_choose(g, reductions), limit, depth);
        break;
    case 'p':
        write_pattern(g, ONE_OF(g, "(1 + abs($v))", "(1.5 + $f^2)", "(1 + abs($u))"), limit, depth);
        break;
    case 'c':
        write_pattern(g, generator_choose(g, one_in(g, 4) ? logic : conditions), limit, 0);
        break;
    default: abort();
    }
}

void write_pattern(generator *g, const char *pattern, footprint limit, int depth)
{
    for (;;) {
        const int plain = (int)strcspn(pattern, "$");
        put(g, "%.*s", plain, pattern);
        if (!pattern[plain]) return;
        write_placeholder(g, pattern[plain + 1], limit, depth);
        pattern += plain + 2;
    }
}

footprint fill(generator *g, const char *pattern, unsigned uses, int reach, int depth)
{
    g->used = (footprint){0};
    write_pattern(g, pattern, (footprint){uses, reach}, depth);
    return g->used;
}
