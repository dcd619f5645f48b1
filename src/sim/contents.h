// What the rest of the library needs of a simulation besides its public face.
#pragma once

#include "comm/comm.h"
#include "domain/partition.h"
#include "halocline/sim.h"
#include "io/mesh_layout.h"
#include "io/piece.h"

typedef struct {
    const char *model_text;
    bool has_step, has_stop;
    hc_partition partition; ///< among the ranks, whatever their cards
    hc_piece piece;         ///< this rank's cells, with no components
    /// NULL on a grid. On a mesh `piece` is a row of all cells, in one box that rank 0 holds.
    const hc_mesh_layout *mesh;
} hc_sim_contents;

const hc_sim_contents *hc_sim_get_contents(const hc_sim *sim);
hc_comm *hc_sim_get_comm(hc_sim *sim);

/// Makes the pointers in the contents' `mesh` valid. The first call is slow, as it finds the cells'
/// corners. Does nothing on a grid. Collective.
hc_status hc_sim_draw_cells(hc_sim *sim, hc_error *err);

/// This rank's piece of array `index` in hc_sim_info, on the host, with its components side by side
/// and one canonical NaN. Collective. The simulation owns `*values`, until the next call.
hc_status hc_sim_fetch(hc_sim *sim, int index, const void **values, hc_error *err);

/// Some of an array's components. Those of all arrays are numbered in turn.
typedef struct {
    int first, count;
    bool is_tuple, is_field, at_faces;
} hc_selection;

/// Finds a field, an output, or a component such as "u.x" or "f(7)".
hc_status hc_sim_select(const hc_sim *sim, const char *name, hc_selection *selection,
                        hc_error *err);

/// Copies a component's cells in `window` from or to `values`, which hold the parts of `window` in
/// each of this rank's boxes in turn, x fastest. Only a field's can be written, and not with
/// subnormal f32 values. Collective.
hc_status hc_sim_read_window(hc_sim *sim, int component, const hc_box *window, void *values,
                             hc_error *err);
hc_status hc_sim_write_window(hc_sim *sim, int component, const hc_box *window, const void *values,
                              hc_error *err);
