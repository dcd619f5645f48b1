// How far past the walls in x a pass needs its values.
//
// Fields are never read there, however many steps the pass takes, but a flux through a wall is
// worked out just beyond it. So a strip from wall to wall needs little margin, or none.
#pragma once

#include "plan/schedule.h"

/// In cells. The grid has walls in x, and more axes than that.
int hc_overhang_of(const hc_plan *plan, const hc_schedule *schedule);
