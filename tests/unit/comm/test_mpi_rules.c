// What the MPI standard asks of a library: its thread level, its handles and its error handlers.
// ranks: 1 2
// wraps: MPI_Comm_dup MPI_Comm_split_type
#include "testing.h"

#include <pthread.h>

#include "comm/alarm.h"
#include "comm/private.h"

static hc_error err;
static int communicators_left = INT32_MAX;

int __real_MPI_Comm_dup(MPI_Comm parent, MPI_Comm *child);
int __real_MPI_Comm_split_type(MPI_Comm parent, int type, int key, MPI_Info info, MPI_Comm *child);

static int run_out(MPI_Comm parent)
{
    MPI_Comm_call_errhandler(parent, MPI_ERR_INTERN);
    return MPI_ERR_INTERN;
}

int __wrap_MPI_Comm_dup(MPI_Comm parent, MPI_Comm *child)
{
    return communicators_left-- > 0 ? __real_MPI_Comm_dup(parent, child) : run_out(parent);
}

int __wrap_MPI_Comm_split_type(MPI_Comm parent, int type, int key, MPI_Info info, MPI_Comm *child)
{
    return communicators_left-- > 0 ? __real_MPI_Comm_split_type(parent, type, key, info, child)
                                    : run_out(parent);
}

static void assert_handler(MPI_Comm comm, MPI_Errhandler expected)
{
    MPI_Errhandler handler;
    MPI_Comm_get_errhandler(comm, &handler);
    assert_true(handler == expected);
    MPI_Errhandler_free(&handler);
}

static void running_out_of_communicators_is_an_error(void **state)
{
    (void)state;
    for (int left = 0; left < 3; left++) {
        communicators_left = left;
        hc_comm *comm;
        hc_alarm *alarm;
        if (!hc_comm_create(NULL, &comm, &err))
            assert_int_equal(hc_alarm_create(comm, &alarm, &err), HC_FAILED);
        assert_int_equal(communicators_left, -1);
        assert_contains(err.message, "cannot make another communicator");
        assert_handler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
        hc_comm_destroy(comm);
        err = (hc_error){0};
    }
    communicators_left = INT32_MAX;
}

static void the_programs_handler_stays_its_own(void **state)
{
    (void)state;
    hc_comm *comm;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    assert_ok(hc_comm_create(NULL, &comm, &err), err);
    assert_handler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    assert_handler(comm->mpi, MPI_ERRORS_ARE_FATAL);
    assert_handler(comm->node->mpi, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    hc_comm_destroy(comm);
}

static void an_intercommunicator_is_refused(void **state)
{
    (void)state;
    if (hc_comm_is_alone()) skip();
    int rank;
    MPI_Comm between;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - rank, 0, &between);
    hc_comm *comm;
    assert_int_equal(hc_comm_create(&between, &comm, &err), HC_INVALID);
    assert_contains(err.message, "intercommunicator");
    MPI_Comm_free(&between);
}

static void *create(void *comm)
{
    hc_comm_create(NULL, comm, &err);
    return NULL;
}

static void another_thread_may_take_its_turn(void **state)
{
    (void)state;
    int level;
    MPI_Query_thread(&level);
    assert_true(level >= MPI_THREAD_SERIALIZED);
    hc_comm *comm = NULL;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, create, (void *)&comm), 0);
    pthread_join(thread, NULL);
    assert_true(comm && hc_comm_all(comm, true));
    hc_comm_destroy(comm);
}

int main(void)
{
    assert_ok(hc_comm_startup(&err), err);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(running_out_of_communicators_is_an_error),
        cmocka_unit_test(the_programs_handler_stays_its_own),
        cmocka_unit_test(an_intercommunicator_is_refused),
        cmocka_unit_test(another_thread_may_take_its_turn),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    hc_comm_shutdown();
    return failures;
}
