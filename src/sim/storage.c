#include "sim/storage.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "plan/band.h"
#include "plan/shape.h"
#include "sim/walk.h"

static size_t element_bytes(const hc_setup *setup) { return setup->model->precision; }

// Kernels work in whole vectors, so they read a little past a row: harmless values from the next
// one, or from this much slack at each end of the buffer. It also aligns the first cell.
static int64_t slack(const hc_plan *plan)
{
    return hc_round_up(3 * (int64_t)plan->ghosts[0] + 64, 64);
}

static int64_t origin_element(const hc_plan *plan)
{
    if (plan->model->mesh) return 0;
    return slack(plan) + plan->ghosts[1] * plan->strides[1] + plan->ghosts[2] * plan->strides[2];
}

static int64_t block_elements(const hc_plan *plan)
{
    return plan->block_planes * plan->strides[plan->along];
}

static int64_t buffer_elements(const hc_setup *setup, int card, bool of_sides)
{
    if (setup->mesh) return hc_mesh_elements(setup, card, of_sides);
    return 2 * slack(setup->plan) + hc_blocks_on(setup, card) * block_elements(setup->plan);
}

// How far past a block kernels index a line. A GPU does so in all its rows and iterations.
static int64_t line_margin(const hc_plan *plan, int axis)
{
    const int64_t ghosts =
        hc_greater(plan->ghosts[0], hc_greater(plan->ghosts[1], plan->ghosts[2]));
    if (!axis) return 2 * (ghosts + hc_vector_cells(plan));
    if (!plan->target.gpu) return 2 * ghosts + HC_MAX_BAND;
    return axis == plan->along ? 12 * ghosts + 8 : 2 * ghosts + HC_MAX_GROUP_ROWS;
}

hc_line_layout hc_line_layout_of(const hc_plan *plan, unsigned axes)
{
    hc_line_layout layout = {.elements = 1};
    for (int axis = 0; axis < HC_AXES; axis++) {
        if (!(axes >> axis & 1)) continue;
        layout.strides[axis] = layout.elements;
        layout.origin += line_margin(plan, axis) * layout.elements;
        layout.elements *= plan->target.block[axis] + 2 * line_margin(plan, axis);
    }
    return layout;
}

static hc_line_layout layout_of_line(const hc_plan *plan, int line)
{
    return hc_line_layout_of(plan, hc_node_of(plan->graph, plan->lines.items[line])->axes);
}

// The most that the host holds of an array on its way, with one more component of a tuple.
static int64_t host_elements(const hc_setup *setup)
{
    const hc_groups *groups = &setup->model->output_groups;
    int64_t most = 0;
    for (const hc_group *group = groups->items; group < HC_END(*groups); group++) {
        hc_walk walk;
        most =
            hc_greater(most, hc_walk_begin(&walk, setup, group, !hc_comes_in_slabs(setup, group)));
    }
    return most;
}

hc_footprint hc_storage_footprint(const hc_setup *setup)
{
    const hc_plan *plan = setup->plan;
    const double size = setup->model->precision;
    hc_footprint bytes = {.host = size * (double)host_elements(setup) + hc_recorder_bytes(setup)};
    for (int card = 0; card < setup->cards; card++) {
        double on_card = setup->mesh ? hc_mesh_fixed_bytes(setup, card) : 0;
        for (int kind = 0; kind < 2; kind++)
            on_card += size * (double)buffer_elements(setup, card, kind) * plan->buffers[kind];
        for (int line = 0; line < plan->lines.count; line++)
            on_card +=
                size * (double)layout_of_line(plan, line).elements * hc_blocks_on(setup, card);
        bytes.device += on_card;
        bytes.card = fmax(bytes.card, on_card);
    }
    return bytes;
}

