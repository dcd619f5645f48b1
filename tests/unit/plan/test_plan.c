// Plans: inferred halos, tables, tiles, cuts, and what quick sums can prove.
#include <stdlib.h>

#include "made_up_target.h"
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
    const hc_options options = {.model_text = text};
    const hc_parsed_model parsed = hc_model_parse(&arena, &options, NULL);
    hc_model *model = hc_model_lower(&arena, &options, &parsed, NULL);
    const hc_target target = made_up_target(model, gpu);
    return hc_plan_create(model, &target, fuse);
}

static hc_script steps_of(const hc_plan *plan, bool observed)
{
    return hc_script_of(plan, (hc_task){HC_TASK_STEPS, plan->fuse, observed});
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

static void costly_terms_are_tabulated_where_that_pays(void **state)
{
    (void)state;
    FAIL_ON_RAISE();
#define WEIGHTED(weight)                                                            \
    "grid 4096, 4096\nboundary periodic\nfield u = x\nfield c = y\nlet w = " weight \
    "\nstep { u += w * (u[X] + u[-X] + u[Y] + u[-Y]) }"
    const hc_plan *plan = plan_of(WEIGHTED("1 + 2 * exp(-1 / (c + c[2, 0]))"), true, 4);
    assert_int_equal(plan->terms.count, 1);
    assert_int_equal(plan->ghosts[0], 4 + 2);
    assert_int_equal(plan->ghosts[1], 4);
    assert_int_equal(plan->traffic[0], plan->without_terms->traffic[0]);

    assert_null(plan_of(WEIGHTED("c + c[X]"), true, 4)->without_terms);
    assert_null(plan_of(WEIGHTED("exp(c[70, 0])"), true, 2)->without_terms);
    // One step to a pass waits on memory, so it is better to divide than to read more.
    assert_null(plan_of(WEIGHTED("c + 1 / c"), true, 1)->without_terms);
}

static void a_strip_between_walls_has_only_the_margin_of_a_flux(void **state)
{
    (void)state;
    FAIL_ON_RAISE();
#define CHANNEL(width, rules, step) \
    "grid " #width ", 1000000\nprecision f32\nfield u = x\nboundary " rules "\nstep { " step " }"
    static const struct {
        const char *text;
        int overhang;
    } cases[] = {
        {CHANNEL(64, "u neumann(1)", "u = u[2, 1] + u[-2, -1]"), 0},
        {CHANNEL(56, "u = 0", "let q = u[X] - u; u += q - q[-X]"), 1},
        {CHANNEL(56, "u = 0", "let q = u[X] - u; u += q[2 * X]"), 2},
        // The corner's ghost cell is worked out beside the strip.
        {CHANNEL(56, "u = sin(x - t)", "u = u[-1, -1]"), 1},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        const hc_plan *plan = plan_of(cases[k].text, true, 6);
        const hc_pass pass = steps_of(plan, false).actions.items[0].pass;
        const hc_variant whole = hc_variant_of(plan, &pass, HC_WHOLE);
        assert_int_equal(whole.schedule.overhang, cases[k].overhang);
        assert_true(whole.shape.spans_walls && whole.shape.width >= plan->model->size[0]);
    }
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
        const hc_pass pass = steps_of(plan, true).actions.items[0].pass;
        const hc_regions regions = hc_regions_of(plan, &arena, &pass, &(hc_box){{0}, {NX, NY, 1}});
        int(*covered)[NX] = hc_arena_alloc(&arena, NY, sizeof *covered);
        const hc_variant interior = hc_variant_of(plan, &pass, HC_INTERIOR);
        for (hc_role role = HC_INTERIOR; role <= HC_RIM; role++) {
            const hc_boxes *boxes = role == HC_RIM ? &regions.rim : &regions.interior;
            const hc_shape shape =
                role == HC_RIM ? hc_rim_of(plan, &interior).shape : interior.shape;
            const int64_t count = hc_count_tiles(plan, boxes, &shape);
            hc_tile *tiles = HC_NEW(&arena, hc_tile, count);
            hc_cut_tiles(plan, boxes, &shape, tiles);
            for (const hc_tile *tile = tiles; tile < tiles + count; tile++) {
                assert_int_equal(tile->x0 % shape.lane_cells, 0);
                for (int y = tile->z0; y < tile->z1; y++)
                    for (int x = tile->x0; x < tile->x1; x++)
                        covered[y][x] += role == HC_RIM ? 10 : 1;
            }
        }
        for (int y = 0; y < NY; y++)
            for (int x = 0; x < NX; x++) {
                const bool near_source = abs(x - 500) <= 3 && (y <= 4 || y >= NY - 2);
                if (x < 4 || x >= NX - 4 || near_source) assert_int_equal(covered[y][x], 10);
                assert_true(covered[y][x] == 1 || covered[y][x] == 10);
            }
        assert_true(hc_boxes_cells(&regions.rim) < NX * NY / 20);
    }
}

