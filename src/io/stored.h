// An array of real numbers in an open file, whatever the format.
#pragma once

#include "base/box.h"
#include "base/error.h"

enum { HC_STORED_MAX_RANK = 32 };

/// Each format's own record begins with this.
typedef struct hc_stored hc_stored;
struct hc_stored {
    int rank;
    int64_t shape[HC_STORED_MAX_RANK]; ///< in NumPy order, x last
    /// Reads `box`, x fastest. Only for an array of 1 to HC_AXES axes that contains it.
    hc_status (*read)(hc_stored *array, const hc_box *box, double *values, hc_error *err);
    void (*close)(hc_stored *array);
};

// These set `*stored` as soon as there is something to close, even if they then fail.
// Their arguments must outlive it.
hc_status hc_npy_open(int descriptor, const char *path, hc_stored **stored, hc_error *err);
hc_status hc_h5_open(const char *path, const char *dataset, hc_stored **stored, hc_error *err);

/// Whether the file at `path` has HDF5's signature.
bool hc_h5_recognise(const char *path);
