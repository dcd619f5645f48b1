#include "sim/storage.h"

#include <stdlib.h>

#include "plan/shape.h"

static int element_bytes(const hc_setup *setup) { return (int)setup->model->precision; }
static int array_count(const hc_setup *setup) { return hc_plan_output_array(setup->plan) + 1; }

static bool changes(const hc_setup *setup, int array)
{
    return array < setup->model->fields.count && setup->model->fields.items[array].changes;
}

static int first_changing(const hc_setup *setup)
{
    for (int f = 0; f < setup->model->fields.count; f++)
        if (changes(setup, f)) return f;
    return -1;
}

static int copies_of(const hc_setup *setup, int array)
{
    if (array == hc_plan_output_array(setup->plan)) return first_changing(setup) < 0;
    return changes(setup, array) ? 2 : 1;
}

// Kernels work in whole vectors, so they read a little past a row: harmless values from the next
// one, or from the slack at the ends of the array.
static hc_block layout_of(const hc_setup *setup, const hc_box *box)
{
    const int *ghosts = setup->plan->ghosts;
    const int64_t lanes = HC_ROW_ALIGNMENT / element_bytes(setup);
    const int64_t left = hc_round_up(ghosts[0], lanes), slack = 2 * left + 2 * lanes;
    hc_block block = {.pitch = left + hc_round_up(hc_box_extent(box, 0) + ghosts[0], lanes)};
    // Rows a whole number of pages apart would share cache sets.
    if (block.pitch * element_bytes(setup) % 4096 == 0) block.pitch += lanes;
    block.origin = slack + ghosts[1] * block.pitch + left;
    block.elements = 2 * slack + (hc_box_extent(box, 1) + 2 * (int64_t)ghosts[1]) * block.pitch;
    return block;
}

// A GPU indexes lines in all its iterations, which run past a tile by less than this.
int64_t hc_line_margin(const hc_plan *plan)
{
    return 8 * hc_greater(plan->ghosts[0], plan->ghosts[1]) + 64;
}

static int64_t line_elements(const hc_setup *setup, const hc_box *box, int line)
{
    return hc_box_extent(box, hc_line_axis(setup->plan, line)) + 2 * hc_line_margin(setup->plan);
}

hc_piece hc_piece_of(const hc_setup *setup)
{
    const int64_t *size = setup->model->size;
    return (hc_piece){setup->model->dim,
                      {size[0], size[1], size[2]},
                      element_bytes(setup),
                      setup->boxes,
                      setup->block_count};
}

hc_footprint hc_storage_footprint(const hc_setup *setup)
{
    hc_footprint bytes = {0};
    for (int b = 0; b < setup->block_count; b++) {
        const hc_box *box = &setup->boxes[b];
        for (int array = 0; array < array_count(setup); array++)
            bytes.device += (double)layout_of(setup, box).elements * copies_of(setup, array) *
                            element_bytes(setup);
        for (int line = 0; line < setup->plan->lines.count; line++)
            bytes.device += (double)line_elements(setup, box, line) * element_bytes(setup);
        bytes.host += (double)hc_box_cells(box) * element_bytes(setup);
    }
    return bytes;
}

static hc_status allocate(const hc_setup *setup, int64_t elements, char **memory, hc_error *err)
{
    void *bytes = NULL;
    const hc_status status =
        hc_device_alloc(setup->device, (size_t)elements * element_bytes(setup), &bytes, err);
    *memory = bytes;
    return status;
}

static hc_status allocate_blocks(hc_storage *storage, hc_error *err)
{
    hc_setup *setup = storage->setup;
    hc_arena *arena = &setup->arena;
    HC_CATCH(arena, err);
    storage->current = HC_NEW(arena, int, array_count(setup));
    storage->origins =
        HC_NEW(arena, void *, (size_t)setup->block_count * setup->model->fields.count);
    hc_block *blocks = HC_NEW(arena, hc_block, setup->block_count);
    for (int b = 0; b < setup->block_count; b++) {
        blocks[b] = layout_of(setup, &setup->boxes[b]);
        blocks[b].copies = hc_arena_alloc(arena, array_count(setup), sizeof *blocks[b].copies);
        blocks[b].lines = HC_NEW(arena, char *, setup->plan->lines.count);
    }
    storage->blocks = blocks;

    for (int b = 0; b < setup->block_count; b++) {
        for (int array = 0; array < array_count(setup); array++)
            for (int copy = 0; copy < copies_of(setup, array); copy++)
                HC_TRY(allocate(setup, blocks[b].elements, &blocks[b].copies[array][copy], err));
        for (int line = 0; line < setup->plan->lines.count; line++)
            HC_TRY(allocate(setup, line_elements(setup, &setup->boxes[b], line),
                            &blocks[b].lines[line], err));
    }
    return HC_OK;
}

