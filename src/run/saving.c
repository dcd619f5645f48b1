// Taking a run's snapshots, and entering each in the indices once it has appeared.
#include <stdlib.h>

#include "device/host.h"
#include "run/output_private.h"

static hc_status add_intervals(const hc_schedule *schedule, hc_arena *arena, hc_values *options,
                               hc_error *err)
{
    HC_CATCH(arena, err);
    if (schedule->every) hc_values_put_number(arena, options, "every", (double)schedule->every);
    if (schedule->every_time > 0)
        hc_values_put_number(arena, options, "every_time", schedule->every_time);
    return HC_OK;
}

static hc_status visit(void *sim, int index, hc_visitor *visitor, void *user, hc_error *err)
{
    return hc_sim_visit(sim, index, visitor, user, err);
}

/// Its arena is to be freed, even after a failure to describe it.
typedef struct {
    hc_arena arena;
    hc_checkpoint checkpoint;
    hc_snapshot snapshot;
} moment;

static hc_status describe(hc_output *output, bool has_arrays, moment *now, hc_error *err)
{
    *now = (moment){
        .snapshot = {&output->grid, &now->checkpoint, visit, output->sim, output->info->threads}};
    HC_TRY(hc_sim_checkpoint(output->sim, has_arrays, &now->arena, &now->checkpoint, err));
    const hc_status status =
        add_intervals(output->schedule, &now->arena, &now->checkpoint.options, err);
    return hc_comm_agree(output->comm, status, err);
}

hc_status hc_output_measure(hc_output *output, int64_t *bytes, hc_error *err)
{
    moment now;
    const hc_status status = describe(output, true, &now, err);
    *bytes = output->leads && !status ? hc_snapshot_bytes(&now.snapshot) : 0;
    hc_arena_free(&now.arena);
    return status;
}

hc_status hc_output_record_start(hc_output *output, bool has_snapshot, hc_error *err)
{
    hc_path path;
    HC_TRY(hc_path_join(output->folder.path.text, HC_START_NAME, &path, err));
    moment now;
    hc_status status = describe(output, has_snapshot, &now, err);
    now.snapshot.grid = &(hc_grid_arrays){0};
    now.snapshot.is_expendable = true;
    if (!status) status = hc_snapshot_write(output->comm, path.text, &now.snapshot, err);
    hc_arena_free(&now.arena);
    return status;
}

// Room for a copy of all arrays, if the ranks share a node and leave half of its free memory.
// Across nodes only MPI-IO is safe on every file system, and only the main thread may call it.
static void *find_staging(hc_output *output)
{
    if (output->staging) return output->staging;
    if (hc_comm_size(hc_comm_node(output->comm)) < output->info->ranks) return NULL;
    const int64_t bytes = hc_snapshot_staging_bytes(&output->grid);
    int64_t total = bytes;
    hc_comm_reduce_i64(output->comm, HC_COMM_SUM, &total, 1);
    void *staging = 2 * (double)total <= hc_host_free_memory("") ? malloc((size_t)bytes + 1) : NULL;
    if (!hc_comm_any(output->comm, !staging)) return output->staging = staging;
    free(staging);
    return NULL;
}

// A resumed run needs the monitors and probes up to its snapshot, so they go to the disk first.
static hc_status add_companions(hc_output *output, hc_snapshot *snapshot, hc_error *err)
{
    snapshot->companions[0] = output->monitors.path.text;
    const hc_status status =
        output->probes ? hc_probe_stream_flush(output->probes, &snapshot->companions[1], err)
                       : HC_OK;
    return hc_comm_agree(output->comm, status, err);
}

static hc_status take(hc_output *output, bool is_last, hc_error *err)
{
    if (output->saved_step == output->state->step) return HC_OK;
    output->saved_step = output->state->step;
    output->saved_time = output->state->time;
    hc_path path;
    HC_TRY(hc_path_join(output->folder.path.text, hc_snapshot_name(output->saved_step).text, &path,
                        err));
    moment now;
    hc_status status = describe(output, true, &now, err);
    now.snapshot.is_expendable = hc_output_defers_sync(output);
    if (!status) status = add_companions(output, &now.snapshot, err);
    if (!status && !is_last) now.snapshot.staging = find_staging(output);
    if (!status)
        status = hc_snapshot_begin(output->comm, path.text, &now.snapshot, &output->writer, err);
    hc_arena_free(&now.arena);
    return status;
}

hc_status hc_output_snapshot(hc_output *output, hc_error *err) { return take(output, false, err); }

hc_status hc_output_last_snapshot(hc_output *output, hc_error *err)
{
    return take(output, true, err);
}

hc_status hc_output_collect(hc_output *output, bool wait, hc_error *err)
{
    hc_snapshot_writer *writer = output->writer;
    if (!writer || (!wait && hc_snapshot_is_busy(writer))) return HC_OK;
    output->writer = NULL;
    HC_TRY(hc_snapshot_finish(writer, err));
    output->has_saved = true;
    output->result->snapshot_count++;
    const hc_short_text name = hc_snapshot_name(output->saved_step);
    HC_TRY(hc_output_enter(output, HC_OK, name.text, &output->result->snapshot, err));

    hc_status status = HC_OK;
    if (output->leads)
        status = hc_series_add(&output->series, output->folder.path.text, name.text,
                               output->saved_time, &output->grid, err);
    return hc_output_enter(output, status, HC_SERIES_NAME, &output->result->series, err);
}
