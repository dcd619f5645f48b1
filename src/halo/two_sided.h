// What the transports with sends and receives share: both mailboxes are the rank's own memory.
#pragma once

#include "halo/transport.h"

/// Starts zeroed.
typedef struct {
    void *outbox, *inbox;
} hc_mailboxes;

/// Allocates them on the device, and places the channel's messages there.
/// They must be freed even if this fails.
hc_status hc_mailboxes_init(hc_mailboxes *boxes, hc_channel *channel, hc_error *err);
void hc_mailboxes_free(hc_mailboxes *boxes, hc_device *device);

/// Waits until the courier is done, or this rank or another has failed.
void hc_wait_for_courier(hc_courier *courier, hc_device *device);
