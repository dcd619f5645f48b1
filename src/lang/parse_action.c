// The statements that change fields and scalars: assignments, sources and calls.
#include "lang/parser.h"

// target = name ("." component | "(" expression ")")*
const hc_expr *hc_parser_check_target(const hc_parser *parser, const hc_expr *reference)
{
    if (hc_token_is(parser->token, "["))
        hc_raise_at(parser->arena, parser->token.place,
                    "a field is assigned as a whole; write '%s = if ...' to change a part of it",
                    reference->text);
    for (const hc_expr *part = reference; part->kind == HC_EXPR_CALL; part = part->args.items[0])
        if (part->args.count != 2)
            hc_raise_at(parser->arena, reference->place,
                        "a component of '%s' has one index in each pair of brackets; to define a "
                        "function, start with 'fn'",
                        reference->text);
    return reference;
}

// The sign of "+=" or "-=", which it takes; or NULL.
static const char *increment(hc_parser *parser)
{
    return hc_parser_accept(parser, "+=") ? "+" : hc_parser_accept(parser, "-=") ? "-" : NULL;
}

static void add_target(hc_parser *parser, hc_stmt *stmt, const hc_expr *reference)
{
    if (stmt->names.count == HC_MAX_LISTED_NAMES)
        hc_raise_at(parser->arena, reference->place, "a list may have at most %d names",
                    HC_MAX_LISTED_NAMES);
    HC_PUSH(parser->arena, stmt->names, hc_parser_check_target(parser, reference));
}

// source = "source" target "at" expression ("+=" | "-=") expression
void hc_parse_source(hc_parser *parser, hc_stmts *into)
{
    hc_stmt *stmt = hc_parser_add(parser, into, HC_STMT_SOURCE);
    add_target(parser, stmt, hc_parse_reference(parser));
    hc_parser_expect(parser, "at");
    stmt->where = hc_parse_expression(parser);
    stmt->text = increment(parser);
    if (!stmt->text) hc_parser_fail(parser, "'+=' or '-='");
    stmt->value = hc_parse_expression(parser);
}

// action     = call | assignment
// assignment = target ("," target)* ("=" | "+=" | "-=") values
void hc_parse_action(hc_parser *parser, hc_stmts *into)
{
    const hc_expr *first = hc_parse_reference(parser);
    const bool is_call =
        hc_token_is(parser->previous, ")") &&
        !hc_token_among(parser->token, (const char *[]){"=", "+=", "-=", ",", "[", NULL});
    hc_stmt *stmt = hc_parser_add(parser, into, is_call ? HC_STMT_CALL : HC_STMT_ASSIGN);
    stmt->place = first->place;
    if (is_call) {
        stmt->value = first;
        return;
    }
    add_target(parser, stmt, first);
    while (hc_parser_accept(parser, ",")) add_target(parser, stmt, hc_parse_reference(parser));
    stmt->text = hc_parser_accept(parser, "=") ? "" : increment(parser);
    if (!stmt->text) hc_parser_fail(parser, "'=', '+=' or '-='");
    stmt->value = hc_parse_values(parser);
}
