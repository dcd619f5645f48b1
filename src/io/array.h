// Reading arrays from .npy and HDF5 files.
#pragma once

#include "base/error.h"
#include "io/piece.h"

/// Reads this rank's piece of the array in `path` into `values`, converting its numbers.
/// `dataset` names it in an HDF5 file; if NULL, `name` is tried. The array's shape must be the
/// piece's, in NumPy order, with any components last.
/// With `values` NULL, only checks all that. Not collective.
hc_status hc_array_read(const char *path, const char *dataset, const char *name,
                        const hc_piece *piece, void *values, hc_error *err);
