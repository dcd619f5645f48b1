// The loop of a run: advance to the next report, snapshot or end, whichever comes first.
#include "halocline/run.h"

#include <stdlib.h>

#include "base/clock.h"
#include "io/checksum.h"
#include "run/output.h"
#include "sim/contents.h"

typedef struct {
    hc_sim *sim;
    const hc_sim_info *info;
    const hc_sim_state *state;
    const hc_run_options *options;
    hc_run_result *result;
    hc_schedule schedule;
    hc_output *output; // NULL if nothing is written
    bool is_interrupted;
} hc_runner;

static bool is_over(const hc_runner *run)
{
    return run->is_interrupted || hc_schedule_has_ended(&run->schedule);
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
    const hc_run_result *result = run->result;
    const hc_progress progress = {event, run->sim, result->folder, result->snapshot, result->notes};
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

static hc_status collect(const hc_runner *run, bool wait, hc_error *err)
{
    if (!run->output) return HC_OK;
    const int64_t count = run->result->snapshot_count;
    const double start = hc_clock();
    const hc_status status = hc_output_collect(run->output, wait, err);
    run->result->output_seconds += hc_clock() - start;
    if (!status && run->result->snapshot_count > count) announce(run, HC_RUN_SAVED);
    return status;
}

static hc_status save_if_due(const hc_runner *run, const hc_leg *leg, hc_error *err)
{
    if (!is_over(run) && !hc_schedule_wants_snapshot(&run->schedule, leg)) return HC_OK;
    HC_TRY(collect(run, true, err));
    return write_output(run, is_over(run) ? hc_output_last_snapshot : hc_output_snapshot, err);
}

// A signal may reach only some of the ranks.
static hc_status on_pulse(void *user, bool *ends, hc_error *err)
{
    hc_runner *run = user;
    const hc_run_options *options = run->options;
    if (options->is_interrupted)
        run->is_interrupted |=
            hc_comm_any(hc_sim_get_comm(run->sim), options->is_interrupted(options->user));
    *ends = run->is_interrupted;
    return collect(run, false, err);
}

static hc_status advance_to_end(hc_runner *run, hc_error *err)
{
    announce(run, HC_RUN_STARTED);
    const bool is_resumed = run->result->resumed_from && run->state->step > 0;
    if (is_resumed ? is_over(run) : knows_a_monitor(run))
        HC_TRY(write_output(run, hc_output_report, err));
    HC_TRY(save_if_due(run, NULL, err));
    while (!is_over(run)) {
        const hc_leg leg = hc_schedule_next(&run->schedule);
        HC_TRY(hc_sim_advance_until(run->sim, leg.steps, leg.time, err));
        if (is_over(run) || hc_schedule_wants_report(&run->schedule)) {
            HC_TRY(write_output(run, hc_output_report, err));
            announce(run, HC_RUN_REPORTED);
        }
        HC_TRY(save_if_due(run, &leg, err));
    }
    run->result->interrupted = !hc_schedule_has_ended(&run->schedule);
    HC_TRY(collect(run, true, err));
    HC_TRY(write_output(run, hc_output_close_probes, err));
    return run->options->no_picture ? HC_OK : write_output(run, hc_output_draw, err);
}

static void measure_rates(const hc_runner *run)
{
    const int64_t *size = run->info->size;
    const double updates =
        (double)(size[0] * size[1] * size[2]) * (double)(run->state->step - run->state->first_step);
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

typedef struct {
    uint64_t *sum;
    int threads;
} adder;

static hc_status add_to_checksum(const hc_piece *part, const void *values, void *user,
                                 hc_error *err)
{
    (void)err;
    const adder *to = user;
    *to->sum += hc_checksum(part, values, to->threads);
    return HC_OK;
}

static hc_status take_checksums(const hc_runner *run, hc_error *err)
{
    hc_comm *comm = hc_sim_get_comm(run->sim);
    const size_t count = (size_t)run->info->field_count;
    uint64_t *sums = calloc(count + 1, sizeof *sums);
    hc_status status = hc_comm_agree(comm, sums ? HC_OK : hc_fail_memory(err), err);
    for (int f = 0; sums && !status && f < run->info->field_count; f++)
        status =
            hc_sim_visit(run->sim, f, add_to_checksum, &(adder){&sums[f], run->info->threads}, err);
    if (status) {
        free(sums);
        return status;
    }
    hc_comm_reduce_i64(comm, HC_COMM_SUM, (int64_t *)sums, count);
    run->result->checksums = sums;
    return HC_OK;
}

// A simulation goes on in a folder that it has written. It overwrites the steps that led to its
// present state only if that has been altered since.
static hc_status find_resumption(const hc_runner *run, hc_arena *arena, const hc_resumption **found,
                                 hc_error *err)
{
    const hc_run_options *options = run->options;
    *found = hc_sim_get_resumption(run->sim);
    const char *folder = options->output || !*found ? options->output : (*found)->folder;
    if (!folder || options->no_output || (options->overwrite && hc_sim_is_altered(run->sim)))
        return HC_OK;
    return hc_sim_find_own_run(run->sim, folder, arena, found, err);
}

static hc_status prepare(hc_runner *run, hc_arena *arena, hc_error *err)
{
    const hc_resumption *found;
    HC_TRY(find_resumption(run, arena, &found, err));
    HC_TRY(hc_schedule_make(run->sim, run->options, found, &run->schedule, err));
    HC_TRY(hc_sim_observe_changes(run->sim, err));
    if (run->options->no_output) return HC_OK;
    return hc_output_open(run->sim, run->options, found, &run->schedule, run->result, &run->output,
                          err);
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
    hc_arena arena = {0};
    hc_status status = prepare(&run, &arena, err);
    hc_arena_free(&arena);
    if (run.output || run.options->is_interrupted) hc_sim_take_pulse(sim, on_pulse, &run);
    if (!status) status = advance_to_end(&run, err);
    hc_sim_take_pulse(sim, NULL, NULL);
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
    free(result->probes);
    free(result->picture);
    free(result->resumed_from);
    free(result->notes);
    free(result->checksums);
    *result = (hc_run_result){0};
}
