// Describing how a model would run.
#include <inttypes.h>
#include <stdlib.h>

#include "emit/emit.h"
#include "sim/private.h"

#define HEADING "%-10s "

static const char *const roles[] = {[HC_INTERIOR] = "interior",
                                    [HC_RIM] = "rim",
                                    [HC_WHOLE] = "all cells",
                                    [HC_SAMPLER] = "points"};

static void add_per_axis(hc_text *text, int dim, const int64_t values[HC_AXES])
{
    for (int axis = 0; axis < dim; axis++)
        hc_text_add(text, "%s%" PRId64, axis ? " x " : "", values[axis]);
}

static const char *const rule_kinds[] = {
    [HC_RULE_VALUE] = "value", [HC_RULE_DIRICHLET] = "dirichlet", [HC_RULE_NEUMANN] = "neumann"};

static void describe_mesh(hc_text *text, const hc_sim_mesh *mesh)
{
    int64_t ghosts = 0;
    for (int s = 0; s < mesh->share_count; s++) ghosts += mesh->shares[s].count.ghosts;
    hc_text_add(text, "\n" HEADING "%dD, volume %s, %" PRId64 " sides, %" PRId64 " ghosts", "",
                mesh->outline.dim, hc_format_number(mesh->outline.volume).text,
                mesh->layout.side_count, ghosts);
    if (mesh->outline.group_count) hc_text_add(text, "\n" HEADING, "groups");
    for (int g = 0; g < mesh->outline.group_count; g++)
        hc_text_add(text, "%s%s", g ? ", " : "", mesh->outline.groups[g].name);
}

static void add_rule(hc_text *text, const hc_rule *rule)
{
    if (rule && rule->value.node)
        hc_text_add(text, " %s (line %d)", rule_kinds[rule->kind], hc_place_line(rule->place));
    else
        hc_text_add(text, " no rule");
}

// A label goes by the first of its groups.
static void add_wall_rules(hc_text *text, const hc_mesh_outline *mesh, const hc_field *field)
{
    for (int label = 0; label < mesh->label_count; label++) {
        if (!mesh->is_wall[label]) continue;
        const char *name = "other walls";
        for (int g = mesh->group_count - 1; g >= 0; g--)
            if (!mesh->groups[g].of_cells && mesh->groups[g].has_label[label])
                name = mesh->groups[g].name;
        hc_text_add(text, ", %s", name);
        add_rule(text, field->wall_rules ? &field->wall_rules[label] : NULL);
    }
}

static void describe_grid(hc_text *text, const hc_setup *setup)
{
    const hc_model *model = setup->model;
    hc_text_add(text, HEADING "%s\n" HEADING, "model", model->source->path,
                setup->mesh ? "mesh" : "grid");
    add_per_axis(text, setup->partition.dim, model->size);
    hc_text_add(text, " cells in f%d", 8 * model->precision);
    if (model->steps >= 0) hc_text_add(text, ", %" PRId64 " steps", model->steps);
    if (model->until >= 0) hc_text_add(text, ", until t = %s", hc_format_number(model->until).text);

    if (setup->mesh) describe_mesh(text, setup->mesh);

    const int *split = setup->partition.split;
    hc_text_add(text, "\n" HEADING, "blocks");
    add_per_axis(text, setup->partition.dim, (int64_t[]){split[0], split[1], split[2]});
    hc_text_add(text, " on %d %s%s\n", setup->partition.ranks, setup->cards > 1 ? "GPU" : "rank",
                setup->partition.ranks == 1 ? "" : "s");
    hc_text_add(text, HEADING "%s\n", "device",
                setup->device ? hc_device_get_info(setup->device)->name
                              : "no GPU is here; this plan is for an H200");
    for (int k = 0; k < model->params.count; k++) {
        const hc_param *param = &model->params.items[k];
        hc_text_add(text, HEADING "%s = %s\n", k ? "" : "params", param->name,
                    param->text
                        ? param->text
                        : hc_format_number(hc_node_of(&model->graph, param->leaf)->value).text);
    }
}

