// Routines made from a model's own: several steps unrolled, and the observation of their result.
#pragma once

#include "plan/plan.h"

/// Whether the step gives this variable a value only so that it can be reported.
bool hc_is_monitor(const hc_plan *plan, hc_edge variable);

/// A stop that falls inside a pass.
typedef struct {
    hc_edge condition;
    int after; ///< steps into the pass
    int64_t period;
} hc_watch;

typedef HC_LIST(hc_watch) hc_watches;

/// `steps` steps. If `observed`, the last takes its monitors; and if the plan has whole steps, the
/// routine then does as hc_observation() does. Each step takes `records`.
hc_routine hc_unrolled_steps(const hc_plan *plan, int steps, bool observed,
                             const hc_records *records, hc_watches *watches);

/// Sets `plan->measured`.
void hc_find_measured(hc_plan *plan);

/// Fills the plan's registers of monitors, of stops, and of the fields' largest magnitudes.
hc_routine hc_observation(const hc_plan *plan, bool before_first_step);

/// Fills `count` tables from number `first` on.
hc_routine hc_tabulation(const hc_plan *plan, int first, int count);

/// Gives one array or register a value.
hc_routine hc_routine_giving(const hc_plan *plan, bool array, int slot, hc_edge value);

/// Reads an array that holds values like those of `like`: one for each cell, or for each side.
hc_edge hc_array_leaf(const hc_plan *plan, int array, hc_edge like, const char *name);
hc_edge hc_register_leaf(const hc_plan *plan, int slot);
