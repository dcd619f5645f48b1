#include "plan/variant.h"

#include <math.h>

#include "plan/band.h"
#include "plan/overhang.h"
#include "plan/tiling.h"

// Whether a GPU's strip might reach from one wall to the other.
static bool is_narrow(const hc_plan *plan, const hc_pass *pass)
{
    const hc_model *model = plan->model;
    return plan->target.gpu && pass->repeats && model->dim > 1 && !model->periodic[0] &&
           plan->target.block[0] == model->size[0] &&
           model->size[0] * model->precision <= (int64_t)HC_WARP * HC_MAX_LANE_BYTES;
}

static hc_variant driven_by(const hc_plan *plan, const hc_pass *pass, hc_role role,
                            hc_driver driver, const hc_demand *demand)
{
    hc_variant variant = {role, .shape.seconds = INFINITY, .pass = pass};
    if (plan->target.gpu && hc_wished(&demand->wish, HC_WISH_DRIVER, driver) != (int)driver)
        return variant;
    const hc_edges sinks = hc_sinks_for(plan, pass, role);
    if (driver == HC_FLAT_GPU &&
        !hc_flatten(plan->graph, sinks.items, sinks.count, 2 * HC_MAX_PASS_NODES))
        return variant;
    variant.schedule = hc_schedule_of(plan, &sinks, driver);
    variant.is_by_axis = role == HC_RIM && plan->target.gpu && plan->tidying.updates.count;
    if (variant.is_by_axis) hc_find_idle_stages(plan, pass, &variant.schedule);
    variant.schedule.overhang = role == HC_WHOLE && is_narrow(plan, pass)
                                    ? hc_overhang_of(plan, &variant.schedule)
                                    : HC_MAX_REACH;
    variant.shape = (driver == HC_MARCH_CPU   ? hc_cpu_shape
                     : driver == HC_PATCH_GPU ? hc_patch_shape
                                              : hc_gpu_shape)(plan, &variant.schedule, demand);
    return variant;
}

static bool suits_patches(const hc_plan *plan)
{
    enum { MOST_CELLS = 1 << 15 }; // for each multiprocessor
    const hc_target *target = &plan->target;
    return target->gpu && plan->model->dim == 2 &&
           target->block[0] * target->block[1] * target->blocks <=
               (int64_t)MOST_CELLS * target->units;
}

static hc_variant fastest(const hc_plan *plan, const hc_pass *pass, hc_role role,
                          const hc_demand *demand)
{
    hc_variant best =
        driven_by(plan, pass, role, plan->target.gpu ? HC_MARCH_GPU : HC_MARCH_CPU, demand);
    if (plan->target.gpu && pass->waves <= 1) {
        // The flat driver compiles sooner, which is what counts for a pass that seldom runs.
        const hc_variant flat = driven_by(plan, pass, role, HC_FLAT_GPU, demand);
        if (flat.shape.seconds < (pass->repeats ? 1 : 4) * best.shape.seconds) best = flat;
    }
    // Patches all run at once, so it would gain nothing if those without walls were faster.
    if (!demand->rim && pass->repeats && suits_patches(plan)) {
        const hc_variant patch = driven_by(plan, pass, HC_WHOLE, HC_PATCH_GPU, demand);
        if (patch.shape.seconds < best.shape.seconds) best = patch;
    }
    return best;
}

// Those of the first block, which stands for all.
static hc_regions first_regions(const hc_plan *plan, const hc_pass *pass)
{
    const hc_box block = hc_largest_block(plan);
    return hc_regions_of(plan, plan->graph->arena, pass, &block);
}

// Where there are no `boxes`, the tiles may lie anywhere in a block.
static hc_demand demand_for(const hc_plan *plan, const hc_pass *pass, hc_boxes boxes,
                            const hc_shape *rim)
{
    hc_demand demand = {boxes, rim, .repeats = pass->repeats};
    if (!boxes.count) HC_PUSH(plan->graph->arena, demand.boxes, hc_largest_block(plan));
    if (pass->repeats && !rim) demand.wish = plan->target.wish;
    return demand;
}

