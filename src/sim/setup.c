#include "sim/setup.h"

#include <inttypes.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "halo/network.h"
#include "io/array.h"
#include "plan/variant.h"

// With less of the state than this on each GPU, one host thread could not keep them all busy.
static const double least_bytes_per_gpu = 128 << 20;

// What `check` plans for where there is no GPU: an H200.
static const hc_device_info imagined_gpu = {.backend = HC_CUDA,
                                            .units = 132,
                                            .bandwidth = 4.8e12,
                                            .clock = 1.98e9,
                                            .f64_ratio = 2,
                                            .shared_bytes = 227 << 10};

hc_piece hc_piece_of(const hc_setup *setup, const hc_group *group)
{
    const hc_model *model = setup->model;
    hc_piece piece = {model->dim,         {model->size[0], model->size[1], model->size[2]},
                      model->precision,   setup->boxes,
                      setup->block_count, group && group->is_tuple ? group->count : 0};
    if (!setup->mesh) return piece;
    piece.dim = 1;
    piece.mesh_items = group && group->at_faces ? "sides" : "cells";
    if (group && group->at_faces) {
        piece.size[0] = setup->mesh->layout.side_count;
        piece.boxes = &setup->mesh->sides;
    }
    return piece;
}

static const char *kept(hc_arena *arena, const char *text)
{
    return text ? hc_arena_format(arena, "%s", text) : NULL;
}

static void keep_options(hc_setup *setup, const hc_options *options)
{
    hc_arena *arena = &setup->arena;
    hc_setting *settings = HC_NEW(arena, hc_setting, options->setting_count);
    hc_load *loads = HC_NEW(arena, hc_load, options->load_count);
    for (int k = 0; k < options->setting_count; k++)
        settings[k] = (hc_setting){kept(arena, options->settings[k].name),
                                   kept(arena, options->settings[k].value)};
    for (int k = 0; k < options->load_count; k++) {
        const hc_load *load = &options->loads[k];
        loads[k] = (hc_load){kept(arena, load->field), kept(arena, load->path),
                             kept(arena, load->dataset)};
    }
    setup->options = *options;
    setup->options.model = kept(arena, options->model);
    setup->options.model_text = kept(arena, options->model_text);
    setup->options.transport = kept(arena, options->transport);
    setup->options.mesh = kept(arena, options->mesh);
    setup->options.resume = kept(arena, options->resume);
    setup->options.settings = settings;
    setup->options.loads = loads;
    setup->options.communicator = hc_comm_handle(setup->comm);
}

static hc_status split(hc_setup *setup, int cards, hc_error *err)
{
    const hc_model *model = setup->model;
    hc_partition *partition = &setup->partition;
    const int *given = setup->options.split;
    if (setup->mesh && (given[1] > 1 || given[2] > 1))
        return hc_fail(err, HC_INVALID, "a mesh is split into a number of blocks, as in --split 8");
    if (setup->mesh && given[0] > model->size[0])
        return hc_fail(err, HC_INVALID,
                       "the split has more blocks (%d) than the mesh has cells (%" PRId64 ")",
                       given[0], model->size[0]);
    *partition = (hc_partition){.dim = setup->mesh ? 1 : model->dim,
                                .ranks = hc_comm_size(setup->comm) * cards};
    memcpy(partition->size, model->size, sizeof partition->size);
    memcpy(partition->periodic, model->periodic, sizeof partition->periodic);
    memcpy(partition->split, setup->options.split, sizeof partition->split);
    HC_TRY(hc_partition_settle(partition, err));

    const int first_card = hc_comm_rank(setup->comm) * cards;
    const int first = hc_partition_first_block(partition, first_card);
    for (int card = 0; card <= cards; card++)
        setup->first_block[card] = hc_partition_first_block(partition, first_card + card) - first;
    setup->cards = cards;
    setup->block_count = setup->mesh ? first_card == 0 : setup->first_block[cards];
    setup->boxes = HC_NEW(&setup->arena, hc_box, setup->block_count);
    for (int b = 0; b < setup->block_count; b++)
        setup->boxes[b] =
            setup->mesh ? hc_whole_grid(setup) : hc_partition_box(partition, first + b);
    return HC_OK;
}

