// Terms: what a step works out at some cost from constant fields alone, such as 1 / rho.
//
// A pass can compute one once for all its steps, or read it from a table. The table saves
// arithmetic and may add traffic, so the cost model chooses.
#pragma once

#include "plan/plan.h"

/// Appends the terms to the plan's tables, and gives it a step that reads them. Returns false if
/// there are none, or too many to pay. A copy of the plan that was made before stays valid.
bool hc_tabulate_terms(hc_plan *plan);
