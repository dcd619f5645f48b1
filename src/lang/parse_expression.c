// Expressions, from the loosest binding to the tightest. The precedence is Python's.
#include <string.h>

#include "lang/parser.h"
#include "lang/stack.h"

typedef const hc_expr *grammar_rule(hc_parser *parser);

static grammar_rule formula;

static void limit_nesting(const hc_parser *parser, hc_place place, int depth)
{
    if (depth >= HC_MAX_NESTING)
        hc_raise_at(parser->arena, place,
                    "this expression is nested or chained over %d deep; name its parts with 'let'",
                    HC_MAX_NESTING);
}

// Every cycle in the grammar passes through here, which bounds the parser's own recursion.
static const hc_expr *nested(hc_parser *parser, grammar_rule *rule)
{
    limit_nesting(parser, parser->token.place, parser->nesting++);
    hc_check_stack(parser->arena, parser->token.place);
    const hc_expr *expr = rule(parser);
    parser->nesting--;
    return expr;
}

static hc_expr *new_expr(hc_parser *parser, hc_expr_kind kind, hc_token token)
{
    hc_expr *expr = HC_NEW(parser->arena, hc_expr, 1);
    *expr =
        (hc_expr){.kind = kind, .place = token.place, .number = token.number, .text = token.text};
    return expr;
}

static hc_expr *add_arg(hc_parser *parser, hc_expr *expr, const hc_expr *arg)
{
    HC_PUSH(parser->arena, expr->args, arg);
    if (arg->depth >= expr->depth) expr->depth = arg->depth + 1;
    limit_nesting(parser, expr->place, expr->depth);
    return expr;
}

// Takes the operator that follows `left`, and then its right operand.
static const hc_expr *binary(hc_parser *parser, const hc_expr *left, grammar_rule *operand)
{
    hc_expr *expr = new_expr(parser, HC_EXPR_BINARY, hc_parser_take(parser));
    add_arg(parser, expr, left);
    return add_arg(parser, expr, nested(parser, operand));
}

static const hc_expr *unary(hc_parser *parser, grammar_rule *operand)
{
    hc_expr *expr = new_expr(parser, HC_EXPR_UNARY, hc_parser_take(parser));
    return add_arg(parser, expr, nested(parser, operand));
}

static const hc_expr *chain(hc_parser *parser, const char *const *operators, grammar_rule *operand)
{
    const hc_expr *expr = operand(parser);
    while (hc_token_among(parser->token, operators)) expr = binary(parser, expr, operand);
    return expr;
}

// items = (expression ",")* expression?
// Adds them to `expr`, and tells whether there was a comma.
static bool items(hc_parser *parser, hc_expr *expr, hc_token opening, const char *bracket)
{
    bool has_comma = false;
    while (!hc_token_is(parser->token, bracket)) {
        add_arg(parser, expr, hc_parse_expression(parser));
        if (!hc_parser_accept(parser, ",")) break;
        has_comma = true;
    }
    if (hc_token_is(parser->token, "for"))
        hc_raise_at(parser->arena, parser->token.place,
                    "a comprehension is one value in square brackets, as in '[e for q in 0..9]'");
    hc_parser_close(parser, opening, bracket);
    return has_comma;
}

// group = "(" items ")" | "[" items "]"
static const hc_expr *group(hc_parser *parser, const char *bracket)
{
    const hc_token opening = hc_parser_take(parser);
    hc_expr *tuple = new_expr(parser, HC_EXPR_TUPLE, opening);
    const bool has_comma = items(parser, tuple, opening, bracket);
    if (!tuple->args.count) hc_raise_at(parser->arena, opening.place, "these brackets are empty");
    if (!has_comma) *tuple = *tuple->args.items[0];
    tuple->is_bracketed = true;
    return tuple;
}

const hc_expr *hc_parse_name(hc_parser *parser)
{
    if (parser->token.kind != HC_TOKEN_NAME) hc_parser_fail(parser, "a name");
    return new_expr(parser, HC_EXPR_NAME, hc_parser_take(parser));
}

// names = name ("," name)*
void hc_parse_names(hc_parser *parser, hc_exprs *list)
{
    const int first = list->count;
    do {
        const hc_expr *name = hc_parse_name(parser);
        if (list->count - first == HC_MAX_LISTED_NAMES)
            hc_raise_at(parser->arena, name->place, "a list may have at most %d names",
                        HC_MAX_LISTED_NAMES);
        for (int index = first; index < list->count; index++)
            if (!strcmp(list->items[index]->text, name->text))
                hc_raise_at(parser->arena, name->place, "'%s' is listed twice", name->text);
        HC_PUSH(parser->arena, *list, name);
    } while (hc_parser_accept(parser, ","));
}

