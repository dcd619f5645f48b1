// Statements, and where each may stand.
//
// A word is a keyword only at the start of a statement that does not assign to it, so that
// `source`, `step` and the like are free as names.
#include <string.h>

#include "lang/parser.h"

typedef enum { IN_MODEL = 1, IN_LIBRARY = 2, IN_STEP = 4, IN_FUNCTION = 8 } context;

// The file or pair of braces being parsed.
typedef struct {
    context context;
    hc_stmts statements;
    hc_exprs uses;
    const hc_expr *result; // of a function, once `return` is seen
} block;

enum { MAX_NAMES = 256 };

static void statements(hc_parser *parser, block *into);

// Adds a statement that is placed at the token just taken.
static hc_stmt *add(hc_parser *parser, block *into, hc_stmt_kind kind)
{
    hc_stmt *stmt = HC_NEW(parser->arena, hc_stmt, 1);
    *stmt = (hc_stmt){.kind = kind, .place = parser->previous.place};
    HC_PUSH(parser->arena, into->statements, stmt);
    return stmt;
}

static hc_stmt *add_named(hc_parser *parser, block *into, hc_stmt_kind kind)
{
    hc_stmt *stmt = add(parser, into, kind);
    HC_PUSH(parser->arena, stmt->names, hc_parse_name(parser));
    return stmt;
}

_Noreturn static void unsupported(const hc_parser *parser, hc_place place, const char *subject)
{
    hc_raise_at(parser->arena, place, "%s not supported yet", subject);
}

// names = name ("," name)*
static void names(hc_parser *parser, hc_exprs *list)
{
    const int first = list->count;
    do {
        const hc_expr *name = hc_parse_name(parser);
        if (list->count - first == MAX_NAMES)
            hc_raise_at(parser->arena, name->place, "a list may have at most %d names", MAX_NAMES);
        for (int index = first; index < list->count; index++)
            if (!strcmp(list->items[index]->text, name->text))
                hc_raise_at(parser->arena, name->place, "'%s' is listed twice", name->text);
        HC_PUSH(parser->arena, *list, name);
    } while (hc_parser_accept(parser, ","));
}

// braces = "{" statements "}"
static block braces(hc_parser *parser, context inside)
{
    if (!hc_parser_accept_continuation(parser, "{"))
        hc_parser_fail(parser, inside == IN_FUNCTION ? "'=' or '{'" : "'{'");
    const hc_token opening = parser->previous;
    block body = {.context = inside};
    statements(parser, &body);
    hc_parser_close(parser, opening, "}");
    return body;
}

static const hc_expr *per_axis(hc_parser *parser, const char *word, int dim)
{
    if (!hc_parser_accept_continuation(parser, word)) return NULL;
    const hc_expr *tuple = hc_parse_tuple(parser);
    if (tuple->args.count != dim)
        hc_raise_at(parser->arena, tuple->place, "'%s' needs %s, like the grid's size", word,
                    dim == 1 ? "one value" : "two values with a comma between");
    return tuple;
}

// grid = "grid" tuple ("over" tuple)? ("from" tuple)?
static void grid(hc_parser *parser, block *into)
{
    hc_stmt *stmt = add(parser, into, HC_STMT_GRID);
    stmt->value = hc_parse_tuple(parser);
    const hc_exprs sizes = stmt->value->args;
    if (sizes.count > 2)
        unsupported(parser, sizes.items[2]->place, "3D grids, with more than two axes, are");
    stmt->extent = per_axis(parser, "over", sizes.count);
    stmt->origin = per_axis(parser, "from", sizes.count);
}

// precision = "precision" ("f32" | "f64")
static void precision(hc_parser *parser, block *into)
{
    if (!hc_token_is(parser->token, "f32") && !hc_token_is(parser->token, "f64"))
        hc_parser_fail(parser, "'f32' or 'f64'");
    add_named(parser, into, HC_STMT_PRECISION);
}

// initialiser = "=" expression
static const hc_expr *initialiser(hc_parser *parser)
{
    hc_parser_expect(parser, "=");
    return hc_parse_expression(parser);
}

// param = "param" name initialiser
static void param(hc_parser *parser, block *into)
{
    hc_stmt *stmt = add_named(parser, into, HC_STMT_PARAM);
    stmt->value = initialiser(parser);
}

// monitor = "monitor" name initialiser
static void monitor(hc_parser *parser, block *into)
{
    hc_stmt *stmt = add_named(parser, into, HC_STMT_MONITOR);
    stmt->value = initialiser(parser);
}

