// ranks: 1 3
// backends: cpu cuda
//
// However the work is split, the engine must give the reference interpreter's bits.
// HC_TEST_SEED is the first random model's seed, and HC_TEST_MODELS is how many to run.
#include "ranks.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/kernel_math.h"
#include "halocline/sim.h"
#include "random_model.h"
#include "reference.h"

static int ranks;

// One model, run by both.
typedef struct {
    hc_options options;
    hc_sim *sim;
    reference *ref;
} trial;

HC_PRINTF(2, 3) static void fail_trial(const trial *run, const char *format, ...)
{
    const hc_options *options = &run->options;
    fprintf(stderr, "%s\n%s on %d ranks, threads %d, split %dx%d, fuse %d, step %" PRId64 ":\n",
            options->model_text, options->model, ranks, options->threads, options->split[0],
            options->split[1], options->fuse, reference_step(run->ref));
    va_list args;
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
    fail();
}

static bool same(double a, double b)
{
    return hc_bits_f64(a) == hc_bits_f64(b) || (isnan(a) && isnan(b));
}

static void compare_array(trial *run, const char *name)
{
    const hc_sim_info *info = hc_sim_get_info(run->sim);
    const int64_t cells = reference_cells(run->ref), width = info->size[0];
    assert_int_equal(width * info->size[1], cells);
    void *values = calloc(cells, info->precision);
    if (!values) abort();
    if (hc_sim_gather(run->sim, name, values, &err)) fail_trial(run, "%s", err.message);
    const double *expected = reference_array(run->ref, name);
    for (int64_t cell = 0; cell < cells; cell++) {
        const double got =
            info->precision == HC_F32 ? ((float *)values)[cell] : ((double *)values)[cell];
        if (!same(got, expected[cell]))
            fail_trial(run, "%s at i = %" PRId64 ", j = %" PRId64 " is %.17g, not %.17g", name,
                       cell % width, cell / width, got, expected[cell]);
    }
    free(values);
}

static void compare(trial *run)
{
    const hc_sim_info *info = hc_sim_get_info(run->sim);
    const hc_sim_state *state = hc_sim_get_state(run->sim);
    if (state->step != reference_step(run->ref) || state->stopped != reference_stopped(run->ref))
        fail_trial(run, "the engine is at step %" PRId64 " and has %sstopped", state->step,
                   state->stopped ? "" : "not ");
    if (!same(state->time, reference_time(run->ref)))
        fail_trial(run, "the time is %.17g", state->time);
    for (int index = 0; index < info->array_count; index++)
        compare_array(run, info->array_names[index]);

    assert_int_equal(info->monitor_count, reference_monitor_count(run->ref));
    for (int index = 0; index < info->monitor_count; index++) {
        const char *name = info->monitor_names[index];
        double expected;
        const bool is_known = reference_monitor(run->ref, name, &expected);
        if (is_known != state->monitor_known[index])
            fail_trial(run, "%s should %sbe known", name, is_known ? "" : "not ");
        if (is_known && !same(state->monitors[index], expected))
            fail_trial(run, "%s is %.17g, not %.17g", name, state->monitors[index], expected);
    }
}

// Compares at the start and after each of a few calls, whose lengths `random` gives; 0 means one.
static void run_both(hc_options options, int64_t steps, uint64_t random)
{
    options.backend = backend;
    if (backend != HC_CPU) options.threads = 0;
    if (options.split[0] * (options.split[1] ? options.split[1] : 1) < ranks)
        options.split[0] = options.split[1] = 0;
    trial run = {.options = options, .ref = reference_create(options.model_text)};
    if (hc_sim_create(&options, &run.sim, &err)) fail_trial(&run, "%s", err.message);
    compare(&run);
    while (steps > 0 && !reference_stopped(run.ref)) {
        const int64_t length = random ? random_between(&random, 1, 20) : steps;
        const int64_t taken = length < steps ? length : steps;
        reference_advance(run.ref, taken);
        if (hc_sim_advance(run.sim, taken, &err)) fail_trial(&run, "%s", err.message);
        compare(&run);
        steps -= taken;
    }
    hc_sim_destroy(run.sim);
    reference_destroy(run.ref);
}

static void run_fixed(const char *text, int across, int down, int fuse, int64_t steps)
{
    run_both(
        (hc_options){.model = "fixed", .model_text = text, .split = {across, down}, .fuse = fuse},
        steps, 0);
}

// What the reference makes of a monitor, for cases whose answer is known.
static double monitor_after(const char *text, int64_t steps, const char *name)
{
    reference *ref = reference_create(text);
    reference_advance(ref, steps);
    double value;
    assert_true(reference_monitor(ref, name, &value));
    reference_destroy(ref);
    return value;
}

