#include "sim/job.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "emit/emit.h"
#include "sim/blow_up.h"
#include "sim/launch.h"

static hc_status write_script(hc_job *job, hc_setup *setup, hc_task task, hc_error *err)
{
    hc_arena *arena = &setup->arena;
    HC_CATCH(arena, err);
    const hc_script script = hc_script_of(setup->plan, task);
    int64_t most = 0;
    for (int a = 0; a < script.actions.count; a++)
        most = hc_greater(most, script.actions.items[a].uniforms.count);
    job->values = HC_NEW(arena, double, most);
    job->bounds = HC_NEW(arena, hc_bounds, most);
    job->programs = HC_NEW(arena, hc_program, script.actions.count);
    job->loops = HC_NEW(arena, hc_device_loop, script.actions.count);
    job->script = script;
    job->is_step = task.kind == HC_TASK_STEPS;
    return HC_OK;
}

static hc_status plan_loops(hc_job *job, hc_setup *setup, hc_error *err)
{
    HC_CATCH(&setup->arena, err);
    const int count = job->script.actions.count;
    const hc_variant **variants = HC_NEW(&setup->arena, const hc_variant *, count);
    for (int a = 0; a < count; a++)
        if (job->programs[a].pass) variants[a] = &job->programs[a].parts[0].variant;
    for (int a = 0; a < count; a++) {
        if (job->script.actions.items[a].kind != HC_DO_TEST) continue;
        job->loops[a].circuit = hc_circuit_of(setup->plan, &job->script, a, variants);
        job->loops[a].circuit.halts_at_nan = job->is_step;
    }
    return HC_OK;
}

hc_status hc_job_plan(hc_job *job, hc_setup *setup, hc_task task, hc_error *err)
{
    HC_TRY(hc_comm_agree(setup->comm, write_script(job, setup, task, err), err));
    for (int a = 0; a < job->script.actions.count; a++) {
        const hc_action *action = &job->script.actions.items[a];
        if (action->kind == HC_DO_PASS)
            HC_TRY(hc_program_plan(&job->programs[a], setup, &action->pass, task, err));
    }
    if (!hc_runs_loops_itself(setup)) return HC_OK;
    return hc_comm_agree(setup->comm, plan_loops(job, setup, err), err);
}

static hc_status compile(hc_job *job, const hc_setup *setup, hc_error *err)
{
    const hc_kernel **homes[HC_MAX_PARTS * HC_MAX_PASSES];
    char *sources[HC_MAX_PARTS * HC_MAX_PASSES] = {0};
    hc_kernel *kernels[HC_MAX_PARTS * HC_MAX_PASSES];
    int count = 0;
    hc_status status = HC_OK;
    for (int a = 0; a < job->script.actions.count; a++) {
        hc_device_loop *loop = &job->loops[a];
        for (int k = 0; k < job->programs[a].part_count && !status; k++) {
            hc_part *part = &job->programs[a].parts[k];
            homes[count] = &part->launch.kernel;
            status = hc_emit(setup->plan, &part->variant, &sources[count++], err);
        }
        if (!loop->circuit.passes || status) continue;
        homes[count] = &loop->tally;
        status = hc_emit_tally(setup->plan, &job->script, &loop->circuit, &sources[count++], err);
    }
    if (!count) return HC_OK;

    status = hc_comm_agree(setup->comm, status, err);
    if (!status)
        status =
            hc_device_compile_all(setup->device, count, (const char *const *)sources, kernels, err);
    for (int k = 0; k < count; k++) {
        if (!status) *homes[k] = kernels[k];
        free(sources[k]);
    }
    return status;
}

hc_status hc_job_load(hc_job *job, hc_storage *storage, hc_error *err)
{
    HC_TRY(compile(job, storage->setup, err));
    for (int a = 0; a < job->script.actions.count; a++) {
        if (job->programs[a].pass) HC_TRY(hc_program_load(&job->programs[a], storage, err));
        if (job->loops[a].circuit.passes)
            HC_TRY(hc_loop_load(&job->loops[a], &job->script, storage, err));
    }
    job->loaded = true;
    return HC_OK;
}

