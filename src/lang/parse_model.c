// A whole model: its own file, the libraries that it uses, and what must hold among statements.
#include <stdlib.h>
#include <string.h>

#include "lang/parser.h"

enum { MAX_USES = 256 };

static const hc_stmt *at_most_one(hc_arena *arena, hc_stmts statements, hc_stmt_kind kind,
                                  const char *word)
{
    const hc_stmt *found = NULL;
    for (int index = 0; index < statements.count; index++) {
        const hc_stmt *stmt = statements.items[index];
        if (stmt->kind != kind) continue;
        if (found)
            hc_raise_at(arena, stmt->place, "a model has only one '%s', and line %d has another",
                        word, hc_place_line(found->place));
        found = stmt;
    }
    return found;
}

// Only a mesh has groups, and they cannot be periodic.
static void check_sides(hc_arena *arena, const hc_stmt *stmt, const hc_stmt *grid)
{
    for (int k = 0; k < stmt->groups.count && (grid || stmt->kind == HC_STMT_PERIODIC); k++)
        if (stmt->groups.items[k]->kind != HC_EXPR_NAME)
            hc_raise_at(arena, stmt->groups.items[k]->place,
                        "expected a side: x, y or z%s, found '%s'",
                        grid ? ", with '-' or '+' for one end" : ", since only an axis is periodic",
                        stmt->groups.items[k]->text);
    if (grid && stmt->sides >> 2 * grid->value->args.count)
        hc_raise_at(arena, stmt->place,
                    "this rule names an axis that the grid lacks; it has only %s",
                    grid->value->args.count == 1 ? "x" : "x and y");
}

static void check_structure(hc_arena *arena, const hc_source *source, hc_stmts statements)
{
    at_most_one(arena, statements, HC_STMT_PRECISION, "precision");
    at_most_one(arena, statements, HC_STMT_STEP, "step");
    const hc_stmt *grid = at_most_one(arena, statements, HC_STMT_GRID, "grid");
    const hc_stmt *mesh = at_most_one(arena, statements, HC_STMT_MESH, "mesh");
    if (!grid && !mesh)
        hc_raise_at(arena, (hc_place){source, 0},
                    "the model has no grid; add one, as in 'grid 64, 64', or a 'mesh'");
    if (grid && mesh)
        hc_raise_at(arena, mesh->place, "a model has a grid or a mesh, and line %d has a grid",
                    hc_place_line(grid->place));
    for (int index = 0; index < statements.count; index++)
        check_sides(arena, statements.items[index], grid);
}

// A function, and when it was met.
typedef struct {
    const hc_expr *name;
    int order;
} definition;

static int by_name_then_order(const void *left, const void *right)
{
    const definition *a = left, *b = right;
    const int comparison = strcmp(a->name->text, b->name->text);
    return comparison ? comparison : a->order - b->order;
}

static void refuse_duplicates(hc_arena *arena, hc_stmts functions)
{
    definition *sorted = HC_NEW(arena, definition, functions.count + 1);
    for (int index = 0; index < functions.count; index++)
        sorted[index] = (definition){functions.items[index]->names.items[0], index};
    qsort(sorted, functions.count, sizeof *sorted, by_name_then_order);
    for (int index = 1; index < functions.count; index++) {
        const hc_expr *earlier = sorted[index - 1].name, *name = sorted[index].name;
        if (!strcmp(earlier->text, name->text))
            hc_raise_at(arena, name->place, "function '%s' is already defined at %s:%d", name->text,
                        earlier->place.source->path, hc_place_line(earlier->place));
    }
}

// Each file counts once, so libraries may share a library, or use each other.
static hc_stmts gather_library(hc_arena *arena, hc_exprs uses)
{
    hc_stmts functions = {0};
    HC_LIST(const char *) seen = {0};
    for (int next = 0; next < uses.count; next++) {
        const hc_expr *name = uses.items[next];
        if (next == MAX_USES)
            hc_raise_at(arena, name->place, "a model and its libraries may have at most %d uses",
                        MAX_USES);
        const hc_source *source = hc_source_open_library(arena, name->place, name->text);
        bool is_new = true;
        for (int index = 0; index < seen.count; index++)
            is_new = is_new && strcmp(seen.items[index], source->identity) != 0;
        if (!is_new) continue;
        HC_PUSH(arena, seen, source->identity);

        const hc_parsed_file file = hc_parse_statements(arena, source, true);
        for (int index = 0; index < file.statements.count; index++)
            HC_PUSH(arena, functions, file.statements.items[index]);
        for (int index = 0; index < file.uses.count; index++)
            HC_PUSH(arena, uses, file.uses.items[index]);
    }
    refuse_duplicates(arena, functions);
    return functions;
}

hc_syntax hc_parse(hc_arena *arena, const hc_source *source)
{
    const hc_parsed_file model = hc_parse_statements(arena, source, false);
    check_structure(arena, source, model.statements);
    return (hc_syntax){model.statements, gather_library(arena, model.uses)};
}
