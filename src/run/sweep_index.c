#include "run/sweep_index.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/archive.h"
#include "io/monitor_table.h"
#include "io/monitors.h"

static int count_columns(const hc_sim_info *info)
{
    int columns = 0;
    for (int m = 0; m < info->monitor_count; m++) columns += info->monitors[m].components;
    return columns;
}

// A column of the sweep's own gives up its name to a monitor's.
static const char *prefix_for(const char *column, const hc_sim_info *info)
{
    for (int m = 0; m < info->monitor_count; m++)
        if (!strcmp(info->monitors[m].name, column)) return "sweep.";
    return "";
}

static int compare_values(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static hc_status reopen(hc_sweep_index *index, hc_monitor_table *table, const hc_path *path,
                        hc_error *err)
{
    HC_CATCH(&index->arena, err);
    index->columns = table->number_count - 1;
    int64_t length = ftello(table->file);
    for (; hc_monitor_table_next(table); length = ftello(table->file))
        HC_PUSH(&index->arena, index->earlier, *table->numbers);
    if (table->status == HC_FAILED) return HC_FAILED;
    if (index->earlier.count)
        qsort(index->earlier.items, (size_t)index->earlier.count, sizeof(double), compare_values);
    return hc_journal_reopen(&index->journal, path, length, err);
}

hc_status hc_sweep_index_open(hc_sweep_index *index, const char *folder, const char *name,
                              const hc_sim_info *info, hc_error *err)
{
    hc_path path;
    HC_TRY(hc_path_join(folder, HC_SWEEP_INDEX_NAME, &path, err));
    hc_monitor_table table;
    hc_monitor_table_open(&table, path.text, err);
    const bool lacks_heading = table.status == HC_INVALID;
    const hc_status status = table.status ? table.status : reopen(index, &table, &path, err);
    hc_monitor_table_close(&table);
    if (!lacks_heading) return status;

    unlink(path.text); // a kill may have left it empty
    HC_TRY(hc_journal_create(&index->journal, folder, HC_SWEEP_INDEX_NAME, "", err));
    index->columns = count_columns(info);
    hc_text heading = {0};
    hc_text_add(&heading, "%sfolder,%s%s",
                strcmp(name, "folder") ? prefix_for("folder", info) : "sweep.",
                prefix_for(name, info), name);
    hc_monitors_add_names(&heading, info->monitors, info->monitor_count);
    hc_text_add(&heading, "\n");
    return hc_journal_add(&index->journal, &heading, err);
}

// A value may change the number of monitors, and its row then has none.
hc_status hc_sweep_index_add(hc_sweep_index *index, const char *member, double value,
                             const hc_sim *sim, hc_error *err)
{
    if (index->earlier.count && bsearch(&value, index->earlier.items, (size_t)index->earlier.count,
                                        sizeof value, compare_values))
        return HC_OK;
    const hc_sim_state *state = hc_sim_get_state(sim);
    const bool fits = count_columns(hc_sim_get_info(sim)) == index->columns;
    hc_text row = {0};
    hc_text_add(&row, "%s,%s", member, hc_format_number(value).text);
    for (int k = 0; k < index->columns; k++)
        hc_text_add(&row, ",%s",
                    fits && state->monitor_known[k] ? hc_format_number(state->monitors[k]).text
                                                    : "");
    hc_text_add(&row, "\n");
    return hc_journal_add(&index->journal, &row, err);
}

hc_status hc_sweep_index_close(hc_sweep_index *index, hc_error *err)
{
    hc_arena_free(&index->arena);
    return hc_journal_close(&index->journal, err);
}
