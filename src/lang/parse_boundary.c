// Boundary statements: which sides, and the rules for them.
#include "lang/parser.h"

// sides = side ("," side)*
// side  = ("x" | "y" | "z") ("-" | "+")?
static unsigned sides(hc_parser *parser)
{
    unsigned chosen = 0;
    do {
        const char *axis = hc_token_among(parser->token, (const char *[]){"x", "y", "z", NULL});
        if (!axis) hc_parser_fail(parser, "a side: x, y or z, with '-' or '+' for one end");
        hc_parser_take(parser);
        const unsigned ends = hc_parser_accept(parser, "-")   ? 1
                              : hc_parser_accept(parser, "+") ? 2
                                                              : 3;
        chosen |= ends << 2 * (*axis - 'x');
    } while (hc_parser_accept(parser, ","));
    return chosen;
}

// rule = "periodic" | target "=" expression | target ("dirichlet" | "neumann") "(" expression ")"
static void rule(hc_parser *parser, hc_stmts *into, unsigned on)
{
    if (hc_parser_accept(parser, "periodic")) {
        hc_stmt *stmt = hc_parser_add(parser, into, HC_STMT_PERIODIC);
        stmt->sides = on;
        if ((on ^ on >> 1) & 0x15)
            hc_raise_at(parser->arena, stmt->place,
                        "'periodic' holds for a whole axis; leave out the '-' or '+'");
        return;
    }
    if (parser->token.kind != HC_TOKEN_NAME) hc_parser_fail(parser, "'periodic' or a field's name");
    const hc_expr *name = hc_parser_check_target(parser, hc_parse_reference(parser));
    hc_stmt *stmt = hc_parser_add(parser, into, HC_STMT_RULE);
    stmt->place = name->place;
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
void hc_parse_boundary(hc_parser *parser, hc_stmts *into)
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
