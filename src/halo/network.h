// The ranks, their devices and the transport between them: what all exchanges of a job share.
//
// When a rank's device fails, the network tells the other ranks, and theirs fail with the same
// message. Exchanges do nothing from then on, so no rank is left waiting.
#pragma once

#include "device/device.h"

typedef struct hc_network hc_network;

/// `transport` is NULL or "auto" for the fastest that works. Collective. Borrows `device`, which
/// serves one network at a time, and talks on a duplicate of `comm`.
hc_status hc_network_open(hc_comm *comm, hc_device *device, const char *transport,
                          hc_network **network, hc_error *err);

/// Collective, after its exchanges have been destroyed. Accepts NULL.
void hc_network_close(hc_network *network);

/// "peer" between the cards of a lone rank, and "none" if there is only one.
const char *hc_network_transport(const hc_network *network);

/// Waits for the device, and gives all ranks the first failure. Collective.
hc_status hc_network_settle(hc_network *network, hc_error *err);

/// Something that all ranks must have alike, and what to call it if they do not.
typedef struct {
    int64_t value;
    const char *complaint;
} hc_token;

/// The same, and for `status` too. Ranks that have met an earlier failure need not call it.
hc_status hc_network_meet(hc_network *network, hc_status status, hc_token token, hc_error *err);

/// Fails unless `transport` is one that `backend` could use.
hc_status hc_transport_check(const char *transport, hc_backend backend, hc_error *err);
