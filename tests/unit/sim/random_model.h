// Seeded models that draw on the whole language, and whose fields stay finite and irregular.
#pragma once

#include <stdint.h>

typedef struct {
    char *text; ///< the caller frees it
    int dim;
    int64_t size[2];
    int64_t steps; ///< a length of run; a `stop when`, if there is one, ends it sooner
} random_model;

random_model random_model_create(uint64_t seed);

/// A whole number from `least` to `most`, both included. Moves `state` on.
int random_between(uint64_t *state, int least, int most);
