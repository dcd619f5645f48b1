// The scale of an axis or a colour bar, with ticks at round numbers.
//
// Labels are formulas: ASCII in which "-" is a minus sign, "*" a multiplication sign, and "^"
// raises the signed number that follows.
#pragma once

#include "base/text.h"
#include "io/curve.h"

enum { HC_MAX_TICKS = 12 };

typedef struct {
    double lo, hi;
} hc_range;

typedef struct {
    double value;
    hc_short_text label;
} hc_tick;

typedef struct {
    double lo, hi;
    bool logarithmic;
    hc_tick ticks[HC_MAX_TICKS];
    int tick_count;
    /// What the labels leave out, to follow the axis's name, as in " - 1.25 (*10^-6)"; or "".
    char suffix[96];
} hc_axis;

/// From `lo` to `hi`, which are finite, with at most `ticks` ticks.
/// A range too narrow to tell from rounding error is widened.
hc_axis hc_axis_linear(double lo, double hi, int ticks);

/// For the y of `points`, with a margin. If `may_be_logarithmic`, it is so where a linear scale
/// would squash most of them.
hc_axis hc_axis_fit(const hc_point *points, int count, bool may_be_logarithmic, int ticks);

/// 0 at `lo` and 1 at `hi`.
double hc_axis_fraction(const hc_axis *axis, double value);

/// `value` as a formula, to four digits.
hc_short_text hc_formula_of(double value);
