// Random statements. Whatever is assigned to a field is bounded, a bounded increment, or a damped
// linear stencil; inside loops, increments are left out.
#include "random_model_private.h"

static void indent(generator *g, setting in) { put(g, "%*s", 2 * in.depth, ""); }

static footprint finish(generator *g, setting in, const char *pattern, int depth)
{
    const footprint used =
        fill(g, pattern, in.uses, g->reach, in.depth > 1 && depth > 1 ? 1 : depth);
    put(g, "\n");
    return used;
}

// One whole line, of a format and then a pattern.
#define LINE(g, in, pattern, depth, ...) \
    (indent(g, in), put(g, __VA_ARGS__), finish(g, in, pattern, depth))

static const char *name_of(const generator *g, int field) { return g->fields[field].text; }
static bool is_shiftable(const generator *g, int field) { return !(g->unshiftable >> field & 1); }

static int any_target(generator *g, setting in)
{
    return pick(g, in.first_target, g->field_count - 1);
}

// A target other than `field`, if there is one.
static int other_target(generator *g, setting in, int field)
{
    const int count = g->field_count - in.first_target;
    if (count == 1) return field;
    return in.first_target + (field - in.first_target + pick(g, 1, count - 1)) % count;
}

// Names

void write_let(generator *g, setting in)
{
    const int count = one_in(g, 5) ? 2 : 1;
    indent(g, in);
    put(g, "let q%d", g->serial);
    if (count == 2) put(g, ", q%d", g->serial + 1);
    const char *pattern = count == 2
                              ? ONE_OF(g, " = $v, $f\n", " = mix($v, $f)\n")
                              : ONE_OF(g, " = $v\n", " = $b\n", " = $f\n", " = $u * ($s - $f)\n");
    footprint needs = fill(g, pattern, in.uses, pick(g, 0, g->reach), 1);
    if (in.depth == 0 && needs.uses & USES_PLACE) needs.uses |= USES_CENTRES;
    for (int k = 0; k < count; k++) define(&g->names, named(needs, "q%d", g->serial++));
}

void write_monitor(generator *g, setting in)
{
    if (one_in(g, 4)) {
        LINE(g, in, ONE_OF(g, "sum($w)", "($r, ($u, $r))", "[max($e) for e in axes]"), 0,
             "monitor list%d = ", g->serial++);
        return;
    }
    const int number = g->monitors++;
    const bool has_let = one_in(g, 5);
    if (has_let) LINE(g, in, "$r", 0, "let r%d = ", number);
    indent(g, in);
    put(g, "monitor m%d = ", number);
    if (has_let) put(g, "r%d / 3 - ", number);
    if (number > 0 && one_in(g, 4)) put(g, "m%d * 0.1 + ", number - 1);
    const char *pattern = ONE_OF(g, "$r", "$r", "$r", "$u * $r - $r");
    finish(g, in, pattern, pick(g, 0, 1));
    define(&g->uniforms, named((footprint){USES_ANYTHING, 0}, "soften(m%d)", number));
}

static void write_temporary(generator *g, setting in)
{
    const int number = g->serial++;
    const footprint needs = {USES_TEMPORARIES, 0};
    const bool is_tuple = one_in(g, 3);
    LINE(g, in, is_tuple ? "($b, $u)" : ONE_OF(g, "$b", "$b", "$u"), 1, "field a%d = ", number);
    define(&g->names, named(needs, is_tuple ? "a%d.x" : "a%d", number));
    define(&g->names, named(needs, is_tuple ? "a%d.y" : "a%d", number));
    for (int axis = 0; axis < g->model.dim && !is_tuple; axis++)
        if (g->periodic[axis])
            define(&g->names,
                   named((footprint){USES_TEMPORARIES, 1}, "a%d[-%c]", number, "XYZ"[axis]));
    if (one_in(g, 2)) LINE(g, in, "$n * $b", 1, "a%d %s ", number, ONE_OF(g, "=", "+=", "-="));
}

