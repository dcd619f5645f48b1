// A random layer along the walls, and a field `psi` that lives in it. Often something spoils that,
// so that the field matters outside the layer after all.
#include <stdio.h>

#include "random_model_private.h"

static void write_condition(generator *g)
{
    const int style = pick(g, 0, 3), dim = g->model.dim,
              first = one_in(g, 2) ? 0 : pick(g, 0, dim - 1);
    const int last = one_in(g, 2) ? dim - 1 : first;
    put(g, "let near = %s", style == 3 ? "0 < " : "");
    for (int axis = first; axis <= last; axis++) {
        const char index = "ijk"[axis], name = "xyz"[axis];
        if (axis > first) put(g, style == 3 ? " + " : " or ");
        if (style == 0)
            put(g, "%c < width or %c >= n%c - width", index, index, name);
        else if (style == 1 && one_in(g, 2))
            put(g, "%c < %s + width * d%c", name, g->origin[axis], name);
        else if (style == 1)
            put(g, "%c > %s + (n%c - width) * d%c", name, g->origin[axis], name, name);
        else if (style == 2)
            put(g, "min(%c, n%c - 1 - %c) < width", index, name, index);
        else
            put(g, "max(0, width - %c)^2", index);
    }
    put(g, "\n");
}

void write_layer(generator *g, bool has_walls)
{
    put(g, "param width = %d\n", one_in(g, 3) ? 2 : 1);
    write_condition(g);
    const bool is_staggered = one_in(g, 6);
    put(g, "field psi");
    for (int axis = 0; is_staggered && axis < g->model.dim; axis++)
        put(g, "%s%s%s", axis ? ", " : " at (", ONE_OF(g, "0", "0.5"),
            axis == g->model.dim - 1 ? ")" : "");
    put(g, " = %s\n", ONE_OF(g, "0", "0", "sin(3 * i)"));
    if (has_walls)
        put(g, "boundary: psi %s\n",
            ONE_OF(g, "= 0", "dirichlet(0.3)", is_staggered ? "= t" : "neumann(0)"));
    if (one_in(g, 5)) snprintf(g->model.load, sizeof g->model.load, "%s", save_grid(g).text);
}

static void write_line(generator *g, setting in, const char *start, const char *pattern)
{
    put(g, "%*s%s", 2 * in.depth, "", start);
    fill(g, pattern, in.uses, g->reach, 0);
    put(g, "\n");
}

static void write_spoiler(generator *g, setting in, const char *field)
{
    switch (pick(g, 0, 8)) {
    case 0: write_source(g, in, "psi", 0); break;
    case 1:
        write_line(g, in, "", ONE_OF(g, "psi = psi / 2", "psi = -psi", "psi += $n * near"));
        break;
    case 2: put(g, "  monitor m%d = sum(%s)\n", g->monitors++, ONE_OF(g, "psi", "psi[X]")); break;
    case 5:
        write_line(g, in, "let fresh = if near then soften(psi + ", "$s) else 0");
        write_line(g, in, "psi = fresh", "");
        write_line(g, in, field,
                   in.uses & USES_REDUCTIONS ? " += fresh * soften($r) / 9" : " += fresh / 9");
        break;
    case 3: define(&g->names, named((footprint){USES_LAYER, 0}, "psi")); break;
    case 4:
        define(&g->names, named((footprint){USES_LAYER, 0}, "(if near then psi else 0)"));
        break;
    default:
        write_line(g, in, field,
                   ONE_OF(g, " += 0.1 * psi", " += if near then 0.1 * psi[X] else 0",
                          " += (if near then 0.1 * psi else 0)[-X]",
                          " += if near[X] then psi else 0", " += if near then 0 else 0.1 * psi",
                          " += if i < 5 then psi / 9 else 0",
                          " += if near or n == 2 then psi / 9 else 0"));
    }
}

void write_layer_update(generator *g, setting in, const char *field)
{
    const char *use = ONE_OF(g, " += 0.1 * (if near then $b + psi else $b)",
                             " -= if near then soften(psi * $v) / 9 else 0",
                             " += 0.1 * (if not near then $b else psi)");
    const bool is_used_first = one_in(g, 3);
    if (is_used_first) write_line(g, in, field, use);
    if (one_in(g, 4)) write_spoiler(g, in, field);
    write_line(g, in, "psi = if near then ",
               one_in(g, 6) ? ONE_OF(g, "$b else -0", "$b else $n", "$b else psi",
                                     "soften($s + psi[-X]) else 0")
                            : ONE_OF(g, "$n * psi + $b / 9 else 0", "soften(psi - $s) else 0"));
    if (!is_used_first) write_line(g, in, field, use);
    if (one_in(g, 4)) write_spoiler(g, in, field);
}
