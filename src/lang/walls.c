#include "lang/walls.h"

#include "lang/arithmetic.h"
#include "lang/stack.h"

enum { MAX_RULE_DEPTH = 2000, MAX_ANSWERS = 5 * HC_MAX_NODES };

/// The axes of requests that are not at a wall: of a view, and of a rule's temporary.
enum { NO_RULE = -1, NO_WALL = HC_AXES };

typedef struct {
    hc_model *model;
    hc_graph *graph;
    const hc_variables *variables;
    hc_cone cone;
    hc_edge *images;
    hc_map memo; ///< from a request to its position in `answers`, whose first is a blank
    hc_edges answers;
    int depth;
} resolver;

/// A value wanted by each of `cells`, at `edge.shift` from it.
typedef struct {
    hc_box cells;
    hc_edge edge;
    int state;
    int axis;     ///< inside a rule, that of its wall
    double index; ///< inside a rule, the index along `axis`
} request;

static hc_edge answer(resolver *r, request wanted);

static bool is_empty(const hc_box *box)
{
    return !hc_box_extent(box, 0) || !hc_box_extent(box, 1) || !hc_box_extent(box, 2);
}

static const hc_variable *variable_of(const resolver *r, hc_edge view)
{
    return &r->variables->items[hc_node_of(r->graph, view)->slot];
}

// A temporary is a field with no rules, unless it is like another.
static const hc_field *field_of(const resolver *r, int variable)
{
    static const hc_field plain;
    if (variable == HC_NO_VARIABLE) return &plain;
    const hc_variable *own = &r->variables->items[variable];
    if (own->slot != HC_TEMPORARY) return &r->model->fields.items[own->slot];
    return own->walls ? own->walls : &plain;
}

// An index near a wall, counted from that wall so that kernels do not depend on the size.
static hc_edge index_near_wall(resolver *r, int axis, double index)
{
    const double size = (double)r->model->size[axis];
    if (index < size / 2) return hc_constant(r->graph, index);
    const hc_node cells = {.op = HC_OP_SIZE, .slot = axis, .traits = HC_TUNABLE, .value = size};
    const hc_edge far_wall = hc_make(r->graph, cells);
    return HC_MAKE(r->graph, HC_OP_ADD, far_wall, hc_constant(r->graph, index - size));
}

// A rule's expression, with its wall's index and its reader's state filled in.
static hc_edge instantiate(resolver *r, request wanted)
{
    hc_node node = *hc_node_of(r->graph, wanted.edge);
    const int axis = wanted.axis;
    if (node.op == HC_OP_VIEW)
        return answer(r, (request){wanted.cells, wanted.edge, wanted.state, NO_RULE, 0});
    if (node.op == HC_OP_INDEX) return index_near_wall(r, axis, wanted.index);

    // Coordinates are worked out unshifted, so that one table along the wall serves every reader.
    const bool reads_field = node.traits & HC_READS_FIELD;
    for (int k = 0; k < HC_MAX_OPERANDS; k++) {
        request operand = reads_field ? wanted : (request){.axis = axis, .index = wanted.index};
        if (node.traits & HC_LATE) operand.state = wanted.state;
        operand.edge = hc_shifted(r->graph, node.args[k], operand.edge.shift);
        if (axis != NO_WALL) operand.index += node.args[k].shift[axis];
        node.args[k] = answer(r, operand);
    }
    const hc_edge value = hc_make(r->graph, node);
    return reads_field ? value : hc_shifted(r->graph, value, wanted.edge.shift);
}

// `wanted`, whose cells all share one index along `axis`, redirected to `position` on that axis.
static request redirected(request wanted, int axis, int64_t position)
{
    wanted.edge.shift[axis] = (int)(position - wanted.cells.lo[axis]);
    return wanted;
}

// The value of a field beyond a wall, or on it.
static hc_edge apply_rule(resolver *r, request wanted, int axis)
{
    hc_graph *graph = r->graph;
    const hc_field *field = field_of(r, hc_node_of(graph, wanted.edge)->slot);
    const int64_t position = wanted.cells.lo[axis] + wanted.edge.shift[axis];
    const int side = position >= 0;
    const hc_rule *rule = &field->rules[axis][side];
    if (!rule->value.node)
        hc_raise_at(graph->arena, graph->place,
                    "this reads '%s' beyond the %c%c wall, where it has no boundary rule%s",
                    variable_of(r, wanted.edge)->name, "xyz"[axis], "-+"[side],
                    field -> name ? "" : "; a temporary gets rules by being 'like' a field");

    const int64_t last = r->model->size[axis] - 1;
    const double wall = (side ? (double)last : -1) + (field->staggered[axis] ? 0 : 0.5);
    const bool at_ghost = rule->kind == HC_RULE_VALUE;
    request data = redirected(wanted, axis, at_ghost ? position : side * last);
    data.edge = hc_shifted(graph, rule->value, data.edge.shift);
    data.axis = axis;
    data.index = (at_ghost ? (double)position : wall) + rule->value.shift[axis];
    const hc_edge value = answer(r, data);

    const int64_t image = (int64_t)(2 * wall) - position;
    if (at_ghost || image == position) return hc_narrowed(graph, value);
    const hc_edge mirror = answer(r, redirected(wanted, axis, image));
    if (rule->kind == HC_RULE_DIRICHLET)
        return HC_APPLY(graph, HC_OP_SUBTRACT,
                        HC_APPLY(graph, HC_OP_MULTIPLY, hc_constant(graph, 2), value), mirror);
    const hc_edge apart = hc_constant(graph, (double)(side ? position - image : image - position));
    const hc_edge distance = HC_APPLY(graph, HC_OP_MULTIPLY, apart, r->model->spacing[axis]);
    return HC_APPLY(graph, HC_OP_ADD, mirror, HC_APPLY(graph, HC_OP_MULTIPLY, value, distance));
}

