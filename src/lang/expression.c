// Lowering expressions. Conditions that parameters decide are folded.
#include <stdlib.h>
#include <string.h>

#include "lang/lower.h"

static bool is(const hc_expr *expr, hc_expr_kind kind, const char *text)
{
    return expr->kind == kind && !strcmp(expr->text, text);
}

bool hc_is_arithmetic(const hc_expr *expr)
{
    return expr->kind == HC_EXPR_BINARY && strchr("+-*/%^", expr->text[0]);
}

bool hc_written_as_product(const hc_expr *expr)
{
    while (is(expr, HC_EXPR_UNARY, "-")) expr = expr->args.items[0];
    if (!is(expr, HC_EXPR_BINARY, "^"))
        return is(expr, HC_EXPR_BINARY, "*") || is(expr, HC_EXPR_BINARY, "/");
    return expr->args.items[1]->kind == HC_EXPR_NUMBER && expr->args.items[1]->number == 2;
}

static hc_edge add(hc_lowering *l, const hc_edge *args, void *how)
{
    const hc_sum_shape *shape = how;
    return hc_add(l->graph, (hc_term){args[0], shape->products[0]},
                  (hc_term){args[1], shape->products[1]}, shape->subtract);
}

hc_value hc_lower_sum(hc_lowering *l, hc_value a, hc_value b, hc_sum_shape shape)
{
    return hc_broadcast(l, (hc_value[]){a, b}, 2, add, &shape);
}

static hc_edge binary(hc_lowering *l, const hc_edge *args, void *how)
{
    static const struct {
        const char *text;
        hc_op op;
        bool swapped;
    } plain[] = {{"*", HC_OP_MULTIPLY, false}, {"%", HC_OP_MOD, false},
                 {"<", HC_OP_LESS, false},     {">", HC_OP_LESS, true},
                 {"<=", HC_OP_AT_MOST, false}, {">=", HC_OP_AT_MOST, true},
                 {"==", HC_OP_EQUAL, false},   {"!=", HC_OP_UNEQUAL, false}};
    hc_graph *graph = l->graph;
    const char *text = *(const char **)how;
    for (size_t k = 0; k < sizeof plain / sizeof *plain; k++)
        if (!strcmp(text, plain[k].text))
            return HC_APPLY(graph, plain[k].op, args[plain[k].swapped], args[!plain[k].swapped]);
    if (!strcmp(text, "/")) return hc_divide(graph, args[0], args[1]);
    if (!strcmp(text, "^")) return hc_power(graph, args[0], args[1]);

    const hc_edge a = hc_truth(graph, args[0]), b = hc_truth(graph, args[1]);
    if (!strcmp(text, "and")) return HC_APPLY(graph, HC_OP_MULTIPLY, a, b);
    return hc_truth(graph, HC_APPLY(graph, HC_OP_ADD, a, b));
}

hc_value hc_apply_binary(hc_lowering *l, const hc_expr *expr, const hc_value args[2])
{
    const char *text = expr->text;
    if (args[0].kind == HC_TEXT && args[1].kind == HC_TEXT && (text[0] == '=' || text[0] == '!'))
        return hc_number(
            hc_constant(l->graph, !strcmp(args[0].text, args[1].text) == (text[0] == '=')));
    if (text[0] != '+' && text[0] != '-') return hc_broadcast(l, args, 2, binary, (void *)&text);
    const hc_sum_shape shape = {
        {hc_written_as_product(expr->args.items[0]), hc_written_as_product(expr->args.items[1])},
        text[0] == '-'};
    return hc_lower_sum(l, args[0], args[1], shape);
}

static hc_value lower_binary(hc_lowering *l, const hc_expr *expr)
{
    const hc_expr *left = expr->args.items[0], *right = expr->args.items[1];
    const char *text = expr->text;
    hc_value args[2] = {hc_lower(l, left)};
    const bool is_or = !strcmp(text, "or"), is_logic = is_or || !strcmp(text, "and");
    const int truth = is_logic ? hc_decide(l, args[0]) : -1;
    if (truth == is_or) return hc_number(hc_constant(l->graph, truth));
    args[1] =
        is_logic && truth < 0
            ? hc_lower_sealed(l, right, "the right of an 'and' or 'or' that params do not decide")
            : hc_lower(l, right);
    return hc_apply_binary(l, expr, args);
}

static hc_value lower_unary(hc_lowering *l, const hc_expr *expr)
{
    const hc_value args[] = {hc_lower(l, expr->args.items[0]), hc_number(hc_constant(l->graph, 0))};
    if (expr->text[0] == '-') return hc_broadcast(l, args, 1, hc_apply_op, &(hc_op){HC_OP_NEGATE});
    return hc_broadcast(l, args, 2, hc_apply_op, &(hc_op){HC_OP_EQUAL});
}

static hc_edge choose(hc_lowering *l, const hc_edge *args, void *how)
{
    (void)how;
    const int truth = hc_decide(l, hc_number(args[0]));
    if (truth >= 0) return args[truth ? 1 : 2];
    return HC_APPLY(l->graph, HC_OP_SELECT, hc_truth(l->graph, args[0]), args[1], args[2]);
}

