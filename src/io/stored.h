// An array of real numbers in an open file, whatever the format.
#pragma once

#include "base/error.h"
#include "io/piece.h"

enum { HC_STORED_MAX_RANK = 32 };

/// Each format's own record begins with this.
typedef struct hc_stored hc_stored;
struct hc_stored {
    int rank;
    int64_t shape[HC_STORED_MAX_RANK]; ///< in NumPy order, x after y
    bool fortran_order;                ///< the first of those axes varies fastest in the file
    /// Reads `part`, a piece of one box, of an array that has its shape.
    hc_status (*read)(hc_stored *array, const hc_piece *part, double *values, hc_error *err);
    void (*close)(hc_stored *array);
};

// These set `*stored` as soon as there is something to close, even if they then fail.
// Their arguments must outlive it.
hc_status hc_npy_open(int descriptor, const char *path, hc_stored **stored, hc_error *err);
hc_status hc_h5_open(const char *path, const char *dataset, hc_stored **stored, hc_error *err);

/// Whether the file at `path` has HDF5's signature.
bool hc_h5_recognise(const char *path);