static hc_status allocate_buffers(hc_storage *storage, int kind, int buffers, hc_error *err)
{
    hc_setup *setup = storage->setup;
    HC_CATCH(&setup->arena, err);
    while (storage->memory[kind].count < buffers * setup->cards) {
        const int k = HC_PUSH(&setup->arena, storage->memory[kind], NULL), card = k % setup->cards;
        const size_t bytes = (size_t)buffer_elements(setup, card, kind) * element_bytes(setup);
        if (hc_device_alloc(setup->device, card, bytes, &storage->memory[kind].items[k], err) ==
            HC_OK)
            continue;
        storage->memory[kind].count--;
        return err->status;
    }
    return HC_OK;
}

static hc_status allocate_lines(hc_storage *storage, hc_error *err)
{
    hc_setup *setup = storage->setup;
    HC_CATCH(&setup->arena, err);
    const int count = setup->plan->lines.count * setup->cards;
    storage->lines = HC_NEW(&setup->arena, void *, count);
    for (int k = 0; k < count; k++) {
        const int card = k % setup->cards;
        const size_t elements = (size_t)layout_of_line(setup->plan, k / setup->cards).elements *
                                (size_t)hc_blocks_on(setup, card);
        HC_TRY(hc_device_alloc(setup->device, card, elements * element_bytes(setup),
                               &storage->lines[k], err));
    }
    return HC_OK;
}

hc_status hc_storage_catch_up(hc_storage *storage, hc_error *err)
{
    const hc_setup *setup = storage->setup;
    for (int kind = 0; kind < 2; kind++) {
        const int buffers =
            (int)hc_greater(storage->pool.buffers[kind], setup->plan->buffers[kind]);
        if (buffers <= storage->buffers[kind]) continue;
        HC_TRY(hc_comm_agree(setup->comm, allocate_buffers(storage, kind, buffers, err), err));
        storage->buffers[kind] = buffers;
    }
    return HC_OK;
}

// Tables of terms only buy speed, so they give way unless there is room to spare.
static hc_status check_room(hc_setup *setup, hc_error *err)
{
    hc_plan *smaller = setup->plan->without_terms;
    const hc_footprint bytes = hc_storage_footprint(setup);
    const hc_status status =
        hc_device_check_room(setup->device, bytes.card * (smaller ? 1.25 : 1), bytes.host, err);
    if (!status || !smaller) return status;
    setup->plan = smaller;
    return check_room(setup, err);
}

hc_status hc_storage_init(hc_storage *storage, hc_setup *setup, hc_error *err)
{
    storage->setup = setup;
    storage->stopwatch.has_peers = setup->partition.ranks > 1;
    HC_TRY(check_room(setup, err));
    if (setup->plan->block_planes * setup->plan->target.blocks > INT32_MAX)
        return hc_fail(err, HC_INVALID,
                       "a rank's blocks have more than 2^31 rows or planes; use more ranks");
    HC_TRY(hc_network_open(setup->comm, setup->device, setup->options.transport, &storage->network,
                           err));
    hc_status status = setup->mesh ? hc_mesh_storage_init(&storage->mesh, setup, err)
                                   : allocate_lines(storage, err);
    if (!status) status = hc_lookups_load_data(&storage->lookups, setup, err);
    if (!status) status = hc_recorder_init(&storage->recorder, setup, err);
    HC_TRY(hc_comm_agree(setup->comm, status, err));
    return hc_storage_catch_up(storage, err);
}

void hc_storage_free(hc_storage *storage)
{
    const hc_setup *setup = storage->setup;
    if (!setup) return;
    hc_stopwatch_free(&storage->stopwatch, setup->device);
    for (int k = 0; k < storage->exchanges.count; k++)
        hc_exchange_destroy(storage->exchanges.items[k].exchange);
    hc_network_close(storage->network);
    hc_recorder_free(&storage->recorder, setup);
    hc_lookups_free(&storage->lookups, setup);
    hc_mesh_storage_free(&storage->mesh, setup);
    for (int kind = 0; kind < 2; kind++)
        for (int k = 0; k < storage->memory[kind].count; k++)
            hc_device_free(setup->device, storage->memory[kind].items[k]);
    for (int k = 0; storage->lines && k < setup->plan->lines.count * setup->cards; k++)
        hc_device_free(setup->device, storage->lines[k]);
}

