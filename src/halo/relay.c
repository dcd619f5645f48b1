// Each side of a ring counts the bytes that it has passed, over all rounds. The sender may be a
// ring ahead of the receiver, and the receiver level with the sender.
#include "halo/relay.h"

#include <sched.h>
#include <stdlib.h>

#include "base/clock.h"
#include "halo/host_copy.h"
#include "halo/tiles.h"

enum { RING_BYTES = 4 * HC_CPU_TILE_BYTES, CACHE_LINE = 64, SPINS_PER_LOOK = 32 };

/// Lies before each ring.
typedef struct {
    _Alignas(2 * CACHE_LINE) uint64_t bytes;
} count;
enum { SENT, RECEIVED, COUNTS };

/// One message.
typedef struct {
    int64_t first, next, end; // of its tiles
    uint64_t ring, round;     // the bytes of each; a round is a whole number of rings
} lane;

typedef struct {
    lane *lanes;
    hc_message *rings;
    int count;
    hc_box_copy *tiles;
    uint64_t *ends; // of each tile, in the bytes of a round
    hc_copy_args args;
} direction;

struct hc_relay {
    hc_arena arena;
    direction ways[COUNTS];
    uint64_t rounds;   // that have begun
    int64_t remaining; // tiles of this one
    hc_relay *next;    // in a round
};

bool hc_relay_suits(const hc_network *network, const hc_route *route)
{
    const hc_device_info *info = hc_device_get_info(network->device);
    bool suits = network->transport && network->transport->shares_places && !info->queued &&
                 info->units == 1;
    // Additions are in layers, not in the order of their messages.
    for (int i = 0; i < route->arrivals.count; i++)
        suits &= route->arrivals.items[i].action == HC_COPY;
    return suits;
}

static hc_box_place *place_in_message(hc_box_copy *copy, int way)
{
    return way == SENT ? &copy->to : &copy->from;
}

// A tile that would run past the end of the ring starts the next lap instead. The rest of a lap
// counts as part of its last tile, so that the receiver always gets to the end of one.
static void place_in_ring(direction *d, int way, lane *l)
{
    uint64_t passed = 0;
    for (int64_t t = l->first; t < l->end; t++) {
        const uint64_t bytes = (uint64_t)hc_round_up(hc_box_copy_bytes(&d->tiles[t]), CACHE_LINE);
        if (passed % RING_BYTES + bytes > RING_BYTES)
            d->ends[t - 1] = passed += RING_BYTES - passed % RING_BYTES;
        place_in_message(&d->tiles[t], way)->offset =
            (long long)(COUNTS * sizeof(count) + passed % RING_BYTES);
        d->ends[t] = passed += bytes;
    }
    l->ring = passed < RING_BYTES ? passed : RING_BYTES;
    if (passed) l->round = d->ends[l->end - 1] = (passed + l->ring - 1) / l->ring * l->ring;
}

// The boxes of a message follow one another, apart from those that have none, which are returned.
static hc_box_copies plan_direction(hc_relay *relay, int way, const hc_box_copies *boxes,
                                    const hc_mailbox *mailbox, hc_message_list *rings)
{
    hc_arena *arena = &relay->arena;
    direction *d = &relay->ways[way];
    hc_box_copies others = {0};
    int64_t tiles = 0;
    for (int i = 0; i < boxes->count; i++) tiles += hc_cut_box(&boxes->items[i], false, NULL);
    *d = (direction){HC_NEW(arena, lane, mailbox->messages.count),
                     HC_NEW(arena, hc_message, mailbox->messages.count), mailbox->messages.count,
                     HC_NEW(arena, hc_box_copy, tiles), HC_NEW(arena, uint64_t, tiles)};
    tiles = 0;
    for (hc_box_copy *box = boxes->items; box && box < boxes->items + boxes->count; box++) {
        const int origin = place_in_message(box, way)->origin;
        if (origin >= 0) {
            HC_PUSH(arena, others, *box);
            continue;
        }
        lane *l = &d->lanes[~origin];
        if (!l->end) l->first = tiles;
        l->next = l->end = tiles += hc_cut_box(box, false, d->tiles + tiles);
    }
    *rings = (hc_message_list){d->rings, d->count};
    for (int m = 0; m < d->count; m++) {
        place_in_ring(d, way, &d->lanes[m]);
        const size_t bytes =
            (COUNTS + (d->lanes[m].ring + sizeof(count) - 1) / sizeof(count)) * sizeof(count);
        d->rings[m] = (hc_message){mailbox->messages.items[m].rank, rings->bytes, bytes};
        rings->bytes += bytes;
    }
    return others;
}

