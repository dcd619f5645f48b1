#include "side_by_side.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/kernel_math.h"
#include "halocline/cells.h"
#include "random_model.h"
#include "reference.h"
#include "testing.h"

static hc_error err;

// One model, run by both.
typedef struct {
    hc_options options;
    hc_sim *sim;
    reference *ref;
} trial;

HC_PRINTF(2, 3) static void fail_trial(const trial *run, const char *format, ...)
{
    const hc_options *options = &run->options;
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

static bool same(double a, double b)
{
    return hc_bits_f64(a) == hc_bits_f64(b) || (isnan(a) && isnan(b));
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
        if (!same(got, expected.values[index]))
            fail_trial(run, "%s(%d) at %d, %d, %d is %.17g, not %.17g", array.name,
                       (int)(index % array.components), (int)(cell % width), (int)(row % size[1]),
                       (int)(row / size[1]), got, expected.values[index]);
    }
    free(values);
}

static void compare_number(trial *run, const char *name, double got, double expected)
{
    if (!same(got, expected)) fail_trial(run, "%s is %.17g, not %.17g", name, got, expected);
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

void assert_matches_reference(hc_options options, int64_t steps, uint64_t random)
{
    trial run = {.options = options, .ref = reference_create(options.model_text)};
    if (hc_sim_create(&options, &run.sim, &err)) fail_trial(&run, "%s", err.message);
    const double given = hc_sim_get_info(run.sim)->until, until = given < 0 ? INFINITY : given;
    compare(&run);
    while (steps > 0 && !reference_stopped(run.ref) && !reference_has_reached(run.ref, until)) {
        const int64_t length = random ? random_between(&random, 1, 20) : steps;
        const int64_t taken = length < steps ? length : steps;
        advance_both(&run, taken, until);
        compare(&run);
        steps -= taken;
    }
    hc_sim_destroy(run.sim);
    reference_destroy(run.ref);
}

uint64_t from_environment(const char *name, uint64_t fallback)
{
    const char *value = getenv(name);
    return value ? strtoull(value, NULL, 10) : fallback;
}
