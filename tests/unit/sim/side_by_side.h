// Running a model in the engine and in the reference interpreter, and comparing every bit.
#pragma once

#include "halocline/sim.h"

/// Compares at the start and after each of a few calls, whose lengths `random` gives; 0 means one.
void assert_matches_reference(hc_options options, int64_t steps, uint64_t random);

/// The number in an environment variable, such as HC_TEST_SEED, if it is set.
uint64_t from_environment(const char *name, uint64_t fallback);
