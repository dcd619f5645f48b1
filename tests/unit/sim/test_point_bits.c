// ranks: 1 3
// backends: cpu cuda
//
// Chosen models with points, arrays, `like` and wall layers, beside the reference interpreter.
#include "ranks.h"

#include <math.h>

#include "files.h"
#include "halocline/probes.h"
#include "npy_file.h"
#include "reference.h"
#include "side_by_side.h"

static int set_up(void **state)
{
    if (enter_scratch_folder(state)) return -1;
    static const double values[] = {0.1, 0.2, 0.3, 0.5, 0.8, 1.3, 2.1, 3.4, 5.5, 8.9, 14.4, 23.3};
    save_npy("list.npy", 1, (const int64_t[]){12}, values);
    save_npy("sheet.npy", 2, (const int64_t[]){3, 4}, values);
    return 0;
}

static void run_fixed(const char *text, int fuse)
{
    assert_matches_reference(
        (hc_options){"fixed", text, .backend = backend, .split = {3, 2}, .fuse = fuse}, 5);
}

static void the_reference_knows_its_points_arrays_and_differences(void **state)
{
    (void)state;
    static const struct {
        const char *statements, *monitor;
        double expected;
    } cases[] = {
        {"", "u at (1.75, 1)", 2.25 + 5},
        {"", "total(u at ((0.5, 0.5), (3.5 + 1e-10, 2.5)))", 1 + 24},
        {"boundary: u dirichlet(7)", "u at (0, 1.5)", 7},
        {"boundary periodic", "u at (-4, 0.5)", (4 + 1) / 2.0},
        {"field v at (0.5, 0) = x", "total((v, v + 0) at (2, 1.5))", 2 + 2.5},
        {"step { source u at ((1, 1), (1, 0.5)) += (4, 200 * i) }", "u at (1.5, 0.5)", 2 + 1 + 100},
        {"field v = (0, 0); step { source v at ((1, 1), (2, 2)) -= (1, 3) }", "sum(v.y)", -6},
        {"let a = read(\"sheet.npy\")", "a(1)(2) * len(a) + len(a(0))", 2.1 * 3 + 4},
        {"let a = read(\"sheet.npy\")", "max(a(j, i))", 23.3F},
        {"boundary: u dirichlet(7); step { field d like u = 2; u = d[X] }", "min(u)", -2},
        {"boundary: u = 9 - 2 * u[-X]; step { field d like u = 2; u = d[X] }", "min(u)", -4},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        char text[300];
        snprintf(text, sizeof text,
                 "grid 4, 3; precision f32; field u = 1 + i + 10 * j\n%s\nmonitor m = %s",
                 cases[index].statements, cases[index].monitor);
        reference *ref = reference_create(text);
        reference_advance(ref, 1, INFINITY);
        const double value = *reference_uniform(ref, "m").values;
        if (value != cases[index].expected) fail_msg("%s\ngives %.17g", text, value);
        reference_destroy(ref);
    }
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
        cmocka_unit_test(the_reference_knows_its_points_arrays_and_differences),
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
