// Running a program: its exchange and its kernels, in the order that hides the most.
#pragma once

#include "sim/program.h"

/// Queues the exchange and the pass on all of this rank's blocks. Collective.
void hc_program_launch(hc_program *program, hc_storage *storage, hc_moment now);

/// Waits for the pass, and leaves all ranks' terms at the start of `program->totals`, and their
/// samples in `program->samples`. Collective.
hc_status hc_program_collect(hc_program *program, hc_storage *storage, hc_error *err);
