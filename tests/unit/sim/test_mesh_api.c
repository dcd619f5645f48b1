// The C API on a mesh: moving cells and sides, reducing them, and setting parameters.
// ranks: 1 3
// backends: cpu cuda
#include "ranks.h"

#include <math.h>

#include "halocline/cells.h"

// A periodic lattice of unit squares, so that each cell has four sides, of area and distance 1.
enum { NX = 9, NY = 7, CELLS = NX * NY, SIDES = 4 * CELLS };

static const char model[] = "param width = 9; param gain = 1; param twice = 0; param jitter = 0\n"
                            "mesh \"jittered\" size 9, 7 over width, 7\n"
                            "boundary periodic\n"
                            "scalar lift = 0\n"
                            "field u = i; field v = (i, -i); field steady = 0\n"
                            "field f at faces = (i, i[across])\n"
                            "step {\n"
                            "  u = faces(round(gain * area + lift) * (steady[across] + f.x))\n"
                            "  if twice { u += u }\n"
                            "}\n"
                            "let jump = u[across] - u\n"
                            "output jump\n";

static hc_sim *sim;

static int create(void **state)
{
    (void)state;
    const hc_options options = {.model_text = model, .backend = backend, .split = {5}};
    assert_ok(hc_sim_create(&options, &sim, &err), err);
    return 0;
}

static int destroy(void **state)
{
    (void)state;
    hc_sim_destroy(sim);
    return 0;
}

static void expect_refusal(hc_status status, const char *cause)
{
    assert_int_equal(status, HC_INVALID);
    assert_contains(err.message, cause);
}

static void expect_values(const char *name, const double *expected, int count)
{
    double got[2 * SIDES];
    assert_ok(hc_sim_gather(sim, name, got, &err), err);
    for (int k = 0; k < count; k++)
        if (got[k] != expected[k]) fail_msg("%s[%d] is %g, not %g", name, k, got[k], expected[k]);
}

static double sum_around(const double *values, int cell)
{
    const int i = cell % NX, j = cell / NX;
    return values[(i + 1) % NX + NX * j] + values[(i + NX - 1) % NX + NX * j] +
           values[i + NX * ((j + 1) % NY)] + values[i + NX * ((j + NY - 1) % NY)];
}

static void cells_and_sides_come_in_the_order_of_the_input(void **state)
{
    (void)state;
    const hc_sim_info *info = hc_sim_get_info(sim);
    assert_true(info->dim == 2 && info->size[0] == CELLS && info->size[1] == 1);
    assert_int_equal(info->sides, SIDES);
    for (int k = 0; k < info->array_count; k++) assert_int_equal(info->arrays[k].at_faces, k >= 3);

    double u[CELLS], v[CELLS][2], f[CELLS][4][2], jump[CELLS][4];
    assert_ok(hc_sim_gather(sim, "u", u, &err), err);
    assert_ok(hc_sim_gather(sim, "v", v, &err), err);
    assert_ok(hc_sim_gather(sim, "f", f, &err), err);
    assert_ok(hc_sim_gather(sim, "jump", jump, &err), err);
    for (int cell = 0; cell < CELLS; cell++) {
        double around = 0;
        for (int side = 0; side < 4; side++) {
            assert_true(f[cell][side][0] == cell && jump[cell][side] == f[cell][side][1] - cell);
            around += f[cell][side][1];
        }
        assert_true(u[cell] == cell && v[cell][0] == cell && v[cell][1] == -cell);
        assert_true(around == sum_around(u, cell));
    }
}

// Stores a run, and then a box, and reads each back as the other.
static void change_part(const char *name, int items, int components, int64_t lo, int64_t hi)
{
    double all[2 * SIDES], got[2 * SIDES], *part = all + lo * components;
    assert_ok(hc_sim_gather(sim, name, all, &err), err);
    const int64_t low[] = {lo, 0}, high[] = {hi, 1}, count = (hi - lo) * components;
    for (int as_box = 0; as_box < 2; as_box++) {
        for (int k = 0; k < count; k++) part[k] += 1000 + k;
        assert_ok(as_box ? hc_sim_scatter_box(sim, name, low, high, part, &err)
                         : hc_sim_scatter_run(sim, name, lo, hi - lo, part, &err),
                  err);
        assert_ok(as_box ? hc_sim_gather_run(sim, name, lo, hi - lo, got, &err)
                         : hc_sim_gather_box(sim, name, low, high, got, &err),
                  err);
        assert_memory_equal(got, part, count * sizeof *got);
        expect_values(name, all, items * components);
    }
}

static void boxes_and_runs_change_only_their_own_part(void **state)
{
    (void)state;
    change_part("u", CELLS, 1, 0, CELLS);
    change_part("u", CELLS, 1, 5, 5);
    change_part("v", CELLS, 2, 17, 50);
    change_part("v.y", CELLS, 1, CELLS - 1, CELLS);
    change_part("f", SIDES, 2, 0, CELLS);
    change_part("f.y", SIDES, 1, CELLS + 1, SIDES);
}