// comprehension = "[" expression "for" names sequence "]"
static const hc_expr *comprehension(hc_parser *parser)
{
    const hc_token opening = hc_parser_take(parser);
    hc_expr *expr = new_expr(parser, HC_EXPR_COMPREHENSION, opening);
    add_arg(parser, expr, hc_parse_expression(parser));
    if (hc_token_among(parser->token, (const char *[]){",", "]", NULL}))
        hc_raise_at(parser->arena, opening.place, "a tuple is written in round brackets");
    hc_parser_expect(parser, "for");
    hc_exprs names = {0};
    hc_parse_names(parser, &names);
    add_arg(parser, expr, hc_parse_sequence(parser));
    for (int index = 0; index < names.count; index++) add_arg(parser, expr, names.items[index]);
    if (hc_token_among(parser->token, (const char *[]){"for", "if", NULL}))
        hc_raise_at(
            parser->arena, parser->token.place,
            "a comprehension has one 'for' and no filter; nest them, or put 'if' in its value");
    hc_parser_close(parser, opening, "]");
    return expr;
}

// primary = number | string | name | "(" items ")" | comprehension
static const hc_expr *primary(hc_parser *parser)
{
    const hc_token token = parser->token;
    if (token.kind == HC_TOKEN_NUMBER)
        return new_expr(parser, HC_EXPR_NUMBER, hc_parser_take(parser));
    if (token.kind == HC_TOKEN_STRING)
        return new_expr(parser, HC_EXPR_STRING, hc_parser_take(parser));
    if (token.kind == HC_TOKEN_NAME) return hc_parse_name(parser);
    if (hc_token_is(token, "(")) return group(parser, ")");
    if (hc_token_is(token, "[")) return comprehension(parser);
    if (hc_token_is(token, "if") || hc_token_is(token, "not"))
        hc_raise_at(parser->arena, token.place, "put this '%s' and its operands in brackets",
                    token.text);
    hc_parser_fail(parser, "a value");
}

// component = "x" | "y" | "z"
static const hc_expr *component(hc_parser *parser)
{
    const char *axis = hc_token_among(parser->token, (const char *[]){"x", "y", "z", NULL});
    if (!axis && parser->token.kind == HC_TOKEN_NAME && strlen(parser->token.text) > 1)
        hc_raise_at(parser->arena, parser->token.place,
                    "expected 'x', 'y' or 'z' after '.'; a name such as '%s' takes no prefix",
                    parser->token.text);
    if (!axis) hc_parser_fail(parser, "'x', 'y' or 'z' after '.'");
    hc_expr *index = new_expr(parser, HC_EXPR_NUMBER, hc_parser_take(parser));
    index->number = *axis - 'x';
    return index;
}

// suffixes = ("(" items ")" | "[" items "]" | "." component)*
// Takes those that open with one of `openings`, after a `head`.
static const hc_expr *suffixes(hc_parser *parser, grammar_rule *head, const char *const *openings)
{
    const hc_token first = parser->token;
    const hc_expr *operand = head(parser);
    while (hc_token_among(parser->token, openings)) {
        const bool is_shift = hc_token_is(parser->token, "[");
        hc_expr *expr = new_expr(parser, is_shift ? HC_EXPR_SHIFT : HC_EXPR_CALL, first);
        operand = add_arg(parser, expr, operand);
        if (is_shift)
            add_arg(parser, expr, group(parser, "]"));
        else if (hc_parser_accept(parser, "."))
            add_arg(parser, expr, component(parser));
        else
            items(parser, expr, hc_parser_take(parser), ")");
    }
    return operand;
}

// postfix = primary suffixes
static const hc_expr *postfix(hc_parser *parser)
{
    return suffixes(parser, primary, (const char *[]){"(", "[", ".", NULL});
}

// reference = name suffixes, without shifts
const hc_expr *hc_parse_reference(hc_parser *parser)
{
    return suffixes(parser, hc_parse_name, (const char *[]){"(", ".", NULL});
}

// factor = ("-" | "+") factor | postfix ("^" factor)?
static const hc_expr *factor(hc_parser *parser)
{
    if (hc_token_is(parser->token, "-")) return unary(parser, factor);
    if (hc_parser_accept(parser, "+")) return nested(parser, factor);
    const hc_expr *base = postfix(parser);
    return hc_token_is(parser->token, "^") ? binary(parser, base, factor) : base;
}

