// Files that must be read: Gmsh's own, and small ones whose geometry is known.
#include <math.h>

#include "doubles.h"
#include "gmsh_samples.h"

static void assert_point(const double *point, double x, double y, double z)
{
    assert_near(point[0], x, 1e-14);
    assert_near(point[1], y, 1e-14);
    assert_near(point[2], z, 1e-14);
}

typedef struct {
    const char *name;
    bool of_cells;
    int count;
    double measure;
} known_group;

static void assert_groups(const hc_mesh *mesh, const known_group *known, int count)
{
    assert_int_equal(mesh->group_count, count);
    for (int g = 0; g < count; g++) {
        const hc_mesh_group *group = &mesh->groups[g];
        assert_string_equal(group->name, known[g].name);
        assert_int_equal(group->of_cells, known[g].of_cells);
        assert_false(group->has_label[0]);
        int members = 0;
        double measure = 0;
        for (int64_t k = 0; k < (group->of_cells ? mesh->cell_count : mesh->face_count); k++) {
            if (!group->has_label[group->of_cells ? mesh->cell_labels[k] : mesh->faces[k].label])
                continue;
            members++;
            measure += group->of_cells ? mesh->volumes[k] : mesh->faces[k].area;
        }
        assert_int_equal(members, known[g].count);
        assert_near(measure, known[g].measure, 1e-12);
    }
}

static int count_walls(const hc_mesh *mesh)
{
    int walls = 0;
    for (int64_t f = 0; f < mesh->face_count; f++) walls += mesh->faces[f].cells[1] == HC_WALL;
    return walls;
}

static int count_shapes(const hc_shapes *shapes, hc_cell_shape shape)
{
    int count = 0;
    for (int64_t c = 0; c < shapes->cell_count; c++) count += shapes->kinds[c] == shape;
    return count;
}

static void assert_centre_of_mass(const hc_mesh *mesh, double x, double y, double z)
{
    double moment[HC_AXES] = {0}, volume = 0;
    for (int64_t c = 0; c < mesh->cell_count; c++) {
        volume += mesh->volumes[c];
        for (int axis = 0; axis < HC_AXES; axis++)
            moment[axis] += mesh->volumes[c] * mesh->sites[c][axis];
    }
    for (int axis = 0; axis < HC_AXES; axis++) moment[axis] /= volume;
    assert_point(moment, x, y, z);
}

// By the shoelace formula in 2D, and in 3D by three edges that VTK has right-handed at corner 0.
static void assert_shapes_positive(const hc_shapes *shapes)
{
    for (int64_t c = 0; c < shapes->cell_count; c++) {
        const int count = (int)(shapes->first_corner[c + 1] - shapes->first_corner[c]);
        const int64_t *corners = shapes->corners + shapes->first_corner[c];
        double p[8][HC_AXES] = {0}, size = 0;
        for (int k = 0; k < count; k++)
            for (int axis = 0; axis < HC_AXES; axis++)
                p[k][axis] = shapes->points[corners[k]][axis] - shapes->points[corners[0]][axis];
        if (shapes->dim == 2) {
            for (int k = 2; k < count; k++) size += p[k - 1][0] * p[k][1] - p[k - 1][1] * p[k][0];
        } else {
            const int base = count == 4 || count == 6 ? 3 : 4;
            for (int i = 0, j = 1, k = 2; i < 3; i++, j = k, k = (k + 1) % 3)
                size += p[base][i] * (p[1][j] * p[base - 1][k] - p[1][k] * p[base - 1][j]);
        }
        assert_true(size > 0);
    }
}

static void reads_the_plate_in_three_formats(void **state)
{
    (void)state;
    static const known_group groups[] = {
        {"left", false, 13, 1},
        {"right", false, 13, 1},
        {"bottom", false, 25, 2},
        {"top", false, 25, 2},
        {"hole", false, 16, 1.24857806090322},
        {"plate", true, 742, 1.87754130164317},
    };
    static const char *const files[] = {"plate_hole.msh", "plate_hole_binary.msh",
                                        "plate_hole_v22.msh"};
    msh_result first = msh_accept(msh_load(files[0]));
    for (int f = 0; f < 3; f++) {
        msh_result plate = msh_accept(msh_load(files[f]));
        assert_int_equal(plate.mesh.dim, 2);
        assert_int_equal(plate.mesh.cell_count, 742);
        assert_int_equal(plate.mesh.face_count, 1067 + 92);
        assert_int_equal(count_walls(&plate.mesh), 92);
        assert_int_equal(plate.shapes.point_count, 417);
        assert_groups(&plate.mesh, groups, 6);
        assert_shapes_positive(&plate.shapes);
        for (int c = 0; c < 742; c++)
            assert_point(plate.mesh.sites[c], first.mesh.sites[c][0], first.mesh.sites[c][1], 0);
        msh_free(&plate);
    }
    msh_free(&first);
}