static hc_status parse(hc_setup *setup, const hc_options *options, hc_parsed_model *parsed,
                       hc_error *err)
{
    HC_CATCH(&setup->arena, err);
    if (options->precision && options->precision != HC_F32 && options->precision != HC_F64)
        return hc_fail(err, HC_INVALID, "the precision must be HC_F32 or HC_F64");
    keep_options(setup, options);
    hc_inputs_init(&setup->inputs);
    *parsed = hc_model_parse(&setup->arena, &setup->options, &setup->inputs.source);
    if (parsed->mesh) setup->mesh = HC_NEW(&setup->arena, hc_sim_mesh, 1);
    return HC_OK;
}

static hc_status compile_and_split(hc_setup *setup, const hc_parsed_model *parsed, hc_error *err)
{
    HC_CATCH(&setup->arena, err);
    setup->model = hc_model_lower(&setup->arena, &setup->options, parsed,
                                  setup->mesh ? &setup->mesh->outline : NULL);
    return split(setup, 1, err);
}

static hc_status check_loads(const hc_setup *setup, hc_error *err)
{
    for (int k = 0; k < setup->options.load_count && !setup->model->is_resumed; k++) {
        const hc_load *load = &setup->options.loads[k];
        const hc_groups *groups = &setup->model->output_groups;
        const hc_piece piece =
            hc_piece_of(setup, &groups->items[hc_find_group(groups, load->field)]);
        HC_TRY(hc_array_read(load->path, load->dataset, load->field, &piece, NULL, err));
        if (setup->mesh && piece.box_count)
            HC_TRY(hc_sim_mesh_check_snapshot(setup->mesh, load->path, err));
    }
    return HC_OK;
}

static int gpus_worth_taking(const hc_setup *setup)
{
    const hc_model *model = setup->model;
    if (setup->options.split[0]) return hc_partition_blocks(&setup->partition);
    const hc_box grid = hc_whole_grid(setup);
    const int arrays = model->fields.count + (setup->mesh ? 8 * model->dim : 0); // for its sides
    const double bytes = (double)hc_box_cells(&grid) * arrays * model->precision;
    return (int)fmin(bytes / least_bytes_per_gpu, HC_MAX_CARDS);
}

// Ranks compile together, so all of them plan for rank 0's device.
static hc_target common_target(const hc_setup *setup, hc_wish wish)
{
    const hc_device_info *info = setup->device ? hc_device_get_info(setup->device) : &imagined_gpu;
    const bool gpu = info->backend == HC_CUDA, alone = setup->partition.ranks == 1;
    hc_target target = {.gpu = gpu,
                        .units = info->units,
                        .vector_bytes = info->vector_bytes,
                        .cache_bytes = info->cache_bytes,
                        .bandwidth = info->bandwidth,
                        .clock = info->clock,
                        .f64_ratio = info->f64_ratio,
                        .shared_bytes = info->shared_bytes};
    for (int axis = 0; axis < HC_AXES; axis++)
        target.block[axis] = hc_ceil_div(setup->partition.size[axis], setup->partition.split[axis]);
    target.blocks = hc_partition_first_block(&setup->partition, 1);
    if (setup->mesh) target.block[0] *= target.blocks;
    target.wish = wish;
    target.pass_seconds = alone ? 2e-6 : gpu ? 64e-6 : 16e-6;
    hc_comm_broadcast(setup->comm, 0, &target, sizeof target);
    return target;
}

static hc_status split_again(hc_setup *setup, int cards, hc_error *err)
{
    HC_CATCH(&setup->arena, err);
    return split(setup, cards, err);
}

static hc_status make_plan(hc_setup *setup, hc_target target, hc_error *err)
{
    HC_CATCH(&setup->arena, err);
    HC_TRY(hc_transport_check(setup->options.transport, target.gpu ? HC_CUDA : HC_CPU, err));
    setup->plan = hc_plan_create(setup->model, &target, setup->options.fuse);
    // Copies within a card compete with its kernels for memory, so there is nothing to hide.
    setup->overlap = !setup->options.no_overlap && setup->partition.ranks > 1;
    return HC_OK;
}

