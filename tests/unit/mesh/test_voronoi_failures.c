// Sites that have no mesh, and memory that runs out.
// links: starving
#include "starving/allocations.h"
#include "voronoi_checks.h"

static void expect_refusal(hc_sites sites, const char *cause)
{
    hc_mesh mesh;
    hc_shapes shapes;
    hc_error err;
    assert_int_equal(hc_voronoi_mesh(&sites, 1, &mesh, &err), HC_INVALID);
    assert_contains(err.message, cause);
    assert_int_equal(hc_voronoi_shapes(&sites, 1, &shapes, &err), HC_INVALID);
    assert_contains(err.message, cause);
    hc_mesh_free(&mesh);
    hc_shapes_free(&shapes);
}

/// In a unit square that is periodic along x. Valid until the next call.
static hc_sites pair(double x1, double y1, double x2, double y2)
{
    static double points[2][HC_AXES];
    memcpy(points, (double[]){x1, y1, 0, x2, y2, 0}, sizeof points);
    return (hc_sites){2, {0}, {1, 1}, {true}, 2, points};
}

static void bad_points_are_named(void **state)
{
    (void)state;
    expect_refusal(pair(0.5, 0.25, 0.5, 0.25),
                   "point 1 at (0.5, 0.25) and point 2 at (0.5, 0.25) are the same point;");
    expect_refusal(pair(1, 0.5, 0, 0.5), "(0, 0.5) are the same point through a periodic seam");
    expect_refusal(pair(0.5, 0.5, 0.5, 0.5 + 1e-13), "within 1e-12 of each other, too close");
    expect_refusal(pair(0.5, 0.5, 1.5, 0.5),
                   "point 2 at (1.5, 0.5) is outside the box, where x runs from 0 to 1");
    expect_refusal(pair(0.5, 0.5, 0.5, 1), "point 2 at (0.5, 1) is on the wall y = 1");
    expect_refusal(pair(0.5, 1e-14, 0.5, 0.5), "is on the wall y = 0");
    expect_refusal(pair(0.5, NAN, 0.5, 0.5), "point 1 at (0.5, nan) is not finite");
}

static void points_may_come_near_to_the_limits(void **state)
{
    (void)state;
    const double places[][2][HC_AXES] = {{{0, 0.25}, {1, 0.75}},
                                         {{0.5, 2e-12}, {0.5, 1 - 2e-12}},
                                         {{0.3, 0.3}, {0.3 + 2e-12, 0.3 + 1e-12}}};
    for (size_t p = 0; p < sizeof places / sizeof *places; p++) {
        const hc_sites sites = scattered(unit_box(2, 1), HC_RANDOM, 50, 1, 1, 0);
        memcpy(sites.points, places[p], sizeof places[p]);
        hc_mesh mesh = checked_mesh(sites, 1e-12);
        hc_mesh_free(&mesh);
    }
}

static void twins_are_found_in_a_crowd(void **state)
{
    (void)state;
    const hc_sites sites = scattered(unit_box(3, 0), HC_RANDOM, 2000, 1, 1, 0);
    memcpy(sites.points[1700], sites.points[16], sizeof *sites.points);
    expect_refusal(sites, "point 17 at (");
    expect_refusal(sites, "and point 1701 at (");
    for (int s = 1; s < 2000; s++) memcpy(sites.points[s], sites.points[0], sizeof *sites.points);
    expect_refusal(sites, "are the same point");
    free(sites.points);
}

static void bad_boxes_and_counts_are_refused(void **state)
{
    (void)state;
    expect_refusal((hc_sites){1, {0}, {1}}, "2 or 3 axes");
    expect_refusal((hc_sites){2, {0}, {1, 0}}, "length along y is 0");
    expect_refusal((hc_sites){2, {0}, {NAN, 1}}, "length along x is nan");
    expect_refusal((hc_sites){2, {INFINITY}, {1, 1}}, "origin along x is inf");
    expect_refusal((hc_sites){3, {0}, {1, 1, 1e-11}}, "too short");
    expect_refusal((hc_sites){2, {1e17}, {1, 1}}, "too short");
    expect_refusal((hc_sites){2, {0}, {1, 1}}, "no points");
    expect_refusal((hc_sites){2, {0}, {1, 1}, .count = HC_MAX_MESH_CELLS + 1}, "at most");
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    const hc_sites sites = scattered(unit_box(3, 1), HC_RANDOM, 100, 1, 1, 0);
    bool has_failed = true;
    int refusals = 0;
    for (int64_t allowed = 0; has_failed; allowed++) {
        hc_mesh mesh;
        hc_shapes shapes = {0};
        hc_error err;
        fail_allocation_after(allowed);
        hc_status status = hc_voronoi_mesh(&sites, 1, &mesh, &err);
        if (!status) status = hc_voronoi_shapes(&sites, 1, &shapes, &err);
        has_failed = has_allocation_failed();
        if (status) assert_string_equal(err.message, "out of memory");
        refusals += status != HC_OK;
        if (!has_failed) assert_ok(status, err);
        hc_mesh_free(&mesh);
        hc_shapes_free(&shapes);
    }
    assert_true(refusals > 0);
    free(sites.points);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_points_are_named),
        cmocka_unit_test(points_may_come_near_to_the_limits),
        cmocka_unit_test(twins_are_found_in_a_crowd),
        cmocka_unit_test(bad_boxes_and_counts_are_refused),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
