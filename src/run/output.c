// Opening and closing a run's files. It describes the simulation to src/io, which knows only boxes
// and cells.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "halocline/spelling.h"
#include "io/xdmf_cells.h"
#include "run/finished.h"
#include "run/output_private.h"

// The simulation's arrays, as src/io knows them.
static hc_grid_arrays grid_of(const hc_sim *sim)
{
    const hc_sim_info *info = hc_sim_get_info(sim);
    const hc_sim_contents *contents = hc_sim_get_contents(sim);
    hc_grid_arrays grid = {.piece = contents->piece,
                           .mesh = contents->mesh,
                           .arrays = info->arrays,
                           .array_count = info->array_count};
    memcpy(grid.origin, info->origin, sizeof info->origin);
    memcpy(grid.spacing, info->spacing, sizeof info->spacing);
    if (grid.mesh) grid.sides = (hc_box){.hi = {grid.mesh->side_count, 1, 1}};
    return grid;
}

static hc_output *create(hc_sim *sim, const hc_schedule *schedule, hc_run_result *result)
{
    hc_output *output = calloc(1, sizeof *output);
    if (!output) return NULL;
    output->sim = sim;
    output->info = hc_sim_get_info(sim);
    output->state = hc_sim_get_state(sim);
    output->comm = hc_sim_get_comm(sim);
    output->leads = output->info->rank == 0;
    output->schedule = schedule;
    output->result = result;
    output->saved_step = output->reported_step = -1;
    output->grid = grid_of(sim);
    return output;
}

hc_status hc_output_enter(hc_output *output, hc_status status, const char *name, char **entry,
                          hc_error *err)
{
    HC_TRY(hc_comm_agree(output->comm, status, err));
    hc_text path = {0};
    hc_text_add(&path, "%s%s%s", output->folder.path.text, *name ? "/" : "", name);
    free(*entry);
    return hc_comm_agree(output->comm, hc_text_finish(&path, entry, err), err);
}

// What the simulation found in the folder, if the run is to go on there; otherwise NULL.
static const hc_resumption *earlier_run(const hc_resumption *found, const hc_run_options *options)
{
    if (!found || !found->folder) return NULL;
    return !options->output || !strcmp(options->output, found->folder) ? found : NULL;
}

static hc_status check_room(const hc_output *output, int64_t snapshot_bytes, int64_t cells_bytes,
                            hc_error *err)
{
    const hc_schedule *schedule = output->schedule;
    const hc_probe_set probes = hc_output_probes(output->info);
    const bool has_first =
        output->saved_step == output->state->step &&
        (hc_schedule_has_ended(schedule) || hc_schedule_wants_snapshot(schedule, NULL));
    const int64_t count = hc_schedule_count_snapshots(schedule) - has_first;
    const int64_t rows = probes.count ? hc_schedule_sure_step(schedule) - output->state->step : 0;
    return hc_folder_check_room(&output->folder, count,
                                (double)count * (double)snapshot_bytes + (double)cells_bytes,
                                (double)rows * (double)hc_probe_row_bytes(&probes), err);
}

static hc_status check_can_go_on(const hc_output *output, const hc_run_options *options,
                                 const hc_resumption *found, hc_error *err)
{
    if (options->overwrite && !found->is_own)
        return hc_fail(err, HC_INVALID,
                       "a resumed run cannot overwrite the folder that it is from");
    if (found->snapshot && found->has_new_settings && hc_schedule_has_ended(output->schedule))
        return hc_fail(err, HC_INVALID,
                       "the run in %s has ended, at step %" PRId64 ", so no step would have the "
                       "new settings; make it longer, or start another run",
                       found->folder, output->state->step);
    hc_path record;
    if (!hc_folder_has(found->folder, HC_SWEEP_OPTIONS_NAME, &record)) return HC_OK;
    return hc_fail(err, HC_INVALID,
                   "the folder %s holds a sweep; resume it with the options in %s, or name another "
                   "folder",
                   found->folder, record.text);
}

