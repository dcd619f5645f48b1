// A host program loads, stores, sets and reduces, and no split shows.
// ranks: 1 3
// compiler: quick-cc
// backends: cpu cuda
#include <float.h>
#include <math.h>
#include <mpi.h>

#include "halocline/cells.h"
#include "ranks.h"
#include "seeded.h"

enum { NX = 7, NY = 6, NZ = 5, CELLS = NX * NY * NZ, UNTOUCHED = -77 };

// Each step takes `s` from a corner neighbour, and adds a face neighbour of the constant field.
static const char cube[] = "grid 7, 6, 5\nboundary periodic\n"
                           "let cell = i + nx * (j + ny * k)\n"
                           "field s = cell\nfield u = (cell, -cell, 2 * cell)\nfield c = 0\n"
                           "let flipped = -u\noutput flipped\n"
                           "step { s = s[1, -1, 1] + c[-Z] }";

static double initial_u(int cell, int component) { return ((int[]){1, -1, 2})[component] * cell; }

static hc_sim *create(hc_options options)
{
    hc_sim *sim;
    options.backend = backend;
    assert_ok(hc_sim_create(&options, &sim, &err), err);
    return sim;
}

static hc_sim *create_cube(void)
{
    return create((hc_options){.model_text = cube, .split = {2, 2, 2}});
}

static int cell_at(int64_t i, int64_t j, int64_t k)
{
    return (int)((i + NX) % NX + NX * ((j + NY) % NY + NY * ((k + NZ) % NZ)));
}

/// Appends the numbers of a box's cells to `cells`, and returns the new count.
static int list_box(const int64_t lo[3], const int64_t hi[3], int *cells, int count)
{
    for (int64_t k = lo[2]; k < hi[2]; k++)
        for (int64_t j = lo[1]; j < hi[1]; j++)
            for (int64_t i = lo[0]; i < hi[0]; i++) cells[count++] = cell_at(i, j, k);
    return count;
}

static double reduce(hc_sim *sim, const char *name, hc_reduction reduction)
{
    double result;
    assert_ok(hc_sim_reduce(sim, name, reduction, &result, &err), err);
    return result;
}

static void advance(hc_sim *sim, int64_t steps)
{
    assert_ok(hc_sim_advance(sim, steps, &err), err);
}

static void set(hc_sim *sim, const char *name, double value)
{
    assert_ok(hc_sim_set(sim, name, value, &err), err);
}

#define assert_refused(call, part)          \
    do {                                    \
        assert_int_equal(call, HC_INVALID); \
        assert_contains(err.message, part); \
    } while (0)

static void assert_same(const double *found, const double *expected, int count)
{
    for (int k = 0; k < count; k++)
        if (found[k] != expected[k]) fail_msg("value %d is %g, not %g", k, found[k], expected[k]);
}

static void assert_holds(hc_sim *sim, const char *name, const double *expected, int count)
{
    double found[3 * CELLS];
    assert_ok(hc_sim_gather(sim, name, found, &err), err);
    assert_same(found, expected, count);
}

/// Loads a random box or run of `u` or of one component, and stores other values in its place.
static void swap_cells(hc_sim *sim, uint64_t *seed, double u[3 * CELLS])
{
    static const char *const names[] = {"u.x", "u(1)", "u.z", "u"};
    const int which = random_between(seed, 0, 3), first = which % 3, width = which == 3 ? 3 : 1;
    const bool is_box = random_between(seed, 0, 1);
    const int64_t size[] = {NX, NY, NZ}, offset = random_between(seed, 0, CELLS);
    int64_t lo[3], hi[3];
    for (int axis = 0; axis < 3; axis++) {
        lo[axis] = random_between(seed, 0, size[axis] / 2);
        hi[axis] = random_between(seed, lo[axis], size[axis]);
    }
    int cells[CELLS] = {0};
    const int count = is_box ? list_box(lo, hi, cells, 0) : random_between(seed, 0, CELLS - offset);
    for (int k = 0; k < count && !is_box; k++) cells[k] = (int)offset + k;

    double values[3 * CELLS + 1];
    const char *name = names[which];
    const int end = count * width;
    values[end] = UNTOUCHED;
    assert_ok(is_box ? hc_sim_gather_box(sim, name, lo, hi, values, &err)
                     : hc_sim_gather_run(sim, name, offset, count, values, &err),
              err);
    assert_true(values[end] == UNTOUCHED);
    for (int k = 0; k < end; k++) {
        double *mirror = &u[3 * cells[k / width] + first + k % width];
        assert_same(&values[k], mirror, 1);
        values[k] = *mirror = random_between(seed, -9999, 9999) / 7.0;
    }
    values[end] = NAN;
    assert_ok(is_box ? hc_sim_scatter_box(sim, name, lo, hi, values, &err)
                     : hc_sim_scatter_run(sim, name, offset, count, values, &err),
              err);
}

