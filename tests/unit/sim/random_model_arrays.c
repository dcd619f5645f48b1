// Random arrays in files, and the ways to index them.
#include <stdlib.h>

#include "npy_file.h"
#include "random_model_private.h"

// Without `values`, they are random and lie between -1 and 1.
static random_name save_array(generator *g, int rank, const int64_t *shape, const double *values)
{
    const random_name path = named((footprint){0}, "array%d.npy", g->files++);
    int64_t count = 1;
    for (int axis = 0; axis < rank; axis++) count *= shape[axis];
    double *drawn = calloc(count, sizeof *drawn);
    if (!drawn) abort();
    for (int64_t k = 0; k < count; k++) drawn[k] = pick(g, -999, 999) / 999.0;
    save_npy(path.text, rank, shape, values ? values : drawn);
    free(drawn);
    return path;
}

random_name save_grid(generator *g)
{
    int64_t shape[3];
    for (int axis = 0; axis < g->model.dim; axis++)
        shape[g->model.dim - 1 - axis] = g->model.size[axis];
    return save_array(g, g->model.dim, shape, NULL);
}

void write_read(generator *g, int rank, const int64_t *shape, const double *values)
{
    put(g, "read(\"%s\")", save_array(g, rank, shape, values).text);
}

void write_arrays(generator *g)
{
    g->has_arrays = true;
    put(g, "let table = read(\"%s\")\n", save_grid(g).text);
    put(g, "let list = ");
    write_read(g, 1, (const int64_t[]){7}, NULL);
    put(g, "\nlet sheet = ");
    write_read(g, 2, (const int64_t[]){5, 7}, NULL);
    put(g, "\n");
}

// An index for each axis of the grid, which is valid inside it or, if `is_padded`, everywhere.
static void write_table(generator *g, bool is_padded)
{
    const bool one_by_one = one_in(g, 4);
    put(g, "table(");
    for (int axis = g->model.dim - 1; axis >= 0; axis--) {
        const char index = "ijk"[axis], name = "xyz"[axis];
        const int style = pick(g, 0, 7);
        if (style == 0)
            put(g, "floor(%c + %d) %% n%c", index, pick(g, -2, 2), name);
        else if (style == 1)
            put(g, "floor(n%c * p0)", name);
        else if (is_padded)
            put(g, "max(0, min(floor(%c), n%c - 1))", index, name);
        else if (style == 2)
            put(g, "n%c - 1 - %c", name, index);
        else
            put(g, style == 3 ? "floor(%c / 2)" : "%c", index);
        put(g, !axis ? ")" : one_by_one ? ")(" : ", ");
    }
    g->used.uses |= is_padded ? USES_PLACE : USES_PLACE | USES_TABLE;
}

void write_uniform_element(generator *g, footprint limit)
{
    const bool changes = limit.uses & USES_TIME && !one_in(g, 3);
    if (changes) g->used.uses |= USES_TIME;
    write_pattern(g,
                  changes ? ONE_OF(g, "list(n % 7)", "sheet(n % 5)(whole)", "total(sheet(n % 5))",
                                   "(if n < len(list) then list(n) else $n)",
                                   "list(floor(3 + 3 * soften($u)))")
                          : ONE_OF(g, "list(whole)", "sheet(1).y", "total(list * sheet(whole))",
                                   "total([item * $n for item in list])"),
                  limit, 0);
}

void write_element(generator *g, footprint limit)
{
    const int style = pick(g, 0, 5);
    if (style < 3) {
        write_table(g, style == 0 || !(limit.uses & USES_TABLE));
        return;
    }
    g->used.uses |= USES_PLACE;
    if (style == 3 && limit.uses & USES_TIME) {
        g->used.uses |= USES_TIME;
        put(g, "%s",
            ONE_OF(g, "sheet(n % 5, floor(i) % 7)", "sheet(floor(i / 3) % 5)(n % 7)",
                   "(if n < 5 then sheet(n, floor(i) % 7) else 0)"));
    } else if (style == 4) {
        write_pattern(g, "list(floor(3 + 3 * soften($v)))", limit, 0);
    } else
        put(g, "%s",
            ONE_OF(g, "list(floor(i) % 7)", "(if i >= 0 and i < 7 then list(floor(i)) else 0.3)",
                   "total(sheet(floor(i) % 5))", "sheet(whole, floor(x * 9) % 7)"));
}