void hc_job_free(hc_job *job, const hc_setup *setup)
{
    for (int a = 0; a < job->script.actions.count; a++) {
        hc_program_free(&job->programs[a], setup);
        hc_loop_free(&job->loops[a], setup);
    }
    *job = (hc_job){0};
}

static void pick_points(const hc_program *program, const hc_storage *storage,
                        hc_registers *registers)
{
    const hc_model *model = storage->setup->model;
    double *samples = program->samples;
    for (int k = 0; k < program->pass->pickings.count; k++) {
        const hc_picking picking = program->pass->pickings.items[k];
        for (int point = 0; point < model->points.items[picking.set].count; point++) {
            const double value =
                hc_interpolate(&storage->lookups.sets[picking.set], model->dim, point, samples);
            registers->values[picking.first_slot + point] = value;
            registers->bounds[picking.first_slot + point] = (hc_bounds){value, value};
        }
        memset(samples, 0, hc_sample_room(model, picking.set) * sizeof *samples);
        samples += hc_sample_room(model, picking.set);
    }
}

static hc_status run_pass(hc_program *program, hc_storage *storage, hc_registers *registers,
                          hc_moment now, hc_error *err)
{
    HC_TRY(hc_storage_catch_up(storage, err));
    HC_TRY(hc_program_follow_moves(program, storage, err));
    hc_program_launch(program, storage, now);
    if (!program->pass->readings.count && !program->pass->pickings.count) return HC_OK;
    HC_TRY(hc_program_collect(program, storage, err));
    pick_points(program, storage, registers);
    for (int k = 0; k < program->pass->readings.count; k++) {
        const hc_reading *reading = &program->pass->readings.items[k];
        registers->bounds[reading->slot] =
            hc_read_total(storage->setup->plan, reading, program->totals);
        registers->values[reading->slot] = registers->bounds[reading->slot].lo;
    }
    return HC_OK;
}

// Whether the interior of an input, or of a store counted after those, may hold anything.
static bool is_kept_by_rim(const hc_plan *plan, const hc_pass *pass, int position)
{
    if (position >= pass->inputs.count)
        return pass->is_rims && pass->is_rims[position - pass->inputs.count];
    const int array = pass->inputs.items[position].array;
    return array < plan->model->fields.count && plan->is_confined[array];
}

// A NaN that reaches `dt` or a loop is soon in every cell, so its source is sought while it is
// fresh.
static hc_status seek_suspect(const hc_pass *pass, hc_storage *storage, hc_registers *registers,
                              int64_t step, hc_error *err)
{
    bool finite = true;
    for (int k = 0; k < pass->readings.count; k++)
        finite &= isfinite(registers->values[pass->readings.items[k].slot]) != 0;
    const int count = finite ? 0 : pass->inputs.count + pass->stores;
    for (int k = 0; k < count && !registers->suspect.status; k++) {
        const hc_edge edge = k < pass->inputs.count ? pass->inputs.items[k].leaf
                                                    : pass->sinks.items[k - pass->inputs.count];
        const hc_node *array = hc_node_of(storage->setup->plan->graph, edge);
        const char *name = k < pass->inputs.count ? pass->inputs.items[k].name : array->name;
        hc_blow_up found;
        if (is_kept_by_rim(storage->setup->plan, pass, k)) continue;
        if (!name || (array->op == HC_OP_LOAD && hc_pass_overwrites(pass, array->slot))) continue;
        HC_TRY(hc_find_blow_up(storage, array->slot, &found, err));
        if (found.what)
            hc_error_set(&registers->suspect, HC_FAILED,
                         "field '%s' is %s in step %" PRId64 ", first at cell (%s)", name,
                         found.what, step, found.cell);
    }
    return HC_OK;
}

static double value_of(const hc_job *job, const hc_action *action, hc_edge edge)
{
    return job->values[hc_cone_find(&action->uniforms, edge.node)];
}

