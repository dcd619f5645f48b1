// What the layers above need of a simulation besides its public face.
#pragma once

#include "comm/comm.h"
#include "halocline/sim.h"
#include "io/piece.h"

typedef struct {
    const char *name;
    double number;
    const char *text; ///< NULL for a number
} hc_named_value;

typedef struct {
    const char *model_text;
    const hc_named_value *params;
    int param_count;
    bool has_step, has_stop;
    hc_piece piece; ///< this rank's cells
} hc_sim_contents;

const hc_sim_contents *hc_sim_get_contents(const hc_sim *sim);
hc_comm *hc_sim_get_comm(hc_sim *sim);

/// This rank's piece of array `index` in hc_sim_info, on the host, with one canonical NaN.
/// Collective. The simulation owns `*values`, which lasts until the next call.
hc_status hc_sim_fetch(hc_sim *sim, int index, const void **values, hc_error *err);
