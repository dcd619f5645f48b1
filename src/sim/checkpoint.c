// A simulation's uniform state and its origins, put into a checkpoint and taken back from one.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "io/checksum.h"
#include "sim/private.h"

hc_short_text hc_input_name(uint64_t checksum)
{
    hc_short_text name;
    snprintf(name.text, sizeof name.text, "%016" PRIx64, checksum);
    return name;
}

static hc_status put_input(hc_arena *arena, hc_values *inputs, const char *path, uint64_t checksum,
                           hc_error *err)
{
    HC_CATCH(arena, err);
    hc_values_put_text(arena, inputs, hc_arena_format(arena, "%s", hc_input_name(checksum).text),
                       hc_arena_format(arena, "%s", path));
    return HC_OK;
}

static hc_status add_input(hc_comm *comm, hc_arena *arena, hc_values *inputs, const char *path,
                           hc_error *err)
{
    uint64_t sum;
    const int rank = hc_comm_rank(comm), ranks = hc_comm_size(comm);
    HC_TRY(hc_comm_agree(comm, hc_checksum_file(path, rank, ranks, &sum, err), err));
    hc_comm_reduce_i64(comm, HC_COMM_SUM, (int64_t *)&sum, 1);
    return hc_comm_agree(comm, put_input(arena, inputs, path, sum, err), err);
}

// Only rank 0 need be able to see the file.
static hc_status survey_mesh(hc_sim *sim, const hc_mesh_request *mesh, hc_error *err)
{
    hc_past *past = &sim->past;
    hc_comm *comm = sim->setup->comm;
    hc_status status = HC_OK;
    if (mesh->text)
        past->mesh_checksum = hc_checksum_bytes(mesh->text, strlen(mesh->text), 0);
    else if (!sim->info.rank)
        status = hc_checksum_file(mesh->path, 0, 1, &past->mesh_checksum, err);
    HC_TRY(hc_comm_agree(comm, status, err));
    hc_comm_broadcast(comm, 0, &past->mesh_checksum, sizeof past->mesh_checksum);
    status = put_input(&past->arena, &past->inputs, mesh->path, past->mesh_checksum, err);
    return hc_comm_agree(comm, status, err);
}

// The top-level statements may need it again. If it has gone, they will say so.
static hc_status survey_earlier_input(hc_sim *sim, const char *path, hc_error *err)
{
    hc_past *past = &sim->past;
    if (hc_lists_input(&past->inputs, path) || !hc_comm_all(sim->setup->comm, !access(path, R_OK)))
        return HC_OK;
    return add_input(sim->setup->comm, &past->arena, &past->inputs, path, err);
}

static hc_status survey_inputs(hc_sim *sim, hc_error *err)
{
    hc_past *past = &sim->past;
    const hc_sim_mesh *mesh = sim->setup->mesh;
    if (past->is_surveyed) return HC_OK;
    if (mesh && mesh->request.origin == HC_MESH_FILE && !past->mesh_checksum)
        HC_TRY(survey_mesh(sim, &mesh->request, err));
    for (int k = 0; k < sim->info.input_count; k++)
        if (!hc_lists_input(&past->inputs, sim->info.inputs[k]))
            HC_TRY(
                add_input(sim->setup->comm, &past->arena, &past->inputs, sim->info.inputs[k], err));
    for (int k = 0; k < past->earlier_inputs.count; k++)
        HC_TRY(survey_earlier_input(sim, past->earlier_inputs.items[k].name, err));
    past->is_surveyed = true;
    return HC_OK;
}

void hc_list_libraries(hc_arena *arena, const hc_stmts *functions, hc_values *libraries)
{
    for (int k = 0; k < functions->count; k++) {
        const hc_source *source = functions->items[k]->place.source;
        if (k && source == functions->items[k - 1]->place.source) continue;
        // A file beside the model may use the bundled one of its own name.
        const char *name = hc_model_name(arena, source->path);
        while (hc_values_find(libraries, name)) name = hc_arena_format(arena, "%s'", name);
        hc_values_put_text(arena, libraries, name, source->text);
    }
}

static const char *size_text(hc_arena *arena, const int64_t size[HC_AXES], int dim)
{
    const char *text = hc_arena_format(arena, "%" PRId64, size[0]);
    for (int axis = 1; axis < dim; axis++)
        text = hc_arena_format(arena, "%sx%" PRId64, text, size[axis]);
    return text;
}