// The cells that hold the field's own values.
static hc_box interior(const resolver *r, int variable)
{
    hc_box box = {0};
    for (int axis = 0; axis < HC_AXES; axis++)
        box.hi[axis] = r->model->size[axis] - hc_field_is_pinned(field_of(r, variable), axis);
    return box;
}

// What the variable holds, for readers that all land inside.
static hc_edge read_version(resolver *r, request wanted)
{
    hc_graph *graph = r->graph;
    const hc_variable *variable = variable_of(r, wanted.edge);
    const int state = variable->in_rule ? hc_node_of(graph, wanted.edge)->state : wanted.state;
    const int position = hc_version_at(variable, state);
    if (position < 0)
        hc_raise_at(graph->arena, graph->place,
                    "through a boundary rule, this uses '%s', which has no value until after its "
                    "own line",
                    variable->name);

    hc_edge value = variable->history.items[position].value;
    const hc_node *node = hc_node_of(graph, value);
    if (variable->in_rule) {
        value = hc_shifted(graph, variable->is_field ? node->args[0] : value, wanted.edge.shift);
        return answer(r, (request){wanted.cells, value, wanted.state, NO_WALL, 0});
    }
    // A loop's leaves are younger than its body, so they have no images yet.
    if (node->op != HC_OP_LOAD && node->op != HC_OP_SCALAR)
        value = r->images[hc_cone_find(&r->cone, value.node)];
    return hc_shifted(graph, value, wanted.edge.shift);
}

// Peels off the readers that land outside, a layer at a time. The last axis goes first, so its rule
// is the outermost at a corner.
static hc_edge read_field(resolver *r, request wanted)
{
    const hc_box inside = interior(r, hc_node_of(r->graph, wanted.edge)->slot);
    for (int axis = r->model->dim - 1; axis >= 0 && !is_empty(&wanted.cells); axis--) {
        int64_t *lo = &wanted.cells.lo[axis], *hi = &wanted.cells.hi[axis];
        const int shift = wanted.edge.shift[axis];
        const bool below = *lo + shift < 0;
        const bool above = *hi + shift > inside.hi[axis];
        if (r->model->periodic[axis] || !(below || above)) continue;

        request layer = wanted;
        layer.cells.lo[axis] = below ? (*lo)++ : --(*hi);
        layer.cells.hi[axis] = layer.cells.lo[axis] + 1;
        const hc_edge ghost = apply_rule(r, layer, axis);
        if (*lo == *hi) return ghost;
        hc_node test = {.op = HC_OP_AT};
        test.args[axis] = index_near_wall(r, axis, (double)layer.cells.lo[axis]);
        const hc_edge there = hc_make(r->graph, test);
        return HC_MAKE(r->graph, HC_OP_SELECT, there, ghost, answer(r, wanted));
    }
    return read_version(r, wanted);
}

static hc_edge answer(resolver *r, request wanted)
{
    const hc_node *node = hc_node_of(r->graph, wanted.edge);
    const bool in_rule = wanted.axis != NO_RULE;
    if (in_rule && !(node->axes & 1U << wanted.axis) && !(node->traits & HC_LATE))
        return wanted.edge;
    if (!in_rule && (!node->axes || r->model->mesh)) return read_version(r, wanted);

    const int known = hc_map_get(&r->memo, &wanted, sizeof wanted);
    if (known) return r->answers.items[known];
    if (++r->depth > MAX_RULE_DEPTH)
        hc_raise_at(
            r->graph->arena, r->graph->place,
            "the boundary rules that this reads are cyclic: they never reach a cell inside");
    hc_check_stack(r->graph->arena, r->graph->place);
    if (r->answers.count > MAX_ANSWERS)
        hc_raise_at(r->graph->arena, r->graph->place,
                    "with its boundary rules, the model expands to more than %d operations",
                    HC_MAX_NODES);
    const hc_edge value = in_rule ? instantiate(r, wanted) : read_field(r, wanted);
    r->depth--;
    const int position = HC_PUSH(r->graph->arena, r->answers, value);
    hc_map_put(r->graph->arena, &r->memo, &wanted, sizeof wanted, position);
    return value;
}

