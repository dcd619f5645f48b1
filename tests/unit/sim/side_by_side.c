#include "side_by_side.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "doubles.h"
#include "halocline/cells.h"
#include "halocline/probes.h"
#include "random_model.h"
#include "reference.h"
#include "seeded.h"
#include "testing.h"

static hc_error err;

// One model, run by both.
typedef struct {
    hc_options options;
    hc_sim *sim;
    reference *ref;
    int64_t rows; ///< that the probes have recorded
} trial;

HC_PRINTF(2, 3) static void fail_trial(const trial *run, const char *format, ...)
{
    const hc_options *options = &run->options;
    if (getenv("HALOCLINE_SHAPE")) fprintf(stderr, "shape %s\n", getenv("HALOCLINE_SHAPE"));
    fprintf(stderr, "%s\n%s, threads %d, split %dx%dx%d, fuse %d, step %" PRId64 ":\n",
            options->model_text, options->model, options->threads, options->split[0],
            options->split[1], options->split[2], options->fuse, reference_step(run->ref));
    va_list args;
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
    fail();
}

static void compare_array(trial *run, hc_quantity array)
{
    const hc_sim_info *info = hc_sim_get_info(run->sim);
    const int64_t *size = info->size,
                  cells = array.at_faces ? info->sides : size[0] * size[1] * size[2];
    const int64_t width = array.at_faces ? cells : size[0];
    const reference_values expected = reference_array(run->ref, array.name);
    assert_int_equal(cells, expected.items);
    assert_int_equal(array.components, expected.components);
    void *values = calloc(cells * array.components, info->precision);
    if (!values) abort();
    if (hc_sim_gather(run->sim, array.name, values, &err)) fail_trial(run, "%s", err.message);
    for (int64_t index = 0; index < cells * array.components; index++) {
        const int64_t cell = index / array.components, row = cell / width;
        const double got =
            info->precision == HC_F32 ? ((float *)values)[index] : ((double *)values)[index];
        if (!same_bits(got, expected.values[index]))
            fail_trial(run, "%s(%d) at %d, %d, %d is %.17g, not %.17g", array.name,
                       (int)(index % array.components), (int)(cell % width), (int)(row % size[1]),
                       (int)(row / size[1]), got, expected.values[index]);
    }
    free(values);
}

static void compare_number(trial *run, const char *name, double got, double expected)
{
    if (!same_bits(got, expected)) fail_trial(run, "%s is %.17g, not %.17g", name, got, expected);
}

static void compare_monitors(trial *run)
{
    const hc_sim_info *info = hc_sim_get_info(run->sim);
    const hc_sim_state *state = hc_sim_get_state(run->sim);
    assert_int_equal(info->monitor_count, reference_monitor_count(run->ref));
    for (int index = 0, first = 0; index < info->monitor_count; index++) {
        const hc_quantity monitor = info->monitors[index];
        const reference_values expected = reference_uniform(run->ref, monitor.name);
        assert_int_equal(monitor.components, expected.components);
        for (int k = 0; k < monitor.components; k++) {
            if (expected.is_known != state->monitor_known[first + k])
                fail_trial(run, "%s should %sbe known", monitor.name,
                           expected.is_known ? "" : "not ");
            if (expected.is_known)
                compare_number(run, monitor.name, state->monitors[first + k], expected.values[k]);
        }
        first += monitor.components;
    }
}

static void compare_row(trial *run, const hc_probe_rows *rows, int64_t row)
{
    const hc_sim_info *info = hc_sim_get_info(run->sim);
    const int64_t step = rows->first + row;
    const reference_values time = reference_record(run->ref, "t", step);
    if (!time.is_known) fail_trial(run, "step %" PRId64 " should have no row", step);
    compare_number(run, "a row's time", rows->times[row], *time.values);
    for (int p = 0; p < info->probe_count; p++) {
        const hc_quantity probe = info->probes[p].quantity;
        const reference_values expected = reference_record(run->ref, probe.name, step);
        assert_int_equal(info->probes[p].points * probe.components, expected.components);
        const double *got = rows->values[p] + row * expected.components;
        for (int k = 0; k < expected.components; k++)
            if (!same_bits(got[k], expected.values[k]))
                fail_trial(run, "%s(%d) in row %" PRId64 " is %.17g, not %.17g", probe.name, k,
                           step, got[k], expected.values[k]);
    }
}

// The reference has gone first.
static hc_status compare_rows(const hc_probe_rows *rows, void *user, hc_error *unused)
{
    (void)unused;
    trial *run = user;
    assert_int_equal(rows->first, run->rows);
    for (int64_t row = 0; row < rows->count; row++) compare_row(run, rows, row);
    run->rows += rows->count;
    return HC_OK;
}

static void compare(trial *run)
{
    const hc_sim_info *info = hc_sim_get_info(run->sim);
    const hc_sim_state *state = hc_sim_get_state(run->sim);
    if (state->step != reference_step(run->ref) || state->stopped != reference_stopped(run->ref))
        fail_trial(run, "the engine is at step %" PRId64 " and has %sstopped", state->step,
                   state->stopped ? "" : "not ");
    for (int index = 0; index < info->array_count; index++) compare_array(run, info->arrays[index]);
    const reference_values scalars = reference_scalars(run->ref);
    assert_int_equal(info->scalar_count, scalars.components);
    for (int index = 0; index < info->scalar_count; index++)
        compare_number(run, info->scalars[index].name, info->scalars[index].number,
                       scalars.values[index]);
    compare_number(run, "the state's dt", state->dt, scalars.values[0]);
    compare_number(run, "the time", state->time, reference_time(run->ref));
    compare_monitors(run);
    assert_int_equal(run->rows, info->probe_count ? state->step : 0);
}

