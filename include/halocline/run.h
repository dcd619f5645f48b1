// A run: a simulation taken to its end, with its reports, snapshots and picture.
// Also what a program needs before and after its simulations.
#ifndef HALOCLINE_RUN_H
#define HALOCLINE_RUN_H

#include <stdbool.h>
#include <stdint.h>

#include "halocline/error.h"
#include "halocline/sim.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Start MPI, unless the program has. Call it once, before any simulation is created.
hc_status hc_init(hc_error *err);

/// End MPI if hc_init() started it. Collective over all ranks.
void hc_finalize(void);

/// This process's rank in MPI_COMM_WORLD, so that a program can print from one rank only.
int hc_world_rank(void);

/// As in "0.1.0".
const char *hc_version(void);

/// Describe the build, the ranks, the compilers and the devices. Collective over all ranks.
/// The caller frees `*text`.
hc_status hc_describe_system(char **text, hc_error *err);

typedef enum hc_run_event {
    HC_RUN_STARTED,  ///< the folder is ready, and no step has been taken
    HC_RUN_REPORTED, ///< the monitors are up to date: every `report` steps, and after the last
    HC_RUN_SAVED     ///< a snapshot has appeared; steps may have been taken since its own
} hc_run_event;

/// Valid only during the call that is given it.
typedef struct hc_progress {
    hc_run_event event;
    const hc_sim *sim;
    const char *folder;   ///< NULL without output
    const char *snapshot; ///< the path of the latest, or NULL
    const char *notes;    ///< as in the result
} hc_progress;

/// All zero: write the last snapshot, the monitors, the probes and the picture into a new folder.
/// A resumed run keeps the intervals between snapshots that it had, unless one is given.
typedef struct hc_run_options {
    const char *output; ///< the folder; NULL means the one resumed, or the next runs/NAME-001
    bool no_output;     ///< write nothing; the other options for files must then be zero
    bool overwrite;     ///< replace an earlier run's files in `output`, and leave all others
    int64_t every;      ///< steps between snapshots, from step 0; the last step always has one
    double every_time;  ///< the same in model time: at the first step that reaches each multiple
    bool no_picture;    ///< which takes most of the time of a very short run
    /// The caller keeps the run's options, and syncs what it writes in its first second of
    /// stepping.
    bool is_repeatable;
    bool checksums;                                            ///< fill in the result's
    void (*progress)(const hc_progress *progress, void *user); ///< called on every rank; or NULL
    /// Asked on every rank about ten times a second; or NULL. If it holds on any, the run ends
    /// early but well, with a snapshot.
    bool (*is_interrupted)(void *user);
    void *user;
    const hc_load *loads; ///< the simulation's; `overwrite` is refused if it would remove one
    int load_count;
    int64_t most_steps; ///< if positive, the run ends at this step unless it has sooner
} hc_run_options;

/// The same on every rank, apart from timings and notes. A path is NULL if there is no such file.
typedef struct hc_run_result {
    char *folder;
    char *snapshot; ///< the last one
    char *series;   ///< the index of all snapshots, for ParaView
    char *monitors;
    char *probes;
    char *picture;      ///< NULL too if the library was built without cairo
    char *resumed_from; ///< the snapshot in the folder that the run went on from
    char *notes;        ///< on rank 0, lines that tell people how it was resumed; or NULL
    bool interrupted;
    int64_t snapshot_count;         ///< with those of the run that was resumed
    double cell_updates_per_second; ///< over the time spent stepping; 0 if no step was taken
    double bytes_per_second;        ///< effective bandwidth: that rate times `bytes_per_update`
    double output_seconds;          ///< spent writing files
    /// One per field, or NULL: the sum modulo 2^64 of a hash of each value's global index and bits.
    uint64_t *checksums;
    hc_breakdown breakdown; ///< the mean over the ranks
} hc_run_result;

/// Advance `sim` to the end of its run, writing the files that `options` ask for. Collective.
/// It goes on in a folder that it wrote last, and heeds `overwrite` there only after a set or a
/// store. `options` may be NULL. After a failure, `result` still names the files that were written.
/// Either way the caller passes it to hc_run_result_free().
hc_status hc_run(hc_sim *sim, const hc_run_options *options, hc_run_result *result, hc_error *err);

/// Frees what `result` holds, and zeroes it. Accepts NULL.
void hc_run_result_free(hc_run_result *result);

#ifdef __cplusplus
}
#endif

#endif
