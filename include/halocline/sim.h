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

/// Replaces a field's initial value by the array in a .npy, HDF5 or CSV file.
typedef struct hc_load {
    const char *field, *path;
    const char *dataset; ///< of an HDF5 file; NULL means the one named as the field
} hc_load;

/// Cuts FILE:DATASET in two, and returns the dataset; or NULL, leaving `path` as it was. Both may
/// hold colons, so FILE is the longest part that names a file. Not collective.
const char *hc_cut_off_dataset(char *path);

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
    const char *transport;    ///< between ranks: "auto", or one of hc_transport_name()
    bool no_overlap;          ///< exchange ghosts before computing, not meanwhile
    const char *mesh; ///< in place of the model's: a file, "lattice", "jittered" or "random"
    /// A run's folder, or "" for the latest runs/NAME-001: go on from its latest whole snapshot,
    /// with its size, precision, mesh and settings where none are given. If there is no run, start.
    const char *resume;
} hc_options;

/// A field, output or monitor. A tuple's components lie side by side, nested tuples flattened.
typedef struct hc_quantity {
    const char *name;
    int components;
    bool is_tuple;
    bool at_faces; ///< on a mesh: it has a value for each side of each cell
} hc_quantity;

/// What a `probe` records in each step: a value, or a tuple of them, for each of its points.
typedef struct hc_probe {
    hc_quantity quantity;
    int64_t points;
    const double *positions; ///< [point][axis]; NULL unless it is `e at P` with fixed points
} hc_probe;

/// A parameter or a scalar, with its present value.
typedef struct hc_named_value {
    const char *name;
    double number;
    const char *text; ///< NULL for a number
} hc_named_value;

/// A GPU that a rank drives.
typedef struct hc_placement {
    int rank;
    int gpu;       ///< its number among those that the rank can see
    char host[64]; ///< the node's name
    char bus[16];  ///< its PCI address, which is the same for all ranks that share it
} hc_placement;

/// What the simulation is, and how it runs.
typedef struct hc_sim_info {
    const char *name; ///< the model's, without folder or extension
    int dim;
    int64_t size[3]; ///< 1 along axes that the model lacks
    double origin[3], spacing[3];
    hc_precision precision;
    int64_t steps;  ///< the step at which a run ends, or -1 if that is not known
    double until;   ///< the time at which it ends, or -1
    int64_t report; ///< steps between reports
    hc_backend backend;
    const char *device, *transport;
    int rank, ranks, threads, blocks, split[3], fuse;
    int64_t bytes_per_update; ///< what one step per pass would have to read and write for a cell
    int array_count;          ///< the fields, then the model's other outputs
    int field_count;
    const hc_quantity *arrays;
    int plotted; ///< which array pictures show
    int monitor_count;
    const hc_quantity *monitors;
    int param_count, scalar_count;
    const hc_named_value *params, *scalars; ///< the first scalar is `dt`
    bool overlap;                           ///< passes compute while their ghosts are on the way
    int placement_count;                    ///< 0 on the CPU; more than `ranks` if one has several
    const hc_placement *placements;         ///< in the order of the ranks
    /// 0 on a grid. A mesh's cells count as one row, and have this many sides in all.
    int64_t sides;
    int probe_count;
    const hc_probe *probes;
    int input_count;
    const char *const *inputs; ///< the paths of the files that `read` has opened
} hc_sim_info;

/// Where the time spent stepping went. The first three add up to it.
typedef struct hc_breakdown {
    double computing;
    double exchanging; ///< packing, copying and unpacking ghosts, while no computation went on
    double waiting;    ///< for neighbours' messages and global reductions, likewise
    double hidden;     ///< exchanging and waiting that a GPU's computation covered
} hc_breakdown;

/// Where the simulation stands; the same on every rank, apart from the timings.
typedef struct hc_sim_state {
    int64_t step;
    double time, dt;
    bool stopped;              ///< a `stop when` has ended the run
    const double *monitors;    ///< the components of each in turn, as of `step`
    const bool *monitor_known; ///< likewise; false before the first step if the step takes it
    double seconds;            ///< spent stepping, with exchanges and monitors
    double compile_seconds;
    hc_breakdown breakdown; ///< of this rank's `seconds`
    double mesh_seconds;    ///< spent reading, building, measuring and dealing out a mesh
    double start_seconds;   ///< spent in the top-level statements, apart from compiling
    int64_t first_step;     ///< that of the snapshot it was resumed from, which `seconds` leave out
} hc_sim_state;

typedef struct hc_sim hc_sim;

/// Compile the model, allocate its fields and run its top-level statements. Collective.
/// MPI must be running; see hc_init(). Hundreds of simulations may be alive at once.
hc_status hc_sim_create(const hc_options *options, hc_sim **sim, hc_error *err);

/// Collective. Accepts NULL.
void hc_sim_destroy(hc_sim *sim);

/// Both stay valid, and up to date, until the simulation is destroyed. What they point to may move
/// in hc_sim_set().
const hc_sim_info *hc_sim_get_info(const hc_sim *sim);
const hc_sim_state *hc_sim_get_state(const hc_sim *sim);

/// Take `steps` steps, or fewer if a `stop when` holds. Collective.
/// The last step taken updates the monitors, and fails if it leaves NaN or infinity in the state.
hc_status hc_sim_advance(hc_sim *sim, int64_t steps, hc_error *err);

/// The same, but no further than the first step that reaches `time`.
hc_status hc_sim_advance_until(hc_sim *sim, int64_t steps, double time, hc_error *err);

/// Whether t >= time - 1e-9 dt. Steps are never shortened to land on a time.
bool hc_sim_has_reached(const hc_sim *sim, double time);

/// Give a parameter, a scalar or `dt` another value, for the steps to come. Collective.
/// Top-level statements do not run again, and a stopped run can go on. This compiles nothing,
/// unless the parameter decides a condition, an offset, a loop's bounds or the run's length
/// differently, or moves points nearer to a wall or to one another than any were. A refused value
/// changes nothing.
hc_status hc_sim_set(hc_sim *sim, const char *name, double value, hc_error *err);

/// Terms are in the fields' precision. A tuple is taken as a vector: HC_MAX and HC_MIN are of its
/// length, and the others add up the terms of its components.
typedef enum hc_reduction {
    HC_MAX,
    HC_MIN,
    HC_SUM,
    HC_RMS,    ///< sqrt(mean(f^2)), where the mean on a mesh is by volume
    HC_RMS_EXP ///< sqrt(mean(exp(2 f)))
} hc_reduction;

/// Reduce a field, an output, or a component such as "u.x" or "f(7)", over all cells. Collective.
hc_status hc_sim_reduce(hc_sim *sim, const char *name, hc_reduction reduction, double *result,
                        hc_error *err);

/// Check a model and describe how it would run, without allocating its fields. Collective.
/// With `kernels`, the text is their source instead. The caller frees `*text`.
hc_status hc_check(const hc_options *options, bool kernels, char **text, hc_error *err);

/// The name of transport `index` between ranks, or NULL after the last.
const char *hc_transport_name(int index);

/// The name of bundled model `index` and its text, or NULL after the last.
/// The name lasts until this thread's next call.
const char *hc_bundled_model(int index, const char **text);

/// The same for the libraries that `use` can bring.
const char *hc_bundled_library(int index, const char **text);

#ifdef __cplusplus
}
#endif

#endif