static void describe_field(hc_text *text, const hc_model *model, const hc_field *field,
                           bool is_confined)
{
    hc_text_add(text, "%s: %s", field->name,
                is_confined      ? "changes near the walls alone"
                : field->changes ? "changes"
                                 : "constant");
    if (field->at_faces) hc_text_add(text, ", at faces");
    if (model->mesh && !field->at_faces) add_wall_rules(text, model->mesh, field);
    for (int axis = 0; axis < model->dim && !model->mesh; axis++) {
        if (field->staggered[axis]) hc_text_add(text, ", on %c faces", "xyz"[axis]);
        if (model->periodic[axis]) hc_text_add(text, ", %c periodic", "xyz"[axis]);
        for (int side = 0; side < 2 && !model->periodic[axis]; side++) {
            hc_text_add(text, ", %c%c", "xyz"[axis], "-+"[side]);
            add_rule(text, &field->rules[axis][side]);
        }
    }
    hc_text_add(text, "\n");
}

// Adds the names of a pass's inputs or of its stores, and counts those that the compiler made.
static void add_arrays(hc_text *text, const hc_graph *graph, const hc_pass *pass, bool stores)
{
    const int count = stores ? pass->stores : pass->inputs.count;
    int unnamed = 0;
    if (count) hc_text_add(text, "; %s", stores ? "writes" : "reads");
    for (int k = 0; k < count; k++) {
        const char *name =
            stores ? hc_node_of(graph, pass->sinks.items[k])->name : pass->inputs.items[k].name;
        if (name) hc_text_add(text, " %s", name);
        unnamed += !name;
    }
    if (unnamed) hc_text_add(text, " (%d unnamed)", unnamed);
}

// The faces, edges and corners that the program fills, in any of its arrays.
static void add_exchange(hc_text *text, const hc_program *program, int dim)
{
    static const char *const kinds[][HC_AXES] = {
        {"ends"}, {"sides", "corners"}, {"faces", "edges", "corners"}};
    hc_reach all = {0};
    int counts[HC_AXES + 1] = {0};
    for (int k = 0; k < program->reach.count; k++) hc_reach_include(&all, &program->reach.items[k]);
    for (int region = 0; region < HC_REGIONS; region++)
        counts[(region % 3 != 1) + (region / 3 % 3 != 1) + (region / 9 != 1)] +=
            (int)(all.regions >> region & 1);
    hc_text_add(text, HEADING "  halo ", "");
    add_per_axis(
        text, dim,
        (int64_t[]){hc_reach_along(&all, 0), hc_reach_along(&all, 1), hc_reach_along(&all, 2)});
    hc_text_add(text, " cells deep, of %d array%s", program->reach.count,
                program->reach.count == 1 ? "" : "s");
    for (int kind = 1; kind <= dim; kind++)
        hc_text_add(text, "%s %d %s", kind == 1 ? ":" : ",", counts[kind],
                    kinds[dim - 1][kind - 1]);
    hc_text_add(text, "%s\n", program->overlaps ? "; overlapped" : "");
}

static void describe_sweeps(hc_text *text, const hc_program *program)
{
    const int sweeps = program->parts[0].variant.schedule.loops.count / 2,
              arrays = program->reach.count;
    if (!sweeps) return;
    hc_text_add(text, HEADING "  %d sweep%s of the sides", "", sweeps, sweeps == 1 ? "" : "s");
    if (arrays)
        hc_text_add(text, ", reading %d array%s across them", arrays, arrays == 1 ? "" : "s");
    hc_text_add(text, "%s\n", program->overlaps ? "; overlapped" : "");
}

// In the words of HALOCLINE_SHAPE.
static void describe_shape(hc_text *text, const hc_plan *plan, const hc_variant *variant)
{
    const hc_shape *shape = &variant->shape;
    if (!plan->target.gpu) {
        hc_text_add(text, " (rows=%d)\n", shape->lane_rows);
        return;
    }
    hc_text_add(text, " (cells=%d,rows=%d,warps=%d", shape->lane_cells, shape->lane_rows,
                shape->warps);
    if (variant->schedule.driver == HC_MARCH_GPU)
        hc_text_add(text, ",ahead=%d,rings=%d,rolled=%d", shape->ahead, shape->has_rings,
                    shape->is_rolled);
    hc_text_add(text, ")\n");
}

