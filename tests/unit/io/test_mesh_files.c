// Snapshots of a mesh that rank 0 holds, and the XDMF that points into them.
// ranks: 1 3
#include "scratch.h"

#include "io/array.h"
#include "io/mesh_tables.h"
#include "io/snapshot.h"
#include "io/xdmf.h"
#include "io/xdmf_cells.h"
#include "lattice.h"

static const hc_quantity arrays[] = {
    {"u", 1}, {"v", 3, true}, {"flux", 1, .at_faces = true}, {"stress", 2, true, true}};

typedef struct {
    lattice lattice;
    hc_snapshot snapshot;
    hc_checkpoint checkpoint;
} sample;

static bool leads(void) { return hc_comm_rank(comm) == 0; }

static hc_status visit(void *source, int index, hc_visitor *visitor, void *user, hc_error *err)
{
    const hc_piece piece = hc_grid_piece(source, index);
    void *values = numbered_values(&piece, index + 1);
    const hc_status status = visitor(&piece, values, user, err);
    free(values);
    return status;
}

static void make_sample(sample *s, hc_cell_shape kind, int64_t side)
{
    *s = (sample){.snapshot = {&s->lattice.grid, &s->checkpoint, visit, &s->lattice.grid}};
    lattice_create(&s->lattice, kind, side, leads());
    s->lattice.grid.arrays = arrays;
    s->lattice.grid.array_count = sizeof arrays / sizeof *arrays;
}

static int64_t size_of(const char *name) { return (int64_t)file_length(shared_path(name).text); }

// Reads a dataset of the snapshot, if it has just this shape. Returns NULL if not.
static const double *stored(const char *dataset, int64_t rows, int columns)
{
    static double values[1 << 21];
    const hc_piece piece = {1, {rows, 1, 1}, 8, &(hc_box){.hi = {rows, 1, 1}}, 1, columns};
    hc_error err;
    return hc_array_read(shared_path("mesh").text, dataset, "", &piece, values, &err) ? NULL
                                                                                      : values;
}

static void assert_integers(const char *dataset, const int64_t *expected, int64_t count)
{
    const double *found = stored(dataset, count, 0);
    assert_non_null(found);
    for (int64_t n = 0; found && n < count; n++) assert_int_equal((int64_t)found[n], expected[n]);
}

static void assert_holds_faces(const hc_shapes *shapes)
{
    const int64_t faces = shapes->face_count, corners = shapes->first_face_corner[faces];
    assert_integers("VTKHDF/NumberOfFaces", &faces, 1);
    assert_integers("VTKHDF/NumberOfPolyhedronToFaceIds", &faces, 1);
    assert_integers("VTKHDF/NumberOfFaceConnectivityIds", &corners, 1);
    assert_integers("VTKHDF/PolyhedronOffsets", shapes->first_face, shapes->cell_count + 1);
    assert_integers("VTKHDF/PolyhedronToFaces", shapes->faces, faces);
    assert_integers("VTKHDF/FaceOffsets", shapes->first_face_corner, faces + 1);
    assert_integers("VTKHDF/FaceConnectivity", shapes->face_corners, corners);
}

static void assert_holds_mesh(const hc_mesh_layout *mesh)
{
    const hc_shapes *shapes = mesh->shapes;
    const int64_t cells = mesh->cell_count, points = shapes->point_count;
    assert_integers("VTKHDF/NumberOfCells", &cells, 1);
    assert_integers("VTKHDF/NumberOfPoints", &points, 1);
    assert_integers("VTKHDF/NumberOfConnectivityIds", &shapes->first_corner[cells], 1);
    assert_integers("VTKHDF/Offsets", shapes->first_corner, cells + 1);
    assert_integers("VTKHDF/Connectivity", shapes->corners, shapes->first_corner[cells]);
    if (shapes->face_count)
        assert_holds_faces(shapes);
    else
        assert_null(stored("VTKHDF/NumberOfFaces", 1, 0));
    assert_integers("mesh/first_side", mesh->first_side, cells + 1);
    assert_integers("mesh/across", mesh->across, mesh->side_count);
    assert_true(stored("VTKHDF/Types", cells, 0)[cells - 1] == shapes->kinds[cells - 1]);
    assert_memory_equal(stored("VTKHDF/Points", points, HC_AXES), shapes->points,
                        (size_t)points * sizeof *shapes->points);
    assert_memory_equal(stored("mesh/volumes", cells, 0), mesh->volumes,
                        (size_t)cells * sizeof(double));
    const double *sites = stored("mesh/sites", cells, mesh->dim);
    for (int64_t cell = 0; cell < cells; cell++)
        assert_memory_equal(sites + cell * mesh->dim, mesh->sites[cell],
                            (size_t)mesh->dim * sizeof *sites);
}

