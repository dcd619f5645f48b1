// Plans: inferred halo depths, tables, tiles, and what quick sums can prove.
#include <stdlib.h>

#include "plan/tiling.h"
#include "plan/verdict.h"
#include "testing.h"

static hc_arena arena;
static hc_error err;

static int free_arena(void **state)
{
    (void)state;
    hc_arena_free(&arena);
    return 0;
}

#define FAIL_ON_RAISE() \
    arena.err = &err;   \
    if (setjmp(arena.escape)) fail_msg("%s", err.message)

static hc_plan *plan_of(const char *text, bool gpu, int fuse)
{
    hc_model *model = hc_model_compile(&arena, &(hc_options){.model_text = text});
    const hc_target target = {
        gpu, gpu ? 132 : 4, 32, 1 << 20, 3e12, 2e9, 2, {model->size[0], model->size[1]}, 1e-5};
    return hc_plan_create(model, &target, fuse);
}

static void halo_depths_are_inferred(void **state)
{
    (void)state;
    FAIL_ON_RAISE();
    static const struct {
        const char *text;
        int x, y;
    } cases[] = {
        {"grid 50, 50\nboundary periodic\nfield u = x\nstep { u = u[2, 0] + u[0, -1] }", 2, 1},
        // Stages add up.
        {"grid 50, 50\nboundary periodic\nfield u = x\nstep { u = u[X] + u; u = u[2, 1] + u }", 3,
         1},
        // A staggered pair reaches one cell, not two.
        {"grid 50\nboundary periodic\nfield u = x\nfield v = 0\nstep { v += u[X] - u; u += v - "
         "v[-X] }",
         1, 0},
        // So does a mirror, and a flux through the wall.
        {"grid 50\nfield u = x\nboundary u neumann(0)\nstep { let q = u[X] - u; u += q - q[-X] }",
         1, 0},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        const hc_plan *plan = plan_of(cases[k].text, false, 5);
        assert_int_equal(plan->ghosts[0], 5 * cases[k].x);
        assert_int_equal(plan->ghosts[1], 5 * cases[k].y);
    }
}

static void only_coordinates_of_the_step_are_tabulated(void **state)
{
    (void)state;
    FAIL_ON_RAISE();
    const hc_plan *plan = plan_of(
        "grid 50, 50\nlet g = exp(x * y)\nfield u = x + y\nboundary u = x * y\n"
        "step { u = g * u[X] + g[Y] * sin(y) * u + cos(x - t) }\nmonitor m = rms(u - x / y)",
        false, 1);
    assert_int_equal(plan->tables.count, 2); // g, and its product with sin(y)
    assert_int_equal(plan->lines.count, 1);  // the x+ wall
}

static void tiles_cover_a_block_once(void **state)
{
    (void)state;
    FAIL_ON_RAISE();
    enum { NX = 1003, NY = 301 };
    const char *text = "grid 1003, 301\nprecision f32\nfield u = 0\nboundary x: u "
                       "neumann(0)\nboundary y: periodic\n"
                       "step { u = u[X] + u[-X] + u[Y] + u[-Y]; source u at (500.5, 1.5) += 1 "
                       "}\nmonitor m = sum(u)";
    for (int gpu = 0; gpu < 2; gpu++) {
        const hc_plan *plan = plan_of(text, gpu, 4);
        const hc_pass pass = hc_pass_of_steps(plan, 4, true);
        const hc_regions regions = hc_regions_of(plan, &pass, &(hc_box){{0}, {NX, NY, 1}});
        int(*covered)[NX] = hc_arena_alloc(&arena, NY, sizeof *covered);
        for (hc_role role = HC_INTERIOR; role <= HC_RIM; role++) {
            const hc_boxes *boxes = role == HC_RIM ? &regions.rim : &regions.interior;
            const hc_shape shape = hc_variant_of(plan, &pass, role).shape;
            const int64_t count = hc_count_tiles(boxes, &shape);
            hc_tile *tiles = HC_NEW(&arena, hc_tile, count);
            hc_cut_tiles(boxes, &shape, tiles);
            for (const hc_tile *tile = tiles; tile < tiles + count; tile++) {
                assert_int_equal(tile->x0 % shape.lane_cells, 0);
                for (int y = tile->y0; y < tile->y1; y++)
                    for (int x = tile->x0; x < tile->x1; x++)
                        covered[y][x] += role == HC_RIM ? 10 : 1;
            }
        }
        for (int y = 0; y < NY; y++)
            for (int x = 0; x < NX; x++) {
                const bool near_source = abs(x - 500) <= 4 && (y <= 5 || y >= NY - 3);
                if (x < 4 || x >= NX - 4 || near_source) assert_int_equal(covered[y][x], 10);
                assert_true(covered[y][x] == 1 || covered[y][x] == 10);
            }
        assert_true(hc_boxes_cells(&regions.rim) < NX * NY / 20);
    }
}

static hc_verdict verdict_on(const char *text, double each_total)
{
    const hc_plan *plan = plan_of(text, false, 3);
    const hc_pass pass = hc_pass_of_steps(plan, 3, false);
    hc_total *totals = HC_NEW(&arena, hc_total, hc_pass_totals(&pass));
    hc_sum sum = hc_sum_empty();
    hc_sum_add(&sum, each_total);
    for (int k = 0; k < hc_pass_totals(&pass); k++) hc_sum_flush(&sum, &totals[k]);
    const hc_results results = {HC_NEW(&arena, double, pass.results.count),
                                HC_NEW(&arena, hc_bounds, pass.results.count)};
    return hc_pass_judge(plan, &pass, totals, (hc_moment){.dt = 1}, results);
}

static void quick_sums_prove_only_what_is_sure(void **state)
{
    (void)state;
    FAIL_ON_RAISE();
#define STOP(condition) \
    "grid 50\nprecision f32\nfield u = 1\nstep { u = u / 2 }\nstop when " condition
    assert_int_equal(verdict_on(STOP("sqrt(sum(u^2)) <= 2"), 4.1), HC_GO_ON);
    assert_int_equal(verdict_on(STOP("sqrt(sum(u^2)) <= 2"), 4.001), HC_UNSURE);
    assert_int_equal(verdict_on(STOP("sqrt(sum(u^2)) <= 2"), 3), HC_UNSURE);
    assert_int_equal(verdict_on(STOP("sqrt(sum(u^2)) <= 2 every 4"), 3), HC_GO_ON);
    assert_int_equal(verdict_on(STOP("n > 5 and sum(u) < 9"), 3), HC_GO_ON);
    assert_int_equal(verdict_on(STOP("log10(sum(u)) > 1 or t > 3"), 9), HC_GO_ON);
    assert_int_equal(verdict_on(STOP("log10(sum(u)) > 1 or t > 2"), 9), HC_UNSURE);
    assert_int_equal(verdict_on(STOP("not sum(u) > 1"), 1e300 * 1e300), HC_UNSURE);
    assert_int_equal(verdict_on(STOP("sin(sum(u)) > 0.99"), 3), HC_UNSURE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(halo_depths_are_inferred, free_arena),
        cmocka_unit_test_teardown(only_coordinates_of_the_step_are_tabulated, free_arena),
        cmocka_unit_test_teardown(tiles_cover_a_block_once, free_arena),
        cmocka_unit_test_teardown(quick_sums_prove_only_what_is_sure, free_arena),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
