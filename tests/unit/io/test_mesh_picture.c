// Which cells a picture of a mesh shows where, and with which values.
#include "scratch.h"

#include <math.h>

#include "io/picture.h"
#include "io/raster.h"
#include "lattice.h"

static const hc_quantity scalar = {"u", 1};

static hc_mesh_view view_of(lattice *l, const hc_quantity *array)
{
    l->grid.arrays = array;
    l->grid.array_count = 1;
    const hc_piece piece = hc_grid_piece(&l->grid, 0);
    void *values = numbered_values(&piece, 1);
    hc_mesh_view view;
    hc_error err;
    assert_ok(hc_mesh_view_create(&l->grid, 0, values, &view, &err), err);
    free(values);
    return view;
}

static hc_raster raster_of(const hc_mesh_view *view, int across, int up, int64_t samples)
{
    hc_raster raster = {{across, up}, {samples, samples}};
    hc_error err;
    assert_ok(hc_raster_fill(&raster, view, &err), err);
    return raster;
}

// The middle is a plane of faces, and every other edge runs through the centres of samples.
static void a_lattice_is_cut_like_a_grid_and_has_no_seams(void **state)
{
    (void)state;
    enum { SIDE = 6, SAMPLES = 21 };
    static const hc_cell_shape kinds[] = {HC_POLYGON, HC_HEXAHEDRON, HC_POLYHEDRON};
    static const int64_t strides[] = {1, SIDE, SIDE * SIDE};
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++) {
        lattice l;
        lattice_create(&l, kinds[k], SIDE, true);
        hc_mesh_view view = view_of(&l, &scalar);
        for (int across = 0; across < l.mesh.dim; across++) {
            const int up = (across + 1) % l.mesh.dim;
            const int64_t first = l.mesh.dim == 2 ? 0 : SIDE / 2 * strides[3 - across - up];
            hc_raster raster = raster_of(&view, across, up, SAMPLES);
            for (int s = 0; s < SAMPLES * SAMPLES; s++) {
                const int i = (2 * (s % SAMPLES) + 1) * SIDE / (2 * SAMPLES);
                const int j = (2 * (s / SAMPLES) + 1) * SIDE / (2 * SAMPLES);
                assert_int_equal(raster.cells[s], first + i * strides[across] + j * strides[up]);
            }
            assert_true(raster.min == (double)first);
            hc_raster_free(&raster);
        }
        hc_mesh_view_free(&view);
        lattice_free(&l);
    }
}

static void a_cut_moves_aside_from_a_plane_that_shows_nothing(void **state)
{
    (void)state;
    enum { SIDE = 6, CELLS = SIDE * SIDE * SIDE };
    lattice l;
    lattice_create(&l, HC_HEXAHEDRON, SIDE, true);
    l.grid.arrays = &scalar;
    l.grid.piece.element_bytes = sizeof(double);
    double values[CELLS];
    for (int cell = 0; cell < CELLS; cell++)
        values[cell] = cell % SIDE == SIDE / 2 ? 0 : 1 + cell % 7;
    hc_mesh_view view;
    hc_error err;
    assert_ok(hc_mesh_view_create(&l.grid, 0, values, &view, &err), err);
    assert_true(view.position[0] == view.lo[0] + (view.hi[0] - view.lo[0]) / 4);
    assert_true(view.position[1] == (view.lo[1] + view.hi[1]) / 2);
    hc_mesh_view_free(&view);
    lattice_free(&l);
}

static void a_dent_is_blank_and_unused_points_do_not_count(void **state)
{
    (void)state;
    lattice l;
    lattice_create(&l, HC_QUADRILATERAL, 1, true);
    double points[][HC_AXES] = {{0, 0}, {0.5, 0.5}, {1, 0}, {0.5, 1}, {9, 9}};
    hc_shapes arrowhead = l.shapes;
    arrowhead.points = points;
    arrowhead.point_count = 5;
    l.mesh.shapes = &arrowhead;
    hc_mesh_view view = view_of(&l, &scalar);
    hc_raster raster = raster_of(&view, 0, 1, 200);
    assert_int_equal(raster.cells[50 * 200 + 100], HC_NO_CELL);
    assert_true(fabs(raster.areas[0] / (200.0 * 200) - 0.25) < 0.01);
    hc_raster_free(&raster);
    hc_mesh_view_free(&view);
    lattice_free(&l);
}

static void tuples_show_their_length_and_sides_their_mean(void **state)
{
    (void)state;
    lattice l;
    lattice_create(&l, HC_QUADRILATERAL, 2, true);
    hc_mesh_view pairs = view_of(&l, &(hc_quantity){"v", 2, true});
    hc_mesh_view sides = view_of(&l, &(hc_quantity){"flux", 1, .at_faces = true});
    assert_true(pairs.shown[3] == hypot(6, 7) && sides.shown[3] == 13.5);
    hc_mesh_view_free(&pairs);
    hc_mesh_view_free(&sides);
    lattice_free(&l);
}

static void even_one_cell_with_no_finite_value_is_drawn(void **state)
{
    (void)state;
#ifdef HC_HAVE_CAIRO
    for (int dim = 2; dim <= HC_AXES; dim++) {
        lattice l;
        lattice_create(&l, dim == 2 ? HC_POLYGON : HC_POLYHEDRON, 1, true);
        hc_mesh_view view = view_of(&l, &scalar);
        view.shown[0] = NAN;
        const hc_picture picture = {.title = "one", .grid = &l.grid, .view = &view};
        hc_error err;
        assert_ok(hc_picture_write(shared_path(HC_PICTURE_NAME).text, &picture, &err), err);
        assert_int_equal(count_files(HC_PICTURE_NAME), 1);
        hc_mesh_view_free(&view);
        lattice_free(&l);
    }
#else
    skip();
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lattice_is_cut_like_a_grid_and_has_no_seams),
        cmocka_unit_test(a_cut_moves_aside_from_a_plane_that_shows_nothing),
        cmocka_unit_test(a_dent_is_blank_and_unused_points_do_not_count),
        cmocka_unit_test(tuples_show_their_length_and_sides_their_mean),
        cmocka_unit_test(even_one_cell_with_no_finite_value_is_drawn),
    };
    return cmocka_run_group_tests(tests, open_scratch, close_scratch);
}