static void widen(hc_box *box, const hc_box *cells, const int shift[HC_AXES])
{
    if (is_empty(cells)) return;
    const bool first = is_empty(box);
    for (int axis = 0; axis < HC_AXES; axis++) {
        const int64_t lo = cells->lo[axis] + shift[axis], hi = cells->hi[axis] + shift[axis];
        box->lo[axis] = first ? lo : hc_lesser(box->lo[axis], lo);
        box->hi[axis] = first ? hi : hc_greater(box->hi[axis], hi);
    }
}

// The cells at which each node is evaluated. Those of a shifted `let` run past the walls.
static hc_box *find_demand(const resolver *r)
{
    hc_box *demand = HC_NEW(r->graph->arena, hc_box, r->cone.count);
    for (int m = r->cone.count - 1; m >= 0 && !r->model->mesh; m--) {
        const hc_node *node = hc_cone_node(r->graph, &r->cone, m);
        if (hc_is_sink(node->op))
            demand[m] = interior(r, node->op == HC_OP_STORE ? node->slot : HC_NO_VARIABLE);
        for (int axis = 0; axis < HC_AXES && node->op == HC_OP_SAMPLE; axis++) {
            const bool *beyond = r->model->points.items[node->slot].needs.beyond[axis];
            demand[m].lo[axis] -= beyond[0];
            demand[m].hi[axis] += beyond[1];
        }
        for (int axis = 0; axis < HC_AXES; axis++)
            if (hc_greater(-demand[m].lo[axis], demand[m].hi[axis] - r->model->size[axis]) >
                HC_MAX_REACH)
                hc_raise_at(r->graph->arena, node->place,
                            "shifts of this add up to more than %d cells", HC_MAX_REACH);
        for (int k = 0; k < HC_MAX_OPERANDS; k++)
            if (node->args[k].node)
                widen(&demand[r->cone.items[m].args[k]], &demand[m], node->args[k].shift);
    }
    return demand;
}

// What becomes of an HC_OP_STORE whose operand is resolved.
static hc_edge version_of(resolver *r, const hc_node *store)
{
    const hc_edge value = store->args[0];
    const hc_op op = hc_node_of(r->graph, value)->op;
    const bool is_rename = (op == HC_OP_LOAD || op == HC_OP_VERSION) && !hc_is_shifted(value);
    if (store->slot == HC_NO_VARIABLE || is_rename) return value;
    return hc_make(r->graph, (hc_node){HC_OP_VERSION, .args = {value},
                                       .name = r->variables->items[store->slot].name});
}

static hc_edge read_inside(void *context, hc_edge view, int state)
{
    return read_version(context, (request){.edge = view, .state = state});
}

static hc_edge image_of(resolver *r, int member, const hc_box *cells)
{
    hc_graph *graph = r->graph;
    hc_node node = *hc_cone_node(graph, &r->cone, member);
    graph->place = node.place;
    if (node.op == HC_OP_VIEW && !node.axes)
        return read_version(
            r, (request){.edge = hc_edge_to(r->cone.items[member].id), .state = node.state});
    const hc_node *first = hc_node_of(graph, node.args[0]);
    if (node.op == HC_OP_ACROSS && first->op == HC_OP_VIEW)
        return hc_across_walls(r->model, field_of(r, first->slot),
                               variable_of(r, node.args[0])->name, node.args[0],
                               (hc_view_reader){read_inside, r});

    for (int k = 0; k < HC_MAX_OPERANDS; k++) {
        const hc_edge arg = node.args[k];
        const hc_node *operand = hc_node_of(graph, arg);
        if (operand->op == HC_OP_VIEW && operand->axes)
            node.args[k] = answer(r, (request){*cells, arg, operand->state, NO_RULE, 0});
        else if (arg.node)
            node.args[k] = hc_shifted(graph, r->images[r->cone.items[member].args[k]], arg.shift);
    }
    return node.op == HC_OP_STORE ? version_of(r, &node) : hc_make(r->graph, node);
}

void hc_resolve_walls(hc_model *model, const hc_variables *variables, hc_edge *const *roots,
                      int count)
{
    hc_graph *graph = &model->graph;
    hc_edges all = {0};
    for (int k = 0; k < count; k++) HC_PUSH(graph->arena, all, *roots[k]);
    for (int v = 0; v < variables->count; v++) {
        const hc_variable *variable = &variables->items[v];
        for (int k = 0; !variable->in_rule && k < variable->history.count; k++)
            HC_PUSH(graph->arena, all, variable->history.items[k].value);
    }

    resolver r = {model, graph, variables, .cone = hc_cone_of(graph, all.items, all.count)};
    HC_PUSH(graph->arena, r.answers, (hc_edge){0});
    r.images = HC_NEW(graph->arena, hc_edge, r.cone.count);
    const hc_box *demand = find_demand(&r);
    for (int m = 0; m < r.cone.count; m++) r.images[m] = image_of(&r, m, &demand[m]);
    for (int k = 0; k < count; k++) *roots[k] = r.images[hc_cone_find(&r.cone, roots[k]->node)];
}
