// Naming fields and their components from outside, and reducing them on demand.
#include <stdlib.h>
#include <string.h>

#include "lang/arithmetic.h"
#include "sim/private.h"

// The component that the text after a tuple's name picks, as in ".y" or "(7)"; else -1.
static long component_named(const char *suffix)
{
    if (suffix[0] == '.' && suffix[1] >= 'x' && suffix[1] <= 'z' && !suffix[2])
        return suffix[1] - 'x';
    if (suffix[0] != '(' || suffix[1] < '0' || suffix[1] > '9') return -1;
    char *end;
    const long component = strtol(suffix + 1, &end, 10);
    return strcmp(end, ")") ? -1 : component;
}

hc_status hc_sim_select(const hc_sim *sim, const char *name, hc_selection *selection, hc_error *err)
{
    const hc_model *model = sim->setup->model;
    const size_t length = strcspn(name, ".(");
    for (int k = 0; k < model->output_groups.count; k++) {
        const hc_group *group = &model->output_groups.items[k];
        if (strlen(group->name) != length || strncmp(group->name, name, length) != 0) continue;
        *selection = (hc_selection){group->first, group->count, group->is_tuple,
                                    k < model->field_groups, group->at_faces};
        if (!name[length]) return HC_OK;
        const long component = component_named(name + length);
        if (!group->is_tuple || component < 0 || component >= group->count)
            return hc_fail(err, HC_INVALID, "'%s' names no component of '%s', which has %d", name,
                           group->name, group->is_tuple ? group->count : 0);
        *selection = (hc_selection){group->first + (int)component, 1, false, selection->is_field,
                                    group->at_faces};
        return HC_OK;
    }
    hc_suggestion suggestion = {.wanted = name};
    for (int k = 0; k < model->output_groups.count; k++)
        hc_suggestion_offer(&suggestion, model->output_groups.items[k].name);
    return hc_fail(err, HC_INVALID, "%s has no field or output '%s'%s", model->name, name,
                   hc_did_you_mean(&suggestion).text);
}

static hc_edge term_of(hc_graph *graph, hc_edge value, hc_reduction reduction, bool is_tuple)
{
    if (reduction == HC_RMS_EXP)
        return HC_MAKE(graph, HC_OP_EXP, HC_MAKE(graph, HC_OP_ADD, value, value));
    const bool squares = reduction == HC_RMS || (is_tuple && reduction != HC_SUM);
    return squares ? HC_MAKE(graph, HC_OP_MULTIPLY, value, value) : value;
}

static hc_edge reduced(hc_model *model, const hc_selection *selection, hc_reduction reduction)
{
    hc_graph *graph = &model->graph;
    hc_edge term = {0};
    for (int c = 0; c < selection->count; c++) {
        const hc_edge part = term_of(graph, model->outputs.items[selection->first + c], reduction,
                                     selection->is_tuple);
        term = c ? HC_MAKE(graph, HC_OP_ADD, term, part) : part;
    }
    if (reduction == HC_MAX || reduction == HC_MIN) {
        if (selection->is_tuple) term = HC_MAKE(graph, HC_OP_SQRT, term);
        return reduction == HC_MAX ? HC_MAKE(graph, HC_OP_GREATEST, term) : hc_least(graph, term);
    }
    return reduction == HC_SUM ? HC_MAKE(graph, HC_OP_SUM, term)
                               : HC_MAKE(graph, HC_OP_SQRT, hc_mean(model, term));
}

static hc_status find_question(hc_sim *sim, const hc_selection *selection, hc_reduction reduction,
                               int *position, hc_error *err)
{
    HC_CATCH(&sim->setup->arena, err);
    const hc_edge value = reduced(sim->setup->model, selection, reduction);
    for (*position = 0; *position < sim->questions.count; ++*position)
        if (sim->questions.items[*position].value.node == value.node) return HC_OK;
    HC_PUSH(&sim->setup->arena, sim->questions, (hc_question){value});
    return HC_OK;
}

static hc_status reduce(hc_sim *sim, const char *name, hc_reduction reduction, double *result,
                        hc_error *err)
{
    hc_selection selection;
    int position = 0;
    if ((unsigned)reduction > HC_RMS_EXP)
        return hc_fail(err, HC_INVALID, "%d is no hc_reduction", (int)reduction);
    HC_TRY(hc_sim_select(sim, name, &selection, err));
    if (selection.at_faces && reduction >= HC_RMS)
        return hc_fail(err, HC_INVALID, "'%s' is at faces, and a mean is over cells", name);
    HC_TRY(hc_sim_refresh(sim, err));
    HC_TRY(hc_comm_agree(sim->setup->comm,
                         find_question(sim, &selection, reduction, &position, err), err));
    hc_question *question = &sim->questions.items[position];
    HC_TRY(hc_sim_do(sim, &question->job, (hc_task){HC_TASK_ANSWER, .value = question->value}, NULL,
                     err));
    *result = sim->registers->values[sim->setup->plan->registers.answer];
    return HC_OK;
}

hc_status hc_sim_reduce(hc_sim *sim, const char *name, hc_reduction reduction, double *result,
                        hc_error *err)
{
    const fenv_t callers = hc_enter_default_arithmetic();
    return hc_leave_arithmetic(&callers, reduce(sim, name, reduction, result, err));
}
