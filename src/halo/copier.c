// Boxes differ in size by orders of magnitude, so they are cut into tiles, which threads share out.
#include "halo/copier.h"

#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/text.h"

extern const hc_embedded_file hc_halo_templates[];

enum {
    GPU_TILE_CELLS = HC_COPY_THREADS * HC_COPY_CELLS_PER_THREAD,
    CPU_TILE_CELLS = 4096,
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

// Rows stay whole where they fit, then planes do. The cuts are even, so that no tile is a sliver.
static int64_t choose_tile(const hc_box_copy *box, int64_t most_cells, int64_t tile[HC_AXES])
{
    int64_t count = 1;
    for (int axis = 0; axis < HC_AXES; axis++) {
        const int64_t cuts = hc_ceil_div(box->extent[axis], most_cells);
        tile[axis] = hc_ceil_div(box->extent[axis], cuts);
        most_cells /= tile[axis];
        count *= cuts;
    }
    return count;
}

static hc_box_copy *cut_box(const hc_box_copy *box, int64_t most_cells, hc_box_copy *tiles)
{
    int64_t size[HC_AXES];
    const int64_t count = choose_tile(box, most_cells, size);
    for (int64_t index = 0; index < count; index++) {
        hc_box_copy tile = *box;
        int64_t rest = index;
        for (int axis = 0; axis < HC_AXES; axis++) {
            const int64_t cuts = hc_ceil_div(box->extent[axis], size[axis]);
            const int64_t start = rest % cuts * size[axis];
            tile.extent[axis] = hc_lesser(size[axis], box->extent[axis] - start);
            tile.from.offset += start * box->from.stride[axis];
            tile.to.offset += start * box->to.stride[axis];
            rest /= cuts;
        }
        *tiles++ = tile;
    }
    return tiles;
}

// The two x faces of an array read and write the same cache lines, a few bytes of each. Taking the
// tiles in the order of memory fetches those lines once.
static int compare_addresses(const void *first, const void *second)
{
    const hc_box_copy *a = first, *b = second;
    const hc_box_place *p = a->to.origin == HC_IN_BUFFER ? &a->from : &a->to;
    const hc_box_place *q = b->to.origin == HC_IN_BUFFER ? &b->from : &b->to;
    if (p->origin != q->origin) return p->origin - q->origin;
    return (p->offset > q->offset) - (p->offset < q->offset);
}

hc_status hc_copier_init(hc_copier *copier, hc_device *device, const hc_kernel *kernel,
                         int element_bytes, const hc_box_copies *boxes, hc_error *err)
{
    *copier = (hc_copier){.device = device, .kernel = kernel};
    const int64_t tile_cells = kernel ? GPU_TILE_CELLS : CPU_TILE_CELLS;
    for (int box = 0; box < boxes->count; box++) {
        int64_t size[HC_AXES];
        copier->tile_count += choose_tile(&boxes->items[box], tile_cells, size);
        copier->cells += hc_box_copy_cells(&boxes->items[box]);
    }
    if (!copier->tile_count) return HC_OK;

    const size_t bytes = (size_t)copier->tile_count * sizeof(hc_box_copy);
    HC_TRY(hc_device_alloc(device, bytes, &copier->tiles, err));
    copier->args = (hc_copy_args){.tiles = copier->tiles, .element_bytes = element_bytes};

    hc_box_copy *tiles = malloc(bytes), *next = tiles;
    if (!tiles) return hc_fail_memory(err);
    for (int box = 0; box < boxes->count; box++)
        next = cut_box(&boxes->items[box], tile_cells, next);
    qsort(tiles, (size_t)copier->tile_count, sizeof *tiles, compare_addresses);
    upload(copier, copier->tiles, tiles, bytes);
    free(tiles);
    return HC_OK;
}

void hc_copier_free(hc_copier *copier)
{
    if (copier->tiles) hc_device_free(copier->device, copier->tiles);
}

static char *first_cell(const hc_copy_args *args, const hc_box_place *place)
{
    char *origin = place->origin == HC_IN_BUFFER ? args->buffer : args->origins[place->origin];
    return origin + place->offset * args->element_bytes;
}

// Inlined for each element size, which turns the small memcpy into a move.
static inline __attribute__((always_inline)) void
copy_rows(const hc_box_copy *shared_tile, const char *from, char *to, int64_t size)
{
    const hc_box_copy tile = *shared_tile; // which the stores cannot alias
    const long long *f = tile.from.stride, *t = tile.to.stride, count = tile.extent[0];
    const bool long_rows = count * size >= LONG_ROW_BYTES && f[0] == 1 && t[0] == 1;
    for (int64_t z = 0; z < tile.extent[2]; z++) {
        for (int64_t y = 0; y < tile.extent[1]; y++) {
            const char *source = from + (y * f[1] + z * f[2]) * size;
            char *target = to + (y * t[1] + z * t[2]) * size;
            if (long_rows)
                memcpy(target, source, (size_t)(count * size));
            else
                for (int64_t x = 0; x < count; x++)
                    memcpy(target + x * t[0] * size, source + x * f[0] * size, (size_t)size);
        }
    }
}

static void copy_tile(const hc_copy_args *args, int64_t index)
{
    const hc_box_copy *tile = &args->tiles[index];
    const long long *period = tile->image_stride;
    const char *from = first_cell(args, &tile->from);
    char *to = first_cell(args, &tile->to);
    for (int k = 0; k < tile->images[2]; k++) {
        for (int j = 0; j < tile->images[1]; j++) {
            for (int i = 0; i < tile->images[0]; i++) {
                const int64_t shift = i * period[0] + j * period[1] + k * period[2];
                if (args->element_bytes == 4)
                    copy_rows(tile, from, to + shift * 4, 4);
                else
                    copy_rows(tile, from, to + shift * 8, 8);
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

    if (copier->kernel) {
        hc_device_launch(copier->device, queue,
                         (hc_launch){.kernel = copier->kernel,
                                     .args = &args,
                                     .args_bytes = sizeof args,
                                     .groups = copier->tile_count,
                                     .threads = HC_COPY_THREADS});
    } else if (copier->cells < THREADED_CELLS) {
        for (int64_t tile = 0; tile < copier->tile_count; tile++) copy_tile(&args, tile);
    } else {
#pragma omp parallel for schedule(guided) num_threads(hc_device_get_info(copier->device)->units)
        for (int64_t tile = 0; tile < copier->tile_count; tile++) copy_tile(&args, tile);
    }
}
