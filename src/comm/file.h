// Writing one file from all ranks, through MPI-IO. Every call is collective, and fails on all
// ranks or on none.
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

/// Opens a file that exists. `path` must outlive `*file`.
hc_status hc_comm_file_open(hc_comm *comm, const char *path, hc_comm_file **file, hc_error *err);

/// Writes each rank's `box` of `array` from its packed `values`.
/// A box may be empty, and holds at most 1 GiB, since MPI counts in int.
hc_status hc_comm_file_write(hc_comm_file *file, const hc_file_array *array, const hc_box *box,
                             const void *values, hc_error *err);

/// Returns once all that was written is on the disk.
hc_status hc_comm_file_sync(hc_comm_file *file, hc_error *err);

/// Accepts NULL.
void hc_comm_file_close(hc_comm_file *file);
