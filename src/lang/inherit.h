// What is left of the top-level statements when a run goes on from a snapshot.
#pragma once

#include "lang/lower.h"

/// Marks as given all that the step assigns, that is loaded, or that the top-level statements
/// compute from those, and drops their updates and the requirements on them. Call it once the rules
/// are lowered, and before the step is.
void hc_inherit(hc_lowering *l);

/// Drops what the top-level loops compute for nothing that is left. Walls must be resolved.
void hc_drop_idle_loops(hc_model *model);
