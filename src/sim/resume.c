// Building a simulation that goes on from a run's folder: finding its latest whole snapshot, and
// joining the options that it records to those that are given now.
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "io/archive.h"
#include "sim/private.h"

typedef struct {
    hc_comm *comm;
    const hc_options *given;
    hc_past past;
    hc_path folder, path; // the latter is that of the checkpoint, or empty
    hc_options options;
    const hc_source *model;
    bool has_new_settings; // apart from those of the run's length and reports
} resumer;

static bool leads(const resumer *r) { return hc_comm_rank(r->comm) == 0; }

// Finding the snapshot

static hc_status name_folder(resumer *r, hc_error *err)
{
    hc_arena *arena = &r->past.arena;
    if (*r->given->resume) {
        if (strlen(r->given->resume) >= PATH_MAX)
            return hc_fail(err, HC_INVALID, "the folder's name is too long");
        memcpy(r->folder.text, r->given->resume, strlen(r->given->resume));
        return HC_OK;
    }
    HC_CATCH(arena, err);
    const char *name = hc_model_name(arena, r->given->model ? r->given->model : "model");
    hc_numbers runs;
    HC_TRY(hc_list_runs(name, arena, &runs, err));
    if (runs.count) r->folder = hc_numbered_run(name, runs.items[runs.count - 1]);
    return HC_OK;
}

static hc_status try_file(resumer *r, const char *name, int64_t step, hc_error *err)
{
    hc_path path;
    bool is_whole;
    HC_TRY(hc_path_join(r->folder.text, name, &path, err));
    HC_TRY(hc_snapshot_verify(r->comm, path.text, step, &is_whole, err));
    if (is_whole) r->path = path;
    return HC_OK;
}

static hc_status find_snapshot(resumer *r, int64_t *whole, hc_error *err)
{
    hc_resumption *found = &r->past.resumption;
    hc_numbers steps = {0};
    const hc_status status =
        leads(r) ? hc_list_snapshots(r->folder.text, &r->past.arena, &steps, err) : HC_OK;
    HC_TRY(hc_comm_agree(r->comm, status, err));
    for (int left = steps.count; !*r->path.text;) {
        int64_t step = left ? steps.items[--left] : -1;
        hc_comm_broadcast(r->comm, 0, &step, sizeof step);
        if (step < 0) break;
        found->latest_step = hc_greater(found->latest_step, step);
        HC_TRY(try_file(r, hc_snapshot_name(step).text, step, err));
        if (*r->path.text) *whole = step;
    }
    return HC_OK;
}

// The record of a start at that step has the options that were given last.
static hc_status find_record(resumer *r, int64_t step, hc_error *err)
{
    hc_path path;
    HC_TRY(hc_path_join(r->folder.text, HC_START_NAME, &path, err));
    if (hc_comm_any(r->comm, leads(r) && !access(path.text, F_OK)))
        HC_TRY(try_file(r, HC_START_NAME, step, err));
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
    HC_TRY(hc_comm_agree(r->comm, leads(r) ? name_folder(r, err) : HC_OK, err));
    hc_comm_broadcast(r->comm, 0, &r->folder, sizeof r->folder);
    if (!*r->folder.text) return HC_OK;
    int64_t step = 0;
    HC_TRY(find_snapshot(r, &step, err));
    const hc_path snapshot = r->path;
    HC_TRY(find_record(r, step, err));
    return hc_comm_agree(r->comm, take_in(r, &snapshot, err), err);
}

// Joining the options

static bool is_number(const char *text, double *number)
{
    const char *end;
    *number = hc_parse_number(text, &end);
    return end != text && !*end;
}

static bool is_length(const char *name) { return !strcmp(name, "steps") || !strcmp(name, "until"); }

// Passes on a value that only the checkpoint gives.
static hc_status vouch_for(const resumer *r, const char *option, const char *value, hc_error *err)
{
    double number;
    if (!leads(r) || is_number(value, &number)) return HC_OK;
    return hc_check_same_file(&r->past.resumption.checkpoint, r->model, option, value, err);
}

