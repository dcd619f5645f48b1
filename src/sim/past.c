// Joining the options that a checkpoint records to those that a resumed run is given.
#include "sim/past.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
    hc_past *past;
    const hc_options *given;
    bool vouches;
    hc_options *options;
    const hc_source *model;
    hc_values changed; // the given settings that differ from the checkpoint's
} joiner;

static bool is_number(const char *text, double *number)
{
    const char *end;
    *number = hc_parse_number(text, &end);
    return end != text && !*end;
}

bool hc_is_length(const char *name) { return !strcmp(name, "steps") || !strcmp(name, "until"); }

bool hc_is_schedule_setting(const char *name)
{
    return hc_is_length(name) || !strcmp(name, "report");
}

// Checks a value that only the checkpoint gives, in case it names a file.
static hc_status vouch_for(const joiner *j, const char *option, const char *value, hc_error *err)
{
    if (!j->vouches) return HC_OK;
    return hc_check_same_file(&j->past->resumption.checkpoint, j->model, option, value, err);
}

static void note_change(joiner *j, const hc_named_value *setting)
{
    hc_arena *arena = &j->past->arena;
    const hc_checkpoint *then = &j->past->resumption.checkpoint;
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
    hc_values_put(arena, &j->changed, *setting);
    j->past->resumption.has_new_settings |= !hc_is_schedule_setting(setting->name);
    const char **changes = &j->past->resumption.changes;
    *changes =
        hc_arena_format(arena, "%sfrom step %" PRId64 ": %s = %s%s%s\n", *changes, then->step,
                        setting->name, setting->text, was ? ", was " : "", was ? was : "");
}

// A new length replaces the old one, whether that was in steps or in time.
static hc_status join_settings(joiner *j, hc_error *err)
{
    hc_arena *arena = &j->past->arena;
    const hc_values *earlier = &j->past->resumption.checkpoint.settings;
    hc_values all = {0};
    for (int k = 0; k < j->given->setting_count; k++)
        hc_values_put_text(arena, &all, j->given->settings[k].name, j->given->settings[k].value);
    for (int k = 0; k < all.count; k++) note_change(j, &all.items[k]);
    const bool has_length = hc_values_find(&all, "steps") || hc_values_find(&all, "until");
    for (const hc_named_value *old = earlier->items; old < HC_END(*earlier); old++) {
        if (!old->text || hc_values_find(&all, old->name) ||
            (has_length && hc_is_length(old->name)))
            continue;
        double number;
        if (!is_number(old->text, &number))
            HC_TRY(vouch_for(j, hc_arena_format(arena, "--set %s=", old->name), old->text, err));
        hc_values_put(arena, &all, *old);
    }
    hc_setting *settings = HC_NEW(arena, hc_setting, all.count);
    for (int k = 0; k < all.count; k++)
        settings[k] = (hc_setting){all.items[k].name, all.items[k].text};
    j->options->settings = settings;
    j->options->setting_count = all.count;
    return HC_OK;
}

// The top-level statements follow a setting that is new, whatever they had before.
static void join_first(joiner *j)
{
    const hc_values *earlier = &j->past->resumption.checkpoint.first;
    for (const hc_named_value *old = earlier->items; old < HC_END(*earlier); old++)
        if (!hc_values_find(&j->changed, old->name))
            hc_values_put_number(&j->past->arena, &j->past->first, old->name, old->number);
}

hc_status hc_past_first_options(hc_past *past, hc_options *options, hc_error *err)
{
    hc_arena *arena = &past->arena;
    HC_CATCH(arena, err);
    HC_LIST(hc_setting) settings = {0};
    for (int k = 0; k < options->setting_count; k++)
        if (!hc_values_find(&past->first, options->settings[k].name))
            HC_PUSH(arena, settings, options->settings[k]);
    for (const hc_named_value *first = past->first.items; first < HC_END(past->first); first++) {
        const char *text = hc_arena_format(arena, "%s", hc_format_number(first->number).text);
        if (!isnan(first->number)) HC_PUSH(arena, settings, (hc_setting){first->name, text});
    }
    options->settings = settings.items;
    options->setting_count = settings.count;
    return HC_OK;
}

