// The loop of a run: advance to the next report, snapshot or end, whichever comes first.
#include "halocline/run.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "run/checksum.h"
#include "run/output.h"
#include "sim/contents.h"

typedef struct {
    hc_sim *sim;
    const hc_sim_info *info;
    const hc_sim_state *state;
    const hc_run_options *options;
    hc_run_result *result;
    hc_output *output; // NULL if nothing is written
    int64_t last_step; // unless a stop or the time `until` comes first
} hc_runner;

static hc_status check_request(const hc_runner *run, hc_error *err)
{
    const hc_run_options *options = run->options;
    const hc_sim_contents *contents = hc_sim_get_contents(run->sim);
    if (options->every < 0) return hc_fail(err, HC_INVALID, "--every must be positive");
    if (options->no_output && (options->output || options->overwrite || options->every))
        return hc_fail(err, HC_INVALID, "--no-output cannot go with %s",
                       options->output  ? "--output"
                       : options->every ? "--every"
                                        : "--overwrite");
    if (run->last_step == INT64_MAX && run->info->until < 0 && !contents->has_stop)
        return hc_fail(err, HC_INVALID,
                       "nothing would end this run; give --steps or --until, or put `param steps` "
                       "or `stop when` in the model");
    return HC_OK;
}

static bool is_multiple(int64_t step, int64_t interval)
{
    return interval > 0 && step % interval == 0;
}

static int64_t steps_to_multiple(int64_t step, int64_t interval)
{
    return interval > 0 ? interval - step % interval : INT64_MAX;
}

static bool has_ended(const hc_runner *run)
{
    return run->state->stopped || run->state->step >= run->last_step ||
           (run->info->until >= 0 && hc_sim_has_reached(run->sim, run->info->until));
}

// A stop may end the run before its last step, and so may a step length that grows.
static bool may_end_sooner(const hc_runner *run)
{
    const hc_sim_state *state = run->state;
    const double steps_to_until = (run->info->until - state->time) / state->dt;
    return hc_sim_get_contents(run->sim)->has_stop ||
           (run->info->until >= 0 &&
            fabs((double)(run->last_step - state->step) - steps_to_until) > 1);
}

// How many snapshots there will be at least.
static int64_t count_snapshots(const hc_runner *run)
{
    const int64_t every = run->options->every, first = run->state->step;
    if (!every || has_ended(run) || may_end_sooner(run)) return 1;
    return (run->last_step - 1) / every - first / every + is_multiple(first, every) + 1;
}

static bool knows_a_monitor(const hc_runner *run)
{
    for (int m = 0, first = 0; m < run->info->monitor_count;
         first += run->info->monitors[m++].components)
        if (run->state->monitor_known[first]) return true;
    return false;
}

static void announce(const hc_runner *run, hc_run_event event)
{
    const hc_progress progress = {event, run->sim, run->result->folder, run->result->snapshot};
    if (run->options->progress) run->options->progress(&progress, run->options->user);
}

static hc_status write_output(const hc_runner *run, hc_status (*write)(hc_output *, hc_error *),
                              hc_error *err)
{
    if (!run->output) return HC_OK;
    const double start = hc_clock();
    const hc_status status = write(run->output, err);
    run->result->output_seconds += hc_clock() - start;
    return status;
}

static hc_status save_if_due(const hc_runner *run, hc_error *err)
{
    const bool due = has_ended(run) || is_multiple(run->state->step, run->options->every);
    if (!due || !run->output) return HC_OK;
    HC_TRY(write_output(run, hc_output_snapshot, err));
    announce(run, HC_RUN_SAVED);
    return HC_OK;
}

static hc_status advance(const hc_runner *run, int64_t steps, hc_error *err)
{
    if (run->info->until < 0) return hc_sim_advance(run->sim, steps, err);
    return hc_sim_advance_until(run->sim, steps, run->info->until, err);
}

