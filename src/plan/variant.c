#include "plan/variant.h"

#include <math.h>

static hc_edge fold_places(hc_graph *graph, hc_id id, hc_node node, void *context)
{
    (void)id;
    (void)context;
    const bool folds =
        node.op == HC_OP_SELECT && hc_is_fixed_place(hc_node_of(graph, node.args[0]));
    return folds ? node.args[2] : hc_make(graph, node);
}

hc_variant hc_variant_of(const hc_plan *plan, const hc_pass *pass, hc_role role)
{
    hc_edges sinks = {0};
    for (int k = 0; k < pass->sinks.count; k++)
        HC_PUSH(plan->graph->arena, sinks, pass->sinks.items[k]);
    if (role == HC_INTERIOR) hc_rewrite(plan->graph, sinks.items, sinks.count, fold_places, NULL);

    const hc_shape interior =
        role == HC_RIM ? hc_variant_of(plan, pass, HC_INTERIOR).shape : (hc_shape){0};
    const hc_shape *rim = role == HC_RIM ? &interior : NULL;
    hc_variant variant = {.role = role};
    if (!plan->target.gpu) {
        variant.schedule = hc_schedule_of(plan, &sinks, HC_MARCH_CPU);
        variant.shape = hc_cpu_shape(plan, &variant.schedule, rim);
        return variant;
    }
    // A pass of no steps runs seldom, and the flat driver compiles sooner.
    for (hc_driver driver = pass->steps ? HC_MARCH_GPU : HC_FLAT_GPU; driver <= HC_FLAT_GPU;
         driver++) {
        variant.schedule = hc_schedule_of(plan, &sinks, driver);
        variant.shape = hc_gpu_shape(plan, &variant.schedule, rim);
        if (isfinite(variant.shape.seconds)) break;
    }
    return variant;
}
