// Changing parameters and scalars between steps.
//
// Kernels take them as arguments, so mostly nothing else need happen. If a parameter had shaped the
// graph, the model is compiled again and the state is carried over.
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "lang/fingerprint.h"
#include "sim/private.h"
#include "sim/walk.h"

static bool have_same_state(const hc_model *a, const hc_model *b)
{
    bool same = !memcmp(a->size, b->size, sizeof a->size) && a->fields.count == b->fields.count &&
                a->scalars.count == b->scalars.count && a->monitors.count == b->monitors.count &&
                !strcmp(a->source->text, b->source->text);
    for (int f = 0; same && f < a->fields.count; f++)
        same = !strcmp(a->fields.items[f].name, b->fields.items[f].name);
    for (int k = 0; same && k < a->scalars.count; k++)
        same = !strcmp(a->scalars.items[k].name, b->scalars.items[k].name);
    return same;
}

static bool are_same_meshes(const hc_mesh_request *a, const hc_mesh_request *b)
{
    bool same = a->origin == b->origin && a->jitter == b->jitter && a->seed == b->seed;
    for (int axis = 0; axis < HC_AXES; axis++)
        same &= a->corner[axis] == b->corner[axis] && a->length[axis] == b->length[axis] &&
                a->size[axis] == b->size[axis];
    return same;
}

typedef struct {
    hc_sim *sim;
    int field;
} heir;

static hc_status hand_over(const hc_piece *part, const void *values, void *user, hc_error *err)
{
    const heir *to = user;
    const hc_box window = hc_window_of(to->sim->setup, part);
    return hc_storage_upload(&to->sim->storage, to->field, &window, values, err);
}

static hc_status carry_over(hc_sim *from, hc_sim *to, const char *name, hc_error *err)
{
    const hc_model *model = from->setup->model;
    const hc_sim_mesh *mesh = from->setup->mesh;
    if (!have_same_state(model, to->setup->model) ||
        (mesh && !are_same_meshes(&mesh->request, &to->setup->mesh->request)) ||
        from->info.sides != to->info.sides)
        return hc_fail(err, HC_INVALID,
                       "'%s' cannot be set to that now: the %s, fields, scalars or monitors would "
                       "change, or the model's file has",
                       name, mesh ? "mesh" : "grid");
    for (int f = 0; f < model->fields.count; f++) {
        hc_pool_take(&to->storage.pool, f, model->fields.items[f].at_faces);
        HC_TRY(hc_storage_catch_up(&to->storage, err));
        HC_TRY(hc_sim_visit_group(
            from, &(hc_group){NULL, f, 1, .at_faces = model->fields.items[f].at_faces}, hand_over,
            &(heir){to, f}, err));
        to->setup->model->fields.items[f].written =
            model->fields.items[f].written || model->fields.items[f].changes;
    }
    for (int k = 0; k < model->scalars.count; k++)
        to->setup->model->scalars.items[k].written =
            model->scalars.items[k].written || model->scalars.items[k].changes;
    memcpy(to->registers->values, from->registers->values, model->scalars.count * sizeof(double));
    memcpy(to->monitors, from->monitors, model->monitors.count * sizeof(double));
    memcpy(to->monitor_known, from->monitor_known, model->monitors.count * sizeof(bool));
    hc_sim_listen(to, from->listener, from->listeners_data);
    to->now = from->now;
    to->now.registers = to->registers->values;

    to->state.first_step = from->state.first_step;
    to->state.seconds = from->state.seconds;
    to->state.start_seconds = from->state.start_seconds;
    to->state.breakdown = from->state.breakdown;
    to->state.compile_seconds += from->state.compile_seconds;
    return hc_sim_refresh(to, err);
}

// If `name` is the kind of length that the run does not go by, the kind that it replaces; or "".
static const char *length_replaced_by(const hc_model *model, const char *name)
{
    if (model->has_step && model->steps < 0 && !strcmp(name, "steps")) return "until";
    return model->has_step && model->until < 0 && !strcmp(name, "until") ? "steps" : "";
}