static void the_mesh_and_its_arrays_come_back(void **state)
{
    (void)state;
    for (int dim = 2; dim <= HC_AXES; dim++) {
        sample s;
        hc_error err;
        make_sample(&s, dim == 2 ? HC_POLYGON : HC_POLYHEDRON, dim == 2 ? 260 : 2);
        hc_grid_arrays *grid = &s.lattice.grid;
        grid->piece.element_bytes = dim == 2 ? 4 : 8;
        assert_ok(hc_snapshot_write(comm, shared_path("mesh").text, &s.snapshot, &err), err);
        for (int a = 0; a < grid->array_count; a++) {
            const hc_piece piece = hc_grid_piece(grid, a);
            assert_reads_numbered(shared_path("mesh").text, arrays[a].name, &piece, a + 1);
        }
        assert_non_null(stored("VTKHDF/CellData/v", grid->mesh->cell_count, 3));
        assert_non_null(stored("stress", grid->mesh->side_count, 2));
        assert_null(stored("VTKHDF/CellData/flux", grid->mesh->side_count, 0));
        if (leads()) {
            assert_holds_mesh(grid->mesh);
            assert_true(size_of("mesh") <= hc_snapshot_bytes(&s.snapshot));
        }
        assert_int_equal(count_files("mesh"), 1);
        lattice_free(&s.lattice);
    }
}

static void an_array_of_another_length_is_refused_in_the_terms_of_a_mesh(void **state)
{
    (void)state;
    sample s;
    hc_error err;
    make_sample(&s, HC_QUADRILATERAL, 3);
    const hc_path path = shared_path("small");
    assert_ok(hc_snapshot_write(comm, path.text, &s.snapshot, &err), err);
    const hc_piece flux = hc_grid_piece(&s.lattice.grid, 2);
    assert_int_equal(hc_array_read(path.text, "u", "", &flux, NULL, &err), HC_INVALID);
    assert_contains(err.message, "shape (9,), but the mesh needs (36,), that is (sides,)");
    lattice_free(&s.lattice);
}

static void files_that_do_not_fit_leave_nothing(void **state)
{
    (void)state;
    sample s;
    hc_error err;
    make_sample(&s, HC_POLYHEDRON, 10);
    const hc_path path = shared_path("doomed");
    limit_file_size(100000);
    assert_int_equal(hc_snapshot_write(comm, path.text, &s.snapshot, &err), HC_FAILED);
    if (leads())
        assert_int_equal(hc_xdmf_cells_write(path.text, &s.lattice.shapes, &err), HC_FAILED);
    limit_file_size(-1);
    assert_contains(err.message, "ulimit -f");
    assert_int_equal(count_files("doomed"), 0);
    lattice_free(&s.lattice);
}

static void xdmf_lists_the_faces_of_polyhedra_and_no_array_at_faces(void **state)
{
    (void)state;
    if (!leads()) return;
    sample s;
    hc_error err;
    hc_xdmf xdmf = {0};
    make_sample(&s, HC_POLYHEDRON, 2);
    assert_ok(hc_xdmf_add(&xdmf, scratch_folder(), "first", 0, &s.lattice.grid, &err), err);
    assert_ok(hc_journal_close(&xdmf.journal, &err), err);

    const int64_t entries = 8 * (2 + 6 * (1 + 4));
    assert_int_equal(hc_xdmf_cells_entries(&s.lattice.shapes), entries);
    assert_int_equal(hc_xdmf_cells_bytes(&s.lattice.shapes), 4 * entries);
    assert_int_equal(size_of(HC_XDMF_CELLS_NAME), 4 * entries);
    const int32_t start[] = {16, 6, 4, 0, 3, 2, 1, 4, 4, 5, 6, 7};
    char *cells = read_file(shared_path(HC_XDMF_CELLS_NAME).text);
    assert_memory_equal(cells, start, sizeof start);
    free(cells);

    char *text = read_file(shared_path(HC_XDMF_NAME).text);
    assert_contains(text, "\"8 3\" NumberType=\"Float\" Precision=\"8\" Format=\"HDF\">first:/v<");
    assert_null(strstr(text, "flux"));
    free(text);
    lattice_free(&s.lattice);
}

static void the_size_of_any_list_of_cells_is_known(void **state)
{
    (void)state;
    if (!leads()) return;
    static const hc_cell_shape kinds[] = {HC_POLYGON, HC_HEXAHEDRON, HC_POLYHEDRON};
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++) {
        lattice l;
        hc_error err;
        lattice_create(&l, kinds[k], 32, true);
        assert_ok(hc_xdmf_cells_write(shared_path("list").text, &l.shapes, &err), err);
        assert_int_equal(size_of("list"), hc_xdmf_cells_bytes(&l.shapes));
        lattice_free(&l);
    }
}

static void indices_are_wide_only_if_they_must_be(void **state)
{
    (void)state;
    int64_t corners[] = {0, 8}, face_corners[] = {0, INT32_MAX};
    const hc_shapes shapes = {.cell_count = 1,
                              .first_corner = corners,
                              .face_count = 1,
                              .first_face_corner = face_corners};
    assert_int_equal(hc_index_kind(&shapes), HC_TABLE_NARROW_INTEGERS);
    face_corners[1]++;
    assert_int_equal(hc_index_kind(&shapes), HC_TABLE_INTEGERS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_mesh_and_its_arrays_come_back),
        cmocka_unit_test(an_array_of_another_length_is_refused_in_the_terms_of_a_mesh),
        cmocka_unit_test(files_that_do_not_fit_leave_nothing),
        cmocka_unit_test(xdmf_lists_the_faces_of_polyhedra_and_no_array_at_faces),
        cmocka_unit_test(the_size_of_any_list_of_cells_is_known),
        cmocka_unit_test(indices_are_wide_only_if_they_must_be),
    };
    return cmocka_run_group_tests(tests, open_scratch, close_scratch);
}
