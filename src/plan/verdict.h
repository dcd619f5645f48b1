// Proving that a run does not stop inside a pass.
//
// Stops there have only quick sums to go by. Their conditions are evaluated on intervals that
// surely hold the exact sums, which proves "not yet" for all but the last few steps of a run.
#pragma once

#include "base/total.h"
#include "plan/script.h"

/// A lane or a row adds at most this many terms to a quick sum before the exact sum takes over.
enum { HC_MAX_QUICK_TERMS = 8192 };

/// The range of a value. NaN ends mean that it could be anything, NaN included.
typedef struct {
    double lo, hi;
} hc_bounds;

/// A reduction's value from the totals of all ranks; both ends are equal unless it is a quick sum.
hc_bounds hc_read_total(const hc_plan *plan, const hc_reading *reading, const hc_total *totals);

/// Whether no stop of an HC_DO_WATCH can have held, given the reductions in `registers`.
/// `values` are those of its uniforms, and `bounds` is work space of the same length.
bool hc_watch_is_clear(const hc_plan *plan, const hc_action *watch, hc_moment start,
                       const hc_bounds *registers, const double *values, hc_bounds *bounds);
