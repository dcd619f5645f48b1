// Messages to ranks that do not know that they are coming.
#pragma once

#include "comm/message.h"

/// What a rank has been sent. Starts zeroed.
typedef struct {
    hc_message_list list; ///< in the order of the senders
    void *bytes;
} hc_delivery;

/// Sends at most one message to each rank, itself included, and takes whatever others send.
/// Collective, in time and memory that go with the messages and not with the number of ranks.
/// The delivery must be freed even if this fails.
hc_status hc_comm_post(hc_comm *comm, hc_message_list sends, const void *outbox,
                       hc_delivery *delivery, hc_error *err);

void hc_delivery_free(hc_delivery *delivery);
