#include "mesh/mesh.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mesh/vector.h"

static void look_at_wall(const hc_mesh *mesh, int64_t face, hc_side *side)
{
    if (mesh->normals)
        memcpy(side->normal, mesh->normals[face], sizeof side->normal);
    else
        side->normal[(side->label - 1) / 2] = side->label % 2 ? -1 : 1;
    side->distance = 2 * hc_dot(side->centroid, side->normal);
    for (int axis = 0; axis < HC_AXES; axis++)
        side->link[axis] = side->distance * side->normal[axis];
}

static void look_at_neighbour(const hc_mesh *mesh, int64_t face, hc_side *side)
{
    const hc_face *stored = &mesh->faces[face];
    const double *from = mesh->sites[stored->cells[0]], *to = mesh->sites[stored->cells[1]];
    for (int axis = 0; axis < HC_AXES; axis++)
        side->link[axis] = to[axis] - from[axis] + stored->image[axis] * mesh->period[axis] +
                           hc_sum_residue(to[axis], -from[axis]);
    side->distance = sqrt(hc_dot(side->link, side->link));
    for (int axis = 0; axis < HC_AXES; axis++)
        side->normal[axis] =
            mesh->normals ? mesh->normals[face][axis] : side->link[axis] / side->distance;
}

static void turn_around(hc_side *side)
{
    for (int axis = 0; axis < HC_AXES; axis++) {
        side->centroid[axis] -= side->link[axis];
        side->link[axis] = -side->link[axis];
        side->normal[axis] = -side->normal[axis];
    }
}

hc_side hc_mesh_side(const hc_mesh *mesh, int64_t side)
{
    const int64_t face = mesh->sides[side] / 2;
    const bool is_second = mesh->sides[side] % 2;
    const hc_face *stored = &mesh->faces[face];
    hc_side seen = {
        .across = stored->cells[!is_second], .label = stored->label, .area = stored->area};
    memcpy(seen.centroid, stored->centroid, sizeof seen.centroid);
    if (seen.across == HC_WALL)
        look_at_wall(mesh, face, &seen);
    else
        look_at_neighbour(mesh, face, &seen);
    if (is_second) turn_around(&seen);
    return seen;
}

hc_status hc_mesh_list_sides(hc_mesh *mesh, hc_error *err)
{
    // Two entries ahead while counting and one while filling, so that each ends in its place.
    int64_t *first = mesh->first_side = calloc((size_t)mesh->cell_count + 2, sizeof *first);
    if (!first) return hc_fail_memory(err);
    for (int64_t side = 0; side < 2 * mesh->face_count; side++) {
        const int64_t cell = mesh->faces[side / 2].cells[side % 2];
        if (cell != HC_WALL) first[cell + 2]++;
    }
    for (int64_t cell = 0; cell < mesh->cell_count; cell++) first[cell + 2] += first[cell + 1];
    mesh->sides = malloc(((size_t)first[mesh->cell_count + 1] + 1) * sizeof *mesh->sides);
    if (!mesh->sides) return hc_fail_memory(err);
    for (int64_t side = 0; side < 2 * mesh->face_count; side++) {
        const int64_t cell = mesh->faces[side / 2].cells[side % 2];
        if (cell != HC_WALL) mesh->sides[first[cell + 1]++] = side;
    }
    return HC_OK;
}

void hc_mesh_free(hc_mesh *mesh)
{
    for (int g = 0; g < mesh->group_count; g++) {
        free(mesh->groups[g].name);
        free(mesh->groups[g].has_label);
    }
    free(mesh->groups);
    free(mesh->sites);
    free(mesh->volumes);
    free(mesh->cell_labels);
    free(mesh->faces);
    free(mesh->normals);
    free(mesh->first_side);
    free(mesh->sides);
    *mesh = (hc_mesh){0};
}
