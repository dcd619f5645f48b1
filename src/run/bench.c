// Which runs a benchmark takes. Only one simulation is alive at a time, so each has all the memory.
#include "halocline/bench.h"

#include <stdio.h>
#include <string.h>

#include "base/box.h"
#include "comm/alone.h"
#include "run/trial.h"

enum { DEFAULT_REPEATS = 3 };

typedef struct {
    const hc_bench_options *options;
    hc_comm *comm;
    hc_options problem; // of the split runs, on the one block's grid
    int split[HC_AXES]; // theirs, even where `problem` leaves it open
    hc_bench_summary summary;
    hc_answer answer; // of the one-block run, on rank 0
    int differing_rows;
} hc_bencher;

static bool has_split(const hc_options *problem)
{
    return problem->split[0] || problem->split[1] || problem->split[2];
}

// Sets the split run up once, to learn what is chosen for it and to find mistakes early.
static hc_status survey(hc_bencher *bench, hc_error *err)
{
    hc_sim *sim;
    HC_TRY(hc_sim_create(&bench->problem, &sim, err));
    const hc_sim_info *info = hc_sim_get_info(sim);
    hc_bench_summary *summary = &bench->summary;
    snprintf(summary->model, sizeof summary->model, "%s", info->name);
    snprintf(summary->device, sizeof summary->device, "%s", info->device);
    summary->dim = info->sides ? 1 : info->dim;
    summary->precision = info->precision;
    summary->backend = bench->problem.backend = info->backend;
    summary->threads = info->threads;

    memcpy(bench->split, info->split, sizeof bench->split);
    if (hc_workers(info) == 1 && !has_split(&bench->problem))
        for (int axis = 0; axis < HC_AXES; axis++)
            bench->problem.split[axis] = bench->split[axis] = (int)hc_lesser(info->size[axis], 2);
    const bool is_mesh = info->sides > 0;
    const bool too_small = summary->weak && info->blocks < info->ranks;
    hc_sim_destroy(sim);
    if (summary->weak && is_mesh)
        return hc_fail(err, HC_INVALID,
                       "--weak is for grids; for a mesh, choose a --size for each job");
    if (too_small)
        return hc_fail(err, HC_INVALID,
                       "--weak checks the bits on a grid of the given size, which is too small to "
                       "give each rank a block");
    return HC_OK;
}

// A message that would mislead unless it said which of the runs it is about.
static hc_status blame(const char *run, hc_status status, hc_error *err)
{
    return status ? hc_fail(err, status, "%s failed: %s", run, err->message) : HC_OK;
}

static hc_status repeat(const hc_options *problem, int times, int64_t most_steps, hc_answer *answer,
                        hc_trial *trial, hc_error *err)
{
    hc_status status = HC_OK;
    for (int r = 0; !status && r < times; r++) {
        hc_sim *sim;
        HC_TRY(hc_sim_create(problem, &sim, err));
        status = hc_trial_run(trial, sim, most_steps, answer, err);
        hc_sim_destroy(sim);
    }
    return status;
}

static hc_status run_one_block(hc_bencher *bench, hc_error *err)
{
    hc_bench_summary *summary = &bench->summary;
    hc_options alone = bench->problem;
    alone.communicator = hc_comm_self();
    alone.transport = NULL;
    alone.threads = summary->backend == HC_CPU ? summary->threads : 0; // not the whole node's
    for (int axis = 0; axis < HC_AXES; axis++) alone.split[axis] = 1;

    hc_trial trial = {0};
    hc_status status = HC_OK;
    if (hc_comm_rank(bench->comm) == 0)
        status = repeat(&alone, summary->repeats, 0, &bench->answer, &trial, err);
    if (status == HC_FAILED)
        status = blame("the one-block run, with the whole grid on one rank,", status, err);
    HC_TRY(hc_comm_agree_asleep(bench->comm, status, err));

    hc_comm_broadcast(bench->comm, 0, &trial, sizeof trial);
    summary->one_block = trial.best;
    if (trial.best.steps == 0)
        return hc_fail(err, HC_INVALID, "%s takes no step, so there is nothing to time",
                       summary->model);
    if (*trial.difference)
        return hc_fail(err, HC_FAILED, "repeats of the one-block run differ in %s",
                       trial.difference);
    return HC_OK;
}

