// What the parts of the recursive-descent parser share: a cursor over the tokens.
#pragma once

#include "lang/lexer.h"
#include "lang/syntax.h"

enum { HC_MAX_LISTED_NAMES = 256 };

typedef struct {
    hc_arena *arena;
    hc_lexer lexer;
    hc_token token, previous; ///< the next to be taken, and the last that was
    int nesting, open_braces;
} hc_parser;

hc_parser hc_parser_start(hc_arena *arena, const hc_source *source);

/// Whether `token` is the word or symbol `text`.
bool hc_token_is(hc_token token, const char *text);

/// The entry of `texts`, which ends with NULL, that `token` is; or NULL.
const char *hc_token_among(hc_token token, const char *const *texts);

hc_token hc_parser_take(hc_parser *parser);

/// The token after the next.
hc_token hc_parser_peek(const hc_parser *parser);

/// Takes the next token if it is `text`.
bool hc_parser_accept(hc_parser *parser, const char *text);

/// Likewise for a word that continues a statement, and so may start or end a line.
bool hc_parser_accept_continuation(hc_parser *parser, const char *word);

void hc_parser_expect(hc_parser *parser, const char *text);

/// Takes `bracket`, which closes `opening`.
void hc_parser_close(hc_parser *parser, hc_token opening, const char *bracket);

/// Raises "expected `wanted`, found ..." at the next token.
_Noreturn void hc_parser_fail(const hc_parser *parser, const char *wanted);

/// Adds a statement that is placed at the token just taken.
hc_stmt *hc_parser_add(hc_parser *parser, hc_stmts *into, hc_stmt_kind kind);

const hc_expr *hc_parse_name(hc_parser *parser);

/// Adds to `list` different names with commas between.
void hc_parse_names(hc_parser *parser, hc_exprs *list);

/// A name, with any calls and components that follow it.
const hc_expr *hc_parse_reference(hc_parser *parser);

/// `reference`, unless it is not a name or a component of one.
const hc_expr *hc_parser_check_target(const hc_parser *parser, const hc_expr *reference);

const hc_expr *hc_parse_expression(hc_parser *parser);

/// "in" and what a `for` runs over: an expression or a range.
const hc_expr *hc_parse_sequence(hc_parser *parser);

/// Expressions with commas between, as a tuple even if there is one.
const hc_expr *hc_parse_tuple(hc_parser *parser);

/// One expression, or the tuple of several.
const hc_expr *hc_parse_values(hc_parser *parser);

/// What follows the word `boundary`.
void hc_parse_boundary(hc_parser *parser, hc_stmts *into);

/// What follows the word `source`.
void hc_parse_source(hc_parser *parser, hc_stmts *into);

/// A statement without a keyword: an assignment or a call.
void hc_parse_action(hc_parser *parser, hc_stmts *into);

typedef struct {
    hc_stmts statements;
    hc_exprs uses; ///< names of libraries
} hc_parsed_file;

/// One file, without those that it uses. A library holds `fn` and `use` alone.
hc_parsed_file hc_parse_statements(hc_arena *arena, const hc_source *source, bool is_library);
