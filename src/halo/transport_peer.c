// Between the GPUs of one process. The kernel that packs a message stores it in the receiver's
// inbox, which is in pinned host memory if the GPUs cannot reach one another.
//
// Even and odd rounds have an inbox each. A card follows those that it sends to as well as those
// that it receives from, so it cannot get two rounds ahead of either.
#include "halo/transport.h"

typedef struct {
    void *inboxes[HC_MAX_CARDS][2];
    bool are_neighbours[HC_MAX_CARDS][HC_MAX_CARDS];
} peer_state;

static const hc_device_info *info_of(const hc_channel *channel)
{
    return hc_device_get_info(channel->network->device);
}

static hc_status make_inbox(hc_channel *channel, int card, int parity, hc_error *err)
{
    peer_state *state = channel->state;
    hc_device *device = channel->network->device;
    const hc_message_list receives = channel->traffic[card].receives;
    void **inbox = &state->inboxes[card][parity];
    HC_TRY(info_of(channel)->peer_access
               ? hc_device_alloc(device, card, receives.bytes, inbox, err)
               : hc_device_alloc_pinned(device, receives.bytes, inbox, err));
    for (int i = 0; i < receives.count; i++) {
        const int sender = receives.messages[i].rank;
        const hc_traffic *theirs = &channel->traffic[sender];
        int send = 0;
        while (theirs->sends.messages[send].rank != card) send++;
        theirs->outbox[parity][send] = channel->traffic[card].inbox[parity][i] =
            (char *)*inbox + receives.messages[i].offset;
        state->are_neighbours[card][sender] = state->are_neighbours[sender][card] = true;
    }
    return HC_OK;
}

static hc_status create(hc_channel *channel, hc_error *err)
{
    for (int i = 0; i < 2 * info_of(channel)->cards; i++)
        HC_TRY(make_inbox(channel, i / 2, i % 2, err));
    return HC_OK;
}

static void destroy(hc_channel *channel)
{
    const peer_state *state = channel->state;
    for (int i = 0; i < 2 * info_of(channel)->cards; i++)
        (info_of(channel)->peer_access ? hc_device_free : hc_device_free_pinned)(
            channel->network->device, state->inboxes[i / 2][i % 2]);
}

static void begin(hc_channel *channel) { (void)channel; }

static void end(hc_channel *channel)
{
    const peer_state *state = channel->state;
    hc_device *device = channel->network->device;
    const int cards = info_of(channel)->cards, kind = channel->queue;
    for (int card = 0; card < cards; card++) hc_device_mark(device, hc_queue_on(card, kind));
    for (int card = 0; card < cards; card++)
        for (int other = 0; other < cards; other++)
            if (state->are_neighbours[card][other])
                hc_device_follow(device, hc_queue_on(card, kind), hc_queue_on(other, kind));
}

const hc_transport hc_transport_peer = {.name = "peer",
                                        .state_bytes = sizeof(peer_state),
                                        .create = create,
                                        .destroy = destroy,
                                        .begin = begin,
                                        .end = end};
