// Names are identifiers, so no cell needs quotes.
#include "io/monitors.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/component.h"

hc_status hc_monitors_check_names(const hc_quantity *monitors, int count, hc_error *err)
{
    for (int m = 0; m < count; m++)
        if (!strcmp(monitors[m].name, "step") || !strcmp(monitors[m].name, "time"))
            return hc_fail(err, HC_INVALID,
                           HC_MONITORS_NAME " has its own column '%s'; rename that monitor",
                           monitors[m].name);
    return HC_OK;
}

static hc_text heading_of(const hc_quantity *monitors, int count)
{
    hc_text heading = {0};
    hc_text_add(&heading, "step,time");
    for (int m = 0; m < count; m++)
        for (int c = 0; c < monitors[m].components; c++)
            hc_text_add(&heading, ",%s%s", monitors[m].name,
                        hc_component_suffix(&monitors[m], c).text);
    hc_text_add(&heading, "\n");
    return heading;
}

hc_status hc_monitors_create(hc_journal *table, const char *folder, const hc_quantity *monitors,
                             int count, hc_error *err)
{
    HC_TRY(hc_journal_create(table, folder, HC_MONITORS_NAME, "", err));
    hc_text heading = heading_of(monitors, count);
    return hc_journal_add(table, &heading, err);
}

hc_status hc_monitors_add(hc_journal *table, const hc_quantity *monitors, int count,
                          const hc_sim_state *state, hc_error *err)
{
    hc_text row = {0};
    hc_text_add(&row, "%" PRId64 ",%s", state->step, hc_format_number(state->time).text);
    for (int m = 0, k = 0; m < count; m++)
        for (int c = 0; c < monitors[m].components; c++, k++)
            hc_text_add(&row, ",%s",
                        state->monitor_known[k] ? hc_format_number(state->monitors[k]).text : "");
    hc_text_add(&row, "\n");
    return hc_journal_add(table, &row, err);
}

static bool parse_row(const char *line, double *cells, int count)
{
    for (int c = 0; c < count; c++, line++) {
        cells[c] = *line == ',' || *line == '\n' ? NAN : hc_parse_number(line, &line);
        if (*line != (c + 1 < count ? ',' : '\n')) return false;
    }
    return true;
}

static void read_rows(FILE *file, const char *heading, double *cells, int columns,
                      hc_monitor_rows *rows)
{
    char *line = NULL;
    size_t room = 0;
    if (getline(&line, &room, file) > 0 && !strcmp(line, heading)) {
        rows->length = ftello(file);
        while (getline(&line, &room, file) > 0 && parse_row(line, cells, columns) &&
               cells[0] > (double)rows->step && cells[0] <= (double)rows->last_step) {
            rows->take(cells[1], cells + 2, rows->user);
            rows->length = ftello(file);
            rows->step = (int64_t)cells[0];
        }
    }
    free(line);
}

hc_status hc_monitors_read(const char *path, const hc_quantity *monitors, int count,
                           hc_monitor_rows *rows, hc_error *err)
{
    rows->length = 0;
    rows->step = -1;
    FILE *file = fopen(path, "re");
    if (!file && errno == ENOENT) return HC_OK;
    if (!file) return hc_fail(err, HC_FAILED, "cannot read %s: %s", path, strerror(errno));

    int columns = 2;
    for (int m = 0; m < count; m++) columns += monitors[m].components;
    hc_text heading = heading_of(monitors, count);
    double *cells = malloc(columns * sizeof *cells);
    hc_status status = cells && !heading.failed ? HC_OK : hc_fail_memory(err);
    if (!status) read_rows(file, heading.bytes, cells, columns, rows);
    if (ferror(file)) status = hc_fail(err, HC_FAILED, "cannot read %s: %s", path, strerror(errno));
    free(cells);
    free(heading.bytes);
    fclose(file);
    return status;
}
