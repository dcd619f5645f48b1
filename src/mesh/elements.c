#include "mesh/elements.h"

#include <inttypes.h>
#include <string.h>

#include "mesh/elements_private.h"

static int dimension_of_cells(const hc_elements *elements)
{
    int dim = 0;
    for (int64_t e = 0; e < elements->count; e++)
        dim = (int)hc_greater(dim, hc_kind_of(&elements->items[e])->dim);
    if (dim >= 2 && dim >= elements->model_dim) return dim;

    static const char rule[] = "with physical groups defined, Gmsh saves only the elements in them";
    if (dim == 2)
        hc_elements_refuse(elements,
                           "there are no cells, only the surfaces of a 3D body; add a Physical "
                           "Volume and mesh with 'gmsh -3': %s",
                           rule);
    hc_elements_refuse(elements,
                       "there are no 2D or 3D cells; add a Physical Surface and mesh with 'gmsh "
                       "-2', or a Physical Volume and 'gmsh -3': %s",
                       rule);
}

// Gives a place to each element of the mesh's dimension, and returns the first in each place.
static const hc_element **choose_cells(hc_elements *elements, hc_mesh *mesh)
{
    const hc_element **cells = HC_NEW(elements->arena, const hc_element *, elements->count);
    const hc_part_table seen =
        hc_part_table_make(elements, elements->has_copies ? elements->count : 0);
    for (int64_t e = 0; e < elements->count; e++) {
        hc_element *element = &elements->items[e];
        if (hc_kind_of(element)->dim != mesh->dim) continue;
        if (elements->has_copies) {
            const hc_corners corners = hc_corners_of(elements, element, HC_WHOLE_ELEMENT);
            hc_part_entry *first = hc_part_table_find(&seen, &corners);
            if (first->element) {
                element->place = first->element->place;
                continue;
            }
            first->element = element;
            first->part = HC_WHOLE_ELEMENT;
        }
        if (mesh->cell_count == HC_MAX_MESH_CELLS)
            hc_elements_refuse(elements, "a mesh can have at most %" PRId64 " cells",
                               HC_MAX_MESH_CELLS);
        element->place = mesh->cell_count;
        cells[mesh->cell_count++] = element;
    }
    hc_arena_end_trial(elements->arena);
    return cells;
}

static void measure_cells(hc_elements *elements, const hc_element **cells, hc_mesh *mesh)
{
    mesh->sites = hc_elements_allocate(elements, mesh->cell_count, sizeof *mesh->sites);
    mesh->volumes = hc_elements_allocate(elements, mesh->cell_count, sizeof *mesh->volumes);
    for (int64_t c = 0; c < mesh->cell_count; c++)
        mesh->volumes[c] = hc_measure_cell(elements, cells[c], mesh->sites[c]);
}

// Leaves out nodes that no cell uses, such as the centre of an arc.
static void keep_used_points(const hc_elements *elements, hc_shapes *shapes)
{
    const int64_t corner_count = shapes->first_corner[shapes->cell_count];
    bool *is_used = HC_NEW(elements->arena, bool, elements->node_count);
    int64_t *point_of = HC_NEW(elements->arena, int64_t, elements->node_count);
    for (int64_t k = 0; k < corner_count; k++) is_used[shapes->corners[k]] = true;
    for (int64_t n = 0; n < elements->node_count; n++)
        if (is_used[n]) point_of[n] = shapes->point_count++;

    shapes->points = hc_elements_allocate(elements, shapes->point_count, sizeof *shapes->points);
    for (int64_t n = 0; n < elements->node_count; n++)
        if (is_used[n])
            memcpy(shapes->points[point_of[n]], elements->nodes[n].position,
                   sizeof *shapes->points);
    for (int64_t k = 0; k < corner_count; k++) shapes->corners[k] = point_of[shapes->corners[k]];
}

static void make_shapes(const hc_elements *elements, const hc_element **cells, const hc_mesh *mesh,
                        hc_shapes *shapes)
{
    const int64_t count = shapes->cell_count = mesh->cell_count;
    shapes->dim = mesh->dim;
    shapes->kinds = hc_elements_allocate(elements, count, sizeof *shapes->kinds);
    int64_t *first = shapes->first_corner =
        hc_elements_allocate(elements, count + 1, sizeof *first);
    for (int64_t c = 0; c < count; c++) {
        shapes->kinds[c] = hc_kind_of(cells[c])->shape;
        first[c + 1] = first[c] + hc_kind_of(cells[c])->corner_count;
    }
    shapes->corners = hc_elements_allocate(elements, first[count], sizeof *shapes->corners);
    for (int64_t c = 0; c < count; c++)
        memcpy(shapes->corners + first[c], elements->corners + cells[c]->first_corner,
               (size_t)(first[c + 1] - first[c]) * sizeof *shapes->corners);
    keep_used_points(elements, shapes);
}

void hc_elements_convert(hc_elements *elements, hc_mesh *mesh, hc_shapes *shapes)
{
    mesh->dim = dimension_of_cells(elements);
    hc_elements_find_nodes(elements);
    const hc_element **cells = choose_cells(elements, mesh);
    if (mesh->dim == 2) hc_elements_flatten(elements, cells, mesh->cell_count);
    measure_cells(elements, cells, mesh);
    hc_elements_make_faces(elements, cells, mesh);
    hc_elements_label(elements, mesh);
    make_shapes(elements, cells, mesh, shapes);
}
