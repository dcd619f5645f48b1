// The parser's cursor, and what it says when the next token is the wrong one.
#include "lang/parser.h"

#include <string.h>

#include "lang/look_alikes.h"

hc_parser hc_parser_start(hc_arena *arena, const hc_source *source)
{
    hc_parser parser = {.arena = arena, .lexer = {.arena = arena, .place = {source, 0}}};
    hc_parser_take(&parser);
    return parser;
}

bool hc_token_is(hc_token token, const char *text)
{
    return (token.kind == HC_TOKEN_NAME || token.kind == HC_TOKEN_SYMBOL) &&
           !strcmp(token.text, text);
}

const char *hc_token_among(hc_token token, const char *const *texts)
{
    while (*texts && !hc_token_is(token, *texts)) texts++;
    return *texts;
}

hc_token hc_parser_take(hc_parser *parser)
{
    parser->previous = parser->token;
    parser->token = hc_lexer_next(&parser->lexer);
    return parser->previous;
}

hc_token hc_parser_peek(const hc_parser *parser)
{
    hc_lexer ahead = parser->lexer;
    return hc_lexer_next(&ahead);
}

bool hc_parser_accept(hc_parser *parser, const char *text)
{
    if (!hc_token_is(parser->token, text)) return false;
    hc_parser_take(parser);
    return true;
}

bool hc_parser_accept_continuation(hc_parser *parser, const char *word)
{
    hc_parser ahead = *parser;
    while (ahead.token.kind == HC_TOKEN_NEWLINE) hc_parser_take(&ahead);
    if (!hc_parser_accept(&ahead, word)) return false;
    while (ahead.token.kind == HC_TOKEN_NEWLINE) hc_parser_take(&ahead);
    *parser = ahead;
    return true;
}

void hc_parser_expect(hc_parser *parser, const char *text)
{
    if (!hc_parser_accept(parser, text))
        hc_parser_fail(parser, hc_arena_format(parser->arena, "'%s'", text));
}

void hc_parser_close(hc_parser *parser, hc_token opening, const char *bracket)
{
    if (hc_parser_accept(parser, bracket)) return;
    if (parser->token.kind == HC_TOKEN_END)
        hc_raise_at(parser->arena, opening.place, "this '%s' is never closed", opening.text);
    hc_parser_fail(parser, hc_arena_format(parser->arena, "'%s' to close the '%s' of line %d",
                                           bracket, opening.text, hc_place_line(opening.place)));
}

hc_stmt *hc_parser_add(hc_parser *parser, hc_stmts *into, hc_stmt_kind kind)
{
    hc_stmt *stmt = HC_NEW(parser->arena, hc_stmt, 1);
    *stmt = (hc_stmt){.kind = kind, .place = parser->previous.place};
    HC_PUSH(parser->arena, *into, stmt);
    return stmt;
}

// The keyword that is nearest to `token`, among those that stand inside a statement.
static hc_suggestion nearest_keyword(hc_token token)
{
    static const char *const keywords[] = {
        "if",  "then", "else",  "and",      "or",        "not",     "over", "from",
        "at",  "when", "every", "periodic", "dirichlet", "neumann", "f32",  "f64",
        "for", "in",   "until", "max",      "like",      "size",    NULL};
    hc_suggestion suggestion = {.wanted = token.text};
    if (token.kind != HC_TOKEN_NAME || hc_token_among(token, keywords)) return suggestion;
    for (const char *const *keyword = keywords; *keyword; keyword++)
        hc_suggestion_offer(&suggestion, *keyword);
    return suggestion;
}

static const char *advice(const hc_parser *parser)
{
    enum { SHORTEST_TELLING_WORD = 3 }; // any shorter name is near "at", "if", "in" or "or"
    if (parser->previous.kind == HC_TOKEN_NUMBER && hc_token_is(parser->token, ","))
        return hc_decimal_comma_advice(hc_text_at(parser->previous.place));
    if (strlen(parser->token.text) < SHORTEST_TELLING_WORD) return "";
    const hc_suggestion keyword = nearest_keyword(parser->token);
    return hc_arena_format(parser->arena, "%s", hc_did_you_mean(&keyword).text);
}

static const char *describe(hc_arena *arena, hc_token token)
{
    switch (token.kind) {
    case HC_TOKEN_END: return "the end of the file";
    case HC_TOKEN_NEWLINE: return "the end of the line";
    case HC_TOKEN_STRING: return "text in quotes";
    default: return hc_arena_format(arena, "'%.*s'", HC_MAX_NAME_LENGTH, token.text);
    }
}

void hc_parser_fail(const hc_parser *parser, const char *wanted)
{
    const hc_token suspects[] = {parser->token, parser->previous};
    for (int index = 0; index < 2; index++) {
        const hc_suggestion keyword = nearest_keyword(suspects[index]);
        if (keyword.best && !keyword.distance)
            hc_raise_at(parser->arena, suspects[index].place,
                        "keywords are in lower case; did you mean '%s'?", keyword.best);
    }
    hc_raise_at(parser->arena, parser->token.place, "expected %s, found %s%s", wanted,
                describe(parser->arena, parser->token), advice(parser));
}