// A finer grid may need far more steps to converge or to reach a time, so the steps are limited.
static hc_status time_larger_grid(const hc_bencher *bench, hc_options problem, hc_timing *best,
                                  hc_error *err)
{
    const hc_timing *one_block = &bench->summary.one_block;
    for (int axis = 0; axis < bench->summary.dim; axis++) {
        problem.split[axis] = bench->split[axis];
        problem.size[axis] = one_block->size[axis] * bench->split[axis];
    }
    hc_trial trial = {0};
    const hc_status status =
        repeat(&problem, bench->summary.repeats, one_block->steps, NULL, &trial, err);
    *best = trial.best;
    return blame("the run on the larger grid of --weak", status, err);
}

static void announce(const hc_bencher *bench, hc_bench_outcome outcome)
{
    outcome.summary = &bench->summary;
    if (bench->options->report) bench->options->report(&outcome, bench->options->user);
}

static void add_row(hc_bencher *bench, const hc_trial *trial)
{
    hc_bench_row row = {.run = trial->best};
    row.speedup =
        row.run.cell_updates_per_second / bench->summary.one_block.cell_updates_per_second;
    row.efficiency = row.speedup / row.run.workers;
    memcpy(row.difference, trial->difference, sizeof row.difference);
    bench->differing_rows += *row.difference != '\0';
    bench->summary.row_count++;
    announce(bench, (hc_bench_outcome){.transport = row.run.transport, .row = &row});
}

// The survey differed only in its transport, so that is the cause if this cannot be set up.
static hc_status run_split(hc_bencher *bench, const char *transport, bool may_be_unusable,
                           hc_error *err)
{
    hc_options problem = bench->problem;
    problem.transport = transport;
    hc_sim *sim;
    hc_status status = hc_sim_create(&problem, &sim, err);
    if (status && may_be_unusable) {
        const bool needs_gpu = status == HC_INVALID && problem.backend == HC_CPU;
        if (!needs_gpu)
            announce(bench, (hc_bench_outcome){.transport = transport, .reason = err->message});
        return HC_OK;
    }

    hc_trial trial = {0};
    if (!status) status = hc_trial_run(&trial, sim, 0, &bench->answer, err);
    hc_sim_destroy(sim);
    if (!status && !bench->summary.weak)
        status = repeat(&problem, bench->summary.repeats - 1, 0, &bench->answer, &trial, err);
    HC_TRY(blame("the split run", status, err));
    if (bench->summary.weak) HC_TRY(time_larger_grid(bench, problem, &trial.best, err));
    add_row(bench, &trial);
    return HC_OK;
}

static hc_status run_transports(hc_bencher *bench, hc_error *err)
{
    const char *named = bench->problem.transport;
    if (hc_comm_size(bench->comm) == 1 || (named && strcmp(named, "auto") != 0))
        return run_split(bench, named, false, err);
    for (int t = 0; hc_transport_name(t); t++)
        if (run_split(bench, hc_transport_name(t), true, err))
            return hc_fail(err, err->status, "with %s, %s", hc_transport_name(t), err->message);
    if (bench->summary.row_count == 0)
        return hc_fail(err, HC_FAILED, "the split run could not be set up with any transport");
    return HC_OK;
}

hc_status hc_bench(const hc_options *problem, const hc_bench_options *options, hc_error *err)
{
    static const hc_bench_options defaults;
    if (!options) options = &defaults;
    if (options->repeats < 0) return hc_fail(err, HC_INVALID, "--repeats must be positive");
    if (options->weak && problem->load_count)
        return hc_fail(err, HC_INVALID,
                       "--weak cannot go with --load, since a file fits only one size of grid");

    hc_bencher bench = {.options = options, .problem = *problem, .summary.weak = options->weak};
    bench.summary.repeats = options->repeats ? options->repeats : DEFAULT_REPEATS;
    hc_status status = hc_comm_create(problem->communicator, &bench.comm, err);
    if (!status) status = survey(&bench, err);
    if (!status) status = run_one_block(&bench, err);
    if (!status) status = run_transports(&bench, err);
    if (!status && bench.differing_rows)
        status = hc_fail(err, HC_FAILED, "the split run and the one-block run have different bits");
    hc_answer_free(&bench.answer);
    hc_comm_destroy(bench.comm);
    return status;
}
