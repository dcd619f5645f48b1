// Messages between CPU ranks of one thread each, passed through small rings in shared memory.
//
// A whole message would leave the caches between its packing and its unpacking, and take the
// arrays' lines with it. Here the receiver unpacks each tile soon after the sender has packed it.
#pragma once

#include "halo/route.h"
#include "halo/transport.h"

typedef struct hc_relay hc_relay;

/// Whether this rank could relay that route.
bool hc_relay_suits(const hc_network *network, const hc_route *route);

/// Takes the copies from and to messages out of `route`, and gives the traffic of their rings.
/// Those lists belong to the relay, which must be destroyed even if this fails.
hc_status hc_relay_create(hc_route *route, hc_relay **relay, hc_traffic *rings, hc_error *err);
void hc_relay_destroy(hc_relay *relay);

/// Starts a round. `args` has the origins and the lists, and `channel` the rings.
void hc_relay_begin(hc_relay *relay, hc_copy_args args, hc_channel *channel);

/// Copies whatever tiles are ready, for all relays that are in a round.
void hc_relay_advance_all(hc_network *network);

/// Finishes the round, unless the device fails. Gives the seconds that went on copying.
double hc_relay_end(hc_relay *relay, hc_network *network);
