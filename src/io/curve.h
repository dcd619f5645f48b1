// A curve of any length in bounded memory. Neighbouring points are merged into spans that keep
// their lowest and highest, so that spikes and the envelope of an oscillation survive.
#pragma once

#include <stdint.h>

enum { HC_CURVE_SPANS = 1024, HC_CURVE_POINTS = 2 * HC_CURVE_SPANS + 2 };

typedef struct {
    double x, y;
} hc_point;

typedef struct {
    hc_point lowest, highest;
} hc_span;

/// Starts zeroed.
typedef struct {
    int64_t count; ///< of points added
    int halvings;  ///< a span covers 2^halvings of them
    hc_point first, last;
    hc_span spans[HC_CURVE_SPANS];
} hc_curve;

/// Points come in order of x. One that is not finite is left out.
void hc_curve_add(hc_curve *curve, double x, double y);

/// Fills `points` with what is left of the curve, in order, and returns their number.
int hc_curve_points(const hc_curve *curve, hc_point points[HC_CURVE_POINTS]);
