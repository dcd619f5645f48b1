#include "lattice.h"

#include <float.h>

#include "mesh/elements.h"
#include "seeded.h"

// A bit for each axis along which a corner is on the high side.
static const int high_sides[8] = {0, 1, 3, 2, 4, 5, 7, 6};

static void *zeroed(int64_t count, size_t bytes)
{
    void *items = calloc((size_t)count, bytes);
    if (!items) abort();
    return items;
}

static int64_t index_along(int64_t cell, int64_t side, int axis)
{
    for (int a = 0; a < axis; a++) cell /= side;
    return cell % side;
}

static void add_shapes(hc_shapes *shapes, hc_cell_shape kind, int64_t side)
{
    uint64_t seed = 1;
    const int each = 1 << shapes->dim;
    shapes->point_count = each * shapes->cell_count;
    shapes->points = zeroed(shapes->point_count, sizeof *shapes->points);
    shapes->corners = zeroed(shapes->point_count, sizeof *shapes->corners);
    shapes->first_corner = zeroed(shapes->cell_count + 1, sizeof *shapes->first_corner);
    shapes->kinds = zeroed(shapes->cell_count, 1);
    for (int64_t p = 0; p < shapes->point_count; p++) {
        const int64_t cell = p / each;
        for (int axis = 0; axis < shapes->dim; axis++) {
            const int64_t step = index_along(cell, side, axis) + (high_sides[p % each] >> axis & 1);
            shapes->points[p][axis] =
                (double)step / (double)side + random_between(&seed, -2, 2) * DBL_EPSILON;
        }
        shapes->corners[p] = p;
        shapes->first_corner[cell + 1] = p + 1;
        shapes->kinds[cell] = (uint8_t)kind;
    }
}

// The last cell's faces come first, so that nothing can rely on their order.
static void add_faces(hc_shapes *shapes)
{
    const hc_element_kind *cube = &hc_element_kinds[HC_ELEMENT_HEXAHEDRON];
    shapes->face_count = 6 * shapes->cell_count;
    shapes->first_face = zeroed(shapes->cell_count + 1, sizeof *shapes->first_face);
    shapes->faces = zeroed(shapes->face_count, sizeof *shapes->faces);
    shapes->first_face_corner = zeroed(shapes->face_count + 1, sizeof *shapes->first_face_corner);
    shapes->face_corners = zeroed(4 * shapes->face_count, sizeof *shapes->face_corners);
    for (int64_t f = 0; f < shapes->face_count; f++) {
        const int64_t cell = f / 6, face = shapes->face_count - 1 - f;
        shapes->first_face[cell + 1] = f + 1;
        shapes->faces[f] = face;
        shapes->first_face_corner[face + 1] = 4 * (face + 1);
        for (int c = 0; c < 4; c++)
            shapes->face_corners[4 * face + c] = 8 * cell + cube->faces[f % 6].corners[c];
    }
}

static void add_cells(hc_mesh_layout *mesh, int64_t side)
{
    double(*sites)[HC_AXES] = zeroed(mesh->cell_count, sizeof *sites);
    double *volumes = zeroed(mesh->cell_count, sizeof *volumes);
    int64_t *first_side = zeroed(mesh->cell_count + 1, sizeof *first_side);
    int64_t *across = zeroed(mesh->side_count, sizeof *across), sides = 0;
    for (int64_t cell = 0; cell < mesh->cell_count; cell++) {
        int64_t stride = 1;
        for (int axis = 0; axis < mesh->dim; axis++, stride *= side) {
            const int64_t index = index_along(cell, side, axis);
            sites[cell][axis] = ((double)index + 0.5) / (double)side;
            across[sides++] = index > 0 ? cell - stride : -1;
            across[sides++] = index < side - 1 ? cell + stride : -1;
        }
        volumes[cell] = 1 / (double)mesh->cell_count;
        first_side[cell + 1] = sides;
    }
    mesh->sites = (const double(*)[HC_AXES])sites;
    mesh->volumes = volumes;
    mesh->first_side = first_side;
    mesh->across = across;
}

void lattice_create(lattice *l, hc_cell_shape kind, int64_t side, bool holds)
{
    const int dim = kind < HC_TETRAHEDRON ? 2 : 3;
    const int64_t cells = side * side * (dim == 3 ? side : 1), sides = 2 * dim * cells;
    *l = (lattice){.shapes = {dim, cells},
                   .mesh = {dim, cells, sides},
                   .cells = {.hi = {cells, 1, 1}},
                   .grid = {.piece = {1, {cells, 1, 1}, 8, &l->cells, holds},
                            .mesh = &l->mesh,
                            .sides = {.hi = {sides, 1, 1}}}};
    if (!holds) return;
    l->mesh.shapes = &l->shapes;
    add_shapes(&l->shapes, kind, side);
    if (kind == HC_POLYHEDRON) add_faces(&l->shapes);
    add_cells(&l->mesh, side);
}

void lattice_free(lattice *l)
{
    hc_shapes_free(&l->shapes);
    free((void *)l->mesh.sites);
    free((void *)l->mesh.volumes);
    free((void *)l->mesh.first_side);
    free((void *)l->mesh.across);
}
