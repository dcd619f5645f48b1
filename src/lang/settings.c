// Values given from outside the model, and the length of the run.
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "lang/lower.h"

enum { DEFAULT_REPORT = 100 };

// Step counts stay exact as doubles.
static const double max_steps = 9e15;

static const char *const always_settable[] = {"steps", "until", "report", "dt"};

const char *hc_find_setting(const hc_lowering *l, const char *name)
{
    for (int k = l->options->setting_count - 1; k >= 0; k--)
        if (!strcmp(l->options->settings[k].name, name)) return l->options->settings[k].value;
    return NULL;
}

double hc_setting_number(hc_lowering *l, const char *name, const char *text)
{
    const char *end;
    const double value = hc_parse_number(text, &end);
    if (end == text || end[strspn(end, " \t")] || !isfinite(value))
        hc_raise(l->arena, HC_INVALID,
                 "'%s' must be set to a number, such as 0.25 or 1e-8, not '%s'", name, text);
    return value;
}

void hc_check_settings(hc_lowering *l)
{
    for (int k = 0; k < l->options->setting_count; k++) {
        hc_suggestion suggestion = {.wanted = l->options->settings[k].name};
        bool known = false;
        for (int p = -4; p < l->model->params.count; p++) {
            const char *name = p < 0 ? always_settable[p + 4] : l->model->params.items[p].name;
            known |= !strcmp(name, suggestion.wanted);
            hc_suggestion_offer(&suggestion, name);
        }
        if (!known)
            hc_raise(l->arena, HC_INVALID, "%s has no parameter '%s'%s", l->model->name,
                     suggestion.wanted, hc_suggestion_text(l->arena, &suggestion));
    }
}

// The setting or else the model's parameter, which is checked; -1 if there is neither.
static double run_option(hc_lowering *l, const char *name, double least, bool whole)
{
    const char *setting = hc_find_setting(l, name);
    hc_global *global = hc_find_global(l, name);
    if (!setting && (!global || global->definition->kind != HC_STMT_PARAM)) return -1;

    const hc_place place = setting ? l->grid->place : global->definition->value->place;
    const double value = setting
                             ? hc_setting_number(l, name, setting)
                             : hc_expect_known(l, hc_global_value(l, global, place), place, name);
    if (value >= least && (!whole || (value == floor(value) && value <= max_steps))) return value;
    const char *problem = hc_arena_format(l->arena, "'%s' must be a %s from %d%s, but it is %s",
                                          name, whole ? "whole number" : "time", (int)least,
                                          whole ? " to 9e15" : " on", hc_format_number(value).text);
    if (setting) hc_raise(l->arena, HC_INVALID, "%s", problem);
    HC_ERROR(l, place, "%s", problem);
}

// The first n for which n dt >= until - 1e-9 dt.
static int64_t steps_until(hc_lowering *l, double until)
{
    const hc_moment start = {.dt = l->model->dt};
    const double goal = until - 1e-9 * start.dt;
    if (!(goal / start.dt <= max_steps))
        hc_raise(l->arena, HC_INVALID, "reaching t = %s would take more than 9e15 steps",
                 hc_format_number(until).text);
    int64_t steps = hc_greater((int64_t)(goal / start.dt) - 2, 0);
    while (hc_time_at(start, steps) < goal) steps++;
    return steps;
}

void hc_settle_length(hc_lowering *l)
{
    hc_model *model = l->model;
    const bool steps_given = hc_find_setting(l, "steps"), until_given = hc_find_setting(l, "until");
    const double steps = until_given && !steps_given ? -1 : run_option(l, "steps", 0, true);
    const double until = steps_given && !until_given ? -1 : run_option(l, "until", 0, false);
    const double report = run_option(l, "report", 1, true);

    model->report = report < 0 ? DEFAULT_REPORT : (int64_t)report;
    model->steps = until < 0 ? (int64_t)steps : steps_until(l, until);
    if (steps >= 0) model->steps = hc_lesser(model->steps, (int64_t)steps);
    if (model->has_step) return;
    if ((steps_given || until_given) && model->steps)
        hc_raise(l->arena, HC_INVALID, "%s has no step, so it cannot be given a length",
                 model->name);
    model->steps = 0;
}