// field = "field" name ("at" expression)? initialiser
static void field(hc_parser *parser, block *into)
{
    hc_stmt *stmt = add_named(parser, into, HC_STMT_FIELD);
    if (into->context != IN_MODEL) unsupported(parser, stmt->place, "a field inside braces is");
    if (hc_parser_accept(parser, "at")) stmt->where = hc_parse_expression(parser);
    stmt->value = initialiser(parser);
    if (stmt->value->kind == HC_EXPR_TUPLE)
        unsupported(parser, stmt->value->place, "tuple fields are");
}

// let = "let" names "=" values
static void let(hc_parser *parser, block *into)
{
    hc_stmt *stmt = add(parser, into, HC_STMT_LET);
    names(parser, &stmt->names);
    hc_parser_expect(parser, "=");
    stmt->value = hc_parse_values(parser);
}

// function = "fn" name "(" names? ")" ("=" values | braces)
static void function(hc_parser *parser, block *into)
{
    hc_stmt *stmt = add_named(parser, into, HC_STMT_FUNCTION);
    const hc_token opening = parser->token;
    hc_parser_expect(parser, "(");
    if (!hc_token_is(parser->token, ")")) names(parser, &stmt->names);
    hc_parser_close(parser, opening, ")");
    if (hc_parser_accept(parser, "=")) {
        stmt->value = hc_parse_values(parser);
        return;
    }
    const block body = braces(parser, IN_FUNCTION);
    if (!body.result)
        hc_raise_at(parser->arena, parser->previous.place, "function '%s' ends without 'return'",
                    stmt->names.items[0]->text);
    stmt->body = body.statements;
    stmt->value = body.result;
}

// return = "return" values
static void result(hc_parser *parser, block *into) { into->result = hc_parse_values(parser); }

// use = "use" names
static void use(hc_parser *parser, block *into)
{
    hc_exprs libraries = {0};
    names(parser, &libraries);
    for (int index = 0; index < libraries.count; index++)
        HC_PUSH(parser->arena, into->uses, libraries.items[index]);
}

// sides = side ("," side)*
// side  = ("x" | "y") ("-" | "+")?
static unsigned sides(hc_parser *parser)
{
    unsigned chosen = 0;
    do {
        if (hc_token_is(parser->token, "z"))
            unsupported(parser, parser->token.place, "3D grids are");
        const char *axis = hc_token_among(parser->token, (const char *[]){"x", "y", NULL});
        if (!axis) hc_parser_fail(parser, "a side: x, x-, x+, y, y- or y+");
        hc_parser_take(parser);
        const unsigned ends = hc_parser_accept(parser, "-")   ? 1
                              : hc_parser_accept(parser, "+") ? 2
                                                              : 3;
        chosen |= ends << 2 * (*axis - 'x');
    } while (hc_parser_accept(parser, ","));
    return chosen;
}

// rule = "periodic" | name "=" expression | name ("dirichlet" | "neumann") "(" expression ")"
static void rule(hc_parser *parser, block *into, unsigned on)
{
    if (hc_parser_accept(parser, "periodic")) {
        hc_stmt *stmt = add(parser, into, HC_STMT_PERIODIC);
        stmt->sides = on;
        if ((on ^ on >> 1) & 0x15)
            hc_raise_at(parser->arena, stmt->place,
                        "'periodic' holds for a whole axis; leave out the '-' or '+'");
        return;
    }
    if (parser->token.kind != HC_TOKEN_NAME) hc_parser_fail(parser, "'periodic' or a field's name");
    const hc_expr *name = hc_parse_name(parser);
    hc_stmt *stmt = add(parser, into, HC_STMT_RULE);
    HC_PUSH(parser->arena, stmt->names, name);
    stmt->sides = on;
    if (hc_parser_accept(parser, "=")) {
        stmt->value = hc_parse_expression(parser);
        return;
    }
    if (hc_token_is(parser->token, "periodic"))
        hc_raise_at(parser->arena, name->place, "'periodic' holds for all fields; leave out '%s'",
                    name->text);
    stmt->rule = hc_token_is(parser->token, "neumann") ? HC_RULE_NEUMANN : HC_RULE_DIRICHLET;
    if (!hc_parser_accept(parser, "dirichlet") && !hc_parser_accept(parser, "neumann"))
        hc_parser_fail(parser, "'=', 'dirichlet' or 'neumann' after the field's name");
    const hc_token opening = parser->token;
    hc_parser_expect(parser, "(");
    stmt->value = hc_parse_expression(parser);
    hc_parser_close(parser, opening, ")");
}