static void describe_pass(hc_text *text, const hc_plan *plan, const hc_program *program, int number)
{
    const hc_pass *pass = program->pass;
    hc_text_add(text, "pass %-5d %d operations a cell", number, pass->size);
    add_arrays(text, plan->graph, pass, false);
    add_arrays(text, plan->graph, pass, true);
    if (pass->readings.count)
        hc_text_add(text, "; %d reduction%s", pass->readings.count,
                    pass->readings.count == 1 ? "" : "s");
    hc_text_add(text, "\n");
    if (plan->model->mesh) {
        describe_sweeps(text, program);
        return;
    }
    if (program->reach.count) add_exchange(text, program, plan->model->dim);
    for (int k = program->part_count - 1; k >= 0; k--) {
        const hc_variant *variant = &program->parts[k].variant;
        const hc_shape *shape = &variant->shape;
        int64_t sides[HC_AXES] = {shape->width};
        sides[plan->across] = shape->height;
        sides[plan->along] = shape->length;
        hc_text_add(text, HEADING "  %s: %s, in tiles of ", "", roles[variant->role],
                    variant->schedule.driver == HC_FLAT_GPU    ? "flat"
                    : variant->schedule.driver == HC_PATCH_GPU ? "in registers"
                                                               : "marched");
        add_per_axis(text, plan->model->dim, sides);
        describe_shape(text, plan, variant);
    }
}

static void describe_step(hc_text *text, const hc_plan *plan, const hc_job *job)
{
    const hc_script *script = &job->script;
    if (!job->is_step)
        hc_text_add(text, HEADING "takes %d pass%s\n", "start", script->passes,
                    script->passes == 1 ? "" : "es");
    else if (plan->whole_steps)
        hc_text_add(text, HEADING "%d to a pass%s\n", "steps", plan->fuse,
                    plan->watches ? ", watching for a stop" : "");
    else
        hc_text_add(text, HEADING "each takes %d pass%s\n", "steps", script->passes,
                    script->passes == 1 ? "" : "es");
    bool reduced = false;
    for (int a = 0, number = 0; a < script->actions.count; a++) {
        const hc_action *action = &script->actions.items[a];
        if (action->kind == HC_DO_TEST)
            hc_text_add(text, HEADING "until the condition of line %d holds%s:\n", "repeat",
                        hc_place_line(action->event->place),
                        job->loops[a].circuit.passes ? ", on the device" : "");
        if (action->kind == HC_DO_JUMP) hc_text_add(text, HEADING "of the loop\n", "end");
        if (action->kind != HC_DO_PASS) continue;
        if (a && action[-1].kind == HC_DO_PASS)
            hc_text_add(text, HEADING "%s\n", "cut",
                        reduced ? "for the result of a reduction"
                        : plan->model->mesh
                            ? "for values that the next reads"
                            : "because an exchange costs less than a larger kernel");
        describe_pass(text, plan, &job->programs[a], ++number);
        reduced = action->pass.readings.count || action->pass.pickings.count;
    }
    if (plan->model->mesh)
        hc_text_add(text, HEADING "%d over cells or sides\n", "tables", plan->tables.count);
    else
        hc_text_add(text, HEADING "%d over the grid, %d along fewer axes\n", "tables",
                    plan->tables.count, plan->lines.count);
}

static void describe_memory(hc_text *text, const hc_setup *setup)
{
    const hc_footprint mine = hc_storage_footprint(setup);
    const int arrays = setup->plan->buffers[0] + setup->plan->buffers[1];
    double all[] = {mine.device, mine.host}, most = mine.card;
    hc_comm_reduce_f64(setup->comm, HC_COMM_SUM, all, 2);
    hc_comm_reduce_f64(setup->comm, HC_COMM_MAX, &most, 1);
    hc_text_add(text, HEADING "%s (%.0f bytes) for %d array%s", "memory",
                hc_format_bytes(all[0]).text, all[0], arrays, arrays == 1 ? "" : "s");
    if (setup->partition.ranks > 1)
        hc_text_add(text, ", at most %s on a %s", hc_format_bytes(most).text,
                    setup->cards > 1 ? "GPU" : "rank");
    hc_text_add(text, ", and %s for snapshots\n", hc_format_bytes(all[1]).text);
}

