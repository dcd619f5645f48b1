// Boxes differ in size by orders of magnitude, so they are cut into tiles, which threads share out.
#include "halo/copier.h"

#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/text.h"

extern const hc_embedded_file hc_halo_templates[];

enum {
    GPU_TILE_CELLS = HC_COPY_THREADS * HC_COPY_CELLS_PER_THREAD,
    CPU_TILE_CELLS = 8192,
    THREADED_CELLS = 32768, // fewer are copied sooner than threads wake
    LONG_ROW_BYTES = 16     // shorter rows are not worth a call to memcpy
};

hc_status hc_copier_source(char **source, hc_error *err)
{
    hc_text text = {0};
    hc_text_add(&text, "%s\n%s", hc_embedded_text(hc_halo_templates, "copy.h"),
                hc_embedded_text(hc_halo_templates, "copy.cu"));
    return hc_text_finish(&text, source, err);
}

hc_status hc_copier_compile(hc_comm *comm, hc_device *device, hc_kernel **kernel, hc_error *err)
{
    *kernel = NULL;
    if (hc_device_get_info(device)->backend != HC_CUDA) return HC_OK;
    char *source = NULL;
    hc_status status = hc_comm_agree(comm, hc_copier_source(&source, err), err);
    if (!status) status = hc_device_compile(device, source, kernel, err);
    free(source);
    return status;
}

// A failed device drops copies and launches alike, but the CPU's loops run on and need their
// tables.
static void upload(const hc_copier *copier, void *to, const void *from, size_t bytes)
{
    if (!copier->kernel) {
        memcpy(to, from, bytes);
        return;
    }
    hc_device_copy(copier->device, HC_QUEUE_MAIN, (hc_copy){to, from, bytes, 1, bytes, bytes});
    hc_device_wait(copier->device, HC_QUEUE_MAIN);
}

hc_status hc_copier_init(hc_copier *copier, hc_device *device, const hc_kernel *kernel,
                         const hc_exchange_shape *shape, const hc_box_copies *boxes, hc_error *err)
{
    *copier = (hc_copier){.device = device, .kernel = kernel};
    const int64_t tile_cells = kernel ? GPU_TILE_CELLS : CPU_TILE_CELLS;
    int64_t tile_count = 0;
    for (int box = 0; box < boxes->count; box++) {
        tile_count += hc_ceil_div(boxes->items[box].cells, tile_cells);
        copier->cells += boxes->items[box].cells * shape->arrays;
    }
    if (!tile_count) return HC_OK;

    const size_t box_bytes = (size_t)boxes->count * sizeof(hc_box_copy);
    const size_t tile_bytes = (size_t)tile_count * sizeof(hc_copy_tile);
    HC_TRY(hc_device_alloc(device, box_bytes + tile_bytes, &copier->tables, err));
    void *device_tiles = (char *)copier->tables + box_bytes;
    copier->args = (hc_copy_args){.boxes = copier->tables,
                                  .tiles = device_tiles,
                                  .tile_count = (int)tile_count,
                                  .arrays = shape->arrays,
                                  .element_bytes = shape->element_bytes};

    hc_copy_tile *tiles = malloc(tile_bytes), *tile = tiles;
    if (!tiles) return hc_fail_memory(err);
    for (int box = 0; box < boxes->count; box++) {
        const int64_t cells = boxes->items[box].cells;
        for (int64_t first = 0; first < cells; first += tile_cells)
            *tile++ = (hc_copy_tile){first, (int)hc_lesser(cells - first, tile_cells), box};
    }
    upload(copier, copier->tables, boxes->items, box_bytes);
    upload(copier, device_tiles, tiles, tile_bytes);
    free(tiles);
    return HC_OK;
}

void hc_copier_free(hc_copier *copier)
{
    if (copier->tables) hc_device_free(copier->device, copier->tables);
}

static char *first_cell(const hc_copy_args *args, const hc_box_place *place, int64_t cells,
                        int array)
{
    if (place->block == HC_IN_BUFFER)
        return (char *)args->buffer + (place->offset + array * cells) * args->element_bytes;
    return (char *)args->origins[(int64_t)place->block * args->arrays + array] +
           place->offset * args->element_bytes;
}

// Inlined for each element size, which turns the small memcpy into a move.
static inline __attribute__((always_inline)) void copy_rows(const hc_box_copy *shared_box,
                                                            hc_copy_tile tile, const char *from,
                                                            char *to, int64_t size)
{
    const hc_box_copy box = *shared_box; // which the stores cannot alias
    const long long *f = box.from.stride, *t = box.to.stride;
    const int64_t row = tile.first / box.extent[0];
    int64_t x = tile.first % box.extent[0], y = row % box.extent[1], z = row / box.extent[1];
    for (int64_t left = tile.cells; left > 0;) {
        const int64_t count = hc_lesser(box.extent[0] - x, left);
        const char *source = from + (x * f[0] + y * f[1] + z * f[2]) * size;
        char *target = to + (x * t[0] + y * t[1] + z * t[2]) * size;
        if (count * size >= LONG_ROW_BYTES && f[0] == 1 && t[0] == 1)
            memcpy(target, source, (size_t)(count * size));
        else
            for (int64_t i = 0; i < count; i++)
                memcpy(target + i * t[0] * size, source + i * f[0] * size, (size_t)size);
        left -= count;
        x = 0;
        if (++y == box.extent[1]) {
            y = 0;
            z++;
        }
    }
}

static void copy_tile(const hc_copy_args *args, int64_t group)
{
    const int array = (int)(group / args->tile_count);
    const hc_copy_tile tile = args->tiles[group % args->tile_count];
    const hc_box_copy *box = &args->boxes[tile.box];
    const long long *period = box->image_stride;
    const char *from = first_cell(args, &box->from, box->cells, array);
    char *to = first_cell(args, &box->to, box->cells, array);
    for (int k = 0; k < box->images[2]; k++) {
        for (int j = 0; j < box->images[1]; j++) {
            for (int i = 0; i < box->images[0]; i++) {
                const int64_t shift = i * period[0] + j * period[1] + k * period[2];
                if (args->element_bytes == 4)
                    copy_rows(box, tile, from, to + shift * 4, 4);
                else
                    copy_rows(box, tile, from, to + shift * 8, 8);
            }
        }
    }
}

void hc_copier_run(const hc_copier *copier, hc_queue queue, void *const *origins, void *buffer)
{
    if (!copier->cells) return;
    hc_copy_args args = copier->args;
    args.origins = origins;
    args.buffer = buffer;
    const int64_t groups = (int64_t)args.tile_count * args.arrays;

    if (copier->kernel) {
        hc_device_launch(copier->device, queue,
                         (hc_launch){.kernel = copier->kernel,
                                     .args = &args,
                                     .args_bytes = sizeof args,
                                     .groups = groups,
                                     .threads = HC_COPY_THREADS});
    } else if (copier->cells < THREADED_CELLS) {
        for (int64_t group = 0; group < groups; group++) copy_tile(&args, group);
    } else {
#pragma omp parallel for schedule(dynamic) num_threads(hc_device_get_info(copier->device)->units)
        for (int64_t group = 0; group < groups; group++) copy_tile(&args, group);
    }
}