static hc_status advance_to_end(const hc_runner *run, hc_error *err)
{
    announce(run, HC_RUN_STARTED);
    if (knows_a_monitor(run)) HC_TRY(write_output(run, hc_output_report, err));
    HC_TRY(save_if_due(run, err));
    while (!has_ended(run)) {
        const int64_t step = run->state->step;
        const int64_t to_event = hc_lesser(steps_to_multiple(step, run->info->report),
                                           steps_to_multiple(step, run->options->every));
        HC_TRY(advance(run, hc_lesser(to_event, run->last_step - step), err));
        if (has_ended(run) || is_multiple(run->state->step, run->info->report)) {
            HC_TRY(write_output(run, hc_output_report, err));
            announce(run, HC_RUN_REPORTED);
        }
        HC_TRY(save_if_due(run, err));
    }
    return write_output(run, hc_output_picture, err);
}

static void measure_rates(const hc_runner *run)
{
    const int64_t *size = run->info->size;
    const double updates = (double)(size[0] * size[1] * size[2]) * (double)run->state->step;
    const double rate = run->state->seconds > 0 ? updates / run->state->seconds : 0;
    run->result->cell_updates_per_second = rate;
    run->result->bytes_per_second = rate * (double)run->info->bytes_per_update;
}

static hc_breakdown mean_breakdown(const hc_runner *run)
{
    const hc_breakdown *mine = &run->state->breakdown;
    double sums[] = {mine->computing, mine->exchanging, mine->waiting, mine->hidden};
    hc_comm_reduce_f64(hc_sim_get_comm(run->sim), HC_COMM_SUM, sums, sizeof sums / sizeof *sums);
    const double ranks = run->info->ranks;
    return (hc_breakdown){sums[0] / ranks, sums[1] / ranks, sums[2] / ranks, sums[3] / ranks};
}

static hc_status take_checksums(const hc_runner *run, hc_error *err)
{
    hc_comm *comm = hc_sim_get_comm(run->sim);
    const hc_grid_arrays grid = hc_output_grid(run->sim);
    uint64_t *sums = calloc((size_t)run->info->field_count + 1, sizeof *sums);
    hc_status status = hc_comm_agree(comm, sums ? HC_OK : hc_fail_memory(err), err);
    for (int f = 0; sums && !status && f < run->info->field_count; f++) {
        const void *values;
        if ((status = hc_sim_fetch(run->sim, f, &values, err))) break;
        const hc_piece piece = hc_grid_piece(&grid, f);
        sums[f] = hc_checksum(comm, &piece, values, run->info->threads);
    }
    if (status)
        free(sums);
    else
        run->result->checksums = sums;
    return status;
}

hc_status hc_run(hc_sim *sim, const hc_run_options *options, hc_run_result *result, hc_error *err)
{
    static const hc_run_options defaults;
    *result = (hc_run_result){0};
    hc_runner run = {.sim = sim,
                     .info = hc_sim_get_info(sim),
                     .state = hc_sim_get_state(sim),
                     .options = options ? options : &defaults,
                     .result = result};
    if (hc_sim_get_contents(sim)->has_step)
        run.last_step = run.info->steps < 0 ? INT64_MAX : run.info->steps;
    if (run.options->most_steps > 0)
        run.last_step = hc_lesser(run.last_step, run.options->most_steps);
    HC_TRY(check_request(&run, err));

    hc_status status = HC_OK;
    if (!run.options->no_output)
        status = hc_output_open(sim, run.options, count_snapshots(&run), result, &run.output, err);
    if (!status) status = advance_to_end(&run, err);
    status = hc_output_close(run.output, status, err);
    measure_rates(&run);
    if (!status) result->breakdown = mean_breakdown(&run);
    if (!status && run.options->checksums) status = take_checksums(&run, err);
    return status;
}

void hc_run_result_free(hc_run_result *result)
{
    if (!result) return;
    free(result->folder);
    free(result->snapshot);
    free(result->series);
    free(result->monitors);
    free(result->picture);
    free(result->checksums);
    *result = (hc_run_result){0};
}
