// Every ghost that is asked for gets its owner's value, and nothing else is written.
// ranks: 1 2 4 8
// backends: cpu cuda
#include "ranks.h"

#include "labelled.h"
#include "seeded.h"

static hc_device *device;
static hc_network *network;
static const char *transport;

static bool on_gpu(void) { return hc_device_get_info(device)->backend == HC_CUDA; }

static labelled_shape uniform(hc_partition partition, int width, int arrays)
{
    labelled_shape shape = {partition, .element_bytes = 4, .arrays = arrays};
    for (hc_reach *reach = shape.reach; reach < shape.reach + arrays; reach++) {
        reach->regions = HC_ALL_REGIONS;
        for (int axis = 0; axis < partition.dim; axis++)
            reach->cells[axis][0] = reach->cells[axis][1] = width;
    }
    return shape;
}

static void run_rounds(labelled_shape shape, int rounds, int sets)
{
    labelled grid;
    labelled_create(&grid, world, device, network, shape);
    for (int round = 0; round < rounds; round++) {
        labelled_begin(&grid, round % 3 == 1 ? HC_QUEUE_EDGE : HC_QUEUE_MAIN, round % sets, round);
        labelled_end(&grid);
    }
    labelled_destroy(&grid);
}

static hc_reach random_reach(uint64_t *seed, int dim)
{
    hc_reach reach = {.regions = HC_ALL_REGIONS};
    if (random_between(seed, 0, 1))
        reach.regions = (unsigned)random_between(seed, 0, HC_ALL_REGIONS);
    for (int axis = 0; axis < dim; axis++)
        for (int side = 0; side < 2; side++)
            reach.cells[axis][side] = random_between(seed, 0, random_between(seed, 0, 2) ? 2 : 11);
    return reach;
}

static void random_shapes(void **state)
{
    (void)state;
    uint64_t seed = 1;
    const int trials = on_gpu() || hc_comm_size(world) > 2 ? 30 : 300; // shared devices are slow
    for (int trial = 0; trial < trials; trial++) {
        labelled_shape shape = {.partition.dim = 1 + trial % 3};
        hc_partition *p = &shape.partition;
        shape.element_bytes = (int[]){4, 8, 4, 8, 1, 2, 3, 12, 16, 24}[random_between(&seed, 0, 9)];
        shape.arrays = random_between(&seed, 1, 3);
        shape.padding = random_between(&seed, 0, 3);
        shape.spacing = random_between(&seed, 0, 4) == 0;
        int blocks = 1;
        for (int axis = 0; axis < p->dim; axis++) {
            p->size[axis] = random_between(&seed, 1, random_between(&seed, 0, 1) ? 5 : 90 / p->dim);
            p->periodic[axis] = random_between(&seed, 0, 2) > 0;
            p->split[axis] = random_between(&seed, 1, (int)hc_lesser(p->size[axis], 7 - p->dim));
            blocks *= p->split[axis];
        }
        for (int array = 0; array < shape.arrays; array++)
            shape.reach[array] = random_reach(&seed, p->dim);
        if (blocks < hc_comm_size(world)) memset(p->split, 0, sizeof p->split);
        run_rounds(shape, 2, 2);
    }
}

static void all_26_regions_of_a_periodic_box(void **state)
{
    (void)state;
    run_rounds(uniform((hc_partition){3, {7, 6, 5}, .periodic = {true, true, true}}, 1, 1), 1, 1);
}

// Sixth-order mixed derivatives read faces and edges, a Laplacian faces, and upwinding one face.
static void each_array_gets_only_what_it_reads(void **state)
{
    (void)state;
    const int splits[][HC_AXES] = {{1, 1, 8}, {1, 2, 4}, {2, 2, 2}, {3, 3, 1}};
    labelled_shape shape = uniform((hc_partition){3, {13, 10, 17}, {true, true, true}}, 3, 4);
    shape.reach[0].regions = shape.reach[1].regions = shape.reach[3].regions = 0;
    shape.reach[2].regions = 1U << hc_region(-1, 0, 0);
    for (int region = 0; region < HC_REGIONS; region++) {
        const int outward = (region % 3 != 1) + (region / 3 % 3 != 1) + (region / 9 != 1);
        shape.reach[0].regions |= (unsigned)(outward <= 2) << region;
        shape.reach[1].regions |= (unsigned)(outward <= 1) << region;
    }
    for (size_t i = 0; i < sizeof splits / sizeof *splits; i++) {
        memcpy(shape.partition.split, splits[i], sizeof splits[i]);
        run_rounds(shape, 1, 1);
    }
}