static void reads_the_box(void **state)
{
    (void)state;
    static const known_group groups[] = {
        {"xmin", false, 66, 1}, {"xmax", false, 66, 1}, {"ymin", false, 66, 1},
        {"ymax", false, 66, 1}, {"zmin", false, 66, 1}, {"zmax", false, 66, 1},
        {"box", true, 733, 1},
    };
    msh_result box = msh_accept(msh_load("box.msh"));
    assert_int_equal(box.mesh.dim, 3);
    assert_int_equal(count_shapes(&box.shapes, HC_TETRAHEDRON), 733);
    assert_int_equal(box.mesh.face_count, 1268 + 396);
    assert_int_equal(count_walls(&box.mesh), 396);
    assert_groups(&box.mesh, groups, 7);
    assert_centre_of_mass(&box.mesh, 0.5, 0.5, 0.5);
    msh_free(&box);
}

static void reads_quadrilaterals_beside_clockwise_triangles(void **state)
{
    (void)state;
    static const known_group groups[] = {
        {"côté gauche", false, 4, 1}, {"outside", false, 24, 6}, {"group7", false, 4, 1},
        {"quads", true, 21, 1},       {"all", true, 65, 2},
    };
    for (int old = 0; old < 2; old++) {
        msh_result r = msh_accept(msh_load(old ? "quads_v22_binary.msh" : "quads.msh"));
        assert_int_equal(count_shapes(&r.shapes, HC_QUADRILATERAL), 21);
        assert_int_equal(count_shapes(&r.shapes, HC_TRIANGLE), 44);
        assert_int_equal(count_walls(&r.mesh), 24);
        assert_groups(&r.mesh, groups, 5);
        assert_centre_of_mass(&r.mesh, 1, 0.5, 0);
        assert_shapes_positive(&r.shapes);
        msh_free(&r);
    }
}

static void reads_all_solids_together(void **state)
{
    (void)state;
    static const known_group groups[] = {
        {"floor", false, 18, 2}, {"middle", false, 18, 2}, {"outside", false, 154, 16},
        {"layers", true, 36, 2}, {"all", true, 246, 4},
    };
    for (int old = 0; old < 2; old++) {
        msh_result r = msh_accept(msh_load(old ? "mixed_v22_binary.msh" : "mixed.msh"));
        assert_int_equal(count_shapes(&r.shapes, HC_HEXAHEDRON), 8);
        assert_int_equal(count_shapes(&r.shapes, HC_PRISM), 28);
        assert_int_equal(count_shapes(&r.shapes, HC_PYRAMID), 4);
        assert_int_equal(count_shapes(&r.shapes, HC_TETRAHEDRON), 206);
        assert_int_equal(count_walls(&r.mesh), 154);
        assert_groups(&r.mesh, groups, 5);
        assert_centre_of_mass(&r.mesh, 1, 0.5, 1);
        assert_shapes_positive(&r.shapes);
        msh_free(&r);
    }
}

