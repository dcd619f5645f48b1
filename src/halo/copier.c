// Boxes differ in size by orders of magnitude, so they are cut into tiles, which threads share out.
#include "halo/copier.h"

#include <stdlib.h>

#include "base/template.h"
#include "halo/host_copy.h"

extern const hc_embedded_file hc_exchange_templates[];

enum {
    GPU_TILE_WORDS = HC_COPY_THREADS * HC_COPY_WORDS_PER_THREAD,
    CPU_TILE_BYTES = 32 << 10,
    THREADED_BYTES = 128 << 10, // fewer are copied sooner than threads wake
};

hc_status hc_template_source(const char *file, char **source, hc_error *err)
{
    return hc_fill_template(hc_exchange_templates, file, NULL, NULL, source, err);
}

hc_status hc_template_compile(hc_comm *comm, hc_device *device, const char *file,
                              hc_kernel **kernel, hc_error *err)
{
    *kernel = NULL;
    if (hc_device_get_info(device)->backend != HC_CUDA) return HC_OK;
    char *source = NULL;
    hc_status status = hc_comm_agree(comm, hc_template_source(file, &source, err), err);
    if (!status) status = hc_device_compile(device, source, kernel, err);
    free(source);
    return status;
}

static void drop_first_axis(hc_box_copy *box)
{
    for (int axis = 0; axis < HC_AXES; axis++) {
        const bool last = axis == HC_AXES - 1;
        box->extent[axis] = last ? 1 : box->extent[axis + 1];
        box->from.stride[axis] = last ? 0 : box->from.stride[axis + 1];
        box->to.stride[axis] = last ? 0 : box->to.stride[axis + 1];
    }
}

// Runs that follow one another on both sides become one. Then the word is known.
static hc_box_copy with_longest_runs(hc_box_copy box)
{
    for (int axis = 0; axis < HC_AXES && !box.from.list && !box.to.list; axis++) {
        const bool joined = box.from.stride[0] == box.run && box.to.stride[0] == box.run;
        if (!joined && box.extent[0] > 1) break;
        box.run *= box.extent[0];
        drop_first_axis(&box);
    }
    long long bits = box.run | HC_WIDEST_WORD;
    for (int axis = 0; axis < HC_AXES; axis++)
        bits |= box.from.stride[axis] | box.to.stride[axis] | box.image_stride[axis];
    box.word = (int)(bits & -bits);
    return box;
}

static void advance(hc_box_place *place, int axis, int64_t by)
{
    if (axis == 0 && place->list)
        place->list += by;
    else
        place->offset += by * place->stride[axis];
}

// Runs stay whole where they fit, then lines of them, then planes. The cuts are even, so that no
// tile is a sliver. Counts the tiles, and writes them unless `tiles` is NULL.
static int64_t cut_box(const hc_box_copy *whole, bool for_gpu, hc_box_copy *tiles)
{
    const hc_box_copy box = with_longest_runs(*whole);
    if (!hc_box_copy_bytes(&box)) return 0;
    int64_t room = for_gpu ? GPU_TILE_WORDS * box.word : CPU_TILE_BYTES;
    const int64_t even_run = hc_ceil_div(box.run, hc_ceil_div(box.run, room));
    const int64_t run = hc_lesser(hc_round_up(even_run, HC_WIDEST_WORD), box.run);
    const int64_t pieces = hc_ceil_div(box.run, run);
    int64_t size[HC_AXES], cuts[HC_AXES], count = pieces;
    room /= run;
    for (int axis = 0; axis < HC_AXES; axis++) {
        size[axis] = hc_ceil_div(box.extent[axis], hc_ceil_div(box.extent[axis], room));
        cuts[axis] = hc_ceil_div(box.extent[axis], size[axis]);
        room /= size[axis];
        count *= cuts[axis];
    }
    for (int64_t index = 0; tiles && index < count; index++) {
        hc_box_copy *tile = &tiles[index];
        const int64_t skipped = index % pieces * run;
        *tile = box;
        tile->run = hc_lesser(run, box.run - skipped);
        tile->from.offset += skipped;
        tile->to.offset += skipped;
        for (int64_t axis = 0, rest = index / pieces; axis < HC_AXES; rest /= cuts[axis++]) {
            const int64_t start = rest % cuts[axis] * size[axis];
            tile->extent[axis] = hc_lesser(size[axis], box.extent[axis] - start);
            advance(&tile->from, (int)axis, start);
            advance(&tile->to, (int)axis, start);
        }
    }
    return count;
}

// The two x faces of an array read and write the same cache lines, a few bytes of each. Taking the
// tiles in the order of memory fetches those lines once.
static int compare_tiles(const void *first, const void *second)
{
    const hc_box_copy *a = first, *b = second;
    const hc_box_place *p = a->to.origin < 0 ? &a->from : &a->to;
    const hc_box_place *q = b->to.origin < 0 ? &b->from : &b->to;
    if (a->layer != b->layer) return a->layer - b->layer;
    if (p->origin != q->origin) return p->origin - q->origin;
    if (p->offset != q->offset) return p->offset > q->offset ? 1 : -1;
    return (p->list > q->list) - (p->list < q->list);
}

hc_status hc_copier_init(hc_copier *copier, hc_device *device, int card, const hc_kernel *kernel,
                         const hc_box_copies *boxes, hc_error *err)
{
    *copier = (hc_copier){.device = device, .kernel = kernel};
    int64_t count = 0, layers = 0;
    for (int i = 0; i < boxes->count; i++) {
        count += cut_box(&boxes->items[i], kernel, NULL);
        copier->bytes += hc_box_copy_bytes(&boxes->items[i]);
        layers = hc_greater(layers, boxes->items[i].layer + 1);
    }
    if (!count) return HC_OK;

    const size_t bytes = (size_t)count * sizeof(hc_box_copy);
    copier->layer_ends = calloc((size_t)layers, sizeof(int64_t));
    hc_box_copy *tiles = copier->layer_ends ? malloc(bytes) : NULL, *next = tiles;
    if (!tiles) return hc_fail_memory(err);
    for (int i = 0; i < boxes->count; i++) next += cut_box(&boxes->items[i], kernel, next);
    qsort(tiles, (size_t)count, sizeof *tiles, compare_tiles);
    for (int64_t i = 0; i < count; i++) {
        copier->layers += !i || tiles[i].layer != tiles[i - 1].layer;
        copier->layer_ends[copier->layers - 1] = i + 1;
    }
    const hc_status status = hc_device_upload(device, card, tiles, bytes, &copier->tiles, err);
    free(tiles);
    return status;
}

void hc_copier_free(hc_copier *copier)
{
    if (copier->tiles) hc_device_free(copier->device, copier->tiles);
    free(copier->layer_ends);
}

void hc_copier_run(const hc_copier *copier, hc_queue queue, hc_copy_args args)
{
    for (int64_t layer = 0, first = 0; layer < copier->layers;
         first = copier->layer_ends[layer++]) {
        args.tiles = (const hc_box_copy *)copier->tiles + first;
        hc_device_launch(copier->device, queue,
                         (hc_launch){.kernel = copier->kernel,
                                     .built_in = hc_host_copy,
                                     .args = &args,
                                     .args_bytes = sizeof args,
                                     .groups = copier->layer_ends[layer] - first,
                                     .threads = HC_COPY_THREADS,
                                     .brief = copier->bytes < THREADED_BYTES});
    }
}
