// Drawing and comparing the files of finished runs. These calls are not collective, and need no
// MPI.
#ifndef HALOCLINE_RESULTS_H
#define HALOCLINE_RESULTS_H

#include <stdbool.h>
#include <stdint.h>

#include "halocline/error.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hc_slice_kind {
    HC_NO_SLICE, ///< a 3D array is shown as three planes
    HC_SLICE_IN_MIDDLE,
    HC_SLICE_AT_COORDINATE,
    HC_SLICE_AT_INDEX ///< not on a mesh
} hc_slice_kind;

/// All zero but `path`: draw what the run drew, into the next free plot-001.png.
typedef struct hc_plot_options {
    const char *path;  ///< a snapshot, a probes.h5, or the folder of a run or of a sweep
    const char *field; ///< as in "u", "u.x" or "f(4)"; a whole tuple is shown as its length
    const char *probe; ///< the only probe to draw, named likewise
    hc_slice_kind slice;
    int slice_axis;  ///< the one that the slice lies across
    double slice_at; ///< its coordinate or index
    bool has_range;
    double range[2];    ///< of the field's colours, or where no field is drawn of the probes'
    bool frames;        ///< a picture of the field in each of a run's snapshots, on one range
    const char *output; ///< a .png file, or for frames a folder (NULL: the next free frames-001)
    bool overwrite;     ///< replace that file, or the frames in that folder
} hc_plot_options;

/// The pattern that names a frame in its folder, for printf() and ffmpeg. They count from 0.
#define HC_FRAME_PATTERN "frame-%05d.png"

/// The caller frees `*written`, the path of the picture or of the frames' folder.
/// Fails in a build without cairo.
hc_status hc_plot(const hc_plot_options *options, char **written, hc_error *err);

typedef struct hc_diff_options {
    const char *paths[2];      ///< two snapshots or runs' folders, or two files of probes
    const char *const *fields; ///< the fields, probes or components to compare; none means all
    int field_count;
    double absolute, relative; ///< a field passes if largest <= absolute + relative * scale
    bool any_step;             ///< files that were written at different steps may pass
} hc_diff_options;

typedef struct hc_difference {
    char *name;
    bool present[2];       ///< in each file; unless in both, the rest is zero
    int64_t not_finite[2]; ///< the values in each that are NaN or infinite; any fails the field
    double largest, rms;   ///< of the differences, wherever both values are finite
    double scale;          ///< the largest magnitude among those values
    int rank;              ///< of `index`; 0 if nothing differs
    int64_t index[4];      ///< of the first largest difference, as NumPy indexes the first file
    double values[2];      ///< there
    bool passes;
} hc_difference;

typedef struct hc_diff_result {
    char *paths[2]; ///< of the files that were read
    int64_t steps[2];
    double times[2];   ///< NaN for probes
    bool steps_differ; ///< probes are then compared over the steps that both recorded
    hc_difference *fields;
    int field_count;
    bool passes;
} hc_diff_result;

/// A difference is no failure, but files of other shapes, grids or meshes are.
/// Either way the caller passes `result` to hc_diff_result_free().
hc_status hc_diff(const hc_diff_options *options, hc_diff_result *result, hc_error *err);

/// Frees what `result` holds, and zeroes it.
void hc_diff_result_free(hc_diff_result *result);

#ifdef __cplusplus
}
#endif

#endif
