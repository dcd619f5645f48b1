// A simulation's insides, shared by the files of this folder.
#pragma once

#include "base/arithmetic_mode.h"
#include "base/clock.h"
#include "halocline/probes.h"
#include "sim/contents.h"
#include "sim/job.h"
#include "sim/past.h"

/// Step counts stay exact as doubles.
#define HC_MAX_STEPS INT64_C(9000000000000000)

/// A table or a line, and the uniform values that it was last made from.
typedef struct {
    hc_cone cone;
    double *made_from, *values;
    bool made;
    hc_job job;
} hc_table;

typedef struct {
    hc_edge value;
    hc_job job;
} hc_question;

typedef struct {
    hc_pulse_listener *listener;
    void *user;
    int64_t passes, period; ///< since the last pause, and from one to the next
    double since;
} hc_pulse;

struct hc_sim {
    hc_setup *setup;
    hc_storage storage;
    hc_registers *registers;
    hc_moment now;
    hc_past past;
    hc_pulse pulse;

    hc_sim_info info;
    hc_sim_contents contents;
    hc_sim_state state;
    hc_named_value *params, *scalars; ///< what `info` shows
    hc_placement *placements;         ///< likewise
    double *monitors;
    bool *monitor_known;

    // Jobs are made on first use.
    hc_job stepping[HC_MAX_FUSE + 1][2]; ///< by steps, and whether observed
    hc_job start, first_look, look, check, tidy;
    hc_job *outputs;
    HC_LIST(hc_question) questions;
    hc_table *tables; ///< then the lines

    hc_probe_listener *listener;
    void *listeners_data;

    /// Since the last refresh. The constants are fields that no step changes, tables and lines.
    bool uniforms_changed, constants_changed;
    bool is_unobserved; ///< a set or a store has come after the monitors were taken
    bool is_untidy;     ///< steps have left confined fields without values away from their zones
    hc_error broken;    ///< why the fields have no values, if they have none
};

/// A simulation whose fields have no values yet. `*built` is to be destroyed even after a failure.
hc_status hc_sim_build(const hc_options *options, hc_sim **built, hc_error *err);

/// Fails if the model has a name that one of a run's files needs for itself. Not collective.
hc_status hc_check_result_names(const hc_model *model, hc_error *err);

/// A clock that stands still while jobs are being prepared.
static inline double hc_sim_clock(const hc_sim *sim)
{
    return hc_clock() - sim->state.compile_seconds - sim->state.mesh_seconds;
}

/// Prepares and runs it. `taken_back` may be NULL unless the task is steps. Collective.
hc_status hc_sim_do(hc_sim *sim, hc_job *job, hc_task task, bool *taken_back, hc_error *err);

/// Gives confined fields their values everywhere, if steps have been taken. Collective.
hc_status hc_sim_tidy(hc_sim *sim, hc_error *err);

/// Notes that the failure in `err` has left the fields without values, and adds any likely cause.
hc_status hc_sim_break(hc_sim *sim, hc_error *err);

/// These give the fields their initial values, and then observe them. Collective.
hc_status hc_sim_run_top_level(hc_sim *sim, hc_error *err);
hc_status hc_sim_take_first_look(hc_sim *sim, hc_error *err);

/// Has it go on with the model as `options` make it, or leaves it as it is. `name` is that of a
/// setting that has changed, for messages. Collective.
hc_status hc_sim_compile_again(hc_sim *sim, hc_options options, const char *name, hc_error *err);

/// Brings points and zones up to date with the parameters. Collective.
hc_status hc_sim_place_points(hc_sim *sim, hc_error *err);

/// The same for gathers. Those that only the start reads are made `for_start`, and else let go.
hc_status hc_sim_gather_data(hc_sim *sim, bool for_start, hc_error *err);

/// Gives the listener the probes' rows so far. Collective.
hc_status hc_sim_hand_over_records(hc_sim *sim, hc_error *err);

/// Brings tables and lines up to date. Collective.
hc_status hc_sim_refresh_tables(hc_sim *sim, hc_error *err);

/// The same, and the ghosts of constant fields and the terms too, if anything has changed.
/// Collective.
hc_status hc_sim_refresh(hc_sim *sim, hc_error *err);

/// Brings `info` and `state` up to date with the clock, the parameters and the registers.
void hc_sim_publish(hc_sim *sim);

/// Counts time from here on by the `dt` in its register. Fails unless that is positive.
hc_status hc_sim_adopt_dt(hc_sim *sim, hc_error *err);

/// The first step that reaches `time` if `dt` stays as it is, or one beyond HC_MAX_STEPS.
int64_t hc_sim_step_reaching(const hc_sim *sim, double time);

/// Takes the monitors from the registers that an observation has filled, and checks the fields.
hc_status hc_sim_record(hc_sim *sim, hc_error *err);

/// hc_sim_visit() for any run of the outputs' components.
hc_status hc_sim_visit_group(hc_sim *sim, const hc_group *group, hc_visitor *visitor, void *user,
                             hc_error *err);

/// Whether the registers that an observation has filled say that the run is to stop.
bool hc_sim_stop_holds(const hc_sim *sim);

/// Comes before each pass, and may leave fewer steps `remaining`. Collective.
hc_status hc_sim_beat(hc_sim *sim, int64_t *remaining, hc_error *err);

/// Fails, naming the first cell of `field` that is not finite. Collective.
hc_status hc_sim_report_blow_up(hc_sim *sim, int field, hc_error *err);
