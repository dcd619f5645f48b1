#include "lang/fingerprint.h"

#include <string.h>

typedef struct {
    const hc_model *model;
    double dt;
    hc_cone cone;
    uint64_t *prints; // of its members
    uint64_t loops;   // of all that the loops compute
} printer;

static uint64_t mix(uint64_t print, uint64_t more)
{
    print = ((print + 1) ^ more) * 0x9e3779b97f4a7c15;
    return print ^ print >> 32;
}

static uint64_t mix_number(uint64_t print, double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return mix(print, bits);
}

static uint64_t print_of_edge(const printer *p, hc_edge edge)
{
    uint64_t print = edge.node ? p->prints[hc_cone_find(&p->cone, edge.node)] : 0;
    for (int axis = 0; axis < HC_AXES; axis++) print = mix(print, (uint64_t)edge.shift[axis]);
    return print;
}

static uint64_t print_of_points(const hc_model *model, const hc_points *points)
{
    const hc_graph *graph = &model->graph;
    uint64_t print = 0;
    for (int axis = 0; axis < model->dim; axis++) {
        print = mix_number(print, hc_node_of(graph, model->origin[axis])->value);
        print = mix_number(print, hc_node_of(graph, model->spacing[axis])->value);
        for (int point = 0; point < points->count; point++)
            print = mix_number(print, hc_point_coordinate(model, points, point, axis));
    }
    for (int k = 0; k < points->columns.count; k++)
        for (int point = 0; points->columns.items[k] && point < points->count; point++)
            print = mix_number(print, hc_node_of(graph, points->columns.items[k][point])->value);
    return print;
}

static uint64_t print_of_text(const char *text)
{
    uint64_t print = 0;
    for (; *text; text++) print = mix(print, (unsigned char)*text);
    return print;
}

// Of what the node's slot stands for.
static uint64_t print_of_slot(const printer *p, const hc_node *node)
{
    const hc_model *model = p->model;
    switch (node->op) {
    case HC_OP_LOAD: return mix(node->slot, node->slot < model->fields.count ? 0 : p->loops);
    case HC_OP_SCALAR:
        if (node->slot == HC_DT) return mix_number(0, p->dt);
        return mix(node->slot, node->slot < model->scalars.count ? 0 : p->loops);
    case HC_OP_SAMPLE:
    case HC_OP_FIND: return print_of_points(model, &model->points.items[node->slot]);
    case HC_OP_LOOKUP: return print_of_text(model->graph.data.items[node->slot]->path);
    default: return (uint64_t)node->slot;
    }
}

static void print_members(printer *p)
{
    for (int m = 0; m < p->cone.count; m++) {
        const hc_node *node = hc_cone_node(&p->model->graph, &p->cone, m);
        uint64_t print = mix(mix(mix(0, node->op), (uint64_t)node->state), print_of_slot(p, node));
        for (int k = 0; k < HC_MAX_OPERANDS; k++)
            print = mix(print, print_of_edge(p, node->args[k]));
        p->prints[m] = hc_is_known(node) ? mix_number(0, node->value) : print;
    }
}

static hc_edge first_value(const hc_model *model, hc_edge variable)
{
    for (const hc_update *update = model->start.updates.items;
         update < HC_END(model->start.updates); update++)
        if (update->variable.node == variable.node) return update->value;
    return variable;
}

void hc_remember_start(hc_model *model)
{
    hc_arena *arena = model->graph.arena;
    hc_edges *values = &model->start_values;
    for (int f = 0; f < model->fields.count; f++)
        HC_PUSH(arena, *values, first_value(model, model->fields.items[f].stored));
    for (int k = 0; k < model->scalars.count; k++)
        HC_PUSH(arena, *values, first_value(model, model->scalars.items[k].stored));
    hc_edge_places in_loops = {0};
    hc_collect_values(arena, &(hc_routine){.events = model->start.events}, &in_loops);
    for (int k = 0; k < in_loops.count; k++) HC_PUSH(arena, *values, *in_loops.items[k]);
}

uint64_t *hc_fingerprint_start(const hc_model *model, double dt, hc_arena *arena)
{
    const hc_edges *values = &model->start_values;
    const int variables = model->fields.count + model->scalars.count;
    hc_graph borrowed = model->graph;
    borrowed.arena = arena;
    printer p = {model, dt, hc_cone_of(&borrowed, values->items, values->count)};
    p.prints = HC_NEW(arena, uint64_t, p.cone.count);

    print_members(&p);
    for (int k = variables; k < values->count; k++)
        p.loops = mix(p.loops, print_of_edge(&p, values->items[k]));
    print_members(&p); // now that the loops' own variables have a print

    uint64_t *prints = HC_NEW(arena, uint64_t, variables);
    for (int k = 0; k < variables; k++) prints[k] = print_of_edge(&p, values->items[k]);
    return prints;
}
