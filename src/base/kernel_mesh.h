// What every generated kernel is told about the part of a mesh that it works on.
//
// Cells lie in slices of equal length, and a slice's cells in falling order of their number of
// sides. Its sides lie in rows: the first side of every cell, then the second of those that have
// one, and so on. So neighbouring lanes read neighbouring memory, and nothing is padded.
#pragma once

#include "base/kernel_reduce.h"

/// A stretch of a card's cells, which begins with a slice.
typedef struct {
    int first, end;
} hc_stretch;

typedef struct {
    const hc_stretch *stretches;
    hc_total *totals;
    const double *const *data;         ///< the arrays of `read` that kernels look into
    const unsigned short *side_counts; ///< of each cell; 0 in the last slice's empty places
    const hc_i64 *first_sides;         ///< of each slice
    const int *neighbours; ///< of each side: a cell, or the complement of a wall's label

    // NULL, unless the device runs a loop by itself.
    const double *uniforms; ///< in place of those among the arguments
    const double *halted;   ///< nonzero once the loop has ended
} hc_mesh_frame;

/// The arguments of a loop's tally; see plan/circuit.h.
typedef struct {
    double *values;
    const hc_total *totals; ///< of the pass before: all those of each share in turn
    int shares;
    int stage; ///< how many of the round's passes have run
} hc_tally_args;
