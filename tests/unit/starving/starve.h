// Runs a piece of work over and over, with memory running out at another place each time.
#pragma once

#include <stdint.h>

#include "base/error.h"

/// Collective. Frees all that it made, whatever happens, and notes its results with note_result().
typedef hc_status starved_work(hc_error *err);

void note_result(const void *bytes, uint64_t count);

/// One allocation of one rank fails in each run. The work must then say on all ranks that memory
/// ran out, or give its usual results, and must leave no allocation or open file behind.
///
/// A place is a chain of calls, and each is tried once in the life of the program.
/// HC_TEST_CALLS is the length of that chain: 3 by default, and at most 64.
/// With HC_TEST_FAMINE set, all allocations after the first that fails do so too.
void assert_survives_starving(starved_work *work);
