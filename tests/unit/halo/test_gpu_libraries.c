// Starting and stopping NVSHMEM and NCCL. Both are pretended, with the habits of the real ones.
// ranks: 2
// wraps: hc_library_load
#include "ranks.h"

#include "base/library.h"
#include "comm/alone.h"
#include "halo/transport.h"

enum { NOT_INITIALISED, BOOTSTRAPPED, INITIALISED };
enum { NCCL_SYSTEM_ERROR = 2, NCCL_IN_PROGRESS = 7 };

static hc_device *device;
static struct {
    int status, starts;
    bool fails_on_the_gpu;
} nvshmem;
static struct {
    int polls_left, outcome;
} nccl;

static int succeed(void) { return 0; }
static int get_status(void) { return nvshmem.status; }
static void finalise(void) { nvshmem.status = BOOTSTRAPPED; }
static const char *explain(void) { return "pretended"; }

static int initialise(void)
{
    nvshmem.starts++;
    nvshmem.status = nvshmem.fails_on_the_gpu ? BOOTSTRAPPED : INITIALISED;
    return 0;
}

static int begin_to_join(void **comm)
{
    *comm = &nccl;
    nccl.polls_left = 3;
    return NCCL_IN_PROGRESS;
}

static int poll_joining(void *comm, int *result)
{
    assert_ptr_equal(comm, &nccl);
    *result = --nccl.polls_left ? NCCL_IN_PROGRESS : nccl.outcome;
    return 0;
}

hc_status __wrap_hc_library_load(const char *file, const hc_symbol *symbols, hc_error *why)
{
    (void)file, (void)why;
    const hc_symbol pretended[] = {
        {"nvshmemx_init_status", get_status},    {"nvshmemx_hostlib_init_attr", initialise},
        {"nvshmemx_hostlib_finalize", finalise}, {"ncclCommInitRank", begin_to_join},
        {"ncclCommGetAsyncError", poll_joining}, {"ncclGetErrorString", explain}};
    for (; symbols->name; symbols++) {
        void *function = succeed;
        for (size_t i = 0; i < sizeof pretended / sizeof *pretended; i++)
            if (!strcmp(pretended[i].name, symbols->name)) function = pretended[i].pointer;
        memcpy(symbols->pointer, (void *)&function, sizeof function);
    }
    return HC_OK;
}

/// Connects `count` networks, one beside the other, and then disconnects them.
static hc_status visit(const hc_transport *transport, hc_comm *comm, int count)
{
    hc_network network = {comm, .device = device,
                          .connection = calloc(1, transport->connection_bytes)};
    hc_status status = hc_comm_agree(comm, transport->connect(&network, &err), &err);
    if (!status && count > 1) status = visit(transport, comm, count - 1);
    transport->disconnect(&network);
    free(network.connection);
    return status;
}

static void nvshmem_that_the_program_has_started_is_left_alone(void **state)
{
    (void)state;
    nvshmem.status = INITIALISED;
    assert_int_equal(visit(&hc_transport_nvshmem, world, 1), HC_FAILED);
    assert_contains(err.message, "the program uses NVSHMEM itself");
    assert_true(nvshmem.starts == 0 && nvshmem.status == INITIALISED);
    nvshmem.status = NOT_INITIALISED;
}

static void a_quiet_failure_of_nvshmem_is_noticed(void **state)
{
    (void)state;
    nvshmem.fails_on_the_gpu = hc_comm_rank(world) == 1;
    assert_int_equal(visit(&hc_transport_nvshmem, world, 1), HC_FAILED);
    assert_contains(err.message, "NVSHMEM cannot join the ranks");
    memset(&nvshmem, 0, sizeof nvshmem);
}

static void nvshmem_starts_again_only_for_the_same_ranks(void **state)
{
    (void)state;
    for (int starts = 1; starts <= 2; starts++) {
        assert_ok(visit(&hc_transport_nvshmem, world, 2), err);
        assert_true(nvshmem.starts == starts && nvshmem.status == BOOTSTRAPPED);
    }
    hc_comm *alone;
    assert_ok(hc_comm_create(hc_comm_self(), &alone, &err), err);
    assert_int_equal(visit(&hc_transport_nvshmem, alone, 1), HC_FAILED);
    assert_contains(err.message, "joined this process to other ranks");
    assert_int_equal(nvshmem.starts, 2);
    hc_comm_destroy(alone);
}

static void nccl_that_does_not_block_is_waited_for(void **state)
{
    (void)state;
    assert_ok(visit(&hc_transport_nccl, world, 1), err);
    assert_int_equal(nccl.polls_left, 0);
    nccl.outcome = hc_comm_rank(world) ? NCCL_SYSTEM_ERROR : 0;
    assert_int_equal(visit(&hc_transport_nccl, world, 1), HC_FAILED);
    assert_contains(err.message, "NCCL cannot join the ranks: pretended");
}

int main(int argc, char **argv)
{
    start_ranks(argc, argv);
    assert_ok(hc_device_open(world, (hc_device_request){HC_CPU, 1}, &device, &err), err);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nvshmem_that_the_program_has_started_is_left_alone),
        cmocka_unit_test(a_quiet_failure_of_nvshmem_is_noticed),
        cmocka_unit_test(nvshmem_starts_again_only_for_the_same_ranks),
        cmocka_unit_test(nccl_that_does_not_block_is_waited_for),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    hc_device_close(device);
    return stop_ranks(failures);
}
