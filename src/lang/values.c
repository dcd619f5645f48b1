// Compile-time values: tuples, and the checks that a value is of the kind that its place needs.
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "lang/look_alikes.h"
#include "lang/lower.h"
#include "lang/stack.h"

enum { MAX_WORK = 20 * HC_MAX_NODES, MAX_DEPTH = 4 * HC_MAX_NESTING };

void hc_spend(hc_lowering *l, int units)
{
    l->work += units;
    if (l->work > MAX_WORK)
        HC_ERROR(
            l, l->graph->place,
            "the model expands to more than %d terms, as its loops, calls and tuples are unrolled",
            MAX_WORK);
}

void hc_descend(hc_lowering *l)
{
    hc_spend(l, 1);
    if (++l->depth > MAX_DEPTH)
        HC_ERROR(l, l->graph->place, "definitions or tuples are nested more than %d deep",
                 MAX_DEPTH);
    hc_check_stack(l->arena, l->graph->place);
}

const char *hc_describe(hc_lowering *l, const hc_value *value)
{
    switch (value->kind) {
    case HC_NUMBER: return "one number";
    case HC_TUPLE: return hc_arena_format(l->arena, "a tuple of %d", value->count);
    case HC_TEXT: return "text";
    case HC_ARRAY:
        return hc_arena_format(
            l->arena, "an array of shape %s",
            hc_data_shape(l->graph->data.items[value->data], value->indexed).text);
    default: return "a function";
    }
}

hc_value hc_tuple(hc_lowering *l, int count, hc_value **items)
{
    if (count > HC_MAX_ITEMS)
        HC_ERROR(l, l->graph->place, "a tuple can have at most %d items", HC_MAX_ITEMS);
    hc_spend(l, count);
    *items = HC_NEW(l->arena, hc_value, count);
    return (hc_value){.kind = HC_TUPLE, .count = count, .items = *items};
}

hc_value hc_broadcast(hc_lowering *l, const hc_value *given, int count, hc_componentwise *operation,
                      void *how)
{
    hc_value args[HC_MAX_OPERANDS];
    const hc_value *tuple = NULL;
    hc_edge edges[HC_MAX_OPERANDS] = {0};
    for (int k = 0; k < count; k++) {
        args[k] = hc_expand(l, given[k]);
        if (args[k].kind != HC_TUPLE)
            edges[k] = hc_expect_number(l, args[k], l->graph->place, "an operand");
        else if (tuple && tuple->count != args[k].count)
            HC_ERROR(l, l->graph->place, "this pairs %s with %s", hc_describe(l, tuple),
                     hc_describe(l, &args[k]));
        else
            tuple = &args[k];
    }
    if (!tuple) return hc_number(operation(l, edges, how));

    hc_descend(l);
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

hc_edge hc_apply_op(hc_lowering *l, const hc_edge *args, void *how)
{
    return hc_apply(l->graph, *(const hc_op *)how, args);
}

static hc_edge collect(hc_lowering *l, const hc_edge *args, void *how)
{
    hc_edges *components = how;
    HC_PUSH(l->arena, *components, args[0]);
    return args[0];
}

hc_edges hc_components(hc_lowering *l, hc_value value, const char *what)
{
    if (value.kind != HC_TUPLE && value.kind != HC_ARRAY)
        hc_expect_number(l, value, l->graph->place, what);
    hc_edges components = {0};
    hc_broadcast(l, &value, 1, collect, &components);
    if (!components.count) HC_ERROR(l, l->graph->place, "%s cannot be an empty tuple", what);
    return components;
}

const hc_value *hc_unpack(hc_lowering *l, const hc_value *value, int count, hc_place place,
                          const char *what)
{
    if (value->kind == HC_ARRAY && hc_array_length(l, value) == count)
        return hc_array_parts(l, *value).items;
    if (value->kind == HC_TUPLE && value->count == count) return value->items;
    if (value->kind != HC_TUPLE && value->kind != HC_ARRAY && count == 1) return value;
    HC_ERROR(l, place, "%s needs %d value%s, but this is %s%s", what, count, count == 1 ? "" : "s",
             hc_describe(l, value), count == 1 ? hc_decimal_comma_advice(hc_text_at(place)) : "");
}

hc_edge hc_expect_number(hc_lowering *l, hc_value value, hc_place place, const char *what)
{
    if (value.builtin && hc_find_mesh_group(l, hc_builtin_name(value.builtin)) >= 0)
        HC_ERROR(l, place, "'%s' is a built-in function; write group(\"%s\") for the mesh's group",
                 hc_builtin_name(value.builtin), hc_builtin_name(value.builtin));
    if (value.kind != HC_NUMBER)
        HC_ERROR(l, place, "%s must be one number, but this is %s", what, hc_describe(l, &value));
    return value.edge;
}

hc_edge hc_expect_uniform(hc_lowering *l, hc_edge edge, hc_place place, const char *what)
{
    if (hc_node_of(l->graph, edge)->axes)
        HC_ERROR(l, place,
                 "%s must be one number for the whole grid, but this varies from cell to cell; "
                 "sum, mean, rms, min and max reduce it",
                 what);
    return edge;
}

int hc_decide(hc_lowering *l, hc_value condition)
{
    const hc_node *node = hc_node_of(l->graph, condition.edge);
    if (condition.kind != HC_NUMBER || !hc_is_known(node)) return -1;
    hc_assume(l->model, condition.edge, true);
    return node->value != 0;
}

double hc_expect_known(hc_lowering *l, hc_value value, hc_place place, const char *what)
{
    const hc_node *node = hc_node_of(l->graph, hc_expect_number(l, value, place, what));
    if (!hc_is_known(node))
        HC_ERROR(l, place, "%s can depend on parameters and constants only", what);
    hc_assume(l->model, value.edge, false);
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
