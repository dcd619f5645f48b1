// Compile-time values: tuples, and the checks that a value is of the kind that its place needs.
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "lang/lower.h"

enum { MAX_WORK = 10 * HC_MAX_NODES };

void hc_spend(hc_lowering *l)
{
    if (++l->work > MAX_WORK)
        HC_ERROR(l, l->graph->place, "the model expands to more than %d operations", HC_MAX_NODES);
}

static const char *describe(hc_lowering *l, const hc_value *value)
{
    switch (value->kind) {
    case HC_NUMBER: return "one number";
    case HC_TUPLE: return hc_arena_format(l->arena, "a tuple of %d", value->count);
    case HC_TEXT: return "text";
    default: return "a function";
    }
}

hc_value hc_tuple(hc_lowering *l, int count, hc_value **items)
{
    *items = HC_NEW(l->arena, hc_value, count);
    return (hc_value){.kind = HC_TUPLE, .count = count, .items = *items};
}

hc_value hc_broadcast(hc_lowering *l, const hc_value *args, int count, hc_componentwise *operation,
                      const void *how)
{
    hc_spend(l);
    const hc_value *tuple = NULL;
    hc_edge edges[HC_MAX_OPERANDS] = {0};
    for (int k = 0; k < count; k++) {
        if (args[k].kind != HC_TUPLE)
            edges[k] = hc_expect_number(l, args[k], l->graph->place, "an operand");
        else if (tuple && tuple->count != args[k].count)
            HC_ERROR(l, l->graph->place, "this pairs %s with %s", describe(l, tuple),
                     describe(l, &args[k]));
        else
            tuple = &args[k];
    }
    if (!tuple) return hc_number(operation(l, edges, how));

    if (++l->depth > 4 * HC_MAX_NESTING)
        HC_ERROR(l, l->graph->place, "tuples are nested too deeply");
    hc_value *items, parts[HC_MAX_OPERANDS];
    const hc_value result = hc_tuple(l, tuple->count, &items);
    for (int item = 0; item < result.count; item++) {
        for (int k = 0; k < count; k++)
            parts[k] = args[k].kind == HC_TUPLE ? args[k].items[item] : args[k];
        items[item] = hc_broadcast(l, parts, count, operation, how);
    }
    l->depth--;
    return result;
}

hc_edge hc_apply_op(hc_lowering *l, const hc_edge *args, const void *how)
{
    return hc_apply(l->graph, *(const hc_op *)how, args);
}

const hc_value *hc_unpack(hc_lowering *l, const hc_value *value, int count, hc_place place,
                          const char *what)
{
    if (value->kind == HC_TUPLE && value->count == count) return value->items;
    if (value->kind != HC_TUPLE && count == 1) return value;
    HC_ERROR(l, place, "%s needs %d value%s, but this is %s", what, count, count == 1 ? "" : "s",
             describe(l, value));
}

hc_edge hc_expect_number(hc_lowering *l, hc_value value, hc_place place, const char *what)
{
    if (value.kind != HC_NUMBER)
        HC_ERROR(l, place, "%s must be one number, but this is %s", what, describe(l, &value));
    return value.edge;
}

double hc_expect_known(hc_lowering *l, hc_value value, hc_place place, const char *what)
{
    const hc_node *node = hc_node_of(l->graph, hc_expect_number(l, value, place, what));
    if (!hc_is_known(node))
        HC_ERROR(l, place, "%s can depend on parameters and constants only", what);
    return node->value;
}

int64_t hc_expect_whole(hc_lowering *l, hc_value value, hc_place place, const char *what,
                        int64_t least, int64_t most)
{
    const double number = hc_expect_known(l, value, place, what);
    if (!(number == floor(number) && number >= (double)least && number <= (double)most))
        HC_ERROR(l, place,
                 "%s must be a whole number from %" PRId64 " to %" PRId64 ", but it is %s", what,
                 least, most, hc_format_number(number).text);
    return (int64_t)number;
}
