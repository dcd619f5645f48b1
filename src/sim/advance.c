// Taking steps: as many to a pass as the plan allows, up to the next one that must be observed.
#include <math.h>

#include "base/clock.h"
#include "sim/private.h"

hc_status hc_sim_record(hc_sim *sim, const hc_program *program, hc_error *err)
{
    const hc_pass *pass = &program->pass;
    for (int k = 0; k < pass->monitors.count; k++) {
        sim->monitor_known[k] = pass->monitors.items[k].node != 0;
        sim->monitors[k] = sim->monitor_known[k]
                               ? hc_result(pass, program->results, pass->monitors.items[k])
                               : NAN;
        if (isnan(sim->monitors[k])) sim->monitors[k] = NAN;
    }
    for (int f = 0; f < pass->peaks.count; f++)
        if (pass->peaks.items[f].node &&
            !isfinite(hc_result(pass, program->results, pass->peaks.items[f])))
            return hc_sim_report_blow_up(sim, f, err);
    return HC_OK;
}

static int64_t steps_to_next_look(const hc_sim *sim, int64_t remaining)
{
    const hc_model *model = sim->setup.model;
    for (int k = 0; k < model->stops.count && !sim->setup.plan->watches; k++)
        remaining = hc_lesser(remaining, model->stops.items[k].period -
                                             sim->state.step % model->stops.items[k].period);
    return remaining;
}

static hc_status take_steps(hc_sim *sim, int64_t remaining, hc_error *err)
{
    hc_sim_state *state = &sim->state;
    int singly = 0; // steps left of a pass that was taken back
    while (remaining && !state->stopped) {
        const int64_t until_look = singly ? 1 : steps_to_next_look(sim, remaining);
        const int steps = (int)hc_lesser(until_look, sim->setup.plan->fuse);
        const bool observed = steps == until_look;
        hc_program *program = &sim->stepping[steps][observed];
        HC_TRY(hc_sim_prepare(sim, program, (hc_task){steps, observed}, err));

        hc_verdict verdict;
        hc_program_launch(program, &sim->storage, hc_sim_now(sim));
        HC_TRY(hc_program_judge(program, &sim->storage, hc_sim_now(sim), &verdict, err));
        if (verdict == HC_UNSURE) {
            singly = steps;
            continue;
        }
        hc_storage_commit(&sim->storage);
        singly -= singly > 0;
        remaining -= steps;
        state->step += steps;
        state->time = hc_time_at(hc_sim_now(sim), 0);
        state->stopped = verdict == HC_STOP;
        // Only here, so that a blow-up is found at the same step however the steps were grouped.
        if (!remaining || state->stopped) HC_TRY(hc_sim_record(sim, program, err));
    }
    return HC_OK;
}

hc_status hc_sim_advance(hc_sim *sim, int64_t steps, hc_error *err)
{
    if (steps < 0 || steps > INT64_MAX / 2)
        return hc_fail(err, HC_INVALID, "cannot take %lld steps", (long long)steps);
    if (steps && !sim->contents.has_step)
        return hc_fail(err, HC_INVALID, "%s has no step to take", sim->info.name);

    const fenv_t callers = hc_enter_default_arithmetic();
    const double began = hc_clock() - sim->state.compile_seconds;
    const hc_status status = take_steps(sim, steps, err);
    sim->state.seconds += hc_clock() - sim->state.compile_seconds - began;
    fesetenv(&callers);
    return status;
}