static void tiles_are_cut_to_fill_whole_rounds(void **state)
{
    (void)state;
    FAIL_ON_RAISE();
    const hc_plan *plan = plan_of("grid 1000, 3000; field u = x; step { u = 2 * u }", true, 1);
    hc_box boxes[] = {{{0, 0}, {1000, 8, 1}}, {{0, 8}, {1000, 3000, 1}}};
    hc_shape shape = {.lane_cells = 4, .width = 100, .height = 1, .length = 500};
    // Sixty tiles would leave the second round of fifty almost empty.
    shape.length = hc_length_for_rounds(plan, &(hc_boxes){boxes, 2}, shape, 10, (hc_crowd){50});
    assert_int_equal(hc_count_tiles(plan, &(hc_boxes){boxes, 1}, &shape), 100);
    assert_int_equal(boxes[1].hi[1], 8);

    // With no room beside them, a rim would delay them.
    shape.length = 400;
    shape.length =
        hc_length_for_rounds(plan, &(hc_boxes){boxes, 1}, shape, 10, (hc_crowd){100, 8, 64});
    assert_in_range(hc_count_tiles(plan, &(hc_boxes){boxes, 1}, &shape) % 100, 80, 92);
}

// A card with many blocks has one slot for each, and a block at a wall may be all rim.
static void a_block_with_no_interior_needs_no_rounds(void **state)
{
    (void)state;
    FAIL_ON_RAISE();
    const hc_plan *plan = plan_of("grid 1000, 3000; field u = x; step { u = 2 * u }", true, 1);
    const hc_shape shape = {.lane_cells = 4, .width = 100, .height = 1, .length = 500};
    assert_int_equal(hc_length_for_rounds(plan, &(hc_boxes){0}, shape, 10, (hc_crowd){1}), 500);
}

static void a_step_that_can_be_fused_is_not_cut(void **state)
{
    (void)state;
    FAIL_ON_RAISE();
    for (int side = 256; side <= 4096; side *= 2) {
        const char *text = hc_arena_format(
            &arena,
            "grid %d, %d\nprecision f32\nboundary periodic\nfield p = x\nfield v = (0, 0)\n"
            "step { v += (p[X] - p, p[Y] - p) / 2; p += (v.x - v.x[-X] + v.y - v.y[-Y]) / 2 }",
            side, side);
        assert_in_range(plan_of(text, true, 0)->fuse, 4, 32);
    }
}

static void only_what_is_read_is_exchanged(void **state)
{
    (void)state;
    FAIL_ON_RAISE();
    const hc_plan *plan =
        plan_of("grid 20, 20, 20\nboundary periodic\nfield u = x\nfield v = y\nfield w = z\n"
                "step { u, v, w = u[X] + u[-2 * Z], v[1, -1, 0], 2 * w }",
                false, 1);
    const hc_input *inputs = steps_of(plan, false).actions.items[0].pass.inputs.items;
    const unsigned centre = 1U << hc_region(0, 0, 0);
    assert_int_equal(inputs[0].reach.regions,
                     centre | 1U << hc_region(1, 0, 0) | 1U << hc_region(0, 0, -1));
    assert_memory_equal(inputs[0].reach.cells, ((int[3][2]){{0, 1}, {0, 0}, {2, 0}}),
                        sizeof inputs->reach.cells);
    assert_int_equal(inputs[1].reach.regions, centre | 1U << hc_region(1, 0, 0) |
                                                  1U << hc_region(0, -1, 0) |
                                                  1U << hc_region(1, -1, 0));
    assert_true(hc_reach_is_none(&inputs[2].reach));
}

static void steps_are_cut_where_they_must_be(void **state)
{
    (void)state;
    FAIL_ON_RAISE();
    static const struct {
        const char *step;
        int passes, buffers;
    } cases[] = {
        {"u = u[X] + u[-X]; u = u[X] + u[-X]", 1, 3},
        {"u = 2 * u", 1, 2},                            // in place
        {"u, v = 2 * u - v + u[X], u", 1, 2},           // into v's memory, and u is renamed
        {"u -= mean(u)", 2, 2},                         // the reduction, then its use
        {"u -= mean(u); v += 1; u = u / max(v)", 2, 2}, // reductions that can share a pass do
        {"u -= mean(u); u = u / max(u)", 3, 2},
        {"repeat until max(u) < 1 max 9 { u = u / mean(v) }", 3,
         2}, // mean(v) comes before the loop
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        const char *text = hc_arena_format(
            &arena, "grid 5000, 5000\nboundary periodic\nfield u = x\nfield v = y\nstep { %s }",
            cases[k].step);
        const hc_plan *plan = plan_of(text, k % 2, 1);
        assert_int_equal(steps_of(plan, false).passes, cases[k].passes);
        assert_int_equal(plan->buffers[0], cases[k].buffers);
    }
}

