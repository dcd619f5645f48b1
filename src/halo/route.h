// One card's part in an exchange: the boxes that it copies and the messages that carry them.
#pragma once

#include "base/arena.h"
#include "base/box.h"
#include "comm/message.h"
#include "halo/templates/copy.h"

/// How the cells of an array lie, in bytes.
typedef struct {
    int64_t cell_bytes, stride[HC_AXES];
} hc_layout;

typedef HC_LIST(hc_box_copy) hc_box_copies;

/// At most one message for each peer, in their order. A peer is a rank, or a lone rank's card.
typedef struct {
    HC_LIST(hc_message) messages;
    size_t bytes;
} hc_mailbox;

/// Starts zeroed, and lives in an arena.
typedef struct {
    hc_box_copies departures; ///< from arrays, to the outbox or straight to other cells
    hc_box_copies arrivals;   ///< what has to wait for the inbox
    hc_mailbox outbox, inbox;
    int origins;      ///< the arrays that the boxes lie in
    long long *lists; ///< what the boxes' own point into; the first is not used
    int64_t list_length;
} hc_route;

static inline hc_message_list hc_mailbox_list(const hc_mailbox *box)
{
    return (hc_message_list){box->messages.items, box->messages.count, box->bytes};
}

/// A copy of `extent` cells, once. Its places are still to be given.
hc_box_copy hc_copy_of_cells(int64_t cell_bytes, const int64_t extent[HC_AXES]);

static inline int64_t hc_box_copy_bytes(const hc_box_copy *copy)
{
    return copy->run * copy->extent[0] * copy->extent[1] * copy->extent[2];
}

/// The box from `corner` on in array `origin`.
hc_box_place hc_place_in_array(int origin, const hc_layout *layout, const int64_t corner[HC_AXES]);

/// Room for `copy` with no gaps, at the start of array `origin`.
hc_box_place hc_place_densely(int origin, const hc_box_copy *copy);

/// The same at the end of the message for `peer`, which is the last so far or a new one.
hc_box_place hc_place_in_message(hc_arena *arena, hc_mailbox *box, int peer,
                                 const hc_box_copy *copy);
