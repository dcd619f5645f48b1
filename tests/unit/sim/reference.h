// The reference interpreter, which defines the right bits.
//
// It runs a valid model statement by statement on one global array, and shares only the parser, the
// elementary functions, the reading of files and the making of meshes with the engine. A model that
// it cannot run fails the current test.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "halocline/sim.h"

typedef struct reference reference;

/// The model `text`, with its top-level statements run.
reference *reference_create(const char *text);

/// The same, with the initial value of a field of one component replaced, if `load` is not NULL.
reference *reference_create_loaded(const char *text, const hc_load *load);
void reference_destroy(reference *ref);

/// Takes `steps` steps, or fewer if a `stop when` holds or the time reaches `until`.
void reference_advance(reference *ref, int64_t steps, double until);

/// Gives another value to a param that decides neither the grid nor what the step assigns.
void reference_set(reference *ref, const char *param, double value);

/// Replaces the cells of a field of one component.
void reference_store(reference *ref, const char *field, const double *cells);

int64_t reference_step(const reference *ref);
double reference_time(const reference *ref);
bool reference_has_reached(const reference *ref, double time);
bool reference_stopped(const reference *ref);
int64_t reference_cells(const reference *ref);
int reference_monitor_count(const reference *ref);

/// Valid until the next step. A tuple's components lie side by side.
typedef struct {
    const double *values;
    int components;
    bool is_known; ///< false before the first step, for a monitor of the step or what uses one
    int64_t items; ///< of an array: its cells or sides
} reference_values;

/// The cells of a field or output, x fastest; or its sides, if it is at faces.
reference_values reference_array(reference *ref, const char *name);

/// A monitor, a scalar, or any other uniform name of the top level.
reference_values reference_uniform(reference *ref, const char *name);

/// What a probe recorded in the step that started with `n` at `step`; "t" gives that step's time.
reference_values reference_record(reference *ref, const char *probe, int64_t step);

/// `dt`, and then the model's scalars in the order of their lines.
reference_values reference_scalars(reference *ref);
