// A simulation: one model on one grid, split over the ranks of a communicator.
// Calls marked collective must be made by all of those ranks, with the same arguments.
#ifndef HALOCLINE_SIM_H
#define HALOCLINE_SIM_H

#include <stdbool.h>
#include <stdint.h>

#include "halocline/error.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hc_precision { HC_MODEL_PRECISION, HC_F32 = 4, HC_F64 = 8 } hc_precision;
typedef enum hc_backend { HC_AUTO_BACKEND, HC_CPU, HC_CUDA } hc_backend;

/// Gives a parameter, or `dt`, another value: a number, or any text for a text parameter.
typedef struct hc_setting {
    const char *name, *value;
} hc_setting;

/// Replaces a field's initial value by the array in a .npy or HDF5 file.
typedef struct hc_load {
    const char *field, *path;
    const char *dataset; ///< of an HDF5 file; NULL means the one named as the field
} hc_load;

/// Zero means "as the model says, or the fastest safe choice". Nothing here need outlive the call.
typedef struct hc_options {
    const char *model;      ///< a path or a bundled name; with `model_text`, the name in messages
    const char *model_text; ///< the model itself, in place of a file
    int64_t size[3];        ///< cells along each of the model's axes
    hc_precision precision;
    const hc_setting *settings; ///< `steps`, `until` and `report` can always be set
    int setting_count;
    const hc_load *loads;
    int load_count;
    hc_backend backend;
    int threads;              ///< per rank, on the CPU
    int split[3];             ///< blocks along each axis
    int fuse;                 ///< steps per pass over memory
    const void *communicator; ///< points to an MPI_Comm; NULL means MPI_COMM_WORLD
} hc_options;

/// What was settled when the simulation was created.
typedef struct hc_sim_info {
    const char *name; ///< the model's, without folder or extension
    int dim;
    int64_t size[3]; ///< 1 along axes that the model lacks
    double origin[3], spacing[3];
    hc_precision precision;
    double dt;
    int64_t steps;  ///< length of the run, from `steps` or `until`; -1 if only a stop ends it
    int64_t report; ///< steps between reports
    hc_backend backend;
    const char *device, *transport;
    int rank, ranks, threads, blocks, split[3], fuse;
    int64_t bytes_per_update; ///< what one step per pass would have to read and write for a cell
    int array_count;          ///< the fields, then the model's other outputs
    int field_count;
    const char *const *array_names;
    int plotted; ///< which array pictures show
    int monitor_count;
    const char *const *monitor_names;
} hc_sim_info;

/// Where the simulation stands; the same on every rank, apart from the timings.
typedef struct hc_sim_state {
    int64_t step;
    double time;
    bool stopped;              ///< a `stop when` has ended the run
    const double *monitors;    ///< as of `step`
    const bool *monitor_known; ///< false before the first step for monitors that the step takes
    double seconds;            ///< spent stepping, with exchanges and monitors
    double compile_seconds;
} hc_sim_state;

typedef struct hc_sim hc_sim;

/// Compile the model, allocate its fields and give them their initial values. Collective.
/// MPI must be running; see hc_init().
hc_status hc_sim_create(const hc_options *options, hc_sim **sim, hc_error *err);

/// Collective. Accepts NULL.
void hc_sim_destroy(hc_sim *sim);

/// Both stay valid, and up to date, until the simulation is destroyed.
const hc_sim_info *hc_sim_get_info(const hc_sim *sim);
const hc_sim_state *hc_sim_get_state(const hc_sim *sim);

/// Take `steps` steps, or fewer if a `stop when` holds. Collective.
/// The last step taken updates the monitors, and fails if it leaves NaN or infinity in a field.
hc_status hc_sim_advance(hc_sim *sim, int64_t steps, hc_error *err);

/// Copy a whole field or output, x fastest, to every rank's `values`. Collective.
/// `values` holds one float or double per cell, according to the precision.
hc_status hc_sim_gather(hc_sim *sim, const char *name, void *values, hc_error *err);

/// Check a model and describe how it would run, without allocating its fields. Collective.
/// With `kernels`, the text is their source instead. The caller frees `*text`.
hc_status hc_check(const hc_options *options, bool kernels, char **text, hc_error *err);

/// The name of bundled model `index` and its text, or NULL after the last.
/// The name lasts until this thread's next call.
const char *hc_bundled_model(int index, const char **text);

#ifdef __cplusplus
}
#endif

#endif
