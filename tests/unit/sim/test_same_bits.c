// However the work is split, the engine must give the reference interpreter's bits.
// HC_TEST_SEED is the first random model's seed, and HC_TEST_MODELS is how many to run.
// ranks: 1 3
// backends: cpu cuda
#include "ranks.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "files.h"
#include "reference.h"
#include "side_by_side.h"

static int ranks;

typedef struct {
    int x, y, z;
} split;

static void run_fixed(const char *text, split blocks, int fuse, int64_t steps)
{
    hc_options options = {.model = "fixed", .model_text = text, .backend = backend, .fuse = fuse};
    if (blocks.x * blocks.y * (blocks.z ? blocks.z : 1) >= ranks)
        memcpy(options.split, (int[]){blocks.x, blocks.y, blocks.z}, sizeof options.split);
    assert_matches_reference(options, steps);
}

// What the reference makes of a monitor, for cases whose answer is known.
static double monitor_after(const char *text, int64_t steps, const char *name)
{
    reference *ref = reference_create(text);
    reference_advance(ref, steps, INFINITY);
    const reference_values monitor = reference_uniform(ref, name);
    assert_true(monitor.is_known);
    const double value = monitor.values[0];
    reference_destroy(ref);
    return value;
}

static void blocks_may_be_thinner_than_the_reach(void **state)
{
    (void)state;
    static const char text[] = "grid 10, 10\n"
                               "field u = sin(i + 3 * j * j)\n"
                               "boundary x: periodic\n"
                               "boundary y: u neumann(0.1)\n"
                               "step { u = (u[4 * X] + u[-4, 4] + u[-4 * Y] + u[3, -4]) / 4.1 }\n";
    for (int fuse = 1; fuse <= 4; fuse += 3) {
        run_fixed(text, (split){2, 2}, fuse, 9);
        run_fixed(text, (split){3, 2}, fuse, 9);
        run_fixed(text, (split){3, 3}, fuse, 9);
    }
}

static void grids_may_be_flat_or_smaller_than_the_job(void **state)
{
    (void)state;
#define DIFFUSION                                                     \
    "field u = random(i, j)\n"                                        \
    "boundary: u dirichlet(t)\n"                                      \
    "step { u += total([u[e] - 2 * u + u[-e] for e in axes]) / 7 }\n" \
    "monitor heat = sum(u)\n"
    run_fixed("grid 64, 1\n" DIFFUSION, (split){4, 1}, 0, 5);
    run_fixed("grid 2, 1\n" DIFFUSION, (split){0}, 0, 5);
    run_fixed("grid 64, 64, 1\n" DIFFUSION, (split){2, 2, 1}, 0, 5);
    run_fixed("grid 1, 1, 2\n" DIFFUSION, (split){0}, 0, 5);
#undef DIFFUSION
}

static void stages_of_different_reach_fuse_to_any_depth(void **state)
{
    (void)state;
    static const char text[] = "grid 61, 47\n"
                               "precision f32\n"
                               "field u = sin(i * j)\n"
                               "field v = 0\n"
                               "boundary: u dirichlet(1), v neumann(0)\n"
                               "step {\n"
                               "  v = (u[X] + u[-X] + u[Y] + u[-Y]) / 4\n"
                               "  u = 0.4 * u + 0.3 * (v[2, -1] + v[-2 * X]) - 0.1 * v[2 * Y]\n"
                               "}\n";
    for (int fuse = 1; fuse <= 6; fuse++) run_fixed(text, (split){2, 2}, fuse, 37);
}

static void an_inset_box_is_updated_once(void **state)
{
    (void)state;
    static const char text[] = "grid 12, 12, 12\n"
                               "field u = 0\n"
                               "step { u += min(i, min(j, k)) >= 2 and max(i, max(j, k)) < 10 }\n"
                               "monitor ones = sum(u == 1)\n";
    assert_true(monitor_after(text, 1, "ones") == 512);
    run_fixed(text, (split){1, 1, 1}, 0, 1);
    run_fixed(text, (split){2, 2, 2}, 0, 1);
}

