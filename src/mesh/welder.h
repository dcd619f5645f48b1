// A set of points in which places that nearly coincide are one point.
#pragma once

#include "base/box.h"

/// Starts zeroed.
typedef struct {
    double (*points)[HC_AXES];
    int64_t count, capacity;
    struct hc_weld *slots;
    int64_t slot_count; ///< 0 or a power of two
} hc_welder;

/// Makes room for `count` more points. Returns false if memory runs out.
bool hc_welder_reserve(hc_welder *welder, int64_t count);

/// The oldest point that was made with this `tolerance` and is within it of `at` along each axis,
/// or else a new one. So a place gets the same answer whenever it is asked about.
/// `tolerance` is a power of two, no finer than the rounding of `at`; or 0, which welds nothing.
int64_t hc_weld(hc_welder *welder, const double *at, double tolerance);

void hc_welder_free(hc_welder *welder);
