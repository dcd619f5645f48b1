// Writing one file from all ranks, through MPI-IO. Every call on an hc_comm_file is collective, and
// fails on all ranks or on none.
#pragma once

#include "base/box.h"
#include "comm/comm.h"

typedef struct hc_comm_file hc_comm_file;

/// Where an array lies in a file: x fastest, with no gaps.
typedef struct {
    int64_t offset; ///< in bytes
    int64_t size[HC_AXES];
    int cell_bytes;
} hc_file_array;

/// Writes a box by itself, without MPI. Returns 0, or the error's number.
int hc_write_box(int descriptor, const hc_file_array *array, const hc_box *box, const void *values);

/// Opens a file that exists. `path` must outlive `*file`.
hc_status hc_comm_file_open(hc_comm *comm, const char *path, hc_comm_file **file, hc_error *err);

/// Writes each rank's `box` of `array` from its packed `values`.
/// A box may be empty, and holds at most 1 GiB, since MPI counts in int.
hc_status hc_comm_file_write(hc_comm_file *file, const hc_file_array *array, const hc_box *box,
                             const void *values, hc_error *err);

/// Returns `status` if that is a failure, and otherwise how closing went. Accepts NULL.
hc_status hc_comm_file_close(hc_comm_file *file, hc_status status, hc_error *err);
