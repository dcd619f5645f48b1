// A pass made ready to run: its kernels, their tiles on this rank's blocks, and its exchange.
#pragma once

#include "plan/tiling.h"
#include "plan/verdict.h"
#include "sim/storage.h"

/// A variant's tiles on one card. Those of the core come first.
typedef struct {
    void *tiles; ///< on the card: hc_tile, or a mesh's hc_stretch
    int64_t count;
    int64_t core; ///< those that the main queue takes; the edge queue has the rest
} hc_tiling;

/// One variant of the pass.
typedef struct {
    hc_variant variant;
    hc_boxes *boxes;    ///< for each block
    hc_tiling *tilings; ///< for each card
    double *uniforms;   ///< for each member of the schedule's cone
    char *args;
    hc_launch launch;
} hc_part;

/// Where a kernel finds its uniform values while the device runs a loop by itself.
typedef struct {
    void *const *values; ///< on each card; NULL at other times
    int first_uniform, halted;
} hc_residence;

typedef struct {
    const hc_pass *pass;
    hc_part parts[2];
    int part_count;

    HC_LIST(int) exchanged; ///< the inputs whose ghosts must be filled first
    HC_LIST(hc_reach) reach;
    hc_exchange *exchange;
    bool overlaps;      ///< the core is computed while they are on their way
    int untimed_passes; ///< since the stopwatch last took one

    hc_residence residence;

    void **card_totals;
    hc_total *totals; ///< on the host, for each card in turn
} hc_program;

static inline size_t hc_total_bytes(const hc_pass *pass)
{
    return hc_pass_totals(pass) * sizeof(hc_total);
}

/// Chooses the variants of a zeroed `program`, for a pass of the task's. Collective.
hc_status hc_program_plan(hc_program *program, hc_setup *setup, const hc_pass *pass, hc_task task,
                          hc_error *err);

/// Gives the device all that a planned program needs besides its kernels. Collective.
hc_status hc_program_load(hc_program *program, hc_storage *storage, hc_error *err);

/// Accepts one that is zeroed or half made.
void hc_program_free(hc_program *program, const hc_setup *setup);

// mesh_program.c

hc_status hc_upload_stretches(const hc_program *program, hc_part *part, const hc_setup *setup,
                              int card, hc_error *err);

/// Puts the geometry that it reads on the cards. Collective.
hc_status hc_need_measures(const hc_program *program, hc_storage *storage, hc_error *err);

/// Begins its arguments, and returns where they go on.
char *hc_pack_mesh_frame(const hc_program *program, const hc_storage *storage, int card,
                         int64_t first_stretch);
