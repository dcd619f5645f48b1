// All that is decided about a simulation before anything large is allocated.
#pragma once

#include "device/device.h"
#include "domain/partition.h"
#include "plan/plan.h"

typedef struct {
    hc_arena arena;
    hc_comm *comm;
    hc_device *device; ///< NULL if the plan is for a GPU that is not here
    hc_model *model;
    hc_partition partition;
    hc_plan *plan;
    hc_box *boxes; ///< of this rank's blocks
    int block_count;
    const hc_load **loads; ///< for each field, or NULL; they point into the options
} hc_setup;

/// Fills a zeroed `setup`. With `imagine_gpu`, a missing GPU is no error. Collective.
hc_status hc_setup_init(hc_setup *setup, const hc_options *options, bool imagine_gpu,
                        hc_error *err);

/// Accepts a half-made one. Collective.
void hc_setup_free(hc_setup *setup);
