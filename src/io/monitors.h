// monitors.csv: a row for each report, written as it comes. Not collective.
#pragma once

#include "halocline/sim.h"
#include "io/disk.h"

#define HC_MONITORS_NAME "monitors.csv"

/// Fails if a monitor has the name of another column.
hc_status hc_monitors_check_names(const hc_quantity *monitors, int count, hc_error *err);

/// Creates the file in `folder`, with its heading. The caller closes `table`, even on failure.
hc_status hc_monitors_create(hc_journal *table, const char *folder, const hc_quantity *monitors,
                             int count, hc_error *err);

/// A monitor that is not known leaves its cells empty.
hc_status hc_monitors_add(hc_journal *table, const hc_quantity *monitors, int count,
                          const hc_sim_state *state, hc_error *err);

/// What an earlier run's table has to offer.
typedef struct {
    int64_t last_step; ///< later rows are passed over
    /// Is given each row's time and monitors, with NaN for an empty cell.
    void (*take)(double time, const double *values, void *user);
    void *user;
    int64_t length; ///< becomes that of the heading and those rows; 0 if the heading is another
    int64_t step;   ///< becomes that of the last of them, or -1
} hc_monitor_rows;

/// Reads up to the first row that is not whole. A missing file counts as an empty one.
hc_status hc_monitors_read(const char *path, const hc_quantity *monitors, int count,
                           hc_monitor_rows *rows, hc_error *err);
