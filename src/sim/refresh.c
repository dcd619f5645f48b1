// Keeping what is worked out once up to date: tables, lines, and the ghosts of constant fields.
#include <stdlib.h>
#include <string.h>

#include "plan/zones.h"
#include "sim/gather.h"
#include "sim/private.h"

static hc_status find_cones(hc_sim *sim, hc_error *err)
{
    const hc_plan *plan = sim->setup->plan;
    HC_CATCH(&sim->setup->arena, err);
    for (int k = 0; k < plan->tables.count + plan->lines.count; k += hc_tables_at_once(plan)) {
        hc_table *table = &sim->tables[k];
        if (table->values) continue;
        if (k < plan->tables.count) {
            table->cone = hc_cone_of(plan->graph, &plan->tables.items[k], hc_tables_at_once(plan));
        } else {
            hc_edge root = plan->lines.items[k - plan->tables.count];
            hc_flatten(plan->graph, &root, 1, INT32_MAX);
            table->cone = hc_cone_of(plan->graph, &root, 1);
        }
        table->made_from = HC_NEW(&sim->setup->arena, double, table->cone.count);
        table->values = HC_NEW(&sim->setup->arena, double, table->cone.count);
    }
    return HC_OK;
}

// Leaves its uniform values in `values`, and notes that it is about to be made from them.
static bool is_out_of_date(const hc_sim *sim, hc_table *table)
{
    const size_t bytes = table->cone.count * sizeof *table->values;
    memset(table->values, 0, bytes);
    hc_evaluate(sim->setup->plan->graph, &table->cone, sim->now, table->values);
    const bool differs = !table->made || memcmp(table->values, table->made_from, bytes) != 0;
    memcpy(table->made_from, table->values, bytes);
    table->made = true;
    return differs;
}

static void evaluate_line(const hc_setup *setup, hc_table *table, const hc_line_layout *layout,
                          const hc_box *block, void *values)
{
    const hc_model *model = setup->model;
    hc_box box = {.hi = {1, 1, 1}};
    int64_t period[HC_AXES], cell[HC_AXES];
    for (int axis = 0; axis < HC_AXES; axis++) {
        period[axis] = model->periodic[axis] ? model->size[axis] : 0;
        if (!layout->strides[axis]) continue;
        box.lo[axis] = block->lo[axis] - setup->plan->ghosts[axis];
        box.hi[axis] = block->hi[axis] + setup->plan->ghosts[axis];
    }
    for (cell[2] = box.lo[2]; cell[2] < box.hi[2]; cell[2]++)
        for (cell[1] = box.lo[1]; cell[1] < box.hi[1]; cell[1]++)
            for (cell[0] = box.lo[0]; cell[0] < box.hi[0]; cell[0]++) {
                int64_t at = layout->origin;
                for (int axis = 0; axis < HC_AXES; axis++)
                    at += (cell[axis] - block->lo[axis]) * layout->strides[axis];
                const double value =
                    hc_evaluate_at(&model->graph, &table->cone, cell, period, table->values);
                if (model->precision == HC_F32)
                    ((float *)values)[at] = hc_narrow(value);
                else
                    ((double *)values)[at] = value;
            }
}

// A line is small beside the grid, so the host works it out sooner than a kernel would compile.
static hc_status fill_line(hc_sim *sim, int line, hc_table *table, hc_error *err)
{
    const hc_setup *setup = sim->setup;
    const size_t size = setup->model->precision;
    const hc_line_layout layout = hc_line_layout_of(
        setup->plan, hc_node_of(setup->plan->graph, setup->plan->lines.items[line])->axes);
    void *values = calloc((size_t)layout.elements, size);
    if (!values) return hc_fail_memory(err);
    for (int card = 0; card < setup->cards; card++) {
        const hc_queue queue = hc_queue_on(card, HC_QUEUE_MAIN);
        char *to = (char *)hc_storage_line(&sim->storage, card, line) - layout.origin * size;
        for (int b = setup->first_block[card]; b < setup->first_block[card + 1]; b++) {
            evaluate_line(setup, table, &layout, &setup->boxes[b], values);
            hc_device_copy(setup->device, queue,
                           (hc_copy){to, values, layout.elements * size, .rows = 1});
            hc_device_wait(setup->device, queue);
            to += layout.elements * size;
        }
    }
    free(values);
    return HC_OK;
}

