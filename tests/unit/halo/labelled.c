#include "labelled.h"

#include <stdlib.h>

#include "testing.h"

enum { UNTOUCHED = 0xee };

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    if (!memory) abort();
    return memory;
}

static hc_box with_ghosts(const labelled *grid, hc_box box)
{
    for (int axis = 0; axis < HC_AXES; axis++) {
        box.lo[axis] -= grid->width[axis][0];
        box.hi[axis] += grid->width[axis][1];
    }
    return box;
}

static void lay_out(labelled *grid, const labelled_shape *shape)
{
    for (int array = 0; array < shape->arrays; array++)
        for (int axis = 0; axis < HC_AXES; axis++)
            for (int side = 0; side < 2; side++)
                grid->width[axis][side] =
                    (int)hc_greater(grid->width[axis][side], shape->reach[array].cells[axis][side]);
    const hc_box largest = with_ghosts(grid, hc_partition_box(&grid->partition, 0));
    int64_t *stride = grid->stride, elements = 1, origin = 0;
    stride[0] = 1 + shape->spacing;
    stride[1] = stride[0] * hc_box_extent(&largest, 0) + shape->padding;
    stride[2] = stride[1] * hc_box_extent(&largest, 1);
    const int64_t size = shape->element_bytes;
    for (int axis = 0; axis < HC_AXES; axis++) origin += grid->width[axis][0] * stride[axis];
    for (int array = 0; array < shape->arrays; array++)
        grid->layouts[array] =
            (hc_layout){size, {stride[0] * size, stride[1] * size, stride[2] * size}};
    for (int i = 0; i < grid->blocks * shape->arrays; i++) {
        grid->starts[i] = (size_t)(elements + origin);
        elements += stride[2] * hc_box_extent(&largest, 2);
    }
    grid->bytes = (size_t)(elements * shape->element_bytes);
}

void labelled_create(labelled *grid, hc_comm *comm, hc_device *device, hc_network *network,
                     labelled_shape shape)
{
    hc_error err;
    *grid = (labelled){.device = device,
                       .partition = shape.partition,
                       .element_bytes = shape.element_bytes,
                       .arrays = shape.arrays};
    grid->partition.ranks = hc_comm_size(comm);
    assert_ok(hc_partition_settle(&grid->partition, &err), err);
    grid->first_block = hc_partition_first_block(&grid->partition, hc_comm_rank(comm));
    grid->blocks =
        hc_partition_first_block(&grid->partition, hc_comm_rank(comm) + 1) - grid->first_block;

    const size_t arrays = (size_t)grid->blocks * (size_t)shape.arrays;
    grid->starts = allocate(arrays, sizeof *grid->starts);
    grid->origins = allocate(arrays, sizeof *grid->origins);
    memcpy(grid->reach, shape.reach, sizeof shape.reach);
    lay_out(grid, &shape);

    grid->before = allocate(grid->bytes, 1);
    grid->after = allocate(grid->bytes, 1);
    grid->found = allocate(grid->bytes, 1);
    void *memory;
    const size_t slack = (size_t)LABELLED_SETS * (size_t)shape.element_bytes;
    assert_ok(hc_device_alloc(device, 0, grid->bytes + slack, &memory, &err), err);
    grid->memory = memory;
    const hc_grid_shape whole = {&grid->partition, grid->layouts, grid->reach, shape.arrays};
    assert_ok(hc_exchange_create_grid(network, &whole, &grid->exchange, &err), err);
}

void labelled_destroy(labelled *grid)
{
    hc_exchange_destroy(grid->exchange);
    hc_device_free(grid->device, grid->memory);
    free(grid->starts);
    free(grid->origins);
    free(grid->before);
    free(grid->after);
    free(grid->found);
}

