// Changing parameters and scalars between steps.
//
// Kernels take them as arguments, so mostly nothing else need happen. If a parameter had shaped the
// graph, the model is compiled again and the state is carried over.
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "sim/private.h"

// The first options, with every parameter that has been set since, and then this one.
static hc_status options_with(hc_setup *setup, const char *name, double value, hc_options *options,
                              hc_error *err)
{
    hc_arena *arena = &setup->arena;
    HC_CATCH(arena, err);
    const hc_model *model = setup->model;
    HC_LIST(hc_setting) settings = {0};
    for (int k = 0; k < setup->options.setting_count; k++) {
        const hc_setting *setting = &setup->options.settings[k];
        bool is_number_param = false;
        for (int p = 0; p < model->params.count; p++)
            is_number_param |=
                !model->params.items[p].text && !strcmp(model->params.items[p].name, setting->name);
        if (!is_number_param) HC_PUSH(arena, settings, *setting);
    }
    for (int p = 0; p < model->params.count; p++) {
        const hc_param *param = &model->params.items[p];
        const bool is_new = !strcmp(param->name, name);
        if (param->text || (param->fallback.node && !is_new)) continue;
        const double number = is_new ? value : hc_node_of(&model->graph, param->leaf)->value;
        const hc_setting setting = {param->name,
                                    hc_arena_format(arena, "%s", hc_format_number(number).text)};
        HC_PUSH(arena, settings, setting);
    }
    *options = setup->options;
    options->settings = settings.items;
    options->setting_count = settings.count;
    return HC_OK;
}

typedef struct {
    hc_param *param;
    double value;
    hc_edge fallback;
} change;

// Leaves `one` as what would undo it.
static void apply(hc_model *model, change *one)
{
    const change undo = {one->param, hc_node_of(&model->graph, one->param->leaf)->value,
                         one->param->fallback};
    hc_model_set_param(model, one->param, one->value, one->fallback);
    *one = undo;
}

// Makes the changes if the kernels can stay as they are. A run's length depends on which kinds of
// it are given, so giving one anew always takes compiling.
static bool change_in_place(hc_sim *sim, change *changes, int count)
{
    hc_model *model = sim->setup->model;
    for (int k = 0; k < count; k++)
        if (changes[k].param->fallback.node && hc_is_length(changes[k].param->name)) return false;
    for (int k = 0; k < count; k++) apply(model, &changes[k]);
    if (!hc_comm_any(sim->setup->comm, !hc_model_premises_hold(model))) // it may lack memory
        return true;
    while (count--) apply(model, &changes[count]);
    return false;
}

static hc_status move_points(hc_sim *sim, hc_error *err)
{
    return hc_sim_place_points(sim, err) ? hc_sim_break(sim, err) : HC_OK;
}

// Gives a copy of `past->first` with one more, which takes its place only if the set succeeds.
static hc_status list_first(hc_past *past, const char *name, double value, hc_values *first,
                            hc_error *err)
{
    HC_CATCH(&past->arena, err);
    *first = (hc_values){0};
    for (int k = 0; k < past->first.count; k++)
        hc_values_put(&past->arena, first, past->first.items[k]);
    hc_values_put_number(&past->arena, first, hc_arena_format(&past->arena, "%s", name), value);
    return HC_OK;
}

static hc_status set_param(hc_sim *sim, hc_param *param, double value, hc_error *err)
{
    hc_comm *comm = sim->setup->comm;
    if (param->text)
        return hc_fail(err, HC_INVALID, "'%s' is text, and cannot be set to a number", param->name);
    const double was = hc_node_of(&sim->setup->model->graph, param->leaf)->value;
    const bool alters = value != was && !hc_is_schedule_setting(param->name);
    hc_values first = sim->past.first;
    if (!hc_values_find(&first, param->name)) {
        const double given = param->fallback.node ? NAN : was;
        HC_TRY(hc_comm_agree(comm, list_first(&sim->past, param->name, given, &first, err), err));
    }
    if (change_in_place(sim, &(change){param, value}, 1)) {
        HC_TRY(move_points(sim, err));
    } else {
        hc_options options = {0};
        HC_TRY(
            hc_comm_agree(comm, options_with(sim->setup, param->name, value, &options, err), err));
        HC_TRY(hc_sim_compile_again(sim, options, param->name, err));
    }
    sim->past.first = first;
    sim->past.is_altered |= alters;
    return HC_OK;
}

