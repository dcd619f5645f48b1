// Taking a folder back to the snapshot that a run goes on from. A kill at any point here leaves it
// fit to be resumed again. What cannot be carried on is renamed, never removed.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "run/output_private.h"

static hc_status set_aside(hc_output *output, const char *name, const char *suffix,
                           const char *reason, hc_error *err)
{
    hc_path aside;
    HC_TRY(hc_folder_set_aside(&output->folder, name, suffix, &aside, err));
    if (*aside.text)
        hc_text_add(&output->notes, "%s %s, and is now %s\n", name, reason, aside.text);
    return HC_OK;
}

hc_status hc_output_check_unchanged(const hc_output *output, const hc_resumption *found,
                                    hc_error *err)
{
    hc_arena arena = {0};
    hc_numbers steps;
    hc_status status = hc_list_snapshots(output->folder.path.text, &arena, &steps, err);
    if (!status && (steps.count ? steps.items[steps.count - 1] : -1) != found->latest_step)
        status =
            hc_fail(err, HC_INVALID,
                    "the snapshots in %s have changed since this run found them; resume it again",
                    output->folder.path.text);
    hc_arena_free(&arena);
    return status;
}

static hc_status index_snapshot(hc_output *output, int64_t step, hc_error *err)
{
    const char *folder = output->folder.path.text;
    const hc_short_text name = hc_snapshot_name(step);
    if (step > output->saved_step)
        return set_aside(output, name.text, "damaged", "is damaged", err);
    hc_path path;
    hc_snapshot_label label;
    HC_TRY(hc_path_join(folder, name.text, &path, err));
    if (!hc_checkpoint_read_label(path.text, &label)) {
        hc_text_add(&output->notes, "%s cannot be read, and is left out of the series\n",
                    name.text);
        return HC_OK;
    }
    output->result->snapshot_count++;
    return hc_series_add(&output->series, folder, name.text, label.time, &output->grid, err);
}

static hc_status index_snapshots(hc_output *output, hc_error *err)
{
    hc_arena arena = {0};
    hc_numbers steps;
    hc_status status = hc_list_snapshots(output->folder.path.text, &arena, &steps, err);
    for (int k = 0; !status && k < steps.count; k++)
        status = index_snapshot(output, steps.items[k], err);
    hc_arena_free(&arena);
    return status;
}

static bool has_our_columns(const hc_monitor_table *table, const hc_sim_info *info)
{
    bool same = !table->status && table->monitor_count == info->monitor_count;
    for (int m = 0; same && m < info->monitor_count; m++)
        same = !strcmp(table->monitors[m].name, info->monitors[m].name) &&
               table->monitors[m].components == info->monitors[m].components;
    return same;
}

// Takes in the whole rows up to `last_step`. Gives the `*length` of the file with just those, or 0
// if it is no table of our monitors. `*is_damaged` if a faulty row came first.
static hc_status read_monitors(hc_output *output, const char *path, int64_t last_step,
                               int64_t *length, bool *is_damaged, hc_error *err)
{
    hc_monitor_table table;
    hc_monitor_table_open(&table, path, err);
    *length = has_our_columns(&table, output->info) ? ftello(table.file) : 0;
    *is_damaged = false;
    while (*length && hc_monitor_table_next(&table)) {
        const int64_t step = strtoll(table.label, NULL, 10);
        *is_damaged = step <= output->reported_step;
        if (*is_damaged || step > last_step) break;
        hc_monitor_table_extend(&table, table.numbers, output->histories);
        output->reported_step = step;
        *length = ftello(table.file);
    }
    *is_damaged |= *length && table.status;
    hc_monitor_table_close(&table);
    return table.status == HC_FAILED ? HC_FAILED : HC_OK;
}

// A row at the snapshot's own step stays only if a run that went on would have had it, or if the
// simulation can no longer give it.
static hc_status reopen_monitors(hc_output *output, const hc_resumption *found, hc_error *err)
{
    const hc_sim_info *info = output->info;
    const int64_t step = output->state->step;
    const double report = hc_values_number(&found->checkpoint.facts, "report");
    const bool stays =
        (step > 0 && fmod((double)step, report) == 0) || hc_output_skips_changes(output);
    hc_path path;
    HC_TRY(hc_path_join(output->folder.path.text, HC_MONITORS_NAME, &path, err));
    bool is_damaged;
    int64_t length;
    HC_TRY(read_monitors(output, path.text, step - !stays, &length, &is_damaged, err));
    const bool lacks_rows =
        step > 0 && (double)hc_greater(output->reported_step, 0) + report <= (double)step;
    if (lacks_rows)
        hc_text_add(&output->notes, HC_MONITORS_NAME " lacks rows up to step %" PRId64 "\n", step);
    // Rows that no step will write again may lie past the damage.
    if (length && !(is_damaged && lacks_rows))
        return hc_journal_reopen(&output->monitors, &path, length, err);

    const char *reason = is_damaged ? "has a faulty row" : "lacks these monitors";
    HC_TRY(set_aside(output, HC_MONITORS_NAME, "old", reason, err));
    return hc_monitors_create(&output->monitors, output->folder.path.text, info->monitors,
                              info->monitor_count, err);
}

hc_status hc_output_rewind(hc_output *output, const hc_resumption *found, hc_error *err)
{
    HC_TRY(index_snapshots(output, err));
    return reopen_monitors(output, found, err);
}

hc_status hc_output_open_probes(hc_output *output, hc_error *err)
{
    const hc_sim_info *info = output->info;
    const hc_probe_outlook outlook = {hc_output_probes(info), output->folder.path.text,
                                      output->state->step, hc_schedule_sure_step(output->schedule),
                                      hc_schedule_has_ended(output->schedule)
                                          ? output->state->step
                                          : output->schedule->last_step};
    if (info->probe_count) HC_TRY(hc_probe_stream_open(&outlook, &output->probes, err));
    if (!output->probes) {
        const char *reason = "has other points, or lacks steps";
        HC_TRY(set_aside(output, HC_OPEN_PROBES_NAME, "old", reason, err));
        HC_TRY(set_aside(output, HC_PROBES_NAME, "old", reason, err));
        if (info->probe_count) HC_TRY(hc_probe_stream_open(&outlook, &output->probes, err));
    }
    if (output->probes && outlook.step &&
        hc_probe_stream_first_step(output->probes) == outlook.step)
        hc_text_add(&output->notes, HC_PROBES_NAME " begins at step %" PRId64 "\n", outlook.step);
    return HC_OK;
}
