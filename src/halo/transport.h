// A transport moves the bytes of messages, and knows nothing of cells. Each is a file that fills in
// one of these tables.
#pragma once

#include "comm/alarm.h"
#include "comm/message.h"
#include "halo/network.h"

typedef struct hc_transport hc_transport;
typedef struct hc_channel hc_channel;

struct hc_network {
    hc_comm *comm;
    hc_alarm *alarm;
    hc_device *device;
    const hc_transport *transport; ///< NULL if there is only one card
    void *connection;              ///< the transport's own
    hc_channel *channels;
};

/// One card's messages. The transport says where its kernels find each of them, as some need a
/// special kind of memory. That may differ between even and odd rounds.
typedef struct {
    hc_message_list sends, receives; ///< either may be empty
    void **outbox[2], **inbox[2];
} hc_traffic;

/// The messages of one exchange.
struct hc_channel {
    hc_network *network;
    hc_traffic *traffic; ///< for each card
    void *state;         ///< the transport's own
    uint64_t round;      ///< the latest, counted from 1
    hc_queue queue;      ///< that it is in, on card 0; it is ordered after the round before
    hc_channel *next;
};

/// `connect` and `create` are collective, but may fail on one rank alone. `disconnect` and
/// `destroy` are collective too, and follow them even then. Each state starts zeroed.
struct hc_transport {
    const char *name;
    bool gpu_only;
    size_t connection_bytes, state_bytes;

    /// Optional, both. A failure says why the transport cannot be used here.
    hc_status (*connect)(hc_network *network, hc_error *err);
    void (*disconnect)(hc_network *network);

    hc_status (*create)(hc_channel *channel, hc_error *err);
    /// All ranks' devices are idle.
    void (*destroy)(hc_channel *channel);

    /// The work in the queue fills the outbox. A rank that has no messages is spared both.
    void (*begin)(hc_channel *channel);
    /// Later work in the queue finds the inbox full, and may write to the outbox.
    void (*end)(hc_channel *channel);

    /// Optional; called often. It notices the transport's own failures, and acts on the device's.
    void (*look_out)(hc_network *network);
    /// Optional: after a failure, stops queued work from waiting for other ranks.
    void (*release)(hc_channel *channel);
};

extern const hc_transport hc_transport_mpi, hc_transport_gpu_mpi, hc_transport_nccl,
    hc_transport_ipc, hc_transport_nvshmem, hc_transport_peer;

/// Sets up the transport for copies of each card's lists. Collective.
hc_status hc_channel_create(hc_network *network, const hc_traffic *traffic, hc_channel **channel,
                            hc_error *err);

/// Collective. Accepts NULL.
void hc_channel_destroy(hc_channel *channel);

/// Points `places`, for both rounds, at the messages as they lie in `memory`.
void hc_place_messages(hc_message_list list, void *memory, void **const places[2]);