static hc_value lower_if(hc_lowering *l, const hc_expr *expr)
{
    hc_value args[3] = {hc_lower(l, expr->args.items[0])};
    const int truth = hc_decide(l, args[0]);
    if (truth >= 0) return hc_lower(l, expr->args.items[truth ? 1 : 2]);
    for (int k = 1; k < 3; k++)
        args[k] = hc_lower_sealed(l, expr->args.items[k],
                                  "a branch of an 'if' that params do not decide");
    return hc_broadcast(l, args, 3, choose, NULL);
}

static hc_edge shift(hc_lowering *l, const hc_edge *args, void *how)
{
    // Shifts may cancel, so only the walls can tell the reach. This keeps their sums within an int.
    enum { FAR_OUT_OF_REACH = 16 * HC_MAX_REACH };
    const hc_edge shifted = hc_shifted(l->graph, args[0], how);
    for (int axis = 0; axis < HC_AXES; axis++)
        if (abs(shifted.shift[axis]) > FAR_OUT_OF_REACH)
            HC_ERROR(l, l->graph->place, "shifts of this add up to more than %d cells",
                     HC_MAX_REACH);
    return shifted;
}

static hc_value lower_shift(hc_lowering *l, const hc_expr *expr)
{
    const hc_expr *written = expr->args.items[1];
    const hc_value value = hc_lower(l, expr->args.items[0]);
    if (value.kind == HC_ARRAY)
        HC_ERROR(l, written->place, "an array takes its indices in round brackets, as in a(j, i)");
    if (l->model->mesh) {
        if (!is(written, HC_EXPR_NAME, "across"))
            HC_ERROR(l, written->place, "a mesh has no shifts; read a neighbour as in u[across]");
        return hc_broadcast(l, &value, 1, hc_look_across, NULL);
    }
    const hc_value offset = hc_lower(l, written);
    const hc_value *parts =
        hc_unpack(l, &offset, l->model->dim, written->place, "a shift on this grid");
    int cells[HC_AXES] = {0};
    for (int axis = 0; axis < l->model->dim; axis++)
        cells[axis] = (int)hc_expect_whole(l, parts[axis], written->place, "a shift", -HC_MAX_REACH,
                                           HC_MAX_REACH);
    return hc_broadcast(l, &value, 1, shift, cells);
}

static hc_value lower_tuple(hc_lowering *l, const hc_expr *expr)
{
    hc_value *items;
    const hc_value tuple = hc_tuple(l, expr->args.count, &items);
    for (int k = 0; k < tuple.count; k++) items[k] = hc_lower(l, expr->args.items[k]);
    return tuple;
}

static hc_value lower_comprehension(hc_lowering *l, const hc_expr *expr)
{
    const hc_expr *over = expr->args.items[1];
    const hc_value sequence = hc_lower_sequence(l, over);
    const hc_scope outer = l->locals.scope;
    hc_value *items;
    const hc_value tuple = hc_tuple(l, sequence.count, &items);
    for (int k = 0; k < tuple.count; k++) {
        hc_bind(l, &expr->args.items[2], expr->args.count - 2, hc_item(&sequence, k), over->place);
        items[k] = hc_lower(l, expr->args.items[0]);
        hc_scope_return(l->arena, &l->locals, outer);
    }
    return tuple;
}

static hc_value lower_by_kind(hc_lowering *l, const hc_expr *expr)
{
    switch (expr->kind) {
    case HC_EXPR_NUMBER: return hc_number(hc_constant(l->graph, expr->number));
    case HC_EXPR_STRING: return (hc_value){.kind = HC_TEXT, .text = expr->text};
    case HC_EXPR_NAME: return hc_read(l, hc_look_up(l, expr));
    case HC_EXPR_TUPLE: return lower_tuple(l, expr);
    case HC_EXPR_UNARY: return lower_unary(l, expr);
    case HC_EXPR_BINARY: return lower_binary(l, expr);
    case HC_EXPR_IF: return lower_if(l, expr);
    case HC_EXPR_CALL: return hc_lower_call(l, expr, false);
    case HC_EXPR_COMPREHENSION: return lower_comprehension(l, expr);
    case HC_EXPR_AT: return hc_lower_at(l, expr);
    default: return lower_shift(l, expr);
    }
}

hc_value hc_lower(hc_lowering *l, const hc_expr *expr)
{
    const hc_place outer = l->graph->place;
    l->graph->place = expr->place;
    hc_descend(l);
    const hc_value value = lower_by_kind(l, expr);
    l->depth--;
    l->graph->place = outer;
    return value;
}

hc_edge hc_lower_uniform(hc_lowering *l, const hc_expr *expr, const char *what)
{
    const hc_edge edge = hc_expect_number(l, hc_lower(l, expr), expr->place, what);
    return hc_expect_uniform(l, edge, expr->place, what);
}

hc_value hc_lower_sealed(hc_lowering *l, const hc_expr *expr, const char *where)
{
    const hc_seal outer = l->seal;
    l->seal = (hc_seal){where, l->variables.count};
    const hc_value value = hc_lower(l, expr);
    l->seal = outer;
    return value;
}

hc_value hc_lower_definition(hc_lowering *l, const hc_expr *expr, const char *where)
{
    const hc_scope outer = hc_scope_hide(&l->locals);
    const hc_field *owner = l->owner;
    const hc_place caller = l->graph->caller;
    l->owner = NULL;
    l->graph->caller = (hc_place){0};
    const hc_value value = hc_lower_sealed(l, expr, where);
    hc_scope_return(l->arena, &l->locals, outer);
    l->owner = owner;
    l->graph->caller = caller;
    return value;
}
