// The kernels of a pass. Walls, zones and sources are selections that almost no cell takes, so
// tiles away from them run a variant with the selections folded away. Probes have a variant to
// themselves, which computes the few tiles around them once more and stores nothing.
#pragma once

#include "plan/shape.h"

typedef enum {
    HC_INTERIOR, ///< right away from walls, zones and fixed sources
    HC_RIM,      ///< right everywhere, and shaped for the thin boxes that the interior leaves
    HC_WHOLE,    ///< right everywhere, and shaped for whole blocks
    HC_SAMPLER,  ///< takes the pass's samples, which the others leave out
} hc_role;

typedef struct {
    hc_role role;
    hc_schedule schedule;
    hc_shape shape;
    /// A rim that is compiled once more for each axis, without the places that test any other.
    bool is_by_axis;
    unsigned wrapped_axes; ///< along which it reads across periodic ends, and needs no ghosts
    const hc_pass *pass;
} hc_variant;

hc_edges hc_sinks_for(const hc_plan *plan, const hc_pass *pass, hc_role role);

/// Asked for the interior, it may give a variant for whole blocks, which needs no rim.
hc_variant hc_variant_of(const hc_plan *plan, const hc_pass *pass, hc_role role);

/// The one variant of a pass over a mesh, and the cells in each slice of that.
hc_variant hc_sweep_of(const hc_plan *plan, const hc_pass *pass);
int hc_slice_cells(const hc_target *target);

/// How long the pass should take; infinite if it could run only by recomputing whole waves.
double hc_pass_seconds(const hc_plan *plan, const hc_pass *pass);
