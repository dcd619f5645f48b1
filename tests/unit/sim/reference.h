// The reference interpreter, which defines the right bits.
//
// It runs a valid model statement by statement on one global array, and shares only the parser and
// the elementary functions with the engine. A model that it cannot run fails the current test.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct reference reference;

/// The model `text`, with its fields at their initial values.
reference *reference_create(const char *text);
void reference_destroy(reference *ref);

/// Takes `steps` steps, or fewer if a `stop when` holds.
void reference_advance(reference *ref, int64_t steps);

int64_t reference_step(const reference *ref);
double reference_time(const reference *ref);
bool reference_stopped(const reference *ref);
int64_t reference_cells(const reference *ref);
int reference_monitor_count(const reference *ref);

/// The cells of a field or output, x fastest; valid until the next step.
const double *reference_array(reference *ref, const char *name);

/// False before the first step, if the monitor is the step's or uses one that is.
bool reference_monitor(reference *ref, const char *name, double *value);
