// An exchange is three moves: copy the departures, let the transport carry the messages, and copy
// the arrivals. route.c works out what they are.
#include "halo/exchange.h"

#include <assert.h>
#include <stdlib.h>

#include "halo/copier.h"
#include "halo/origins.h"
#include "halo/route.h"
#include "halo/transport.h"

struct hc_exchange {
    hc_device *device;
    hc_arena arena;
    hc_route route;
    hc_copier departures, arrivals;
    hc_origins origins;

    const hc_transport *transport; // NULL on one rank
    void *transport_state;
    hc_mailboxes mailboxes;

    // Of the latest round.
    hc_queue queue;
    void *const *device_origins;
};

static bool has_copies(const hc_exchange *x)
{
    return x->route.departures.count || x->route.arrivals.count;
}

static bool has_messages(const hc_exchange *x)
{
    return x->route.sends.count || x->route.receives.count;
}

static hc_status prepare_copies(hc_exchange *x, const hc_exchange_shape *shape, int rank,
                                const hc_kernel *kernel, hc_error *err)
{
    if (!has_copies(x)) return HC_OK;
    const int blocks = hc_partition_first_block(shape->partition, rank + 1) -
                       hc_partition_first_block(shape->partition, rank);
    HC_TRY(hc_origins_init(&x->origins, x->device, (size_t)blocks * (size_t)shape->arrays, err));
    HC_TRY(hc_copier_init(&x->departures, x->device, kernel, shape->element_bytes,
                          &x->route.departures, err));
    return hc_copier_init(&x->arrivals, x->device, kernel, shape->element_bytes, &x->route.arrivals,
                          err);
}

static hc_status prepare(hc_exchange *x, hc_comm *comm, const hc_exchange_shape *shape,
                         hc_error *err)
{
    const int rank = hc_comm_rank(comm);
    HC_TRY(hc_comm_agree(comm, hc_route_find(shape, rank, &x->arena, &x->route, err), err));
    int64_t any_copies = has_copies(x);
    hc_comm_reduce_i64(comm, HC_COMM_MAX, &any_copies, 1);
    if (!any_copies) return HC_OK;

    hc_kernel *kernel;
    HC_TRY(hc_copier_compile(comm, x->device, &kernel, err));
    HC_TRY(hc_comm_agree(comm, prepare_copies(x, shape, rank, kernel, err), err));
    if (!x->transport) return HC_OK;

    const hc_traffic traffic = {comm, x->device, x->route.sends, x->route.receives};
    return hc_comm_agree(
        comm, x->transport->create(&traffic, &x->transport_state, &x->mailboxes, err), err);
}

hc_status hc_exchange_create(hc_comm *comm, hc_device *device, const hc_exchange_shape *shape,
                             hc_exchange **exchange, hc_error *err)
{
    assert(shape->partition->ranks == hc_comm_size(comm));
    assert(shape->element_bytes == 4 || shape->element_bytes == 8);
    *exchange = NULL;
    hc_exchange *x = calloc(1, sizeof *x);
    if (!x) return hc_comm_agree(comm, hc_fail_memory(err), err);
    x->device = device;
    x->transport = hc_comm_size(comm) > 1 ? &hc_transport_mpi : NULL;

    hc_status status = hc_comm_agree(comm, HC_OK, err);
    if (!status) status = prepare(x, comm, shape, err);
    if (status)
        hc_exchange_destroy(x);
    else
        *exchange = x;
    return status;
}

void hc_exchange_destroy(hc_exchange *exchange)
{
    if (!exchange) return;
    // Copies that are still queued read what is freed here.
    if (has_copies(exchange)) hc_device_wait(exchange->device, exchange->queue);
    if (exchange->transport_state) exchange->transport->destroy(exchange->transport_state);
    hc_copier_free(&exchange->arrivals);
    hc_copier_free(&exchange->departures);
    hc_origins_free(&exchange->origins);
    hc_arena_free(&exchange->arena);
    free(exchange);
}

void hc_exchange_begin(hc_exchange *exchange, hc_queue queue, void *const *origins)
{
    hc_exchange *x = exchange;
    // Rounds share their buffers, so they must not overtake one another.
    if (has_copies(x) && queue != x->queue) hc_device_order(x->device, queue, x->queue);
    x->queue = queue;
    if (!has_copies(x)) return;

    x->device_origins = hc_origins_on_device(&x->origins, queue, origins);
    hc_copier_run(&x->departures, queue, x->device_origins, x->mailboxes.outbox);
    if (has_messages(x)) x->transport->begin(x->transport_state, queue);
}

void hc_exchange_end(hc_exchange *exchange)
{
    hc_exchange *x = exchange;
    if (has_messages(x)) {
        x->transport->end(x->transport_state, x->queue);
        hc_copier_run(&x->arrivals, x->queue, x->device_origins, x->mailboxes.inbox);
    }
    if (x->queue != HC_QUEUE_MAIN) hc_device_order(x->device, HC_QUEUE_MAIN, x->queue);
}

int64_t hc_exchange_cells(const hc_exchange *exchange) { return exchange->route.ghost_cells; }

const char *hc_exchange_transport(const hc_exchange *exchange)
{
    return exchange->transport ? exchange->transport->name : "none";
}
