// A pass made ready to run: its kernels, and their tiles on this rank's blocks.
#pragma once

#include "plan/tiling.h"
#include "plan/verdict.h"
#include "sim/storage.h"

/// One variant of the pass.
typedef struct {
    hc_variant variant;
    hc_boxes *boxes; ///< for each block
    hc_kernel *kernel;
    hc_tile *tiles;      ///< on the device, block after block
    int64_t *first_tile; ///< of each block, then their number
    double *uniforms;    ///< for each member of the schedule's cone
    char *args;
    hc_launch launch;
} hc_part;

typedef struct {
    hc_pass pass;
    hc_part parts[2];
    int part_count;
    hc_total *device_totals, *totals;
    hc_results results;
} hc_program;

/// What a program is to do.
typedef struct {
    int steps;
    bool observed;
    hc_edge value; ///< if it has a node, the program instead stores this in `array`
    int array;
    bool with_ghosts; ///< on ghost cells too, which only an expression of coordinates can be
} hc_task;

/// Chooses the variants of a zeroed `program`. Collective.
hc_status hc_program_plan(hc_program *program, hc_setup *setup, hc_task task, hc_error *err);

/// Compiles a planned program and gives the device its tiles. Collective.
hc_status hc_program_load(hc_program *program, hc_setup *setup, hc_error *err);

/// Accepts one that is zeroed or half made.
void hc_program_free(hc_program *program, hc_device *device);

/// Queues the pass on all of this rank's blocks.
void hc_program_launch(hc_program *program, const hc_storage *storage, hc_moment start);

/// Waits for the pass, and fills in `program->results`. Collective.
hc_status hc_program_judge(hc_program *program, const hc_storage *storage, hc_moment start,
                           hc_verdict *verdict, hc_error *err);
