// Voronoi meshes: against Voro++, and on the sites that are hard for it.
#include "voronoi_checks.h"

#include "base/text.h"
#include "files.h"

enum { WALLED = 0, PERIODIC = 7 };

static void check(hc_sites sites)
{
    hc_mesh mesh = checked_mesh(sites, 1e-12);
    hc_mesh_free(&mesh);
}

static void check_boxes(hc_sites sites)
{
    hc_mesh mesh = checked_mesh(sites, 1e-12);
    for (int64_t cell = 0; cell < mesh.cell_count; cell++)
        assert_int_equal(mesh.first_side[cell + 1] - mesh.first_side[cell], 2 * mesh.dim);
    hc_mesh_free(&mesh);
}

static double area_between(const hc_mesh *mesh, int64_t cell, int64_t other)
{
    for (int64_t s = mesh->first_side[cell]; s < mesh->first_side[cell + 1]; s++)
        if (hc_mesh_side(mesh, s).across == other) return hc_mesh_side(mesh, s).area;
    return NAN;
}

static void cells_match_those_of_voro_plus_plus(void **state)
{
    (void)state;
    hc_sites sites = unit_box(3, PERIODIC);
    hc_error err;
    char *points = read_file(HC_TEST_FILES "/mesh/voronoi500_points.txt");
    assert_ok(hc_sites_parse(&sites, "points", points, strlen(points), &err), err);
    free(points);
    hc_mesh mesh = checked_mesh(sites, 1e-14);
    assert_int_equal(mesh.face_count, 3874);

    char *cells = read_file(HC_TEST_FILES "/mesh/voronoi500_cells.txt");
    const char *text = cells;
    for (int64_t cell = 0; cell < 500; cell++) {
        assert_int_equal((int64_t)hc_parse_number(text, &text), cell);
        assert_near(mesh.volumes[cell] / hc_parse_number(text, &text), 1, 1e-13);
        const int count = (int)hc_parse_number(text, &text);
        assert_int_equal(mesh.first_side[cell + 1] - mesh.first_side[cell], count);
        int64_t others[32];
        for (int n = 0; n < count; n++) others[n] = (int64_t)hc_parse_number(text, &text);
        for (int n = 0; n < count; n++)
            assert_near(area_between(&mesh, cell, others[n]), hc_parse_number(text, &text), 1e-15);
    }
    free(cells);
    hc_mesh_free(&mesh);
}

static void lattices_give_boxes(void **state)
{
    (void)state;
    static const int sizes[][HC_AXES] = {{1, 1, 1},    {2, 2, 2},   {2, 1, 3},  {64, 64, 1},
                                         {10, 10, 10}, {12, 12, 7}, {999, 1, 1}};
    for (int dim = 2; dim <= 3; dim++)
        for (int periodic = 0; periodic < 1 << dim; periodic++)
            for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
                hc_sites box = unit_box(dim, periodic);
                if (periodic % 3 == 1) {
                    memcpy(box.origin, (double[]){-0.7, 1000.1, 0.3}, sizeof box.origin);
                    memcpy(box.length, (double[]){2 * M_PI, 0.3, 1.7}, sizeof box.length);
                }
                check_boxes(scattered(box, HC_LATTICE, sizes[s][0], sizes[s][1], sizes[s][2], 0));
            }
}

static void nearly_regular_sites_give_closed_cells(void **state)
{
    (void)state;
    for (int decade = -16; decade < 0; decade++)
        for (int periodic = WALLED; periodic <= PERIODIC; periodic += PERIODIC) {
            check(scattered(unit_box(2, periodic), HC_JITTERED, 30, 30, 1, pow(10, decade)));
            check(scattered(unit_box(3, periodic), HC_JITTERED, 10, 10, 10, pow(10, decade)));
        }
}

static void a_few_sites_meet_each_other_many_times(void **state)
{
    (void)state;
    for (int dim = 2; dim <= 3; dim++)
        for (int periodic = 0; periodic < 1 << dim; periodic++)
            for (int count = 1; count <= 20; count++)
                check(scattered(unit_box(dim, periodic), HC_RANDOM, count, 1, 1, 0));
}

static void boxes_may_have_any_size_and_shape(void **state)
{
    (void)state;
    static const double lengths[][HC_AXES] = {
        {1e-30, 2e-30, 1e-30}, {1e30, 1e30, 3e30}, {1, 1e-6, 1}, {1e4, 1, 1}};
    for (int dim = 2; dim <= 3; dim++)
        for (size_t l = 0; l < sizeof lengths / sizeof *lengths; l++)
            for (int periodic = WALLED; periodic <= PERIODIC; periodic += PERIODIC) {
                hc_sites box = unit_box(dim, periodic);
                memcpy(box.length, lengths[l], sizeof box.length);
                check(scattered(box, HC_RANDOM, 300, 1, 1, 0));
            }
}

