// Making a simulation that goes on from the latest whole snapshot in a run's folder.
#include <stdio.h>
#include <unistd.h>

#include "io/archive.h"
#include "sim/private.h"

typedef struct {
    hc_comm *comm;
    const hc_options *given;
    hc_past past;
    hc_path folder, path; // the latter is that of the checkpoint, or empty
} resumer;

static bool leads(const resumer *r) { return hc_comm_rank(r->comm) == 0; }

static hc_status find_latest(hc_arena *arena, const char *model, hc_path *folder, hc_error *err)
{
    HC_CATCH(arena, err);
    const char *name = hc_model_name(arena, model ? model : "model");
    hc_numbers runs;
    HC_TRY(hc_list_runs(name, arena, &runs, err));
    if (runs.count) *folder = hc_numbered_run(name, runs.items[runs.count - 1]);
    return HC_OK;
}

hc_status hc_find_resumed_folder(const hc_options *options, hc_path *folder, hc_error *err)
{
    if (snprintf(folder->text, PATH_MAX, "%s", options->resume) >= PATH_MAX)
        return hc_fail(err, HC_INVALID, "the folder's name is too long");
    struct stat about;
    if (!stat(folder->text, &about) && !S_ISDIR(about.st_mode))
        return hc_fail(err, HC_INVALID, "%s is a file; a run is resumed from its folder",
                       folder->text);
    hc_arena arena = {0};
    const hc_status status =
        *folder->text ? HC_OK : find_latest(&arena, options->model, folder, err);
    hc_arena_free(&arena);
    return status;
}

// The record of a start at that step has the options that were given last.
static hc_status find_record(resumer *r, int64_t step, hc_error *err)
{
    hc_path path;
    HC_TRY(hc_path_join(r->folder.text, HC_START_NAME, &path, err));
    bool is_whole = false;
    if (hc_comm_any(r->comm, leads(r) && !access(path.text, F_OK)))
        HC_TRY(hc_snapshot_verify(r->comm, path.text, step, &is_whole, err));
    if (is_whole) r->path = path;
    const int64_t damaged = r->past.resumption.latest_step;
    if (*r->path.text || damaged < 0) return HC_OK;
    return hc_fail(
        err, HC_INVALID,
        "cannot resume the run in %s: %s is damaged, and there is no whole snapshot before it; "
        "give --overwrite in place of --resume to start again",
        r->folder.text, hc_snapshot_name(damaged).text);
}

static hc_status take_in(resumer *r, const hc_path *snapshot, hc_error *err)
{
    hc_arena *arena = &r->past.arena;
    HC_CATCH(arena, err);
    hc_resumption *found = &r->past.resumption;
    found->folder = hc_arena_format(arena, "%s", r->folder.text);
    if (*snapshot->text) found->snapshot = hc_arena_format(arena, "%s", snapshot->text);
    return *r->path.text
               ? hc_checkpoint_read(r->path.text, arena, &r->past.resumption.checkpoint, err)
               : HC_OK;
}

static hc_status find(resumer *r, hc_error *err)
{
    HC_TRY(hc_comm_agree(
        r->comm, leads(r) ? hc_find_resumed_folder(r->given, &r->folder, err) : HC_OK, err));
    hc_comm_broadcast(r->comm, 0, &r->folder, sizeof r->folder);
    if (!*r->folder.text) return HC_OK;
    int64_t step;
    HC_TRY(hc_find_whole_snapshot(r->comm, r->folder.text, &step, &r->past.resumption.latest_step,
                                  err));
    if (step >= 0) HC_TRY(hc_path_join(r->folder.text, hc_snapshot_name(step).text, &r->path, err));
    const hc_path snapshot = r->path;
    HC_TRY(find_record(r, hc_greater(step, 0), err));
    return hc_comm_agree(r->comm, take_in(r, &snapshot, err), err);
}

static hc_status refuse(const resumer *r, hc_error *err)
{
    const hc_error cause = *err;
    return hc_fail(err, cause.status, "cannot resume the run in %s: %s", r->folder.text,
                   cause.message);
}

static hc_status compare(const resumer *r, hc_sim *sim, bool awaits_sets, hc_error *err)
{
    hc_arena arena = {0};
    hc_checkpoint now;
    hc_status status = hc_sim_checkpoint(sim, sim->past.resumption.snapshot, &arena, &now, err);
    if (!status)
        status = hc_check_same_problem(&sim->past.resumption.checkpoint, &now,
                                       sim->past.resumption.has_new_settings, awaits_sets, err);
    hc_arena_free(&arena);
    return status ? refuse(r, err) : HC_OK;
}

// A new setting may be refused beside the others' first values, and not beside their latest.
static hc_status build(resumer *r, const hc_options *first, const hc_options *latest, hc_sim **made,
                       hc_error *err)
{
    const hc_status status = hc_sim_build(first, made, err);
    if (status != HC_INVALID || !r->past.first.count || !*r->past.resumption.changes) return status;
    hc_sim_destroy(*made);
    r->past.first = (hc_values){0};
    return hc_sim_build(latest, made, err);
}

// As the earlier run did, it takes the top-level statements first and a program's sets after them.
static hc_status start(const resumer *r, hc_sim *sim, const hc_options *joined, hc_error *err)
{
    const bool was_set = sim->past.first.count;
    hc_sim_publish(sim);
    sim->state.first_step = sim->past.resumption.checkpoint.step;
    if (*r->path.text) HC_TRY(compare(r, sim, was_set, err));
    HC_TRY(hc_sim_run_top_level(sim, err));
    if (was_set) {
        HC_TRY(hc_sim_set_again(sim, joined, err));
        HC_TRY(compare(r, sim, false, err));
    }
    return hc_sim_take_first_look(sim, err);
}

hc_status hc_sim_resume(const hc_options *options, hc_sim **made, hc_error *err)
{
    *made = NULL;
    resumer r = {.given = options,
                 .past = {.is_resumed = true, .resumption = {.latest_step = -1, .changes = ""}}};
    hc_options joined = *options;
    hc_status status = hc_comm_create(options->communicator, &r.comm, err);
    if (!status) status = find(&r, err);
    if (!status && *r.path.text) {
        status = hc_past_join_options(&r.past, options, leads(&r), &joined, err);
        if (hc_comm_agree(r.comm, status, err)) status = refuse(&r, err);
    }
    joined.resume = r.past.resumption.snapshot;
    hc_options first = joined;
    if (!status) status = hc_comm_agree(r.comm, hc_past_first_options(&r.past, &first, err), err);
    hc_comm_destroy(r.comm);

    if (!status) status = build(&r, &first, &joined, made, err);
    if (status) {
        hc_arena_free(&r.past.arena);
        return status;
    }
    (*made)->past = r.past;
    return start(&r, *made, &joined, err);
}

const hc_resumption *hc_sim_get_resumption(const hc_sim *sim)
{
    return sim->past.is_resumed ? &sim->past.resumption : NULL;
}
