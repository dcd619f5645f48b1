// Describing how a model would run.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "emit/emit.h"
#include "sim/private.h"

#define HEADING "%-10s "

static const char *const roles[] = {
    [HC_INTERIOR] = "interior", [HC_RIM] = "rim", [HC_WHOLE] = "all cells"};

static void add_per_axis(hc_text *text, int dim, const int64_t values[HC_AXES])
{
    for (int axis = 0; axis < dim; axis++)
        hc_text_add(text, "%s%" PRId64, axis ? " x " : "", values[axis]);
}

static void describe_grid(hc_text *text, const hc_setup *setup)
{
    const hc_model *model = setup->model;
    hc_text_add(text, HEADING "%s\n" HEADING, "model", model->source->path, "grid");
    add_per_axis(text, model->dim, model->size);
    hc_text_add(text, " cells in f%d, dt = %s", 8 * model->precision,
                hc_format_number(model->dt).text);
    if (model->steps >= 0) hc_text_add(text, ", %" PRId64 " steps", model->steps);

    const int *split = setup->partition.split;
    hc_text_add(text, "\n" HEADING, "blocks");
    add_per_axis(text, model->dim, (int64_t[]){split[0], split[1], split[2]});
    hc_text_add(text, " on %d rank%s\n", setup->partition.ranks,
                setup->partition.ranks == 1 ? "" : "s");
    hc_text_add(text, HEADING "%s\n", "device",
                setup->device ? hc_device_get_info(setup->device)->name
                              : "no GPU is here; this plan is for an H100");
    for (int k = 0; k < model->params.count; k++) {
        const hc_param *param = &model->params.items[k];
        hc_text_add(text, HEADING "%s = %s\n", k ? "" : "params", param->name,
                    param->text ? param->text : hc_format_number(param->number).text);
    }
}

static void describe_field(hc_text *text, const hc_model *model, const hc_field *field)
{
    static const char *const kinds[] = {[HC_RULE_VALUE] = "value",
                                        [HC_RULE_DIRICHLET] = "dirichlet",
                                        [HC_RULE_NEUMANN] = "neumann"};
    hc_text_add(text, "%s: %s", field->name, field->changes ? "changes" : "constant");
    for (int axis = 0; axis < model->dim; axis++) {
        if (field->staggered[axis]) hc_text_add(text, ", on %c faces", "xyz"[axis]);
        if (model->periodic[axis]) hc_text_add(text, ", %c periodic", "xyz"[axis]);
        for (int side = 0; side < 2 && !model->periodic[axis]; side++) {
            const hc_rule *rule = &field->rules[axis][side];
            hc_text_add(text, ", %c%c %s", "xyz"[axis], "-+"[side],
                        rule -> value.node ? kinds[rule->kind] : "no rule");
            if (rule->value.node) hc_text_add(text, " (line %d)", hc_place_line(rule->place));
        }
    }
    hc_text_add(text, "\n");
}

static void describe_passes(hc_text *text, const hc_setup *setup, const hc_program *program)
{
    static const char *const drivers[] = {
        [HC_MARCH_CPU] = "marched", [HC_MARCH_GPU] = "marched", [HC_FLAT_GPU] = "flat"};
    const hc_plan *plan = setup->plan;
    hc_text_add(text, HEADING, "halo");
    add_per_axis(text, plan->model->dim,
                 (int64_t[]){plan->ghosts[0], plan->ghosts[1], plan->ghosts[2]});
    hc_text_add(text, " cells deep, exchanged once a pass\n");
    hc_text_add(text, HEADING "%d step%s, %d operations a cell%s\n", "pass", plan->fuse,
                plan->fuse == 1 ? "" : "s", program->pass.size,
                plan->watches ? ", watching for a stop" : "");
    for (int k = program->part_count - 1; k >= 0; k--) {
        const hc_variant *variant = &program->parts[k].variant;
        hc_text_add(text, HEADING "%s: %s, in tiles of %d x %d, %d cells a %s\n", "",
                    roles[variant->role], drivers[variant->schedule.driver], variant->shape.width,
                    variant->shape.rows, variant->shape.lane_cells,
                    plan->target.gpu ? "lane" : "vector");
    }
    hc_text_add(text, HEADING "%d over the grid, %d along one axis\n", "tables", plan->tables.count,
                plan->lines.count);
}

static void describe_memory(hc_text *text, const hc_setup *setup)
{
    const hc_footprint mine = hc_storage_footprint(setup);
    double all[] = {mine.device, mine.host}, most = mine.device;
    hc_comm_reduce_f64(setup->comm, HC_COMM_SUM, all, 2);
    hc_comm_reduce_f64(setup->comm, HC_COMM_MAX, &most, 1);
    hc_text_add(text, HEADING "%s (%.0f bytes) for arrays", "memory", hc_format_bytes(all[0]).text,
                all[0]);
    if (setup->partition.ranks > 1)
        hc_text_add(text, ", at most %s on a rank", hc_format_bytes(most).text);
    hc_text_add(text, ", and %s for snapshots\n", hc_format_bytes(all[1]).text);
}

static hc_status add_kernels(hc_text *text, const hc_setup *setup, const hc_program *program,
                             hc_error *err)
{
    for (int k = program->part_count - 1; k >= 0; k--) {
        char *source;
        HC_TRY(hc_emit(setup->plan, &program->parts[k].variant, &source, err));
        hc_text_add(text, "// ======== Kernel: %s, %d steps%s ========\n%s\n",
                    roles[program->parts[k].variant.role], program->pass.steps,
                    program->pass.observed ? ", observed" : "", source);
        free(source);
    }
    return HC_OK;
}

static hc_status check(hc_setup *setup, const hc_options *options, bool kernels, hc_text *text,
                       hc_error *err)
{
    HC_TRY(hc_setup_init(setup, options, true, err));
    const hc_model *model = setup->model;
    const int steps = model->has_step ? setup->plan->fuse : 0;
    hc_program plain = {0}, observed = {0};
    HC_TRY(hc_program_plan(&plain, setup, (hc_task){steps, false}, err));
    HC_TRY(hc_program_plan(&observed, setup, (hc_task){steps, true}, err));
    if (kernels) {
        const hc_status status = add_kernels(text, setup, &plain, err);
        return hc_comm_agree(setup->comm,
                             status ? status : add_kernels(text, setup, &observed, err), err);
    }

    describe_grid(text, setup);
    for (int f = 0; f < model->fields.count; f++) {
        hc_text_add(text, HEADING, f ? "" : "fields");
        describe_field(text, model, &model->fields.items[f]);
    }
    for (int k = 0; k < model->monitors.count; k++)
        hc_text_add(text, HEADING "%s\n", k ? "" : "monitors", model->monitors.items[k].name);
    if (model->has_step) describe_passes(text, setup, &plain);
    describe_memory(text, setup);
    return HC_OK;
}

hc_status hc_check(const hc_options *options, bool kernels, char **text, hc_error *err)
{
    hc_setup setup = {0};
    hc_text description = {0};
    *text = NULL;
    const fenv_t callers = hc_enter_default_arithmetic();
    const hc_status status = check(&setup, options, kernels, &description, err);
    fesetenv(&callers);
    hc_setup_free(&setup);
    if (!status) return hc_text_finish(&description, text, err);
    free(description.bytes);
    return status;
}
