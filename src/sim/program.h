// A pass made ready to run: its kernels, their tiles on this rank's blocks, and its exchange.
#pragma once

#include "plan/tiling.h"
#include "plan/verdict.h"
#include "sim/storage.h"

/// One variant of the pass.
typedef struct {
    hc_variant variant;
    hc_boxes *boxes;     ///< for each block
    hc_tile *tiles;      ///< on the device, block after block
    int64_t *first_tile; ///< of each block, then their number
    double *uniforms;    ///< for each member of the schedule's cone
    char *args;
    hc_launch launch;
} hc_part;

typedef struct {
    const hc_pass *pass;
    hc_part parts[2];
    int part_count;

    HC_LIST(int) exchanged; ///< the inputs whose ghosts must be filled first
    HC_LIST(hc_reach) reach;
    hc_exchange *exchange;
    hc_total *device_totals, *totals;
} hc_program;

/// Chooses the variants of a zeroed `program`, for a pass of the task's. Collective.
hc_status hc_program_plan(hc_program *program, hc_setup *setup, const hc_pass *pass, hc_task task,
                          hc_error *err);

/// Gives the device all that a planned program needs besides its kernels. Collective.
hc_status hc_program_load(hc_program *program, hc_storage *storage, hc_error *err);

/// Accepts one that is zeroed or half made.
void hc_program_free(hc_program *program, hc_device *device);

/// Queues the exchange and the pass on all of this rank's blocks. Collective.
void hc_program_launch(hc_program *program, hc_storage *storage, hc_moment now);

/// Waits for the pass, and leaves all ranks' terms in `program->totals`. Collective.
hc_status hc_program_collect(hc_program *program, const hc_storage *storage, hc_error *err);
