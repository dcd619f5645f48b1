// The front of the back ends' memory, and judging what fits.
//
// A driver may stop for the whole GPU to allocate or free, where no lookout could reach it. So we
// wait for the queues first.
#include <math.h>
#include <stdlib.h>

#include "device/backend.h"
#include "device/host.h"
#include "device/share.h"

// Claims the card that would have the least to spare. Several cards may be one GPU.
static hc_status claim_gpu(hc_device *device, double card_bytes, hc_claim *claim, hc_error *err)
{
    double least_spare = INFINITY;
    for (int card = 0; card < device->info.cards; card++) {
        hc_room room = {0};
        HC_TRY(device->ops->free_memory(device, card, &room.available, err));
        for (int other = 0; other < device->info.cards; other++)
            if (hc_hash_equal(device->gpus[other].id, device->gpus[card].id))
                room.needed += card_bytes;
        if (room.available - room.needed >= least_spare) continue;
        least_spare = room.available - room.needed;
        claim->gpu = room;
        claim->card = device->gpus[card].id;
    }
    return HC_OK;
}

hc_status hc_device_check_room(hc_device *device, double card_bytes, double host_bytes,
                               hc_error *err)
{
    hc_claim mine = {.host = {host_bytes, hc_host_free_memory("")}};
    hc_status status = HC_OK;
    if (device->ops->free_memory)
        status = claim_gpu(device, card_bytes, &mine, err);
    else
        mine.host.needed += card_bytes;
    hc_comm *node = hc_comm_node(device->comm);
    void *claims = NULL;
    HC_TRY(hc_gather_records(device->comm, node, status, &mine, sizeof mine, &claims, err));
    status = hc_share_memory(claims, hc_comm_size(node), hc_comm_rank(node), err);
    free(claims);
    return hc_comm_agree(device->comm, status, err);
}

hc_status hc_device_alloc(hc_device *device, int card, size_t bytes, void **memory, hc_error *err)
{
    *memory = NULL;
    hc_device_wait_all(device);
    return device->ops->alloc(device, card, bytes ? bytes : 1, memory, err);
}

void hc_device_free(hc_device *device, void *memory)
{
    if (!memory) return;
    hc_device_wait_all(device);
    device->ops->free(device, memory);
}

hc_status hc_device_upload(hc_device *device, int card, const void *table, size_t bytes,
                           void **memory, hc_error *err)
{
    HC_TRY(hc_device_alloc(device, card, bytes, memory, err));
    hc_device_copy(device, hc_queue_on(card, HC_QUEUE_MAIN),
                   (hc_copy){*memory, table, bytes, .rows = 1});
    return hc_device_finish(device, err);
}

hc_status hc_device_alloc_pinned(hc_device *device, size_t bytes, void **memory, hc_error *err)
{
    *memory = NULL;
    hc_device_wait_all(device);
    return device->ops->alloc_pinned(device, bytes ? bytes : 1, memory, err);
}

void hc_device_free_pinned(hc_device *device, void *memory)
{
    if (!memory) return;
    hc_device_wait_all(device);
    device->ops->free_pinned(device, memory);
}

hc_status hc_device_share(hc_device *device, size_t bytes, hc_shared_memory *shared, hc_error *err)
{
    *shared = (hc_shared_memory){.bytes = bytes ? bytes : 1, .owned = true};
    hc_device_wait_all(device);
    return device->ops->share(device, shared, err);
}

hc_status hc_device_map(hc_device *device, hc_shared_memory *shared, hc_error *err)
{
    shared->memory = NULL;
    shared->owned = false;
    return device->ops->map(device, shared, err);
}

void hc_device_stop_sharing(hc_device *device, hc_shared_memory *shared)
{
    if (device->ops->stop_sharing) device->ops->stop_sharing(shared);
}

void hc_device_unshare(hc_device *device, hc_shared_memory *shared)
{
    if (!shared->memory) return;
    hc_device_wait_all(device);
    device->ops->unshare(device, shared);
    shared->memory = NULL;
}

const char *hc_device_objection_to(hc_device *device, const void *address)
{
    return device->ops->objection_to(device, address);
}