static hc_status exchange_constants(hc_sim *sim, hc_error *err)
{
    const hc_model *model = sim->setup->model;
    hc_reach reach[HC_MAX_FIELDS];
    int arrays[HC_MAX_FIELDS], count = 0;
    for (int f = 0; f < model->fields.count; f++) {
        if (model->fields.items[f].changes || model->fields.items[f].at_faces) continue;
        reach[count].regions = HC_ALL_REGIONS;
        for (int side = 0; side < 2 * HC_AXES; side++)
            reach[count].cells[side / 2][side % 2] = sim->setup->plan->ghosts[side / 2];
        arrays[count++] = f;
    }
    if (!count) return HC_OK;
    hc_exchange *exchange;
    HC_TRY(hc_storage_find_exchange(&sim->storage, reach, count, &exchange, err));
    hc_exchange_begin(exchange, HC_QUEUE_MAIN, hc_storage_origins(&sim->storage, arrays, count));
    hc_exchange_end(exchange);
    return HC_OK;
}

static hc_status survey_zones(hc_setup *setup, hc_error *err)
{
    HC_CATCH(&setup->arena, err);
    hc_survey_zones(setup->plan);
    return HC_OK;
}

hc_status hc_sim_place_points(hc_sim *sim, hc_error *err)
{
    hc_storage *storage = &sim->storage;
    storage->moves++;
    hc_recorder_clear(&storage->recorder, sim->setup->model);
    hc_status status = survey_zones(sim->setup, err);
    if (!status) status = hc_lookups_place_points(&storage->lookups, sim->setup, err);
    return hc_comm_agree(sim->setup->comm, status, err);
}

hc_status hc_sim_gather_data(hc_sim *sim, bool for_start, hc_error *err)
{
    const hc_plan *plan = sim->setup->plan;
    hc_storage *storage = &sim->storage;
    HC_TRY(hc_comm_agree(sim->setup->comm, find_cones(sim, err), err));
    for (int k = 0; k < plan->gathers; k++) {
        hc_table *table = &sim->tables[k];
        const bool is_wanted = for_start || !plan->is_for_start[k];
        if (is_wanted && !is_out_of_date(sim, table)) continue;
        table->made = false;
        hc_pool_release(&storage->pool, plan->arrays.tables + k); // a field may go on holding it
        if (!is_wanted) continue;
        hc_pool_take(&storage->pool, plan->arrays.tables + k, false);
        HC_TRY(hc_storage_catch_up(storage, err));
        HC_TRY(hc_comm_agree(sim->setup->comm, hc_gather(storage, k, err), err));
        table->made = sim->constants_changed = true;
    }
    return HC_OK;
}

static hc_status fill_table(hc_sim *sim, int k, hc_error *err)
{
    hc_table *table = &sim->tables[k];
    const int line = k - sim->setup->plan->tables.count;
    const hc_status status =
        line < 0 ? hc_sim_do(sim, &table->job, (hc_task){HC_TASK_TABLE, .index = k}, NULL, err)
                 : hc_comm_agree(sim->setup->comm, fill_line(sim, line, table, err), err);
    table->made = !status;
    return status;
}

hc_status hc_sim_refresh_tables(hc_sim *sim, hc_error *err)
{
    const hc_plan *plan = sim->setup->plan;
    HC_TRY(hc_sim_gather_data(sim, false, err));
    for (int k = plan->gathers; k < plan->tables.count + plan->lines.count;
         k += hc_tables_at_once(plan)) {
        const bool is_term = k >= hc_first_term(plan) && k < plan->tables.count;
        if (is_term || !is_out_of_date(sim, &sim->tables[k])) continue;
        HC_TRY(fill_table(sim, k, err));
        sim->constants_changed = true;
    }
    return HC_OK;
}

// These come last, since they read the other constants with their ghosts.
static hc_status refresh_terms(hc_sim *sim, hc_error *err)
{
    const hc_plan *plan = sim->setup->plan;
    for (int k = hc_first_term(plan); k < plan->tables.count; k++)
        if (is_out_of_date(sim, &sim->tables[k]) || sim->constants_changed)
            HC_TRY(fill_table(sim, k, err));
    return HC_OK;
}

hc_status hc_sim_refresh(hc_sim *sim, hc_error *err)
{
    if (sim->broken.status)
        return hc_fail(err, HC_FAILED, "the simulation cannot go on after this failure: %s",
                       sim->broken.message);
    if (!sim->uniforms_changed && !sim->constants_changed) return HC_OK;
    if (sim->uniforms_changed) HC_TRY(hc_sim_refresh_tables(sim, err));
    if (sim->constants_changed) HC_TRY(exchange_constants(sim, err));
    HC_TRY(refresh_terms(sim, err));
    if (sim->setup->model->steady_check.updates.count)
        HC_TRY(hc_sim_do(sim, &sim->check, (hc_task){HC_TASK_CHECK}, NULL, err));
    sim->uniforms_changed = sim->constants_changed = false;
    return HC_OK;
}