static hc_status create_exchange(const hc_storage *storage, int arrays, hc_exchange **exchange,
                                 hc_error *err)
{
    const hc_setup *setup = storage->setup;
    hc_strides *strides = calloc((size_t)setup->block_count + 1, sizeof *strides);
    hc_status status = hc_comm_agree(setup->comm, strides ? HC_OK : hc_fail_memory(err), err);
    if (!status && strides) {
        for (int b = 0; b < setup->block_count; b++)
            strides[b] = (hc_strides){{1, storage->blocks[b].pitch, storage->blocks[b].elements}};
        hc_exchange_shape shape = {&setup->partition, strides,
                                   .element_bytes = element_bytes(setup), .arrays = arrays};
        for (int axis = 0; axis < HC_AXES; axis++)
            shape.width[axis][0] = shape.width[axis][1] = setup->plan->ghosts[axis];
        status = hc_exchange_create(setup->comm, setup->device, &shape, exchange, err);
    }
    free(strides);
    return status;
}

hc_status hc_storage_init(hc_storage *storage, hc_setup *setup, hc_error *err)
{
    storage->setup = setup;
    storage->spare_for_output = first_changing(setup);
    const hc_footprint bytes = hc_storage_footprint(setup);
    HC_TRY(hc_device_check_room(setup->device, bytes.device, bytes.host, err));
    HC_TRY(hc_comm_agree(setup->comm, allocate_blocks(storage, err), err));

    int changing = 0;
    for (int f = 0; f < setup->model->fields.count; f++) changing += changes(setup, f);
    return create_exchange(storage, changing, &storage->changing, err);
}

void hc_storage_free(hc_storage *storage)
{
    hc_exchange_destroy(storage->changing);
    free(storage->host);
    const hc_setup *setup = storage->setup;
    for (int b = 0; storage->blocks && b < setup->block_count; b++) {
        for (int k = 0; k < 2 * array_count(setup); k++)
            hc_device_free(setup->device, storage->blocks[b].copies[k / 2][k % 2]);
        for (int line = 0; line < setup->plan->lines.count; line++)
            hc_device_free(setup->device, storage->blocks[b].lines[line]);
    }
}

void *hc_storage_origin(const hc_storage *storage, int block, int array, bool written)
{
    const hc_setup *setup = storage->setup;
    if (!copies_of(setup, array))
        return hc_storage_origin(storage, block, storage->spare_for_output, true);
    const int copy = storage->current[array] ^ (written && changes(setup, array));
    return storage->blocks[block].copies[array][copy] +
           storage->blocks[block].origin * element_bytes(setup);
}

void *hc_storage_line(const hc_storage *storage, int block, int line)
{
    return storage->blocks[block].lines[line] +
           hc_line_margin(storage->setup->plan) * element_bytes(storage->setup);
}

// Commits `field`, or all changing fields if that is -1.
static void commit(hc_storage *storage, hc_exchange *exchange, int field)
{
    const hc_setup *setup = storage->setup;
    int count = 0;
    for (int f = 0; f < setup->model->fields.count; f++)
        if (field < 0 || f == field) storage->current[f] ^= changes(setup, f);
    for (int b = 0; b < setup->block_count; b++)
        for (int f = 0; f < setup->model->fields.count; f++)
            if (field < 0 ? changes(setup, f) : f == field)
                storage->origins[count++] = hc_storage_origin(storage, b, f, false);
    hc_exchange_begin(exchange, HC_QUEUE_MAIN, storage->origins);
    hc_exchange_end(exchange);
}

void hc_storage_commit(hc_storage *storage) { commit(storage, storage->changing, -1); }

hc_status hc_storage_commit_field(hc_storage *storage, int field, hc_error *err)
{
    hc_exchange *exchange = NULL;
    HC_TRY(create_exchange(storage, 1, &exchange, err));
    commit(storage, exchange, field);
    const hc_status status = hc_storage_settle(storage, err);
    hc_exchange_destroy(exchange);
    return status;
}

hc_status hc_storage_need_host(hc_storage *storage, hc_error *err)
{
    const hc_piece piece = hc_piece_of(storage->setup);
    if (!storage->host)
        storage->host = malloc((size_t)(hc_piece_cells(&piece) + 1) * piece.element_bytes);
    return hc_comm_agree(storage->setup->comm, storage->host ? HC_OK : hc_fail_memory(err), err);
}

static hc_status transfer(hc_storage *storage, int array, bool upward, hc_error *err)
{
    const hc_setup *setup = storage->setup;
    HC_TRY(hc_storage_need_host(storage, err));
    char *host = storage->host;
    for (int b = 0; b < setup->block_count; b++) {
        const size_t bytes = (size_t)hc_box_extent(&setup->boxes[b], 0) * element_bytes(setup);
        const size_t rows = (size_t)hc_box_extent(&setup->boxes[b], 1);
        const size_t pitch = (size_t)storage->blocks[b].pitch * element_bytes(setup);
        void *device = hc_storage_origin(storage, b, array, upward);
        hc_device_copy(setup->device, HC_QUEUE_MAIN,
                       upward ? (hc_copy){device, host, bytes, rows, pitch, bytes}
                              : (hc_copy){host, device, bytes, rows, bytes, pitch});
        host += bytes * rows;
    }
    return hc_storage_settle(storage, err);
}

hc_status hc_storage_download(hc_storage *storage, int array, hc_error *err)
{
    return transfer(storage, array, false, err);
}
hc_status hc_storage_upload(hc_storage *storage, int array, hc_error *err)
{
    return transfer(storage, array, true, err);
}

hc_status hc_storage_settle(const hc_storage *storage, hc_error *err)
{
    return hc_comm_agree(storage->setup->comm, hc_device_finish(storage->setup->device, err), err);
}
