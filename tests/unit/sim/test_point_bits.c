// Chosen models with points, arrays, `like` and wall layers, beside the reference interpreter.
// ranks: 1 3
// backends: cpu cuda
#include "ranks.h"

#include "files.h"
#include "halocline/probes.h"
#include "npy_file.h"
#include "side_by_side.h"

static int set_up(void **state)
{
    if (enter_scratch_folder(state)) return -1;
    static const double values[] = {0.1, 0.2, 0.3, 0.5, 0.8, 1.3, 2.1, 3.4, 5.5, 8.9, 14.4, 23.3};
    save_npy("list.npy", 1, (const int64_t[]){12}, values);
    return 0;
}

static void run_fixed(const char *text, int fuse)
{
    assert_matches_reference(
        (hc_options){"fixed", text, .backend = backend, .split = {3, 2}, .fuse = fuse}, 5);
}

#define PLATE                                                \
    "grid 30, 20; precision f32; field u = sin(i * j + i)\n" \
    "let list = read(\"list.npy\")\n"

static hc_status fail_on_last_rank(const hc_probe_rows *rows, void *user, hc_error *failure)
{
    const bool is_last = hc_comm_rank(world) == hc_comm_size(world) - 1;
    *(int64_t *)user += rows->count;
    return is_last ? hc_fail(failure, HC_FAILED, "the disk is full") : HC_OK;
}

static void a_listener_that_fails_on_one_rank_stops_all(void **state)
{
    (void)state;
    const hc_options options = {"fixed", PLATE "step { u = -u; probe p = u at (3, 4) }",
                                .backend = backend, .fuse = 1};
    for (int64_t steps = 3; steps <= 3000; steps *= 1000) { // the second fills the recorder
        hc_sim *sim;
        int64_t rows = 0;
        assert_ok(hc_sim_create(&options, &sim, &err), err);
        hc_sim_listen(sim, fail_on_last_rank, &rows);
        for (int attempt = 0; attempt < 2; attempt++) {
            assert_int_equal(hc_sim_advance(sim, steps, &err), HC_FAILED);
            assert_contains(err.message, "the disk is full");
        }
        assert_int_equal(rows, hc_sim_get_state(sim)->step);
        assert_true(rows > 0 && rows < 3000);
        hc_sim_destroy(sim);
    }
}

static void only_some_amounts_of_a_source_need_read_a_field(void **state)
{
    (void)state;
    run_fixed(PLATE "step { source u at ((3.3, 4.2), (3.9, 4.1), (9, 9)) += (t / 7, u / 3, x) }",
              2);
}

// Away from the wall `before` is the old array itself, which `u` must then not take over.
static void a_value_that_folds_away_keeps_its_array_for_all_readers(void **state)
{
    (void)state;
    run_fixed("grid 300, 80; field u = sin(i); field v at (0.5, 0) = cos(i + j)\n"
              "boundary: u = 0, v dirichlet(0.3)\n"
              "step {\n"
              "  let before = v\n"
              "  scalar round = 0\n"
              "  repeat until round == 1 max 1 { v = v / 2 + u[X]; round += 1 }\n"
              "  u = before / 3 + v / 7\n"
              "  monitor change = sum(v - before)\n"
              "}\n",
              1);
}

static void a_difference_has_the_roundings_of_its_rule(void **state)
{
    (void)state;
    run_fixed(PLATE "boundary x+: u = u[-X] / 3 + x - 0.7 * u[-2 * X]\n"
                    "step { field d like u = sin(9 * u); u = d[X] }",
              2);
}

static void the_points_of_a_source_guard_its_indices(void **state)
{
    (void)state;
    run_fixed(PLATE
              "step { source u at ((3.3, 4.2), (5, 19), (25, 9)) += (list(i), list(i), list(j)) }",
              2);
}

static void checking_an_index_does_not_keep_steps_apart(void **state)
{
    (void)state;
    run_fixed(PLATE "step {\n"
                    "  source u at ((3, 4), (9, 9)) += [list(n + delay) for delay in (0, 2)]\n"
                    "  probe p = list(floor(abs(u))) at (20, 9)\n"
                    "}",
              2);
}

static void an_index_may_come_from_an_initial_value(void **state)
{
    (void)state;
    run_fixed(PLATE "source u at (7.5, 7.5) += 3\n"
                    "field v = list(floor(abs(u * u + u)) % 12)\n"
                    "step { u = v }",
              1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_listener_that_fails_on_one_rank_stops_all),
        cmocka_unit_test(only_some_amounts_of_a_source_need_read_a_field),
        cmocka_unit_test(a_value_that_folds_away_keeps_its_array_for_all_readers),
        cmocka_unit_test(a_difference_has_the_roundings_of_its_rule),
        cmocka_unit_test(the_points_of_a_source_guard_its_indices),
        cmocka_unit_test(checking_an_index_does_not_keep_steps_apart),
        cmocka_unit_test(an_index_may_come_from_an_initial_value),
    };
    start_ranks(argc, argv);
    return stop_ranks(cmocka_run_group_tests(tests, set_up, leave_scratch_folder));
}
