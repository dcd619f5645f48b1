// Taking steps: as many to a pass as the plan allows, up to the next one that must be observed.
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "sim/private.h"

hc_status hc_sim_record(hc_sim *sim, hc_error *err)
{
    const hc_plan *plan = sim->setup->plan;
    const hc_model *model = plan->model;
    const double *registers = sim->registers->values;
    sim->is_unobserved = false;
    for (int k = 0; k < model->monitors.count; k++) {
        const double value = registers[plan->registers.monitors + k];
        sim->monitor_known[k] =
            sim->now.step ||
            !(hc_node_of(plan->graph, model->monitors.items[k])->traits & HC_STEP_MONITOR);
        sim->monitors[k] = sim->monitor_known[k] && !isnan(value) ? value : NAN;
    }
    for (int f = 0; f < model->fields.count; f++)
        if (!isfinite(registers[plan->registers.peaks + f]))
            return hc_sim_report_blow_up(sim, f, err);
    for (int k = 0; k < model->scalars.count; k++)
        if (!model->scalars.items[k].is_monitor && !isfinite(registers[k]))
            return hc_fail(err, HC_FAILED, "scalar '%s' is %s after step %" PRId64,
                           model->scalars.items[k].name, isnan(registers[k]) ? "NaN" : "infinite",
                           sim->now.step);
    return HC_OK;
}

hc_status hc_sim_adopt_dt(hc_sim *sim, hc_error *err)
{
    const double dt = sim->registers->values[HC_DT];
    if (!(dt > 0 && isfinite(dt)))
        return hc_fail(err, HC_FAILED,
                       "'dt' must be positive and finite, but it has become %s at t = %s",
                       hc_format_number(dt).text, hc_format_number(hc_time_at(sim->now, 0)).text);
    if (dt != sim->now.dt)
        sim->now = (hc_moment){sim->now.step, sim->now.step, hc_time_at(sim->now, 0), dt,
                               sim->now.registers};
    return HC_OK;
}

static bool reaches(const hc_sim *sim, int64_t ahead, double time)
{
    return hc_time_at(sim->now, ahead) >= time - 1e-9 * sim->now.dt;
}

bool hc_sim_has_reached(const hc_sim *sim, double time)
{
    const fenv_t callers = hc_enter_default_arithmetic();
    const volatile bool reached = reaches(sim, 0, time);
    fesetenv(&callers);
    return reached;
}

int64_t hc_sim_step_reaching(const hc_sim *sim, double time)
{
    // Bisection, because far from t = 0 rounding can make many steps share one time.
    int64_t before = sim->now.since_step - 1, after = HC_MAX_STEPS + 1;
    while (after - before > 1) {
        const int64_t middle = before + (after - before) / 2;
        *(reaches(sim, middle - sim->now.step, time) ? &after : &before) = middle;
    }
    return after;
}

static int64_t steps_to_next_stop(const hc_sim *sim, int64_t remaining)
{
    const hc_model *model = sim->setup->model;
    for (int k = 0; k < model->stops.count && !sim->setup->plan->watches; k++)
        remaining = hc_lesser(remaining, model->stops.items[k].period -
                                             sim->now.step % model->stops.items[k].period);
    return remaining;
}

bool hc_sim_stop_holds(const hc_sim *sim)
{
    const hc_plan *plan = sim->setup->plan;
    for (int k = 0; k < plan->model->stops.count; k++)
        if (sim->now.step % plan->model->stops.items[k].period == 0 &&
            sim->registers->values[plan->registers.stops + k] != 0)
            return true;
    return false;
}

