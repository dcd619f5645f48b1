// Messages through any MPI, which sees only host memory.
#include "halo/transport.h"

#include <stdlib.h>

typedef struct {
    hc_traffic traffic;
    hc_courier *courier;
    hc_mailboxes mailboxes;
    bool staged;
    hc_mailboxes staging; // pinned twins of a GPU's mailboxes
} mpi_transport;

static hc_status allocate(const mpi_transport *t, size_t bytes, void **mailbox, void **staging,
                          hc_error *err)
{
    if (!bytes) return HC_OK;
    HC_TRY(hc_device_alloc(t->traffic.device, bytes, mailbox, err));
    return t->staged ? hc_device_alloc_pinned(t->traffic.device, bytes, staging, err) : HC_OK;
}

static hc_status create(const hc_traffic *traffic, void **state, hc_mailboxes *mailboxes,
                        hc_error *err)
{
    hc_courier *courier;
    HC_TRY(hc_courier_create(traffic->comm, traffic->sends, traffic->receives, &courier, err));
    mpi_transport *t = *state = malloc(sizeof *t);
    if (!t) {
        hc_courier_destroy(courier);
        return hc_fail_memory(err);
    }
    *t = (mpi_transport){.traffic = *traffic,
                         .courier = courier,
                         .staged = hc_device_get_info(traffic->device)->backend != HC_CPU};
    HC_TRY(allocate(t, traffic->sends.bytes, &t->mailboxes.outbox, &t->staging.outbox, err));
    HC_TRY(allocate(t, traffic->receives.bytes, &t->mailboxes.inbox, &t->staging.inbox, err));
    *mailboxes = t->mailboxes;
    return HC_OK;
}

static void stage(const mpi_transport *t, hc_queue queue, void *to, const void *from, size_t bytes)
{
    if (bytes)
        hc_device_copy(t->traffic.device, queue, (hc_copy){to, from, bytes, 1, bytes, bytes});
}

// A GPU's messages leave in end(), so that the host is free to queue other work before it waits.
static void begin(void *state, hc_queue queue)
{
    const mpi_transport *t = state;
    if (t->staged)
        stage(t, queue, t->staging.outbox, t->mailboxes.outbox, t->traffic.sends.bytes);
    else
        hc_courier_start(t->courier, t->mailboxes.outbox, t->mailboxes.inbox);
}

static void end(void *state, hc_queue queue)
{
    const mpi_transport *t = state;
    if (t->staged) {
        // Receiving must wait too: the last round's upload may not have read the inbox yet.
        hc_device_wait(t->traffic.device, queue);
        hc_courier_start(t->courier, t->staging.outbox, t->staging.inbox);
    }
    hc_courier_wait(t->courier);
    if (t->staged) stage(t, queue, t->mailboxes.inbox, t->staging.inbox, t->traffic.receives.bytes);
}

static void destroy(void *state)
{
    mpi_transport *t = state;
    hc_device *device = t->traffic.device;
    hc_device_free(device, t->mailboxes.outbox);
    hc_device_free(device, t->mailboxes.inbox);
    hc_device_free_pinned(device, t->staging.outbox);
    hc_device_free_pinned(device, t->staging.inbox);
    hc_courier_destroy(t->courier);
    free(t);
}

const hc_transport hc_transport_mpi = {
    .name = "mpi", .create = create, .begin = begin, .end = end, .destroy = destroy};
