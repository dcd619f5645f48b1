// An exchange is three moves: copy the departures, let the transport carry the messages, and copy
// the arrivals.
#include "halo/exchange.h"

#include <stdlib.h>

#include "device/trace.h"
#include "halo/copier.h"
#include "halo/origins.h"
#include "halo/transport.h"

/// One card's share.
typedef struct {
    hc_copier departures, arrivals;
    hc_origins origins;
    int origin_count;
    void *lists, *outbox[2], *inbox[2]; // tables on the card
    hc_copy_args args;                  // of the latest round
} station;

struct hc_exchange {
    hc_device *device;
    hc_channel *channel; // NULL unless some rank has messages
    bool has_copies, has_messages, is_in_transit;
    int kind, parity; // of the latest round
    int cards;
    station stations[];
};

static hc_status prepare_station(hc_exchange *x, int card, const hc_route *route,
                                 const hc_kernel *kernel, hc_error *err)
{
    station *s = &x->stations[card];
    hc_device *device = x->device;
    s->origin_count = route->origins;
    HC_TRY(hc_origins_init(&s->origins, device, card, (size_t)route->origins, err));
    HC_TRY(hc_copier_init(&s->departures, device, card, kernel, &route->departures, err));
    HC_TRY(hc_copier_init(&s->arrivals, device, card, kernel, &route->arrivals, err));
    if (route->lists)
        HC_TRY(hc_device_upload(device, card, route->lists,
                                (size_t)route->list_length * sizeof *route->lists, &s->lists, err));
    for (int parity = 0; parity < 2 && x->has_messages; parity++) {
        const hc_traffic *traffic = &x->channel->traffic[card];
        HC_TRY(hc_device_upload(device, card, traffic->outbox[parity],
                                traffic->sends.count * sizeof(void *), &s->outbox[parity], err));
        HC_TRY(hc_device_upload(device, card, traffic->inbox[parity],
                                traffic->receives.count * sizeof(void *), &s->inbox[parity], err));
    }
    return HC_OK;
}

static hc_status prepare(hc_exchange *x, hc_network *network, const hc_route *routes, hc_error *err)
{
    hc_traffic traffic[HC_MAX_CARDS];
    for (int card = 0; card < x->cards; card++) {
        const hc_route *route = &routes[card];
        traffic[card] =
            (hc_traffic){hc_mailbox_list(&route->outbox), hc_mailbox_list(&route->inbox)};
        x->has_copies |= route->departures.count || route->arrivals.count;
        x->has_messages |= traffic[card].sends.count || traffic[card].receives.count;
    }
    int64_t anywhere[] = {x->has_copies, x->has_messages};
    hc_comm_reduce_i64(network->comm, HC_COMM_MAX, anywhere, 2);
    if (!anywhere[0]) return HC_OK;

    hc_kernel *kernel;
    HC_TRY(hc_template_compile(network->comm, x->device, "copy.cu", &kernel, err));
    if (anywhere[1]) HC_TRY(hc_channel_create(network, traffic, &x->channel, err));
    hc_status status = HC_OK;
    for (int card = 0; card < x->cards && x->has_copies && !status; card++)
        status = prepare_station(x, card, &routes[card], kernel, err);
    return hc_comm_agree(network->comm, status, err);
}

hc_status hc_exchange_create(hc_network *network, const hc_route *routes, hc_exchange **exchange,
                             hc_error *err)
{
    *exchange = NULL;
    const int cards = hc_device_get_info(network->device)->cards;
    hc_exchange *x = calloc(1, sizeof *x + (size_t)cards * sizeof(station));
    hc_error ignored;
    hc_device_finish(network->device, &ignored); // so that a failure is known before ranks wait
    hc_status status = hc_comm_agree(network->comm, x ? HC_OK : hc_fail_memory(err), err);
    if (!x) return HC_FAILED;
    x->device = network->device;
    x->cards = cards;
    if (!status) status = prepare(x, network, routes, err);
    if (status)
        hc_exchange_destroy(x);
    else
        *exchange = x;
    return status;
}

hc_status hc_exchange_create_grid(hc_network *network, const hc_grid_shape *shape,
                                  hc_exchange **exchange, hc_error *err)
{
    *exchange = NULL;
    hc_arena arena = {0};
    hc_route routes[HC_MAX_CARDS] = {0};
    hc_status status = HC_OK;
    const int cards = hc_device_get_info(network->device)->cards;
    for (int card = 0; card < cards && !status; card++)
        status = hc_grid_route(shape, hc_comm_rank(network->comm) * cards + card, &arena,
                               &routes[card], err);
    status = hc_comm_agree(network->comm, status, err);
    if (!status) status = hc_exchange_create(network, routes, exchange, err);
    hc_arena_free(&arena);
    return status;
}

void hc_exchange_destroy(hc_exchange *exchange)
{
    if (!exchange) return;
    hc_exchange_receive(exchange);
    hc_channel_destroy(exchange->channel);
    for (station *s = exchange->stations; s < exchange->stations + exchange->cards; s++) {
        hc_copier_free(&s->arrivals);
        hc_copier_free(&s->departures);
        hc_origins_free(&s->origins);
        hc_device_free(exchange->device, s->lists);
        for (int parity = 0; parity < 2; parity++) {
            hc_device_free(exchange->device, s->outbox[parity]);
            hc_device_free(exchange->device, s->inbox[parity]);
        }
    }
    free(exchange);
}

bool hc_exchange_is_empty(const hc_exchange *exchange) { return !exchange->has_copies; }

void hc_exchange_begin(hc_exchange *exchange, int kind, void *const *origins)
{
    hc_exchange *x = exchange;
    if (!hc_device_look_out(x->device) || !x->has_copies) return;
    hc_trace_begin("halo: pack and send");
    if (x->has_messages) x->parity = (int)(++x->channel->round % 2);
    for (int card = 0; card < x->cards; origins += x->stations[card++].origin_count) {
        station *s = &x->stations[card];
        const hc_queue queue = hc_queue_on(card, kind);
        // Rounds share their buffers, so they must not overtake one another.
        hc_device_order(x->device, queue, hc_queue_on(card, x->kind));
        s->args = (hc_copy_args){.origins = hc_origins_on_device(&s->origins, queue, origins),
                                 .messages = s->outbox[x->parity],
                                 .lists = s->lists};
        hc_copier_run(&s->departures, queue, s->args);
    }
    x->kind = kind;
    x->is_in_transit = x->has_messages && !hc_device_failure(x->device)->status;
    if (x->is_in_transit) {
        x->channel->queue = hc_queue_on(0, kind);
        x->channel->network->transport->begin(x->channel);
    }
    hc_trace_end();
}

void hc_exchange_receive(hc_exchange *exchange)
{
    if (!exchange->is_in_transit) return;
    hc_trace_begin("halo: wait");
    exchange->channel->network->transport->end(exchange->channel);
    exchange->is_in_transit = false;
    hc_trace_end();
}

void hc_exchange_end(hc_exchange *exchange)
{
    hc_exchange *x = exchange;
    hc_exchange_receive(x);
    hc_trace_begin("halo: unpack");
    for (int card = 0; card < x->cards; card++) {
        station *s = &x->stations[card];
        s->args.messages = s->inbox[x->parity];
        hc_copier_run(&s->arrivals, hc_queue_on(card, x->kind), s->args);
    }
    hc_trace_end();
    if (hc_device_failure(x->device)->status) hc_device_look_out(x->device);
}
