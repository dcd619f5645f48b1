// Routes of jobs too large to run here: they stay small, and senders and receivers agree.
#include "testing.h"

#include "halo/route.h"

static const hc_strides strides[] = {{{1, 1LL << 21, 1LL << 42}}};

static hc_reach reach[3];

static hc_exchange_shape periodic_cube(hc_partition *partition, int64_t size, int side, int width)
{
    *partition = (hc_partition){
        3, {size, size, size}, {true, true, true}, {side, side, side}, side * side * side};
    for (int array = 0; array < 3; array++)
        reach[array] = (hc_reach){{{width, width}, {width, width}, {width, width}}, HC_ALL_REGIONS};
    return (hc_exchange_shape){partition, strides, reach, 8, 3};
}

static hc_route find(const hc_exchange_shape *shape, int rank, hc_arena *arena)
{
    hc_route route;
    hc_error err;
    assert_ok(hc_route_find(shape, rank, arena, &route, &err), err);
    return route;
}

static size_t bytes_for(hc_message_list list, int rank)
{
    for (int i = 0; i < list.count; i++)
        if (list.messages[i].rank == rank) return list.messages[i].bytes;
    return 0;
}

static void a_rank_among_many_has_one_message_per_neighbour(void **state)
{
    (void)state;
    hc_partition partition;
    const hc_exchange_shape shape = periodic_cube(&partition, 1000003, 32, 3);
    for (int array = 0; array < 3; array++) reach[array].cells[1][0] = 1;
    hc_arena arena = {0};
    const int rank = 12345;
    const hc_route route = find(&shape, rank, &arena);
    assert_int_equal(route.sends.count, 26);
    assert_int_equal(route.receives.count, 26);
    assert_true(arena.allocated < 1 << 17);

    hc_box box = hc_partition_box(&partition, rank);
    const int64_t owned = hc_box_cells(&box);
    for (int axis = 0; axis < HC_AXES; axis++)
        box.hi[axis] += reach->cells[axis][0] + reach->cells[axis][1];
    assert_int_equal(route.receives.bytes, (hc_box_cells(&box) - owned) * 8 * 3);
    assert_true(route.receives.bytes > UINT32_MAX);

    for (int i = 0; i < route.sends.count; i++) {
        const hc_message *message = &route.sends.messages[i];
        assert_int_equal(bytes_for(find(&shape, message->rank, &arena).receives, rank),
                         message->bytes);
    }
    hc_arena_free(&arena);
}

static void neighbours_that_are_not_read_get_no_message(void **state)
{
    (void)state;
    hc_partition partition;
    const hc_exchange_shape shape = periodic_cube(&partition, 30, 3, 2);
    reach[0].regions = 1U << hc_region(-1, 0, 0) | 1U << hc_region(0, 0, 0);
    reach[1].regions = 1U << hc_region(-1, 0, 0) | 1U << hc_region(0, 1, 1);
    reach[1].cells[0][0] = 1;
    reach[2].regions = 0;
    hc_arena arena = {0};
    const hc_route route = find(&shape, hc_region(0, 0, 0), &arena); // ranks lie as regions do
    const int faces = (2 + 1) * 10 * 10, edge = 2 * 2 * 10;
    assert_int_equal(route.receives.count, 2);
    assert_int_equal(bytes_for(route.receives, hc_region(-1, 0, 0)), faces * 8);
    assert_int_equal(bytes_for(route.receives, hc_region(0, 1, 1)), edge * 8);
    assert_int_equal(route.sends.count, 2);
    assert_int_equal(bytes_for(route.sends, hc_region(1, 0, 0)), faces * 8);
    assert_int_equal(bytes_for(route.sends, hc_region(0, -1, -1)), edge * 8);
    assert_int_equal(route.ghost_cells, faces + edge);
    hc_arena_free(&arena);
}

static void depth_adds_no_links_and_no_bytes(void **state)
{
    (void)state;
    hc_partition partition;
    const hc_exchange_shape shape = periodic_cube(&partition, 2, 2, 1000);
    hc_arena arena = {0};
    const hc_route route = find(&shape, 0, &arena);
    assert_true(route.departures.count < 3 * 125 && route.arrivals.count < 3 * 125);
    assert_int_equal(route.receives.bytes, route.arrivals.count * 8);
    hc_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rank_among_many_has_one_message_per_neighbour),
        cmocka_unit_test(neighbours_that_are_not_read_get_no_message),
        cmocka_unit_test(depth_adds_no_links_and_no_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
