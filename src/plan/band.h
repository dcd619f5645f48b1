// A CPU's loops take a band of several planes at once. Planes of a band share the rows that they
// read, and those of a window leave the first cache less often.
#pragma once

#include "plan/schedule.h"

enum { HC_MAX_BAND = 4 };

/// What a loop reads for so many planes, with `dz` counted from the first of them.
hc_taps hc_band_taps(const hc_plan *plan, const hc_schedule *schedule, const hc_loop *loop,
                     int planes);

/// Gives those taps to all loops, and lengthens the windows to suit.
void hc_widen_to_band(const hc_plan *plan, hc_schedule *schedule, int planes);
