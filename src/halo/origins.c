// A set keeps its pinned copy, which is its key and the source of its upload. The CPU just reads
// that.
#include "halo/origins.h"

#include <string.h>

enum { SLOTS = 64 };

hc_status hc_origins_init(hc_origins *cache, hc_device *device, int card, size_t count,
                          hc_error *err)
{
    *cache = (hc_origins){.device = device, .set_bytes = count * sizeof(void *)};
    HC_TRY(hc_device_alloc_pinned(device, SLOTS * cache->set_bytes, &cache->on_host, err));
    return hc_device_alloc(device, card, SLOTS * cache->set_bytes, &cache->on_device, err);
}

void hc_origins_free(hc_origins *cache)
{
    if (cache->on_host) hc_device_free_pinned(cache->device, cache->on_host);
    if (cache->on_device) hc_device_free(cache->device, cache->on_device);
}

void *const *hc_origins_on_device(hc_origins *cache, hc_queue queue, void *const *origins)
{
    const size_t bytes = cache->set_bytes;
    char *on_host = cache->on_host, *on_device = cache->on_device;
    if (!hc_device_get_info(cache->device)->queued) return memcpy(on_host, origins, bytes);

    for (int slot = 0; slot < SLOTS && slot < cache->stored; slot++)
        if (memcmp(on_host + slot * bytes, origins, bytes) == 0)
            return (void *)(on_device + slot * bytes);

    // Uploads of the sets that this lap replaces may still be queued.
    if (cache->stored && cache->stored % SLOTS == 0) hc_device_wait(cache->device, queue);
    const size_t start = (size_t)(cache->stored++ % SLOTS) * bytes;
    memcpy(on_host + start, origins, bytes);
    hc_device_copy(cache->device, queue,
                   (hc_copy){on_device + start, on_host + start, bytes, 1, bytes, bytes});
    return (void *)(on_device + start);
}