static hc_status add_kernels(hc_text *text, const hc_setup *setup, const hc_job *job,
                             const char *title, hc_error *err)
{
    for (int a = 0, number = 0; a < job->script.actions.count; a++) {
        const hc_program *program = &job->programs[a];
        number += program->pass != NULL;
        for (int k = program->part_count - 1; k >= 0; k--) {
            char *source;
            HC_TRY(hc_emit(setup->plan, &program->parts[k].variant, &source, err));
            hc_text_add(text, "// ======== Kernel: %s, pass %d, %s ========\n%s\n", title, number,
                        roles[program->parts[k].variant.role], source);
            free(source);
        }
        if (!job->loops[a].circuit.passes) continue;
        char *source;
        HC_TRY(hc_emit_tally(setup->plan, &job->script, &job->loops[a].circuit, &source, err));
        hc_text_add(text, "// ======== Kernel: %s, tally of the loop after pass %d ========\n%s\n",
                    title, number, source);
        free(source);
    }
    return HC_OK;
}

static hc_status emit_kernels(hc_text *text, hc_setup *setup, const hc_job *steps, hc_error *err)
{
    const hc_plan *plan = setup->plan;
    hc_job look = {0}, start = {0};
    HC_TRY(hc_job_plan(&look, setup,
                       plan->whole_steps ? (hc_task){HC_TASK_STEPS, plan->fuse, true}
                                         : (hc_task){HC_TASK_LOOK},
                       err));
    HC_TRY(hc_job_plan(&start, setup, (hc_task){HC_TASK_START}, err));
    hc_status status = add_kernels(text, setup, steps, "steps", err);
    if (!status)
        status = add_kernels(text, setup, &look,
                             plan->whole_steps ? "steps with monitors" : "monitors", err);
    if (!status) status = add_kernels(text, setup, &start, "start", err);
    return hc_comm_agree(setup->comm, status, err);
}

static hc_status check(hc_setup *setup, bool kernels, hc_text *text, hc_error *err)
{
    const hc_model *model = setup->model;
    HC_TRY(hc_check_result_names(model, err));
    hc_job steps = {0};
    HC_TRY(hc_job_plan(&steps, setup, (hc_task){HC_TASK_STEPS, setup->plan->fuse}, err));
    if (kernels) return emit_kernels(text, setup, &steps, err);

    describe_grid(text, setup);
    for (int f = 0; f < model->fields.count; f++) {
        hc_text_add(text, HEADING, f ? "" : "fields");
        describe_field(text, model, &model->fields.items[f], setup->plan->is_confined[f]);
    }
    for (int k = 0; k < model->monitor_groups.count; k++)
        hc_text_add(text, HEADING "%s\n", k ? "" : "monitors", model->monitor_groups.items[k].name);
    for (int k = 0; k < model->probes.count; k++)
        hc_text_add(text, HEADING "%s at %d point%s\n", k ? "" : "probes",
                    model->probes.items[k].group.name, model->probes.items[k].points,
                    model->probes.items[k].points == 1 ? "" : "s");
    for (int k = 0; k < model->graph.data.count; k++)
        hc_text_add(text, HEADING "%s, of shape %s\n", k ? "" : "reads",
                    model->graph.data.items[k]->path,
                    hc_data_shape(model->graph.data.items[k], 0).text);
    if (!model->has_step && setup->mesh)
        HC_TRY(hc_job_plan(&steps, setup, (hc_task){HC_TASK_START}, err));
    if (model->has_step || setup->mesh) describe_step(text, setup->plan, &steps);
    describe_memory(text, setup);
    return HC_OK;
}

hc_status hc_check(const hc_options *options, bool kernels, char **text, hc_error *err)
{
    hc_setup *setup;
    hc_text description = {0};
    *text = NULL;
    const fenv_t callers = hc_enter_default_arithmetic();
    hc_status status = hc_setup_create(options, true, &setup, err);
    if (!status) status = check(setup, kernels, &description, err);
    if (!status) status = hc_comm_agree(setup->comm, hc_text_finish(&description, text, err), err);
    fesetenv(&callers);
    hc_setup_destroy(setup);
    free(description.bytes);
    if (status) {
        free(*text);
        *text = NULL;
    }
    return status;
}
