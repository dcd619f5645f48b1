// A simulation's insides, shared by the files of this folder.
#pragma once

#include <fenv.h>

#include "sim/contents.h"
#include "sim/program.h"

struct hc_sim {
    hc_setup setup;
    hc_storage storage;
    hc_sim_info info;
    hc_sim_contents contents;
    hc_sim_state state;
    double *monitors;
    bool *monitor_known;
    hc_program stepping[HC_MAX_FUSE + 1][2]; ///< by steps, and whether observed; made on first use
    hc_program *outputs;
};

/// The host's share of the arithmetic must not depend on the caller's rounding or flushing.
static inline fenv_t hc_enter_default_arithmetic(void)
{
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    return callers;
}

static inline hc_moment hc_sim_now(const hc_sim *sim)
{
    return (hc_moment){sim->state.step, sim->setup.model->dt};
}

/// Plans and loads `program`, unless that has been done. Collective.
hc_status hc_sim_prepare(hc_sim *sim, hc_program *program, hc_task task, hc_error *err);

/// Fills the tables, gives the fields their initial values, and observes them. Collective.
hc_status hc_sim_start(hc_sim *sim, hc_error *err);

/// Takes the monitors from an observed program that has been judged, and checks the fields.
hc_status hc_sim_record(hc_sim *sim, const hc_program *program, hc_error *err);

/// Fails, naming the first cell of `field` that is not finite. Collective.
hc_status hc_sim_report_blow_up(hc_sim *sim, int field, hc_error *err);
