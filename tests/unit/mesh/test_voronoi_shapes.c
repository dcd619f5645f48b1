// The corners of Voronoi cells.
#include "voronoi_checks.h"

static hc_shapes shapes_of(const hc_sites *sites, int threads)
{
    hc_shapes shapes;
    hc_error err;
    assert_ok(hc_voronoi_shapes(sites, threads, &shapes, &err), err);
    assert_int_equal(shapes.cell_count, sites->count);
    for (int64_t cell = 0; cell < shapes.cell_count; cell++)
        assert_int_equal(shapes.kinds[cell], sites->dim == 2 ? HC_POLYGON : HC_CONVEX_HULL);
    return shapes;
}

static void corner_from_site(const hc_shapes *shapes, int64_t corner, const double *site,
                             double *offset)
{
    for (int axis = 0; axis < HC_AXES; axis++)
        offset[axis] = shapes->points[shapes->corners[corner]][axis] - site[axis];
}

static void polygons_turn_anticlockwise_around_their_sites(void **state)
{
    (void)state;
    const hc_sites sites = scattered(unit_box(2, 1), HC_RANDOM, 1500, 1, 1, 0);
    hc_shapes shapes = shapes_of(&sites, 2);
    hc_mesh mesh = checked_mesh(sites, 1e-12);
    for (int64_t cell = 0; cell < mesh.cell_count; cell++) {
        const int64_t first = shapes.first_corner[cell], end = shapes.first_corner[cell + 1];
        double area = 0, a[HC_AXES], b[HC_AXES];
        for (int64_t c = first; c < end; c++) {
            corner_from_site(&shapes, c, mesh.sites[cell], a);
            corner_from_site(&shapes, c + 1 < end ? c + 1 : first, mesh.sites[cell], b);
            assert_true(a[0] * b[1] > a[1] * b[0] && a[2] == 0);
            area += (a[0] * b[1] - a[1] * b[0]) / 2;
        }
        assert_near(area / mesh.volumes[cell], 1, 1e-12);
    }
    hc_mesh_free(&mesh);
    hc_shapes_free(&shapes);
}

static void each_corner_of_a_hull_is_on_three_faces(void **state)
{
    (void)state;
    const hc_sites sites = scattered(unit_box(3, 3), HC_RANDOM, 1500, 1, 1, 0);
    hc_shapes shapes = shapes_of(&sites, 1), again = shapes_of(&sites, 3);
    hc_mesh mesh = checked_mesh(sites, 1e-12);
    for (int64_t cell = 0; cell < mesh.cell_count; cell++) {
        const int64_t *sides = &mesh.first_side[cell], *corners = &shapes.first_corner[cell];
        assert_int_equal(corners[1] - corners[0], 2 * (sides[1] - sides[0]) - 4); // Euler
        for (int64_t c = corners[0]; c < corners[1]; c++) {
            double at[HC_AXES];
            corner_from_site(&shapes, c, mesh.sites[cell], at);
            int touched = 0;
            for (int64_t s = sides[0]; s < sides[1]; s++) {
                const hc_side side = hc_mesh_side(&mesh, s);
                touched += hc_dot(at, side.normal) > side.distance / 2 - 1e-13;
            }
            assert_int_equal(touched, 3);
        }
    }
    const int64_t corner_count = shapes.first_corner[shapes.cell_count];
    assert_true(shapes.point_count < corner_count / 2);
    assert_int_equal(again.point_count, shapes.point_count);
    assert_memory_equal(again.points, shapes.points, shapes.point_count * sizeof *shapes.points);
    assert_memory_equal(again.corners, shapes.corners, corner_count * sizeof *shapes.corners);
    hc_mesh_free(&mesh);
    hc_shapes_free(&shapes);
    hc_shapes_free(&again);
}

static void corners_that_coincide_are_one(void **state)
{
    (void)state;
    for (int dim = 2; dim <= 3; dim++) {
        // In 3D, jitter also puts corners along the edges.
        const double jitter = dim == 2 ? 1e-14 : 0;
        const hc_sites sites = scattered(unit_box(dim, 7), HC_JITTERED, 10, 12, 5, jitter);
        hc_shapes shapes = shapes_of(&sites, 1);
        for (int64_t cell = 0; cell <= sites.count; cell++)
            assert_int_equal(shapes.first_corner[cell], cell << dim);
        hc_shapes_free(&shapes);
        free(sites.points);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(polygons_turn_anticlockwise_around_their_sites),
        cmocka_unit_test(each_corner_of_a_hull_is_on_three_faces),
        cmocka_unit_test(corners_that_coincide_are_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
