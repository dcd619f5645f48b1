#include "halo/copier.h"

#include <stdlib.h>

#include "base/template.h"
#include "halo/host_copy.h"
#include "halo/tiles.h"

extern const hc_embedded_file hc_exchange_templates[];

enum { THREADED_BYTES = 128 << 10 }; // fewer are copied sooner than threads wake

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
        count += hc_cut_box(&boxes->items[i], kernel, NULL);
        copier->bytes += hc_box_copy_bytes(&boxes->items[i]);
        layers = hc_greater(layers, boxes->items[i].layer + 1);
    }
    if (!count) return HC_OK;

    const size_t bytes = (size_t)count * sizeof(hc_box_copy);
    copier->layer_ends = calloc((size_t)layers, sizeof(int64_t));
    hc_box_copy *tiles = copier->layer_ends ? malloc(bytes) : NULL, *next = tiles;
    if (!tiles) return hc_fail_memory(err);
    for (int i = 0; i < boxes->count; i++) next += hc_cut_box(&boxes->items[i], kernel, next);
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
