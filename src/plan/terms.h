// Terms: what a step works out at some cost from constant fields alone, such as 1 / rho.
//
// A pass can compute one once for all its steps, or read it from a table. The table saves
// arithmetic and may add traffic, so the cost model chooses.
#pragma once

#include "plan/plan.h"

/// A copy of the plan, before its passes are chosen, whose step reads the terms from more tables.
/// NULL if there are none, or they are too many or too wide to pay.
hc_plan *hc_with_terms(hc_plan *original);