typedef enum { CLUSTERS, SLAB, PLANE, SLOPE, LINE, CIRCLE, SPHERE, HUB, PATTERNS } pattern;

/// Moves a random site into a pattern.
static void arrange(pattern kind, int dim, int index, int count, double *at)
{
    const double along = (index + 0.5) / count;
    double ray[HC_AXES] = {at[0] - 0.5, at[1] - 0.5, dim == 3 ? at[2] - 0.5 : 0};
    if (kind == CIRCLE || dim == 2)
        memcpy(ray, (double[]){cos(2 * M_PI * along), sin(2 * M_PI * along), 0}, sizeof ray);
    const double radius = kind == HUB && index == 0 ? 0 : 0.3 / sqrt(hc_dot(ray, ray));
    for (int axis = 0; axis < dim; axis++) {
        if (kind == CLUSTERS && index % 8) at[axis] = 0.2 + 0.3 * (index % 3) + 1e-7 * at[axis];
        if (kind == LINE) at[axis] = 0.1 + 0.2 * (axis + 1) * along;
        if (kind >= CIRCLE) at[axis] = 0.5 + radius * ray[axis];
    }
    if (kind == SLAB) at[dim - 1] = 0.5 + 1e-6 * at[dim - 1];
    if (kind == PLANE) at[dim - 1] = 0.4;
    if (kind == SLOPE) at[dim - 1] = 0.2 + 0.3 * at[0];
}

static void uneven_sites_give_closed_cells(void **state)
{
    (void)state;
    enum { COUNT = 600 };
    for (pattern kind = 0; kind < PATTERNS; kind++)
        for (int dim = 2; dim <= 3; dim++)
            for (int periodic = WALLED; periodic <= PERIODIC; periodic += PERIODIC) {
                hc_sites sites = scattered(unit_box(dim, periodic), HC_RANDOM, COUNT, 1, 1, 0);
                for (int s = 0; s < COUNT; s++) arrange(kind, dim, s, COUNT, sites.points[s]);
                check(sites);
            }
}

static void walls_are_named_and_covered(void **state)
{
    (void)state;
    hc_mesh mesh = checked_mesh(scattered(unit_box(3, 2), HC_RANDOM, 200, 1, 1, 0), 1e-12);
    static const char *const names[] = {"x-", "x+", "y-", "y+", "z-", "z+"};
    assert_int_equal(mesh.group_count, 6);
    assert_int_equal(mesh.label_count, 7);
    assert_null(mesh.normals);
    assert_true(mesh.period[0] == 0 && mesh.period[1] == 1);
    for (int g = 0; g < 6; g++) {
        assert_string_equal(mesh.groups[g].name, names[g]);
        double area = 0;
        for (const hc_face *face = mesh.faces; face < mesh.faces + mesh.face_count; face++) {
            if (!mesh.groups[g].has_label[face->label]) continue;
            area += face->area;
            assert_int_equal(face->cells[1], HC_WALL);
            assert_near(mesh.sites[face->cells[0]][g / 2] + face->centroid[g / 2], g % 2, 1e-15);
        }
        assert_near(area, g / 2 != 1, 1e-14);
    }
    hc_mesh_free(&mesh);
}

static void threads_change_no_bit(void **state)
{
    (void)state;
    const hc_sites sites = scattered(unit_box(3, 5), HC_RANDOM, 20000, 1, 1, 0);
    hc_mesh many;
    hc_error err;
    assert_ok(hc_voronoi_mesh(&sites, 3, &many, &err), err);
    hc_mesh one = checked_mesh(sites, 1e-12);
    assert_int_equal(many.face_count, one.face_count);
    assert_memory_equal(many.faces, one.faces, (size_t)one.face_count * sizeof *one.faces);
    assert_memory_equal(many.volumes, one.volumes, (size_t)one.cell_count * sizeof *one.volumes);
    hc_mesh_free(&one);
    hc_mesh_free(&many);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_match_those_of_voro_plus_plus),
        cmocka_unit_test(lattices_give_boxes),
        cmocka_unit_test(nearly_regular_sites_give_closed_cells),
        cmocka_unit_test(a_few_sites_meet_each_other_many_times),
        cmocka_unit_test(boxes_may_have_any_size_and_shape),
        cmocka_unit_test(uneven_sites_give_closed_cells),
        cmocka_unit_test(walls_are_named_and_covered),
        cmocka_unit_test(threads_change_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