static void exactly_the_cells_asked_for_move(void **state)
{
    (void)state;
    static const int splits[][3] = {{0}, {3, 1, 1}, {2, 2, 2}, {1, 4, 5}};
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof splits / sizeof *splits; i++) {
        hc_options options = {.model_text = cube};
        memcpy(options.split, splits[i], sizeof options.split);
        hc_sim *sim = create(options);
        double u[3 * CELLS];
        for (int k = 0; k < 3 * CELLS; k++) u[k] = initial_u(k / 3, k % 3);
        for (int trial = 0; trial < 30; trial++) {
            swap_cells(sim, &seed, u);
            assert_holds(sim, "u", u, 3 * CELLS);
        }

        double flipped[3 * CELLS];
        assert_ok(hc_sim_gather_run(sim, "flipped", 3, CELLS - 5, flipped, &err), err);
        for (int k = 0; k < 3 * (CELLS - 5); k++) assert_true(flipped[k] == -u[9 + k]);
        hc_sim_destroy(sim);
    }
}

static void step_on_the_host(double s[CELLS], const double c[CELLS])
{
    double before[CELLS];
    memcpy(before, s, sizeof before);
    for (int k = 0; k < NZ; k++)
        for (int j = 0; j < NY; j++)
            for (int i = 0; i < NX; i++)
                s[cell_at(i, j, k)] =
                    before[cell_at(i + 1, j - 1, k + 1)] + c[cell_at(i, j, k - 1)];
}

static void the_next_step_sees_a_store_in_its_ghosts(void **state)
{
    (void)state;
    hc_sim *sim = create_cube();
    double s[CELLS], c[CELLS] = {0};
    uint64_t seed = 2;
    assert_ok(hc_sim_gather(sim, "s", s, &err), err);
    for (int round = 0; round < 6; round++) {
        const int steps = 1 + round % 3, offset = random_between(&seed, 0, 50),
                  count = random_between(&seed, 99, 160);
        advance(sim, steps);
        for (int step = 0; step < steps; step++) step_on_the_host(s, c);
        assert_holds(sim, "s", s, CELLS);

        double *run = (round % 2 ? s : c) + offset;
        for (int k = 0; k < count; k++) run[k] = random_between(&seed, 1, 999);
        assert_ok(hc_sim_scatter_run(sim, round % 2 ? "s" : "c", offset, count, run, &err), err);
    }
    hc_sim_destroy(sim);
}

static void a_rank_can_keep_to_its_own_cells(void **state)
{
    (void)state;
    hc_sim *sim = create_cube();
    int cells[CELLS], count = 0;
    int64_t lo[3], hi[3];
    for (int box = 0; hc_sim_own_box(sim, box, lo, hi); box++)
        count = list_box(lo, hi, cells, count);
    double values[3 * CELLS];
    assert_ok(hc_sim_read_own(sim, "u", values, &err), err);
    for (int k = 0; k < 3 * count; k++) {
        const int cell = cells[k / 3], component = k % 3;
        assert_true(values[k] == initial_u(cell, component));
        values[k] = 3 * cell + component;
    }
    assert_ok(hc_sim_write_own(sim, "u", values, &err), err);
    for (int k = 0; k < 3 * CELLS; k++) values[k] = k;
    assert_holds(sim, "u", values, 3 * CELLS);
    hc_sim_destroy(sim);
}

static void a_gather_gives_one_kind_of_nan(void **state)
{
    (void)state;
    hc_sim *sim = create((hc_options){.model_text = "grid 3\nfield u = -1\n"
                                                    "let roots = (sqrt(u), -sqrt(u))\n"
                                                    "output roots"});
    double values[6];
    assert_ok(hc_sim_gather(sim, "roots", values, &err), err);
    for (int k = 0; k < 6; k++) assert_memory_equal(&values[k], &(double){NAN}, sizeof(double));
    hc_sim_destroy(sim);
}

