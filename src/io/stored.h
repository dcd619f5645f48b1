// What lies behind an hc_array, and what the readers of its formats share.
#pragma once

#include "io/array.h"
#include "io/dtype.h"
#include "io/reading.h"

typedef struct hc_stored hc_stored;
struct hc_stored {
    hc_array array;
    hc_dtype type;
    bool fortran_order; ///< the first axis varies fastest in the file
    /// As hc_array_read_box(), for a box that is not empty.
    hc_status (*read)(const hc_stored *stored, const int64_t *lo, const int64_t *hi, double *values,
                      hc_error *err);
    FILE *file;
    int64_t file_bytes;
    int64_t data_offset;              ///< of a .npy file's first element
    int64_t dataset;                  ///< HDF5's identifier, or 0
    int64_t chunk[HC_ARRAY_MAX_RANK]; ///< of that dataset; its shape if it has none
    double *table;                    ///< all the values of a CSV file, or NULL
    char path[];
};

/// As hc_array_open(), but leaves it to the caller to compare the array with the request.
/// `default_dataset`, if not NULL, stands in for the request's in an HDF5 file.
hc_status hc_stored_open(const hc_array_request *request, const char *default_dataset,
                         hc_stored **stored, hc_error *err);

/// Reads exactly `count` bytes of the file.
hc_status hc_stored_bytes(const hc_stored *stored, void *bytes, int64_t count, int64_t offset,
                          hc_error *err);

hc_status hc_check_rank(const char *path, int rank, hc_error *err);
bool hc_has_shape(const hc_array *array, int rank, const int64_t *shape);

// Each of these fills in the shape, the type and the way to read, for a file that is open.
hc_status hc_raw_open(hc_stored *stored, const hc_array_request *request, hc_error *err);
hc_status hc_npy_open(hc_stored *stored, hc_error *err);
hc_status hc_csv_open(hc_stored *stored, const hc_array_request *request, hc_error *err);
hc_status hc_h5_open(hc_stored *stored, const char *dataset, hc_error *err);

void hc_h5_close(hc_stored *stored);

/// The way to read elements that follow each other with no gaps, in the file or in `table`.
hc_status hc_dense_read(const hc_stored *stored, const int64_t *lo, const int64_t *hi,
                        double *values, hc_error *err);

/// The size of all those elements. False if it overflows.
bool hc_dense_bytes(const hc_stored *stored, int64_t *bytes);
