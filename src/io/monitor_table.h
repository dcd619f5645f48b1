// Reading monitors.csv or sweep.csv back, a row at a time. In both, the first column labels the
// row, the second is what the monitors are drawn against, and the rest are the monitors.
#pragma once

#include <stdio.h>

#include "io/picture.h"

typedef struct {
    const char *x_name;
    hc_quantity *monitors;
    int monitor_count;

    // The current row.
    const char *label;
    double *numbers; ///< x, then each component of each monitor; NaN for an empty cell
    int number_count;

    const char *path;
    FILE *file;
    char *heading, *line;
    int64_t capacity, line_number;
    hc_status status;
    hc_error *err;
} hc_monitor_table;

/// Reads the heading. A `status` of HC_FAILED, now or later, says nothing about the file.
/// `path` must outlive the table, which the caller closes even after a failure.
void hc_monitor_table_open(hc_monitor_table *table, const char *path, hc_error *err);

/// False at the end, and after a failure. A last line without its end is still being written.
bool hc_monitor_table_next(hc_monitor_table *table);

/// Adds each component's value at `x` to the histories of the monitors that are drawn.
void hc_histories_extend(hc_history histories[HC_PICTURE_MONITORS], const hc_quantity *monitors,
                         int count, double x, const double *values);

/// The same for a row's numbers.
void hc_monitor_table_extend(const hc_monitor_table *table, const double *numbers,
                             hc_history histories[HC_PICTURE_MONITORS]);

void hc_monitor_table_close(hc_monitor_table *table);
