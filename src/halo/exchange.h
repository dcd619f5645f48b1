// A route made ready to run, again and again and without allocating.
#pragma once

#include "halo/grid_route.h"
#include "halo/network.h"

typedef struct hc_exchange hc_exchange;

/// Takes a route for each card, which need not outlive the call. Collective. Borrows `network`.
hc_status hc_exchange_create(hc_network *network, const hc_route *routes, hc_exchange **exchange,
                             hc_error *err);

/// The same for the routes that fill the ghosts of a grid.
hc_status hc_exchange_create_grid(hc_network *network, const hc_grid_shape *shape,
                                  hc_exchange **exchange, hc_error *err);

/// Collective. The arrivals of a round that has not been ended are dropped. Accepts NULL.
void hc_exchange_destroy(hc_exchange *exchange);

/// Whether this rank has nothing to do in it.
bool hc_exchange_is_empty(const hc_exchange *exchange);

/// Makes the departures and sends the messages, after the work in that `kind` of queue on each
/// card. Collective. `origins` are those of each card's route in turn, and may differ from call to
/// call. Failures are kept by the device.
void hc_exchange_begin(hc_exchange *exchange, int kind, void *const *origins);

/// Later work in those queues finds the messages come. Collective. The host waits only if the
/// transport needs it to. hc_exchange_end() does this unless it has been done.
void hc_exchange_receive(hc_exchange *exchange);

/// Makes the arrivals, in the same queues. Until then, the cells that the exchange reads must not
/// be written, and those that it writes must be left alone.
void hc_exchange_end(hc_exchange *exchange);