static void finds_true_centroids(void **state)
{
    (void)state;
    static const struct {
        const char *nodes, *element;
        double volume, centroid[HC_AXES];
    } cells[] = {
        {"0 0 5; 2 0 5; 1 1 5; 0 1 5;", "3 0 1 2 3 4;", 1.5, {7. / 9, 4. / 9}},
        {"0 0 0; 0 1 0; 1 1 0; 2 0 0;", "3 0 1 2 3 4;", 1.5, {7. / 9, 4. / 9}},
        {"0 0 0; 2 1 0; 4 0 0; 2 4 0;", "3 0 1 2 3 4;", 6, {2, 5. / 3}}, // not convex
        {"0 0 0; 1 0 0; 2 0 0; 0 3 0;", "3 0 1 2 3 4;", 3, {2. / 3, 1}}, // a straight angle
        {"0 0 0; 1 0 0; 0 1e-12 0;", "2 0 1 2 3;", 5e-13, {1. / 3, 1e-12 / 3}},
        {"0 0 0; 1 0 0; 1 1 0; 0 1 0; 0 0 3;", "7 0 1 2 3 4 5;", 1, {0.375, 0.375, 0.75}},
        {"0 0 0; 2 0 0; 0 2 0; 0 0 1; 1 0 1; 0 1 1;",
         "6 0 1 2 3 4 5 6;",
         7. / 6,
         {15. / 28, 15. / 28, 11. / 28}},
        {"0 0 0; 2 0 0; 2 2 0; 0 2 0; 0 0 1; 1 0 1; 1 1 1; 0 1 1;",
         "5 0 1 2 3 4 5 6 7 8;",
         7. / 3,
         {45. / 56, 45. / 56, 11. / 28}},
    };
    for (size_t k = 0; k < sizeof cells / sizeof *cells; k++) {
        msh_result r = msh_accept(msh_compose("", cells[k].nodes, cells[k].element));
        const double *centroid = cells[k].centroid;
        assert_near(r.mesh.volumes[0], cells[k].volume, 1e-15 * cells[k].volume);
        assert_point(r.mesh.sites[0], centroid[0], centroid[1], centroid[2]);
        assert_shapes_positive(&r.shapes);
        assert_null(r.mesh.cell_labels);
        assert_int_equal(r.mesh.label_count, 1);
        msh_free(&r);
    }
}

static void finds_the_centroid_of_a_trapezoidal_face(void **state)
{
    (void)state;
    msh_result r = msh_accept(
        msh_compose("", "0 0 0; 2 0 0; 1 1 0; 0 1 0; 0 0 1;", "7 0 1 2 3 4 5; 3 1 1 2 3 4;"));
    const hc_side base = hc_mesh_side(&r.mesh, 0);
    const double *site = r.mesh.sites[0];
    assert_int_equal(base.label, 1);
    assert_near(base.area, 1.5, 1e-15);
    assert_point(base.normal, 0, 0, -1);
    assert_point(base.centroid, 7. / 9 - site[0], 4. / 9 - site[1], -site[2]);
    msh_free(&r);
}

// Two hexahedra that fill a box of 1 x 1 x 2, with a warped face between them.
static msh_result warped_pair(double offset)
{
    static const double heights[] = {0, 0, 0, 0, 1, 1.25, 0.875, 1.375, 2, 2, 2, 2};
    hc_text nodes = {0};
    for (int k = 0; k < 12; k++)
        hc_text_add(&nodes, "%.17g %.17g %.17g;", offset + (k % 4 == 1 || k % 4 == 2),
                    offset + (k % 4 >= 2), offset + heights[k]);
    const hc_text file =
        msh_compose("", nodes.bytes, "5 0 1 2 3 4 5 6 7 8; 5 0 6 7 8 5 10 11 12 9;");
    free(nodes.bytes);
    return msh_accept(file);
}

static void closes_warped_cells_anywhere(void **state)
{
    (void)state;
    msh_result near = warped_pair(0), far = warped_pair(1e12);
    assert_near(near.mesh.volumes[0], 1.125, 1e-15);
    assert_near(near.mesh.volumes[1], 0.875, 1e-15);
    assert_centre_of_mass(&near.mesh, 0.5, 0.5, 1);
    assert_memory_equal(far.mesh.volumes, near.mesh.volumes, 2 * sizeof(double));
    assert_memory_equal(far.mesh.normals, near.mesh.normals, 11 * sizeof *near.mesh.normals);
    msh_free(&near);
    msh_free(&far);
}

static void merges_copies_and_names(void **state)
{
    (void)state;
    static const known_group groups[] = {
        {"wall", false, 2, 2}, {"say \"hi\"", false, 1, M_SQRT2}, {"group5", false, 1, 1},
        {"wall", true, 2, 1},  {"group5", true, 1, 0.5},
    };
    msh_result r = msh_accept(msh_compose(
        "1 1 \"wall\"; 1 2 \"say \"hi\"\"; 1 3 \"wall\"; 1 4 \"unused\"; 1 5 \"\"; 2 1 \"wall\";",
        "0 0 0; 1 0 0; 9 9 9; 1 1 0; 0 1 0;",
        "2 1 1 4 5; 2 1 1 2 4; 1 1 1 2; 1 3 4 2; 1 2 1 4; 1 5 2 1; 1 0 2 5; 15 1 3; 2 5 5 4 1;"));
    assert_int_equal(r.mesh.cell_count, 2);
    assert_point(r.mesh.sites[0], 1. / 3, 2. / 3, 0);
    assert_int_equal(r.shapes.point_count, 4);
    assert_groups(&r.mesh, groups, 5);
    assert_int_equal(r.mesh.label_count, 6);
    msh_free(&r);
}