static void write_scalar(generator *g, setting in)
{
    if (one_in(g, 3) || g->scalars.count == 0) {
        const random_name name = named((footprint){USES_TIME, 0}, "s%d", g->serial++);
        LINE(g, in, "$u", 0, "scalar %s = ", name.text);
        define(&g->scalars, name);
        define(&g->uniforms, name);
        return;
    }
    const char *name = g->scalars.items[pick(g, 0, g->scalars.count - 1)].text;
    if (in.uses & USES_REDUCTIONS && one_in(g, 2))
        LINE(g, in, "$r)", 0, "%s = soften(%s + ", name, name);
    else
        LINE(g, in, "$n * soften($u)", 0, "%s %s ", name, ONE_OF(g, "=", "+=", "-="));
}

// Assignments

static void write_stencil(generator *g, setting in, const char *name)
{
    if (one_in(g, 2)) {
        LINE(g, in, "", 0, "%s += 0.1 * (total([%s[e] + %s[-e] for e in axes]) - 7 * %s)", name,
             name, name, name);
        return;
    }
    indent(g, in);
    put(g, "%s += 0.1 * (-7 * %s", name, name);
    for (int axis = 0; axis < g->model.dim; axis++)
        put(g, " + %s[%c] + %s[-%c]", name, "XYZ"[axis], name, "XYZ"[axis]);
    put(g, ")\n");
}

static void write_pair(generator *g, setting in, const char *name, const char *other)
{
    if (one_in(g, 3))
        LINE(g, in, "$b", 1, "%s, %s = %s, ", name, other, other);
    else if (one_in(g, 3)) {
        indent(g, in);
        put(g, "%s, %s = soften(2 * %s - %s + ", name, other, name, other);
        fill(g, "$s * $v", in.uses, g->reach, 0);
        put(g, "), %s\n", name);
    } else
        LINE(g, in,
             in.depth > 1 ? "= $b, $b"
                          : ONE_OF(g, "= $b, $b", "= $b", "-= 0.1 * ($b, $b)",
                                   "+= $b * 0.1, soften($v) / 7"),
             1, "%s, %s ", name, other);
}

static void write_whole_tuple(generator *g, setting in, int other)
{
    const char *name = g->tuple.text;
    switch (pick(g, 0, 4)) {
    case 0: LINE(g, in, "$v)", 1, "%s = soften(%s * ", name, name); break;
    case 1: LINE(g, in, "$v) for c in $w]", 1, "%s = [soften(c - ", name); break;
    case 2: LINE(g, in, "$v) }", 1, "for c in %s { c = soften(c + ", name); break;
    case 3: LINE(g, in, "$b)", 1, "relax(%s, ", name); break;
    default:
        if (g->tuple.needs.uses >> other & 1)
            LINE(g, in, "soften($w + $s) * 0.1", 0, "%s -= ", name);
        else
            LINE(g, in, ONE_OF(g, "(soften($w), $b) / 9", "0.1 * soften($w), $b / 9"), 0,
                 "%s, %s += ", name, name_of(g, other));
    }
}

static void write_call(generator *g, setting in, const char *name, const char *other)
{
    switch (pick(g, name == other ? 2 : 0, 7)) {
    case 0: LINE(g, in, "$b)", 1, "relax((%s, %s), ", name, other); break;
    case 1: LINE(g, in, "$v)", 0, "rotate(%s, %s, ", name, other); break;
    case 2: LINE(g, in, "$b)", 1, "relax(%s, ", name); break;
    case 3: LINE(g, in, "$b) * $f)", 0, "%s = soften(%s + nudge(%s, ", name, other, other); break;
    case 4: LINE(g, in, "$b))", 1, "%s -= 0.1 * soften(nudge(%s, ", name, name); break;
    case 5: LINE(g, in, "$b)))", 0, "%s = soften(times(%s, nudge(%s, ", name, other, other); break;
    case 6: LINE(g, in, "if $c then staged($v) else $b", 0, "%s = ", name); break;
    default: LINE(g, in, "staged($v) * $n + soften($s)", 1, "%s = ", name);
    }
}