static void a_refusal_changes_nothing(void **state)
{
    (void)state;
    hc_sim *sim = create_cube();
    double before[3 * CELLS], values[CELLS][3] = {0};
    assert_ok(hc_sim_gather(sim, "u", before, &err), err);
    values[cell_at(6, 5, 4)][0] = NAN;
    assert_refused(hc_sim_scatter(sim, "u", values, &err), "'u' at cell (6, 5, 4) is NaN");
    values[cell_at(5, 1, 3)][2] = -INFINITY;
    assert_refused(hc_sim_scatter_run(sim, "u", 1, CELLS - 1, values + 1, &err),
                   "(5, 1, 3) is infinite");
    assert_refused(hc_sim_scatter(sim, "flipped", before, &err), "'flipped' is an output");
    assert_refused(hc_sim_scatter(sim, "u", NULL, &err), "NULL");
    assert_refused(hc_sim_gather(sim, "missing", values, &err), "missing");
    assert_refused(hc_sim_gather(sim, "u(3)", values, &err), "no component of 'u', which has 3");
    assert_refused(hc_sim_scatter(sim, "s.y", values, &err), "no component of 's', which has 0");

    const int64_t zero[] = {0, 0, 0}, tall[] = {1, NY + 1, 1}, low[] = {0, 0, -1},
                  one[] = {1, 1, 1};
    assert_refused(hc_sim_scatter_box(sim, "u", zero, tall, values, &err), "0 to 7 along y");
    assert_refused(hc_sim_gather_box(sim, "u", low, one, values, &err), "-1 to 1 along z");
    assert_refused(hc_sim_gather_box(sim, "u", one, zero, values, &err), "1 to 0 along x");
    const int64_t runs[][2] = {{-1, 1}, {0, -1}, {1, CELLS}, {CELLS + 1, 0}, {2, INT64_MAX}};
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++)
        assert_refused(hc_sim_scatter_run(sim, "u", runs[i][0], runs[i][1], values, &err),
                       "the 210 cells of 'u'");
    assert_holds(sim, "u", before, 3 * CELLS);
    hc_sim_destroy(sim);
}

// On three ranks, one has no cells.
static void f32_stores_flush_subnormals(void **state)
{
    (void)state;
    hc_sim *sim = create((hc_options){.model_text = "grid 2\nprecision f32\nfield v = (0, 0)"});
    const float stored[] = {FLT_MIN, -FLT_MIN / 2, FLT_TRUE_MIN, 0.1F};
    const float expected[] = {FLT_MIN, -0.0F, 0, 0.1F};
    float found[4];
    assert_ok(hc_sim_scatter(sim, "v", stored, &err), err);
    assert_ok(hc_sim_gather_box(sim, "v", &(int64_t){0}, &(int64_t){2}, found, &err), err);
    assert_memory_equal(found, expected, sizeof found);
    hc_sim_destroy(sim);
}

static void reductions_take_a_tuple_as_a_vector(void **state)
{
    (void)state;
    hc_sim *sim = create_cube();
    double u[CELLS][3], s[CELLS] = {0};
    for (int cell = 0; cell < CELLS; cell++) memcpy(u[cell], (double[]){2, -3, 6}, sizeof *u);
    memcpy(u[100], (double[]){0, 3, -4}, sizeof *u);
    memcpy(u[CELLS - 1], (double[]){-8, 1, 4}, sizeof *u);
    s[17] = -2;
    assert_ok(hc_sim_scatter(sim, "u", u, &err), err);
    assert_ok(hc_sim_scatter(sim, "s", s, &err), err);

    assert_true(reduce(sim, "u", HC_MAX) == 9 && reduce(sim, "u", HC_MIN) == 5);
    assert_true(reduce(sim, "u", HC_SUM) == 5 * (CELLS - 2) - 1 - 3);
    assert_true(reduce(sim, "u", HC_RMS) == sqrt((49.0 * (CELLS - 2) + 25 + 81) / CELLS));
    assert_true(reduce(sim, "u.x", HC_MIN) == -8 && reduce(sim, "flipped.x", HC_MAX) == 8);
    assert_true(reduce(sim, "s", HC_MIN) == -2);
    assert_true(fabs(reduce(sim, "s", HC_RMS_EXP) - sqrt((CELLS - 1 + exp(-4)) / CELLS)) < 1e-14);
    assert_refused(hc_sim_reduce(sim, "missing", HC_MAX, s, &err), "missing");
    hc_sim_destroy(sim);
}

static const char tunable[] = "grid 8\nboundary periodic\n"
                              "param rate = 1; require rate > 0\nparam twice = 2 * rate\n"
                              "param left = 0\nparam spot = 0.5\nscalar gain = 1\n"
                              "field u = 0\nfield v = i\nfield p = 0\n"
                              "step {\n  u += dt * twice * gain\n"
                              "  if left { v = v[X] }\n  source p at spot += 1\n}";

static double value_of(const hc_named_value *list, int count, const char *name)
{
    for (int k = 0; k < count; k++)
        if (!strcmp(list[k].name, name)) return list[k].number;
    return NAN;
}

