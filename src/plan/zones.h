// Conditions that hold only near the walls, as those of absorbing layers do. The interior variant
// takes them as false, and then need not read or write the fields that live under them.
#pragma once

#include "plan/plan.h"

/// Whether this steady value is a condition that is false in all but a thin layer of cells.
bool hc_is_zone(const hc_plan *plan, hc_edge condition);

/// Finds where each of the plan's zones is false, for the present parameters. Raises.
void hc_survey_zones(hc_plan *plan);

/// Finds the fields that the step sets to zero outside a zone, and reads only inside it.
void hc_find_confined_fields(hc_plan *plan);