static void faces_of_many_tiles(void **state)
{
    (void)state;
    run_rounds(uniform((hc_partition){3, {67, 53, 47}, {true, true, true}}, 3, 2), 1, 1);
}

static void inner_corners_of_a_walled_grid(void **state)
{
    (void)state;
    run_rounds(uniform((hc_partition){2, {24, 10}, .split = {4, 2}}, 2, 1), 1, 1);
}

static void ghosts_far_deeper_than_the_grid(void **state)
{
    (void)state;
    run_rounds(uniform((hc_partition){2, {1, 1}, .periodic = {true, true}}, 64, 2), 1, 1);
    run_rounds(uniform((hc_partition){3, {3, 1, 2}, .periodic = {true, true, true}}, 32, 1), 1, 1);
}

static void long_rows_and_narrow_columns(void **state)
{
    (void)state;
    run_rounds(uniform((hc_partition){2, {3001, 40}, {true, true}, .split = {1, 8}}, 12, 2), 2, 2);
    run_rounds(uniform((hc_partition){2, {70, 3001}, {true, true}, .split = {8, 1}}, 12, 2), 2, 2);
}

static void messages_of_many_lengths(void **state)
{
    (void)state;
    const int ranks = hc_comm_size(world);
    for (int64_t length = 997; length < (ranks <= 2 && !on_gpu() ? 20000 : 6000); length += 1531) {
        labelled_shape shape =
            uniform((hc_partition){2, {length, 2 * ranks}, {false, true}, {1, ranks}}, 1, 3);
        shape.element_bytes = 8;
        run_rounds(shape, 3, 2);
    }
}

static void more_addresses_than_a_kernel_takes_as_arguments(void **state)
{
    (void)state;
    const hc_partition partition = {2, {48, 48}, {true, false}, .split = {24, 24}};
    run_rounds(uniform(partition, 1, 5), 2, 2);
}

static void addresses_that_keep_changing(void **state)
{
    (void)state;
    const hc_partition partition = {2, {9, 8}, .periodic = {true, true}};
    const int rounds = hc_comm_size(world) <= 2 ? 2 * LABELLED_SETS + 1 : 10;
    run_rounds(uniform(partition, 2, 2), rounds, LABELLED_SETS);
}

// On two ranks, left and right are one peer. Time-sliced ranks would make so many rounds slow.
static void sides_are_never_swapped(void **state)
{
    (void)state;
    const int rounds = hc_comm_size(world) <= 2 ? 1000 : 10;
    run_rounds(uniform((hc_partition){1, {10}, .periodic = {true}}, 2, 1), rounds, 2);
}

static void ranks_with_no_cells_or_no_ghosts(void **state)
{
    (void)state;
    run_rounds(uniform((hc_partition){1, {3}, .periodic = {true}}, 2, 1), 2, 2);
    labelled_shape one_sided = uniform((hc_partition){1, .size = {20}}, 3, 1);
    one_sided.reach[0].cells[0][0] = 0;
    run_rounds(one_sided, 2, 2);
}

static void nothing_to_exchange(void **state)
{
    (void)state;
    const hc_partition partition = {2, {8, 8}, .periodic = {true, true}};
    run_rounds(uniform(partition, 0, 2), 2, 2);
    run_rounds(uniform(partition, 2, 0), 2, 2);
}

