// The stages of hc_elements_convert(), and what they share.
#pragma once

#include "mesh/elements.h"

enum { HC_WHOLE_ELEMENT = HC_MAX_ELEMENT_FACES, HC_NO_PLACE = -1 };

static inline const hc_element_kind *hc_kind_of(const hc_element *element)
{
    return &hc_element_kinds[element->type];
}

/// Zeroed memory on the heap, for the mesh or its shapes to own.
void *hc_elements_allocate(const hc_elements *elements, int64_t count, size_t size)
    __attribute__((returns_nonnull));

/// Positions in `nodes`.
typedef struct {
    int count;
    int64_t nodes[HC_MAX_CORNERS];
} hc_corners;

/// `part` is one of the element's faces, or HC_WHOLE_ELEMENT.
static inline hc_corners hc_corners_of(const hc_elements *elements, const hc_element *element,
                                       int part)
{
    const hc_element_kind *kind = hc_kind_of(element);
    const int64_t *nodes = elements->corners + element->first_corner;
    const bool is_whole = part == HC_WHOLE_ELEMENT;
    hc_corners corners = {.count = is_whole ? kind->corner_count : kind->faces[part].count};
    for (int k = 0; k < corners.count; k++)
        corners.nodes[k] = nodes[is_whole ? k : kind->faces[part].corners[k]];
    return corners;
}

// elements_lookup.c

enum { HC_KEPT_HASH_BITS = 21, HC_PREFETCHED_CELLS = 32 };

/// Turns the tags in `corners` into positions.
void hc_elements_find_nodes(hc_elements *elements);

/// A part of an element, and the cell or face that it is. Vacant while `element` is NULL.
typedef struct {
    const hc_element *element;
    uint64_t place : 40, part : 3, hash : HC_KEPT_HASH_BITS;
} hc_part_entry;

/// Finds parts of elements by their corners, in any order.
typedef struct {
    const hc_elements *elements;
    hc_part_entry *entries;
    uint64_t capacity;
} hc_part_table;

/// Lasts until hc_arena_end_trial().
hc_part_table hc_part_table_make(const hc_elements *elements, int64_t most_parts);

/// The entry with these corners, or else a vacant one that the caller may fill.
hc_part_entry *hc_part_table_find(const hc_part_table *table, const hc_corners *corners);

/// Speeds up finding the faces of these cells, and reaching them in `faces`.
/// `count` is at most HC_PREFETCHED_CELLS.
void hc_part_table_prefetch_faces(const hc_part_table *table, const hc_element **cells, int count,
                                  const hc_face *faces);

// elements_geometry.c

/// Sets z to 0 in a mesh of surfaces, if it is the same in all cells.
void hc_elements_flatten(hc_elements *elements, const hc_element **cells, int64_t cell_count);

/// Gives a cell's volume and centroid, and turns a clockwise one around.
double hc_measure_cell(hc_elements *elements, const hc_element *cell, double *centroid);

/// Gives a face's area, its unit normal, and its centroid as seen from `origin`.
double hc_measure_face(const hc_elements *elements, const hc_corners *face, const double *origin,
                       double *normal, double *centroid);

// elements_faces.c

/// Makes the faces of measured cells, and gives a place to the elements that are faces.
void hc_elements_make_faces(hc_elements *elements, const hc_element **cells, hc_mesh *mesh);

// elements_labels.c

/// Makes the groups and labels, once elements have their places.
void hc_elements_label(const hc_elements *elements, hc_mesh *mesh);
