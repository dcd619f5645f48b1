// Lowering expressions. Functions are inlined, and conditions that parameters decide are folded.
#include <string.h>

#include "lang/lower.h"

enum { MAX_CALL_DEPTH = 100, MAX_DEPTH = 4 * HC_MAX_NESTING };

static bool is(const hc_expr *expr, hc_expr_kind kind, const char *text)
{
    return expr->kind == kind && !strcmp(expr->text, text);
}

static bool written_as_product(const hc_expr *expr)
{
    while (is(expr, HC_EXPR_UNARY, "-")) expr = expr->args.items[0];
    if (!is(expr, HC_EXPR_BINARY, "^"))
        return is(expr, HC_EXPR_BINARY, "*") || is(expr, HC_EXPR_BINARY, "/");
    return expr->args.items[1]->kind == HC_EXPR_NUMBER && expr->args.items[1]->number == 2;
}

typedef struct {
    bool products[2], subtract;
} sum_shape;

static hc_edge add(hc_lowering *l, const hc_edge *args, const void *how)
{
    const sum_shape *shape = how;
    return hc_add(l->graph, (hc_term){args[0], shape->products[0]},
                  (hc_term){args[1], shape->products[1]}, shape->subtract);
}

hc_value hc_lower_update(hc_lowering *l, hc_value a, hc_value b, const hc_expr *right,
                         bool subtract)
{
    const sum_shape shape = {{false, written_as_product(right)}, subtract};
    return hc_broadcast(l, (hc_value[]){a, b}, 2, add, &shape);
}

static hc_edge binary(hc_lowering *l, const hc_edge *args, const void *how)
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
    const char *text = how;
    for (size_t k = 0; k < sizeof plain / sizeof *plain; k++)
        if (!strcmp(text, plain[k].text))
            return HC_APPLY(graph, plain[k].op, args[plain[k].swapped], args[!plain[k].swapped]);
    if (!strcmp(text, "/")) return hc_divide(graph, args[0], args[1]);
    if (!strcmp(text, "^")) return hc_power(graph, args[0], args[1]);

    const hc_edge a = hc_truth(graph, args[0]), b = hc_truth(graph, args[1]);
    if (!strcmp(text, "and")) return HC_APPLY(graph, HC_OP_MULTIPLY, a, b);
    return hc_truth(graph, HC_APPLY(graph, HC_OP_ADD, a, b));
}

// 1 or 0 for a condition that parameters decide, else -1.
static int decided(const hc_lowering *l, hc_value condition)
{
    const hc_node *node = hc_node_of(l->graph, condition.edge);
    return condition.kind == HC_NUMBER && hc_is_known(node) ? node->value != 0 : -1;
}

static hc_value lower_binary(hc_lowering *l, const hc_expr *expr)
{
    const hc_expr *left = expr->args.items[0], *right = expr->args.items[1];
    hc_value args[2] = {hc_lower(l, left)};
    const int truth = decided(l, args[0]);
    if (truth >= 0 && !strcmp(expr->text, truth ? "or" : "and"))
        return hc_number(hc_constant(l->graph, truth));
    args[1] = hc_lower(l, right);

    const sum_shape shape = {{written_as_product(left), written_as_product(right)},
                             expr->text[0] == '-'};
    if (shape.subtract || expr->text[0] == '+') return hc_broadcast(l, args, 2, add, &shape);
    return hc_broadcast(l, args, 2, binary, expr->text);
}

static hc_value lower_unary(hc_lowering *l, const hc_expr *expr)
{
    const hc_value args[] = {hc_lower(l, expr->args.items[0]), hc_number(hc_constant(l->graph, 0))};
    if (expr->text[0] == '-') return hc_broadcast(l, args, 1, hc_apply_op, &(hc_op){HC_OP_NEGATE});
    return hc_broadcast(l, args, 2, hc_apply_op, &(hc_op){HC_OP_EQUAL});
}

static hc_edge choose(hc_lowering *l, const hc_edge *args, const void *how)
{
    (void)how;
    const int truth = decided(l, hc_number(args[0]));
    if (truth >= 0) return args[truth ? 1 : 2];
    return HC_APPLY(l->graph, HC_OP_SELECT, hc_truth(l->graph, args[0]), args[1], args[2]);
}

static hc_value lower_if(hc_lowering *l, const hc_expr *expr)
{
    hc_value args[3] = {hc_lower(l, expr->args.items[0])};
    const int truth = decided(l, args[0]);
    if (truth >= 0) return hc_lower(l, expr->args.items[truth ? 1 : 2]);
    for (int k = 1; k < 3; k++) args[k] = hc_lower(l, expr->args.items[k]);
    return hc_broadcast(l, args, 3, choose, NULL);
}

static hc_edge shift(hc_lowering *l, const hc_edge *args, const void *how)
{
    return hc_shifted(l->graph, args[0], how);
}

