// Where a simulation has come from, as its checkpoints tell it.
#pragma once

#include <sys/stat.h>

#include "base/text.h"
#include "sim/contents.h"
#include "sim/setup.h"

/// The last snapshot that the simulation wrote itself.
typedef struct {
    int64_t step;
    struct stat file; ///< on rank 0
} hc_own_snapshot;

/// Starts zeroed.
typedef struct {
    hc_arena arena;
    bool is_resumed;
    hc_resumption resumption;
    hc_values loads;     ///< that the first run was given
    const char *changes; ///< of settings, by all resumed runs so far; or NULL

    hc_values first; ///< as in a checkpoint
    hc_own_snapshot own;
    bool is_altered; ///< by a set or a store, since its start or that snapshot

    hc_values earlier_inputs; ///< their names are the files that it read before a set compiled it

    bool is_surveyed; ///< and so the rest is known
    hc_values inputs;
    uint64_t mesh_checksum;
} hc_past;

/// As a name among a checkpoint's inputs.
hc_short_text hc_input_name(uint64_t checksum);

bool hc_lists_input(const hc_values *inputs, const char *path);

/// Adds the text of each file that the functions come from. Raises.
void hc_list_libraries(hc_arena *arena, const hc_stmts *functions, hc_values *libraries);

/// Whether it is a setting that says when a run ends; and whether it is that or `report`.
bool hc_is_length(const char *name);
bool hc_is_schedule_setting(const char *name);

/// Keeps the loads of a run that starts.
hc_status hc_past_note_loads(hc_past *past, const hc_options *options, hc_error *err);

/// Completes `joined`, a copy of `given`, from the checkpoint, whose model it must name. One rank
/// `vouches` for the files that only the checkpoint names.
hc_status hc_past_join_options(hc_past *past, const hc_options *given, bool vouches,
                               hc_options *joined, hc_error *err);

/// Gives `options` the settings that the top-level statements had, before a program changed any.
hc_status hc_past_first_options(hc_past *past, hc_options *options, hc_error *err);

/// Makes the simulation that goes on from `options->resume`, with the earlier run's options where
/// it gives none. `*made` is to be destroyed even after a failure. Collective.
hc_status hc_sim_resume(const hc_options *options, hc_sim **made, hc_error *err);

/// Changes the settings that `past.first` lists, all at once, to what they are in `options`.
/// Collective.
hc_status hc_sim_set_again(hc_sim *sim, const hc_options *options, hc_error *err);

/// Gives the clock, and the scalars that are inherited, their values in the snapshot.
hc_status hc_sim_restore(hc_sim *sim, hc_error *err);

// Each of these fails, saying what differs, unless a run can go on from the checkpoint `then`.

/// With the model that `options` name, whose `*source` it gives. Raises.
hc_status hc_check_same_model(hc_arena *arena, const hc_checkpoint *then, const hc_options *options,
                              const hc_source **source, hc_error *err);

/// With the cells and the inputs of `now`. While it `awaits_sets`, the grid's extent may differ.
hc_status hc_check_same_problem(const hc_checkpoint *then, const hc_checkpoint *now,
                                bool has_new_settings, bool awaits_sets, hc_error *err);

/// With `value`, which only the checkpoint gives for `option`. If it names a file, that must have
/// just the contents that the checkpoint knows, so that none can bring in what its author lacks.
hc_status hc_check_same_file(const hc_checkpoint *then, const hc_source *model, const char *option,
                             const char *value, hc_error *err);
