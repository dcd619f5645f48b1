// Collectives, agreement on errors, and messages.
// ranks: 1 2 5
#include "testing.h"

#include <stdio.h>
#include <stdlib.h>

#include "comm/message.h"
#include "comm/private.h"

static hc_comm *comm;
static int rank, ranks;
static hc_error before_startup;

static void creating_needs_mpi_running(void **state)
{
    (void)state;
    assert_int_equal(before_startup.status, HC_INVALID);
    assert_contains(before_startup.message, "MPI is not running");
}

static void the_library_is_named_in_one_line(void **state)
{
    (void)state;
    assert_contains(hc_comm_library(), "MPI");
    assert_null(strpbrk(hc_comm_library(), "\n\t"));
}

static void a_foreign_launcher_is_named(void **state)
{
    (void)state;
    if (ranks > 1) return;
    const char *const variables[] = {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE"};
    for (int i = 0; i < 2; i++) {
        hc_error err;
        setenv(variables[i], "4", 1);
        assert_int_equal(hc_comm_startup(&err), HC_INVALID);
        assert_contains(err.message, "launcher started 4 ranks");
        assert_contains(err.message, hc_comm_library());
        setenv(variables[i], "1", 1);
        assert_ok(hc_comm_startup(&err), err);
    }
}

static void all_hear_the_lowest_failure(void **state)
{
    (void)state;
    hc_error err;
    assert_int_equal(hc_comm_agree(comm, HC_OK, &err), HC_OK);
    for (int first = 0; first < ranks; first++) {
        hc_status status = HC_OK;
        if (rank >= first)
            status = hc_fail(&err, rank == first ? HC_INVALID : HC_FAILED, "rank %d", rank);
        assert_int_equal(hc_comm_agree(comm, status, &err), HC_INVALID);
        char expected[32];
        snprintf(expected, sizeof expected, "rank %d", first);
        assert_string_equal(err.message, expected);
        assert_int_equal(err.status, HC_INVALID);
    }
}

static void reductions_are_signed_and_sums_wrap(void **state)
{
    (void)state;
    int64_t sums[] = {-rank, INT64_MAX}, least = 1 - rank, most = 1 - rank;
    double half = 0.5;
    hc_comm_reduce_i64(comm, HC_COMM_SUM, sums, 2);
    hc_comm_reduce_i64(comm, HC_COMM_MIN, &least, 1);
    hc_comm_reduce_i64(comm, HC_COMM_MAX, &most, 1);
    hc_comm_reduce_f64(comm, HC_COMM_SUM, &half, 1);
    assert_true(sums[0] == -ranks * (ranks - 1) / 2);
    assert_true((uint64_t)sums[1] == (uint64_t)INT64_MAX * (uint64_t)ranks);
    assert_true(least == 2 - ranks && most == 1 && half == 0.5 * ranks);
}

static void broadcast_and_gather_reach_all(void **state)
{
    (void)state;
    int value = rank, all[64];
    assert_in_range(ranks, 1, 64);
    hc_comm_gather_all(comm, &value, all, sizeof value);
    for (int i = 0; i < ranks; i++) assert_int_equal(all[i], i);
    hc_comm_broadcast(comm, ranks - 1, &value, sizeof value);
    assert_int_equal(value, ranks - 1);
}

static void a_communicator_may_be_part_of_the_world(void **state)
{
    (void)state;
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    hc_comm *part;
    hc_error err;
    assert_ok(hc_comm_create(&half, &part, &err), err);
    MPI_Comm_free(&half);
    int64_t count = 1;
    hc_comm_reduce_i64(hc_comm_node(part), HC_COMM_SUM, &count, 1);
    assert_int_equal(count, (ranks + 1 - rank % 2) / 2);
    assert_int_equal(hc_comm_rank(part), rank / 2);
    hc_comm_destroy(part);

    assert_int_equal(hc_comm_create(&half, &part, &err), HC_INVALID);
    assert_contains(err.message, "MPI_COMM_NULL");
}

static void couriers_do_not_mix(void **state)
{
    (void)state;
    const int before = (rank + ranks - 1) % ranks;
    const hc_message out = {(rank + 1) % ranks, 0, sizeof(int)}, in = {before, 0, sizeof(int)};
    const hc_message_list sends = {&out, 1, out.bytes}, receives = {&in, 1, in.bytes};
    hc_courier *couriers[2];
    hc_error err;
    for (int i = 0; i < 2; i++)
        assert_ok(hc_courier_create(comm, sends, receives, &couriers[i], &err), err);

    // Neighbours start theirs in opposite orders.
    const int sent[2] = {rank, 100 + rank};
    int received[2];
    for (int i = 0; i < 2; i++) {
        const int which = (rank + i) % 2;
        hc_courier_start(couriers[which], &sent[which], &received[which]);
    }
    for (int i = 0; i < 2; i++) {
        while (!hc_courier_is_done(couriers[i])) continue;
        assert_int_equal(received[i], 100 * i + before);
        hc_courier_destroy(couriers[i]);
    }
}

int main(void)
{
    hc_comm_create(NULL, &comm, &before_startup);

    // Started as a host program would, so that a refused hc_comm_startup() leaves MPI running.
    MPI_Init(NULL, NULL);
    hc_error err;
    assert_ok(hc_comm_startup(&err), err);
    assert_ok(hc_comm_create(NULL, &comm, &err), err);
    rank = hc_comm_rank(comm);
    ranks = hc_comm_size(comm);

    const struct CMUnitTest tests[] = {
        cmocka_unit_test(creating_needs_mpi_running),
        cmocka_unit_test(the_library_is_named_in_one_line),
        cmocka_unit_test(a_foreign_launcher_is_named),
        cmocka_unit_test(all_hear_the_lowest_failure),
        cmocka_unit_test(reductions_are_signed_and_sums_wrap),
        cmocka_unit_test(broadcast_and_gather_reach_all),
        cmocka_unit_test(a_communicator_may_be_part_of_the_world),
        cmocka_unit_test(couriers_do_not_mix),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    hc_comm_destroy(comm);
    hc_comm_shutdown();
    MPI_Finalize(); // would fail if the shutdown had ended an MPI that it did not start
    return failures;
}