static hc_status claim_folder(hc_output *output, const hc_run_options *options,
                              const hc_resumption *found, int64_t snapshot_bytes, hc_error *err)
{
    const hc_sim_info *info = output->info;
    const hc_mesh_layout *mesh = output->grid.mesh;
    const int64_t cells_bytes = mesh ? hc_xdmf_cells_bytes(mesh->shapes) : 0;
    HC_TRY(hc_check_file_size("a snapshot", snapshot_bytes, err));
    HC_TRY(hc_check_file_size(HC_XDMF_CELLS_NAME, cells_bytes, err));
    if (found) HC_TRY(check_can_go_on(output, options, found, err));
    const hc_terms terms = !found ? (options->overwrite ? HC_OVERWRITE : HC_IF_EMPTY)
                           : found->has_checkpoint ? HC_GO_ON
                                                   : HC_IF_NO_RESULTS;
    HC_TRY(hc_folder_claim(&output->folder, found ? found->folder : options->output, info->name,
                           terms, err));
    if (found) HC_TRY(hc_output_check_unchanged(output, found, err));
    if (terms == HC_OVERWRITE)
        HC_TRY(hc_folder_check_spares(&output->folder, info, options->loads, options->load_count,
                                      err));
    return check_room(output, snapshot_bytes, cells_bytes, err);
}

static void note_origin(hc_output *output, const hc_resumption *found)
{
    if (found->snapshot)
        hc_text_add(&output->notes, "resuming from %s\n", found->snapshot);
    else
        hc_text_add(&output->notes, "%s has no %s, so the run starts from step 0\n",
                    found->folder ? found->folder : HC_RUNS_FOLDER,
                    found->has_checkpoint ? "whole snapshot" : "run to resume");
    hc_text_add(&output->notes, "%s", found->changes);
    if (hc_output_skips_changes(output))
        hc_text_add(&output->notes, "the run has ended, so what was set or stored is not saved\n");
}

// The record serves until the next snapshot, unless the one that the run goes on from says it all.
static bool needs_record(const hc_output *output, const hc_resumption *found)
{
    if (!found || !found->snapshot) return output->state->step == 0 && !output->is_repeatable;
    const hc_values *earlier = &found->checkpoint.options;
    return *found->changes || hc_sim_was_set(output->sim) ||
           found->latest_step != output->saved_step ||
           hc_values_number(earlier, "every") != (double)output->schedule->every ||
           hc_values_number(earlier, "every_time") != output->schedule->every_time;
}

static hc_status open_files(hc_output *output, const hc_resumption *found, hc_error *err)
{
    const hc_sim_info *info = output->info;
    HC_TRY(found ? hc_output_rewind(output, found, err)
                 : hc_monitors_create(&output->monitors, output->folder.path.text, info->monitors,
                                      info->monitor_count, err));
    HC_TRY(hc_output_open_probes(output, err));
    if (!output->notes.length && !output->notes.failed) return HC_OK;
    HC_TRY(hc_text_finish(&output->notes, &output->result->notes, err));
    hc_make_printable(output->result->notes); // they quote the snapshot
    return HC_OK;
}

static hc_status record_probes(const hc_probe_rows *rows, void *user, hc_error *err)
{
    const hc_output *output = user;
    return output->probes ? hc_probe_stream_add(output->probes, rows, err) : HC_OK;
}

static hc_status begin(hc_output *output, const hc_resumption *found, hc_error *err)
{
    hc_run_result *result = output->result;
    const bool has_snapshot = found && found->snapshot;
    const hc_status cleared =
        output->leads
            ? hc_folder_clear(&output->folder, found ? HC_DERIVED_FILES : HC_ALL_FILES, err)
            : HC_OK;
    HC_TRY(hc_comm_agree(output->comm, cleared, err));
    if (needs_record(output, found)) HC_TRY(hc_output_record_start(output, has_snapshot, err));
    const hc_status opened = output->leads ? open_files(output, found, err) : HC_OK;
    HC_TRY(hc_output_enter(output, opened, HC_MONITORS_NAME, &result->monitors, err));
    if (output->info->probe_count) hc_sim_listen(output->sim, record_probes, output);
    if (has_snapshot) {
        const hc_short_text name = hc_snapshot_name(output->saved_step);
        hc_comm_broadcast(output->comm, 0, &result->snapshot_count, sizeof result->snapshot_count);
        HC_TRY(hc_output_enter(output, HC_OK, name.text, &result->resumed_from, err));
        HC_TRY(hc_output_enter(output, HC_OK, name.text, &result->snapshot, err));
        HC_TRY(hc_output_enter(output, HC_OK, HC_SERIES_NAME, &result->series, err));
    }
    return hc_output_enter(output, HC_OK, "", &result->folder, err);
}

