// Running a model in the engine and in the reference interpreter, and comparing every bit.
#pragma once

#include "halocline/sim.h"

/// Compares at the start and the end, and the probes' rows of every step.
void assert_matches_reference(hc_options options, int64_t steps);

/// Takes `steps` three times: at first, after setting `param`, and after storing into `field`.
void assert_follows_changes(hc_options options, int64_t steps, const char *param,
                            const char *field);

/// Runs a random model in several legs, between which params and cells are changed.
/// `options` gives the back end, and the seed decides how the work is split.
void assert_random_model_matches(uint64_t seed, hc_options options, int ranks);

/// The number in an environment variable, such as HC_TEST_SEED, if it is set.
uint64_t from_environment(const char *name, uint64_t fallback);
