// Cells of very many faces, up to the limits and past them.
#include "voronoi_checks.h"

#include "base/sanitizer.h"

/// The first site is at the centre of an arc of all the others.
static hc_sites hub_and_arc(int count, double angle)
{
    const hc_sites sites = scattered(unit_box(2, 0), HC_LATTICE, count + 1, 1, 1, 0);
    for (int s = 0; s <= count; s++) {
        sites.points[s][0] = 0.5 + (s ? 0.4 : 0) * cos(angle * s / count);
        sites.points[s][1] = 0.5 + (s ? 0.4 : 0) * sin(angle * s / count);
    }
    return sites;
}

/// One site in `period` is on the second line.
static hc_sites skew_lines(int count, int period)
{
    const hc_sites sites = scattered(unit_box(3, 0), HC_LATTICE, count, 1, 1, 0);
    for (int s = 0; s < count; s++) {
        const double x = sites.points[s][0];
        const double lines[2][HC_AXES] = {{x, 0.5, 0.25}, {0.5, x, 0.75}};
        memcpy(sites.points[s], lines[s % period == 0], sizeof *lines);
    }
    return sites;
}

static void assert_refused(hc_sites sites, const char *cause)
{
    hc_mesh mesh;
    hc_error err;
    assert_int_equal(hc_voronoi_mesh(&sites, 1, &mesh, &err), HC_INVALID);
    assert_contains(err.message, cause);
    hc_mesh_free(&mesh);
    free(sites.points);
}

static void a_hub_meets_all_sites_around_it(void **state)
{
    (void)state;
    enum { COUNT = 1000 };
    hc_sites sites = hub_and_arc(COUNT, 2 * M_PI);
    hc_mesh mesh;
    hc_error err;
    assert_ok(hc_voronoi_mesh(&sites, 1, &mesh, &err), err);
    assert_int_equal(mesh.first_side[1], COUNT);
    assert_near(mesh.volumes[0], 0.2 * 0.2 * COUNT * tan(M_PI / COUNT), 1e-13);
    hc_mesh_free(&mesh);
    free(sites.points);
}

static void too_many_faces_are_refused_while_cells_are_carved(void **state)
{
    (void)state;
    if (HC_SANITIZED) skip(); // it takes a million faces
    assert_refused(hub_and_arc(HC_MAX_CELL_FACES + 1, 0.5),
                   "the cell of point 1 at (0.5, 0.5) has more than 32767 faces");
    assert_refused(skew_lines(1600, 2), "more than 64 faces on average");
    // These have only 640,000 sides, but half are in 40 cells that are slow to carve.
    assert_refused(skew_lines(8000, 200), "a cell of n counts as n + n^2 / 1024");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hub_meets_all_sites_around_it),
        cmocka_unit_test(too_many_faces_are_refused_while_cells_are_carved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
