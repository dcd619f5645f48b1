#include "run/sweep_picture.h"

#include <string.h>

#include "base/arena.h"
#include "io/monitor_table.h"
#include "io/probe_file.h"
#include "run/finished.h"

typedef struct {
    const char *folder;
    double *numbers; // the parameter's value, then the monitors
} run;

typedef HC_LIST(run) run_list;

static int by_value(const void *a, const void *b)
{
    const double first = *((const run *)a)->numbers, second = *((const run *)b)->numbers;
    return (first > second) - (first < second);
}

static hc_status list_runs(hc_arena *arena, const char *folder, hc_monitor_table *index,
                           run_list *runs, hc_error *err)
{
    while (hc_monitor_table_next(index)) {
        if (strchr(index->label, '/') || strcmp(index->label, "..") == 0)
            return hc_fail(err, HC_INVALID, "%s names '%s', which is no folder beside it",
                           index->path, index->label);
        const run next = {hc_arena_format(arena, "%s/%s", folder, index->label),
                          HC_NEW(arena, double, (size_t)index->number_count)};
        memcpy(next.numbers, index->numbers, (size_t)index->number_count * sizeof(double));
        HC_PUSH(arena, *runs, next);
    }
    HC_TRY(index->status);
    if (!runs->count) return hc_fail(err, HC_INVALID, "%s lists no runs", index->path);
    qsort(runs->items, (size_t)runs->count, sizeof(run), by_value);
    return HC_OK;
}

// The model's name, if the run has a snapshot to tell it.
static const char *title_of(hc_arena *arena, const run *first)
{
    char *title = HC_NEW(arena, char, NAME_MAX + 1);
    hc_saved snapshot;
    hc_error why;
    const hc_status status = hc_survey_last(first->folder, &snapshot, &why);
    snprintf(title, NAME_MAX + 1, "%s", status ? "sweep" : snapshot.model_name);
    hc_saved_free(&snapshot);
    if (status == HC_FAILED) hc_raise(arena, status, "%s", why.message);
    return title;
}

// Completes the picture that is `wanted` with what is in the folder.
static hc_status draw(hc_arena *arena, const char *folder, hc_monitor_table *index,
                      const hc_picture *wanted, const char *path, hc_error *err)
{
    HC_CATCH(arena, err);
    run_list runs = {0};
    HC_TRY(list_runs(arena, folder, index, &runs, err));
    hc_history *histories = HC_NEW(arena, hc_history, HC_PICTURE_MONITORS);
    double *values = HC_NEW(arena, double, (size_t)runs.count);
    const char **probes_paths = HC_NEW(arena, const char *, (size_t)runs.count);
    hc_picture picture = *wanted;
    for (int r = 0; r < runs.count; r++) {
        values[r] = *runs.items[r].numbers;
        hc_monitor_table_extend(index, runs.items[r].numbers, histories);
        hc_path probes;
        if (hc_folder_has(runs.items[r].folder, HC_PROBES_NAME, &probes))
            picture.probes_path = probes_paths[r] = hc_arena_format(arena, "%s", probes.text);
    }
    if (!picture.probes_path && (picture.probe || picture.range))
        return hc_fail(err, HC_INVALID, "the runs in %s have no probes to %s", folder,
                       picture.probe ? "choose from" : "colour");
    picture.title = title_of(arena, runs.items);
    picture.monitors = index->monitors;
    picture.monitor_count = index->monitor_count;
    picture.histories = histories;
    picture.scan = &(hc_scan){index->x_name, runs.count, values, probes_paths};
    return hc_picture_write(path, &picture, err);
}

hc_status hc_sweep_draw(const char *folder, const char *probe, const hc_range *range,
                        const char *path, hc_error *err)
{
    hc_path index_path;
    HC_TRY(hc_path_join(folder, HC_SWEEP_INDEX_NAME, &index_path, err));
    hc_monitor_table index;
    hc_monitor_table_open(&index, index_path.text, err);
    hc_arena arena = {.is_unlimited = true};
    const hc_status status =
        draw(&arena, folder, &index, &(hc_picture){.probe = probe, .range = range}, path, err);
    hc_arena_free(&arena);
    hc_monitor_table_close(&index);
    return status;
}
