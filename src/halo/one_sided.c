#include "halo/one_sided.h"

#include <limits.h>
#include <stdlib.h>

#include "base/box.h"

enum { SPACING = 256 }; // so that no two writers share a cache line

static int rank_at(hc_message_list list, int index)
{
    return index < list.count ? list.messages[index].rank : INT_MAX;
}

hc_status hc_window_plan(hc_window *window, const hc_traffic *traffic, hc_error *err)
{
    const size_t most = (size_t)traffic->sends.count + (size_t)traffic->receives.count + 1;
    window->neighbours = calloc(most, sizeof(hc_neighbour));
    window->envelopes = calloc(most, sizeof(hc_message));
    window->given = calloc(most, sizeof(hc_invitation));
    window->received = calloc(most, sizeof(hc_invitation));
    window->own.items = calloc(most, sizeof(uint64_t *));
    window->mapped.items = calloc(most, sizeof(uint64_t *));
    if (!window->neighbours || !window->envelopes || !window->given || !window->received ||
        !window->own.items || !window->mapped.items)
        return hc_fail_memory(err);

    for (int send = 0, receive = 0; send + receive + 1 < (int)most; window->count++) {
        const int to = rank_at(traffic->sends, send), from = rank_at(traffic->receives, receive);
        const int rank = (int)hc_lesser(to, from);
        window->neighbours[window->count] =
            (hc_neighbour){rank, rank == to ? send++ : -1, rank == from ? receive++ : -1};
        window->envelopes[window->count] =
            (hc_message){rank, window->count * sizeof(hc_invitation), sizeof(hc_invitation)};
    }
    const size_t counters = (size_t)window->count * SPACING;
    const size_t inbox = (size_t)hc_round_up((int64_t)traffic->receives.bytes, SPACING);
    for (int n = 0; n < window->count; n++) {
        const int receive = window->neighbours[n].receive;
        const size_t offset = receive < 0 ? 0 : traffic->receives.messages[receive].offset;
        window->given[n] =
            (hc_invitation){(size_t)n * SPACING, {counters + offset, counters + inbox + offset}};
    }
    window->bytes = counters + 2 * inbox;
    return HC_OK;
}

void hc_window_free(hc_window *window)
{
    free(window->neighbours);
    free(window->envelopes);
    free(window->given);
    free(window->received);
    free(window->own.items);
    free(window->mapped.items);
}

static void use(const hc_invitation *invitation, char *memory, hc_counters *counters,
                void **const places[2], int message)
{
    counters->items[counters->count++] = (uint64_t *)(memory + invitation->counter);
    for (int parity = 0; parity < 2 && message >= 0; parity++)
        places[parity][message] = memory + invitation->inbox[parity];
}

hc_status hc_window_open(hc_window *window, hc_channel *channel, const hc_shared_memory *memory,
                         hc_error *err)
{
    for (int n = 0; n < window->count; n++) {
        window->given[n].window = *memory;
        window->given[n].window.memory = NULL; // it means nothing in another process
        use(&window->given[n], memory->memory, &window->own, channel->traffic->inbox,
            window->neighbours[n].receive);
    }
    const hc_message_list list = {window->envelopes, window->count,
                                  window->count * sizeof(hc_invitation)};
    return hc_comm_trade(channel->network->comm, list, window->given, list, window->received, err);
}

void hc_window_attach(hc_window *window, hc_channel *channel, int neighbour, void *memory)
{
    use(&window->received[neighbour], memory, &window->mapped, channel->traffic->outbox,
        window->neighbours[neighbour].send);
}

void hc_window_signal(const hc_window *window, const hc_channel *channel)
{
    hc_device_signal(channel->network->device, channel->queue, window->mapped, channel->round);
}

void hc_window_await(const hc_window *window, const hc_channel *channel)
{
    hc_device_await(channel->network->device, channel->queue, window->own, channel->round);
}

void hc_window_release(const hc_window *window, const hc_channel *channel)
{
    hc_device *device = channel->network->device;
    hc_device_release(device, window->own);
    // A neighbour may be waiting in its program's own code, where it hears no alarm.
    hc_device_release(device, window->mapped);
}
