// Making a transport's channels, and taking them down.
#include <stdlib.h>
#include <string.h>

#include "halo/transport.h"

void hc_place_messages(hc_message_list list, void *memory, void **const places[2])
{
    for (int i = 0; i < list.count; i++)
        places[0][i] = places[1][i] = (char *)memory + list.messages[i].offset;
}

// Gives the list messages of its own, and room for their places.
static bool keep(hc_message_list *list, void **places[2])
{
    const size_t count = (size_t)list->count;
    hc_message *messages = calloc(count + 1, sizeof *messages);
    if (messages && count) memcpy(messages, list->messages, count * sizeof *messages);
    list->messages = messages;
    places[0] = calloc(2 * count + 1, sizeof(void *));
    places[1] = places[0] ? places[0] + count : NULL;
    return messages && places[0];
}

static int cards_of(const hc_network *network)
{
    return hc_device_get_info(network->device)->cards;
}

static void free_channel(hc_channel *channel)
{
    for (int card = 0; channel && channel->traffic && card < cards_of(channel->network); card++) {
        const hc_traffic *traffic = &channel->traffic[card];
        free((void *)traffic->sends.messages);
        free((void *)traffic->receives.messages);
        free(traffic->outbox[0]);
        free(traffic->inbox[0]);
    }
    if (channel) free(channel->traffic);
    if (channel) free(channel->state);
    free(channel);
}

static hc_channel *new_channel(hc_network *network, const hc_traffic *traffic)
{
    hc_channel *channel = calloc(1, sizeof *channel);
    if (!channel) return NULL;
    channel->network = network;
    channel->state = calloc(1, network->transport->state_bytes);
    channel->traffic = calloc((size_t)cards_of(network), sizeof *traffic);
    bool whole = channel->state && channel->traffic;
    for (int card = 0; channel->traffic && card < cards_of(network); card++) {
        hc_traffic *kept = &channel->traffic[card];
        *kept = traffic[card];
        whole &= keep(&kept->sends, kept->outbox);
        whole &= keep(&kept->receives, kept->inbox);
    }
    if (whole) return channel;
    free_channel(channel);
    return NULL;
}

hc_status hc_channel_create(hc_network *network, const hc_traffic *traffic, hc_channel **channel,
                            hc_error *err)
{
    *channel = NULL;
    hc_channel *made = new_channel(network, traffic);
    hc_status status = hc_comm_agree(network->comm, made ? HC_OK : hc_fail_memory(err), err);
    if (status || !made) {
        free_channel(made);
        return HC_FAILED;
    }
    if ((status = hc_comm_agree(network->comm, network->transport->create(made, err), err))) {
        hc_channel_destroy(made);
        return status;
    }
    made->next = network->channels;
    *channel = network->channels = made;
    return HC_OK;
}

void hc_channel_destroy(hc_channel *channel)
{
    if (!channel) return;
    hc_network *network = channel->network;
    hc_error ignored;
    hc_network_settle(network, &ignored);
    hc_channel **link = &network->channels;
    while (*link && *link != channel) link = &(*link)->next;
    if (*link) *link = channel->next;
    network->transport->destroy(channel);
    free_channel(channel);
}
