// The kernels of a pass: for each role, the fastest driver and shape.
#pragma once

#include "plan/role.h"
#include "plan/shape.h"

typedef struct {
    hc_role role;
    hc_schedule schedule;
    hc_shape shape;
    /// A rim that is compiled once more for each axis, without the places that test any other.
    bool is_by_axis;
    unsigned wrapped_axes; ///< along which it reads across periodic ends, and needs no ghosts
    const hc_pass *pass;
} hc_variant;

/// Asked for the interior, it may give a variant for whole blocks, which needs no rim.
hc_variant hc_variant_of(const hc_plan *plan, const hc_pass *pass, hc_role role);

hc_variant hc_rim_of(const hc_plan *plan, const hc_variant *interior);

/// The one variant of a pass over a mesh, and the cells in each slice of that.
hc_variant hc_sweep_of(const hc_plan *plan, const hc_pass *pass);
int hc_slice_cells(const hc_target *target);

/// How long the pass should take; infinite if it could run only by recomputing whole waves.
double hc_pass_seconds(const hc_plan *plan, const hc_pass *pass);
