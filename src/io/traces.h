// What probes recorded, reduced to what a picture can show. The file is streamed. Not collective.
#pragma once

#include "io/curve.h"
#include "io/saved.h"
#include "io/thumbnail.h"

/// The runs of a sweep, by rising value.
typedef struct {
    const char *name;
    int64_t count;
    const double *values;
    const char *const *probes_paths; ///< NULL for a run that has none
} hc_scan;

typedef struct {
    double from, to;
    const char *name;
} hc_stretch;

/// Traces side by side. A pixel has the sample of the largest magnitude among those that it
/// covers, since a mean would cancel a wavelet, and picking one sample would miss it.
typedef struct {
    hc_thumbnail image; ///< row 0 is the earliest
    hc_stretch across, down;
} hc_gather;

// In these, a part is of one number for each point, and the probes have recorded a step.
// The caller frees `gather->image.mean`, even after a failure.

/// All points of a probe, in `height` rows and at most `width` columns.
hc_status hc_gather_points(const hc_saved *probes, hc_saved_part probe, int width, int height,
                           hc_gather *gather, hc_error *err);

/// Likewise the first point of the probe `name`, in each run.
hc_status hc_gather_runs(const hc_scan *scan, const char *name, int width, int height,
                         hc_gather *gather, hc_error *err);

/// From the first step to the last. It is named "step" if time only counts them.
hc_status hc_probes_stretch(const hc_saved *probes, hc_stretch *time, hc_error *err);

/// Adds to a curve for each point, or for each component of each point if a tuple is selected.
hc_status hc_probe_traces(const hc_saved *probes, hc_saved_part probe, hc_curve *curves,
                          hc_error *err);
