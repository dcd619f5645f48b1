// A sender and its receiver each list the pairs of blocks between them, and sort them alike. So
// they agree on the layout of their message without a word.
#include "halo/route.h"

#include <stdlib.h>

#include "halo/links.h"

typedef struct {
    int peer; // the rank that owns the other block; may be this one
    int from, to;
} block_pair;

typedef HC_LIST(block_pair) block_pairs;

typedef struct {
    HC_LIST(hc_message) messages;
    size_t bytes;
} mailbox;

typedef struct {
    const hc_exchange_shape *shape;
    hc_arena *arena;
    int rank, first_block;
    int64_t links;
    mailbox outbox, inbox;
    hc_route *route;
} router;

static void add_pair(router *r, block_pairs *pairs, block_pair pair)
{
    const hc_exchange_shape *shape = r->shape;
    hc_link links[HC_MAX_LINKS];
    int64_t count = 0;
    for (int array = 0; array < shape->arrays; array++)
        count +=
            hc_links_between(shape->partition, &shape->reach[array], pair.from, pair.to, links);
    if (!count) return;
    r->links += count;
    if (r->links > HC_MAX_ROUTE_LINKS)
        hc_raise(r->arena, HC_INVALID,
                 "the blocks are so many or so thin that a rank would copy more than %d pieces of "
                 "ghost layers; use fewer blocks, or fewer steps per pass",
                 HC_MAX_ROUTE_LINKS);
    HC_PUSH(r->arena, *pairs, pair);
}

static int compare_pairs(const void *first, const void *second)
{
    const block_pair *a = first, *b = second;
    if (a->peer != b->peer) return a->peer - b->peer;
    return a->to != b->to ? a->to - b->to : a->from - b->from;
}

// Appends room for the box to the message for `peer`.
static hc_box_place place_in_message(router *r, mailbox *box, int peer, const hc_box_copy *copy)
{
    const size_t element_bytes = (size_t)r->shape->element_bytes, start = box->bytes;
    const size_t bytes = (size_t)hc_box_copy_cells(copy) * element_bytes;
    if (!box->messages.count || box->messages.items[box->messages.count - 1].rank != peer)
        HC_PUSH(r->arena, box->messages, (hc_message){.rank = peer, .offset = start});
    box->messages.items[box->messages.count - 1].bytes += bytes;
    box->bytes += bytes;
    return (hc_box_place){.origin = HC_IN_BUFFER,
                          .offset = (long long)(start / element_bytes),
                          .stride = {1, copy->extent[0], copy->extent[0] * copy->extent[1]}};
}

static hc_box_place place_in_block(const router *r, int block, int array,
                                   const int64_t corner[HC_AXES])
{
    const int local = block - r->first_block;
    hc_box_place place = {.origin = local * r->shape->arrays + array};
    for (int axis = 0; axis < HC_AXES; axis++) {
        place.stride[axis] = r->shape->strides[local].stride[axis];
        place.offset += corner[axis] * place.stride[axis];
    }
    return place;
}

static void add_link(router *r, block_pair pair, int array, const hc_link *link)
{
    const hc_partition *partition = r->shape->partition;
    const bool from_here = hc_partition_owner(partition, pair.from) == r->rank;
    const bool to_here = hc_partition_owner(partition, pair.to) == r->rank;
    hc_box_copy copy = {0};
    int64_t from[HC_AXES], to[HC_AXES];
    for (int axis = 0; axis < HC_AXES; axis++) {
        from[axis] = link->along[axis].from;
        to[axis] = link->along[axis].to;
        copy.extent[axis] = link->along[axis].length;
    }
    copy.from = from_here ? place_in_block(r, pair.from, array, from)
                          : place_in_message(r, &r->inbox, pair.peer, &copy);
    copy.to = to_here ? place_in_block(r, pair.to, array, to)
                      : place_in_message(r, &r->outbox, pair.peer, &copy);

    // A message holds the cells once, and the receiver makes their images.
    for (int axis = 0; axis < HC_AXES; axis++) {
        copy.images[axis] = to_here ? link->along[axis].images : 1;
        copy.image_stride[axis] = partition->size[axis] * copy.to.stride[axis];
    }
    if (to_here)
        r->route->ghost_cells +=
            hc_box_copy_cells(&copy) * copy.images[0] * copy.images[1] * copy.images[2];
    hc_box_copies *copies = from_here ? &r->route->departures : &r->route->arrivals;
    HC_PUSH(r->arena, *copies, copy);
}

static void add_links(router *r, block_pair pair)
{
    const hc_exchange_shape *shape = r->shape;
    for (int array = 0; array < shape->arrays; array++) {
        hc_link links[HC_MAX_LINKS];
        const int count =
            hc_links_between(shape->partition, &shape->reach[array], pair.from, pair.to, links);
        for (int i = 0; i < count; i++) add_link(r, pair, array, &links[i]);
    }
}

// On either side, since a rank sends to the blocks that reach it as well as receiving.
static int64_t greatest_depth(const hc_exchange_shape *shape, int axis)
{
    int64_t depth = 0;
    for (const hc_reach *reach = shape->reach; reach < shape->reach + shape->arrays; reach++)
        depth = hc_greater(depth, hc_greater(reach->cells[axis][0], reach->cells[axis][1]));
    return depth;
}

static hc_message_list list_messages(const mailbox *box)
{
    return (hc_message_list){box->messages.items, box->messages.count, box->bytes};
}

static void find_route(router *r)
{
    const hc_partition *partition = r->shape->partition;
    const int end_block = hc_partition_first_block(partition, r->rank + 1);
    int64_t depth[HC_AXES];
    for (int axis = 0; axis < HC_AXES; axis++) depth[axis] = greatest_depth(r->shape, axis);
    block_pairs pairs = {0};
    for (int block = r->first_block; block < end_block; block++) {
        const hc_neighbours neighbours = hc_neighbours_of(partition, depth, block);
        for (int i = 0; i < neighbours.count; i++) {
            const int other = hc_neighbours_block(partition, &neighbours, i);
            const int peer = hc_partition_owner(partition, other);
            add_pair(r, &pairs, (block_pair){peer, .from = other, .to = block});
            if (peer != r->rank)
                add_pair(r, &pairs, (block_pair){peer, .from = block, .to = other});
        }
    }
    if (!pairs.count) return;

    qsort(pairs.items, (size_t)pairs.count, sizeof *pairs.items, compare_pairs);
    for (int i = 0; i < pairs.count; i++) add_links(r, pairs.items[i]);
    r->route->sends = list_messages(&r->outbox);
    r->route->receives = list_messages(&r->inbox);
}

hc_status hc_route_find(const hc_exchange_shape *shape, int rank, hc_arena *arena, hc_route *route,
                        hc_error *err)
{
    *route = (hc_route){0};
    if (!shape->arrays) return HC_OK;
    HC_CATCH(arena, err);
    find_route(&(router){.shape = shape,
                         .arena = arena,
                         .rank = rank,
                         .first_block = hc_partition_first_block(shape->partition, rank),
                         .route = route});
    return HC_OK;
}
