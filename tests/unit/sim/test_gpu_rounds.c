// Rounds of one exchange on pretend GPUs, with none of the order that a simulation's passes add.
// ranks: 1 3
#include "ranks.h"

#include "halo/exchange.h"
#include "pretend_gpus.h"

const hc_device_ops hc_cuda_ops = PRETEND_CUDA_OPS;

// A ring of cells, one to a card. There are more arrays than an exchange can remember.
enum { CELLS = 3, ARRAYS = 150 };

typedef struct {
    int64_t before, own, after;
} cell_and_ghosts;

static int64_t label(int array, int cell) { return 1 + array * CELLS + (cell + CELLS) % CELLS; }

static hc_exchange *create_ring(hc_network *network)
{
    hc_partition partition = {.dim = 1, .size = {CELLS}, .periodic = {true}, .ranks = CELLS};
    assert_ok(hc_partition_settle(&partition, &err), err);
    const hc_layout layout = {sizeof(int64_t), {sizeof(int64_t)}};
    const hc_reach reach = {.cells = {{1, 1}}, .regions = HC_ALL_REGIONS};
    const hc_grid_shape shape = {&partition, &layout, &reach, 1};
    hc_exchange *exchange;
    assert_ok(hc_exchange_create_grid(network, &shape, &exchange, &err), err);
    return exchange;
}

static void exchange_each_array(hc_device *device, hc_exchange *exchange)
{
    const int cards = hc_device_get_info(device)->cards, first = hc_comm_rank(world);
    cell_and_ghosts host[ARRAYS];
    void *memory[CELLS], *origins[CELLS];
    for (int card = 0; card < cards; card++) {
        for (int a = 0; a < ARRAYS; a++) host[a] = (cell_and_ghosts){.own = label(a, first + card)};
        assert_ok(hc_device_upload(device, card, host, sizeof host, &memory[card], &err), err);
    }
    for (int a = 0; a < ARRAYS; a++) {
        for (int card = 0; card < cards; card++)
            origins[card] = &((cell_and_ghosts *)memory[card])[a].own;
        hc_exchange_begin(exchange, a % 3 ? HC_QUEUE_EDGE : HC_QUEUE_MAIN, origins);
        hc_exchange_end(exchange);
    }
    hc_device_wait_all(device);
    for (int card = 0; card < cards; card++) {
        hc_device_copy(device, hc_queue_on(card, HC_QUEUE_MAIN),
                       (hc_copy){host, memory[card], sizeof host, .rows = 1});
        assert_ok(hc_device_finish(device, &err), err);
        hc_device_free(device, memory[card]);
        for (int a = 0; a < ARRAYS; a++) {
            assert_int_equal(host[a].before, label(a, first + card - 1));
            assert_int_equal(host[a].after, label(a, first + card + 1));
        }
    }
}

static void rounds_may_change_their_queues_and_arrays(void **state)
{
    (void)state;
    for (int index = 0; index < 2 * PRETEND_ORDERS; index++) {
        pretend = (pretend_machine){
            .gpus = "ABC", .lacks_peer_access = index % 2, .order = index / 2, .odd_card = 1};
        hc_device *device;
        hc_network *network;
        const hc_device_request request = {HC_CUDA, .cards = CELLS};
        assert_ok(hc_device_open(world, request, &device, &err), err);
        assert_ok(hc_network_open(world, device, index % 2 ? "mpi" : "ipc", &network, &err), err);
        hc_exchange *exchange = create_ring(network);
        exchange_each_array(device, exchange);
        hc_exchange_destroy(exchange);
        hc_network_close(network);
        hc_device_close(device);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(rounds_may_change_their_queues_and_arrays)};
    unsetenv("HALOCLINE_GPUS");
    start_ranks(argc, argv);
    return stop_ranks(cmocka_run_group_tests(tests, NULL, NULL));
}