static hc_value lower_shift(hc_lowering *l, const hc_expr *expr)
{
    const hc_expr *written = expr->args.items[1];
    const hc_value value = hc_lower(l, expr->args.items[0]), offset = hc_lower(l, written);
    const hc_value *parts =
        hc_unpack(l, &offset, l->model->dim, written->place, "a shift on this grid");
    int cells[HC_AXES] = {0};
    for (int axis = 0; axis < l->model->dim; axis++)
        cells[axis] = (int)hc_expect_whole(l, parts[axis], written->place, "a shift", -HC_MAX_REACH,
                                           HC_MAX_REACH);
    return hc_broadcast(l, &value, 1, shift, cells);
}

// A tuple of the operands from `first` on.
static hc_value lower_operands(hc_lowering *l, const hc_expr *expr, int first)
{
    hc_value *items;
    const hc_value tuple = hc_tuple(l, expr->args.count - first, &items);
    for (int k = 0; k < tuple.count; k++) items[k] = hc_lower(l, expr->args.items[first + k]);
    return tuple;
}

void hc_lower_let(hc_lowering *l, const hc_stmt *let)
{
    const int count = let->names.count;
    const hc_value value = hc_lower(l, let->value);
    const hc_value *parts =
        count == 1 ? &value : hc_unpack(l, &value, count, let->value->place, "this 'let'");
    for (int k = 0; k < count; k++) hc_bind(l, l->scope, let->names.items[k]->text, parts[k]);
}

static hc_value call(hc_lowering *l, const hc_stmt *function, hc_value args, hc_place place)
{
    const char *name = function->names.items[0]->text;
    const int count = function->names.count - 1;
    if (args.count != count)
        HC_ERROR(l, place, "'%s' takes %d argument%s, not %d", name, count, count == 1 ? "" : "s",
                 args.count);
    if (!function->value) HC_ERROR(l, place, "'%s' returns nothing", name);
    if (++l->calls > MAX_CALL_DEPTH)
        HC_ERROR(l, place, "calls are nested more than %d deep; is '%s' endlessly recursive?",
                 MAX_CALL_DEPTH, name);

    const hc_place outer_call = l->graph->caller;
    if (function->place.source == l->model->source)
        l->graph->caller = (hc_place){0};
    else if (!outer_call.source)
        l->graph->caller = place;
    hc_scope *caller = l->scope, scope = {0};
    l->scope = &scope;
    for (int k = 0; k < count; k++)
        hc_bind(l, &scope, function->names.items[k + 1]->text, args.items[k]);
    for (int k = 0; k < function->body.count; k++) hc_lower_let(l, function->body.items[k]);
    const hc_value result = hc_lower(l, function->value);
    l->scope = caller;
    l->graph->caller = outer_call;
    l->calls--;
    return result;
}

static hc_value lower_call(hc_lowering *l, const hc_expr *expr)
{
    const hc_value callee = hc_lower(l, expr->args.items[0]), args = lower_operands(l, expr, 1);
    if (callee.function) return call(l, callee.function, args, expr->place);
    if (callee.builtin) return hc_call_builtin(l, callee.builtin, args.items, args.count);
    if (callee.kind != HC_TUPLE)
        HC_ERROR(l, expr->place,
                 "this is neither a function nor a tuple; a shift takes square brackets");
    const hc_value *index = hc_unpack(l, &args, 1, expr->place, "picking a component");
    return callee
        .items[hc_expect_whole(l, *index, expr->place, "the component", 0, callee.count - 1)];
}

static hc_value lower_by_kind(hc_lowering *l, const hc_expr *expr)
{
    switch (expr->kind) {
    case HC_EXPR_NUMBER: return hc_number(hc_constant(l->graph, expr->number));
    case HC_EXPR_STRING: return (hc_value){.kind = HC_TEXT, .text = expr->text};
    case HC_EXPR_NAME: return hc_look_up(l, expr);
    case HC_EXPR_TUPLE: return lower_operands(l, expr, 0);
    case HC_EXPR_UNARY: return lower_unary(l, expr);
    case HC_EXPR_BINARY: return lower_binary(l, expr);
    case HC_EXPR_IF: return lower_if(l, expr);
    case HC_EXPR_CALL: return lower_call(l, expr);
    default: return lower_shift(l, expr);
    }
}

hc_value hc_lower(hc_lowering *l, const hc_expr *expr)
{
    const hc_place outer = l->graph->place;
    l->graph->place = expr->place;
    hc_spend(l);
    if (++l->depth > MAX_DEPTH)
        HC_ERROR(l, expr->place, "definitions are nested more than %d deep", MAX_DEPTH);
    const hc_value value = lower_by_kind(l, expr);
    l->depth--;
    l->graph->place = outer;
    return value;
}

hc_edge hc_lower_uniform(hc_lowering *l, const hc_expr *expr, const char *what)
{
    const hc_edge edge = hc_expect_number(l, hc_lower(l, expr), expr->place, what);
    if (hc_node_of(l->graph, edge)->axes)
        HC_ERROR(l, expr->place,
                 "%s must be one number for the whole grid, but this varies from cell to cell; "
                 "sum, mean, rms, min and max reduce it",
                 what);
    return edge;
}