// boundary = "boundary" (sides? ":")? rule ("," rule)*
static void boundary(hc_parser *parser, block *into)
{
    const bool has_sides =
        hc_token_among(parser->token, (const char *[]){"x", "y", "z", NULL}) ||
        (!hc_token_is(parser->token, "periodic") &&
         hc_token_among(hc_parser_peek(parser), (const char *[]){":", ",", "-", "+", NULL}));
    const unsigned on = has_sides ? sides(parser) : 0;
    if (!hc_parser_accept(parser, ":") && has_sides) hc_parser_fail(parser, "':' after the sides");
    do rule(parser, into, on);
    while (hc_parser_accept(parser, ","));
}

// step = "step" braces
static void step(hc_parser *parser, block *into)
{
    hc_stmt *stmt = add(parser, into, HC_STMT_STEP);
    stmt->body = braces(parser, IN_STEP).statements;
}

// The sign of "+=" or "-=", which it takes; or NULL.
static const char *increment(hc_parser *parser)
{
    return hc_parser_accept(parser, "+=") ? "+" : hc_parser_accept(parser, "-=") ? "-" : NULL;
}

// source = "source" name "at" expression ("+=" | "-=") expression
static void point_source(hc_parser *parser, block *into)
{
    hc_stmt *stmt = add_named(parser, into, HC_STMT_SOURCE);
    hc_parser_expect(parser, "at");
    stmt->where = hc_parse_expression(parser);
    stmt->text = increment(parser);
    if (!stmt->text) hc_parser_fail(parser, "'+=' or '-='");
    stmt->value = hc_parse_expression(parser);
}

// stop = "stop" "when" expression ("every" expression)?
static void stop(hc_parser *parser, block *into)
{
    hc_stmt *stmt = add(parser, into, HC_STMT_STOP);
    hc_parser_expect(parser, "when");
    stmt->value = hc_parse_expression(parser);
    if (hc_parser_accept(parser, "every")) stmt->period = hc_parse_expression(parser);
}

// require = "require" expression
static void require(hc_parser *parser, block *into)
{
    hc_stmt *stmt = add(parser, into, HC_STMT_REQUIRE);
    stmt->value = hc_parse_expression(parser);
}

// output = "output" names
static void output(hc_parser *parser, block *into)
{
    names(parser, &add(parser, into, HC_STMT_OUTPUT)->names);
}

// assignment = names ("=" | "+=" | "-=") values
static void assignment(hc_parser *parser, block *into)
{
    if (into->context == IN_FUNCTION)
        unsupported(parser, parser->token.place, "functions that assign are");
    hc_stmt *stmt = add(parser, into, HC_STMT_ASSIGN);
    stmt->place = parser->token.place;
    names(parser, &stmt->names);
    for (int index = 0; index < stmt->names.count; index++) {
        const hc_expr *name = stmt->names.items[index];
        const bool is_dt = !strcmp(name->text, "dt");
        if (is_dt && into->context == IN_STEP)
            unsupported(parser, name->place, "assigning 'dt' in the step is");
        if (!is_dt && into->context == IN_MODEL)
            hc_raise_at(parser->arena, name->place,
                        "assigning '%s' outside the step is not supported yet; to define it, start "
                        "with 'param', 'let' or 'field'",
                        name->text);
    }
    stmt->text = hc_parser_accept(parser, "=") ? "" : increment(parser);
    if (!stmt->text) hc_parser_fail(parser, "'=', '+=' or '-='");
    stmt->value = hc_parse_values(parser);
}

typedef struct {
    const char *word;
    void (*parse)(hc_parser *parser, block *into); // NULL if it is not in this version
    unsigned contexts;
    const char *home;
} keyword;

static const keyword keywords[] = {
    {"grid", grid, IN_MODEL, "at the top level"},
    {"precision", precision, IN_MODEL, "at the top level"},
    {"param", param, IN_MODEL, "at the top level"},
    {"field", field, IN_MODEL | IN_STEP | IN_FUNCTION, "at the top level"},
    {"let", let, IN_MODEL | IN_STEP | IN_FUNCTION, "in a model or a function"},
    {"fn", function, IN_MODEL | IN_LIBRARY, "at the top level"},
    {"return", result, IN_FUNCTION, "in a function"},
    {"use", use, IN_MODEL | IN_LIBRARY, "at the top level"},
    {"boundary", boundary, IN_MODEL, "at the top level"},
    {"step", step, IN_MODEL, "at the top level"},
    {"source", point_source, IN_STEP, "in the step"},
    {"monitor", monitor, IN_MODEL | IN_STEP, "in the step or at the top level"},
    {"stop", stop, IN_MODEL, "at the top level"},
    {"require", require, IN_MODEL, "at the top level"},
    {"output", output, IN_MODEL, "at the top level"},
    {.word = "mesh"},
    {.word = "for"},
    {.word = "scalar"},
    {.word = "repeat"},
    {.word = "probe"},
    {0},
};

