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

enum { HC_MAX_PARTS = 3 };

typedef struct {
    const hc_pass *pass;
    hc_part parts[HC_MAX_PARTS]; ///< any sampler, any rim, and then the rest
    int part_count;
    int filled_ghosts[HC_AXES]; ///< a table is made with its ghosts
    int moves;                  ///< the storage's, when its tiles were cut

    HC_LIST(int) exchanged; ///< the inputs whose ghosts must be filled first
    HC_LIST(hc_reach) reach;
    hc_exchange *exchange;
    bool overlaps;      ///< the core is computed while they are on their way
    int untimed_passes; ///< since the stopwatch last took one

    hc_residence residence;

    void **card_totals;
    hc_total *totals; ///< on the host, for each card in turn
    double *samples;  ///< pinned: those of each picking in turn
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

/// Cuts its tiles again if what they follow has moved. Collective.
hc_status hc_program_follow_moves(hc_program *program, hc_storage *storage, hc_error *err);

/// Where the samples of a picking begin; for the one after the last, their number.
int64_t hc_picking_offset(const hc_program *program, const hc_model *model, int picking);

/// Accepts one that is zeroed or half made.
void hc_program_free(hc_program *program, const hc_setup *setup);

// tiles.c

hc_status hc_upload_tiles(hc_program *program, const hc_storage *storage, int card, hc_error *err);

// mesh_program.c

hc_status hc_upload_stretches(hc_program *program, const hc_storage *storage, int card,
                              hc_error *err);

/// Puts the geometry that it reads on the cards. Collective.
hc_status hc_need_measures(const hc_program *program, hc_storage *storage, hc_error *err);

/// Begins its arguments, and returns where they go on.
char *hc_pack_mesh_frame(const hc_program *program, const hc_storage *storage, int card,
                         int64_t first_stretch);
