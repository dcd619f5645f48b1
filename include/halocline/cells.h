// Moving cells between a simulation and the program around it, whatever the split.
//
// `name` is a field, an output, or a component such as "u.x" or "f(7)". `values` is host memory
// that holds floats or doubles, as the simulation's precision says, in [z][y][x] order with a
// tuple's components side by side. Time and memory go with the cells asked for, not with the grid,
// except that an output is first worked out everywhere.
//
// Only fields can be stored into, and the next step sees the new values, in its ghost cells too.
// Subnormal f32 values become zero, and wall samples that a rule pins keep its value.
// NaN and infinity are refused, and a refusal changes nothing.
#ifndef HALOCLINE_CELLS_H
#define HALOCLINE_CELLS_H

#include <stdbool.h>
#include <stdint.h>

#include "halocline/error.h"
#include "halocline/sim.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Copy all cells to every rank's `values`. Collective.
hc_status hc_sim_gather(hc_sim *sim, const char *name, void *values, hc_error *err);

/// Store all cells. Collective. Each rank takes its own cells from its own copy of `values`.
hc_status hc_sim_scatter(hc_sim *sim, const char *name, const void *values, hc_error *err);

/// The same for the cells lo <= index < hi. Both have an entry for each of the model's axes, x
/// first. `values` has the shape of the box, which may be empty.
hc_status hc_sim_gather_box(hc_sim *sim, const char *name, const int64_t *lo, const int64_t *hi,
                            void *values, hc_error *err);
hc_status hc_sim_scatter_box(hc_sim *sim, const char *name, const int64_t *lo, const int64_t *hi,
                             const void *values, hc_error *err);

/// The same for `count` cells from number `offset` on, where cell (i, j, k) has the number
/// i + nx (j + ny k). A run may begin and end anywhere.
hc_status hc_sim_gather_run(hc_sim *sim, const char *name, int64_t offset, int64_t count,
                            void *values, hc_error *err);
hc_status hc_sim_scatter_run(hc_sim *sim, const char *name, int64_t offset, int64_t count,
                             const void *values, hc_error *err);

/// Give the bounds of this rank's box `index`, or false after the last. A rank has one box unless
/// the split gives it several, or the grid is too small to give it any.
bool hc_sim_own_box(const hc_sim *sim, int index, int64_t lo[3], int64_t hi[3]);

/// Copy or store this rank's cells alone, so that no rank holds the whole grid. Collective.
/// `values` holds each of its boxes in turn.
hc_status hc_sim_read_own(hc_sim *sim, const char *name, void *values, hc_error *err);
hc_status hc_sim_write_own(hc_sim *sim, const char *name, const void *values, hc_error *err);

#ifdef __cplusplus
}
#endif

#endif
