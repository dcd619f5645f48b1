// A sender and its receiver each list the pairs of blocks between them, and sort them alike. So
// they agree on the layout of their message without a word.
#include "halo/grid_route.h"

#include <stdlib.h>

#include "halo/links.h"

typedef struct {
    int peer; // the rank that owns the other block; may be this one
    int from, to;
} block_pair;

typedef HC_LIST(block_pair) block_pairs;

typedef struct {
    const hc_grid_shape *shape;
    hc_arena *arena;
    int rank, first_block;
    int64_t links;
    hc_route *route;
} router;

static void add_pair(router *r, block_pairs *pairs, block_pair pair)
{
    const hc_grid_shape *shape = r->shape;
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

static hc_box_place place_in_block(const router *r, int block, int array,
                                   const int64_t corner[HC_AXES])
{
    return hc_place_in_array((block - r->first_block) * r->shape->arrays + array,
                             &r->shape->layouts[array], corner);
}

static void add_link(router *r, block_pair pair, int array, const hc_link *link)
{
    const hc_partition *partition = r->shape->partition;
    const bool from_here = hc_partition_owner(partition, pair.from) == r->rank;
    const bool to_here = hc_partition_owner(partition, pair.to) == r->rank;
    int64_t from[HC_AXES], to[HC_AXES], extent[HC_AXES];
    for (int axis = 0; axis < HC_AXES; axis++) {
        from[axis] = link->along[axis].from;
        to[axis] = link->along[axis].to;
        extent[axis] = link->along[axis].length;
    }
    hc_box_copy copy = hc_copy_of_cells(r->shape->layouts[array].cell_bytes, extent);
    copy.from = from_here ? place_in_block(r, pair.from, array, from)
                          : hc_place_in_message(r->arena, &r->route->inbox, pair.peer, &copy);
    copy.to = to_here ? place_in_block(r, pair.to, array, to)
                      : hc_place_in_message(r->arena, &r->route->outbox, pair.peer, &copy);

    // A message holds the cells once, and the receiver makes their images.
    for (int axis = 0; axis < HC_AXES && to_here; axis++) {
        copy.images[axis] = link->along[axis].images;
        if (copy.images[axis] > 1)
            copy.image_stride[axis] = partition->size[axis] * copy.to.stride[axis];
    }
    hc_box_copies *copies = from_here ? &r->route->departures : &r->route->arrivals;
    HC_PUSH(r->arena, *copies, copy);
}

static void add_links(router *r, block_pair pair)
{
    const hc_grid_shape *shape = r->shape;
    for (int array = 0; array < shape->arrays; array++) {
        hc_link links[HC_MAX_LINKS];
        const int count =
            hc_links_between(shape->partition, &shape->reach[array], pair.from, pair.to, links);
        for (int i = 0; i < count; i++) add_link(r, pair, array, &links[i]);
    }
}

// On either side, since a rank sends to the blocks that reach it as well as receiving.
static int64_t greatest_depth(const hc_grid_shape *shape, int axis)
{
    int64_t depth = 0;
    for (const hc_reach *reach = shape->reach; reach < shape->reach + shape->arrays; reach++)
        depth = hc_greater(depth, hc_greater(reach->cells[axis][0], reach->cells[axis][1]));
    return depth;
}

static void find_route(router *r)
{
    const hc_partition *partition = r->shape->partition;
    const int end_block = hc_partition_first_block(partition, r->rank + 1);
    r->route->origins = (end_block - r->first_block) * r->shape->arrays;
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
}

hc_status hc_grid_route(const hc_grid_shape *shape, int peer, hc_arena *arena, hc_route *route,
                        hc_error *err)
{
    *route = (hc_route){0};
    if (!shape->arrays) return HC_OK;
    HC_CATCH(arena, err);
    find_route(&(router){.shape = shape,
                         .arena = arena,
                         .rank = peer,
                         .first_block = hc_partition_first_block(shape->partition, peer),
                         .route = route});
    return HC_OK;
}
