// A run as it goes, on stderr: one line that is redrawn on a terminal, or plain lines in a log.
#pragma once

#include "halocline/halocline.h"

/// Starts zeroed.
typedef struct {
    bool terminal;
    double started, shown; ///< clock times: of the first step, and of the latest line
    int64_t shown_step;
} progress_display;

/// The `progress` callback of hc_run(), with a progress_display as its `user`.
void progress_show(const hc_progress *progress, void *user);

/// Erases the bar, if there is one.
void progress_end(const progress_display *display);