static void numbers_change_between_steps(void **state)
{
    (void)state;
    hc_sim *sim = create((hc_options){.model_text = tunable});
    const hc_sim_info *info = hc_sim_get_info(sim);
    advance(sim, 1);
    set(sim, "rate", 5);
    assert_true(value_of(info->params, info->param_count, "twice") == 10);
    advance(sim, 1);
    set(sim, "gain", 10);
    advance(sim, 1);
    set(sim, "dt", 0.25);
    set(sim, "twice", 400);
    set(sim, "rate", 6); // which no longer reaches `twice`
    advance(sim, 2);
    assert_true(reduce(sim, "u", HC_MAX) == 2 + 10 + 100 + 2000);
    assert_true(hc_sim_get_state(sim)->time == 3.5 && hc_sim_get_state(sim)->dt == 0.25);
    assert_true(value_of(info->scalars, info->scalar_count, "gain") == 10);

    assert_refused(hc_sim_set(sim, "rate", -1, &err), "rate > 0");
    assert_refused(hc_sim_set(sim, "rate", NAN, &err), "rate");
    assert_refused(hc_sim_set(sim, "gain", INFINITY, &err), "gain");
    assert_refused(hc_sim_set(sim, "dt", 0, &err), "dt");
    assert_refused(hc_sim_set(sim, "missing", 1, &err), "missing");
    assert_true(value_of(info->params, info->param_count, "rate") == 6);
    advance(sim, 1);
    assert_true(reduce(sim, "u", HC_MAX) == 3112 && hc_sim_get_state(sim)->time == 3.75);
    hc_sim_destroy(sim);
}

static void a_parameter_may_flip_a_condition_or_move_a_source(void **state)
{
    (void)state;
    hc_sim *sim = create((hc_options){.model_text = tunable});
    advance(sim, 1);
    set(sim, "left", 1);
    advance(sim, 2);
    set(sim, "spot", 6);
    advance(sim, 1);
    set(sim, "left", 0);
    advance(sim, 1);
    assert_holds(sim, "v", (double[]){3, 4, 5, 6, 7, 0, 1, 2}, 8);
    assert_holds(sim, "p", (double[]){3, 0, 0, 0, 0, 1, 1, 0}, 8);
    assert_true(reduce(sim, "u", HC_MAX) == 10 && hc_sim_get_state(sim)->step == 5);
    hc_sim_destroy(sim);
}

static void a_parameter_cannot_resize_the_grid(void **state)
{
    (void)state;
    hc_sim *sim = create((hc_options){.model_text = "param cells = 4\ngrid cells\nfield u = i"});
    assert_refused(hc_sim_set(sim, "cells", 5, &err), "cells");
    assert_holds(sim, "u", (double[]){0, 1, 2, 3}, 4);
    hc_sim_destroy(sim);
}

static void simulations_live_side_by_side(void **state)
{
    (void)state;
    const int colour = hc_comm_rank(world) % 2;
    MPI_Comm some;
    MPI_Comm_split(MPI_COMM_WORLD, colour, 0, &some);
    hc_sim *first = create((hc_options){.model_text = tunable});
    hc_sim *second = create((hc_options){.model_text = tunable});
    hc_sim *local = create((hc_options){.model_text = tunable, .communicator = &some});
    set(second, "rate", 3);
    assert_ok(hc_sim_scatter_run(local, "u", 7, 1, &(double){100 + colour}, &err), err);
    for (int round = 0; round < 3; round++) {
        advance(first, 1);
        advance(local, 1 + colour);
        advance(second, 2);
    }
    assert_true(reduce(first, "u", HC_MAX) == 6);
    hc_sim_destroy(first);
    assert_true(reduce(second, "u", HC_MAX) == 36);
    assert_true(reduce(local, "u", HC_MAX) == 106 + 7 * colour);
    hc_sim_destroy(second);
    hc_sim_destroy(local);
    MPI_Comm_free(&some);
}

int main(int argc, char **argv)
{
    start_ranks(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exactly_the_cells_asked_for_move),
        cmocka_unit_test(the_next_step_sees_a_store_in_its_ghosts),
        cmocka_unit_test(a_rank_can_keep_to_its_own_cells),
        cmocka_unit_test(a_gather_gives_one_kind_of_nan),
        cmocka_unit_test(a_refusal_changes_nothing),
        cmocka_unit_test(f32_stores_flush_subnormals),
        cmocka_unit_test(reductions_take_a_tuple_as_a_vector),
        cmocka_unit_test(numbers_change_between_steps),
        cmocka_unit_test(a_parameter_may_flip_a_condition_or_move_a_source),
        cmocka_unit_test(a_parameter_cannot_resize_the_grid),
        cmocka_unit_test(simulations_live_side_by_side),
    };
    return stop_ranks(cmocka_run_group_tests(tests, NULL, NULL));
}