static void all_26_neighbours_are_the_wrapped_cells(void **state)
{
    (void)state;
    static const char text[] =
        "grid 7, 6, 5\n"
        "boundary periodic\n"
        "let index = i + nx * (j + ny * k)\n"
        "let around = [(q % 3, floor(q / 3) % 3, floor(q / 9)) - 1 for q in 0..27]\n"
        "field u = index\n"
        "step { u += 1 }\n"
        "monitor right = sum(total([u[e] == index[e] + n for e in around]))\n";
    assert_true(monitor_after(text, 2, "right") == 27 * 7 * 6 * 5);
    static const split splits[] = {{1, 1, 1}, {1, 1, 3}, {1, 2, 2}, {2, 2, 2}};
    for (size_t index = 0; index < sizeof splits / sizeof *splits; index++)
        run_fixed(text, splits[index], 0, 2);
}

static void steps_that_wait_on_results_cannot_fuse(void **state)
{
    (void)state;
    static const char *const steps[] = {"u -= mean(u)", "repeat until n > 0 max 1 { u = 0 }",
                                        "require max(u) < 9", "dt = 1 + n"};
    for (size_t index = 0; index < sizeof steps / sizeof *steps; index++) {
        char text[200];
        snprintf(text, sizeof text, "grid 8; field u = i; step { u += dt; %s }", steps[index]);
        const hc_options options = {
            .model = "fixed", .model_text = text, .backend = backend, .fuse = 2};
        hc_sim *sim = NULL;
        assert_int_equal(hc_sim_create(&options, &sim, &err), HC_INVALID);
        assert_contains(err.message, "cannot fuse");
    }
}

static void sums_ignore_the_split(void **state)
{
    (void)state;
    static const char text[] = "grid 100003, 1\n"
                               "field u = sin(1.7 * i) * 10^(20 * cos(0.37 * i))\n"
                               "step { u = -u }\n"
                               "monitor signed = sum(u)\n";
    for (int blocks = 1; blocks <= 7; blocks++) run_fixed(text, (split){blocks, 1}, 0, 1);
}

static void negating_a_fused_sum_flips_its_zero(void **state)
{
    (void)state;
    run_fixed("grid 40, 3, 2; field u = 0; field v = 1; monitor m = min(u * 0.5 - u)\n"
              "step { u = u; let w = u * 0.25 - u; v = u * -1 - w }",
              (split){3, 1, 1}, 1, 1);
}

static void a_source_is_shared_where_four_blocks_meet(void **state)
{
    (void)state;
    static const char text[] =
        "grid 8, 8 over 1, 1\n"
        "field u = 0\n"
        "step { source u at (0.5, 0.5) += 1 }\n"
        "monitor quarters = sum(u == n / 4 and abs(x - 0.5) + abs(y - 0.5) == dx)\n";
    assert_true(monitor_after(text, 1, "quarters") == 4);
    run_fixed(text, (split){2, 2}, 1, 1);
    run_fixed(text, (split){2, 2}, 3, 7);
}

static void random_models_match_the_reference(void **state)
{
    (void)state;
    const uint64_t first = from_environment("HC_TEST_SEED", 1000 * (uint64_t)ranks);
    const uint64_t count = from_environment("HC_TEST_MODELS", 4);
    for (uint64_t seed = first; seed < first + count; seed++)
        assert_random_model_matches(seed, (hc_options){.backend = backend}, ranks);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_may_be_thinner_than_the_reach),
        cmocka_unit_test(grids_may_be_flat_or_smaller_than_the_job),
        cmocka_unit_test(stages_of_different_reach_fuse_to_any_depth),
        cmocka_unit_test(an_inset_box_is_updated_once),
        cmocka_unit_test(all_26_neighbours_are_the_wrapped_cells),
        cmocka_unit_test(steps_that_wait_on_results_cannot_fuse),
        cmocka_unit_test(sums_ignore_the_split),
        cmocka_unit_test(negating_a_fused_sum_flips_its_zero),
        cmocka_unit_test(a_source_is_shared_where_four_blocks_meet),
        cmocka_unit_test(random_models_match_the_reference),
    };
    if (getenv("HC_TEST_SEED")) cmocka_set_test_filter("random_*");
    start_ranks(argc, argv);
    ranks = hc_comm_size(world);
    return stop_ranks(cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder));
}