static char *memory_of(const hc_storage *storage, int card, const hc_pool *pool, int array)
{
    const int position = hc_pool_buffer(pool, array) * storage->setup->cards + card;
    return storage->memory[hc_pool_holds_sides(pool, array)].items[position];
}

void *hc_storage_origin(const hc_storage *storage, int card, int array)
{
    return memory_of(storage, card, &storage->pool, array) +
           origin_element(storage->setup->plan) * element_bytes(storage->setup);
}

static int card_of(const hc_setup *setup, int block)
{
    int card = 0;
    while (block >= setup->first_block[card + 1]) card++;
    return card;
}

static char *block_origin(const hc_storage *storage, int block, int array)
{
    const hc_setup *setup = storage->setup;
    const int card = card_of(setup, block);
    return (char *)hc_storage_origin(storage, card, array) +
           (block - setup->first_block[card]) * block_elements(setup->plan) * element_bytes(setup);
}

void *hc_storage_line(const hc_storage *storage, int card, int line)
{
    const hc_setup *setup = storage->setup;
    return (char *)storage->lines[line * setup->cards + card] +
           layout_of_line(setup->plan, line).origin * element_bytes(setup);
}

static hc_status note_exchange(hc_storage *storage, const hc_reach *reach, int count,
                               hc_layout **layouts, hc_error *err)
{
    hc_setup *setup = storage->setup;
    hc_arena *arena = &setup->arena;
    HC_CATCH(arena, err);
    const int64_t size = setup->model->precision, *strides = setup->plan->strides;
    *layouts = HC_NEW(arena, hc_layout, count);
    for (int k = 0; k < count; k++)
        (*layouts)[k] = (hc_layout){size, {size, strides[1] * size, strides[2] * size}};
    int most = count;
    for (int k = 0; k < storage->exchanges.count; k++)
        most = (int)hc_greater(most, storage->exchanges.items[k].count);
    storage->origins =
        HC_NEW(arena, void *, (size_t)most *(setup->mesh ? setup->cards : setup->block_count));
    const hc_reach *copy = memcpy(HC_NEW(arena, hc_reach, count), reach, count * sizeof *reach);
    HC_PUSH(arena, storage->exchanges, (hc_known_exchange){count, copy});
    return HC_OK;
}

hc_status hc_storage_find_exchange(hc_storage *storage, const hc_reach *reach, int count,
                                   hc_exchange **exchange, hc_error *err)
{
    const hc_setup *setup = storage->setup;
    for (int k = 0; k < storage->exchanges.count; k++) {
        const hc_known_exchange *known = &storage->exchanges.items[k];
        *exchange = known->exchange;
        if (*exchange && known->count == count &&
            !memcmp(known->reach, reach, count * sizeof *reach))
            return HC_OK;
    }
    hc_layout *layouts = NULL;
    HC_TRY(hc_comm_agree(setup->comm, note_exchange(storage, reach, count, &layouts, err), err));
    const hc_grid_shape shape = {&setup->partition, layouts, reach, count};
    HC_TRY(setup->mesh ? hc_mesh_exchange(setup, storage->network, layouts, count, exchange, err)
                       : hc_exchange_create_grid(storage->network, &shape, exchange, err));
    storage->exchanges.items[storage->exchanges.count - 1].exchange = *exchange;
    return HC_OK;
}

void *const *hc_storage_origins(hc_storage *storage, const int *arrays, int count)
{
    const hc_setup *setup = storage->setup;
    for (int b = 0; b < (setup->mesh ? setup->cards : setup->block_count); b++)
        for (int k = 0; k < count; k++)
            storage->origins[b * count + k] = setup->mesh ? hc_storage_origin(storage, b, arrays[k])
                                                          : block_origin(storage, b, arrays[k]);
    return storage->origins;
}