static bool reaches(const hc_reach *reach, const hc_box *owned, const int64_t cell[HC_AXES])
{
    int side[HC_AXES];
    for (int axis = 0; axis < HC_AXES; axis++) {
        if (cell[axis] < owned->lo[axis] - reach->cells[axis][0]) return false;
        if (cell[axis] >= owned->hi[axis] + reach->cells[axis][1]) return false;
        side[axis] = (cell[axis] >= owned->hi[axis]) - (cell[axis] < owned->lo[axis]);
    }
    return reach->regions >> hc_region(side[0], side[1], side[2]) & 1;
}

static void label_cell(labelled *grid, int block, const hc_box *owned, const int64_t cell[HC_AXES],
                       int round)
{
    const hc_partition *p = &grid->partition;
    int64_t index = 0, offset = 0;
    bool is_owned = true;
    for (int axis = HC_AXES - 1; axis >= 0; axis--) {
        const int64_t wrapped = hc_wrap(cell[axis], p->size[axis]);
        if (wrapped != cell[axis] && !p->periodic[axis]) return;
        index = index * p->size[axis] + wrapped;
        offset += (cell[axis] - owned->lo[axis]) * grid->stride[axis];
        is_owned &= cell[axis] >= owned->lo[axis] && cell[axis] < owned->hi[axis];
    }
    const int arrays = grid->arrays;
    const size_t size = (size_t)grid->element_bytes;
    for (int array = 0; array < arrays; array++) {
        if (!is_owned && !reaches(&grid->reach[array], owned, cell)) continue;
        const uint32_t label = (uint32_t)(index * arrays + array) + 1000003U * (uint32_t)round;
        const uint32_t halves[] = {label, ~label, 3 * label, 5 * label, 7 * label, 9 * label};
        const size_t at = (grid->starts[block * arrays + array] + (size_t)offset) * size;
        memcpy(grid->after + at, halves, size);
        if (is_owned) memcpy(grid->before + at, halves, size);
    }
}

// Each set starts an element after the one before, which is enough to tell them apart.
static char *set_memory(const labelled *grid)
{
    return grid->memory + grid->set * grid->element_bytes;
}

void labelled_begin(labelled *grid, hc_queue queue, int set, int round)
{
    const size_t bytes = grid->bytes;
    memset(grid->before, UNTOUCHED, bytes);
    memset(grid->after, UNTOUCHED, bytes);
    for (int block = 0; block < grid->blocks; block++) {
        const hc_box owned = hc_partition_box(&grid->partition, grid->first_block + block);
        const hc_box all = with_ghosts(grid, owned);
        for (int64_t z = all.lo[2]; z < all.hi[2]; z++)
            for (int64_t y = all.lo[1]; y < all.hi[1]; y++)
                for (int64_t x = all.lo[0]; x < all.hi[0]; x++)
                    label_cell(grid, block, &owned, (int64_t[]){x, y, z}, round);
    }

    grid->set = set;
    grid->queue = queue;
    for (int i = 0; i < grid->blocks * grid->arrays; i++)
        grid->origins[i] = set_memory(grid) + grid->starts[i] * (size_t)grid->element_bytes;
    hc_device_copy(grid->device, queue,
                   (hc_copy){set_memory(grid), grid->before, bytes, 1, bytes, bytes});
    hc_exchange_begin(grid->exchange, queue, grid->origins);
}

void labelled_end(labelled *grid)
{
    const size_t bytes = grid->bytes;
    hc_error err;
    hc_exchange_end(grid->exchange);
    hc_device_copy(grid->device, grid->queue,
                   (hc_copy){grid->found, set_memory(grid), bytes, 1, bytes, bytes});
    assert_ok(hc_device_finish(grid->device, &err), err);
    if (memcmp(grid->found, grid->after, bytes) == 0) return;

    size_t at = 0;
    while (grid->found[at] == grid->after[at]) at++;
    const hc_partition *p = &grid->partition;
    fail_msg("element %zu is wrong, with %d x %d x %d cells in %d x %d x %d blocks",
             at / (size_t)grid->element_bytes, (int)p->size[0], (int)p->size[1], (int)p->size[2],
             p->split[0], p->split[1], p->split[2]);
}
