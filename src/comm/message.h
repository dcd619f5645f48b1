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

/// Starts every message. Borrows both host buffers until hc_courier_wait().
void hc_courier_start(hc_courier *courier, const void *outbox, void *inbox);

void hc_courier_wait(hc_courier *courier);
