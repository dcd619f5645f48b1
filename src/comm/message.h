// A fixed set of messages between ranks, sent again and again.
#pragma once

#include "comm/comm.h"

/// A stretch of a buffer, of any size, that goes to or comes from `rank`.
typedef struct {
    int rank;
    size_t offset, bytes;
} hc_message;

/// Messages that lie end to end in one buffer.
typedef struct {
    const hc_message *messages;
    int count;
    size_t bytes; ///< of them all
} hc_message_list;

typedef struct hc_courier hc_courier;

/// A courier's messages never mix with another's. Collective, but it fails on this rank alone.
/// Borrows `comm` and the lists' messages.
hc_status hc_courier_create(hc_comm *comm, hc_message_list sends, hc_message_list receives,
                            hc_courier **courier, hc_error *err);

/// Accepts NULL.
void hc_courier_destroy(hc_courier *courier);

/// Starts every message. Borrows both buffers until it is done.
void hc_courier_start(hc_courier *courier, const void *outbox, void *inbox);

/// Moves the messages along, and tells whether all have gone and come.
bool hc_courier_is_done(hc_courier *courier);

/// Gives up after an alarm. The outbox stays borrowed until the ranks have next agreed.
void hc_courier_abandon(hc_courier *courier);

/// Sends and receives one set of messages, and waits for them. Collective.
hc_status hc_comm_trade(hc_comm *comm, hc_message_list sends, const void *outbox,
                        hc_message_list receives, void *inbox, hc_error *err);
