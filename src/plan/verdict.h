// What a finished pass says: its monitors, and whether the run goes on.
//
// Stops inside a pass have only quick sums to go by. Their conditions are evaluated on intervals
// that surely hold the exact sums, which proves "not yet" for all but the last few steps of a run.
#pragma once

#include "base/total.h"
#include "plan/pass.h"

typedef enum {
    HC_GO_ON,
    HC_STOP,  ///< at the end of the pass
    HC_UNSURE ///< a stop may lie inside: take the pass back, and observe each step
} hc_verdict;

/// The range of a value. NaN ends mean that it could be anything, NaN included.
typedef struct {
    double lo, hi;
} hc_bounds;

/// Space for hc_pass_judge(), with an element for each member of the pass's results.
typedef struct {
    double *values;
    hc_bounds *bounds;
} hc_results;

/// Works out `results` from the totals of all ranks, for a pass that began at `start`.
hc_verdict hc_pass_judge(const hc_plan *plan, const hc_pass *pass, const hc_total *totals,
                         hc_moment start, hc_results results);

/// The value of one of the pass's monitors or peaks.
double hc_result(const hc_pass *pass, hc_results results, hc_edge edge);

/// A lane or a row adds at most this many terms to a quick sum before the exact sum takes over.
enum { HC_MAX_QUICK_TERMS = 8192 };
