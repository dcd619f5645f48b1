// What a mesh has in place of shifts: its geometry, sums over faces, and values across them.
#include <string.h>

#include "lang/lower.h"

static const struct {
    const char *name;
    hc_geometry kind;
    int axis; ///< -1 for a vector
} measures[] = {
    {"i", HC_CELL_NUMBER, 0},
    {"x", HC_SITE, 0},
    {"y", HC_SITE, 1},
    {"z", HC_SITE, 2},
    {"volume", HC_VOLUME, 0},
    {"area", HC_AREA, 0},
    {"distance", HC_DISTANCE, 0},
    {"normal", HC_NORMAL, -1},
    {"link", HC_LINK, -1},
    {"centroid", HC_CENTROID, -1},
    {"wall", HC_ON_WALL, 0},
};

enum { MEASURES = sizeof measures / sizeof *measures };

hc_edge hc_geometry_leaf(hc_graph *graph, hc_geometry kind, int which)
{
    const char *name = "group";
    for (int k = 0; k < MEASURES; k++)
        if (measures[k].kind == (kind < HC_AREA ? kind % HC_OF_NEIGHBOUR : kind) &&
            (measures[k].axis < 0 || measures[k].axis == which))
            name = measures[k].name;
    const unsigned axes = HC_PER_CELL | (kind >= HC_OF_NEIGHBOUR ? HC_PER_SIDE : 0);
    return hc_make(graph, (hc_node){HC_OP_GEOMETRY, (int)kind, which, .axes = axes,
                                    .traits = HC_COORDINATES, .name = name});
}

static int find_measure(const char *name)
{
    for (int k = 0; k < MEASURES; k++)
        if (!strcmp(name, measures[k].name)) return k;
    return -1;
}

bool hc_is_measure(const char *name) { return find_measure(name) >= 0; }

void hc_suggest_measures(const hc_lowering *l, hc_suggestion *suggestion)
{
    for (int k = 0; k < MEASURES; k++) hc_suggestion_offer(suggestion, measures[k].name);
    for (int g = 0; g < l->model->mesh->group_count; g++)
        hc_suggestion_offer(suggestion, l->model->mesh->groups[g].name);
}

bool hc_measure_value(hc_lowering *l, const char *name, hc_value *value)
{
    const int k = find_measure(name);
    if (!strcmp(name, "across"))
        HC_ERROR(l, l->graph->place, "'across' stands alone in square brackets, as in u[across]");
    if (k < 0) return false;
    if (measures[k].axis >= l->model->dim)
        HC_ERROR(l, l->graph->place, "unknown name 'z': the mesh has no z axis");
    if (measures[k].axis >= 0) {
        *value = hc_number(hc_geometry_leaf(l->graph, measures[k].kind, measures[k].axis));
        return true;
    }
    hc_value *items;
    *value = hc_tuple(l, l->model->dim, &items);
    for (int axis = 0; axis < value->count; axis++)
        items[axis] = hc_number(hc_geometry_leaf(l->graph, measures[k].kind, axis));
    return true;
}

hc_value hc_group_condition(hc_lowering *l, const char *name)
{
    const int group = hc_find_mesh_group(l, name);
    if (group < 0) hc_refuse_group(l, name, l->graph->place);
    const bool of_cells = l->model->mesh->groups[group].of_cells;
    return hc_number(hc_geometry_leaf(l->graph, of_cells ? HC_CELL_GROUP : HC_FACE_GROUP, group));
}

static void refuse_in_rule(hc_lowering *l, const char *what)
{
    if (l->phase == HC_IN_RULE)
        HC_ERROR(
            l, l->graph->place,
            "a boundary rule cannot use '%s'; a field in a rule is that of the cell inside, so "
            "keep the result in one",
            what);
}

hc_edge hc_sum_faces(hc_lowering *l, const hc_edge *args, void *how)
{
    (void)how;
    refuse_in_rule(l, "faces");
    return HC_MAKE(l->graph, HC_OP_FACES, hc_narrowed(l->graph, args[0]));
}

/// How a cell's value is found in its neighbour.
typedef struct {
    bool has_sum;     ///< it rests on a `faces`, which only the neighbour itself can add up
    bool is_mirrored; ///< beyond a wall it differs from the cell's own
    bool is_wanted;
    hc_edge image;
} crossing;

// Whatever holds a sum costs a pass anyway, so it is stored whole unless a wall would tell.
static bool is_stored_whole(const hc_lowering *l, const crossing *value)
{
    return value->has_sum && !(value->is_mirrored && l->model->mesh->has_walls);
}

static void classify(const hc_graph *graph, const hc_cone *cone, crossing *values)
{
    for (int m = 0; m < cone->count; m++) {
        const hc_node *node = hc_cone_node(graph, cone, m);
        if (!node->axes) continue;
        values[m].has_sum = node->op == HC_OP_FACES;
        values[m].is_mirrored =
            node->op == HC_OP_VIEW || (node->op == HC_OP_GEOMETRY && node->slot == HC_SITE);
        for (int k = 0; k < HC_MAX_OPERANDS && node->op != HC_OP_FACES; k++) {
            const int arg = cone->items[m].args[k];
            values[m].has_sum |= arg >= 0 && values[arg].has_sum;
            values[m].is_mirrored |= arg >= 0 && values[arg].is_mirrored;
        }
    }
}

static hc_edge image_across(hc_lowering *l, const hc_member *member, const crossing *value,
                            const crossing *values)
{
    hc_graph *graph = l->graph;
    const hc_edge here = hc_edge_to(member->id);
    hc_node node = *hc_node_of(graph, here);
    if (!node.axes) return here;
    if (node.op == HC_OP_VIEW) return HC_MAKE(graph, HC_OP_ACROSS, here);
    if (node.op == HC_OP_GEOMETRY)
        return hc_geometry_leaf(graph, node.slot + HC_OF_NEIGHBOUR, node.state);
    if (is_stored_whole(l, value)) return hc_stored_across(graph, here);
    for (int k = 0; k < HC_MAX_OPERANDS; k++)
        if (member->args[k] >= 0) node.args[k] = values[member->args[k]].image;
    return hc_make(graph, node);
}

hc_edge hc_look_across(hc_lowering *l, const hc_edge *args, void *how)
{
    (void)how;
    hc_graph *graph = l->graph;
    refuse_in_rule(l, "across");
    if (hc_is_per_side(hc_node_of(graph, args[0])))
        HC_ERROR(l, graph->place,
                 "only a value of cells can be read across a face, but this is one of faces");
    const hc_cone cone = hc_cone_of(graph, args, 1);
    hc_spend(l, cone.count);
    crossing *values = HC_NEW(l->arena, crossing, cone.count);
    classify(graph, &cone, values);

    values[cone.count - 1].is_wanted = true;
    for (int m = cone.count - 1; m >= 0; m--) {
        const bool is_opened = values[m].is_wanted && hc_cone_node(graph, &cone, m)->axes &&
                               !is_stored_whole(l, &values[m]);
        for (int k = 0; k < HC_MAX_OPERANDS && is_opened; k++)
            if (cone.items[m].args[k] >= 0) values[cone.items[m].args[k]].is_wanted = true;
    }
    for (int m = 0; m < cone.count; m++)
        if (values[m].is_wanted)
            values[m].image = image_across(l, &cone.items[m], &values[m], values);
    return hc_on_sides(graph, values[cone.count - 1].image); // even if it is uniform
}
