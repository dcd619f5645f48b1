// Turning the short rows that ranks hold side by side into long writes.
#pragma once

#include "comm/comm.h"

/// The stretches of a file that some packed values fill, in order. All are of one length.
typedef struct {
    int64_t count, bytes;
    int64_t first, row_pitch; ///< in bytes, as is `plane_pitch`
    int64_t rows, plane_pitch;
} hc_runs;

static inline int64_t hc_run_offset(const hc_runs *runs, int64_t index)
{
    return runs->first + index % runs->rows * runs->row_pitch +
           index / runs->rows * runs->plane_pitch;
}

typedef hc_status hc_run_writer(void *file, int64_t offset, const void *values, int64_t bytes,
                                hc_error *err);

/// Has some rank `write` each byte of the runs, which no two ranks share. Collective, and fails on
/// all ranks or on none.
hc_status hc_write_merged(hc_comm *comm, hc_runs runs, const void *values, hc_run_writer *write,
                          void *file, hc_error *err);
