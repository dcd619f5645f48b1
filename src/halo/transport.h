// A transport moves bytes from one rank's outbox to the inboxes of others, and knows nothing of
// cells. Each is a file that fills in one of these tables.
#pragma once

#include "comm/message.h"
#include "device/device.h"

/// All of it outlives the transport.
typedef struct {
    hc_comm *comm;
    hc_device *device;
    hc_message_list sends, receives; ///< either may be empty
} hc_traffic;

/// Device memory for a rank's messages. It is the transport's, as some need a special kind.
typedef struct {
    void *outbox, *inbox;
} hc_mailboxes;

/// A rank that has no messages is spared `begin` and `end`. Both keep up with the other ranks even
/// after the device has failed. Each round's queue is ordered after that of the round before.
typedef struct {
    const char *name;

    /// Collective, but may fail on this rank alone. `*state` must be destroyed even then.
    hc_status (*create)(const hc_traffic *traffic, void **state, hc_mailboxes *mailboxes,
                        hc_error *err);

    /// The work in `queue` fills the outbox.
    void (*begin)(void *state, hc_queue queue);

    /// Later work in `queue` finds the inbox full, and may write to the outbox.
    void (*end)(void *state, hc_queue queue);

    void (*destroy)(void *state);
} hc_transport;

/// Plain MPI. A GPU's messages are staged through pinned host memory.
extern const hc_transport hc_transport_mpi;
