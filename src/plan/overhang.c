#include "plan/overhang.h"

/// Columns from `first` to before `end`.
typedef struct {
    int64_t first, end;
} span;

static void include(span *all, span more, int shift)
{
    if (more.first >= more.end) return;
    const bool is_empty = all->first >= all->end;
    all->first = is_empty ? more.first + shift : hc_lesser(all->first, more.first + shift);
    all->end = is_empty ? more.end + shift : hc_greater(all->end, more.end + shift);
}

// Where a node needs its operand `k`. A source tests every axis, so only a wall tests x alone.
static span needed_of(const hc_graph *graph, const hc_node *node, int k, span columns)
{
    const hc_node *test = hc_node_of(graph, node->args[0]);
    if (node->op != HC_OP_SELECT || !k || test->op != HC_OP_AT || test->axes != 1) return columns;
    const int64_t at = (int64_t)hc_node_of(graph, test->args[0])->value - node->args[0].shift[0];
    if (k == 1) return (span){hc_greater(columns.first, at), hc_lesser(columns.end, at + 1)};
    return (span){columns.first + (columns.first == at), columns.end - (columns.end == at + 1)};
}

int hc_overhang_of(const hc_plan *plan, const hc_schedule *schedule)
{
    const hc_cone *cone = &schedule->cone;
    const int64_t size = plan->model->size[0];
    span *needed = HC_NEW(plan->graph->arena, span, cone->count);
    int64_t overhang = 0;
    for (int m = cone->count - 1; m >= 0; m--) {
        const hc_node *node = hc_cone_node(plan->graph, cone, m);
        if (hc_is_sink(node->op)) needed[m] = (span){0, size};
        if (schedule->stages[m].window)
            overhang = hc_greater(overhang, hc_greater(-needed[m].first, needed[m].end - size));
        for (int k = 0; k < HC_MAX_OPERANDS; k++)
            if (cone->items[m].args[k] >= 0)
                include(&needed[cone->items[m].args[k]], needed_of(plan->graph, node, k, needed[m]),
                        node->args[k].shift[0]);
    }
    return (int)overhang;
}
