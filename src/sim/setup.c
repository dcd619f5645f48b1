#include "sim/setup.h"

#include <string.h>

#include "io/array.h"
#include "sim/storage.h"

// What `check` plans for where there is no GPU: an H100.
static const hc_device_info imagined_gpu = {
    .backend = HC_CUDA, .units = 132, .bandwidth = 3.35e12, .clock = 1.98e9, .f64_ratio = 2};

static void match_loads(hc_setup *setup, const hc_options *options)
{
    const hc_model *model = setup->model;
    setup->loads = HC_NEW(&setup->arena, const hc_load *, model->fields.count);
    for (int k = 0; k < options->load_count; k++) {
        hc_suggestion suggestion = {.wanted = options->loads[k].field};
        const int field = hc_model_find_field(model, suggestion.wanted);
        for (int f = 0; f < model->fields.count; f++)
            hc_suggestion_offer(&suggestion, model->fields.items[f].name);
        if (field < 0)
            hc_raise(&setup->arena, HC_INVALID, "%s has no field '%s' to load%s", model->name,
                     suggestion.wanted, hc_suggestion_text(&setup->arena, &suggestion));
        if (setup->loads[field])
            hc_raise(&setup->arena, HC_INVALID, "the field '%s' is loaded twice",
                     suggestion.wanted);
        setup->loads[field] = &options->loads[k];
    }
}

static hc_status compile_and_split(hc_setup *setup, const hc_options *options, hc_error *err)
{
    HC_CATCH(&setup->arena, err);
    if (options->precision && options->precision != HC_F32 && options->precision != HC_F64)
        return hc_fail(err, HC_INVALID, "the precision must be HC_F32 or HC_F64");
    const hc_model *model = setup->model = hc_model_compile(&setup->arena, options);
    match_loads(setup, options);

    hc_partition *partition = &setup->partition;
    *partition = (hc_partition){.dim = model->dim, .ranks = hc_comm_size(setup->comm)};
    memcpy(partition->size, model->size, sizeof partition->size);
    memcpy(partition->periodic, model->periodic, sizeof partition->periodic);
    memcpy(partition->split, options->split, sizeof partition->split);
    HC_TRY(hc_partition_settle(partition, err));

    const int rank = hc_comm_rank(setup->comm), first = hc_partition_first_block(partition, rank);
    setup->block_count = hc_partition_first_block(partition, rank + 1) - first;
    setup->boxes = HC_NEW(&setup->arena, hc_box, setup->block_count);
    for (int b = 0; b < setup->block_count; b++)
        setup->boxes[b] = hc_partition_box(partition, first + b);

    const hc_piece piece = hc_piece_of(setup);
    for (int k = 0; k < options->load_count; k++) {
        const hc_load *load = &options->loads[k];
        HC_TRY(hc_array_read(load->path, load->dataset, load->field, &piece, NULL, err));
    }
    return HC_OK;
}

// Ranks compile together, so all of them plan for rank 0's device.
static hc_target common_target(const hc_setup *setup)
{
    const hc_device_info *info = setup->device ? hc_device_get_info(setup->device) : &imagined_gpu;
    const bool gpu = info->backend == HC_CUDA, alone = hc_comm_size(setup->comm) == 1;
    hc_target target = {
        gpu,         info->units,    info->vector_bytes, info->cache_bytes, info->bandwidth,
        info->clock, info->f64_ratio};
    for (int axis = 0; axis < 2; axis++)
        target.block[axis] = hc_ceil_div(setup->partition.size[axis], setup->partition.split[axis]);
    target.pass_seconds = (gpu ? 8e-6 : 2e-6) * (alone ? 1 : 8);
    hc_comm_broadcast(setup->comm, 0, &target, sizeof target);
    return target;
}

static hc_status make_plan(hc_setup *setup, hc_target target, int fuse, hc_error *err)
{
    HC_CATCH(&setup->arena, err);
    setup->plan = hc_plan_create(setup->model, &target, fuse);
    return HC_OK;
}

// Ranks read the model for themselves, and different ones would not keep in step.
static hc_status check_same_model(const hc_setup *setup, hc_error *err)
{
    uint64_t hash = (uint64_t)setup->model->graph.nodes.count;
    for (const char *c = setup->model->source->text; *c; c++)
        hash = hash * 1000003 + (unsigned char)*c;
    int64_t both[] = {(int64_t)(hash >> 1), -(int64_t)(hash >> 1)};
    hc_comm_reduce_i64(setup->comm, HC_COMM_MAX, both, 2);
    if (both[0] == -both[1]) return HC_OK;
    return hc_fail(err, HC_INVALID, "%s is not the same on every rank", setup->model->source->path);
}

hc_status hc_setup_init(hc_setup *setup, const hc_options *options, bool imagine_gpu, hc_error *err)
{
    HC_TRY(hc_comm_create(options->communicator, &setup->comm, err));
    HC_TRY(hc_comm_agree(setup->comm, compile_and_split(setup, options, err), err));
    HC_TRY(check_same_model(setup, err));
    const hc_status opened =
        hc_device_open(setup->comm, options->backend, options->threads, &setup->device, err);
    if (opened && !(imagine_gpu && opened == HC_FAILED && options->backend == HC_CUDA))
        return opened;
    return hc_comm_agree(setup->comm, make_plan(setup, common_target(setup), options->fuse, err),
                         err);
}

void hc_setup_free(hc_setup *setup)
{
    hc_device_close(setup->device);
    hc_comm_destroy(setup->comm);
    hc_arena_free(&setup->arena);
}
