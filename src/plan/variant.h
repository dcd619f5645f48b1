// The kernels of a pass. Walls and sources are selections on the index that almost no cell takes,
// so tiles away from them run a variant with the selections folded away.
#pragma once

#include "plan/shape.h"

typedef enum {
    HC_INTERIOR, ///< right away from walls and fixed sources
    HC_RIM,      ///< right everywhere, and shaped for the thin boxes that the interior leaves
    HC_WHOLE,    ///< right everywhere, and shaped for whole blocks
} hc_role;

typedef struct {
    hc_role role;
    hc_schedule schedule;
    hc_shape shape;
} hc_variant;

hc_variant hc_variant_of(const hc_plan *plan, const hc_pass *pass, hc_role role);

/// Whether the interior variant takes this test to be false. It cannot if the place moves.
static inline bool hc_is_fixed_place(const hc_node *node)
{
    return node->op == HC_OP_AT && !(node->traits & HC_LATE);
}
