// Faces: the first cell to name a set of corners makes one, and the second joins it.
#include <inttypes.h>

#include "mesh/elements_private.h"

typedef struct {
    hc_elements *elements;
    const hc_element **cells;
    hc_mesh *mesh;
    hc_part_table table;
    const hc_element *overlapping[2]; ///< kept until no third cell can turn out to be the cause
} joiner;

static int64_t make_face(joiner *j, const hc_element *cell, const hc_corners *corners)
{
    hc_mesh *mesh = j->mesh;
    const int64_t face = mesh->face_count++;
    hc_face *stored = &mesh->faces[face];
    *stored = (hc_face){.cells = {cell->place, HC_WALL}};
    stored->area = hc_measure_face(j->elements, corners, mesh->sites[cell->place],
                                   mesh->normals[face], stored->centroid);
    return face;
}

// Cells on opposite sides of a face go round the same corners in opposite directions.
static bool are_opposed(const hc_corners *a, const hc_corners *b)
{
    if (a->count == 2) return a->nodes[0] == b->nodes[1];
    int start = 0;
    while (b->nodes[start] != a->nodes[0]) start++;
    for (int k = 1; k < a->count; k++)
        if (a->nodes[k] != b->nodes[(start + a->count - k) % a->count]) return false;
    return true;
}

static void join_face(joiner *j, const hc_element *cell, const hc_corners *corners,
                      const hc_part_entry *first)
{
    hc_face *stored = &j->mesh->faces[first->place];
    if (stored->cells[1] != HC_WALL)
        hc_elements_refuse(j->elements,
                           "elements %" PRId64 ", %" PRId64 " and %" PRId64 " share one %s, which "
                           "can have only two cells; look for parts of the geometry that overlap",
                           first->element->tag, j->cells[stored->cells[1]]->tag, cell->tag,
                           j->mesh->dim == 2 ? "edge" : "face");
    stored->cells[1] = cell->place;
    const hc_corners first_corners = hc_corners_of(j->elements, first->element, first->part);
    if (!j->overlapping[0] && !are_opposed(&first_corners, corners)) {
        j->overlapping[0] = first->element;
        j->overlapping[1] = cell;
    }
}

static void add_faces_of(joiner *j, const hc_element *cell)
{
    for (int f = 0; f < hc_kind_of(cell)->face_count; f++) {
        const hc_corners corners = hc_corners_of(j->elements, cell, f);
        hc_part_entry *entry = hc_part_table_find(&j->table, &corners);
        if (entry->element) {
            join_face(j, cell, &corners, entry);
        } else {
            entry->element = cell;
            entry->part = f;
            entry->place = make_face(j, cell, &corners);
        }
    }
}

// Fluxes divide by the distance from a site to each of its faces, which must be positive.
static void check_sites_inside(const joiner *j)
{
    const hc_mesh *mesh = j->mesh;
    for (int64_t side = 0; side < 2 * mesh->face_count; side++) {
        const hc_face *face = &mesh->faces[side / 2];
        const int64_t cell = face->cells[side % 2];
        if (cell == HC_WALL) continue;
        double depth = 0;
        for (int axis = 0; axis < HC_AXES; axis++) {
            const double link = mesh->sites[cell][axis] - mesh->sites[face->cells[0]][axis];
            depth += (face->centroid[axis] - link) * mesh->normals[side / 2][axis];
        }
        if (side % 2 ? depth >= 0 : depth <= 0)
            hc_elements_refuse(j->elements,
                               "%s %" PRId64 " is so distorted that its centroid lies beyond one "
                               "of its faces; smooth the mesh, or use smaller elements there",
                               hc_kind_of(j->cells[cell])->name, j->cells[cell]->tag);
    }
}

