// Statements, and where each may stand.
//
// A word is a keyword only at the start of a statement that does not assign to it or call it, so
// that `source`, `step` and the like are free as names.
#include "lang/look_alikes.h"
#include "lang/parser.h"
#include "lang/stack.h"

typedef enum {
    IN_MODEL = 1,
    IN_LIBRARY = 2,
    IN_STEP = 4,
    IN_FUNCTION = 8,
    IN_STEP_IF = 16, // under nothing but the step and `if`s, so reached at most once
    IN_BLOCK = 32,   // of `for`, `repeat` or any other `if`
    ANYWHERE = IN_MODEL | IN_STEP | IN_FUNCTION | IN_STEP_IF | IN_BLOCK,
} context;

// The file or pair of braces being parsed.
typedef struct {
    context context;
    hc_stmts statements;
    hc_exprs uses;
    const hc_expr *result; // of a function, once `return` is seen
} block;

typedef void grammar_rule(hc_parser *parser, block *into);

static void statements(hc_parser *parser, block *into);

static hc_stmt *add(hc_parser *parser, block *into, hc_stmt_kind kind)
{
    return hc_parser_add(parser, &into->statements, kind);
}

static hc_stmt *add_named(hc_parser *parser, block *into, hc_stmt_kind kind)
{
    hc_stmt *stmt = add(parser, into, kind);
    HC_PUSH(parser->arena, stmt->names, hc_parse_name(parser));
    return stmt;
}

// Every cycle in the grammar of statements passes through here.
static void descend(hc_parser *parser, block *into, grammar_rule *rule)
{
    if (parser->open_braces++ == HC_MAX_BRACES)
        hc_raise_at(parser->arena, parser->previous.place,
                    "blocks are nested, or chained with 'else if', over %d deep", HC_MAX_BRACES);
    hc_check_stack(parser->arena, parser->previous.place);
    rule(parser, into);
    parser->open_braces--;
}

// braces = "{" statements "}"
static block braces(hc_parser *parser, context inside)
{
    if (!hc_parser_accept_continuation(parser, "{"))
        hc_parser_fail(parser, inside == IN_FUNCTION ? "'=' or '{'" : "'{'");
    const hc_token opening = parser->previous;
    block body = {.context = inside};
    descend(parser, &body, statements);
    hc_parser_close(parser, opening, "}");
    return body;
}

static const hc_expr *per_axis(hc_parser *parser, const char *word, int dim, const char *like)
{
    static const char *const counts[] = {"one value", "two values with a comma between",
                                         "three values with commas between"};
    if (!hc_parser_accept_continuation(parser, word)) return NULL;
    const hc_expr *tuple = hc_parse_tuple(parser);
    if (tuple->args.count != dim)
        hc_raise_at(
            parser->arena, tuple->place, "'%s' needs %s, like %s%s", word, counts[dim - 1], like,
            tuple->args.count > dim ? hc_decimal_comma_advice(hc_text_at(tuple->place)) : "");
    return tuple;
}

// grid = "grid" tuple ("over" tuple)? ("from" tuple)?
static void grid(hc_parser *parser, block *into)
{
    hc_stmt *stmt = add(parser, into, HC_STMT_GRID);
    stmt->value = hc_parse_tuple(parser);
    const hc_exprs sizes = stmt->value->args;
    if (sizes.count > 3)
        hc_raise_at(parser->arena, sizes.items[3]->place, "a grid has at most three axes");
    stmt->extent = per_axis(parser, "over", sizes.count, "the grid's size");
    stmt->origin = per_axis(parser, "from", sizes.count, "the grid's size");
}

