// Changing parameters without compiling again, and knowing when that is not enough.
#include <math.h>

#include "lang/model.h"

void hc_assume(hc_model *model, hc_edge edge, bool as_truth)
{
    hc_graph *graph = &model->graph;
    const hc_node *node = hc_node_of(graph, edge);
    const int key[] = {edge.node, as_truth};
    if (!(node->traits & HC_TUNABLE) || hc_map_get(&model->assumed, key, sizeof key)) return;
    hc_map_put(graph->arena, &model->assumed, key, sizeof key, 1);
    HC_PUSH(graph->arena, model->premises, (hc_premise){edge, node->value, as_truth});
}

void hc_model_set_param(hc_model *model, hc_param *param, double value, hc_edge fallback)
{
    hc_graph *graph = &model->graph;
    graph->nodes.items[param->leaf.node].value = value;
    param->fallback = fallback;
    for (int k = 0; k < graph->tunable.count; k++) {
        hc_node *node = &graph->nodes.items[graph->tunable.items[k]];
        if (node->op == HC_OP_PARAM) {
            const hc_edge followed = model->params.items[node->slot].fallback;
            if (followed.node) node->value = hc_node_of(graph, followed)->value;
        } else if (node->op != HC_OP_SIZE) {
            double args[HC_MAX_OPERANDS];
            for (int a = 0; a < HC_MAX_OPERANDS; a++)
                args[a] = hc_node_of(graph, node->args[a])->value;
            node->value = hc_node_apply(graph, node, args);
        }
    }
}

bool hc_model_premises_hold(const hc_model *model)
{
    for (int k = 0; k < model->premises.count; k++) {
        const hc_premise *premise = &model->premises.items[k];
        const double then = premise->value, now = hc_node_of(&model->graph, premise->edge)->value;
        const bool same = now == then || (isnan(now) && isnan(then));
        if (premise->as_truth ? (now != 0) != (then != 0) : !same) return false;
    }
    for (int k = 0; k < model->points.count; k++)
        if (!hc_points_still_fit(model, &model->points.items[k])) return false;
    return true;
}