static void a_long_step_is_cut_into_small_kernels(void **state)
{
    (void)state;
    FAIL_ON_RAISE();
    const hc_plan *plan =
        plan_of("grid 300, 300, 300\nboundary periodic\nfield u = x\n"
                "step { for s in 0..40 { u = total([u[2 * e] - u[-e] for e in axes]) } }",
                true, 0);
    const hc_script script = steps_of(plan, false);
    assert_in_range(script.passes, 5, 40);
    assert_in_range(plan->ghosts[2], 2, 16);
    assert_int_equal(plan->buffers[0], 2);
}

// Whether a pass of three steps goes on when each of its sums comes to `each_total`.
static bool goes_on(const char *text, double each_total)
{
    const hc_plan *plan = plan_of(text, false, 3);
    const hc_script script = steps_of(plan, false);
    const hc_pass *pass = &script.actions.items[0].pass;
    const hc_action *watch = &script.actions.items[1];
    hc_total *totals = HC_NEW(&arena, hc_total, hc_pass_totals(pass));
    hc_sum sum = hc_sum_empty();
    hc_sum_add(&sum, each_total);
    for (int k = 0; k < hc_pass_totals(pass); k++) hc_sum_flush(&sum, &totals[k]);

    hc_bounds *registers = HC_NEW(&arena, hc_bounds, HC_MAX_REGISTERS);
    for (int k = 0; k < pass->readings.count; k++)
        registers[pass->readings.items[k].slot] =
            hc_read_total(plan, &pass->readings.items[k], totals);
    const hc_moment start = {.dt = 1, .registers = HC_NEW(&arena, double, HC_MAX_REGISTERS)};
    double *values = HC_NEW(&arena, double, watch->uniforms.count);
    hc_evaluate(plan->graph, &watch->uniforms, start, values);
    return hc_watch_is_clear(plan, watch, start, registers, values,
                             HC_NEW(&arena, hc_bounds, watch->uniforms.count));
}

static void quick_sums_prove_only_what_is_sure(void **state)
{
    (void)state;
    FAIL_ON_RAISE();
#define STOP(condition) \
    "grid 50\nprecision f32\nfield u = 1\nstep { u = u / 2 }\nstop when " condition
    assert_true(goes_on(STOP("sqrt(sum(u^2)) <= 2"), 4.1));
    assert_false(goes_on(STOP("sqrt(sum(u^2)) <= 2"), 4.001));
    assert_false(goes_on(STOP("sqrt(sum(u^2)) <= 2"), 3));
    assert_true(goes_on(STOP("sqrt(sum(u^2)) <= 2 every 4"), 3));
    assert_true(goes_on(STOP("n > 5 and sum(u) < 9"), 3));
    assert_true(goes_on(STOP("log10(sum(u)) > 1 or t > 3"), 9));
    assert_false(goes_on(STOP("log10(sum(u)) > 1 or t > 2"), 9));
    assert_false(goes_on(STOP("not sum(u) > 1"), 1e300 * 1e300));
    assert_false(goes_on(STOP("sin(sum(u)) > 0.99"), 3));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(halo_depths_are_inferred, free_arena),
        cmocka_unit_test_teardown(only_coordinates_of_the_step_are_tabulated, free_arena),
        cmocka_unit_test_teardown(costly_terms_are_tabulated_where_that_pays, free_arena),
        cmocka_unit_test_teardown(a_strip_between_walls_has_only_the_margin_of_a_flux, free_arena),
        cmocka_unit_test_teardown(tiles_cover_a_block_once, free_arena),
        cmocka_unit_test_teardown(tiles_are_cut_to_fill_whole_rounds, free_arena),
        cmocka_unit_test_teardown(a_block_with_no_interior_needs_no_rounds, free_arena),
        cmocka_unit_test_teardown(a_step_that_can_be_fused_is_not_cut, free_arena),
        cmocka_unit_test_teardown(only_what_is_read_is_exchanged, free_arena),
        cmocka_unit_test_teardown(steps_are_cut_where_they_must_be, free_arena),
        cmocka_unit_test_teardown(a_long_step_is_cut_into_small_kernels, free_arena),
        cmocka_unit_test_teardown(quick_sums_prove_only_what_is_sure, free_arena),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
