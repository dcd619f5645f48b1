// Going through a rank's piece of an array in slabs, so that the host never holds all of it.
#pragma once

#include "io/slab.h"
#include "sim/setup.h"

/// Must stay in place.
typedef struct {
    const hc_setup *setup;
    hc_piece whole;
    hc_slab slab;
    bool at_once, has_begun;
    hc_piece part; ///< the current one, with no boxes once this rank has run out
    hc_box window; ///< in which storage has just those cells
    char *all;     ///< room for a part, with its components side by side
    char *one;     ///< and for one of several components; otherwise the same
} hc_walk;

/// Whether the cells of an array come one slab at a time. Those of a mesh do not, as they are put
/// in order on rank 0; nor those of a tuple that is computed, one whole component after another.
bool hc_comes_in_slabs(const hc_setup *setup, const hc_group *group);

/// The array of storage that holds an output's values as they are, or -1 if they are computed.
int hc_array_holding(const hc_model *model, int output);

/// Returns how many values `all` and `one` will hold. A mesh is always taken `at_once`.
int64_t hc_walk_begin(hc_walk *walk, const hc_setup *setup, const hc_group *group, bool at_once);

/// Moves to the next part, if any rank has one. Collective.
bool hc_walk_next(hc_walk *walk);

/// The window of a part that was not taken at once, unless on a mesh.
static inline hc_box hc_window_of(const hc_setup *setup, const hc_piece *part)
{
    return setup->mesh ? hc_whole_grid(setup) : *part->boxes;
}

/// Allocates `all` and `one`. The caller frees `all`, unless this fails. Collective.
hc_status hc_walk_allocate(hc_walk *walk, hc_error *err);