// The first options, with every parameter that has been set since, and then this one.
static hc_status options_with(hc_setup *setup, const char *name, double value, hc_options *options,
                              hc_error *err)
{
    hc_arena *arena = &setup->arena;
    HC_CATCH(arena, err);
    const hc_model *model = setup->model;
    const char *replaced = length_replaced_by(model, name);
    HC_LIST(hc_setting) settings = {0};
    for (int k = 0; k < setup->options.setting_count; k++) {
        const hc_setting *setting = &setup->options.settings[k];
        bool is_number_param = false;
        for (int p = 0; p < model->params.count; p++)
            is_number_param |=
                !model->params.items[p].text && !strcmp(model->params.items[p].name, setting->name);
        if (!is_number_param && strcmp(setting->name, replaced) != 0)
            HC_PUSH(arena, settings, *setting);
    }
    for (int p = 0; p < model->params.count; p++) {
        const hc_param *param = &model->params.items[p];
        const bool is_new = !strcmp(param->name, name);
        if (param->text || (param->fallback.node && !is_new) || !strcmp(param->name, replaced))
            continue;
        const double number = is_new ? value : hc_node_of(&model->graph, param->leaf)->value;
        const hc_setting setting = {param->name,
                                    hc_arena_format(arena, "%s", hc_format_number(number).text)};
        HC_PUSH(arena, settings, setting);
    }
    *options = setup->options;
    options->settings = settings.items;
    options->setting_count = settings.count;
    options->load_count = 0;
    return HC_OK;
}

static hc_status compile_again(hc_sim *sim, const char *name, double value, hc_error *err)
{
    hc_options options;
    hc_sim *other = NULL;
    HC_TRY(
        hc_comm_agree(sim->setup->comm, options_with(sim->setup, name, value, &options, err), err));
    hc_status status = hc_sim_build(&options, &other, err);
    if (!status) status = carry_over(sim, other, name, err);
    if (!status) {
        const hc_sim old = *sim;
        *sim = *other;
        *other = old;
        sim->past = old.past;
        other->past = (hc_past){0};
    }
    hc_sim_destroy(other);
    return status;
}

static hc_status set_param(hc_sim *sim, hc_param *param, double value, hc_error *err)
{
    hc_model *model = sim->setup->model;
    if (param->text)
        return hc_fail(err, HC_INVALID, "'%s' is text, and cannot be set to a number", param->name);
    if (*length_replaced_by(model, param->name)) return compile_again(sim, param->name, value, err);
    const hc_param before = *param;
    const double old_value = hc_node_of(&model->graph, param->leaf)->value;
    hc_model_set_param(model, param, value, (hc_edge){0});
    if (!hc_comm_any(sim->setup->comm, !hc_model_premises_hold(model))) // it may lack memory
        return hc_sim_place_points(sim, err) ? hc_sim_break(sim, err) : HC_OK;
    hc_model_set_param(model, param, old_value, before.fallback);
    return compile_again(sim, param->name, value, err);
}

// A checkpoint must tell which values the top-level statements would no longer give.
static hc_status remember_start(hc_sim *sim, hc_error *err)
{
    HC_CATCH(&sim->past.arena, err);
    const hc_model *model = sim->setup->model;
    if (!sim->past.start_prints)
        sim->past.start_prints = hc_fingerprint_start(model, model->dt, &sim->past.arena);
    return HC_OK;
}

static hc_status set(hc_sim *sim, const char *name, double value, hc_error *err)
{
    const hc_model *model = sim->setup->model;
    if (!isfinite(value))
        return hc_fail(err, HC_INVALID, "'%s' must be set to a finite number", name);
    HC_TRY(hc_comm_agree(sim->setup->comm, remember_start(sim, err), err));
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
        if (strcmp(model->scalars.items[k].name, name) != 0) continue;
        if (k == HC_DT && value <= 0)
            return hc_fail(err, HC_INVALID, "'dt' must be positive, not %s",
                           hc_format_number(value).text);
        sim->registers->values[k] = value;
        model->scalars.items[k].written = true;
        return k == HC_DT ? hc_sim_adopt_dt(sim, err) : HC_OK;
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
        sim->past.is_altered |= !hc_is_schedule_setting(name);
        sim->state.stopped = false;
    }
    hc_sim_publish(sim);
    return hc_leave_arithmetic(&callers, status);
}