static hc_status set_scalar(hc_sim *sim, int k, double value, hc_error *err)
{
    const hc_model *model = sim->setup->model;
    if (k == HC_DT && value <= 0)
        return hc_fail(err, HC_INVALID, "'dt' must be positive, not %s",
                       hc_format_number(value).text);
    sim->past.is_altered |= sim->registers->values[k] != value;
    sim->registers->values[k] = value;
    model->scalars.items[k].written = true;
    return k == HC_DT ? hc_sim_adopt_dt(sim, err) : HC_OK;
}

static hc_status set(hc_sim *sim, const char *name, double value, hc_error *err)
{
    const hc_model *model = sim->setup->model;
    if (!isfinite(value))
        return hc_fail(err, HC_INVALID, "'%s' must be set to a finite number", name);
    HC_TRY(hc_sim_tidy(sim, err)); // before zones can move
    hc_suggestion suggestion = {.wanted = name};
    for (int k = 0; k < model->params.count; k++) {
        if (!strcmp(model->params.items[k].name, name))
            return set_param(sim, &model->params.items[k], value, err);
        hc_suggestion_offer(&suggestion, model->params.items[k].name);
    }
    for (int k = 0; k < model->scalars.count; k++) {
        if (model->scalars.items[k].is_monitor) continue;
        hc_suggestion_offer(&suggestion, model->scalars.items[k].name);
        if (!strcmp(model->scalars.items[k].name, name)) return set_scalar(sim, k, value, err);
    }
    return hc_fail(err, HC_INVALID, "%s has no parameter or scalar '%s'%s", model->name, name,
                   hc_did_you_mean(&suggestion).text);
}

hc_status hc_sim_set(hc_sim *sim, const char *name, double value, hc_error *err)
{
    const fenv_t callers = hc_enter_default_arithmetic();
    const hc_status status = set(sim, name, value, err);
    if (!status) {
        sim->uniforms_changed = sim->is_unobserved = true;
        sim->state.stopped = false;
    }
    hc_sim_publish(sim);
    return hc_leave_arithmetic(&callers, status);
}

// Gives NULL if one is no longer given, as when a length of the other kind has replaced it.
static hc_status list_changes(hc_sim *sim, const hc_options *options, change **changes, int *count,
                              hc_error *err)
{
    HC_CATCH(&sim->past.arena, err);
    const hc_model *model = sim->setup->model;
    *changes = HC_NEW(&sim->past.arena, change, sim->past.first.count);
    for (hc_param *param = model->params.items; param < HC_END(model->params); param++) {
        if (param->text || !hc_values_find(&sim->past.first, param->name)) continue;
        const char *text = hc_setting_in(options, param->name), *end;
        if (!text) {
            *changes = NULL;
            break;
        }
        (*changes)[(*count)++] = (change){param, hc_parse_number(text, &end)};
    }
    return HC_OK;
}

hc_status hc_sim_set_again(hc_sim *sim, const hc_options *options, hc_error *err)
{
    change *changes = NULL;
    int count = 0;
    HC_TRY(hc_comm_agree(sim->setup->comm, list_changes(sim, options, &changes, &count, err), err));
    HC_TRY(changes && change_in_place(sim, changes, count)
               ? move_points(sim, err)
               : hc_sim_compile_again(sim, *options, sim->past.first.items[0].name, err));
    sim->uniforms_changed = true;
    const char *dt = hc_setting_in(options, "dt"), *end;
    if (options->resume) // the step may assign more than it did
        HC_TRY(hc_sim_restore(sim, err));
    else if (dt && hc_values_find(&sim->past.first, "dt"))
        HC_TRY(set(sim, "dt", hc_parse_number(dt, &end), err));
    HC_TRY(hc_sim_adopt_dt(sim, err));
    hc_sim_publish(sim);
    return HC_OK;
}
