// A field across a face of a mesh. At a wall the neighbour is the cell itself, so a read gives the
// mirror image, and a selection on the wall's label applies the rule to that.
#include "lang/arithmetic.h"
#include "lang/walls.h"

static _Noreturn void refuse_bare_wall(const hc_model *model, const char *name, bool is_temporary,
                                       int label)
{
    const hc_graph *graph = &model->graph;
    const char *cure = is_temporary ? "; only a top-level field can have one" : "";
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

static hc_edge ghost_of(hc_graph *graph, const hc_rule *rule, hc_edge mirror, hc_rule_reader read)
{
    const hc_edge value = read.value_of(read.context, rule);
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

hc_edge hc_across_walls(hc_model *model, const hc_field *field, const char *name, hc_edge inside,
                        hc_rule_reader read)
{
    hc_graph *graph = &model->graph;
    const hc_mesh_outline *mesh = model->mesh;
    const hc_edge mirror = hc_stored_across(graph, inside);
    hc_edge value = mirror;
    for (int first = 0, end = 1; first < mesh->label_count; first = end++) {
        if (!mesh->is_wall[first]) continue;
        if (!field->wall_rules || !field->wall_rules[first].value.node)
            refuse_bare_wall(model, name, !field->name, first);
        const hc_rule *rule = &field->wall_rules[first];
        while (end < mesh->label_count &&
               (!mesh->is_wall[end] || are_alike(rule, &field->wall_rules[end])))
            end++;
        const hc_edge ghost = ghost_of(graph, rule, mirror, read);
        if (ghost.node == mirror.node) continue;
        const hc_node walls = {HC_OP_WALL, first, end, .axes = HC_PER_CELL | HC_PER_SIDE};
        const hc_edge there = hc_make(graph, walls);
        value = HC_MAKE(graph, HC_OP_SELECT, there, ghost, value);
    }
    return value;
}
