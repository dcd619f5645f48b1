// A run as it goes, on stderr: one line that is redrawn on a terminal, or plain lines in a log.
#pragma once

#include "halocline/halocline.h"

/// A moment of a run.
typedef struct {
    double time;   ///< on a clock that stands still while kernels compile
    double done;   ///< the fraction of the run
    int64_t steps; ///< taken since it was started or resumed
} progress_mark;

/// Starts zeroed.
typedef struct {
    bool terminal;
    progress_mark timed_from; ///< where the pace that gives the time left is measured from
    progress_mark next_from;  ///< takes its place when the steps have doubled
    progress_mark shown;      ///< the latest line
} progress_display;

/// The `progress` callback of hc_run(), with a progress_display as its `user`.
void progress_show(const hc_progress *progress, void *user);

/// Erases the bar, if there is one.
void progress_end(const progress_display *display);

/// The line that says what runs, and where.
void print_opening(const hc_sim_info *info);
