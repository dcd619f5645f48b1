#include "run/schedule.h"

#include <math.h>

static hc_status check_options(const hc_run_options *options, hc_error *err)
{
    if (options->every < 0) return hc_fail(err, HC_INVALID, "--every must be positive");
    if (!(options->every_time >= 0 && isfinite(options->every_time)))
        return hc_fail(err, HC_INVALID, "--every-time must be positive and finite");
    const char *writes = options->output           ? "--output"
                         : options->every          ? "--every"
                         : options->every_time > 0 ? "--every-time"
                         : options->overwrite      ? "--overwrite"
                                                   : NULL;
    if (options->no_output && writes)
        return hc_fail(err, HC_INVALID, "--no-output cannot go with %s", writes);
    return HC_OK;
}

static void keep_intervals(hc_schedule *schedule, const hc_values *earlier)
{
    const double every = hc_values_number(earlier, "every");
    const double every_time = hc_values_number(earlier, "every_time");
    if (every > 0 && every < (double)INT64_MAX) schedule->every = (int64_t)every;
    if (every_time > 0 && isfinite(every_time)) schedule->every_time = every_time;
}

hc_status hc_schedule_make(const hc_sim *sim, const hc_run_options *options,
                           const hc_resumption *resumption, hc_schedule *schedule, hc_error *err)
{
    const hc_sim_info *info = hc_sim_get_info(sim);
    const hc_sim_contents *contents = hc_sim_get_contents(sim);
    HC_TRY(check_options(options, err));
    *schedule = (hc_schedule){sim, 0, options->every, options->every_time};
    if (resumption && !options->no_output && !options->every && options->every_time == 0)
        keep_intervals(schedule, &resumption->checkpoint.options);
    if (contents->has_step) schedule->last_step = info->steps < 0 ? INT64_MAX : info->steps;
    if (options->most_steps > 0)
        schedule->last_step = hc_lesser(schedule->last_step, options->most_steps);
    if (schedule->last_step == INT64_MAX && info->until < 0 && !contents->has_stop)
        return hc_fail(err, HC_INVALID,
                       "nothing would end this run; give --steps or --until, or put `param steps` "
                       "or `stop when` in the model");
    return HC_OK;
}

bool hc_schedule_has_ended(const hc_schedule *schedule)
{
    const hc_sim_state *state = hc_sim_get_state(schedule->sim);
    const double until = hc_sim_get_info(schedule->sim)->until;
    return state->stopped || state->step >= schedule->last_step ||
           (until >= 0 && hc_sim_has_reached(schedule->sim, until));
}

// A stop may end the run before its last step, and so may a step length that grows.
int64_t hc_schedule_sure_step(const hc_schedule *schedule)
{
    const hc_sim_state *state = hc_sim_get_state(schedule->sim);
    const double until = hc_sim_get_info(schedule->sim)->until;
    const double steps_to_until = (until - state->time) / state->dt;
    const bool may_end_sooner =
        hc_sim_get_contents(schedule->sim)->has_stop ||
        (until >= 0 && fabs((double)(schedule->last_step - state->step) - steps_to_until) > 1);
    return may_end_sooner || hc_schedule_has_ended(schedule) ? state->step : schedule->last_step;
}

static bool is_multiple(int64_t step, int64_t interval)
{
    return interval > 0 && step % interval == 0;
}

static int64_t steps_to_multiple(int64_t step, int64_t interval)
{
    return interval > 0 ? interval - step % interval : INT64_MAX;
}

int64_t hc_schedule_count_snapshots(const hc_schedule *schedule)
{
    const hc_sim_state *state = hc_sim_get_state(schedule->sim);
    const int64_t every = schedule->every, first = state->step,
                  last = hc_schedule_sure_step(schedule);
    if (last == first) return 1;
    const int64_t by_steps = every ? (last - 1) / every - first / every : 0;
    const bool keeps_dt = !hc_sim_get_contents(schedule->sim)->changes_dt;
    const double steps_apart = fmax(schedule->every_time / state->dt, 1);
    const int64_t by_time = schedule->every_time > 0 && keeps_dt
                                ? (int64_t)((double)(last - 1 - first) / steps_apart)
                                : 0;
    return hc_schedule_wants_snapshot(schedule, NULL) + hc_greater(by_steps, by_time) + 1;
}

// The first multiple that has not been reached; or one that has, if they lie too close to tell.
static double next_snapshot_time(const hc_schedule *schedule)
{
    const double interval = schedule->every_time, time = hc_sim_get_state(schedule->sim)->time;
    if (interval == 0) return INFINITY;
    const double passed = floor(time / interval);
    for (int ahead = 0; ahead <= 2 && isfinite(passed); ahead++)
        if (!hc_sim_has_reached(schedule->sim, (passed + ahead) * interval))
            return (passed + ahead) * interval;
    return time;
}

hc_leg hc_schedule_next(const hc_schedule *schedule)
{
    const hc_sim_info *info = hc_sim_get_info(schedule->sim);
    const int64_t step = hc_sim_get_state(schedule->sim)->step;
    const int64_t to_event =
        hc_lesser(steps_to_multiple(step, info->report), steps_to_multiple(step, schedule->every));
    hc_leg leg = {hc_lesser(to_event, schedule->last_step - step),
                  info->until < 0 ? INFINITY : info->until, next_snapshot_time(schedule)};
    if (hc_sim_has_reached(schedule->sim, leg.snapshot_time))
        leg.steps = 1;
    else
        leg.time = fmin(leg.time, leg.snapshot_time);
    return leg;
}

bool hc_schedule_wants_report(const hc_schedule *schedule)
{
    return is_multiple(hc_sim_get_state(schedule->sim)->step,
                       hc_sim_get_info(schedule->sim)->report);
}

bool hc_schedule_wants_snapshot(const hc_schedule *schedule, const hc_leg *leg)
{
    const int64_t step = hc_sim_get_state(schedule->sim)->step;
    if (is_multiple(step, schedule->every)) return true;
    return leg ? hc_sim_has_reached(schedule->sim, leg->snapshot_time)
               : schedule->every_time > 0 && step == 0;
}
