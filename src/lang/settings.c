// Values given from outside the model, and the length of the run.
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "lang/look_alikes.h"
#include "lang/lower.h"

enum { DEFAULT_REPORT = 100 };

// The last two are for generated meshes.
static const char *const always_settable[] = {"steps", "until", "report", "dt", "seed", "jitter"};

const char *hc_setting_in(const hc_options *options, const char *name)
{
    for (int k = options->setting_count - 1; k >= 0; k--)
        if (!strcmp(options->settings[k].name, name)) return options->settings[k].value;
    return NULL;
}

double hc_setting_number(hc_lowering *l, const char *name, const char *text)
{
    const char *end;
    const double value = hc_parse_number(text, &end);
    if (end != text && !end[strspn(end, " \t")] && isfinite(value)) return value;
    const char *suspect = hc_find_look_alike(text);
    hc_raise(l->arena, HC_INVALID,
             "'%s' must be set to a number, such as 0.25 or 1e-8, not '%s'%s%s", name, text,
             suspect ? ", which holds " : "",
             suspect ? hc_describe_look_alike(suspect) : hc_decimal_comma_advice(text));
}

bool hc_is_loaded(const hc_lowering *l, const char *field)
{
    for (int k = 0; k < l->options->load_count; k++)
        if (!strcmp(l->options->loads[k].field, field)) return true;
    return false;
}

bool hc_is_given_text(const hc_lowering *l, const char *text)
{
    for (int k = 0; k < l->options->setting_count; k++)
        if (!strcmp(l->options->settings[k].value, text)) return true;
    return l->options->mesh && !strcmp(l->options->mesh, text);
}

const char *hc_input_path(hc_lowering *l, const char *name)
{
    const char *folder = l->model->source->folder;
    const bool is_beside =
        !hc_is_given_text(l, name) && folder && name[0] != '/' && strcmp(folder, ".") != 0;
    return is_beside ? hc_arena_format(l->arena, "%s/%s", folder, name) : name;
}

static void check_loads(hc_lowering *l)
{
    for (int k = 0; k < l->options->load_count; k++) {
        const char *name = l->options->loads[k].field;
        for (int earlier = 0; earlier < k; earlier++)
            if (!strcmp(name, l->options->loads[earlier].field))
                hc_raise(l->arena, HC_INVALID, "the field '%s' is loaded twice", name);
        const hc_global *global = hc_find_global(l, name);
        if (global && global->definition->kind == HC_STMT_FIELD) continue;

        hc_suggestion suggestion = {.wanted = name};
        for (int g = 0; g < l->globals.count; g++)
            if (l->globals.items[g].definition->kind == HC_STMT_FIELD)
                hc_suggestion_offer(&suggestion, l->globals.items[g].name);
        hc_raise(l->arena, HC_INVALID, "%s has no field '%s' to load%s", l->model->name, name,
                 hc_did_you_mean(&suggestion).text);
    }
}

static void check_settings(hc_lowering *l)
{
    const int always = l->grid->kind == HC_STMT_MESH ? 6 : 4;
    for (int k = 0; k < l->options->setting_count; k++) {
        hc_suggestion suggestion = {.wanted = l->options->settings[k].name};
        bool known = false;
        for (int p = -always; p < l->model->params.count; p++) {
            const char *name = p < 0 ? always_settable[p + always] : l->model->params.items[p].name;
            known |= !strcmp(name, suggestion.wanted);
            hc_suggestion_offer(&suggestion, name);
        }
        if (known) continue;
        const hc_global *other = hc_find_global(l, suggestion.wanted);
        if (other && other->definition->place.source == l->model->source)
            HC_ERROR(l, other->definition->place,
                     "%s has no parameter '%s'; only what 'param' declares can be set",
                     l->model->name, other->name);
        hc_raise(l->arena, HC_INVALID, "%s has no parameter '%s'%s", l->model->name,
                 suggestion.wanted, hc_did_you_mean(&suggestion).text);
    }
}

void hc_check_options(hc_lowering *l)
{
    check_settings(l);
    check_loads(l);
    const char *dt = hc_setting_in(l->options, "dt");
    l->model->dt = dt ? hc_setting_number(l, "dt", dt) : 1;
    if (l->model->dt <= 0)
        hc_raise(l->arena, HC_INVALID, "'dt' must be positive, but it is set to %s", dt);
}

double hc_run_option(hc_lowering *l, const char *name, const char *noun, double least, bool whole)
{
    const char *setting = hc_setting_in(l->options, name);
    hc_global *global = hc_find_global(l, name);
    const bool is_param = global && global->definition->kind == HC_STMT_PARAM;
    if (!setting && !is_param) return -1;

    // A parameter holds its setting, and as a premise it is heeded when it is set again.
    const hc_place place = is_param ? global->definition->value->place : l->grid->place;
    const double value = is_param
                             ? hc_expect_known(l, hc_global_value(l, global, place), place, name)
                             : hc_setting_number(l, name, setting);
    if (value >= least && (!whole || (value == floor(value) && value <= HC_MAX_WHOLE)))
        return value;
    const char *problem =
        hc_arena_format(l->arena, "'%s' must be a %s from %d%s, but it is %s", name, noun,
                        (int)least, whole ? " to 9e15" : " on", hc_format_number(value).text);
    if (setting) hc_raise(l->arena, HC_INVALID, "%s", problem);
    HC_ERROR(l, place, "%s", problem);
}

void hc_settle_length(hc_lowering *l)
{
    hc_model *model = l->model;
    const bool steps_given = hc_setting_in(l->options, "steps"),
               until_given = hc_setting_in(l->options, "until");
    const double steps =
        until_given && !steps_given ? -1 : hc_run_option(l, "steps", "whole number", 0, true);
    const double until =
        steps_given && !until_given ? -1 : hc_run_option(l, "until", "time", 0, false);
    const double report = hc_run_option(l, "report", "whole number", 1, true);

    model->report = report < 0 ? DEFAULT_REPORT : (int64_t)report;
    model->steps = model->has_step ? (int64_t)steps : 0;
    model->until = model->has_step ? until : -1;
    if (!model->has_step && (steps_given || until_given) && steps != 0 && until != 0)
        hc_raise(l->arena, HC_INVALID, "%s has no step, so it cannot be given a length",
                 model->name);
}
