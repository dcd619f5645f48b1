// What the transports that store into their neighbours' memory share.
//
// A rank's window holds a counter for each neighbour, and an inbox for even and for odd rounds. A
// neighbour sets its counter to the round once it has stored its message, if any. That also says
// that it has finished with the round before, so its inbox of that round may be filled again.
#pragma once

#include "halo/transport.h"

#define HC_LACKS_COUNTERS "this GPU or its driver cannot make a stream wait for a counter"

/// Where in its window a rank wants a neighbour's counter and messages.
typedef struct {
    size_t counter, inbox[2];
    hc_shared_memory window; ///< for transports that map it themselves
} hc_invitation;

typedef struct {
    int rank;
    int send, receive; ///< the messages to it and from it, or -1
} hc_neighbour;

/// Starts zeroed. Its lists have an entry for each neighbour.
typedef struct {
    size_t bytes;
    int count;
    hc_neighbour *neighbours;
    hc_message *envelopes;
    hc_invitation *given, *received;
    hc_counters own, mapped; ///< `mapped` are ours in the windows that have been attached
} hc_window;

/// Finds the neighbours and the window's size. It must be freed even if this fails.
hc_status hc_window_plan(hc_window *window, const hc_traffic *traffic, hc_error *err);
void hc_window_free(hc_window *window);

/// Places the inbox in `memory`, which is zeroed, and trades invitations. Collective.
hc_status hc_window_open(hc_window *window, hc_channel *channel, const hc_shared_memory *memory,
                         hc_error *err);

/// Places the message to a neighbour straight in its window, which is mapped at `memory`.
void hc_window_attach(hc_window *window, hc_channel *channel, int neighbour, void *memory);

/// A transport's `begin`, `end` and `release`, as far as mapped windows go.
void hc_window_signal(const hc_window *window, const hc_channel *channel);
void hc_window_await(const hc_window *window, const hc_channel *channel);
void hc_window_release(const hc_window *window, const hc_channel *channel);
