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

typedef struct {
    double at[HC_AXES];
    double tolerance; ///< a power of two near the rounding of `at` or above; 0 welds nothing
    int64_t point;    ///< the answer
    uint64_t key;     ///< the welder's own
} hc_weld_request;

/// Makes room for `count` more points. Returns false if memory runs out.
bool hc_welder_reserve(hc_welder *welder, int64_t count);

/// Gives each request in turn the oldest point that was made with its tolerance and is within that
/// along each axis, or else a new one. So a place gets the same answer whenever it is asked about.
void hc_weld(hc_welder *welder, hc_weld_request *requests, int count);

void hc_welder_free(hc_welder *welder);