// Queues a copy from the host or to it, and returns its bytes.
static size_t transfer_box(hc_storage *storage, int array, int block, const hc_box *box,
                           const char *from, char *to)
{
    const hc_setup *setup = storage->setup;
    const int64_t *strides = setup->plan->strides, size = (int64_t)element_bytes(setup);
    char *device = block_origin(storage, block, array);
    for (int axis = 0; axis < HC_AXES; axis++)
        device += (box->lo[axis] - setup->boxes[block].lo[axis]) * strides[axis] * size;
    const size_t pitch = strides[1] * size, plane = strides[2] * size;
    const size_t bytes = hc_box_extent(box, 0) * size, rows = hc_box_extent(box, 1),
                 planes = hc_box_extent(box, 2);
    hc_device_copy(
        setup->device, hc_queue_on(card_of(setup, block), HC_QUEUE_MAIN),
        from ? (hc_copy){device, from, bytes, rows, pitch, bytes, planes, plane, bytes * rows}
             : (hc_copy){to, device, bytes, rows, bytes, pitch, planes, bytes * rows, plane});
    return bytes * rows * planes;
}

void hc_storage_put(hc_storage *storage, int array, int block, const hc_box *box, const void *host)
{
    transfer_box(storage, array, block, box, host, NULL);
    hc_device_wait_all(storage->setup->device);
}

static void transfer_boxes(hc_storage *storage, int array, const hc_box *window, const char *from,
                           char *to)
{
    size_t done = 0;
    for (int b = 0; b < storage->setup->block_count; b++) {
        const hc_box part = hc_box_overlap(window, &storage->setup->boxes[b]);
        if (hc_box_cells(&part))
            done += transfer_box(storage, array, b, &part, from ? from + done : NULL,
                                 to ? to + done : NULL);
    }
}

static hc_status transfer(hc_storage *storage, int array, const hc_box *window, const char *from,
                          char *to, hc_error *err)
{
    const hc_setup *setup = storage->setup;
    if (setup->mesh) {
        hc_mesh_array parts = {.of_sides = hc_pool_holds_sides(&storage->pool, array),
                               .element_bytes = element_bytes(setup)};
        for (int card = 0; card < setup->cards; card++)
            parts.memory[card] = hc_storage_origin(storage, card, array);
        HC_TRY(hc_mesh_transfer(setup, &parts, window, from, to, err));
    } else {
        hc_device_wait_all(setup->device); // or the copies would, and with no lookout
        transfer_boxes(storage, array, window, from, to);
    }
    return hc_storage_settle(storage, err);
}

hc_status hc_storage_upload(hc_storage *storage, int array, const hc_box *window, const void *host,
                            hc_error *err)
{
    return transfer(storage, array, window, host, NULL, err);
}

hc_status hc_storage_download(hc_storage *storage, int array, const hc_box *window, void *host,
                              hc_error *err)
{
    return transfer(storage, array, window, NULL, host, err);
}

hc_status hc_storage_unshare(hc_storage *storage, int array, hc_error *err)
{
    const hc_setup *setup = storage->setup;
    if (!hc_pool_is_shared(&storage->pool, array)) return HC_OK;
    const hc_pool before = storage->pool;
    const bool of_sides = hc_pool_holds_sides(&before, array);
    hc_pool_take(&storage->pool, array, of_sides);
    if (hc_storage_catch_up(storage, err)) {
        storage->pool = before;
        return err->status;
    }
    storage->edges_came_first = false;
    for (int card = 0; card < setup->cards; card++)
        hc_device_copy(
            setup->device, hc_queue_on(card, HC_QUEUE_MAIN),
            (hc_copy){memory_of(storage, card, &storage->pool, array),
                      memory_of(storage, card, &before, array),
                      (size_t)buffer_elements(setup, card, of_sides) * element_bytes(setup),
                      .rows = 1});
    return HC_OK;
}

hc_status hc_storage_settle(hc_storage *storage, hc_error *err)
{
    const hc_status mine = hc_device_finish(storage->setup->device, err);
    const double idle_since = hc_clock();
    const hc_status status = hc_comm_agree(storage->setup->comm, mine, err);
    hc_stopwatch_waited(&storage->stopwatch, idle_since);
    return status;
}
