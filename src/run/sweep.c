// A run for each value of a parameter. One simulation serves them all, as far as it can.
#include "halocline/sweep.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "run/output.h"
#include "run/sweep_folder.h"
#include "sim/contents.h"

typedef struct {
    const hc_sweep *sweep;
    const hc_sweep_options *how;
    hc_options options; ///< its last setting is the swept one
    hc_short_text value;
    hc_comm *comm;
    hc_path earlier; ///< the folder that is resumed, or empty
    hc_sweep_folder folder;
    hc_sim *sim;
    hc_error failure; ///< the first
} sweeper;

static hc_status ready_simulation(sweeper *s, double value, hc_error *err)
{
    hc_path member;
    int64_t whole = -1, latest;
    if (*s->earlier.text) {
        HC_TRY(hc_sweep_member(s->earlier.text, s->sweep, value, &member, err));
        HC_TRY(hc_find_whole_snapshot(s->comm, member.text, &whole, &latest, err));
    }
    s->options.resume = whole >= 0 ? member.text : NULL;
    bool is_done = false;
    if (s->sim && !s->options.resume)
        HC_TRY(hc_sim_restart(s->sim, s->sweep->name, value, &is_done, err));
    if (is_done) return HC_OK;

    hc_sim_destroy(s->sim);
    s->value = hc_format_number(value);
    const hc_status status = hc_sim_create(&s->options, &s->sim, err);
    s->options.resume = NULL;
    return status;
}

static hc_status open_folder(sweeper *s, bool resumes, hc_error *err)
{
    const hc_run_options *run = &s->how->run;
    // What would stop every run must do so before any old results go.
    HC_TRY(hc_schedule_make(s->sim, run, NULL, &(hc_schedule){0}, err));
    if (run->no_output) return HC_OK;
    HC_TRY(hc_sim_check_savable(s->sim, err));
    const hc_terms terms = resumes ? HC_GO_ON : run->overwrite ? HC_OVERWRITE : HC_IF_EMPTY;
    return hc_sweep_folder_open(&s->folder, *s->earlier.text ? s->earlier.text : run->output, terms,
                                s->sim, err);
}

static hc_status run_value(sweeper *s, double value, hc_run_result *result, hc_error *err)
{
    const hc_resumption *found = hc_sim_get_resumption(s->sim);
    if (found && (*found->changes || found->carries_options))
        return hc_fail(err, HC_INVALID,
                       "the run in %s had other options than this sweep's; move it away",
                       found->folder);
    hc_run_options run = s->how->run;
    hc_path member;
    if (!run.no_output) {
        HC_TRY(hc_sweep_member(s->folder.folder.path.text, s->sweep, value, &member, err));
        run.output = member.text;
        run.no_picture = run.is_repeatable = true;
        run.overwrite |= s->folder.goes_on && !found;
    }
    return hc_run(s->sim, &run, result, err);
}

// Fails only if the sweep itself cannot go on. `readied` is how making the simulation went.
static hc_status take_value(sweeper *s, int64_t index, hc_error readied, hc_sweep_result *total,
                            hc_error *err)
{
    const double value = s->sweep->values[index];
    hc_run_result result = {0};
    hc_error outcome = readied;
    if (!outcome.status) outcome.status = run_value(s, value, &result, &outcome);
    const hc_sweep_outcome report = {index, value, outcome.status ? NULL : s->sim, &result,
                                     outcome.status ? &outcome : NULL};
    if (s->how->report) s->how->report(&report, s->how->run.user);
    total->interrupted = result.interrupted;
    hc_run_result_free(&result);
    if (!outcome.status) {
        total->finished += !total->interrupted;
        return total->interrupted ? HC_OK : hc_sweep_folder_add(&s->folder, value, s->sim, err);
    }
    if (!total->failed++)
        hc_error_set(&s->failure, outcome.status, "%s = %s: %s", s->sweep->name,
                     hc_format_number(value).text, outcome.message);
    hc_sim_destroy(s->sim);
    s->sim = NULL;
    return HC_OK;
}

static bool is_interrupted(const sweeper *s)
{
    const hc_run_options *run = &s->how->run;
    return run->is_interrupted && hc_comm_any(s->comm, run->is_interrupted(run->user));
}

static hc_status take_values(sweeper *s, const hc_options *options, hc_sweep_result *result,
                             hc_error *err)
{
    if (options->resume) {
        const hc_status found =
            hc_comm_rank(s->comm) ? HC_OK : hc_find_resumed_folder(options, &s->earlier, err);
        HC_TRY(hc_comm_agree(s->comm, found, err));
        hc_comm_broadcast(s->comm, 0, &s->earlier, sizeof s->earlier);
    }
    HC_TRY(ready_simulation(s, s->sweep->values[0], err));
    HC_TRY(open_folder(s, options->resume != NULL, err));
    for (int64_t index = 0; index < s->sweep->count && !result->interrupted; index++) {
        hc_error readied = {HC_OK};
        if (index && (result->interrupted = is_interrupted(s))) break;
        if (index) readied.status = ready_simulation(s, s->sweep->values[index], &readied);
        HC_TRY(take_value(s, index, readied, result, err));
    }
    if (!result->failed) return HC_OK;
    return hc_fail(err, HC_FAILED, "%" PRId64 " of %" PRId64 " values failed%s %s", result->failed,
                   s->sweep->count, result->failed > 1 ? ", first" : ":", s->failure.message);
}

hc_status hc_run_sweep(const hc_options *options, const hc_sweep *sweep,
                       const hc_sweep_options *how, hc_sweep_result *result, hc_error *err)
{
    *result = (hc_sweep_result){0};
    if (sweep->count < 1) return hc_fail(err, HC_INVALID, "a sweep needs at least one value");
    sweeper s = {sweep, how, *options};
    HC_TRY(hc_comm_create(options->communicator, &s.comm, err));
    s.folder = (hc_sweep_folder){s.comm, sweep, options};
    hc_setting *settings = calloc((size_t)options->setting_count + 1, sizeof *settings);
    hc_status status = hc_comm_agree(s.comm, settings ? HC_OK : hc_fail_memory(err), err);
    if (settings && !status) {
        for (int k = 0; k < options->setting_count; k++) settings[k] = options->settings[k];
        settings[s.options.setting_count++] = (hc_setting){sweep->name, s.value.text};
        s.options.settings = settings;
        status = take_values(&s, options, result, err);
    }
    hc_sim_destroy(s.sim);
    hc_error late;
    if (hc_sweep_folder_close(&s.folder, !how->run.no_picture, result, &late) && !status) {
        *err = late;
        status = late.status;
    }
    hc_comm_destroy(s.comm);
    free(settings);
    return status;
}

void hc_sweep_result_free(hc_sweep_result *result)
{
    if (!result) return;
    free(result->folder);
    free(result->index);
    free(result->picture);
    *result = (hc_sweep_result){0};
}