static void note_change(resumer *r, const hc_named_value *setting)
{
    hc_arena *arena = &r->past.arena;
    const hc_checkpoint *then = &r->past.resumption.checkpoint;
    const hc_named_value *old = hc_values_find(&then->settings, setting->name);
    if (!old) old = hc_values_find(&then->params, setting->name);
    const char *was = !old ? NULL
                      : old->text
                          ? old->text
                          : hc_arena_format(arena, "%s", hc_format_number(old->number).text);
    double a, b;
    if (was &&
        (is_number(was, &a) && is_number(setting->text, &b) ? a == b : !strcmp(was, setting->text)))
        return;
    r->has_new_settings |= !is_length(setting->name) && strcmp(setting->name, "report") != 0;
    const char **changes = &r->past.resumption.changes;
    *changes =
        hc_arena_format(arena, "%sfrom step %" PRId64 ": %s = %s%s%s\n", *changes, then->step,
                        setting->name, setting->text, was ? ", was " : "", was ? was : "");
}

// A new length replaces the old one, whether that was in steps or in time.
static hc_status join_settings(resumer *r, hc_error *err)
{
    hc_arena *arena = &r->past.arena;
    const hc_values *earlier = &r->past.resumption.checkpoint.settings;
    hc_values all = {0};
    for (int k = 0; k < r->given->setting_count; k++)
        hc_values_put_text(arena, &all, r->given->settings[k].name, r->given->settings[k].value);
    for (int k = 0; k < all.count; k++) note_change(r, &all.items[k]);
    const bool has_length = hc_values_find(&all, "steps") || hc_values_find(&all, "until");
    for (const hc_named_value *old = earlier->items; old < earlier->items + earlier->count; old++) {
        if (!old->text || hc_values_find(&all, old->name) || (has_length && is_length(old->name)))
            continue;
        HC_TRY(vouch_for(r, hc_arena_format(arena, "--set %s=", old->name), old->text, err));
        hc_values_put(arena, &all, *old);
    }
    hc_setting *settings = HC_NEW(arena, hc_setting, all.count);
    for (int k = 0; k < all.count; k++)
        settings[k] = (hc_setting){all.items[k].name, all.items[k].text};
    r->options.settings = settings;
    r->options.setting_count = all.count;
    return HC_OK;
}

static hc_status join_cells(resumer *r, hc_error *err)
{
    const hc_values *earlier = &r->past.resumption.checkpoint.options;
    hc_options *options = &r->options;
    for (int axis = 0; axis < HC_AXES && !r->given->size[0]; axis++) {
        const double size = hc_values_number(earlier, (char[]){'n', "xyz"[axis], '\0'});
        options->size[axis] = size > 0 && size <= HC_MAX_AXIS_CELLS ? (int64_t)size : 0;
    }
    const double bytes = hc_values_number(earlier, "precision");
    if (!options->precision && bytes > 0) options->precision = bytes == HC_F32 ? HC_F32 : HC_F64;
    if (options->mesh || !*hc_values_text(earlier, "mesh")) return HC_OK;
    options->mesh = hc_values_text(earlier, "mesh");
    return hc_check_same_file(&r->past.resumption.checkpoint, r->model, "--mesh ",
                              leads(r) ? options->mesh : "", err);
}

// A checkpoint has the file under the field's name, and any dataset under that name and a colon.
static hc_load load_of(hc_arena *arena, const hc_values *loads, const char *field)
{
    const char *dataset = hc_values_text(loads, hc_arena_format(arena, "%s:", field));
    return (hc_load){field, hc_values_text(loads, field), *dataset ? dataset : NULL};
}

hc_status hc_past_note_loads(hc_past *past, const hc_options *options, hc_error *err)
{
    hc_arena *arena = &past->arena;
    HC_CATCH(arena, err);
    for (int k = 0; k < options->load_count; k++) {
        const hc_load *load = &options->loads[k];
        hc_values_put_text(arena, &past->loads, hc_arena_format(arena, "%s", load->field),
                           hc_arena_format(arena, "%s", load->path));
        if (load->dataset)
            hc_values_put_text(arena, &past->loads, hc_arena_format(arena, "%s:", load->field),
                               hc_arena_format(arena, "%s", load->dataset));
    }
    return HC_OK;
}

