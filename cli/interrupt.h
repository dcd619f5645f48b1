// The signals by which a batch system, or Ctrl-C, asks a run to save its state and stop.
#pragma once

#include <stdbool.h>

/// From now on SIGTERM, SIGUSR1 and the first SIGINT are only noted.
void catch_interrupts(void);

/// Whether one has come. It is the callback of hc_run(), and ignores `user`.
bool is_interrupted(void *user);
