// Compiling a simulation's model with other settings, and carrying its state over.
#include <string.h>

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

static hc_status note_inputs(hc_sim *sim, hc_error *err)
{
    hc_past *past = &sim->past;
    HC_CATCH(&past->arena, err);
    for (int k = 0; k < sim->info.input_count; k++)
        if (!hc_values_find(&past->earlier_inputs, sim->info.inputs[k]))
            hc_values_put_number(&past->arena, &past->earlier_inputs,
                                 hc_arena_format(&past->arena, "%s", sim->info.inputs[k]), 0);
    return HC_OK;
}

hc_status hc_sim_compile_again(hc_sim *sim, hc_options options, const char *name, hc_error *err)
{
    sim->past.is_surveyed = false;
    HC_TRY(hc_comm_agree(sim->setup->comm, note_inputs(sim, err), err));
    hc_sim *other = NULL;
    options.load_count = 0;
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
