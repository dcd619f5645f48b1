#include "gmsh_samples.h"

#include <malloc.h>
#include <math.h>
#include <stdio.h>

#include "files.h"
#include "mesh/vector.h"

hc_text msh_load(const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/mesh/%s", HC_TEST_FILES, name);
    const size_t length = file_length(path);
    return (hc_text){read_file(path), .length = length, .capacity = length + 1};
}

typedef enum { NAMES, NODES, ELEMENTS } list_kind;

static void add_list(hc_text *file, list_kind kind, const char *items)
{
    static const char *const sections[] = {"PhysicalNames", "Nodes", "Elements"};
    int count = 0;
    for (const char *c = items; *c; c++) count += *c == ';';
    hc_text_add(file, "$%s\n%d\n", sections[kind], count);
    for (int tag = 1; tag <= count; tag++) {
        if (kind != NAMES) hc_text_add(file, "%d ", tag);
        if (kind == ELEMENTS) {
            char *rest;
            hc_text_add(file, "%ld 1", strtol(items, &rest, 10));
            items = rest;
        }
        const int length = (int)strcspn(items, ";");
        hc_text_add(file, "%.*s\n", length, items);
        items += length + 1;
    }
    hc_text_add(file, "$End%s\n", sections[kind]);
}

hc_text msh_compose(const char *names, const char *nodes, const char *elements)
{
    hc_text file = {0};
    hc_text_add(&file, MSH2_HEADER);
    if (*names) add_list(&file, NAMES, names);
    add_list(&file, NODES, nodes);
    add_list(&file, ELEMENTS, elements);
    return file;
}

hc_status msh_parse(const char *bytes, size_t length, msh_result *result)
{
    char *copy = memalign(sizeof(void *), length + 1); // not malloc(), which one test makes fail
    memcpy(copy, bytes, length);
    copy[length] = 0;
    const hc_status status =
        hc_gmsh_parse("test.msh", copy, length, &result->mesh, &result->shapes, &result->err);
    free(copy);
    return status;
}

msh_result msh_accept(hc_text file)
{
    msh_result result;
    assert_true(hc_gmsh_recognise(file.bytes, file.length));
    assert_ok(msh_parse(file.bytes, file.length, &result), result.err);
    free(file.bytes);
    msh_assert_sound(&result, 1e-14);
    return result;
}

void msh_free(msh_result *result)
{
    hc_mesh_free(&result->mesh);
    hc_shapes_free(&result->shapes);
}

static void assert_cell_sound(const hc_mesh *mesh, int64_t cell, double tolerance)
{
    double gap[HC_AXES] = {0}, surface = 0, cones = 0, reach = 0;
    for (int64_t s = mesh->first_side[cell]; s < mesh->first_side[cell + 1]; s++) {
        const hc_side side = hc_mesh_side(mesh, s);
        assert_true(fabs(hc_dot(side.normal, side.normal) - 1) < 1e-15);
        assert_true(hc_dot(side.centroid, side.normal) > 0);
        assert_in_range(side.label, 0, mesh->label_count - 1);
        for (int axis = 0; axis < HC_AXES; axis++) gap[axis] += side.area * side.normal[axis];
        surface += side.area;
        cones += side.area * hc_dot(side.centroid, side.normal);
        reach = fmax(reach, sqrt(hc_dot(side.centroid, side.centroid)) + side.distance);
    }
    assert_true(sqrt(hc_dot(gap, gap)) <= tolerance * surface);
    assert_true(fabs(cones - mesh->dim * mesh->volumes[cell]) <= tolerance * surface * reach);
}

void msh_assert_sound(const msh_result *result, double tolerance)
{
    const hc_mesh *mesh = &result->mesh;
    const hc_shapes *shapes = &result->shapes;
    assert_non_null(mesh->normals);
    assert_int_equal(shapes->dim, mesh->dim);
    assert_int_equal(shapes->cell_count, mesh->cell_count);
    for (int64_t cell = 0; cell < mesh->cell_count; cell++)
        assert_cell_sound(mesh, cell, tolerance);
    for (int64_t k = 0; k < shapes->first_corner[shapes->cell_count]; k++)
        assert_in_range(shapes->corners[k], 0, shapes->point_count - 1);
}
