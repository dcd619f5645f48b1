// Writing probes.h5 as the rows come, so that a kill at any moment spares those already written.
// Not collective.
//
// Rows go into a file of the same layout that has room to spare. A file cannot grow or shrink, so
// it is replaced by a copy when it is full, and at the end unless it is exactly full.
#pragma once

#include "halocline/probes.h"
#include "io/probe_file.h"

#define HC_OPEN_PROBES_NAME HC_PROBES_NAME ".open"

typedef struct hc_probe_stream hc_probe_stream;

typedef struct {
    hc_probe_set set;
    const char *folder;
    int64_t step;        ///< the steps done so far
    int64_t least, most; ///< the step at which the run will end, as far as it is known
} hc_probe_outlook;

/// Goes on from the rows before `step` that a run has left in the folder, under either name. If
/// there is such a file but it lacks them, or has other probes, `*opened` is NULL.
hc_status hc_probe_stream_open(const hc_probe_outlook *outlook, hc_probe_stream **opened,
                               hc_error *err);

/// The steps that were done before the first row.
int64_t hc_probe_stream_first_step(const hc_probe_stream *stream);

/// Takes a copy of the next rows, which a thread writes a little later.
hc_status hc_probe_stream_add(hc_probe_stream *stream, const hc_probe_rows *rows, hc_error *err);

/// Writes all rows so far, and gives the path of the file, which has yet to be synced.
hc_status hc_probe_stream_flush(hc_probe_stream *stream, const char **path, hc_error *err);

/// Makes probes.h5 appear, with exactly the rows so far; failing that, leaves them for a later run.
hc_status hc_probe_stream_close(hc_probe_stream *stream, bool syncs, hc_error *err);
