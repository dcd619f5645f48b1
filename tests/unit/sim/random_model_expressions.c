// Random expressions. Each form keeps its operands where the operation is defined.
#include <stdlib.h>
#include <string.h>

#include "random_model_private.h"

int random_between(uint64_t *state, int least, int most)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15; // SplitMix64
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return least + (int)((bits ^ bits >> 31) % (uint64_t)(most - least + 1));
}

int generator_pick(generator *g, int least, int most)
{
    return random_between(&g->random, least, most);
}

bool generator_one_in(generator *g, int count) { return generator_pick(g, 1, count) == 1; }

const char *generator_choose(generator *g, const char *const *choices)
{
    int count = 1;
    while (choices[count]) count++;
    return choices[generator_pick(g, 0, count - 1)];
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

static const char *const tuples_and_calls[] = {"total(($v, $v, $v))",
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
                                               NULL};

static const char *const conditions[] = {"($v < $v)",  "($v > $n)",        "($f <= $u)",
                                         "($v >= $v)", "(floor($v) == 0)", "(sign($f) != 1)",
                                         "(p0 < $n)",  "($u > $n)",        NULL};

static const char *const logic[] = {"($c and $c)",        "($c or $c)",         "(not $c)",
                                    "($c and floor($v))", "(1e-60 * $u or $c)", NULL};

static const char *const bounded[] = {
    "soften($v)", "max(-2, min($v, 2))", "($v % 2 - 1)", "sin($v)", "tanh($v)", NULL};

static const char *const reductions[] = {
    "sum($v)", "mean($v)",     "rms($v)",         "min($v)",
    "max($v)", "max(abs($v))", "sqrt(sum($v^2))", "total(sum(($f, $v)))",
    NULL};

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
static const random_name *find_name(generator *g, const random_name *names, int count,
                                    footprint limit)
{
    for (int attempt = 0; attempt < 2 * count; attempt++) {
        const random_name *name = &names[generator_pick(g, 0, count - 1)];
        if (fits(name->needs, limit)) return name;
    }
    return NULL;
}

static void write_uniform(generator *g, footprint limit)
{
    const char *pattern =
        ONE_OF(g, "$n", "$n", "p0", "p1", "dx", "(pi / 4)", "(1 / nx)", "total(spacing)");
    if (limit.uses & USES_TIME && generator_one_in(g, 3)) {
        pattern = ONE_OF(g, "t", "dt", "cos(9 * t)", "(n % 3)", "(1 / (n + 1))");
        g->used.uses |= USES_TIME;
    }
    generator_write(g, pattern, limit, 0);
}

static void write_coordinate(generator *g, footprint limit)
{
    g->used.uses |= USES_PLACE;
    const char *pattern =
        g->model.dim == 1 || generator_one_in(g, 2)
            ? ONE_OF(g, "sin(7 * x)", "(i / nx)", "(x % 1)", "(i % 3)", "(i < nx / 2)")
            : ONE_OF(g, "cos(5 * y)", "(j / ny)", "(y / (ny * dy))", "((i + 2 * j) % 5 / 4)",
                     "sin(x * y)");
    generator_write(g, pattern, limit, 0);
}

static void write_name(generator *g, footprint limit)
{
    const random_name *name = find_name(g, g->names, g->name_count, limit);
    if (name) {
        note(g, name->needs);
        hc_text_add(&g->text, "%s", name->text);
    } else if (limit.uses & USES_PLACE)
        write_coordinate(g, limit);
    else
        write_uniform(g, limit);
}

// A field that has rules on its low sides only, read towards one of those.
static bool write_one_sided(generator *g, footprint limit)
{
    const int field = generator_pick(g, 0, MAX_RANDOM_FIELDS - 1);
    if (!(g->low_ruled & limit.uses & 1U << field)) return false;
    note(g, (footprint){1U << field, 1});
    hc_text_add(&g->text, "u%d[-axes(%d)]", field, generator_pick(g, 0, g->model.dim - 1));
    return true;
}

static void write_offset(generator *g, int reach)
{
    const int far = generator_one_in(g, 2) ? reach : -reach,
              near = generator_pick(g, -reach, reach);
    const bool along_x = g->model.dim == 1 || generator_one_in(g, 2);
    if (generator_one_in(g, 2))
        hc_text_add(&g->text, "[%d * %c]", far, along_x ? 'X' : 'Y');
    else if (g->model.dim == 1)
        hc_text_add(&g->text, "[%d]", far);
    else
        hc_text_add(&g->text, "[%d, %d]", along_x ? far : near, along_x ? near : far);
}

static void write_shifted(generator *g, const char *pattern, footprint limit, int depth)
{
    if (limit.reach == 0) {
        generator_write(g, pattern, limit, depth);
        return;
    }
    if (write_one_sided(g, limit)) return;
    const int reach = generator_one_in(g, 4) ? generator_pick(g, 1, limit.reach) : 1;
    const footprint before = g->used;
    g->used.reach = 0;
    generator_write(g, pattern, (footprint){limit.uses & ~g->unshiftable, limit.reach - reach},
                    depth);
    write_offset(g, reach);
    g->used.reach += reach;
    note(g, before);
}

static void write_call(generator *g, footprint limit, int depth)
{
    const random_name *function = find_name(g, g->functions, g->function_count, limit);
    if (function) note(g, function->needs);
    hc_text_add(&g->text, "%s", function ? function->text : "times");
    generator_write(g, "($v, $v)", limit, depth);
}

static void write_value(generator *g, footprint limit, int depth)
{
    const int choice = generator_pick(g, 0, 19);
    if (depth <= 0) {
        if (choice < 2 && limit.uses & USES_PLACE)
            write_coordinate(g, limit);
        else
            generator_write(g, choice < 4 ? "$u" : choice < 11 ? "$f" : "$s", limit, 0);
    } else if (choice < 11)
        generator_write(g, generator_choose(g, arithmetic), limit, depth - 1);
    else if (choice < 15)
        generator_write(g, generator_choose(g, built_ins), limit, depth - 1);
    else if (choice < 17)
        write_shifted(g, ONE_OF(g, "($v)", "($v)", "(($v, $v) * $f)(1)"), limit, depth - 1);
    else if (choice < 19)
        generator_write(g, generator_choose(g, tuples_and_calls), limit, depth - 2);
    else
        write_call(g, limit, depth - 1);
}

static void write_placeholder(generator *g, char letter, footprint limit, int depth)
{
    switch (letter) {
    case 'v': write_value(g, limit, depth); break;
    case 'u': write_uniform(g, limit); break;
    case 'f': write_name(g, limit); break;
    case 's': write_shifted(g, "$f", limit, 0); break;
    case 'n': hc_text_add(&g->text, "0.%02d", generator_pick(g, 5, 95)); break;
    case 'b': generator_write(g, generator_choose(g, bounded), limit, depth); break;
    case 'r': generator_write(g, generator_choose(g, reductions), limit, depth); break;
    case 'p':
        generator_write(g, ONE_OF(g, "(1 + abs($v))", "(1.5 + $f^2)", "(1 + abs($u))"), limit,
                        depth);
        break;
    case 'c':
        generator_write(g, generator_choose(g, generator_one_in(g, 4) ? logic : conditions), limit,
                        0);
        break;
    default: abort();
    }
}

void generator_write(generator *g, const char *pattern, footprint limit, int depth)
{
    for (;;) {
        const int plain = (int)strcspn(pattern, "$");
        hc_text_add(&g->text, "%.*s", plain, pattern);
        if (!pattern[plain]) return;
        write_placeholder(g, pattern[plain + 1], limit, depth);
        pattern += plain + 2;
    }
}
