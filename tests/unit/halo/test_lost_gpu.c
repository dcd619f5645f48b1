// A kernel that faults takes its GPU with it. The other ranks must not wait for that one's signals.
// ranks: 2
// backends: cuda
#include "ranks.h"

#include "labelled.h"

enum { ROUNDS = 6 };

static void all_ranks_stop_with_its_message(void **state)
{
    (void)state;
    const char *source =
        "extern \"C\" __global__ void kernel(int *const args)\n"
        "{ for (long long t = clock64(); clock64() - t < 100000000;); *args = 1; }";
    hc_device *device;
    hc_network *network;
    hc_kernel *kernel;
    assert_ok(hc_device_open(world, (hc_device_request){HC_CUDA}, &device, &err), err);
    assert_ok(hc_network_open(world, device, getenv("HC_TEST_TRANSPORT"), &network, &err), err);
    assert_ok(hc_device_compile(device, source, &kernel, &err), err);
    labelled grid;
    labelled_create(&grid, world, device, network,
                    (labelled_shape){{1, {20}, {true}}, {{{{2, 2}}, HC_ALL_REGIONS}}, 4, 1});
    labelled_begin(&grid, HC_QUEUE_MAIN, 0, 0);
    labelled_end(&grid);

    const int *const nowhere = NULL;
    if (hc_comm_rank(world) == 1)
        hc_device_launch(device, HC_QUEUE_MAIN,
                         (hc_launch){kernel, &nowhere, sizeof nowhere, 1, 1});
    for (int round = 0; round < ROUNDS; round++) {
        hc_exchange_begin(grid.exchange, HC_QUEUE_MAIN, grid.origins);
        hc_exchange_end(grid.exchange);
    }
    assert_int_equal(hc_network_settle(network, &err), HC_FAILED);
    assert_contains(err.message, "illegal memory access");
    labelled_destroy(&grid);
    hc_network_close(network);
    hc_device_close(device);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(all_ranks_stop_with_its_message)};
    start_ranks(argc, argv);
    return stop_ranks(cmocka_run_group_tests(tests, NULL, NULL));
}