// A march works out where a lane's columns and rows are once, but where its planes are each time.
// The flat driver has constant offsets to rows and planes, and with single cells to columns too.
static unsigned axes_to_wrap(const hc_plan *plan, const hc_variant *variant)
{
    enum { FEW_GHOSTS = 200 }; // an exchange of so small a part of the planes costs less
    const hc_driver driver = variant->schedule.driver;
    const int64_t *size = plan->model->size;
    const int cells = variant->shape.lane_cells, along = plan->along;
    if (driver == HC_MARCH_CPU || !variant->pass->repeats || !cells) return 0;
    bool can[HC_AXES];
    can[0] =
        driver == HC_PATCH_GPU || (size[0] % cells == 0 && (driver != HC_FLAT_GPU || cells > 1));
    can[plan->across] = driver != HC_FLAT_GPU;
    can[along] = driver != HC_FLAT_GPU && plan->target.blocks == 1 &&
                 (driver == HC_PATCH_GPU ||
                  size[along] < (int64_t)FEW_GHOSTS * hc_overlap(&variant->schedule.reach, along));
    unsigned axes = 0;
    for (int axis = 0; axis < plan->model->dim; axis++)
        if (can[axis] && hc_spans_period(plan, axis)) axes |= 1U << axis;
    return axes;
}

static hc_variant settled(const hc_plan *plan, const hc_pass *pass, hc_role role,
                          const hc_demand *demand)
{
    hc_variant variant = fastest(plan, pass, role, demand);
    if (isinf(variant.shape.seconds)) variant = driven_by(plan, pass, role, HC_FLAT_GPU, demand);
    if (!plan->target.gpu) hc_widen_to_band(plan, &variant.schedule, variant.shape.lane_rows);
    variant.wrapped_axes = axes_to_wrap(plan, &variant);
    if (isfinite(variant.shape.seconds)) return variant;
    if (demand->wish.made)
        hc_raise(plan->graph->arena, HC_INVALID, "no kernel of %s can be as HALOCLINE_SHAPE says",
                 plan->model->name);
    if (plan->fuse > 1 && pass->repeats)
        hc_raise(plan->graph->arena, HC_INVALID,
                 "%s cannot fuse %d steps on a GPU: they reach too far for its registers",
                 plan->model->name, plan->fuse);
    const hc_node *sink = hc_node_of(plan->graph, hc_sinks_for(plan, pass, role).items[0]);
    hc_raise_at(plan->graph->arena, hc_node_of(plan->graph, sink->args[0])->place,
                "this nests too many stencils for one GPU kernel; assign the inner ones to fields");
}

static double seconds_as(const hc_plan *plan, const hc_pass *pass, hc_role role,
                         const hc_regions *regions)
{
    const hc_demand demand =
        demand_for(plan, pass, role == HC_WHOLE ? (hc_boxes){0} : regions->interior, NULL);
    const hc_variant most = fastest(plan, pass, role, &demand);
    if (most.role == HC_WHOLE || !regions->rim.count || isinf(most.shape.seconds))
        return most.shape.seconds;
    const hc_demand rim = demand_for(plan, pass, regions->rim, &most.shape);
    const double to_join = plan->target.gpu ? 6e-6 : 0; // the two queues
    return most.shape.seconds + fastest(plan, pass, HC_RIM, &rim).shape.busy + to_join;
}

static bool is_faster_whole(const hc_plan *plan, const hc_pass *pass, const hc_regions *regions)
{
    return is_narrow(plan, pass) &&
           seconds_as(plan, pass, HC_WHOLE, regions) < seconds_as(plan, pass, HC_INTERIOR, regions);
}

hc_variant hc_variant_of(const hc_plan *plan, const hc_pass *pass, hc_role role)
{
    if (plan->model->mesh) return hc_sweep_of(plan, pass);
    const hc_shape small = {hc_vector_cells(plan), 1, .width = 128,
                            .height = plan->model->dim == 3 ? 8 : 1, .length = 64};
    const hc_regions regions = role == HC_INTERIOR ? first_regions(plan, pass) : (hc_regions){0};
    if (role == HC_INTERIOR && is_faster_whole(plan, pass, &regions))
        return hc_variant_of(plan, pass, HC_WHOLE);
    hc_demand demand = demand_for(plan, pass, regions.interior, role == HC_SAMPLER ? &small : NULL);
    demand.is_sampler = role == HC_SAMPLER;
    return settled(plan, pass, role, &demand);
}

hc_variant hc_rim_of(const hc_plan *plan, const hc_variant *interior)
{
    const hc_pass *pass = interior->pass;
    const hc_demand demand =
        demand_for(plan, pass, first_regions(plan, pass).rim, &interior->shape);
    return settled(plan, pass, HC_RIM, &demand);
}

double hc_pass_seconds(const hc_plan *plan, const hc_pass *pass)
{
    const hc_regions regions = first_regions(plan, pass);
    if (hc_boxes_cells(&regions.interior) <= hc_boxes_cells(&regions.rim))
        return seconds_as(plan, pass, HC_WHOLE, &regions);
    const double apart = seconds_as(plan, pass, HC_INTERIOR, &regions);
    return is_narrow(plan, pass) ? fmin(apart, seconds_as(plan, pass, HC_WHOLE, &regions)) : apart;
}
