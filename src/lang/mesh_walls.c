// A field across a face of a mesh. At a wall the neighbour is the cell itself, so a read gives the
// mirror image, and a selection on the wall's label applies the rule to that.
#include "lang/arithmetic.h"
#include "lang/walls.h"

static _Noreturn void refuse_bare_wall(const hc_model *model, const char *name, bool is_temporary,
                                       int label)
{
    const hc_graph *graph = &model->graph;
    const char *cure = is_temporary ? "; a temporary gets rules by being 'like' a field" : "";
    for (int g = 0; g < model->mesh->group_count; g++) {
        const hc_named_group *group = &model->mesh->groups[g];
        if (!group->of_cells && group->has_label[label])
            hc_raise_at(graph->arena, graph->place,
                        "this reads '%s' across the boundary '%s', where it has no rule%s", name,
                        group->name, cure);
    }
    hc_raise_at(
        graph->arena, graph->place,
        "this reads '%s' across boundary faces that are in no group, where it has no rule%s", name,
        is_temporary ? cure : "; a 'boundary' that names no sides covers them");
}

/// A rule as one read applies it.
typedef struct {
    hc_view_reader reader;
    int state;
    const hc_rule *rule;
} application;

// A rule's value lies at the mirror cell, and a wall's value half way there. A derivative gives the
// flux through the whole face, which has second order only at its centroid.
static hc_edge way_to_datum(hc_graph *graph, hc_rule_kind kind, int axis)
{
    if (kind == HC_RULE_NEUMANN) return hc_geometry_leaf(graph, HC_CENTROID, axis);
    const hc_edge link = hc_geometry_leaf(graph, HC_LINK, axis);
    if (kind == HC_RULE_VALUE) return link;
    return HC_MAKE(graph, HC_OP_MULTIPLY, hc_constant(graph, 0.5), link);
}

static hc_edge move_to_wall(hc_graph *graph, hc_id id, hc_node node, void *context)
{
    const application *a = context;
    if (node.op == HC_OP_VIEW) return a->reader.read(a->reader.context, hc_edge_to(id), a->state);
    if (node.op != HC_OP_GEOMETRY || node.slot != HC_SITE) return hc_make(graph, node);
    return HC_MAKE(graph, HC_OP_ADD, hc_edge_to(id),
                   way_to_datum(graph, a->rule->kind, node.state));
}

static hc_edge ghost_of(hc_graph *graph, application a, hc_edge mirror)
{
    const hc_rule *rule = a.rule;
    hc_edge value = rule->value;
    hc_rewrite(graph, &value, 1, move_to_wall, &a);
    if (rule->kind == HC_RULE_VALUE) return hc_narrowed(graph, value);
    if (rule->kind == HC_RULE_DIRICHLET)
        return HC_APPLY(graph, HC_OP_SUBTRACT,
                        HC_APPLY(graph, HC_OP_MULTIPLY, hc_constant(graph, 2), value), mirror);
    if (value.node == hc_constant(graph, 0).node) return mirror;
    const hc_edge distance = hc_geometry_leaf(graph, HC_DISTANCE, 0);
    return HC_APPLY(graph, HC_OP_ADD, mirror, HC_APPLY(graph, HC_OP_MULTIPLY, value, distance));
}

static bool are_alike(const hc_rule *a, const hc_rule *b)
{
    return a->kind == b->kind && a->value.node == b->value.node;
}

hc_edge hc_across_walls(hc_model *model, const hc_field *field, const char *name, hc_edge view,
                        hc_view_reader reader)
{
    hc_graph *graph = &model->graph;
    const hc_mesh_outline *mesh = model->mesh;
    const int state = hc_node_of(graph, view)->state;
    const hc_edge mirror = hc_stored_across(graph, reader.read(reader.context, view, state));
    hc_edge value = mirror;
    for (int first = 0, end = 1; first < mesh->label_count; first = end++) {
        if (!mesh->is_wall[first]) continue;
        if (!field->wall_rules || !field->wall_rules[first].value.node)
            refuse_bare_wall(model, name, !field->name, first);
        const hc_rule *rule = &field->wall_rules[first];
        while (end < mesh->label_count &&
               (!mesh->is_wall[end] || are_alike(rule, &field->wall_rules[end])))
            end++;
        const hc_edge ghost = ghost_of(graph, (application){reader, state, rule}, mirror);
        if (ghost.node == mirror.node) continue;
        const hc_node walls = {HC_OP_WALL, first, end, .axes = HC_PER_CELL | HC_PER_SIDE};
        const hc_edge there = hc_make(graph, walls);
        value = HC_MAKE(graph, HC_OP_SELECT, there, ghost, value);
    }
    return value;
}
