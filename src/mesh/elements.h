// Nodes and elements as a mesh generator lists them, and their conversion to cells and faces.
//
// Nothing here returns a status: a failure is raised on the arena.
#pragma once

#include "base/arena.h"
#include "mesh/mesh.h"
#include "mesh/shapes.h"

enum { HC_MAX_CORNERS = 8, HC_MAX_FACE_CORNERS = 4, HC_MAX_ELEMENT_FACES = 6 };

/// Lengths between this and its inverse have fourth powers that a double can hold.
#define HC_MAX_COORDINATE 1e60

typedef enum {
    HC_ELEMENT_POINT,
    HC_ELEMENT_LINE,
    HC_ELEMENT_TRIANGLE,
    HC_ELEMENT_QUADRILATERAL,
    HC_ELEMENT_TETRAHEDRON,
    HC_ELEMENT_HEXAHEDRON,
    HC_ELEMENT_PRISM,
    HC_ELEMENT_PYRAMID,
} hc_element_type;

typedef struct {
    const char *name;
    hc_cell_shape shape;
    int dim, corner_count, face_count;
    struct {
        int count, corners[HC_MAX_FACE_CORNERS]; ///< anticlockwise from outside
    } faces[HC_MAX_ELEMENT_FACES];
} hc_element_kind;

/// For each hc_element_type.
extern const hc_element_kind hc_element_kinds[];

typedef struct {
    int64_t tag;
    double position[HC_AXES];
} hc_element_node;

typedef struct {
    int64_t tag;
    int64_t first_corner;
    int64_t place; ///< the cell or face that it turns out to be
    int membership;
    hc_element_type type;
} hc_element;

/// A tag means one group in each dimension.
typedef struct {
    int dim, tag;
    const char *name; ///< or NULL
} hc_element_group;

/// The groups that some elements are in, as positions in `groups`.
typedef HC_LIST(int) hc_membership;

/// Starts zeroed but for its first two members. The three long arrays are on the heap, where they
/// can grow in place, and the rest is in the arena.
typedef struct {
    const char *file_name;
    hc_arena *arena;
    int model_dim;   ///< of the geometry that was meshed, as far as the file tells
    bool has_copies; ///< an element is listed once for each group that it is in
    hc_element_node *nodes;
    hc_element *items;
    int64_t *corners; ///< the tags of nodes, until the conversion makes them positions in `nodes`
    int64_t node_count, count, corner_count;
    int64_t node_capacity, capacity, corner_capacity;
    HC_LIST(hc_element_group) groups;
    HC_LIST(hc_membership) memberships;
} hc_elements;

void hc_elements_add_node(hc_elements *elements, hc_element_node node);

void hc_elements_add(hc_elements *elements, hc_element_type type, int64_t tag, int membership,
                     const int64_t *node_tags);

/// Raises HC_INVALID, with the file's name before the message.
_Noreturn void hc_elements_refuse(const hc_elements *elements, const char *format, ...)
    HC_PRINTF(2, 3);

/// The cells are the elements of the highest dimension. Those of one less put faces in groups.
/// Leaves `elements` fit only to be freed.
void hc_elements_convert(hc_elements *elements, hc_mesh *mesh, hc_shapes *shapes);

void hc_elements_free(hc_elements *elements);
