// Passing things on: references, the inlining of functions, and the sequences that `for` runs over.
#include <inttypes.h>

#include "lang/lower.h"

enum { MAX_CALL_DEPTH = 100, MAX_KEY_PARTS = 16 };

// Whether it is written as something that may refer to variables.
static bool may_refer(hc_lowering *l, const hc_expr *expr)
{
    for (hc_spend(l, 1); expr->kind == HC_EXPR_CALL; hc_spend(l, 1)) expr = expr->args.items[0];
    return expr->kind == HC_EXPR_TUPLE ||
           (expr->kind == HC_EXPR_NAME && hc_names_variable(l, expr));
}

static hc_value pick(hc_lowering *l, hc_value tuple, const hc_expr *expr)
{
    const hc_expr *callee = expr->args.items[0];
    if (tuple.kind == HC_ARRAY) return hc_index_array(l, tuple, expr);
    if (tuple.kind != HC_TUPLE && callee->kind == HC_EXPR_NAME && expr->args.count == 1)
        HC_ERROR(l, expr->place,
                 "'%s' is called here, but the model makes it a value; rename that, or write 'fn "
                 "%s() = ...'",
                 callee->text, callee->text);
    if (tuple.kind != HC_TUPLE)
        HC_ERROR(l, expr->place,
                 "this is neither a function nor a tuple; a shift takes square brackets");
    if (expr->args.count != 2)
        HC_ERROR(l, expr->place, "picking a component needs 1 value, not %d", expr->args.count - 1);
    if (!tuple.count) HC_ERROR(l, expr->place, "this tuple is empty");
    const hc_value index = hc_lower(l, expr->args.items[1]);
    return hc_item(
        &tuple, (int)hc_expect_whole(l, index, expr->place, "the component", 0, tuple.count - 1));
}

static hc_value lower_reference(hc_lowering *l, const hc_expr *expr)
{
    if (expr->kind == HC_EXPR_NAME) return hc_look_up(l, expr);
    hc_descend(l);
    hc_value reference;
    if (expr->kind == HC_EXPR_CALL) {
        reference = pick(l, lower_reference(l, expr->args.items[0]), expr);
    } else {
        hc_value *items;
        reference = hc_tuple(l, expr->args.count, &items);
        reference.is_reference = true;
        bool any = false;
        for (int k = 0; k < reference.count; k++) {
            items[k] = hc_lower_argument(l, expr->args.items[k]);
            reference.is_reference &= items[k].is_reference;
            any |= items[k].is_reference || items[k].is_mixed;
        }
        reference.is_mixed = any && !reference.is_reference;
    }
    l->depth--;
    return reference;
}

hc_value hc_lower_argument(hc_lowering *l, const hc_expr *expr)
{
    return may_refer(l, expr) ? lower_reference(l, expr) : hc_lower(l, expr);
}

static hc_value inline_call(hc_lowering *l, const hc_stmt *function, hc_value args, hc_place place)
{
    const char *name = function->names.items[0]->text;
    const int count = function->names.count - 1;
    if (args.count != count)
        HC_ERROR(l, place, "'%s' takes %d argument%s, not %d", name, count, count == 1 ? "" : "s",
                 args.count);
    if (++l->calls > MAX_CALL_DEPTH)
        HC_ERROR(l, place, "calls are nested more than %d deep; is '%s' endlessly recursive?",
                 MAX_CALL_DEPTH, name);

    const hc_place outer_call = l->graph->caller;
    if (function->place.source == l->model->source)
        l->graph->caller = (hc_place){0};
    else if (!outer_call.source)
        l->graph->caller = place;
    const hc_scope outer = hc_scope_hide(&l->locals);
    for (int k = 0; k < count; k++)
        hc_bind(l, &function->names.items[k + 1], 1, args.items[k], place);
    for (int k = 0; k < function->body.count; k++) hc_lower_statement(l, function->body.items[k]);
    const hc_value result = function->value ? hc_lower(l, function->value) : (hc_value){0};
    hc_scope_return(l->arena, &l->locals, outer);
    l->graph->caller = outer_call;
    l->calls--;
    return result;
}

