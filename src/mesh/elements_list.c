// The kinds of element, and the list of them that a reader fills.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/reserve.h"
#include "mesh/elements_private.h"

// Gmsh and VTK 9.7 number the corners of these alike. VTK 9.6 and older mirror the prism.
// clang-format off
const hc_element_kind hc_element_kinds[] = {
    [HC_ELEMENT_POINT] = {"point", .dim = 0, .corner_count = 1},
    [HC_ELEMENT_LINE] = {"line", .dim = 1, .corner_count = 2},
    [HC_ELEMENT_TRIANGLE] = {"triangle", HC_TRIANGLE, .dim = 2, .corner_count = 3, .face_count = 3,
        {{2, {0, 1}}, {2, {1, 2}}, {2, {2, 0}}}},
    [HC_ELEMENT_QUADRILATERAL] = {"quadrilateral", HC_QUADRILATERAL, .dim = 2, .corner_count = 4,
        .face_count = 4,
        {{2, {0, 1}}, {2, {1, 2}}, {2, {2, 3}}, {2, {3, 0}}}},
    [HC_ELEMENT_TETRAHEDRON] = {"tetrahedron", HC_TETRAHEDRON, .dim = 3, .corner_count = 4,
        .face_count = 4,
        {{3, {0, 2, 1}}, {3, {0, 1, 3}}, {3, {1, 2, 3}}, {3, {2, 0, 3}}}},
    [HC_ELEMENT_HEXAHEDRON] = {"hexahedron", HC_HEXAHEDRON, .dim = 3, .corner_count = 8,
        .face_count = 6,
        {{4, {0, 3, 2, 1}}, {4, {4, 5, 6, 7}},
         {4, {0, 1, 5, 4}}, {4, {1, 2, 6, 5}}, {4, {2, 3, 7, 6}}, {4, {3, 0, 4, 7}}}},
    [HC_ELEMENT_PRISM] = {"prism", HC_PRISM, .dim = 3, .corner_count = 6, .face_count = 5,
        {{3, {0, 2, 1}}, {3, {3, 4, 5}}, {4, {0, 1, 4, 3}}, {4, {1, 2, 5, 4}}, {4, {2, 0, 3, 5}}}},
    [HC_ELEMENT_PYRAMID] = {"pyramid", HC_PYRAMID, .dim = 3, .corner_count = 5, .face_count = 5,
        {{4, {0, 3, 2, 1}}, {3, {0, 1, 4}}, {3, {1, 2, 4}}, {3, {2, 3, 4}}, {3, {3, 0, 4}}}},
};
// clang-format on

static void reserve(hc_arena *arena, void *address, int64_t *capacity, int64_t count, size_t size)
{
    if (!hc_reserve(address, capacity, count, size)) hc_raise(arena, HC_FAILED, "out of memory");
}

void hc_elements_add_node(hc_elements *elements, hc_element_node node)
{
    reserve(elements->arena, &elements->nodes, &elements->node_capacity, elements->node_count + 1,
            sizeof node);
    elements->nodes[elements->node_count++] = node;
}

void hc_elements_add(hc_elements *elements, hc_element_type type, int64_t tag, int membership,
                     const int64_t *node_tags)
{
    const int corner_count = hc_element_kinds[type].corner_count;
    reserve(elements->arena, &elements->items, &elements->capacity, elements->count + 1,
            sizeof *elements->items);
    reserve(elements->arena, &elements->corners, &elements->corner_capacity,
            elements->corner_count + corner_count, sizeof *node_tags);
    elements->items[elements->count++] = (hc_element){.tag = tag,
                                                      .first_corner = elements->corner_count,
                                                      .place = HC_NO_PLACE,
                                                      .membership = membership,
                                                      .type = type};
    memcpy(elements->corners + elements->corner_count, node_tags, corner_count * sizeof *node_tags);
    elements->corner_count += corner_count;
}

void *hc_elements_allocate(const hc_elements *elements, int64_t count, size_t size)
{
    void *memory = calloc((size_t)hc_greater(count, 1), size);
    if (!memory) hc_raise(elements->arena, HC_FAILED, "out of memory");
    return memory;
}

void hc_elements_refuse(const hc_elements *elements, const char *format, ...)
{
    char reason[512];
    va_list args;
    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);
    hc_raise(elements->arena, HC_INVALID, "%s: %s", elements->file_name, reason);
}

void hc_elements_free(hc_elements *elements)
{
    free(elements->nodes);
    free(elements->items);
    free(elements->corners);
    *elements = (hc_elements){0};
}