static void advance_both(trial *run, int64_t steps, double until)
{
    reference_advance(run->ref, steps, until);
    const hc_status status = isinf(until) ? hc_sim_advance(run->sim, steps, &err)
                                          : hc_sim_advance_until(run->sim, steps, until, &err);
    if (status) fail_trial(run, "%s", err.message);
    if (hc_sim_has_reached(run->sim, until) != reference_has_reached(run->ref, until))
        fail_trial(run, "they disagree on whether the time has reached %.17g", until);
}

static void set_both(trial *run, const char *param, double value)
{
    reference_set(run->ref, param, value);
    if (hc_sim_set(run->sim, param, value, &err)) fail_trial(run, "%s", err.message);
}

static void store_into_both(trial *run, const char *field, uint64_t *random)
{
    const int64_t count = reference_cells(run->ref);
    double *cells = calloc(count, sizeof(double));
    float *narrow = calloc(count, sizeof(float));
    if (!cells || !narrow) abort();
    for (int64_t k = 0; k < count; k++)
        cells[k] = narrow[k] = (float)random_between(random, -99, 99) / 99;
    reference_store(run->ref, field, cells);
    const bool is_narrow = hc_sim_get_info(run->sim)->precision == HC_F32;
    if (hc_sim_scatter(run->sim, field, is_narrow ? (void *)narrow : cells, &err))
        fail_trial(run, "%s", err.message);
    free(cells);
    free(narrow);
}

static void meddle(trial *run, const random_model *model, uint64_t *random)
{
    static const double slides[] = {0, 0.19, 0.5, 1, 7.3}, widths[] = {0, 1, 2, 3, 40};
    const int choice = random_between(random, 0, 5), value = random_between(random, 0, 4);
    if (choice < 2) set_both(run, "slide", slides[value]);
    if (choice == 2 && model->has_layer) set_both(run, "width", widths[value]);
    if (choice == 3 && model->has_layer) store_into_both(run, "psi", random);
}

static void start_both(trial *run)
{
    run->ref = reference_create_loaded(run->options.model_text, run->options.loads);
    if (hc_sim_create(&run->options, &run->sim, &err)) fail_trial(run, "%s", err.message);
    hc_sim_listen(run->sim, compare_rows, run);
}

// `model` is NULL unless it is a random one.
static void run_both(hc_options options, int64_t steps, uint64_t random, const random_model *model)
{
    trial run = {.options = options};
    start_both(&run);
    const double given = hc_sim_get_info(run.sim)->until, until = given < 0 ? INFINITY : given;
    const int longest = (int)(2 * steps / 3) + 1;
    compare(&run);
    while (steps > 0 && !reference_stopped(run.ref) && !reference_has_reached(run.ref, until)) {
        if (model) meddle(&run, model, &random);
        const int64_t length = model ? random_between(&random, 1, longest) : steps;
        const int64_t taken = length < steps ? length : steps;
        advance_both(&run, taken, until);
        compare(&run);
        steps -= taken;
    }
    hc_sim_destroy(run.sim);
    reference_destroy(run.ref);
}

void assert_matches_reference(hc_options options, int64_t steps)
{
    run_both(options, steps, 0, NULL);
}

void assert_follows_changes(hc_options options, int64_t steps, const char *param, const char *field)
{
    trial run = {.options = options};
    start_both(&run);
    for (int leg = 0; leg < 3; leg++) {
        if (leg == 1) set_both(&run, param, 0.7);
        if (leg == 2) store_into_both(&run, field, &(uint64_t){1});
        advance_both(&run, steps, INFINITY);
        compare(&run);
    }
    hc_sim_destroy(run.sim);
    reference_destroy(run.ref);
}

// Left to itself, the cost model would give such small grids no bands, rings or terms.
static void wish_for_a_shape(uint64_t *random, hc_backend backend)
{
    const int depth = random_between(random, 1, 4), length = random_between(random, 3, 40);
    char wish[48];
    snprintf(wish, sizeof wish, "terms=1,%s=%d,length=%d",
             backend == HC_CPU ? "rows" : "rings=1,ahead", depth, length);
    if (random_between(random, 0, 2)) setenv("HALOCLINE_SHAPE", wish, true);
}

void assert_random_model_matches(uint64_t seed, hc_options options, int ranks)
{
    const random_model model = random_model_create(seed);
    char name[40];
    snprintf(name, sizeof name, "seed-%" PRIu64, seed);
    options.model = name;
    options.model_text = model.text;
    const hc_load load = {"psi", model.load};
    options.load_count = *model.load != '\0';
    options.loads = options.load_count ? &load : NULL;

    uint64_t random = ~seed;
    options.threads = random_between(&random, 1, 3) * (options.backend == HC_CPU);
    options.fuse = random_between(&random, 0, !model.may_fuse ? 1 : model.dim == 3 ? 4 : 8);
    options.no_overlap = !random_between(&random, 0, 3);
    const int most_blocks = random_between(&random, 1, model.dim == 3 ? 3 : 4);
    int blocks = 1;
    for (int axis = 0; axis < model.dim; axis++) {
        const int along = random_between(&random, 1, most_blocks);
        blocks *= options.split[axis] = along < model.size[axis] ? along : (int)model.size[axis];
    }
    if (blocks < ranks) memset(options.split, 0, sizeof options.split);
    wish_for_a_shape(&random, options.backend);
    run_both(options, model.steps, random, &model);
    unsetenv("HALOCLINE_SHAPE");
    free(model.text);
}

uint64_t from_environment(const char *name, uint64_t fallback)
{
    const char *value = getenv(name);
    return value ? strtoull(value, NULL, 10) : fallback;
}