// A GPU would stand idle while the host interpolates the probes. So shortly before their rows are
// due, the host waits for those so far, and works on them during the next pass.
static hc_status take_pass(hc_sim *sim, hc_task task, int64_t remaining, bool *taken_back,
                           hc_error *err)
{
    hc_storage *storage = &sim->storage;
    hc_recorder *recorder = &storage->recorder;
    if (recorder->rows + task.steps > recorder->capacity)
        HC_TRY(hc_sim_hand_over_records(sim, err));
    const int64_t until_due = hc_lesser(remaining, recorder->capacity - recorder->rows);
    const bool works_ahead = sim->setup->plan->target.gpu && recorder->rows &&
                             !recorder->worked_out && !task.observed &&
                             until_due <= 2 * (int64_t)task.steps;
    if (works_ahead) HC_TRY(hc_storage_settle(storage, err));
    HC_TRY(hc_sim_do(sim, &sim->stepping[task.steps][task.observed], task, taken_back, err));
    if (works_ahead) hc_recorder_work_out(recorder, sim->setup, &storage->lookups, recorder->rows);
    return HC_OK;
}

static hc_status take_steps(hc_sim *sim, int64_t remaining, double until, hc_error *err)
{
    const hc_plan *plan = sim->setup->plan;
    if (!plan->dt_varies)
        remaining = hc_lesser(remaining, hc_sim_step_reaching(sim, until) - sim->now.step);
    const bool any_may_be_last = plan->dt_varies && isfinite(until);
    int singly = 0; // steps left of a pass that was taken back
    while (remaining > 0 && !sim->state.stopped && !reaches(sim, 0, until)) {
        HC_TRY(hc_sim_beat(sim, &remaining, err));
        const int64_t until_look = singly ? 1 : steps_to_next_stop(sim, remaining);
        const int steps = (int)hc_lesser(until_look, plan->fuse);
        const bool observed = steps == until_look || any_may_be_last;
        bool taken_back;
        HC_TRY(
            take_pass(sim, (hc_task){HC_TASK_STEPS, steps, observed}, remaining, &taken_back, err));
        singly = taken_back ? steps : singly - (singly > 0);
        if (taken_back) continue;

        hc_recorder_count(&sim->storage.recorder, sim->now, steps);
        if (hc_sim_adopt_dt(sim, err)) return hc_sim_break(sim, err);
        sim->now.step += steps;
        remaining = reaches(sim, 0, until) ? 0 : remaining - steps;
        if (steps < until_look && remaining) continue;
        if (!plan->whole_steps)
            HC_TRY(hc_sim_do(sim, &sim->look, (hc_task){HC_TASK_LOOK}, NULL, err));
        sim->state.stopped = hc_sim_stop_holds(sim);
        if (remaining && !sim->state.stopped) continue;
        HC_TRY(hc_sim_hand_over_records(sim, err));
        // Only here, so that a blow-up is found at the same step however the steps were grouped.
        HC_TRY(hc_sim_record(sim, err));
    }
    return hc_storage_settle(&sim->storage, err);
}

static void count_time(hc_sim *sim, double seconds)
{
    const hc_breakdown more =
        hc_stopwatch_read(&sim->storage.stopwatch, sim->setup->device, seconds);
    hc_breakdown *sum = &sim->state.breakdown;
    sim->state.seconds += seconds;
    sum->computing += more.computing;
    sum->exchanging += more.exchanging;
    sum->waiting += more.waiting;
    sum->hidden += more.hidden;
}

hc_status hc_sim_advance_until(hc_sim *sim, int64_t steps, double time, hc_error *err)
{
    if (steps < 0) return hc_fail(err, HC_INVALID, "cannot take %" PRId64 " steps", steps);
    if (isnan(time)) return hc_fail(err, HC_INVALID, "cannot advance until a time that is NaN");
    if (steps && !sim->contents.has_step)
        return hc_fail(err, HC_INVALID, "%s has no step to take", sim->info.name);

    const fenv_t callers = hc_enter_default_arithmetic();
    const double began = hc_sim_clock(sim);
    count_time(sim, 0); // what was timed since the last steps was no part of them
    hc_status status = hc_sim_refresh(sim, err);
    if (!status) status = take_steps(sim, steps, time, err);
    count_time(sim, hc_sim_clock(sim) - began);
    hc_sim_publish(sim);
    return hc_leave_arithmetic(&callers, status);
}

hc_status hc_sim_advance(hc_sim *sim, int64_t steps, hc_error *err)
{
    return hc_sim_advance_until(sim, steps, INFINITY, err);
}
