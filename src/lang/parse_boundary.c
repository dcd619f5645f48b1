// Boundary statements: which sides, and the rules for them.
#include "lang/parser.h"

static const char *const axes[] = {"x", "y", "z", NULL};

/// The sides of a `boundary`, as hc_stmt holds them.
typedef struct {
    unsigned bits;
    hc_exprs groups;
} side_list;

// side = ("x" | "y" | "z") ("-" | "+")? | name | string
static void side(hc_parser *parser, side_list *into)
{
    if (parser->token.kind != HC_TOKEN_NAME && parser->token.kind != HC_TOKEN_STRING)
        hc_parser_fail(parser, "a side: x, y or z, with '-' or '+' for one end, or a mesh's group");
    const hc_token name = hc_parser_take(parser);
    hc_expr *group = HC_NEW(parser->arena, hc_expr, 1);
    *group = (hc_expr){HC_EXPR_STRING, name.place, .text = name.text};
    HC_PUSH(parser->arena, into->groups, group);
    if (!hc_token_among(name, axes)) return;

    const unsigned ends = hc_parser_accept(parser, "-") ? 1 : hc_parser_accept(parser, "+") ? 2 : 3;
    into->bits |= ends << 2 * (*name.text - 'x');
    group->kind = HC_EXPR_NAME;
    if (ends != 3)
        group->text = hc_arena_format(parser->arena, "%s%s", name.text, parser->previous.text);
}

// rule = "periodic" | target "=" expression | target ("dirichlet" | "neumann") "(" expression ")"
static void rule(hc_parser *parser, hc_stmts *into, const side_list *on)
{
    if (hc_parser_accept(parser, "periodic")) {
        hc_stmt *stmt = hc_parser_add(parser, into, HC_STMT_PERIODIC);
        stmt->sides = on->bits;
        stmt->groups = on->groups;
        if ((on->bits ^ on->bits >> 1) & 0x15)
            hc_raise_at(parser->arena, stmt->place,
                        "'periodic' holds for a whole axis; leave out the '-' or '+'");
        return;
    }
    if (parser->token.kind != HC_TOKEN_NAME) hc_parser_fail(parser, "'periodic' or a field's name");
    const hc_expr *name = hc_parser_check_target(parser, hc_parse_reference(parser));
    hc_stmt *stmt = hc_parser_add(parser, into, HC_STMT_RULE);
    stmt->place = name->place;
    HC_PUSH(parser->arena, stmt->names, name);
    stmt->sides = on->bits;
    stmt->groups = on->groups;
    if (hc_parser_accept(parser, "=")) {
        stmt->value = hc_parse_expression(parser);
        return;
    }
    if (hc_token_is(parser->token, "periodic"))
        hc_raise_at(parser->arena, name->place, "'periodic' holds for all fields; leave out '%s'",
                    name->text);
    hc_suggestion suggestion = {.wanted = name->text};
    if (parser->token.kind != HC_TOKEN_NAME && hc_suggestion_offer(&suggestion, "periodic"))
        hc_raise_at(parser->arena, name->place, "'%s' has no rule after it%s", name->text,
                    hc_did_you_mean(&suggestion).text);
    stmt->rule = hc_token_is(parser->token, "neumann") ? HC_RULE_NEUMANN : HC_RULE_DIRICHLET;
    if (!hc_parser_accept(parser, "dirichlet") && !hc_parser_accept(parser, "neumann"))
        hc_parser_fail(parser, "'=', 'dirichlet' or 'neumann' after the field's name");
    const hc_token opening = parser->token;
    hc_parser_expect(parser, "(");
    stmt->value = hc_parse_expression(parser);
    hc_parser_close(parser, opening, ")");
}

// boundary = "boundary" ((side ("," side)*)? ":")? rule ("," rule)*
void hc_parse_boundary(hc_parser *parser, hc_stmts *into)
{
    const bool has_sides =
        hc_token_among(parser->token, axes) || parser->token.kind == HC_TOKEN_STRING ||
        (!hc_token_is(parser->token, "periodic") &&
         hc_token_among(hc_parser_peek(parser), (const char *[]){":", ",", "-", "+", NULL}));
    side_list on = {0};
    for (bool more = has_sides; more; more = hc_parser_accept(parser, ",")) side(parser, &on);
    if (!hc_parser_accept(parser, ":") && has_sides) hc_parser_fail(parser, "':' after the sides");
    do rule(parser, into, &on);
    while (hc_parser_accept(parser, ","));
}
