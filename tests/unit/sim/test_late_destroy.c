// Garbage collectors and static destructors let go of a simulation after MPI has been finalised.
// ranks: 1 2
// backends: cpu cuda
#include "ranks.h"

// For LeakSanitizer: communicators can no longer be freed by then.
const char *__lsan_default_suppressions(void) { return "leak:libmpi.so\nleak:libopen-pal.so"; }

static void a_simulation_may_outlive_mpi(void **state)
{
    (void)state;
    enum { MOST = 2 };
    hc_sim *sims[2 * MOST] = {0};
    int count = 0;
    for (const char *transport; (transport = transport_to_test(count / 2)); count++) {
        const hc_options options = {
            .model_text = "grid 8, 8; boundary periodic; field u = i; step { u = u[X] + u[Y] }",
            .backend = backend,
            .threads = backend == HC_CPU,
            .transport = transport};
        assert_ok(hc_sim_create(&options, &sims[count], &err), err);
        assert_ok(hc_sim_advance(sims[count], 2, &err), err);
    }
    stop_ranks(0);

    for (int i = 0; i < count; i++) {
        if (i % 2) {
            assert_int_equal(hc_sim_advance(sims[i], 2, &err), HC_INVALID);
            assert_contains(err.message, "MPI has been finalised");
        }
        hc_sim_destroy(sims[i]);
    }
}

int main(int argc, char **argv)
{
    start_ranks(argc, argv);
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_simulation_may_outlive_mpi)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
