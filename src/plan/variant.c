#include "plan/variant.h"

#include <math.h>

#include "plan/tiling.h"

static hc_edge fold_places(hc_graph *graph, hc_id id, hc_node node, void *context)
{
    (void)id;
    (void)context;
    return hc_folds_away(graph, &node) ? node.args[2] : hc_make(graph, node);
}

hc_edges hc_sinks_for(const hc_plan *plan, const hc_pass *pass, hc_role role)
{
    const hc_edges *all = role == HC_SAMPLER ? &pass->samples : &pass->sinks;
    hc_edges sinks = {0};
    for (int k = 0; k < all->count; k++) {
        const bool is_needless =
            role == HC_INTERIOR && pass->is_rims && k < pass->stores && pass->is_rims[k];
        if (!is_needless || (k == all->count - 1 && !sinks.count)) // a kernel must do something
            HC_PUSH(plan->graph->arena, sinks, all->items[k]);
    }
    if (role == HC_INTERIOR) hc_rewrite(plan->graph, sinks.items, sinks.count, fold_places, NULL);
    return sinks;
}

static hc_variant driven_by(const hc_plan *plan, const hc_pass *pass, hc_role role,
                            hc_driver driver, const hc_shape *rim)
{
    const hc_edges sinks = hc_sinks_for(plan, pass, role);
    hc_variant variant = {role, .shape.seconds = INFINITY};
    if (driver == HC_FLAT_GPU &&
        !hc_flatten(plan->graph, sinks.items, sinks.count, 2 * HC_MAX_PASS_NODES))
        return variant;
    variant.schedule = hc_schedule_of(plan, &sinks, driver);
    variant.shape =
        (driver == HC_MARCH_CPU ? hc_cpu_shape : hc_gpu_shape)(plan, &variant.schedule, rim);
    return variant;
}

static hc_variant fastest(const hc_plan *plan, const hc_pass *pass, hc_role role,
                          const hc_shape *rim)
{
    const hc_variant marched =
        driven_by(plan, pass, role, plan->target.gpu ? HC_MARCH_GPU : HC_MARCH_CPU, rim);
    if (!plan->target.gpu || pass->waves > 1) return marched;
    // The flat driver compiles sooner, which is what counts for a pass that seldom runs.
    const hc_variant flat = driven_by(plan, pass, role, HC_FLAT_GPU, rim);
    const double handicap = pass->repeats ? 1 : 4;
    return flat.shape.seconds < handicap * marched.shape.seconds ? flat : marched;
}

hc_variant hc_variant_of(const hc_plan *plan, const hc_pass *pass, hc_role role)
{
    if (plan->model->mesh) return hc_sweep_of(plan, pass);
    const hc_shape small = {hc_vector_cells(plan), .width = 128,
                            .height = plan->model->dim == 3 ? 8 : 1, .length = 64,
                            .is_rolled = true};
    const hc_shape bound = role == HC_RIM ? hc_variant_of(plan, pass, HC_INTERIOR).shape : small;
    const hc_shape *rim = role == HC_RIM || role == HC_SAMPLER ? &bound : NULL;
    hc_variant variant = fastest(plan, pass, role, rim);
    if (isinf(variant.shape.seconds)) variant = driven_by(plan, pass, role, HC_FLAT_GPU, rim);
    variant.pass = pass;
    variant.is_by_axis = role == HC_RIM && plan->target.gpu && plan->tidying.updates.count;
    if (isfinite(variant.shape.seconds)) return variant;
    if (plan->fuse > 1 && pass->repeats)
        hc_raise(plan->graph->arena, HC_INVALID,
                 "%s cannot fuse %d steps on a GPU: they reach too far for its registers",
                 plan->model->name, plan->fuse);
    const hc_node *sink = hc_node_of(plan->graph, hc_sinks_for(plan, pass, role).items[0]);
    hc_raise_at(plan->graph->arena, hc_node_of(plan->graph, sink->args[0])->place,
                "this nests too many stencils for one GPU kernel; assign the inner ones to fields");
}

// Walls alone cost too little to count, but a rim that holds confined fields is far heavier.
double hc_pass_seconds(const hc_plan *plan, const hc_pass *pass)
{
    const double interior = fastest(plan, pass, HC_INTERIOR, NULL).shape.seconds;
    if (!plan->tidying.updates.count || isinf(interior)) return interior;
    const int64_t *size = plan->model->size;
    const hc_box grid = {.hi = {size[0], size[1], size[2]}};
    const hc_regions regions = hc_regions_of(plan, plan->graph->arena, pass, &grid);
    const double share = (double)hc_boxes_cells(&regions.rim) / (double)hc_box_cells(&grid);
    return share
               ? (1 - share) * interior + share * fastest(plan, pass, HC_WHOLE, NULL).shape.seconds
               : interior;
}