static void wrong_requests_are_refused(void **state)
{
    (void)state;
    double values[SIDES + 1] = {[SIDES - 2] = NAN};
    expect_refusal(hc_sim_gather_run(sim, "u", 1, CELLS, values, &err), "the 63 cells of 'u'");
    expect_refusal(hc_sim_gather_run(sim, "f.x", 1, SIDES, values, &err), "the 252 ");
    expect_refusal(
        hc_sim_gather_box(sim, "u", (int64_t[]){0, 0}, (int64_t[]){CELLS + 1, 1}, values, &err),
        "hi <= 63");
    expect_refusal(hc_sim_scatter(sim, "jump", values, &err), "is an output");
    expect_refusal(hc_sim_scatter(sim, "f.x", values, &err), "(250) is NaN");
}

static void rank_0_owns_every_cell(void **state)
{
    (void)state;
    const bool leads = hc_comm_rank(world) == 0;
    int64_t lo[3], hi[3];
    assert_false(hc_sim_own_box(sim, 1, lo, hi));
    assert_int_equal(hc_sim_own_box(sim, 0, lo, hi), leads);
    if (leads) assert_true(lo[0] == 0 && hi[0] == CELLS && hi[1] == 1 && hi[2] == 1);

    double given[SIDES], got[SIDES];
    for (int k = 0; k < SIDES; k++) given[k] = k * k;
    for (int at_faces = 0; at_faces < 2; at_faces++) {
        const char *name = at_faces ? "f.y" : "u";
        const int count = at_faces ? SIDES : CELLS;
        assert_ok(hc_sim_write_own(sim, name, leads ? given : NULL, &err), err);
        assert_ok(hc_sim_read_own(sim, name, leads ? got : NULL, &err), err);
        if (leads) assert_memory_equal(got, given, count * sizeof *got);
        expect_values(name, given, count);
    }
}

static void expect_reduction(const char *name, hc_reduction reduction, double expected)
{
    double got;
    assert_ok(hc_sim_reduce(sim, name, reduction, &got, &err), err);
    if (!(fabs(got - expected) <= 1e-13 * fabs(expected)))
        fail_msg("reduction %d of %s is %.17g, not %.17g", reduction, name, got, expected);
}

static void reductions_take_cells_or_sides(void **state)
{
    (void)state;
    const double last = CELLS - 1;
    expect_reduction("u", HC_SUM, last * CELLS / 2);
    expect_reduction("v", HC_RMS, sqrt(2 * last * (2 * last + 1) / 6));
    expect_reduction("f", HC_SUM, last * SIDES);
    expect_reduction("jump", HC_MIN, -NX * (NY - 1));
    double result;
    expect_refusal(hc_sim_reduce(sim, "f", HC_RMS, &result, &err), "a mean is over cells");
}

static void expect_step(double factor, const double *steady)
{
    double expected[CELLS];
    for (int cell = 0; cell < CELLS; cell++)
        expected[cell] = factor * (sum_around(steady, cell) + 4 * cell);
    assert_ok(hc_sim_advance(sim, 1, &err), err);
    expect_values("u", expected, CELLS);
}

static void tables_and_ghosts_follow_what_is_set(void **state)
{
    (void)state;
    double steady[CELLS] = {0};
    expect_step(1, steady);
    for (int cell = 0; cell < CELLS; cell++) steady[cell] = cell * cell;
    assert_ok(hc_sim_scatter(sim, "steady", steady, &err), err);
    expect_step(1, steady);

    const double compiling = hc_sim_get_state(sim)->compile_seconds;
    assert_ok(hc_sim_set(sim, "gain", 3, &err), err);
    expect_step(3, steady);
    assert_ok(hc_sim_set(sim, "lift", 2, &err), err);
    expect_step(5, steady);
    assert_true(hc_sim_get_state(sim)->compile_seconds == compiling);

    assert_ok(hc_sim_set(sim, "twice", 1, &err), err); // which compiles the model again
    expect_step(10, steady);
}

static void the_mesh_cannot_change(void **state)
{
    (void)state;
    expect_refusal(hc_sim_set(sim, "width", 10, &err),
                   "the mesh, fields, scalars or monitors would change");
    expect_refusal(hc_sim_set(sim, "jitter", 0.1, &err),
                   "the mesh, fields, scalars or monitors would change");
    expect_refusal(hc_sim_set(sim, "width", -1, &err), "must be positive");
    assert_ok(hc_sim_set(sim, "width", NX, &err), err);
    expect_step(1, (double[CELLS]){0});
}

#define WITH_SIM(test) cmocka_unit_test_setup_teardown(test, create, destroy)

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        WITH_SIM(cells_and_sides_come_in_the_order_of_the_input),
        WITH_SIM(boxes_and_runs_change_only_their_own_part),
        WITH_SIM(wrong_requests_are_refused),
        WITH_SIM(rank_0_owns_every_cell),
        WITH_SIM(reductions_take_cells_or_sides),
        WITH_SIM(tables_and_ghosts_follow_what_is_set),
        WITH_SIM(the_mesh_cannot_change),
    };
    start_ranks(argc, argv);
    return stop_ranks(cmocka_run_group_tests(tests, NULL, NULL));
}
