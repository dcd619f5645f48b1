// What the rest of the library needs of a simulation besides its public face.
#pragma once

#include "comm/comm.h"
#include "domain/partition.h"
#include "halocline/sim.h"
#include "io/checkpoint.h"
#include "io/disk.h"
#include "io/mesh_layout.h"
#include "io/piece.h"

typedef struct {
    bool has_step, has_stop, changes_dt;
    hc_partition partition; ///< among the ranks, whatever their cards
    hc_piece piece;         ///< this rank's cells, with no components
    /// NULL on a grid. On a mesh `piece` is a row of all cells, in one box that rank 0 holds.
    const hc_mesh_layout *mesh;
} hc_sim_contents;

const hc_sim_contents *hc_sim_get_contents(const hc_sim *sim);
hc_comm *hc_sim_get_comm(hc_sim *sim);

/// Fails if a run's files could not hold the model's results. Not collective.
hc_status hc_sim_check_savable(const hc_sim *sim, hc_error *err);

/// Makes the pointers in the contents' `mesh` valid. The first call is slow, as it finds the cells'
/// corners. Does nothing on a grid. Collective.
hc_status hc_sim_draw_cells(hc_sim *sim, hc_error *err);

/// Shows `visitor` this rank's piece of array `index` in hc_sim_info, on the host, with its
/// components side by side and one canonical NaN. Parts come in the order of memory, and a mesh is
/// one part. Collective, and so may the visitor be; its failure on any rank is that of all.
hc_status hc_sim_visit(hc_sim *sim, int index, hc_visitor *visitor, void *user, hc_error *err);

/// Describes the simulation as it stands, until it changes or `arena` is freed. Without
/// `has_arrays`, the files that it loaded count among its inputs. Collective.
hc_status hc_sim_checkpoint(hc_sim *sim, bool has_arrays, hc_arena *arena,
                            hc_checkpoint *checkpoint, hc_error *err);

/// What a simulation found when it was asked to resume.
typedef struct {
    const char *folder;   ///< NULL if it was to be the latest, and there is none
    const char *snapshot; ///< the latest whole one, or NULL
    int64_t latest_step;  ///< of any snapshot, or -1. Those after `snapshot` are damaged
    bool has_checkpoint;  ///< from the snapshot, or else from the record of the run's start
    hc_checkpoint checkpoint;
    const char *changes;   ///< a line for each setting that differs from the checkpoint's
    bool has_new_settings; ///< apart from those of the length and the reports
    bool carries_options;  ///< the checkpoint gave some that this run left out
    bool is_own;           ///< the simulation was not resumed from the snapshot, but wrote it
} hc_resumption;

/// NULL if it was not asked to.
const hc_resumption *hc_sim_get_resumption(const hc_sim *sim);

/// Notes that it has written the snapshot at `path`, of its present state.
void hc_sim_note_saved(hc_sim *sim, const char *path);

/// If `folder` holds that very snapshot, points `*found` to a resumption from it, in `arena`.
/// Collective.
hc_status hc_sim_find_own_run(hc_sim *sim, const char *folder, hc_arena *arena,
                              const hc_resumption **found, hc_error *err);

/// Whether a set or a store has changed more than its length since that snapshot, or its creation.
bool hc_sim_is_altered(const hc_sim *sim);

/// Whether it has been altered, or a program has ever set one of its parameters.
bool hc_sim_was_set(const hc_sim *sim);

/// Takes the top-level monitors again, if a set or a store has come since. Collective.
hc_status hc_sim_observe_changes(hc_sim *sim, hc_error *err);

/// Called on all ranks together, between passes. It must not call the simulation, and must leave
/// the same on all. Setting `*ends` makes the next pass the last of the advance.
typedef hc_status hc_pulse_listener(void *user, bool *ends, hc_error *err);

/// Has `listener` called about ten times a second while steps are taken. NULL ends that.
void hc_sim_take_pulse(hc_sim *sim, hc_pulse_listener *listener, void *user);

/// Some of an array's components. Those of all arrays are numbered in turn.
typedef struct {
    int first, count;
    bool is_tuple, is_field, at_faces;
} hc_selection;

/// Finds a field, an output, or a component such as "u.x" or "f(7)".
hc_status hc_sim_select(const hc_sim *sim, const char *name, hc_selection *selection,
                        hc_error *err);

/// Copies a component's cells in `window` from or to `values`, which hold the parts of `window` in
/// each of this rank's boxes in turn, x fastest. Only a field's can be written, and not with
/// subnormal f32 values. Collective.
hc_status hc_sim_read_window(hc_sim *sim, int component, const hc_box *window, void *values,
                             hc_error *err);
hc_status hc_sim_write_window(hc_sim *sim, int component, const hc_box *window, const void *values,
                              hc_error *err);

/// Takes the simulation back to its start, as if it had been created with this value for one of its
/// settings. Unless `*is_done`, it is then fit only to be destroyed. Collective.
hc_status hc_sim_restart(hc_sim *sim, const char *name, double value, bool *is_done, hc_error *err);

/// The folder that `options->resume` means; empty if the model has no runs. Not collective.
hc_status hc_find_resumed_folder(const hc_options *options, hc_path *folder, hc_error *err);
