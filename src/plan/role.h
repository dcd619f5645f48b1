// What each kernel of a pass computes. Walls, zones and sources are selections that almost no cell
// takes, so tiles away from them run a kernel with the selections folded away. Probes have one to
// themselves, which computes the few tiles around them once more and stores nothing.
#pragma once

#include "plan/schedule.h"

typedef enum {
    HC_INTERIOR, ///< right away from walls, zones and fixed sources
    HC_RIM,      ///< right everywhere, and shaped for the thin boxes that the interior leaves
    HC_WHOLE,    ///< right everywhere, and shaped for whole blocks
    HC_SAMPLER,  ///< takes the pass's samples, which the others leave out
} hc_role;

hc_edges hc_sinks_for(const hc_plan *plan, const hc_pass *pass, hc_role role);

/// Sets `idle_near` for a rim that is compiled by axis. A confined field is stored only near its
/// zone, and what only such places read is not fetched.
void hc_find_idle_stages(const hc_plan *plan, const hc_pass *pass, hc_schedule *schedule);
