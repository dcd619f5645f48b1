// One rank fails in a later exchange, and goes straight on to destroy. No other is left waiting.
// ranks: 1 2 4
// backends: cpu cuda
#include <time.h>

#include "painted.h"

// For LeakSanitizer: Open MPI holds on to a communicator whose messages were never received.
const char *__lsan_default_suppressions(void) { return "leak:libmpi.so\nleak:mca_pml_ob1.so"; }

static const char message[] = "has 8 bytes, but with its ghosts it needs";

// Each test's first round also shows that a new context works after the last one's failure.
static painted start(void)
{
    open_context();
    painted p = new_painted(columns(4096), 0); // too long for MPI to send ahead of the receive
    run_round(&p, 0);
    MPI_Barrier(MPI_COMM_WORLD); // or the failure could reach a rank that is still in that round
    return p;
}

static hc_status exchange(const painted *p, bool badly)
{
    const hc_halo_array array = {p->arrays->data, badly ? 8 : p->arrays->bytes};
    return hc_halo_exchange(p->halo, HC_HALO_FORWARD, &array, stream, &why);
}

static void finish(painted *p, hc_status status, const char *expected)
{
    free_painted(p);
    close_context();
    assert_refused(status, expected);
}

static void others_go_on_exchanging(void **state)
{
    (void)state;
    painted p = start();
    hc_status status;
    while (!(status = exchange(&p, rank == ranks - 1)))
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL); // the program's own work
    finish(&p, status, message);
}

static void others_go_on_to_a_reduction(void **state)
{
    (void)state;
    painted p = start();
    hc_status status = exchange(&p, rank == 0);
    if (rank != 0)
        status = hc_halo_reduce(p.halo, 0, *p.arrays, HC_HALO_SUM, &(double){0}, stream, &why);
    finish(&p, status, message);
}

// On one rank there is nobody to fall out of step with, so the context lives on.
static void all_later_calls_fail_alike(void **state)
{
    (void)state;
    painted p = start();
    hc_status status = exchange(&p, rank == 0);
    if (ranks > 1) {
        hc_halo *halo;
        const hc_halo_array whole = {0};
        assert_refused(hc_halo_create_grid(context, &p.grid, p.fields, 1, &halo, &why), message);
        assert_refused(hc_halo_gather(p.halo, 0, *p.arrays, whole, 0, stream, &why), message);
        assert_refused(hc_halo_reduce_numbers(context, NULL, 0, HC_HALO_SUM, &(double){0}, &why),
                       message);
        assert_refused(hc_halo_begin(p.halo, HC_HALO_FORWARD, NULL, stream, &why), message);
        status = exchange(&p, false);
    } else {
        assert_refused(status, message);
        run_round(&p, 1);
        status = exchange(&p, true);
    }
    finish(&p, status, message);
}

static void beginning_twice(void **state)
{
    (void)state;
    painted p = start();
    hc_status status = HC_OK;
    while (!status) status = hc_halo_begin(p.halo, HC_HALO_FORWARD, p.arrays, stream, &why);
    finish(&p, status, "has not been ended");
}

static void ending_what_was_not_begun(void **state)
{
    (void)state;
    painted p = start();
    hc_status status = rank == 0 ? hc_halo_end(p.halo, stream, &why) : HC_OK;
    while (!status) status = exchange(&p, false);
    finish(&p, status, "no exchange to end");
}

static void others_only_make_progress(void **state)
{
    (void)state;
    painted p = start();
    hc_status status = rank == 0 ? exchange(&p, true) : HC_OK;
    while (!status) status = hc_halo_progress(context, &why);
    finish(&p, status, message);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(others_go_on_exchanging),    cmocka_unit_test(others_go_on_to_a_reduction),
        cmocka_unit_test(all_later_calls_fail_alike), cmocka_unit_test(beginning_twice),
        cmocka_unit_test(ending_what_was_not_begun),  cmocka_unit_test(others_only_make_progress),
    };
    return RUN_PROGRAM(tests, false);
}
