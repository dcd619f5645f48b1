// A message holds each array's cells in turn, in the order of the ghosts.
#include "halo/list_route.h"

#include <stdlib.h>

/// Positions along an array or a message. Those that follow one another need no list.
typedef struct {
    int64_t count, first, list;
} positions;

typedef struct {
    const hc_list_shape *shape;
    hc_arena *arena;
    hc_route *route;
} router;

static router start_route(const hc_list_shape *shape, int wanted_lists, hc_arena *arena,
                          hc_route *route)
{
    const hc_ghost_links *links = &shape->links;
    const size_t bytes = links->ghosts.runs.bytes + wanted_lists * links->wanted.runs.bytes;
    *route = (hc_route){.origins = shape->arrays,
                        .lists = HC_NEW(arena, long long, 1 + bytes / sizeof(long long)),
                        .list_length = 1};
    return (router){shape, arena, route};
}

static positions keep(hc_route *route, const long long *items, int64_t count)
{
    bool in_order = true;
    for (int64_t i = 1; i < count; i++) in_order &= items[i] == items[0] + i;
    if (in_order) return (positions){count, .first = items[0]};
    const positions listed = {count, .list = route->list_length};
    for (int64_t i = 0; i < count; i++) route->lists[route->list_length++] = items[i];
    return listed;
}

static int64_t length_of(const hc_message *run)
{
    return (int64_t)(run->bytes / sizeof(long long));
}

static const long long *cells_of(const hc_cells_by_rank *cells, const hc_message *run)
{
    return cells->cells + run->offset / sizeof(long long);
}

static const hc_message *own_ghosts(const hc_list_shape *shape)
{
    const hc_message *run = shape->links.ghosts.runs.messages;
    while (run->rank != shape->rank) run++;
    return run;
}

static hc_box_place at(hc_box_place place, positions where)
{
    place.offset += where.first * place.stride[0];
    place.list = where.list;
    return place;
}

static hc_box_place in_array(const router *r, int array, positions where)
{
    return at(hc_place_in_array(array, &r->shape->layouts[array], (int64_t[HC_AXES]){0}), where);
}

static hc_box_copy copy_of(const router *r, int array, int64_t cells)
{
    return hc_copy_of_cells(r->shape->layouts[array].cell_bytes, (int64_t[]){cells, 1, 1});
}

// Between the arrays and the messages of all ranks but this one.
static void add_messages(const router *r, const hc_cells_by_rank *cells, bool sending)
{
    hc_route *route = r->route;
    for (int i = 0; i < cells->runs.count; i++) {
        const hc_message *run = &cells->runs.messages[i];
        if (run->rank == r->shape->rank) continue;
        const positions where = keep(route, cells_of(cells, run), length_of(run));
        for (int array = 0; array < r->shape->arrays; array++) {
            hc_box_copy copy = copy_of(r, array, where.count);
            *(sending ? &copy.from : &copy.to) = in_array(r, array, where);
            *(sending ? &copy.to : &copy.from) = hc_place_in_message(
                r->arena, sending ? &route->outbox : &route->inbox, run->rank, &copy);
            hc_box_copies *copies = sending ? &route->departures : &route->arrivals;
            HC_PUSH(r->arena, *copies, copy);
        }
    }
}

static void copy_own_images(const router *r, const hc_message *wanted)
{
    const hc_ghost_links *links = &r->shape->links;
    const int64_t count = length_of(wanted);
    const positions from = keep(r->route, cells_of(&links->wanted, wanted), count);
    const positions to = keep(r->route, cells_of(&links->ghosts, own_ghosts(r->shape)), count);
    for (int array = 0; array < r->shape->arrays; array++) {
        hc_box_copy copy = copy_of(r, array, count);
        copy.from = in_array(r, array, from);
        copy.to = in_array(r, array, to);
        HC_PUSH(r->arena, r->route->departures, copy);
    }
}

hc_status hc_forward_route(const hc_list_shape *shape, hc_arena *arena, hc_route *route,
                           hc_error *err)
{
    HC_CATCH(arena, err);
    const router r = start_route(shape, 1, arena, route);
    const hc_message_list wanted = shape->links.wanted.runs;
    add_messages(&r, &shape->links.wanted, true);
    add_messages(&r, &shape->links.ghosts, false);
    for (int i = 0; i < wanted.count; i++)
        if (wanted.messages[i].rank == shape->rank) copy_own_images(&r, &wanted.messages[i]);
    return HC_OK;
}

/// A cell's nth term is in layer n, so no two of a layer meet and the layers fix the order.
typedef struct {
    int layer;
    long long from, to;
} term;

static int compare_terms(const void *first, const void *second)
{
    const term *a = first, *b = second;
    return a->layer != b->layer ? a->layer - b->layer : (a->from > b->from) - (a->from < b->from);
}

static void add_layer(const router *r, const hc_copy_action *actions, const hc_box_place *sources,
                      const term *terms, int64_t count)
{
    long long *items = HC_NEW(r->arena, long long, (size_t)count);
    for (int64_t i = 0; i < count; i++) items[i] = terms[i].from;
    const positions from = keep(r->route, items, count);
    for (int64_t i = 0; i < count; i++) items[i] = terms[i].to;
    const positions to = keep(r->route, items, count);
    for (int array = 0; array < r->shape->arrays; array++) {
        hc_box_copy add = copy_of(r, array, count);
        add.from = at(sources[array], from);
        add.to = in_array(r, array, to);
        add.action = actions[array];
        add.layer = terms->layer;
        HC_PUSH(r->arena, r->route->arrivals, add);
    }
}

// This rank's own ghosts are read in place.
static void add_terms(const router *r, const hc_copy_action *actions, const hc_message *run,
                      int *layers)
{
    const hc_list_shape *shape = r->shape;
    const bool is_own = run->rank == shape->rank;
    const int64_t count = length_of(run);
    hc_box_place *sources = HC_NEW(r->arena, hc_box_place, shape->arrays);
    for (int array = 0; array < shape->arrays; array++) {
        const hc_box_copy all = copy_of(r, array, count);
        sources[array] = is_own ? in_array(r, array, (positions){0})
                                : hc_place_in_message(r->arena, &r->route->inbox, run->rank, &all);
    }
    const long long *cells = cells_of(&shape->links.wanted, run);
    const long long *ghosts = is_own ? cells_of(&shape->links.ghosts, own_ghosts(shape)) : NULL;
    term *terms = HC_NEW(r->arena, term, (size_t)count);
    for (int64_t i = 0; i < count; i++)
        terms[i] = (term){layers[cells[i]]++, ghosts ? ghosts[i] : i, cells[i]};
    qsort(terms, (size_t)count, sizeof *terms, compare_terms);
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && terms[end].layer == terms[first].layer) end++;
        add_layer(r, actions, sources, terms + first, end - first);
    }
}

hc_status hc_reverse_route(const hc_list_shape *shape, const hc_copy_action *actions,
                           hc_arena *arena, hc_route *route, hc_error *err)
{
    HC_CATCH(arena, err);
    const router r = start_route(shape, 2, arena, route);
    int *layers = HC_NEW(arena, int, (size_t)shape->owned);
    add_messages(&r, &shape->links.ghosts, true);
    for (int i = 0; i < shape->links.wanted.runs.count; i++)
        add_terms(&r, actions, &shape->links.wanted.runs.messages[i], layers);
    return HC_OK;
}
