// Routes of jobs too large to run here: they stay small, and senders and receivers agree.
#include "testing.h"

#include "halo/grid_route.h"

static hc_layout layouts[3];
static hc_reach reach[3];

static hc_grid_shape periodic_cube(hc_partition *partition, int64_t size, int side, int width)
{
    *partition = (hc_partition){
        3, {size, size, size}, {true, true, true}, {side, side, side}, side * side * side};
    for (int array = 0; array < 3; array++) {
        layouts[array] = (hc_layout){16, {16, 1LL << 21, 1LL << 42}}; // too wide to need padding
        reach[array] = (hc_reach){{{width, width}, {width, width}, {width, width}}, HC_ALL_REGIONS};
    }
    return (hc_grid_shape){partition, layouts, reach, 3};
}

static hc_route find(const hc_grid_shape *shape, int rank, hc_arena *arena)
{
    hc_route route;
    hc_error err;
    assert_ok(hc_grid_route(shape, rank, arena, &route, &err), err);
    return route;
}

enum { ANY_RANK = -1 };

static size_t bytes_for(hc_mailbox box, int rank)
{
    size_t bytes = 0;
    for (int i = 0; i < box.messages.count; i++)
        if (rank == ANY_RANK || box.messages.items[i].rank == rank)
            bytes += box.messages.items[i].bytes;
    return bytes;
}

static void a_rank_among_many_has_one_message_per_neighbour(void **state)
{
    (void)state;
    hc_partition partition;
    const hc_grid_shape shape = periodic_cube(&partition, 1000003, 32, 3);
    for (int array = 0; array < 3; array++) reach[array].cells[1][0] = 1;
    hc_arena arena = {0};
    const int rank = 12345;
    const hc_route route = find(&shape, rank, &arena);
    assert_int_equal(route.outbox.messages.count, 26);
    assert_int_equal(route.inbox.messages.count, 26);
    assert_true(arena.allocated < 1 << 17);

    hc_box box = hc_partition_box(&partition, rank);
    const int64_t owned = hc_box_cells(&box);
    for (int axis = 0; axis < HC_AXES; axis++)
        box.hi[axis] += reach->cells[axis][0] + reach->cells[axis][1];
    assert_int_equal(bytes_for(route.inbox, ANY_RANK), (hc_box_cells(&box) - owned) * 16 * 3);
    assert_true(bytes_for(route.inbox, ANY_RANK) > UINT32_MAX);

    for (int i = 0; i < route.outbox.messages.count; i++) {
        const hc_message *message = &route.outbox.messages.items[i];
        assert_int_equal(bytes_for(find(&shape, message->rank, &arena).inbox, rank),
                         message->bytes);
    }
    hc_arena_free(&arena);
}

static size_t memory_for_all_routes(int side, int *most_messages)
{
    hc_partition partition;
    const hc_grid_shape shape = periodic_cube(&partition, 64 * (int64_t)side, side, 3);
    size_t most = 0;
    for (int rank = 0; rank < partition.ranks; rank++) {
        hc_arena arena = {0};
        *most_messages =
            (int)hc_greater(*most_messages, find(&shape, rank, &arena).inbox.messages.count);
        most = arena.allocated > most ? arena.allocated : most;
        hc_arena_free(&arena);
    }
    return most;
}

static void a_rank_needs_no_more_among_4096_than_among_27(void **state)
{
    (void)state;
    int messages = 0;
    assert_int_equal(memory_for_all_routes(16, &messages), memory_for_all_routes(3, &messages));
    assert_int_equal(messages, 26);
}

static void neighbours_that_are_not_read_get_no_message(void **state)
{
    (void)state;
    hc_partition partition;
    const hc_grid_shape shape = periodic_cube(&partition, 30, 3, 2);
    reach[0].regions = 1U << hc_region(-1, 0, 0) | 1U << hc_region(0, 0, 0);
    reach[1].regions = 1U << hc_region(-1, 0, 0) | 1U << hc_region(0, 1, 1);
    reach[1].cells[0][0] = 1;
    reach[2].regions = 0;
    hc_arena arena = {0};
    const hc_route route = find(&shape, hc_region(0, 0, 0), &arena); // ranks lie as regions do
    const int faces = (2 + 1) * 10 * 10, edge = 2 * 2 * 10;
    assert_int_equal(route.inbox.messages.count, 2);
    assert_int_equal(bytes_for(route.inbox, hc_region(-1, 0, 0)), faces * 16);
    assert_int_equal(bytes_for(route.inbox, hc_region(0, 1, 1)), edge * 16);
    assert_int_equal(route.outbox.messages.count, 2);
    assert_int_equal(bytes_for(route.outbox, hc_region(1, 0, 0)), faces * 16);
    assert_int_equal(bytes_for(route.outbox, hc_region(0, -1, -1)), edge * 16);
    hc_arena_free(&arena);
}

static void depth_adds_no_links_and_no_bytes(void **state)
{
    (void)state;
    hc_partition partition;
    const hc_grid_shape shape = periodic_cube(&partition, 2, 2, 1000);
    hc_arena arena = {0};
    const hc_route route = find(&shape, 0, &arena);
    assert_true(route.departures.count < 3 * 125 && route.arrivals.count < 3 * 125);
    assert_int_equal(bytes_for(route.inbox, ANY_RANK), route.arrivals.count * 16);
    hc_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rank_among_many_has_one_message_per_neighbour),
        cmocka_unit_test(a_rank_needs_no_more_among_4096_than_among_27),
        cmocka_unit_test(neighbours_that_are_not_read_get_no_message),
        cmocka_unit_test(depth_adds_no_links_and_no_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