// mesh = "mesh" expression ("size" tuple)? ("over" tuple ("from" tuple)?)?
static void mesh(hc_parser *parser, block *into)
{
    hc_stmt *stmt = add(parser, into, HC_STMT_MESH);
    stmt->value = hc_parse_expression(parser);
    if (hc_parser_accept(parser, "size")) stmt->where = hc_parse_tuple(parser);
    if (!hc_parser_accept_continuation(parser, "over")) {
        if (stmt->where) hc_parser_fail(parser, "'over' and the lengths of the box");
        return;
    }
    stmt->extent = hc_parse_tuple(parser);
    const int dim = stmt->extent->args.count;
    if (dim < 2 || dim > 3)
        hc_raise_at(parser->arena, stmt->extent->place, "a mesh's box has two or three lengths");
    if (stmt->where && stmt->where->args.count != dim)
        hc_raise_at(parser->arena, stmt->where->place, "'size' needs %d values, like 'over'", dim);
    stmt->origin = per_axis(parser, "from", dim, "'over'");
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

// probe = "probe" name initialiser
static void probe(hc_parser *parser, block *into)
{
    hc_stmt *stmt = add_named(parser, into, HC_STMT_PROBE);
    stmt->value = initialiser(parser);
}

// field = "field" name ("at" expression | "like" target)? initialiser
static void field(hc_parser *parser, block *into)
{
    hc_stmt *stmt = add_named(parser, into, HC_STMT_FIELD);
    if (hc_parser_accept(parser, "at")) {
        if (into->context != IN_MODEL && !hc_token_is(parser->token, "faces"))
            hc_raise_at(
                parser->arena, parser->previous.place,
                "a field in braces is a temporary, and cannot be staggered; leave out 'at'");
        stmt->where = hc_parse_expression(parser);
    } else if (hc_parser_accept(parser, "like")) {
        if (into->context == IN_MODEL)
            hc_raise_at(parser->arena, parser->previous.place,
                        "'like' is for a field in braces; a top-level field has rules of its own");
        stmt->like = hc_parser_check_target(parser, hc_parse_reference(parser));
    }
    stmt->value = initialiser(parser);
}

// scalar = "scalar" name initialiser
static void scalar(hc_parser *parser, block *into)
{
    hc_stmt *stmt = add_named(parser, into, HC_STMT_SCALAR);
    stmt->value = initialiser(parser);
}

// let = "let" names "=" values
static void let(hc_parser *parser, block *into)
{
    hc_stmt *stmt = add(parser, into, HC_STMT_LET);
    hc_parse_names(parser, &stmt->names);
    hc_parser_expect(parser, "=");
    stmt->value = hc_parse_values(parser);
}

// function = "fn" name "(" names? ")" ("=" values | braces)
static void function(hc_parser *parser, block *into)
{
    hc_stmt *stmt = add_named(parser, into, HC_STMT_FUNCTION);
    const hc_token opening = parser->token;
    hc_parser_expect(parser, "(");
    if (!hc_token_is(parser->token, ")")) hc_parse_names(parser, &stmt->names);
    hc_parser_close(parser, opening, ")");
    if (hc_parser_accept(parser, "=")) {
        stmt->value = hc_parse_values(parser);
        return;
    }
    const block body = braces(parser, IN_FUNCTION);
    stmt->body = body.statements;
    stmt->value = body.result;
}

// return = "return" values
static void result(hc_parser *parser, block *into) { into->result = hc_parse_values(parser); }

// use = "use" names
static void use(hc_parser *parser, block *into)
{
    hc_exprs libraries = {0};
    hc_parse_names(parser, &libraries);
    for (int index = 0; index < libraries.count; index++)
        HC_PUSH(parser->arena, into->uses, libraries.items[index]);
}

// step = "step" braces
static void step(hc_parser *parser, block *into)
{
    hc_stmt *stmt = add(parser, into, HC_STMT_STEP);
    stmt->body = braces(parser, IN_STEP).statements;
}

// for = "for" names sequence braces
static void for_each(hc_parser *parser, block *into)
{
    hc_stmt *stmt = add(parser, into, HC_STMT_FOR);
    hc_parse_names(parser, &stmt->names);
    stmt->value = hc_parse_sequence(parser);
    stmt->body = braces(parser, IN_BLOCK).statements;
}

// repeat = "repeat" "until" expression "max" expression braces
static void repeat(hc_parser *parser, block *into)
{
    hc_stmt *stmt = add(parser, into, HC_STMT_REPEAT);
    hc_parser_expect(parser, "until");
    stmt->value = hc_parse_expression(parser);
    if (!hc_parser_accept_continuation(parser, "max"))
        hc_parser_fail(parser, "'max' and the most rounds to allow");
    stmt->limit = hc_parse_expression(parser);
    stmt->body = braces(parser, IN_BLOCK).statements;
}

// if = "if" expression braces ("else" (if | braces))?
static void choice(hc_parser *parser, block *into)
{
    hc_stmt *stmt = add(parser, into, HC_STMT_IF);
    stmt->value = hc_parse_expression(parser);
    if (hc_token_is(parser->token, "then"))
        hc_raise_at(
            parser->arena, stmt->place,
            "'if ... then' gives a value; write 'u = if c then a else b', or 'if c { ... }'");
    if (hc_token_is(parser->token, "=")) hc_parser_fail(parser, "'==' to compare");
    const context inside = into->context & (IN_STEP | IN_STEP_IF) ? IN_STEP_IF : IN_BLOCK;
    stmt->body = braces(parser, inside).statements;
    if (!hc_parser_accept_continuation(parser, "else")) return;
    if (!hc_parser_accept(parser, "if")) {
        stmt->otherwise = braces(parser, inside).statements;
        return;
    }
    block rest = {.context = inside};
    descend(parser, &rest, choice);
    stmt->otherwise = rest.statements;
}

static void boundary(hc_parser *parser, block *into)
{
    hc_parse_boundary(parser, &into->statements);
}
static void point_source(hc_parser *parser, block *into)
{
    hc_parse_source(parser, &into->statements);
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
    hc_parse_names(parser, &add(parser, into, HC_STMT_OUTPUT)->names);
}

typedef struct {
    const char *word;
    grammar_rule *parse;
    unsigned contexts;
    const char *home;
} keyword;

static const keyword keywords[] = {
    {"grid", grid, IN_MODEL, "at the top level"},
    {"mesh", mesh, IN_MODEL, "at the top level"},
    {"precision", precision, IN_MODEL, "at the top level"},
    {"param", param, IN_MODEL, "at the top level"},
    {"fn", function, IN_MODEL | IN_LIBRARY, "at the top level"},
    {"use", use, IN_MODEL | IN_LIBRARY, "at the top level"},
    {"boundary", boundary, IN_MODEL, "at the top level"},
    {"step", step, IN_MODEL, "at the top level"},
    {"stop", stop, IN_MODEL, "at the top level"},
    {"output", output, IN_MODEL, "at the top level"},
    {"monitor", monitor, IN_MODEL | IN_STEP, "directly in the step, or at the top level"},
    {"probe", probe, IN_MODEL | IN_STEP | IN_STEP_IF,
     "at the top level, or in the step outside any loop"},
    {"return", result, IN_FUNCTION, "at the end of a function, outside any inner braces"},
    {"field", field, ANYWHERE, NULL},
    {"scalar", scalar, ANYWHERE, NULL},
    {"let", let, ANYWHERE, NULL},
    {"source", point_source, ANYWHERE, NULL},
    {"for", for_each, ANYWHERE, NULL},
    {"repeat", repeat, ANYWHERE, NULL},
    {"if", choice, ANYWHERE, NULL},
    {"require", require, ANYWHERE, NULL},
    {0},
};

_Noreturn static void refuse_statement(hc_parser *parser)
{
    const hc_token first = parser->token;
    if (hc_token_among(first, (const char *[]){"+", "-", "*", "/", "^", "and", "or", NULL}))
        hc_raise_at(
            parser->arena, first.place,
            "a statement cannot start with '%s'; to continue a line, end it in the operator",
            first.text);
    if (first.kind != HC_TOKEN_NAME) hc_parser_fail(parser, "a statement");
    hc_suggestion suggestion = {.wanted = first.text};
    for (const keyword *known = keywords; known->word; known++)
        hc_suggestion_offer(&suggestion, known->word);
    hc_raise_at(parser->arena, first.place, "'%s' starts no statement and is not assigned to%s",
                first.text, hc_did_you_mean(&suggestion).text);
}

// Whether the next word is a name that is assigned to or called, even if it is also a keyword.
static bool starts_action(const hc_parser *parser)
{
    static const char *const may_take_brackets[] = {"grid", "require", "return",
                                                    "let",  "for",     NULL};
    if (parser->token.kind != HC_TOKEN_NAME) return false;
    const hc_token second = hc_parser_peek(parser);
    if (hc_token_among(second, (const char *[]){"(", "[", NULL}))
        return !hc_token_among(parser->token, may_take_brackets);
    return hc_token_among(second, (const char *[]){"=", "+=", "-=", ",", ".", NULL}) != NULL;
}

// statement = action | one of those in `keywords`
static void statement(hc_parser *parser, block *into)
{
    const hc_token first = parser->token;
    const bool acts = starts_action(parser);
    const keyword *known = keywords;
    while (known->word && !hc_token_is(first, known->word)) known++;
    if (!acts && !known->word) refuse_statement(parser);

    if (into->context == IN_LIBRARY && (acts || !(known->contexts & IN_LIBRARY)))
        hc_raise_at(parser->arena, first.place,
                    "a file that 'use' brings may hold only 'fn' and 'use'");
    if (into->result) hc_raise_at(parser->arena, first.place, "nothing may follow 'return'");
    if (acts) {
        hc_parse_action(parser, &into->statements);
        return;
    }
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