// All that decides the cells, apart from the model's text.
static const char *mesh_text(hc_arena *arena, const hc_mesh_request *mesh, uint64_t checksum)
{
    static const char *const kinds[] = {"lattice", "jittered", "random"};
    const char *text =
        mesh->origin == HC_MESH_FILE
            ? hc_arena_format(arena, "a file with checksum %s", hc_input_name(checksum).text)
            : hc_arena_format(arena, "%s %s, seed %" PRIu64 ", jitter %s", kinds[mesh->origin],
                              size_text(arena, mesh->size, mesh->dim), mesh->seed,
                              hc_format_number(mesh->jitter).text);
    for (int axis = 0; axis < mesh->dim; axis++)
        text = hc_arena_format(arena, "%s, %c over %s from %s", text, "xyz"[axis],
                               hc_format_number(mesh->length[axis]).text,
                               hc_format_number(mesh->corner[axis]).text);
    return text;
}

static const char *grid_text(hc_arena *arena, const hc_sim_info *info)
{
    const char *text = "";
    for (int axis = 0; axis < info->dim; axis++)
        text = hc_arena_format(arena, "%s%s%c from %s by %s", text, axis ? ", " : "", "xyz"[axis],
                               hc_format_number(info->origin[axis]).text,
                               hc_format_number(info->spacing[axis]).text);
    return text;
}

static void put_facts(const hc_sim *sim, hc_arena *arena, hc_values *facts)
{
    const hc_model *model = sim->setup->model;
    const hc_sim_mesh *mesh = sim->setup->mesh;
    hc_values_put_text(arena, facts, "name", model->name);
    hc_values_put_text(arena, facts, "model", model->source->text);
    hc_values_put_text(arena, facts, "plotted", sim->info.arrays[model->plotted].name);
    hc_values_put_text(arena, facts, "precision", model->precision == HC_F32 ? "f32" : "f64");
    hc_values_put_text(arena, facts, "size", size_text(arena, model->size, mesh ? 1 : model->dim));
    if (mesh)
        hc_values_put_text(arena, facts, "mesh",
                           mesh_text(arena, &mesh->request, sim->past.mesh_checksum));
    else
        hc_values_put_text(arena, facts, "grid", grid_text(arena, &sim->info));
    hc_values_put_text(arena, facts, "changes", sim->past.changes ? sim->past.changes : "");
    hc_values_put_number(arena, facts, "since_step", (double)sim->now.since_step);
    hc_values_put_number(arena, facts, "since_time", sim->now.since_time);
    hc_values_put_number(arena, facts, "report", (double)model->report);
}

static void put_state(const hc_sim *sim, hc_arena *arena, hc_checkpoint *checkpoint)
{
    const hc_model *model = sim->setup->model;
    for (int k = 0; k < model->scalars.count; k++) {
        const hc_scalar *scalar = &model->scalars.items[k];
        const double value = sim->registers->values[k];
        hc_values_put_number(arena,
                             scalar->is_monitor ? &checkpoint->monitors : &checkpoint->scalars,
                             scalar->name, isnan(value) ? NAN : value);
        if (!scalar->is_monitor && (scalar->changes || scalar->written))
            hc_values_put_number(arena, &checkpoint->kept, scalar->name, 1);
    }
    for (int g = 0; g < model->field_groups; g++) {
        const hc_group *group = &model->output_groups.items[g];
        const bool was_kept = hc_values_find(&sim->past.loads, group->name) ||
                              hc_values_find(&sim->past.resumption.checkpoint.kept, group->name);
        for (int f = group->first; f < group->first + group->count; f++)
            if (model->fields.items[f].changes || model->fields.items[f].written || was_kept)
                hc_values_put_number(arena, &checkpoint->kept, group->name, 1);
    }
}

static void put_options(const hc_sim *sim, hc_arena *arena, hc_checkpoint *checkpoint)
{
    const hc_options *options = &sim->setup->options;
    hc_values *kept = &checkpoint->options;
    for (int axis = 0; axis < HC_AXES && options->size[axis]; axis++)
        hc_values_put_number(arena, kept, hc_arena_format(arena, "n%c", "xyz"[axis]),
                             (double)options->size[axis]);
    if (options->precision) hc_values_put_number(arena, kept, "precision", options->precision);
    if (options->mesh) hc_values_put_text(arena, kept, "mesh", options->mesh);
    for (int k = 0; k < options->setting_count; k++)
        hc_values_put_text(arena, &checkpoint->settings, options->settings[k].name,
                           options->settings[k].value);
    for (int k = 0; k < sim->info.param_count; k++) {
        const hc_named_value *param = &sim->info.params[k];
        hc_values_put(arena, &checkpoint->params, *param);
        if (param->text || sim->setup->model->params.items[k].fallback.node) continue;
        // As it is now, since hc_sim_set() may have changed it.
        hc_values_put_text(arena, &checkpoint->settings, param->name,
                           hc_arena_format(arena, "%s", hc_format_number(param->number).text));
    }
}

