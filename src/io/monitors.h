// monitors.csv: a row for each report, written as it comes. Not collective.
#pragma once

#include "io/disk.h"

#define HC_MONITORS_NAME "monitors.csv"

/// Fails if a monitor has the name of another column.
hc_status hc_monitors_check_names(const char *const *names, int count, hc_error *err);

/// Creates the file in `folder`, with its heading. The caller closes `table`, even on failure.
hc_status hc_monitors_create(hc_journal *table, const char *folder, const char *const *names,
                             int count, hc_error *err);

/// A value that is not `known` leaves its cell empty.
hc_status hc_monitors_add(hc_journal *table, int64_t step, double time, const double *values,
                          const bool *known, int count, hc_error *err);