static void the_reference_knows_its_walls_and_roundings(void **state)
{
    (void)state;
    static const struct {
        const char *statements, *monitor;
        double expected;
    } cases[] = {
        {"boundary: u dirichlet(x)", "min(u[-2, 0])", 2 * 0 - 22},
        {"boundary: u neumann(1)", "max(u[2, 0])", 23 + 3},
        {"boundary x: u = 100; boundary y: u dirichlet(1)", "min(u[-1, -1])", 2 - 100},
        {"boundary periodic", "sum((i == 0) * (u + x)[-X])", 4 + 14 + 24 + 3 * 3.5},
        {"field v at (0.5, 0) = x; boundary: v dirichlet(-x)", "sum(v) + min(v[X])", 3 * 2 - 11},
        {"let q = 1 + 2^-12 + 0 * u; step { u = u }", "max(q * q - 1)", 0x1p-11 + 0x1p-24},
        {"let q = 1 + 2^-12 + 0 * u", "max(q * q - 1)", 0x1p-11},
        {"step { u = 5 }", "max(u / 3 - 5 / 3)", 5 * (double)(1.0F / 3) - (double)(5.0F / 3)},
        {"", "max(u * 1e-30 * 1e-10)", 0},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        char text[300];
        snprintf(text, sizeof text,
                 "grid 4, 3; precision f32; field u = 1 + i + 10 * j\n%s\nmonitor m = %s",
                 cases[index].statements, cases[index].monitor);
        const double value = monitor_after(text, 1, "m");
        if (value != cases[index].expected) fail_msg("%s\ngives %.17g", text, value);
    }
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
        run_fixed(text, 2, 2, fuse, 9);
        run_fixed(text, 3, 2, fuse, 9);
        run_fixed(text, 3, 3, fuse, 9);
    }
}

static void grids_may_be_flat_or_smaller_than_the_job(void **state)
{
    (void)state;
#define DIFFUSION                                               \
    "field u = cos(i)\n"                                        \
    "boundary: u dirichlet(t)\n"                                \
    "step { u += (u[X] + u[-X] + u[Y] + u[-Y] - 4 * u) / 5 }\n" \
    "monitor heat = sum(u)\n"
    run_fixed("grid 64, 1\n" DIFFUSION, 4, 1, 0, 5);
    run_fixed("grid 2, 1\n" DIFFUSION, 0, 0, 0, 5);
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
    for (int fuse = 1; fuse <= 6; fuse++) run_fixed(text, 2, 2, fuse, 37);
}

static void an_inset_box_is_updated_once(void **state)
{
    (void)state;
    static const char text[] = "grid 12, 12\n"
                               "field u = 0\n"
                               "step { u += min(i, j) >= 2 and max(i, j) < 10 }\n"
                               "monitor ones = sum(u == 1)\n";
    assert_true(monitor_after(text, 1, "ones") == 64);
    run_fixed(text, 1, 1, 0, 1);
    run_fixed(text, 2, 2, 0, 1);
}

static void sums_ignore_the_split(void **state)
{
    (void)state;
    static const char text[] = "grid 100003, 1\n"
                               "field u = sin(1.7 * i) * 10^(20 * cos(0.37 * i))\n"
                               "step { u = -u }\n"
                               "monitor signed = sum(u)\n";
    for (int blocks = 1; blocks <= 7; blocks++) run_fixed(text, blocks, 1, 0, 1);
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
    run_fixed(text, 2, 2, 1, 1);
    run_fixed(text, 2, 2, 3, 7);
}

static uint64_t from_environment(const char *name, uint64_t fallback)
{
    const char *value = getenv(name);
    return value ? strtoull(value, NULL, 10) : fallback;
}

static void run_random(uint64_t seed)
{
    const random_model model = random_model_create(seed);
    char name[40];
    snprintf(name, sizeof name, "seed-%" PRIu64, seed);
    uint64_t random = ~seed;
    hc_options options = {.model = name, .model_text = model.text};
    options.threads = random_between(&random, 1, 3);
    options.fuse = random_between(&random, 0, 8);
    const int most_blocks = random_between(&random, 1, 4);
    for (int axis = 0; axis < model.dim; axis++) {
        const int blocks = random_between(&random, 1, most_blocks);
        options.split[axis] = blocks < model.size[axis] ? blocks : (int)model.size[axis];
    }
    run_both(options, model.steps, random);
    free(model.text);
}

static void random_models_match_the_reference(void **state)
{
    (void)state;
    const uint64_t first = from_environment("HC_TEST_SEED", 1000 * (uint64_t)ranks);
    const uint64_t count = from_environment("HC_TEST_MODELS", 24);
    for (uint64_t seed = first; seed < first + count; seed++) run_random(seed);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reference_knows_its_walls_and_roundings),
        cmocka_unit_test(blocks_may_be_thinner_than_the_reach),
        cmocka_unit_test(grids_may_be_flat_or_smaller_than_the_job),
        cmocka_unit_test(stages_of_different_reach_fuse_to_any_depth),
        cmocka_unit_test(an_inset_box_is_updated_once),
        cmocka_unit_test(sums_ignore_the_split),
        cmocka_unit_test(a_source_is_shared_where_four_blocks_meet),
        cmocka_unit_test(random_models_match_the_reference),
    };
    if (getenv("HC_TEST_SEED")) cmocka_set_test_filter("random_*");
    start_ranks(argc, argv);
    ranks = hc_comm_size(world);
    return stop_ranks(cmocka_run_group_tests(tests, NULL, NULL));
}