static void takes_untidy_text(void **state)
{
    (void)state;
    hc_text file = {0};
    hc_text_add(&file, "\xEF\xBB\xBF\r\n$Comments\r\n$Nodes $EndCommentsNot\r\n$EndComments\r\n"
                       "$MeshFormat\r\n4.1\t0\t8\r\n$EndMeshFormat\r\n\r\n"
                       "$PhysicalNames\r\n1\r\n2 3\t\"a b\" \r\n$EndPhysicalNames\r\n"
                       "$Entities\r\n0 0 1 0\r\n8 0 0 0 1 1 0 1 3 0\r\n$EndEntities\r\n"
                       "$Nodes\r\n1 2 7 9223372036854775807\r\n2 8 0 2\r\n9223372036854775807 7\r\n"
                       "0 0 0\r\n\r\n\t+1.e0 0 1e-17\r\n$EndNodes\r\n"
                       "$Nodes\r\n1 1 0 0\r\n2 8 0 1\r\n0\r\n0 1 0\r\n$EndNodes\r\n"
                       "$NodeData\r\n1\r\n\"x\"\r\n$EndNodeData\r\n"
                       "$Elements\r\n1 1 5000000000 5000000000\r\n2 8 2 1\r\n"
                       "5000000000 9223372036854775807 7 0 \r\n\r\n$EndElements");
    msh_result r = msh_accept(file);
    assert_groups(&r.mesh, &(known_group){"a b", true, 1, 0.5}, 1);
    msh_free(&r);
}

static void add_bits(hc_text *file, uint64_t bits, int bytes, bool is_big_endian)
{
    for (int k = 0; k < bytes; k++)
        hc_text_add(file, "%c", (int)(bits >> 8 * (is_big_endian ? bytes - 1 - k : k) & 0xff));
}

// In `layout`, i, s and d before a digit make it an int, a size_t or a double.
static hc_text binary_file(const char *layout, int size_bytes, bool is_big_endian)
{
    hc_text file = {0};
    hc_text_add(&file, "$MeshFormat\n4.1 1 %d\n", size_bytes);
    for (const char *c = layout; *c; c++) {
        if (c[1] < '0' || c[1] > '9') {
            hc_text_add(&file, "%c", *c);
            continue;
        }
        const char type = *c++;
        const union {
            double value;
            uint64_t bits;
        } real = {*c - '0'};
        if (type == 'd')
            add_bits(&file, real.bits, 8, is_big_endian);
        else
            add_bits(&file, *c - '0', type == 's' ? size_bytes : 4, is_big_endian);
    }
    return file;
}

static void reads_binary_from_any_machine(void **state)
{
    (void)state;
    static const char triangle[] = "i1\n$EndMeshFormat\n"
                                   "$Nodes\ns1s3s1s3i2i1i0s3s1s2s3d0d0d0d3d0d0d0d6d0\n$EndNodes\n"
                                   "$Elements\ns1s1s1s1i2i1i2s1s1s1s2s3\n$EndElements\n";
    for (int size_bytes = 4; size_bytes <= 8; size_bytes += 4)
        for (int is_big_endian = 0; is_big_endian < 2; is_big_endian++) {
            msh_result r = msh_accept(binary_file(triangle, size_bytes, is_big_endian));
            assert_point(r.mesh.sites[0], 1, 2, 0);
            msh_free(&r);
        }
}

static void leaves_other_files_alone(void **state)
{
    (void)state;
    assert_false(hc_gmsh_recognise("", 0));
    assert_false(hc_gmsh_recognise("0.5 0.5\n", 8));
    assert_false(hc_gmsh_recognise("# $MeshFormat\n", 14));
    assert_true(hc_gmsh_recognise("$NOD\n", 5));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_plate_in_three_formats),
        cmocka_unit_test(reads_the_box),
        cmocka_unit_test(reads_quadrilaterals_beside_clockwise_triangles),
        cmocka_unit_test(reads_all_solids_together),
        cmocka_unit_test(finds_true_centroids),
        cmocka_unit_test(finds_the_centroid_of_a_trapezoidal_face),
        cmocka_unit_test(closes_warped_cells_anywhere),
        cmocka_unit_test(merges_copies_and_names),
        cmocka_unit_test(takes_untidy_text),
        cmocka_unit_test(reads_binary_from_any_machine),
        cmocka_unit_test(leaves_other_files_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