static void update_registers(const hc_job *job, const hc_graph *graph, const hc_action *action,
                             hc_registers *registers)
{
    for (int k = 0; k < action->updates.count; k++) {
        const hc_node *variable = hc_node_of(graph, action->updates.items[k].variable);
        if (variable->op == HC_OP_SCALAR)
            registers->values[variable->slot] =
                value_of(job, action, action->updates.items[k].value);
    }
}

// The ranks' rows are added up, so only one of them writes these.
static void record(const hc_job *job, const hc_action *action, const hc_storage *storage)
{
    for (int k = 0; k < action->records.count && !hc_comm_rank(storage->setup->comm); k++) {
        const hc_record *next = &action->records.items[k];
        *hc_recorder_place(&storage->recorder, storage->setup->model, next->channel, next->ahead) =
            value_of(job, action, next->value);
    }
}

// `step` is 0 for the top-level statements.
static hc_status fail_event(const hc_event *event, const char *problem, int64_t step, hc_error *err)
{
    hc_fail_at(err, HC_FAILED, event->place, "%s%s%.0" PRId64, problem, step ? " in step " : "",
               step);
    hc_mention_caller(err, event->caller);
    return HC_FAILED;
}

static hc_status count_round(const hc_plan *plan, const hc_action *test, double *registers,
                             int64_t step, hc_error *err)
{
    const double most = hc_node_of(plan->graph, test->event->max_rounds)->value;
    if (registers[test->rounds]++ < most) return HC_OK;
    char problem[120];
    snprintf(problem, sizeof problem, "this loop's condition has not come to hold in %s round%s",
             hc_format_number(most).text, most == 1 ? "" : "s");
    return fail_event(test->event, problem, step, err);
}

// Leaves a loop's rounds to the device, and says at which action the host is to go on.
static hc_status hand_over(hc_job *job, int test, hc_storage *storage, hc_registers *registers,
                           hc_moment now, int *next, hc_error *err)
{
    HC_TRY(hc_loop_run(&job->loops[test], &job->script, job->programs, storage, registers->values,
                       now, next, err));
    const hc_action *action = &job->script.actions.items[*next];
    if (action->kind != HC_DO_PASS) return HC_OK;
    ++*next;
    return seek_suspect(&action->pass, storage, registers, now.step + 1, err);
}

hc_status hc_job_run(hc_job *job, hc_storage *storage, hc_registers *registers, hc_moment now,
                     bool *taken_back, hc_error *err)
{
    const int64_t step = job->is_step ? now.step + 1 : 0;
    const hc_plan *plan = storage->setup->plan;
    const hc_script *script = &job->script;
    *taken_back = false;
    registers->suspect.status = HC_OK;
    for (int next = 0; next < script->actions.count;) {
        const hc_action *action = &script->actions.items[next];
        hc_program *program = &job->programs[next++];
        hc_pool_follow(&storage->pool, plan->graph, script, action);
        hc_evaluate(plan->graph, &action->uniforms, now, job->values);
        const bool holds = action->condition.node && value_of(job, action, action->condition) != 0;

        switch (action->kind) {
        case HC_DO_PASS:
            HC_TRY(run_pass(program, storage, registers, now, err));
            if (step && !plan->whole_steps)
                HC_TRY(seek_suspect(&action->pass, storage, registers, step, err));
            break;
        case HC_DO_UPDATE: update_registers(job, plan->graph, action, registers); break;
        case HC_DO_RECORD: record(job, action, storage); break;
        case HC_DO_WATCH:
            *taken_back =
                !hc_watch_is_clear(plan, action, now, registers->bounds, job->values, job->bounds);
            if (*taken_back) next = script->actions.count - 1;
            break;
        case HC_DO_REQUIRE:
            if (holds) break;
            return fail_event(action->event, "this requirement does not hold", step, err);
        case HC_DO_TEST:
            if (holds) {
                next = action->target;
                break;
            }
            HC_TRY(count_round(plan, action, registers->values, step, err));
            if (job->loops[next - 1].circuit.passes && !registers->suspect.status)
                HC_TRY(hand_over(job, next - 1, storage, registers, now, &next, err));
            break;
        case HC_DO_JUMP: next = action->target; break;
        case HC_DO_END: break;
        }
    }
    return HC_OK;
}