static void write_assignment(generator *g, setting in, int field)
{
    const int other = other_target(g, in, field);
    const char *name = name_of(g, field);
    const unsigned tuple = g->tuple.needs.uses;
    if (tuple >> field & 1 && !(tuple & ((1U << in.first_target) - 1)) && one_in(g, 2)) {
        if (!(tuple & g->unshiftable) && one_in(g, 4))
            write_stencil(g, in, g->tuple.text);
        else
            write_whole_tuple(g, in, other);
    } else if (one_in(g, 6) && is_shiftable(g, field))
        write_stencil(g, in, name);
    else if (one_in(g, 5))
        write_call(g, in, name, name_of(g, other));
    else if (other != field && one_in(g, 3))
        write_pair(g, in, name, name_of(g, other));
    else {
        const char *pattern = in.depth == 1 && one_in(g, 2)
                                  ? ONE_OF(g, "+= 0.2 * $b", "-= $b / 3", "+= $b")
                                  : ONE_OF(g, "= $b", "= $n * $b + $n * soften($f)");
        const int depth = pick(g, 1, 2);
        LINE(g, in, pattern, depth, "%s ", name);
    }
}

static void write_any_source(generator *g, setting in)
{
    const int field = any_target(g, in);
    const unsigned tuple = g->tuple.needs.uses;
    if (in.first_target == 0 && tuple >> field & 1 && one_in(g, 2))
        write_source(g, in, g->tuple.text, __builtin_popcount(tuple));
    else
        write_source(g, in, name_of(g, field), 0);
}

// A temporary that is like a field, or like a tuple of them, and an update that reads its walls.
static void write_difference(generator *g, setting in, const char *target)
{
    const random_name *like = &g->fields[pick(g, 0, g->field_count - 1)];
    if (like->needs.uses & g->tuple.needs.uses && !(g->tuple.needs.uses & g->nonlinear))
        like = one_in(g, 3) ? like : &g->tuple;
    const bool is_tuple = like == &g->tuple, has_rules = !(like->needs.uses & g->unshiftable);
    const footprint needs = {has_rules ? USES_DIFFERENCES : USES_TEMPORARIES, 0};
    random_name name = named(needs, "a%d", g->serial++);
    LINE(g, in, "$b", 1, "field %s like %s = ", name.text, like->text);
    if (one_in(g, 4)) {
        const random_name first = name;
        name = named(needs, "a%d", g->serial++);
        LINE(g, in, "$n", 0, "field %s like %s = %s * ", name.text, first.text, first.text);
    }
    if (one_in(g, 5))
        write_source(g, in, name.text, is_tuple ? __builtin_popcount(like->needs.uses) : 0);
    if (has_rules && one_in(g, 2)) write_stencil(g, in, name.text);
    if (has_rules)
        LINE(g, in, "", 0, "%s = soften(%s + %s(total([%s[e] - %s[-e] / 3 for e in axes])))",
             target, target, is_tuple ? "total" : "", name.text, name.text);
    for (int copies = 0; copies < 3; copies++)
        define(&g->names, is_tuple ? named(needs, "%s(%d)", name.text, copies % 2) : name);
}

// Blocks

// Writes a block that updates `field`, up to its closing brace, and then forgets its names.
static void write_body(generator *g, setting in, int field, const random_name *variable)
{
    const int names = g->names.count, uniforms = g->uniforms.count, scalars = g->scalars.count;
    if (variable) define(&g->uniforms, *variable);
    in.depth++;
    write_update(g, in, field);
    if (one_in(g, 4)) write_update(g, in, any_target(g, in));
    g->names.count = names;
    g->uniforms.count = uniforms;
    g->scalars.count = scalars;
}

static void write_for(generator *g, setting in, int field)
{
    const int other = other_target(g, in, field);
    const char *name = name_of(g, field);
    if (other != field && one_in(g, 4))
        LINE(g, in, "$v) }", 1, "for c in (%s, %s) { c = soften(c - ", name, name_of(g, other));
    else if (is_shiftable(g, field) && one_in(g, 4))
        LINE(g, in, "$f) }", 0,
             "for c, e in ((0.7, X), (-p1, -axes(dim - 1))) { %s = soften(c * %s[e] + ", name,
             name);
    else {
        const random_name variable = named((footprint){0}, "d%d", g->serial++);
        LINE(g, in, ONE_OF(g, "0..2 {", "2..whole {", "($n, $u) {"), 0, "for %s in ",
             variable.text);
        write_body(g, in, field, &variable);
        LINE(g, in, "", 0, "}");
    }
}

