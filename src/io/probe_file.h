// probes.h5: what the probes recorded, a row for each step. Not collective.
//
//   /NAME            float64 [step, point], with a last axis for the components of a tuple
//   /time            float64 [step]: `t` during each step
//   /positions/NAME  float64 [point, axis], for a probe with fixed points
//   first_step       an attribute of /: the steps that were done before row 0, which is usually 0
//
// Each dataset is one stretch of the file, so rows are written without HDF5 and its records never
// change. The times count as track 0, and each probe as a track after that.
#pragma once

#include "halocline/sim.h"
#include "io/disk.h"

#define HC_PROBES_NAME "probes.h5"

enum { HC_MAX_PROBES = 10000 };

typedef struct {
    const hc_probe *probes;
    int count, dim;
} hc_probe_set;

/// These fail if there are too many probes, and if the file needs a probe's name for itself.
hc_status hc_probes_check_count(int count, hc_error *err);
hc_status hc_probes_check_name(const char *name, hc_error *err);

/// Those of one row of a track, and of all tracks together.
int64_t hc_track_bytes(const hc_probe_set *set, int track);
int64_t hc_probe_row_bytes(const hc_probe_set *set);

typedef struct {
    int64_t first_step, rows;
    int64_t *offsets; ///< the caller's, with room for each track
} hc_probe_layout;

/// Creates a draft of `path`, and gives its `name` and the offsets. Rows take no space until
/// written.
hc_status hc_probe_file_create(const char *path, const hc_probe_set *set, hc_probe_layout *layout,
                               hc_path *name, hc_error *err);

/// Whether the file is one of these very probes; if so, fills in all of `layout`.
bool hc_probe_file_inspect(const char *path, const hc_probe_set *set, hc_probe_layout *layout);
