// Bringing fields and outputs to the host.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "sim/private.h"

// Processors disagree about the sign and payload of a NaN.
static void unify_nans(void *values, int64_t count, hc_precision precision)
{
    float *floats = values;
    double *doubles = values;
    if (precision == HC_F32)
        for (int64_t k = 0; k < count; k++) floats[k] = isnan(floats[k]) ? NAN : floats[k];
    else
        for (int64_t k = 0; k < count; k++)
            doubles[k] = isnan(doubles[k]) ? (double)NAN : doubles[k];
}

static hc_status fetch(hc_sim *sim, int index, hc_error *err)
{
    const hc_plan *plan = sim->setup.plan;
    const hc_edge value = plan->model->outputs.items[index].value;
    const hc_node *node = hc_node_of(plan->graph, value);
    const bool is_stored = node->op == HC_OP_LOAD && !value.shift[0] && !value.shift[1];
    const int array = is_stored ? node->slot : hc_plan_output_array(plan);
    if (!is_stored) {
        HC_TRY(hc_sim_prepare(sim, &sim->outputs[index], (hc_task){.value = value, .array = array},
                              err));
        hc_program_launch(&sim->outputs[index], &sim->storage, hc_sim_now(sim));
    }
    HC_TRY(hc_storage_download(&sim->storage, array, err));
    unify_nans(sim->storage.host, hc_piece_cells(&sim->contents.piece), sim->info.precision);
    return HC_OK;
}

hc_status hc_sim_fetch(hc_sim *sim, int index, const void **values, hc_error *err)
{
    const fenv_t callers = hc_enter_default_arithmetic();
    const hc_status status = fetch(sim, index, err);
    fesetenv(&callers);
    *values = sim->storage.host;
    return status;
}

// Each block's owner lays it into the global array and sends it to the rest, a run of rows at a
// time.
static void spread(hc_sim *sim, const char *mine, char *all)
{
    const hc_partition *partition = &sim->setup.partition;
    const size_t size = sim->info.precision;
    for (int block = 0; block < hc_partition_blocks(partition); block++) {
        const hc_box box = hc_partition_box(partition, block);
        const int owner = hc_partition_owner(partition, block);
        const int64_t rows = partition->split[0] == 1 ? hc_box_extent(&box, 1) : 1;
        const size_t bytes = (size_t)(hc_box_extent(&box, 0) * rows) * size;
        for (int64_t j = box.lo[1]; j < box.hi[1]; j += rows) {
            char *run = all + (size_t)(j * partition->size[0] + box.lo[0]) * size;
            if (owner == sim->info.rank) {
                memcpy(run, mine, bytes);
                mine += bytes;
            }
            hc_comm_broadcast(sim->setup.comm, owner, run, bytes);
        }
    }
}

hc_status hc_sim_gather(hc_sim *sim, const char *name, void *values, hc_error *err)
{
    for (int k = 0; k < sim->info.array_count; k++) {
        if (strcmp(name, sim->info.array_names[k]) != 0) continue;
        const void *mine;
        HC_TRY(hc_sim_fetch(sim, k, &mine, err));
        spread(sim, mine, values);
        return HC_OK;
    }
    return hc_fail(err, HC_INVALID, "%s has no field or output '%s'", sim->info.name, name);
}

// Twice the least global index of a cell that is not finite, plus 1 if it is NaN.
static int64_t find_first_bad(const hc_sim *sim)
{
    const hc_piece *piece = &sim->contents.piece;
    const void *values = sim->storage.host;
    int64_t first = INT64_MAX, k = 0;
    for (const hc_box *box = piece->boxes; box < piece->boxes + piece->box_count; box++)
        for (int64_t j = box->lo[1]; j < box->hi[1]; j++)
            for (int64_t i = box->lo[0]; i < box->hi[0]; i++, k++) {
                const double value = sim->info.precision == HC_F32 ? ((const float *)values)[k]
                                                                   : ((const double *)values)[k];
                if (!isfinite(value))
                    first = hc_lesser(first, 2 * (j * piece->size[0] + i) + (isnan(value) != 0));
            }
    return first;
}

hc_status hc_sim_report_blow_up(hc_sim *sim, int field, hc_error *err)
{
    HC_TRY(fetch(sim, field, err));
    int64_t first = find_first_bad(sim);
    hc_comm_reduce_i64(sim->setup.comm, HC_COMM_MIN, &first, 1);

    char cell[64];
    const int64_t i = first / 2 % sim->info.size[0], j = first / 2 / sim->info.size[0];
    if (sim->info.dim == 1)
        snprintf(cell, sizeof cell, "(%" PRId64 ")", i);
    else
        snprintf(cell, sizeof cell, "(%" PRId64 ", %" PRId64 ")", i, j);
    const char *name = sim->info.array_names[field], *what = first % 2 ? "NaN" : "infinite";
    const hc_load *load = sim->setup.loads ? sim->setup.loads[field] : NULL;
    if (load)
        return hc_fail(err, HC_INVALID, "field '%s', as loaded from %s, is %s at cell %s", name,
                       load->path, what, cell);
    return hc_fail(err, HC_FAILED, "field '%s' is %s after step %" PRId64 ", first at cell %s",
                   name, what, sim->state.step, cell);
}
