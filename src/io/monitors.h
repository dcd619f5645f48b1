// monitors.csv: a row for each report, written as it comes. Not collective.
#pragma once

#include "halocline/sim.h"
#include "io/disk.h"

#define HC_MONITORS_NAME "monitors.csv"

/// Fails if a monitor has the name of another column.
hc_status hc_monitors_check_name(const char *name, hc_error *err);

/// Creates the file in `folder`, with its heading. The caller closes `table`, even on failure.
hc_status hc_monitors_create(hc_journal *table, const char *folder, const hc_quantity *monitors,
                             int count, hc_error *err);

/// A monitor that is not known leaves its cells empty.
hc_status hc_monitors_add(hc_journal *table, const hc_quantity *monitors, int count,
                          const hc_sim_state *state, hc_error *err);

/// Adds a comma and a name for each column.
void hc_monitors_add_names(hc_text *heading, const hc_quantity *monitors, int count);
