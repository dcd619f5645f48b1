#include "io/monitor_table.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/reserve.h"
#include "io/reading.h"

enum { MOST_LINE_BYTES = 1 << 26 };

static bool fail(hc_monitor_table *table, hc_status status)
{
    table->status = status;
    return false;
}

static bool refuse_line(hc_monitor_table *table)
{
    return fail(table, hc_fail(table->err, HC_INVALID, "%s is damaged at line %" PRId64,
                               table->path, table->line_number));
}

static bool read_line(hc_monitor_table *table)
{
    table->line_number++;
    for (int64_t length = 0; length < MOST_LINE_BYTES; length++) {
        if (!hc_reserve(&table->line, &table->capacity, length + 1, 1))
            return fail(table, hc_fail_memory(table->err));
        const int next = getc_unlocked(table->file);
        if (next == EOF)
            return ferror(table->file) &&
                   fail(table, hc_read_failure(table->path, errno, table->err));
        table->line[length] = (char)(next == '\r' || next == '\n' ? '\0' : next);
        if (next == '\n') return true;
    }
    return refuse_line(table);
}

// The columns of a tuple follow each other, as in m.x and m.y, or m(0) and m(1).
static void add_column(hc_monitor_table *table, char *name)
{
    char *suffix = name + strcspn(name, ".(");
    const bool is_tuple = *suffix;
    *suffix = '\0';
    const int last = table->monitor_count - 1;
    if (is_tuple && last >= 0 && table->monitors[last].is_tuple &&
        strcmp(table->monitors[last].name, name) == 0)
        table->monitors[last].components++;
    else
        table->monitors[table->monitor_count++] =
            (hc_quantity){.name = name, .components = 1, .is_tuple = is_tuple};
}

static void take_heading(hc_monitor_table *table)
{
    char *rest = table->heading = strdup(table->line);
    table->monitors = calloc((size_t)table->number_count, sizeof *table->monitors);
    table->numbers = calloc((size_t)table->number_count, sizeof *table->numbers);
    if (!rest || !table->monitors || !table->numbers) {
        table->status = hc_fail_memory(table->err);
        return;
    }
    strsep(&rest, ",");
    table->x_name = strsep(&rest, ",");
    while (rest) add_column(table, strsep(&rest, ","));
}

void hc_monitor_table_open(hc_monitor_table *table, const char *path, hc_error *err)
{
    *table = (hc_monitor_table){.path = path, .err = err};
    table->status = hc_open_regular(path, &table->file, &(int64_t){0}, err);
    if (!table->status && read_line(table))
        for (const char *c = table->line; *c; c++) table->number_count += *c == ',';
    if (table->number_count)
        take_heading(table);
    else if (!table->status)
        refuse_line(table);
}

bool hc_monitor_table_next(hc_monitor_table *table)
{
    if (table->status || !read_line(table)) return false;
    char *rest = table->line;
    table->label = strsep(&rest, ",");
    for (int n = 0; n < table->number_count; n++) {
        if (!rest) return refuse_line(table);
        const char *cell = strsep(&rest, ","), *end = cell;
        table->numbers[n] = *cell ? hc_parse_number(cell, &end) : NAN;
        if (*end) return refuse_line(table);
    }
    return rest || !isfinite(table->numbers[0]) ? refuse_line(table) : true;
}

void hc_histories_extend(hc_history histories[HC_PICTURE_MONITORS], const hc_quantity *monitors,
                         int count, double x, const double *values)
{
    for (int m = 0; m < count && m < HC_PICTURE_MONITORS; m++) {
        for (int c = 0; c < monitors[m].components && c < HC_PICTURE_COMPONENTS; c++)
            hc_curve_add(&histories[m].curves[c], x, values[c]);
        values += monitors[m].components;
    }
}

void hc_monitor_table_extend(const hc_monitor_table *table, const double *numbers,
                             hc_history histories[HC_PICTURE_MONITORS])
{
    hc_histories_extend(histories, table->monitors, table->monitor_count, *numbers, numbers + 1);
}

void hc_monitor_table_close(hc_monitor_table *table)
{
    if (table->file) fclose(table->file);
    free(table->heading);
    free(table->line);
    free(table->monitors);
    free(table->numbers);
}