static void put_first(const hc_sim *sim, hc_arena *arena, hc_checkpoint *checkpoint)
{
    const hc_model *model = sim->setup->model;
    const hc_scalar *dt = &model->scalars.items[HC_DT];
    if (dt->written && !dt->changes && hc_setting_in(&sim->setup->options, "dt")) {
        hc_values_put_number(arena, &checkpoint->first, "dt", model->dt);
        hc_values_put_text(arena, &checkpoint->settings, "dt",
                           hc_arena_format(arena, "%s", hc_format_number(sim->now.dt).text));
    }
    for (int k = 0; k < sim->past.first.count; k++)
        hc_values_put(arena, &checkpoint->first, sim->past.first.items[k]);
}

static hc_status describe(const hc_sim *sim, hc_arena *arena, hc_checkpoint *checkpoint,
                          hc_error *err)
{
    HC_CATCH(arena, err);
    *checkpoint =
        (hc_checkpoint){sim->state.step, sim->state.time, sim->state.dt, .loads = sim->past.loads};
    put_facts(sim, arena, &checkpoint->facts);
    hc_list_libraries(arena, &sim->setup->model->library, &checkpoint->libraries);
    put_state(sim, arena, checkpoint);
    put_options(sim, arena, checkpoint);
    put_first(sim, arena, checkpoint);
    for (int k = 0; k < sim->past.inputs.count; k++)
        hc_values_put(arena, &checkpoint->inputs, sim->past.inputs.items[k]);
    return HC_OK;
}

hc_status hc_sim_checkpoint(hc_sim *sim, bool has_arrays, hc_arena *arena,
                            hc_checkpoint *checkpoint, hc_error *err)
{
    const hc_setup *setup = sim->setup;
    HC_TRY(survey_inputs(sim, err));
    HC_TRY(hc_comm_agree(setup->comm, describe(sim, arena, checkpoint, err), err));
    const hc_values *loads = &sim->past.loads;
    for (int k = 0; !has_arrays && !setup->options.resume && k < loads->count; k++)
        if (!strchr(loads->items[k].name, ':'))
            HC_TRY(add_input(setup->comm, arena, &checkpoint->inputs, loads->items[k].text, err));
    return HC_OK;
}

// What an earlier run's step assigned stays as it was, even if a new setting has the step leave it.
static bool is_inherited(const hc_sim *sim, int k)
{
    const hc_scalar *scalar = &sim->setup->model->scalars.items[k];
    if (scalar->changes || scalar->given) return true;
    if (k == HC_DT && hc_setting_in(&sim->setup->options, "dt"))
        return hc_values_find(&sim->past.first, "dt");
    return hc_values_find(&sim->past.resumption.checkpoint.kept, scalar->name);
}

hc_status hc_sim_restore(hc_sim *sim, hc_error *err)
{
    const hc_checkpoint *then = &sim->past.resumption.checkpoint;
    const char *path = sim->past.resumption.snapshot;
    const hc_model *model = sim->setup->model;
    for (int k = 0; k < model->scalars.count; k++) {
        if (!is_inherited(sim, k)) continue;
        hc_scalar *scalar = &model->scalars.items[k];
        const hc_named_value *value =
            hc_values_find(scalar->is_monitor ? &then->monitors : &then->scalars, scalar->name);
        if (!value)
            return hc_fail(err, HC_INVALID, "%s has no value for '%s', which the settings now need",
                           path, scalar->name);
        sim->registers->values[k] = value->number;
        scalar->written = !scalar->given;
    }
    const double since_step = hc_values_number(&then->facts, "since_step");
    if (!(since_step >= 0 && since_step <= (double)then->step && then->step <= HC_MAX_STEPS))
        return hc_fail(err, HC_INVALID, "%s holds a step that no run reaches", path);
    sim->now =
        (hc_moment){then->step, (int64_t)since_step, hc_values_number(&then->facts, "since_time"),
                    then->dt, sim->now.registers};
    return HC_OK;
}
