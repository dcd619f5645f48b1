#include "io/saved_mesh.h"

#include <math.h>
#include <string.h>

#include "io/mesh_tables.h"
#include "mesh/elements.h"

// Indices pass through doubles, which count exactly this far.
static const int64_t most_items = INT64_C(1) << 53;

// Each lies from 0 to below `limit`.
static hc_status read_indices(const hc_saved *saved, const char *name, int64_t count, int64_t limit,
                              int64_t **indices, hc_error *err)
{
    double *numbers;
    const hc_status status = hc_saved_table(saved, name, count, 0, &numbers, err);
    *indices = (void *)numbers; // each index takes the place of its number
    HC_TRY(status);
    for (int64_t n = 0; n < count; n++) {
        if (!(numbers[n] >= 0 && numbers[n] < (double)limit))
            return hc_fail_damaged(err, saved, "%s holds %g, which is out of range", name,
                                   numbers[n]);
        memcpy(&numbers[n], &(int64_t){(int64_t)numbers[n]}, sizeof(int64_t));
    }
    return HC_OK;
}

// Where each of `count` lists starts, then where the last ends. None is empty.
static hc_status read_offsets(const hc_saved *saved, const char *name, int64_t count,
                              int64_t **offsets, hc_error *err)
{
    HC_TRY(read_indices(saved, name, count + 1, most_items, offsets, err));
    for (int64_t n = 0; n <= count; n++)
        if (n ? (*offsets)[n] <= (*offsets)[n - 1] : **offsets != 0)
            return hc_fail_damaged(err, saved, "%s does not rise from 0", name);
    return HC_OK;
}

static hc_status read_count(const hc_saved *saved, const char *name, int64_t *count, hc_error *err)
{
    int64_t *one;
    const hc_status status = read_indices(saved, name, 1, most_items, &one, err);
    if (!status) *count = *one;
    free(one);
    return status;
}

static hc_status read_points(const hc_saved *saved, hc_shapes *shapes, hc_error *err)
{
    HC_TRY(read_count(saved, HC_VTK_GROUP "/NumberOfPoints", &shapes->point_count, err));
    double *numbers;
    const hc_status status =
        hc_saved_table(saved, HC_VTK_GROUP "/Points", shapes->point_count, HC_AXES, &numbers, err);
    shapes->points = (void *)numbers;
    HC_TRY(status);
    for (int64_t n = 0; n < HC_AXES * shapes->point_count; n++)
        if (!(fabs(numbers[n]) <= HC_MAX_COORDINATE))
            return hc_fail_damaged(err, saved, "a corner of its mesh lies at %g", numbers[n]);
    return HC_OK;
}

static bool is_possible(const hc_shapes *shapes, int64_t kind, int64_t corners)
{
    if (kind == HC_POLYGON) return shapes->dim == 2;
    if (kind == HC_POLYHEDRON) return shapes->dim == 3 && shapes->face_count;
    for (int type = HC_ELEMENT_TRIANGLE; type <= HC_ELEMENT_PYRAMID; type++) {
        const hc_element_kind *element = &hc_element_kinds[type];
        if (element->shape == kind)
            return element->dim == shapes->dim && element->corner_count == corners;
    }
    return false;
}

static hc_status read_kinds(const hc_saved *saved, hc_shapes *shapes, hc_error *err)
{
    if (!(shapes->kinds = malloc((size_t)shapes->cell_count))) return hc_fail_memory(err);
    int64_t *kinds;
    hc_status status =
        read_indices(saved, HC_VTK_GROUP "/Types", shapes->cell_count, UINT8_MAX, &kinds, err);
    for (int64_t cell = 0; !status && cell < shapes->cell_count; cell++) {
        const int64_t *first = &shapes->first_corner[cell];
        shapes->kinds[cell] = (uint8_t)kinds[cell];
        if (!is_possible(shapes, kinds[cell], first[1] - first[0]))
            status = hc_fail_damaged(err, saved, "cell %d cannot be of type %d", (int)cell,
                                     (int)kinds[cell]);
    }
    free(kinds);
    return status;
}

static hc_status read_faces(const hc_saved *saved, hc_shapes *shapes, hc_error *err)
{
    HC_TRY(read_offsets(saved, HC_VTK_GROUP "/PolyhedronOffsets", shapes->cell_count,
                        &shapes->first_face, err));
    const int64_t faces = shapes->face_count = shapes->first_face[shapes->cell_count];
    HC_TRY(
        read_indices(saved, HC_VTK_GROUP "/PolyhedronToFaces", faces, faces, &shapes->faces, err));
    HC_TRY(
        read_offsets(saved, HC_VTK_GROUP "/FaceOffsets", faces, &shapes->first_face_corner, err));
    return read_indices(saved, HC_VTK_GROUP "/FaceConnectivity", shapes->first_face_corner[faces],
                        shapes->point_count, &shapes->face_corners, err);
}

static bool extends_along(const hc_shapes *shapes, int axis)
{
    const int64_t *corners = shapes->corners;
    if (!(fabs(shapes->origin[axis]) + fabs(shapes->length[axis]) <= HC_MAX_COORDINATE))
        return false;
    for (int64_t c = 1; c < shapes->first_corner[shapes->cell_count]; c++)
        if (shapes->points[corners[c]][axis] != shapes->points[corners[0]][axis]) return true;
    return false;
}

hc_status hc_saved_shapes(const hc_saved *saved, hc_shapes *shapes, hc_error *err)
{
    const int64_t cells = saved->size[0];
    *shapes = (hc_shapes){.dim = saved->dim, .cell_count = cells};
    memcpy(shapes->origin, saved->origin, sizeof shapes->origin);
    memcpy(shapes->length, saved->spacing, sizeof shapes->length);
    HC_TRY(read_points(saved, shapes, err));
    HC_TRY(read_offsets(saved, HC_VTK_GROUP "/Offsets", cells, &shapes->first_corner, err));
    HC_TRY(read_indices(saved, HC_VTK_GROUP "/Connectivity", shapes->first_corner[cells],
                        shapes->point_count, &shapes->corners, err));
    for (int axis = 0; axis < shapes->dim; axis++)
        if (!extends_along(shapes, axis))
            return hc_fail_damaged(err, saved, "its mesh has no extent along %c", "xyz"[axis]);
    if (saved->has_polyhedra) HC_TRY(read_faces(saved, shapes, err));
    return read_kinds(saved, shapes, err);
}

hc_status hc_saved_first_sides(const hc_saved *saved, const hc_saved_array *array,
                               int64_t **first_side, hc_error *err)
{
    HC_TRY(read_offsets(saved, HC_MESH_GROUP "/first_side", saved->size[0], first_side, err));
    if ((*first_side)[saved->size[0]] == array->size[0]) return HC_OK;
    return hc_fail_damaged(err, saved, "the shape of '%s' does not fit its sides",
                           array->quantity.name);
}