// A quadrilateral that meets two triangles would leave walls inside the body.
static void check_not_split(const joiner *j, const hc_part_entry *entry)
{
    const hc_corners face = hc_corners_of(j->elements, entry->element, entry->part);
    if (face.count != 4) return;
    for (int k = 2; k < 4; k++) {
        const hc_corners half = {3, {face.nodes[0], face.nodes[1], face.nodes[k]}};
        const hc_element *other = hc_part_table_find(&j->table, &half)->element;
        if (other)
            hc_elements_refuse(j->elements,
                               "%s %" PRId64 " meets only half of a face of %s %" PRId64
                               "; cells must share whole faces, so put a pyramid between them",
                               hc_kind_of(other)->name, other->tag,
                               hc_kind_of(entry->element)->name, entry->element->tag);
    }
}

static void check_no_split_faces(const joiner *j)
{
    for (uint64_t at = 0; at < j->table.capacity; at++) {
        const hc_part_entry *entry = &j->table.entries[at];
        if (entry->element && j->mesh->faces[entry->place].cells[1] == HC_WALL)
            check_not_split(j, entry);
    }
}

static void place_grouped_faces(const joiner *j)
{
    const hc_elements *elements = j->elements;
    for (int64_t e = 0; e < elements->count; e++) {
        hc_element *element = &elements->items[e];
        if (hc_kind_of(element)->dim != j->mesh->dim - 1) continue;
        if (!elements->memberships.items[element->membership].count) continue;
        const hc_corners corners = hc_corners_of(elements, element, HC_WHOLE_ELEMENT);
        const hc_part_entry *entry = hc_part_table_find(&j->table, &corners);
        const char *body = j->mesh->dim == 2 ? "Surface" : "Volume";
        if (!entry->element)
            hc_elements_refuse(elements,
                               "%s %" PRId64 " is in a physical group but is not a face of any "
                               "cell; put the cells beside it in a Physical %s, or embed it with "
                               "'In %s'",
                               hc_kind_of(element)->name, element->tag, body, body);
        element->place = entry->place;
    }
}

static void *shrunk(void *items, int64_t count, size_t size)
{
    void *smaller = realloc(items, (size_t)hc_greater(count, 1) * size);
    return smaller ? smaller : items;
}

void hc_elements_make_faces(hc_elements *elements, const hc_element **cells, hc_mesh *mesh)
{
    int64_t side_count = 0;
    for (int64_t c = 0; c < mesh->cell_count; c++) side_count += hc_kind_of(cells[c])->face_count;
    // Room for a face on every side, of which about half is never touched.
    mesh->faces = hc_elements_allocate(elements, side_count, sizeof *mesh->faces);
    mesh->normals = hc_elements_allocate(elements, side_count, sizeof *mesh->normals);

    joiner j = {elements, cells, mesh, hc_part_table_make(elements, side_count)};
    for (int64_t first = 0; first < mesh->cell_count; first += HC_PREFETCHED_CELLS) {
        const int count = (int)hc_lesser(mesh->cell_count - first, HC_PREFETCHED_CELLS);
        hc_part_table_prefetch_faces(&j.table, cells + first, count, mesh->faces);
        for (int k = 0; k < count; k++) add_faces_of(&j, cells[first + k]);
    }
    if (j.overlapping[0])
        hc_elements_refuse(elements,
                           "the mesh is folded: elements %" PRId64 " and %" PRId64 " overlap, "
                           "on the same side of the %s that they share",
                           j.overlapping[0]->tag, j.overlapping[1]->tag,
                           mesh->dim == 2 ? "edge" : "face");
    check_sites_inside(&j);
    const bool has_quadrilateral_faces = side_count > 4 * mesh->cell_count;
    if (has_quadrilateral_faces) check_no_split_faces(&j);
    place_grouped_faces(&j);
    hc_arena_end_trial(elements->arena);

    mesh->faces = shrunk(mesh->faces, mesh->face_count, sizeof *mesh->faces);
    mesh->normals = shrunk(mesh->normals, mesh->face_count, sizeof *mesh->normals);
}
