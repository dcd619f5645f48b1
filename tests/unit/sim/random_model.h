// Seeded models that draw on the whole language, and whose fields stay finite and irregular.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char *text; ///< the caller frees it
    int dim;
    int64_t size[3];
    int64_t steps;  ///< a length of run; a `stop when` or the param `until` may end it sooner
    bool may_fuse;  ///< the step has no feedback, `repeat`, running `require` or change of dt
    bool has_layer; ///< with a field `psi`, and a param `width` in cells
    char load[48];  ///< a file to load into `psi`, or empty
} random_model;

/// Writes the model's arrays into the working folder. Its param `slide`, from 0 up, moves points.
random_model random_model_create(uint64_t seed);
