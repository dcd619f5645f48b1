#include "run/trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "halocline/run.h"
#include "sim/contents.h"

static hc_timing timing_of(hc_sim *sim, const hc_breakdown *mean)
{
    const hc_sim_info *info = hc_sim_get_info(sim);
    const hc_sim_state *state = hc_sim_get_state(sim);
    hc_timing timing = {.steps = state->step,
                        .ranks = info->ranks,
                        .blocks = info->blocks,
                        .fuse = info->fuse,
                        .workers = hc_workers(info),
                        .overlap = info->overlap,
                        .seconds = state->seconds};
    snprintf(timing.transport, sizeof timing.transport, "%s", info->transport);
    memcpy(timing.size, info->size, sizeof timing.size);
    memcpy(timing.split, info->split, sizeof timing.split);

    hc_comm_reduce_f64(hc_sim_get_comm(sim), HC_COMM_MAX, &timing.seconds, 1);
    const double cells = (double)(info->size[0] * info->size[1] * info->size[2]);
    if (timing.seconds > 0)
        timing.cell_updates_per_second = cells * (double)timing.steps / timing.seconds;
    const double stepping = mean->computing + mean->exchanging + mean->waiting;
    if (stepping > 0) {
        timing.exchanging = mean->exchanging / stepping;
        timing.waiting = mean->waiting / stepping;
    }
    return timing;
}

// Takes the checksums away from `result`.
static hc_status keep_answer(hc_answer *answer, const hc_sim *sim, hc_run_result *result,
                             hc_error *err)
{
    const hc_sim_info *info = hc_sim_get_info(sim);
    const hc_sim_state *state = hc_sim_get_state(sim);
    size_t components = 0;
    for (int m = 0; m < info->monitor_count; m++) components += info->monitors[m].components;
    if (!(answer->monitors = calloc(components + 1, sizeof(double)))) return hc_fail_memory(err);
    for (size_t c = 0; c < components; c++) answer->monitors[c] = state->monitors[c];
    answer->steps = state->step;
    answer->checksums = result->checksums;
    result->checksums = NULL;
    return HC_OK;
}

static void note_difference(hc_trial *trial, const char *kind, const char *name)
{
    if (!*trial->difference)
        snprintf(trial->difference, sizeof trial->difference, "%s%s", kind, name);
}

static void compare(hc_trial *trial, const hc_answer *answer, const hc_sim *sim,
                    const uint64_t *checksums)
{
    const hc_sim_info *info = hc_sim_get_info(sim);
    const hc_sim_state *state = hc_sim_get_state(sim);
    if (state->step != answer->steps) note_difference(trial, "steps", "");
    for (int f = 0; f < info->field_count; f++)
        if (checksums[f] != answer->checksums[f])
            note_difference(trial, "field ", info->arrays[f].name);
    // By their bits, since NaN is unequal to itself and -0 is equal to 0.
    for (int m = 0, first = 0; m < info->monitor_count; first += info->monitors[m++].components)
        if (memcmp(state->monitors + first, answer->monitors + first,
                   (size_t)info->monitors[m].components * sizeof(double)) != 0)
            note_difference(trial, "monitor ", info->monitors[m].name);
}

static hc_status judge(hc_trial *trial, hc_sim *sim, hc_run_result *result, hc_answer *answer,
                       hc_error *err)
{
    hc_comm *comm = hc_sim_get_comm(sim);
    hc_status status = HC_OK;
    if (hc_comm_rank(comm) == 0) {
        if (answer->checksums)
            compare(trial, answer, sim, result->checksums);
        else
            status = keep_answer(answer, sim, result, err);
    }
    hc_comm_broadcast(comm, 0, trial->difference, sizeof trial->difference);
    return hc_comm_agree(comm, status, err);
}

hc_status hc_trial_run(hc_trial *trial, hc_sim *sim, int64_t most_steps, hc_answer *answer,
                       hc_error *err)
{
    const hc_run_options options = {
        .no_output = true, .checksums = answer != NULL, .most_steps = most_steps};
    hc_run_result result;
    hc_status status = hc_run(sim, &options, &result, err);
    if (!status) {
        const hc_timing timing = timing_of(sim, &result.breakdown);
        if (!trial->best.ranks || timing.seconds < trial->best.seconds) trial->best = timing;
        if (answer) status = judge(trial, sim, &result, answer, err);
    }
    hc_run_result_free(&result);
    return status;
}

void hc_answer_free(hc_answer *answer)
{
    free(answer->checksums);
    free(answer->monitors);
}