static void write_if(generator *g, setting in, int field)
{
    if (one_in(g, 2)) { // which must not make the field a changing one
        LINE(g, in, "", 0, "%s { %s = 0 }", ONE_OF(g, "if p0 > 1", "for d in whole..3"),
             name_of(g, 0));
        write_assignment(g, in, field);
        return;
    }
    LINE(g, in, "$n {", 0, "if p0 < ");
    write_body(g, in, field, NULL);
    LINE(g, in, "", 0, "} else {");
    write_body(g, in, field, NULL);
    LINE(g, in, "", 0, "}");
}

// A counter bounds the rounds. The names from before the loop stay in use, inside and after it.
static void write_repeat(generator *g, setting in, int field)
{
    const random_name rounds = named((footprint){USES_TIME, 0}, "c%d", g->serial++);
    if (in.depth > 0) {
        LINE(g, in, "", 0, "let q%d = %s", g->serial, name_of(g, field));
        for (int copies = 0; copies < 2; copies++)
            define(&g->names, named(g->fields[field].needs, "q%d", g->serial));
        g->serial++;
    }
    LINE(g, in, "0", 0, "scalar %s = ", rounds.text);
    const char *pattern = in.uses & USES_REDUCTIONS && one_in(g, 2)
                              ? "3 or sin(99 * soften($r)) > 0.6 max whole {"
                              : ONE_OF(g, "2 max 2 {", "n % 3 max 9 {", "1 + n % 2 max whole {");
    LINE(g, in, pattern, 0, "repeat until %s >= ", rounds.text);
    setting inside = in;
    inside.repeats++;
    write_body(g, inside, field, &rounds);
    LINE(g, in, "", 0, "  %s += 1", rounds.text);
    LINE(g, in, "", 0, "}");
    define(&g->uniforms, rounds);
}

static void write_wait(generator *g, setting in)
{
    if (one_in(g, 3))
        LINE(g, in, ONE_OF(g, "abs($r) < 1e30", "t >= 0 and $u < 1e30"), 0, "require ");
    else
        LINE(g, in,
             ONE_OF(g, "= 0.05 + 0.1 * abs(soften($r))", "= if n % 4 == 1 then 0.1 * $n else dt",
                    "+= dt * 0.01"),
             0, "dt ");
}

void write_update(generator *g, setting in, int field)
{
    if (in.depth > 0 && one_in(g, 2)) write_let(g, in);
    if (in.depth > 0 && one_in(g, 7)) write_temporary(g, in);
    if (in.depth > 0 && one_in(g, 7)) write_difference(g, in, name_of(g, field));
    if (one_in(g, 6)) write_scalar(g, in);
    if (one_in(g, 12)) write_any_source(g, in);
    const bool may_nest = in.depth < 3;
    if (in.may_wait && may_nest && one_in(g, in.repeats == 1 ? 3 : 6))
        write_repeat(g, in, field);
    else if (may_nest && one_in(g, 9))
        write_for(g, in, field);
    else if (may_nest && one_in(g, 12))
        write_if(g, in, field);
    else
        write_assignment(g, in, field);
    if (one_in(g, 6)) write_any_source(g, in);
    if (in.may_wait && one_in(g, 5)) write_wait(g, in);
    if (one_in(g, 30)) LINE(g, in, "", 0, "require whole > p0");
}

void write_step(generator *g, setting in)
{
    const int names = g->names.count, uniforms = g->uniforms.count;
    const int changing = g->field_count - in.first_target, first = pick(g, 0, changing - 1);
    const int updates = (changing < 3 ? changing : 3) + one_in(g, 3);
    const char *last = name_of(g, g->field_count - 1);
    put(g, "step {\n  let before = %s\n", last);
    const int layer_line = g->model.has_layer ? pick(g, 0, updates - 1) : -1;
    for (int index = 0; index < updates; index++) {
        if (index == layer_line) write_layer_update(g, in, name_of(g, any_target(g, in)));
        write_update(g, in, in.first_target + (first + index) % changing);
        if (one_in(g, 4)) write_monitor(g, in);
        if (one_in(g, 3)) write_probe(g, in);
    }
    if (one_in(g, 2) || g->monitors == 0)
        put(g, "  monitor m%d = sqrt(sum((%s - before)^2))\n", g->monitors++, last);
    put(g, "}\n");
    g->names.count = names;
    g->uniforms.count = uniforms;
}