hc_status hc_output_open(hc_sim *sim, const hc_run_options *options,
                         const hc_resumption *resumption, const hc_schedule *schedule,
                         hc_run_result *result, hc_output **opened, hc_error *err)
{
    hc_comm *comm = hc_sim_get_comm(sim);
    hc_output *output = create(sim, schedule, result);
    hc_status status = hc_comm_agree(comm, output ? HC_OK : hc_fail_memory(err), err);
    *opened = status ? NULL : output;
    if (!*opened) {
        free(output);
        return status;
    }

    output->is_repeatable = options->is_repeatable;
    const hc_resumption *found = earlier_run(resumption, options);
    if (found && found->snapshot) output->saved_step = found->checkpoint.step;
    int64_t snapshot_bytes;
    HC_TRY(hc_comm_agree(comm, hc_sim_check_savable(sim, err), err));
    HC_TRY(hc_sim_draw_cells(sim, err));
    HC_TRY(hc_output_measure(output, &snapshot_bytes, err));
    if (output->leads) status = claim_folder(output, options, found, snapshot_bytes, err);
    HC_TRY(hc_comm_agree(comm, status, err));
    hc_comm_broadcast(comm, 0, &output->folder.path, sizeof output->folder.path);
    hc_path first;
    HC_TRY(hc_path_join(output->folder.path.text, hc_snapshot_name(0).text, &first, err));
    HC_TRY(hc_snapshot_check_writable(comm, first.text, err));
    if (output->leads && resumption) note_origin(output, resumption);
    // Only now, when nothing more can refuse the run, do earlier results go.
    return begin(output, found, err);
}

hc_status hc_output_report(hc_output *output, hc_error *err)
{
    const hc_sim_info *info = output->info;
    hc_status status = HC_OK;
    if (output->leads && output->reported_step != output->state->step) {
        output->reported_step = output->state->step;
        hc_histories_extend(output->histories, info->monitors, info->monitor_count,
                            output->state->time, output->state->monitors);
        status = hc_monitors_add(&output->monitors, info->monitors, info->monitor_count,
                                 output->state, err);
    }
    return hc_comm_agree(output->comm, status, err);
}

hc_status hc_output_close_probes(hc_output *output, hc_error *err)
{
    if (!hc_comm_any(output->comm, output->probes)) return HC_OK;
    hc_sim_listen(output->sim, NULL, NULL);
    const bool syncs = !hc_output_defers_sync(output);
    const hc_status status =
        output->probes ? hc_probe_stream_close(output->probes, syncs, err) : HC_OK;
    output->probes = NULL;
    return hc_output_enter(output, status, HC_PROBES_NAME, &output->result->probes, err);
}

hc_status hc_output_close(hc_output *output, hc_status status, hc_error *err)
{
    if (!output) return status;
    hc_error late = {HC_OK};
    hc_output_collect(output, true, &late);
    hc_output_close_probes(output, &late);
    // An interrupted run may have only the one snapshot, which may yet be damaged.
    if (output->leads && (output->has_saved || !status) && !output->result->interrupted)
        unlinkat(dirfd(output->folder.listing), HC_START_NAME, 0);
    hc_journal_close(&output->monitors, &late);
    hc_series_close(&output->series, &late);
    hc_folder_release(&output->folder);
    if (hc_comm_agree(output->comm, late.status, &late) && !status) {
        *err = late;
        status = late.status;
    }
    if (!status && output->has_saved) hc_sim_note_saved(output->sim, output->result->snapshot);
    free(output->notes.bytes);
    free(output->staging);
    free(output);
    return status;
}
