// Lowering `read`, and indexing the arrays that it gives.
#include <string.h>

#include "lang/lower.h"

static const char *const types[] = {"f16", "f32", "f64", "i8",  "i16", "i32",
                                    "i64", "u8",  "u16", "u32", "u64"};

// A type is written as a bare word, unless the model has given that word a meaning.
static bool is_type_name(hc_lowering *l, const hc_expr *expr)
{
    if (expr->kind != HC_EXPR_NAME || hc_is_declared(l, expr->text)) return false;
    for (size_t k = 0; k < sizeof types / sizeof *types; k++) {
        const size_t length = strlen(types[k]);
        if (strncmp(expr->text, types[k], length) != 0) continue;
        if (!expr->text[length] || !strcmp(expr->text + length, "be")) return true;
    }
    return false;
}

static hc_data request_of(hc_lowering *l, const hc_expr *call)
{
    const hc_exprs *args = &call->args;
    const hc_value file = args->count > 1 ? hc_lower(l, args->items[1]) : (hc_value){0};
    if (file.kind != HC_TEXT || !file.text[0])
        HC_ERROR(l, call->place, "'read' needs the name of a file, as in read(\"speed.npy\")");
    hc_data request = {hc_input_path(l, file.text)};
    for (int k = 2; k < args->count; k++) {
        const hc_expr *arg = args->items[k];
        const hc_value value =
            is_type_name(l, arg) ? (hc_value){HC_TEXT, .text = arg->text} : hc_lower(l, arg);
        if (k == 2 && value.kind == HC_TEXT) {
            request.type = value.text[0] ? value.text : NULL;
            continue;
        }
        if (request.rank == HC_MAX_DATA_RANK)
            HC_ERROR(l, arg->place, "an array can have at most %d axes", HC_MAX_DATA_RANK);
        request.shape[request.rank++] =
            hc_expect_whole(l, value, arg->place, "the length of an axis", 1, HC_MAX_WHOLE);
    }
    return request;
}

// An element that goes by the cell is held as a constant field's would be.
static hc_value element_or_part(hc_lowering *l, hc_value array)
{
    if (array.indexed < l->graph->data.items[array.data]->rank) return array;
    const hc_edge value =
        hc_make(l->graph, (hc_node){HC_OP_LOOKUP, array.data, .args = {array.edge}});
    return hc_number(hc_node_of(l->graph, value)->axes ? hc_narrowed(l->graph, value) : value);
}

hc_value hc_lower_read(hc_lowering *l, const hc_expr *call)
{
    hc_graph *graph = l->graph;
    const hc_data request = request_of(l, call);
    hc_data *data;
    hc_error err;
    if (graph->data_source->open(graph->data_source, &request, &data, &err)) {
        if (err.status == HC_INVALID) HC_ERROR(l, call->place, "%s", err.message);
        hc_raise(l->arena, err.status, "%s", err.message);
    }
    int position = 0;
    while (position < graph->data.count && graph->data.items[position] != data) position++;
    if (position == graph->data.count) HC_PUSH(l->arena, graph->data, data);
    return element_or_part(l,
                           (hc_value){HC_ARRAY, .edge = hc_constant(graph, 0), .data = position});
}

int64_t hc_array_length(const hc_lowering *l, const hc_value *array)
{
    return l->graph->data.items[array->data]->shape[array->indexed];
}

hc_value hc_array_part(hc_lowering *l, hc_value array, hc_edge index)
{
    hc_graph *g = l->graph;
    const hc_edge length = hc_constant(g, (double)hc_array_length(l, &array));
    array.edge = HC_MAKE(g, HC_OP_ADD, HC_MAKE(g, HC_OP_MULTIPLY, array.edge, length), index);
    array.indexed++;
    return element_or_part(l, array);
}

static hc_value index_once(hc_lowering *l, hc_value array, hc_edge index, hc_place place)
{
    hc_graph *g = l->graph;
    const hc_data *data = g->data.items[array.data];
    const int axis = array.indexed;
    index = hc_widened(g, index);
    const hc_edge length = hc_constant(g, (double)data->shape[axis]);
    const hc_edge subscript =
        hc_make(g, (hc_node){HC_OP_SUBSCRIPT, array.data, axis, {index, length}, .place = place});
    if (hc_decide(l, hc_number(HC_MAKE(g, HC_OP_EQUAL, subscript, index))) == 0)
        HC_ERROR(l, place, "%s",
                 hc_describe_stray(data, axis, hc_node_of(g, index)->value).message);
    return hc_array_part(l, array, subscript);
}

hc_value hc_index_array(hc_lowering *l, hc_value array, const hc_expr *call)
{
    const int given = call->args.count - 1,
              rank = l->graph->data.items[array.data]->rank - array.indexed;
    if (given < 1 || given > rank)
        HC_ERROR(l, call->place, "this is %s, so it cannot take %d indices", hc_describe(l, &array),
                 given);
    for (int k = 1; k <= given; k++) {
        const hc_place place = call->args.items[k]->place;
        const hc_edge index =
            hc_expect_number(l, hc_lower(l, call->args.items[k]), place, "an index");
        array = index_once(l, array, index, place);
    }
    return array;
}

hc_value hc_array_parts(hc_lowering *l, hc_value array)
{
    const int64_t count = hc_array_length(l, &array);
    hc_value *items;
    const hc_value parts = hc_tuple(l, (int)hc_lesser(count, HC_MAX_ITEMS + 1), &items);
    for (int k = 0; k < parts.count; k++)
        items[k] = index_once(l, array, hc_constant(l->graph, k), l->graph->place);
    return parts;
}

hc_value hc_expand(hc_lowering *l, hc_value value)
{
    if (value.kind != HC_ARRAY) return value;
    if (hc_data_stride(l->graph->data.items[value.data], value.indexed) >
        HC_AXES * (int64_t)HC_MAX_ITEMS)
        HC_ERROR(l, l->graph->place,
                 "this is %s, which is too large to act as a tuple; index it, as in a(j, i)",
                 hc_describe(l, &value));
    return hc_array_parts(l, value);
}
