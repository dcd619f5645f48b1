// Messages through any MPI, which sees only host memory. A GPU's are staged through pinned memory.
#include "halo/two_sided.h"

typedef struct {
    hc_courier *courier;
    hc_mailboxes boxes;
    hc_mailboxes staging; // NULL on the CPU
} mpi_state;

static hc_status create(hc_channel *channel, hc_error *err)
{
    mpi_state *mpi = channel->state;
    const hc_traffic *traffic = channel->traffic;
    hc_device *device = channel->network->device;
    HC_TRY(hc_courier_create(channel->network->comm, traffic->sends, traffic->receives,
                             &mpi->courier, err));
    HC_TRY(hc_mailboxes_init(&mpi->boxes, channel, err));
    if (!hc_device_get_info(device)->queued) return HC_OK;
    HC_TRY(hc_device_alloc_pinned(device, traffic->sends.bytes, &mpi->staging.outbox, err));
    return hc_device_alloc_pinned(device, traffic->receives.bytes, &mpi->staging.inbox, err);
}

static void destroy(hc_channel *channel)
{
    mpi_state *mpi = channel->state;
    hc_device *device = channel->network->device;
    hc_mailboxes_free(&mpi->boxes, device);
    hc_device_free_pinned(device, mpi->staging.outbox);
    hc_device_free_pinned(device, mpi->staging.inbox);
    hc_courier_destroy(mpi->courier);
}

static void stage(const hc_channel *channel, void *to, const void *from, size_t bytes)
{
    hc_device_copy(channel->network->device, channel->queue, (hc_copy){to, from, bytes, .rows = 1});
}

// A GPU's messages leave in end(), so that the host is free to queue other work before it waits.
static void begin(hc_channel *channel)
{
    const mpi_state *mpi = channel->state;
    if (mpi->staging.outbox)
        stage(channel, mpi->staging.outbox, mpi->boxes.outbox, channel->traffic->sends.bytes);
    else
        hc_courier_start(mpi->courier, mpi->boxes.outbox, mpi->boxes.inbox);
}

static void end(hc_channel *channel)
{
    const mpi_state *mpi = channel->state;
    hc_device *device = channel->network->device;
    if (mpi->staging.outbox) {
        // Receiving must wait too: the last round's upload may not have read the inbox yet.
        hc_device_wait(device, channel->queue);
        if (hc_device_failure(device)->status) return;
        hc_courier_start(mpi->courier, mpi->staging.outbox, mpi->staging.inbox);
    }
    hc_wait_for_courier(mpi->courier, device);
    if (mpi->staging.inbox)
        stage(channel, mpi->boxes.inbox, mpi->staging.inbox, channel->traffic->receives.bytes);
}

const hc_transport hc_transport_mpi = {.name = "mpi",
                                       .state_bytes = sizeof(mpi_state),
                                       .create = create,
                                       .destroy = destroy,
                                       .begin = begin,
                                       .end = end};
