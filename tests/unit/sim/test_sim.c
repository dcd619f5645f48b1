// A simulation as a guest in another program, and the choices that users never see.
// ranks: 1 2
// backends: cpu cuda
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "halocline/cells.h"
#include "ranks.h"

static hc_sim *run(const char *text, int fuse, int64_t steps)
{
    hc_sim *sim;
    assert_ok(hc_sim_create(&(hc_options){.model_text = text, .backend = backend, .fuse = fuse},
                            &sim, &err),
              err);
    assert_ok(hc_sim_advance(sim, steps, &err), err);
    return sim;
}

static double monitor(const hc_sim *sim, int index)
{
    return hc_sim_get_state(sim)->monitors[index];
}

static void the_callers_rounding_is_kept_and_ignored(void **state)
{
    (void)state;
    fesetround(FE_UPWARD);
    hc_sim *sim = run("grid 40\nparam a = 3\nfield u = 1 / a\nfield v = 3\nstep { v = 1 / v }\n"
                      "monitor m = max(u)\nmonitor w = max(v)",
                      1, 1);
    assert_int_equal(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    assert_true(monitor(sim, 0) == 0x1.5555555555555p-2 && monitor(sim, 1) == 0x1.5555555555555p-2);
    hc_sim_destroy(sim);
}

static void f32_flushes_subnormals_and_f64_beside_it_does_not(void **state)
{
    (void)state;
    hc_sim *sim = run("grid 40\nprecision f32\nfield u = 1e-30\nfield v = 0\n"
                      "step { u = u * 1e-5; v += (x + t) * 1e-160 * 1e-160 > 0 }\n"
                      "monitor small = max(u)\nmonitor kept = min(v)",
                      2, 2);
    assert_true(monitor(sim, 0) == 0 && monitor(sim, 1) == 2);
    volatile float tiny = FLT_MIN;
    assert_true(tiny / 2 > 0);
    hc_sim_destroy(sim);
}

static void f64_that_is_the_same_along_a_row_keeps_subnormals_too(void **state)
{
    (void)state;
    hc_sim *sim = run("grid 40, 3, 1\nprecision f32\nparam e = 1e-310\nfield w = 1\n"
                      "step { w += e * (z + t) * 1e300 * 1e10 }\nmonitor m = max(w)",
                      1, 2);
    assert_true(monitor(sim, 0) == 3);
    hc_sim_destroy(sim);
}

static void a_blow_up_that_reaches_dt_is_traced_and_final(void **state)
{
    (void)state;
    hc_sim *sim = run("grid 30, 20\nfield u = 1\nstep { dt = 1 / max(u); u = u / (i != 17 or j != "
                      "11 or n != 3) }",
                      0, 0);
    assert_int_equal(hc_sim_advance(sim, 10, &err), HC_FAILED);
    assert_contains(err.message, "field 'u' is infinite in step 5, first at cell (17, 11)");
    assert_contains(err.message, "'dt' must be positive");
    assert_int_equal(hc_sim_advance(sim, 1, &err), HC_FAILED);
    assert_contains(err.message, "cannot go on");
    hc_sim_destroy(sim);
}

static void a_stopped_run_goes_on_once_its_limit_is_raised(void **state)
{
    (void)state;
    hc_sim *sim = run(
        "grid 9\nparam most = 3\nfield u = 0\nstep { u += 1 }\nstop when max(u) >= most", 1, 50);
    assert_int_equal(hc_sim_get_state(sim)->step, 3);
    assert_ok(hc_sim_set(sim, "most", 10, &err), err);
    assert_ok(hc_sim_advance(sim, 50, &err), err);
    assert_int_equal(hc_sim_get_state(sim)->step, 10);
    hc_sim_destroy(sim);
}

static void large_steps_can_be_planned_for_a_gpu_or_are_refused(void **state)
{
    (void)state;
#define PLATE                                                                                   \
    "grid 2000, 2000\nfield u = 0\nboundary periodic\nfn relax() { u = (u[X] + u[-X] + u[Y] + " \
    "u[-Y]) / 4 }\n"
    static const char *const texts[] = {
        PLATE "step { relax(); for s in 1..21 { source u at (90 * s, 7) += sin(t + s) } }",
        PLATE "step { for s in 0..600 { relax() } }",
    };
    char *text;
    for (int k = 0; k < 2; k++) {
        assert_ok(
            hc_check(&(hc_options){.model_text = texts[k], .backend = HC_CUDA}, false, &text, &err),
            err);
        free(text);
    }
    assert_int_equal(
        hc_check(&(hc_options){"heat3d", .backend = HC_CUDA, .fuse = 40}, false, &text, &err),
        HC_INVALID);
    assert_contains(err.message, "cannot fuse 40 steps on a GPU");
}

// Wider than a warp, so a GPU must take the flat driver.
static void long_shifts_wrap_on_any_driver(void **state)
{
    (void)state;
    enum { NX = 150, NY = 37, STEPS = 3 };
    static double u[NY][NX];
    hc_sim *sim =
        run("grid 150, 37\nboundary periodic\nfield u = i + 1000 * j\nstep { u = u[101, -60] }", 2,
            STEPS);
    assert_ok(hc_sim_gather(sim, "u", u, &err), err);
    for (int j = 0; j < NY; j++)
        for (int i = 0; i < NX; i++)
            assert_true(u[j][i] ==
                        (i + 101 * STEPS) % NX + 1000 * ((j + (2 * NY - 60) * STEPS) % NY));
    assert_int_equal(hc_sim_gather(sim, "v", u, &err), HC_INVALID);
    hc_sim_destroy(sim);
}

// Long enough that a GPU's tiles hold several strips.
static void a_long_line_is_summed_exactly(void **state)
{
    (void)state;
    hc_sim *sim =
        run("grid 9000001\nfield u = i\nboundary u = i\nstep { u = (u[X] + u[-X]) / 2 + 1 }\n"
            "monitor top = max(u - i)\nmonitor all = sum(i)",
            4, 8);
    assert_true(monitor(sim, 0) == 8 && monitor(sim, 1) == 9000001.0 * 4500000);
    hc_sim_destroy(sim);
}

static void a_blow_up_is_found_at_one_step_however_steps_are_fused(void **state)
{
    (void)state;
    const char *text =
        "grid 30, 20\nfield calm = 1\nfield u = 1\n"
        "step { calm = calm; u = u / (i != 17 or j < 11 or n != 3) }\nstop when sum(u) < 0";
    for (int fuse = 1; fuse <= 4; fuse += 3) {
        hc_sim *sim = run(text, fuse, 0);
        assert_int_equal(hc_sim_advance(sim, 10, &err), HC_FAILED);
        assert_string_equal(err.message,
                            "field 'u' is infinite after step 10, first at cell (17, 11)");
        hc_sim_destroy(sim);
    }
}

static void parameters_are_arguments_not_source(void **state)
{
    (void)state;
    const char *text = "grid 300, 200\nparam rate = 0.1\nparam where = 20.5\nfield u = 0\nboundary "
                       "u dirichlet(rate)\n"
                       "step { u += rate * (u[X] - u); source u at (where, 50.5) += rate }";
    const hc_setting changed[] = {{"rate", "0.25"}, {"where", "33.3"}};
    char *kernels[2];
    for (int k = 0; k < 2; k++) {
        const hc_options options = {
            .model_text = text, .backend = backend, .settings = changed, .setting_count = 2 * k};
        assert_ok(hc_check(&options, true, &kernels[k], &err), err);
    }
    assert_true(strcmp(kernels[0], kernels[1]) == 0);
    free(kernels[0]);
    free(kernels[1]);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_callers_rounding_is_kept_and_ignored),
        cmocka_unit_test(f32_flushes_subnormals_and_f64_beside_it_does_not),
        cmocka_unit_test(f64_that_is_the_same_along_a_row_keeps_subnormals_too),
        cmocka_unit_test(a_blow_up_that_reaches_dt_is_traced_and_final),
        cmocka_unit_test(a_stopped_run_goes_on_once_its_limit_is_raised),
        cmocka_unit_test(large_steps_can_be_planned_for_a_gpu_or_are_refused),
        cmocka_unit_test(long_shifts_wrap_on_any_driver),
        cmocka_unit_test(a_long_line_is_summed_exactly),
        cmocka_unit_test(a_blow_up_is_found_at_one_step_however_steps_are_fused),
        cmocka_unit_test(parameters_are_arguments_not_source),
    };
    start_ranks(argc, argv);
    return stop_ranks(cmocka_run_group_tests(tests, NULL, NULL));
}