_Noreturn static void refuse_statement(hc_parser *parser)
{
    const hc_token first = parser->token;
    if (hc_token_is(first, "if"))
        hc_raise_at(parser->arena, first.place,
                    "'if' gives a value and is not a statement; write 'u = if c then a else b'");
    if (hc_token_among(first, (const char *[]){"+", "-", "*", "/", "^", "and", "or", NULL}))
        hc_raise_at(
            parser->arena, first.place,
            "a statement cannot start with '%s'; to continue a line, end it in the operator",
            first.text);
    if (first.kind != HC_TOKEN_NAME) hc_parser_fail(parser, "a statement");

    const hc_token second = hc_parser_peek(parser);
    if (hc_token_is(second, "["))
        hc_raise_at(parser->arena, second.place,
                    "a field is assigned as a whole; write '%s = if ...' to change a part of it",
                    first.text);
    if (hc_token_is(second, "("))
        unsupported(parser, first.place, "a call as a statement, or assigning to a component, is");
    if (hc_token_is(second, ".")) unsupported(parser, first.place, "assigning to a component is");
    hc_suggestion suggestion = {.wanted = first.text};
    for (const keyword *known = keywords; known->word; known++)
        if (known->parse) hc_suggestion_offer(&suggestion, known->word);
    hc_raise_at(parser->arena, first.place, "'%s' starts no statement and is not assigned to%s",
                first.text, hc_suggestion_text(parser->arena, &suggestion));
}

// statement = assignment | one of those in `keywords`
static void statement(hc_parser *parser, block *into)
{
    const hc_token first = parser->token;
    const bool assigns =
        first.kind == HC_TOKEN_NAME &&
        hc_token_among(hc_parser_peek(parser), (const char *[]){"=", "+=", "-=", ",", NULL});
    const keyword *known = keywords;
    while (known->word && !hc_token_is(first, known->word)) known++;
    if (!assigns && !known->word) refuse_statement(parser);

    if (into->context == IN_LIBRARY && (assigns || !(known->contexts & IN_LIBRARY)))
        hc_raise_at(parser->arena, first.place,
                    "a file that 'use' brings may hold only 'fn' and 'use'");
    if (into->result) hc_raise_at(parser->arena, first.place, "nothing may follow 'return'");
    if (assigns) {
        assignment(parser, into);
        return;
    }
    if (!known->parse)
        unsupported(parser, first.place, hc_arena_format(parser->arena, "'%s' is", known->word));
    if (!(known->contexts & into->context))
        hc_raise_at(parser->arena, first.place, "'%s' belongs %s", known->word, known->home);
    hc_parser_take(parser);
    known->parse(parser, into);
}

static bool at_separator(const hc_parser *parser)
{
    return parser->token.kind == HC_TOKEN_NEWLINE || hc_token_is(parser->token, ";");
}

static bool at_block_end(const hc_parser *parser)
{
    return parser->token.kind == HC_TOKEN_END || hc_token_is(parser->token, "}");
}

// statements = statement? ((line break | ";") statement?)*
static void statements(hc_parser *parser, block *into)
{
    for (;;) {
        while (at_separator(parser)) hc_parser_take(parser);
        if (at_block_end(parser)) return;
        statement(parser, into);
        if (!at_separator(parser) && !at_block_end(parser))
            hc_parser_fail(parser, "the end of the statement");
    }
}

// file = statements
hc_parsed_file hc_parse_statements(hc_arena *arena, const hc_source *source, bool is_library)
{
    hc_parser parser = hc_parser_start(arena, source);
    block file = {.context = is_library ? IN_LIBRARY : IN_MODEL};
    statements(&parser, &file);
    if (parser.token.kind != HC_TOKEN_END)
        hc_raise_at(arena, parser.token.place, "this '}' closes nothing");
    return (hc_parsed_file){file.statements, file.uses};
}
