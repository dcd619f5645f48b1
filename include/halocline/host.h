// For a program that drives a simulation on behalf of a person, as the Python module does.
#ifndef HALOCLINE_HOST_H
#define HALOCLINE_HOST_H

#include <stdbool.h>
#include <stdint.h>

#include "halocline/error.h"
#include "halocline/sim.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Fails if another MPI's launcher started this process, as hc_init() does. For a program that has
/// started MPI itself, and whose ranks do not all take part.
hc_status hc_check_launcher(hc_error *err);

/// hc_sim_advance_until(), but `is_interrupted` is asked on every rank about ten times a second.
/// If it holds on any, one more pass is the last, and all ranks get `*interrupted`. Collective.
hc_status hc_sim_advance_interruptibly(hc_sim *sim, int64_t steps, double time,
                                       bool (*is_interrupted)(void *user), void *user,
                                       bool *interrupted, hc_error *err);

/// Share a failure of the program's own, so that no rank is left waiting in the next call: every
/// rank gets the status and the message of the lowest that passed one. Collective.
hc_status hc_sim_agree(hc_sim *sim, hc_status status, hc_error *err);

/// What a gather of `name` would give, such as "u" or "u.x". The quantity borrows `name`.
hc_status hc_sim_find(const hc_sim *sim, const char *name, hc_quantity *quantity, hc_error *err);

/// Where to put a mesh's measures, with its cells in the order of the input.
typedef struct hc_mesh_arrays {
    double *sites;       ///< [cell][axis]
    double *volumes;     ///< [cell]
    int64_t *first_side; ///< where each cell's sides start, and then their number
    int64_t *across;     ///< [side]: the cell across it, or -1 at a wall
} hc_mesh_arrays;

/// Fill all four arrays on every rank. Fails on a grid. Collective.
hc_status hc_sim_gather_mesh(hc_sim *sim, const hc_mesh_arrays *arrays, hc_error *err);

#ifdef __cplusplus
}
#endif

#endif