hc_status hc_relay_create(hc_route *route, hc_relay **relay, hc_traffic *rings, hc_error *err)
{
    if (!(*relay = calloc(1, sizeof **relay))) return hc_fail_memory(err);
    (*relay)->arena.is_unlimited = true;
    HC_CATCH(&(*relay)->arena, err);
    route->departures =
        plan_direction(*relay, SENT, &route->departures, &route->outbox, &rings->sends);
    route->arrivals =
        plan_direction(*relay, RECEIVED, &route->arrivals, &route->inbox, &rings->receives);
    return HC_OK;
}

void hc_relay_destroy(hc_relay *relay)
{
    if (relay) hc_arena_free(&relay->arena);
    free(relay);
}

// Copies a tile for each message that has one ready. False if there was none.
static bool advance(hc_relay *relay)
{
    const int64_t before = relay->remaining;
    for (int way = 0; way < COUNTS && relay->remaining; way++) {
        direction *d = &relay->ways[way];
        for (int m = 0; m < d->count; m++) {
            lane *l = &d->lanes[m];
            if (l->next == l->end) continue;
            count *counts = d->args.messages[m];
            const uint64_t end = (relay->rounds - 1) * l->round + d->ends[l->next];
            const uint64_t theirs = __atomic_load_n(&counts[!way].bytes, __ATOMIC_ACQUIRE);
            if (end > theirs + (way == SENT ? l->ring : 0)) continue;
            hc_host_copy(&d->args, l->next++, NULL);
            __atomic_store_n(&counts[way].bytes, end, __ATOMIC_RELEASE);
            relay->remaining--;
        }
    }
    return relay->remaining < before;
}

void hc_relay_begin(hc_relay *relay, hc_copy_args args, hc_channel *channel)
{
    const hc_traffic *rings = channel->traffic;
    relay->next = channel->network->relays;
    channel->network->relays = relay;
    relay->rounds++;
    relay->remaining = 0;
    for (int way = 0; way < COUNTS; way++) {
        direction *d = &relay->ways[way];
        d->args = (hc_copy_args){d->tiles, args.origins,
                                 way == SENT ? rings->outbox[0] : rings->inbox[0], args.lists};
        for (lane *l = d->lanes; l < d->lanes + d->count; l++) {
            l->next = l->first;
            relay->remaining += l->end - l->first;
        }
    }
    while (advance(relay)) continue;
}

void hc_relay_advance_all(hc_network *network)
{
    for (hc_relay *relay = network->relays; relay; relay = relay->next)
        while (advance(relay)) continue;
}

double hc_relay_end(hc_relay *relay, hc_network *network)
{
    hc_relay **link = &network->relays;
    while (*link != relay) link = &(*link)->next;
    *link = relay->next;

    double copying = 0;
    for (unsigned spins = 0; relay->remaining;) {
        const double began = hc_clock();
        if (advance(relay)) {
            copying += hc_clock() - began;
        } else if (++spins % SPINS_PER_LOOK == 0) {
            if (!hc_device_look_out(network->device)) break;
            sched_yield(); // the other rank may need this core
        }
    }
    return copying;
}