// Ranks read the model for themselves, and different ones would not keep in step.
static hc_status check_same_model(const hc_setup *setup, const hc_source *source, uint64_t hash,
                                  hc_error *err)
{
    for (const char *c = source->text; *c; c++) hash = hash * 1000003 + (unsigned char)*c;
    if (hc_comm_all_equal(setup->comm, hash)) return HC_OK;
    return hc_fail(err, HC_INVALID, "%s is not the same on every rank", source->path);
}

static hc_status compile(hc_setup *setup, const hc_options *options, hc_error *err)
{
    hc_parsed_model parsed = {0};
    HC_TRY(hc_comm_agree(setup->comm, parse(setup, options, &parsed, err), err));
    if (!parsed.source) return HC_FAILED;
    HC_TRY(check_same_model(setup, parsed.source, 0, err));
    if (parsed.mesh) {
        const double began = hc_clock();
        HC_TRY(hc_sim_mesh_open(setup->mesh, setup->comm, parsed.mesh, &setup->arena, err));
        setup->mesh->seconds = hc_clock() - began;
    }
    HC_TRY(hc_comm_agree(setup->comm, compile_and_split(setup, &parsed, err), err));
    return check_same_model(setup, parsed.source, (uint64_t)setup->model->graph.nodes.count, err);
}

static hc_status deal_mesh(hc_setup *setup, hc_error *err)
{
    hc_sim_mesh *mesh = setup->mesh;
    const double bytes = hc_comm_rank(setup->comm) ? 0 : hc_sim_mesh_host_bytes(mesh);
    if (setup->device) HC_TRY(hc_device_check_room(setup->device, 0, bytes, err));
    const bool on_cpu = setup->device && !hc_device_get_info(setup->device)->queued;
    mesh->threads = on_cpu ? hc_device_get_info(setup->device)->units : omp_get_max_threads();
    mesh->slice = hc_slice_cells(&setup->plan->target);
    const double began = hc_clock();
    HC_TRY(hc_sim_mesh_deal(mesh, setup->comm, &setup->partition, err));
    mesh->seconds += hc_clock() - began;
    return HC_OK;
}

void *hc_calloc_together(hc_comm *comm, size_t bytes, hc_error *err)
{
    void *memory = calloc(1, bytes);
    if (!hc_comm_agree(comm, memory ? HC_OK : hc_fail_memory(err), err)) return memory;
    free(memory);
    return NULL;
}

hc_status hc_setup_create(const hc_options *options, bool imagine_gpu, hc_setup **created,
                          hc_error *err)
{
    hc_comm *comm;
    *created = NULL;
    HC_TRY(hc_comm_create(options->communicator, &comm, err));
    hc_setup *setup = *created = hc_calloc_together(comm, sizeof *setup, err);
    if (!setup) {
        hc_comm_destroy(comm);
        return HC_FAILED;
    }
    setup->comm = comm;
    HC_TRY(compile(setup, options, err));
    const hc_device_request request = {options->backend, options->threads,
                                       gpus_worth_taking(setup)};
    const hc_status opened = hc_device_open(setup->comm, request, &setup->device, err);
    if (opened && !(imagine_gpu && opened == HC_FAILED && options->backend == HC_CUDA))
        return opened;
    const int cards = opened ? 1 : hc_device_get_info(setup->device)->cards;
    if (cards > 1) HC_TRY(split_again(setup, cards, err)); // on a lone rank
    hc_wish wish;
    HC_TRY(hc_comm_agree(setup->comm, hc_wish_parse(getenv("HALOCLINE_SHAPE"), &wish, err), err));
    HC_TRY(hc_comm_agree(setup->comm, make_plan(setup, common_target(setup, wish), err), err));
    if (setup->mesh) HC_TRY(deal_mesh(setup, err));
    return hc_comm_agree(setup->comm, check_loads(setup, err), err);
}

void hc_setup_destroy(hc_setup *setup)
{
    if (!setup) return;
    if (setup->mesh) hc_sim_mesh_free(setup->mesh);
    hc_inputs_free(&setup->inputs);
    hc_device_close(setup->device);
    hc_comm_destroy(setup->comm);
    hc_arena_free(&setup->arena);
    free(setup);
}
