// The corners and faces of Voronoi cells.
#include "voronoi_checks.h"

static hc_shapes shapes_of(const hc_sites *sites, int threads)
{
    hc_shapes shapes;
    hc_error err;
    assert_ok(hc_voronoi_shapes(sites, threads, &shapes, &err), err);
    assert_int_equal(shapes.cell_count, sites->count);
    for (int64_t cell = 0; cell < shapes.cell_count; cell++)
        assert_int_equal(shapes.kinds[cell], sites->dim == 2 ? HC_POLYGON : HC_POLYHEDRON);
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

static void each_corner_of_a_polyhedron_is_on_three_faces(void **state)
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
    assert_true(shapes.point_count < corner_count / 3);
    assert_int_equal(again.point_count, shapes.point_count);
    assert_memory_equal(again.points, shapes.points, shapes.point_count * sizeof *shapes.points);
    assert_memory_equal(again.corners, shapes.corners, corner_count * sizeof *shapes.corners);
    assert_int_equal(again.face_count, shapes.face_count);
    assert_memory_equal(again.face_corners, shapes.face_corners,
                        3 * corner_count * sizeof *shapes.face_corners);
    hc_mesh_free(&mesh);
    hc_shapes_free(&shapes);
    hc_shapes_free(&again);
}

static void a_lattice_with_slight_jitter_has_its_plain_cells(void **state)
{
    (void)state;
    static const double jitters[] = {0, 1e-14, 1e-12, 1e-9};
    for (int dim = 2; dim <= 3; dim++)
        for (size_t j = 0; j < sizeof jitters / sizeof *jitters; j++) {
            const hc_sites sites = scattered(unit_box(dim, 5), HC_JITTERED, 10, 16, 5, jitters[j]);
            hc_shapes shapes = shapes_of(&sites, 1);
            for (int64_t cell = 0; cell <= sites.count; cell++)
                assert_int_equal(shapes.first_corner[cell], cell << dim);
            assert_int_equal(shapes.point_count, 11 * 17 * (dim == 3 ? 6 : 1));
            assert_int_equal(shapes.face_count, dim == 3 ? 6 * sites.count : 0);
            hc_shapes_free(&shapes);
            free(sites.points);
        }
}

static int count_edges(const hc_shapes *shapes, int64_t cell, int64_t from, int64_t to)
{
    int count = 0;
    for (int64_t f = shapes->first_face[cell]; f < shapes->first_face[cell + 1]; f++) {
        const int64_t *span = &shapes->first_face_corner[shapes->faces[f]];
        for (int64_t c = span[0], before = span[1] - 1; c < span[1]; before = c++)
            count += shapes->face_corners[before] == from && shapes->face_corners[c] == to;
    }
    return count;
}

/// Also checks that each edge is run along once in either direction.
static double enclosed_volume(const hc_shapes *shapes, int64_t cell, const double *site)
{
    double volume = 0;
    for (int64_t f = shapes->first_face[cell]; f < shapes->first_face[cell + 1]; f++) {
        const int64_t *span = &shapes->first_face_corner[shapes->faces[f]];
        for (int64_t c = span[0], before = span[1] - 1; c < span[1]; before = c++) {
            const int64_t *corners = shapes->face_corners;
            const int64_t triangle[] = {corners[span[0]], corners[before], corners[c]};
            assert_int_equal(count_edges(shapes, cell, triangle[2], triangle[1]), 1);
            double at[3][HC_AXES];
            for (int k = 0; k < 3; k++)
                for (int axis = 0; axis < HC_AXES; axis++)
                    at[k][axis] = shapes->points[triangle[k]][axis] - site[axis];
            for (int i = 0; i < HC_AXES; i++) {
                const int j = (i + 1) % HC_AXES, k = (i + 2) % HC_AXES;
                volume += at[0][i] * (at[1][j] * at[2][k] - at[1][k] * at[2][j]) / 6;
            }
        }
    }
    return volume;
}

/// Frees the sites' points.
static hc_shapes checked_polyhedra(hc_sites sites, double tolerance)
{
    const hc_shapes shapes = shapes_of(&sites, 1);
    hc_mesh mesh;
    hc_error err;
    assert_ok(hc_voronoi_mesh(&sites, 1, &mesh, &err), err);
    for (int64_t cell = 0; cell < sites.count; cell++)
        assert_near(enclosed_volume(&shapes, cell, sites.points[cell]) / mesh.volumes[cell], 1,
                    tolerance);
    hc_mesh_free(&mesh);
    free(sites.points);
    return shapes;
}

static int compare_hashes(const void *a, const void *b) { return memcmp(a, b, sizeof(uint64_t)); }

/// Those whose set of points is no other face's, which are what a viewer draws.
static int64_t count_outer_faces(const hc_shapes *shapes)
{
    uint64_t *hashes = calloc((size_t)shapes->face_count, sizeof *hashes);
    for (int64_t f = 0; f < shapes->face_count; f++)
        for (int64_t c = shapes->first_face_corner[f]; c < shapes->first_face_corner[f + 1]; c++) {
            const uint64_t spread = (uint64_t)(shapes->face_corners[c] + 1) * 0x9e3779b97f4a7c15U;
            hashes[f] += (spread ^ spread >> 29) * 0xbf58476d1ce4e5b9U;
        }
    qsort(hashes, (size_t)shapes->face_count, sizeof *hashes, compare_hashes);
    int64_t count = shapes->face_count;
    for (int64_t f = 1; f < shapes->face_count; f++) count -= 2 * (hashes[f - 1] == hashes[f]);
    free(hashes);
    return count;
}

static void polyhedra_close_and_fit_together_at_any_jitter(void **state)
{
    (void)state;
    enum { SIDE = 10 };
    for (int step = 0; step <= 22; step++) {
        const double jitter = pow(10, -1 - step / 2.0);
        hc_shapes shapes = checked_polyhedra(
            scattered(unit_box(3, 0), HC_JITTERED, SIDE, SIDE, SIDE, jitter), 1e-6);
        assert_int_equal(count_outer_faces(&shapes), 6 * SIDE * SIDE);
        hc_shapes_free(&shapes);
    }
}

static void thin_tiny_and_distant_cells_keep_their_volume(void **state)
{
    (void)state;
    hc_sites sheet = unit_box(3, 1), distant = unit_box(3, 2);
    sheet.length[2] = 1e-9;
    distant.origin[0] = 1e8;
    hc_sites crowd = scattered(unit_box(3, 0), HC_RANDOM, 300, 1, 1, 0);
    for (int64_t s = 0; s < crowd.count; s += 2)
        for (int axis = 0; axis < HC_AXES; axis++)
            crowd.points[s][axis] = 0.5 + 1e-8 * crowd.points[s][axis];
    const hc_sites all[] = {scattered(sheet, HC_JITTERED, 6, 6, 3, 0),
                            scattered(sheet, HC_RANDOM, 200, 1, 1, 0),
                            scattered(distant, HC_JITTERED, 6, 6, 6, 1e-6), crowd};
    for (size_t k = 0; k < sizeof all / sizeof *all; k++) {
        hc_shapes shapes = checked_polyhedra(all[k], 1e-5);
        hc_shapes_free(&shapes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(polygons_turn_anticlockwise_around_their_sites),
        cmocka_unit_test(each_corner_of_a_polyhedron_is_on_three_faces),
        cmocka_unit_test(a_lattice_with_slight_jitter_has_its_plain_cells),
        cmocka_unit_test(polyhedra_close_and_fit_together_at_any_jitter),
        cmocka_unit_test(thin_tiny_and_distant_cells_keep_their_volume),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