static hc_status check_loads(resumer *r, hc_error *err)
{
    for (int k = 0; k < r->given->load_count; k++) {
        const hc_load *now = &r->given->loads[k];
        const hc_load then =
            load_of(&r->past.arena, &r->past.resumption.checkpoint.loads, now->field);
        if (strcmp(then.path, now->path) != 0 ||
            strcmp(then.dataset ? then.dataset : "", now->dataset ? now->dataset : "") != 0)
            return hc_fail(err, HC_INVALID,
                           "the run did not start by loading '%s' from that array of %s; leave out "
                           "--load, or start a new run",
                           now->field, now->path);
    }
    return HC_OK;
}

static bool is_loaded(const hc_options *options, const char *field)
{
    for (int k = 0; k < options->load_count; k++)
        if (!strcmp(options->loads[k].field, field)) return true;
    return false;
}

// A snapshot stands in for the files that were loaded, and for what any step has assigned since.
static hc_status join_loads(resumer *r, hc_error *err)
{
    hc_arena *arena = &r->past.arena;
    const hc_checkpoint *then = &r->past.resumption.checkpoint;
    const char *snapshot = r->past.resumption.snapshot;
    const hc_values *names = snapshot ? &then->kept : &then->loads;
    hc_load *loads = HC_NEW(arena, hc_load, names->count);
    r->options.loads = loads;
    r->options.load_count = 0;
    for (int k = 0; k < names->count; k++) {
        const char *name = names->items[k].name;
        if (strchr(name, ':') || hc_values_find(&then->scalars, name)) continue;
        const hc_load load = snapshot ? (hc_load){name, snapshot} : load_of(arena, names, name);
        if (!snapshot && leads(r) && !is_loaded(r->given, name))
            HC_TRY(hc_check_same_file(then, r->model, hc_arena_format(arena, "--load %s=", name),
                                      load.path, err));
        loads[r->options.load_count++] = load;
    }
    r->past.loads = then->loads;
    return HC_OK;
}

static hc_status join(resumer *r, hc_error *err)
{
    hc_past *past = &r->past;
    HC_CATCH(&past->arena, err);
    past->resumption.has_checkpoint = true;
    HC_TRY(
        hc_check_same_model(&past->arena, &past->resumption.checkpoint, r->given, &r->model, err));
    HC_TRY(check_loads(r, err));
    HC_TRY(join_settings(r, err));
    HC_TRY(join_cells(r, err));
    HC_TRY(join_loads(r, err));
    past->changes = hc_arena_format(&past->arena, "%s%s",
                                    hc_values_text(&past->resumption.checkpoint.facts, "changes"),
                                    past->resumption.changes);
    return HC_OK;
}

static hc_status refuse(const resumer *r, hc_error *err)
{
    const hc_error cause = *err;
    return hc_fail(err, cause.status, "cannot resume the run in %s: %s", r->folder.text,
                   cause.message);
}

static hc_status compare(const resumer *r, hc_sim *sim, hc_error *err)
{
    hc_arena arena = {0};
    hc_checkpoint now;
    hc_status status = hc_sim_checkpoint(sim, sim->past.resumption.snapshot, &arena, &now, err);
    if (!status)
        status =
            hc_check_same_problem(&sim->past.resumption.checkpoint, &now, r->has_new_settings, err);
    hc_arena_free(&arena);
    return status ? refuse(r, err) : HC_OK;
}

hc_status hc_sim_build_resumed(const hc_options *options, hc_sim **built, hc_error *err)
{
    *built = NULL;
    resumer r = {.given = options,
                 .past = {.is_resumed = true, .resumption = {.latest_step = -1, .changes = ""}},
                 .options = *options};
    hc_status status = hc_comm_create(options->communicator, &r.comm, err);
    if (!status) status = find(&r, err);
    if (!status && *r.path.text && hc_comm_agree(r.comm, join(&r, err), err))
        status = refuse(&r, err);
    hc_comm_destroy(r.comm);

    r.options.resume = r.past.resumption.snapshot;
    if (!status) status = hc_sim_build(&r.options, built, err);
    if (status) {
        hc_arena_free(&r.past.arena);
        return status;
    }
    (*built)->past = r.past;
    hc_sim_publish(*built);
    (*built)->state.first_step = r.past.resumption.checkpoint.step;
    return *r.path.text ? compare(&r, *built, err) : HC_OK;
}

const hc_resumption *hc_sim_get_resumption(const hc_sim *sim)
{
    return sim->past.is_resumed ? &sim->past.resumption : NULL;
}