static void exchanges_in_flight_together(void **state)
{
    (void)state;
    labelled grids[3];
    for (int i = 0; i < 3; i++) {
        const hc_partition partition = {2, {64 >> i, 64 >> i}, .periodic = {true, true}};
        labelled_create(&grids[i], world, device, network, uniform(partition, 2, 1));
        labelled_begin(&grids[i], i % 2 ? HC_QUEUE_EDGE : HC_QUEUE_MAIN, 0, i);
    }
    int64_t ranks = 1;
    hc_comm_reduce_i64(world, HC_COMM_SUM, &ranks, 1);
    assert_int_equal(ranks, hc_comm_size(world));
    for (int i = 2; i >= 0; i--) labelled_end(&grids[i]);
    for (int i = 0; i < 3; i++) labelled_destroy(&grids[i]);
    assert_string_equal(hc_network_transport(network), ranks > 1 ? transport : "none");
}

static void too_many_links_stop_every_rank(void **state)
{
    (void)state;
    const hc_partition partition = {2, {64, 64, 1}, {true, true}, {64, 64, 1}, hc_comm_size(world)};
    const hc_reach reach = {{{64, 64}, {64, 64}}, HC_ALL_REGIONS};
    const hc_grid_shape shape = {&partition, &(hc_layout){4}, &reach, 1};
    hc_exchange *exchange;
    assert_int_equal(hc_exchange_create_grid(network, &shape, &exchange, &err), HC_INVALID);
    assert_contains(err.message, "use fewer blocks");
    assert_null(exchange);
}

static void a_failed_device_stops_all_ranks(void **state)
{
    (void)state;
    const char *source = on_gpu()
                             ? "extern \"C\" __global__ void kernel(const int args) {}"
                             : "void kernel(const int *args, long long group, void *scratch) {}";
    hc_device *doomed;
    hc_kernel *kernel;
    assert_ok(hc_device_open(world, (hc_device_request){hc_device_get_info(device)->backend},
                             &doomed, &err),
              err);
    assert_ok(hc_device_compile(doomed, source, &kernel, &err), err);
    hc_network *its_network;
    assert_ok(hc_network_open(world, doomed, transport, &its_network, &err), err);
    labelled grid;
    labelled_create(&grid, world, doomed, its_network,
                    uniform((hc_partition){1, {20}, .periodic = {true}}, 2, 1));

    const bool fails = hc_comm_rank(world) == 0;
    const int args = 0;
    const hc_launch impossible = {kernel, &args, sizeof args, 1, 1 << 20, SIZE_MAX};
    for (int round = 0; round < 5; round++) {
        if (fails && round == 2) hc_device_launch(doomed, HC_QUEUE_MAIN, impossible);
        labelled_begin(&grid, HC_QUEUE_MAIN, 0, 0);
        hc_exchange_end(grid.exchange);
    }
    assert_int_equal(hc_network_settle(its_network, &err), HC_FAILED);
    assert_contains(err.message, on_gpu() ? "cannot launch" : "cannot allocate");
    labelled_destroy(&grid);
    hc_network_close(its_network);
    hc_device_close(doomed);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_shapes),
        cmocka_unit_test(all_26_regions_of_a_periodic_box),
        cmocka_unit_test(each_array_gets_only_what_it_reads),
        cmocka_unit_test(faces_of_many_tiles),
        cmocka_unit_test(inner_corners_of_a_walled_grid),
        cmocka_unit_test(ghosts_far_deeper_than_the_grid),
        cmocka_unit_test(long_rows_and_narrow_columns),
        cmocka_unit_test(messages_of_many_lengths),
        cmocka_unit_test(more_addresses_than_a_kernel_takes_as_arguments),
        cmocka_unit_test(addresses_that_keep_changing),
        cmocka_unit_test(sides_are_never_swapped),
        cmocka_unit_test(ranks_with_no_cells_or_no_ghosts),
        cmocka_unit_test(nothing_to_exchange),
        cmocka_unit_test(exchanges_in_flight_together),
        cmocka_unit_test(too_many_links_stop_every_rank),
        cmocka_unit_test(a_failed_device_stops_all_ranks),
    };
    start_ranks(argc, argv);
    assert_ok(hc_device_open(world, (hc_device_request){backend}, &device, &err), err);
    int failures = 0;
    for (int i = 0; (transport = transport_to_test(i)); i++) {
        assert_ok(hc_network_open(world, device, transport, &network, &err), err);
        failures += cmocka_run_group_tests_name(transport, tests, NULL, NULL);
        hc_network_close(network);
    }
    hc_device_close(device);
    return stop_ranks(failures);
}
