// Taking a simulation back to its start with another value of a parameter, keeping its kernels and
// its memory.
#include <string.h>

#include "sim/private.h"

// These are read from their settings, and not through the graph.
static bool shapes_the_run(const char *name)
{
    return hc_is_schedule_setting(name) || !strcmp(name, "seed") || !strcmp(name, "jitter");
}

static hc_param *find_number(hc_model *model, const char *name)
{
    for (hc_param *param = model->params.items; param < HC_END(model->params); param++)
        if (!param->text && !strcmp(param->name, name)) return param;
    return NULL;
}

static hc_status note_setting(hc_setup *setup, const char *name, double value, hc_error *err)
{
    HC_CATCH(&setup->arena, err);
    hc_setting *settings = (hc_setting *)setup->options.settings; // the setup's own copy
    for (int k = 0; k < setup->options.setting_count; k++)
        if (!strcmp(settings[k].name, name))
            settings[k].value = hc_arena_format(&setup->arena, "%s", hc_format_number(value).text);
    return HC_OK;
}

static hc_status start_again(hc_sim *sim, const char *name, double value, hc_error *err)
{
    HC_TRY(hc_comm_agree(sim->setup->comm, note_setting(sim->setup, name, value, err), err));
    sim->now = (hc_moment){.registers = sim->registers->values};
    sim->state = (hc_sim_state){.monitors = sim->monitors, .monitor_known = sim->monitor_known};
    memset(sim->registers->values, 0, sim->setup->model->scalars.count * sizeof(double));
    sim->uniforms_changed = sim->constants_changed = true;
    sim->is_untidy = false;
    HC_TRY(hc_sim_place_points(sim, err));
    HC_TRY(hc_sim_gather_data(sim, true, err));
    HC_TRY(hc_sim_run_top_level(sim, err));
    return hc_sim_take_first_look(sim, err);
}

hc_status hc_sim_restart(hc_sim *sim, const char *name, double value, bool *is_done, hc_error *err)
{
    hc_model *model = sim->setup->model;
    hc_param *param = find_number(model, name);
    *is_done = false;
    if (!param || shapes_the_run(name) || sim->setup->options.resume || sim->broken.status)
        return HC_OK;

    const fenv_t callers = hc_enter_default_arithmetic();
    hc_model_set_param(model, param, value, (hc_edge){0});
    *is_done = !hc_comm_any(sim->setup->comm, !hc_model_premises_hold(model));
    return hc_leave_arithmetic(&callers, *is_done ? start_again(sim, name, value, err) : HC_OK);
}
