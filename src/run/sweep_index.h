// sweep.csv, which gains a row for each value whose run ends well. Only rank 0 makes these calls.
#pragma once

#include "base/arena.h"
#include "halocline/sim.h"
#include "io/disk.h"

/// Starts zeroed.
typedef struct {
    hc_journal journal;
    int columns; ///< of monitors
    hc_arena arena;
    HC_LIST(double) earlier; ///< the values that had rows when it was opened, rising
} hc_sweep_index;

/// Goes on after the whole rows of the index in `folder`, or begins one with the parameter `name`
/// and the monitors of `info`.
hc_status hc_sweep_index_open(hc_sweep_index *index, const char *folder, const char *name,
                              const hc_sim_info *info, hc_error *err);

/// Adds the last monitors of the run in the subfolder `member`, unless `value` has a row.
hc_status hc_sweep_index_add(hc_sweep_index *index, const char *member, double value,
                             const hc_sim *sim, hc_error *err);

/// Accepts one that is not open.
hc_status hc_sweep_index_close(hc_sweep_index *index, hc_error *err);