static hc_status join_cells(joiner *j, hc_error *err)
{
    const hc_values *earlier = &j->past->resumption.checkpoint.options;
    hc_options *options = j->options;
    for (int axis = 0; axis < HC_AXES && !j->given->size[0]; axis++) {
        const double size = hc_values_number(earlier, (char[]){'n', "xyz"[axis], '\0'});
        options->size[axis] = size > 0 && size <= HC_MAX_AXIS_CELLS ? (int64_t)size : 0;
    }
    const double bytes = hc_values_number(earlier, "precision");
    if (!options->precision && bytes > 0) options->precision = bytes == HC_F32 ? HC_F32 : HC_F64;
    if (options->mesh || !*hc_values_text(earlier, "mesh")) return HC_OK;
    options->mesh = hc_values_text(earlier, "mesh");
    return vouch_for(j, "--mesh ", options->mesh, err);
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

// Once the file is gone, nothing tells where its name ends and the dataset's begins.
static const char *spelling(hc_arena *arena, hc_load load)
{
    return load.dataset ? hc_arena_format(arena, "%s:%s", load.path, load.dataset) : load.path;
}

static hc_status check_loads(joiner *j, hc_error *err)
{
    hc_arena *arena = &j->past->arena;
    for (int k = 0; k < j->given->load_count; k++) {
        const char *field = j->given->loads[k].field, *now = spelling(arena, j->given->loads[k]);
        const hc_load then = load_of(arena, &j->past->resumption.checkpoint.loads, field);
        if (strcmp(spelling(arena, then), now) != 0)
            return hc_fail(err, HC_INVALID,
                           "the run did not start by loading '%s' from %s; leave out --load, or "
                           "start a new run",
                           field, now);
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
static hc_status join_loads(joiner *j, hc_error *err)
{
    hc_arena *arena = &j->past->arena;
    const hc_checkpoint *then = &j->past->resumption.checkpoint;
    const char *snapshot = j->past->resumption.snapshot;
    const hc_values *names = snapshot ? &then->kept : &then->loads;
    hc_load *loads = HC_NEW(arena, hc_load, names->count);
    j->options->loads = loads;
    j->options->load_count = 0;
    for (int k = 0; k < names->count; k++) {
        const char *name = names->items[k].name;
        if (strchr(name, ':') || hc_values_find(&then->scalars, name)) continue;
        const hc_load load = snapshot ? (hc_load){name, snapshot} : load_of(arena, names, name);
        if (!snapshot && !is_loaded(j->given, name))
            HC_TRY(vouch_for(j, hc_arena_format(arena, "--load %s=", name), load.path, err));
        loads[j->options->load_count++] = load;
    }
    j->past->loads = then->loads;
    return HC_OK;
}

static bool has_left_out_any(const joiner *j)
{
    const hc_options *given = j->given, *joined = j->options;
    const hc_values *loads = &j->past->resumption.checkpoint.loads;
    for (int k = 0; k < loads->count; k++)
        if (!strchr(loads->items[k].name, ':') && !is_loaded(given, loads->items[k].name))
            return true;
    return joined->setting_count > given->setting_count || joined->size[0] != given->size[0] ||
           joined->precision != given->precision || joined->mesh != given->mesh;
}

hc_status hc_past_join_options(hc_past *past, const hc_options *given, bool vouches,
                               hc_options *joined, hc_error *err)
{
    joiner *j = &(joiner){past, given, vouches, joined};
    HC_CATCH(&past->arena, err);
    past->resumption.has_checkpoint = true;
    HC_TRY(
        hc_check_same_model(&past->arena, &past->resumption.checkpoint, j->given, &j->model, err));
    HC_TRY(check_loads(j, err));
    HC_TRY(join_settings(j, err));
    join_first(j);
    HC_TRY(join_cells(j, err));
    HC_TRY(join_loads(j, err));
    past->resumption.carries_options = has_left_out_any(j);
    past->changes = hc_arena_format(&past->arena, "%s%s",
                                    hc_values_text(&past->resumption.checkpoint.facts, "changes"),
                                    past->resumption.changes);
    return HC_OK;
}