/// All that the value of a call depends on. Its first `count` parts are the arguments, in preorder.
typedef struct {
    const hc_stmt *function;
    const hc_field *owner;
    int state, epoch, count;
    struct {
        int count, is_reference;
        hc_edge edge;
    } parts[MAX_KEY_PARTS];
} call_key;

// False if the value does not fit.
static bool add_to_key(call_key *key, const hc_value *value)
{
    if (key->count == MAX_KEY_PARTS || (value->kind != HC_NUMBER && value->kind != HC_TUPLE))
        return false;
    key->parts[key->count].count = value->count;
    key->parts[key->count].is_reference = value->is_reference;
    key->parts[key->count++].edge = value->edge;
    for (int k = 0; k < value->count; k++)
        if (!add_to_key(key, &value->items[k])) return false;
    return true;
}

// Stencils ask for the same weights and spacings over and over, so results are remembered. One
// that is used again costs its work again, so that the limit does not depend on this.
static hc_value call(hc_lowering *l, const hc_stmt *function, hc_value args, hc_place place)
{
    call_key key = {function, l->owner, .state = l->state, .epoch = l->epoch};
    if (!add_to_key(&key, &args)) return inline_call(l, function, args, place);
    const size_t bytes = offsetof(call_key, parts) + key.count * sizeof *key.parts;
    const int known = hc_map_get(&l->calls_made, &key, bytes);
    if (known) {
        hc_spend(l, l->results.items[known - 1].work);
        return l->results.items[known - 1].value;
    }

    const int work = l->work, events = l->routine->events.count;
    const hc_value value = inline_call(l, function, args, place);
    if (l->state == key.state && l->routine->events.count == events) {
        const int position = HC_PUSH(l->arena, l->results, (hc_result){value, l->work - work});
        hc_map_put(l->arena, &l->calls_made, &key, bytes, position + 1);
    }
    return value;
}

hc_value hc_lower_call(hc_lowering *l, const hc_expr *expr, bool as_statement)
{
    const hc_value callee = hc_lower_argument(l, expr->args.items[0]);
    if (as_statement && !callee.function)
        HC_ERROR(l, expr->place, "this value is not used; assign it, or name it with 'let'");
    if (callee.kind != HC_FUNCTION) return hc_read(l, pick(l, callee, expr));
    if (!callee.function) return hc_call_builtin(l, callee.builtin, expr);

    hc_value *items;
    const hc_value args = hc_tuple(l, expr->args.count - 1, &items);
    for (int k = 0; k < args.count; k++) items[k] = hc_lower_argument(l, expr->args.items[k + 1]);
    if (!as_statement && !callee.function->value)
        HC_ERROR(l, expr->place, "'%s' returns nothing", callee.function->names.items[0]->text);
    return call(l, callee.function, args, expr->place);
}

static hc_value lower_range(hc_lowering *l, const hc_expr *expr)
{
    int64_t ends[2];
    for (int k = 0; k < 2; k++)
        ends[k] = hc_expect_whole(l, hc_lower(l, expr->args.items[k]), expr->args.items[k]->place,
                                  "the end of a range", -HC_MAX_WHOLE, HC_MAX_WHOLE);
    const int64_t count = hc_greater(ends[1] - ends[0], 0);
    if (count > HC_MAX_ITEMS)
        HC_ERROR(l, expr->place, "a range can have at most %d items, but this has %" PRId64,
                 HC_MAX_ITEMS, count);
    hc_value *items;
    const hc_value range = hc_tuple(l, (int)count, &items);
    for (int k = 0; k < range.count; k++)
        items[k] = hc_number(hc_constant(l->graph, (double)(ends[0] + k)));
    return range;
}

hc_value hc_lower_sequence(hc_lowering *l, const hc_expr *expr)
{
    if (expr->kind == HC_EXPR_RANGE) return lower_range(l, expr);
    const hc_value sequence = hc_expand(l, hc_lower_argument(l, expr));
    if (sequence.kind != HC_TUPLE)
        HC_ERROR(l, expr->place, "'for' runs over a tuple or a range such as 0..3, but this is %s",
                 hc_describe(l, &sequence));
    return sequence;
}
