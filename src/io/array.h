// Reading arrays of real numbers from raw, .npy, HDF5 and CSV files. Nothing here is collective.
#pragma once

#include "base/text.h"
#include "io/piece.h"

enum { HC_ARRAY_MAX_RANK = 8 };

/// A raw file needs a type and a shape. Any other must agree with those that are given.
typedef struct {
    const char *path;
    const char *dataset; ///< of an HDF5 file; NULL if the file holds just one
    const char *type;    ///< as in "f32", "i16", "u8" or "f32be"; NULL if the file says
    int rank;            ///< of `shape`; 0 if the file says
    const int64_t *shape;
} hc_array_request;

/// An open file's array, which has at least one value. Only hc_array_open() makes one.
typedef struct hc_array {
    int rank;
    int64_t shape[HC_ARRAY_MAX_RANK]; ///< in NumPy order, x after y
    bool has_swapped_axes; ///< a header names its columns as coordinates, but not in their order
} hc_array;

/// `*array` is NULL after a failure. The request need not outlive it.
/// A CSV file is parsed here and held in memory; of any other, only the header is read.
hc_status hc_array_open(const hc_array_request *request, hc_array **array, hc_error *err);

/// The box lo <= index < hi, with `rank` entries each in NumPy order, as doubles in C order.
/// It may be empty, and must lie inside the array.
hc_status hc_array_read_box(hc_array *array, const int64_t *lo, const int64_t *hi, double *values,
                            hc_error *err);

/// Accepts NULL.
void hc_array_close(hc_array *array);

/// Reads this rank's piece of the array in `path` into `values`, converting its numbers.
/// `dataset` names it in an HDF5 file; if NULL, `name` is tried. The array's shape must be the
/// piece's, in NumPy order, with any components last. With `values` NULL, only checks all that.
hc_status hc_array_read(const char *path, const char *dataset, const char *name,
                        const hc_piece *piece, void *values, hc_error *err);

/// The same in steps, for several pieces. The caller closes `*array`, even after a failure.
hc_status hc_array_open_whole(const char *path, const char *dataset, const char *name,
                              const hc_piece *piece, hc_array **array, hc_error *err);
hc_status hc_array_read_piece(hc_array *array, const hc_piece *piece, void *values, hc_error *err);

/// As in Fortran's order, so that pieces are best cut across x.
bool hc_array_has_x_slowest(const hc_array *array);