// product = factor (("*" | "/" | "%") factor)*
static const hc_expr *product(hc_parser *parser)
{
    return chain(parser, (const char *[]){"*", "/", "%", NULL}, factor);
}

// sum = product (("+" | "-") product)*
static const hc_expr *sum(hc_parser *parser)
{
    return chain(parser, (const char *[]){"+", "-", NULL}, product);
}

// comparison = sum (("<" | "<=" | ">" | ">=" | "==" | "!=") sum)?
static const hc_expr *comparison(hc_parser *parser)
{
    static const char *const operators[] = {"<", "<=", ">", ">=", "==", "!=", NULL};
    const hc_expr *expr = sum(parser);
    if (hc_token_among(parser->token, operators)) expr = binary(parser, expr, sum);
    if (hc_token_among(parser->token, operators))
        hc_raise_at(parser->arena, parser->token.place,
                    "comparisons cannot be chained; write 'a < b and b < c'");
    return expr;
}

// negation = "not" negation | comparison
static const hc_expr *negation(hc_parser *parser)
{
    return hc_token_is(parser->token, "not") ? unary(parser, negation) : comparison(parser);
}

// conjunction = negation ("and" negation)*
static const hc_expr *conjunction(hc_parser *parser)
{
    return chain(parser, (const char *[]){"and", NULL}, negation);
}

// disjunction = conjunction ("or" conjunction)*
static const hc_expr *disjunction(hc_parser *parser)
{
    return chain(parser, (const char *[]){"or", NULL}, conjunction);
}

// conditional = "if" expression "then" expression "else" formula
static const hc_expr *conditional(hc_parser *parser)
{
    hc_expr *expr = new_expr(parser, HC_EXPR_IF, hc_parser_take(parser));
    add_arg(parser, expr, hc_parse_expression(parser));
    if (!hc_parser_accept_continuation(parser, "then"))
        hc_parser_fail(parser, hc_token_is(parser->token, "=") ? "'==' to compare" : "'then'");
    add_arg(parser, expr, hc_parse_expression(parser));
    if (!hc_parser_accept_continuation(parser, "else")) hc_parser_fail(parser, "'else'");
    return add_arg(parser, expr, nested(parser, formula));
}

// formula = conditional | disjunction
static const hc_expr *formula(hc_parser *parser)
{
    return hc_token_is(parser->token, "if") ? conditional(parser) : disjunction(parser);
}

// expression = formula ("at" formula)?
const hc_expr *hc_parse_expression(hc_parser *parser)
{
    const hc_expr *expr = nested(parser, formula);
    if (hc_token_is(parser->token, "at")) {
        hc_expr *sample = new_expr(parser, HC_EXPR_AT, hc_parser_take(parser));
        add_arg(parser, sample, expr);
        expr = add_arg(parser, sample, nested(parser, formula));
        if (hc_token_is(parser->token, "at"))
            hc_raise_at(parser->arena, parser->token.place,
                        "each 'at' needs brackets of its own, as in '(u at P) - (u at Q)'");
    }
    if (hc_token_is(parser->token, ".."))
        hc_raise_at(parser->arena, parser->token.place,
                    "a range stands only right after 'in'; its tuple is '[q for q in a..b]'");
    return expr;
}

// sequence = "in" formula (".." formula)?
const hc_expr *hc_parse_sequence(hc_parser *parser)
{
    hc_parser_expect(parser, "in");
    const hc_expr *first = nested(parser, formula);
    if (!hc_token_is(parser->token, "..")) return first;
    hc_expr *range = new_expr(parser, HC_EXPR_RANGE, hc_parser_take(parser));
    add_arg(parser, range, first);
    return add_arg(parser, range, nested(parser, formula));
}

// tuple = expression ("," expression)*
const hc_expr *hc_parse_tuple(hc_parser *parser)
{
    hc_expr *tuple = new_expr(parser, HC_EXPR_TUPLE, parser->token);
    do add_arg(parser, tuple, hc_parse_expression(parser));
    while (hc_parser_accept(parser, ","));
    return tuple;
}

const hc_expr *hc_parse_values(hc_parser *parser)
{
    const hc_expr *tuple = hc_parse_tuple(parser);
    return tuple->args.count == 1 ? tuple->args.items[0] : tuple;
}
