// The comments give each section's layout in the terms of Gmsh's reference manual.
#include "mesh/gmsh_sections.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"

enum { MOST_MENTIONS = 10000000, MOST_NAME_BYTES = 1024 };

// What both versions share

static void count_mention(hc_gmsh_reader *reader)
{
    if (++reader->mentions > MOST_MENTIONS)
        hc_scan_refuse(&reader->in, "there are more than %d entities and physical tags",
                       MOST_MENTIONS);
}

static int group_of(hc_gmsh_reader *reader, int dim, int tag)
{
    count_mention(reader);
    hc_elements *elements = &reader->elements;
    const int key[] = {dim, abs(tag)}; // a sign gives the orientation within the group
    const int found = hc_map_get(&reader->groups, key, sizeof key);
    if (found) return found - 1;
    const int group = HC_PUSH(elements->arena, elements->groups, (hc_element_group){dim, abs(tag)});
    hc_map_put(elements->arena, &reader->groups, key, sizeof key, group + 1);
    return group;
}

// The tag is an entity's in version 4, and a physical group's in version 2.
static int membership_of(hc_gmsh_reader *reader, int dim, int tag)
{
    hc_elements *elements = &reader->elements;
    const int key[] = {dim, tag};
    const int found = hc_map_get(&reader->memberships, key, sizeof key);
    if (found) return found - 1;
    count_mention(reader);
    const int membership = HC_PUSH(elements->arena, elements->memberships, (hc_membership){0});
    hc_map_put(elements->arena, &reader->memberships, key, sizeof key, membership + 1);
    return membership;
}

static void join_group(hc_gmsh_reader *reader, int membership, int dim, int tag)
{
    if (tag == 0) return;
    const int group = group_of(reader, dim, tag);
    HC_PUSH(reader->elements.arena, reader->elements.memberships.items[membership], group);
}

static int scan_dim(hc_scanner *in)
{
    static const char what[] = "a dimension from 0 to 3";
    const int dim = hc_scan_int(in, what);
    if (dim < 0 || dim > 3) hc_scan_expected(in, what);
    return dim;
}

static void skip_reals(hc_scanner *in, int count, const char *what)
{
    for (int k = 0; k < count; k++) hc_scan_real(in, what);
}

static void scan_position(hc_scanner *in, hc_element_node *node)
{
    for (int axis = 0; axis < HC_AXES; axis++) {
        const double value = node->position[axis] = hc_scan_real(in, "a coordinate");
        if (!(fabs(value) <= HC_MAX_COORDINATE))
            hc_scan_refuse(in, "node %" PRId64 " has the coordinate %s, which is %s", node->tag,
                           hc_format_number(value).text,
                           isfinite(value) ? "too large" : "not finite");
    }
}

static hc_element_type scan_type(hc_scanner *in)
{
    const int number = hc_scan_int(in, "an element type");
    switch (number) {
    case 1: return HC_ELEMENT_LINE;
    case 2: return HC_ELEMENT_TRIANGLE;
    case 3: return HC_ELEMENT_QUADRILATERAL;
    case 4: return HC_ELEMENT_TETRAHEDRON;
    case 5: return HC_ELEMENT_HEXAHEDRON;
    case 6: return HC_ELEMENT_PRISM;
    case 7: return HC_ELEMENT_PYRAMID;
    case 15: return HC_ELEMENT_POINT;
    default: break;
    }
    // clang-format off
    static const char *const curved[] = {
        [8] = "second-order line", "second-order triangle", "second-order quadrilateral",
        "second-order tetrahedron", "second-order hexahedron", "second-order prism",
        "second-order pyramid",
        [16] = "second-order quadrilateral", "second-order hexahedron", "second-order prism",
        "second-order pyramid", "third-order triangle", "third-order triangle",
        "fourth-order triangle", "fourth-order triangle", "fifth-order triangle",
        "fifth-order triangle", "third-order line", "fourth-order line", "fifth-order line",
        "third-order tetrahedron", "fourth-order tetrahedron", "fifth-order tetrahedron",
        [92] = "third-order hexahedron", "fourth-order hexahedron",
    };
    // clang-format on
    const bool is_named = (unsigned)number < sizeof curved / sizeof *curved && curved[number];
    hc_scan_refuse(in,
                   "element type %d (%s) is not supported, only first-order triangles, "
                   "quadrilaterals, tetrahedra, hexahedra, prisms and pyramids; mesh with "
                   "'gmsh -order 1'",
                   number, is_named ? curved[number] : "of a higher order or another shape");
}

static void read_corners(hc_gmsh_reader *reader, hc_element_type type, int64_t tag, int membership)
{
    int64_t node_tags[HC_MAX_CORNERS];
    for (int k = 0; k < hc_element_kinds[type].corner_count; k++)
        node_tags[k] = hc_scan_size(&reader->in, "a node's tag");
    hc_scan_line_end(&reader->in);
    hc_elements_add(&reader->elements, type, tag, membership, node_tags);
}

static void note_dimension(hc_elements *elements, int dim)
{
    if (dim > elements->model_dim) elements->model_dim = dim;
}

// NULL if it is empty.
static const char *scan_name(hc_scanner *in)
{
    const hc_word word = hc_scan_quoted(in);
    if (word.length > MOST_NAME_BYTES)
        hc_scan_refuse(in, "a group's name can have at most %d bytes", MOST_NAME_BYTES);
    return word.length ? hc_arena_format(in->arena, "%.*s", (int)word.length, word.text) : NULL;
}

// numPhysicalNames, then for each: dimension physicalTag "name". Text even in a binary file.
void hc_gmsh_read_names(hc_gmsh_reader *reader)
{
    hc_scanner *in = &reader->in;
    for (int64_t left = hc_scan_count(in, "names", 3); left > 0; left--) {
        const int dim = scan_dim(in);
        const int group = group_of(reader, dim, hc_scan_int(in, "a physical group's tag"));
        const char *name = scan_name(in);
        if (name) reader->elements.groups.items[group].name = name;
        note_dimension(&reader->elements, dim);
    }
}

// Version 4.1

// tag, a position or a bounding box, its physical tags, and but for a point its bounding entities
static void read_entity(hc_gmsh_reader *reader, int dim)
{
    hc_scanner *in = &reader->in;
    const int membership = membership_of(reader, dim, hc_scan_int(in, "an entity's tag"));
    skip_reals(in, dim == 0 ? 3 : 6, "a coordinate");
    for (int64_t left = hc_scan_count(in, "physical tags", 1); left > 0; left--)
        join_group(reader, membership, dim, hc_scan_int(in, "a physical group's tag"));
    if (dim > 0)
        for (int64_t left = hc_scan_count(in, "bounding entities", 1); left > 0; left--)
            hc_scan_int(in, "an entity's tag");
    note_dimension(&reader->elements, dim);
}

// numPoints numCurves numSurfaces numVolumes, then the entities
void hc_gmsh4_read_entities(hc_gmsh_reader *reader)
{
    hc_scan_begin_data(&reader->in);
    int64_t counts[4];
    for (int dim = 0; dim < 4; dim++) counts[dim] = hc_scan_count(&reader->in, "entities", 5);
    for (int dim = 0; dim < 4; dim++)
        for (int64_t k = 0; k < counts[dim]; k++) read_entity(reader, dim);
}

// numEntityBlocks numThings minTag maxTag, then the blocks, each of which returns its count
static void read_blocks(hc_gmsh_reader *reader, const char *things,
                        int64_t (*read_block)(hc_gmsh_reader *))
{
    hc_scanner *in = &reader->in;
    hc_scan_begin_data(in);
    const int64_t block_count = hc_scan_count(in, "blocks", 4);
    const int64_t promised = hc_scan_count(in, things, 2);
    const hc_scanner at_total = *in;
    hc_scan_size(in, "the least tag");
    hc_scan_size(in, "the greatest tag");
    int64_t found = 0;
    for (int64_t block = 0; block < block_count; block++) found += read_block(reader);
    if (found != promised)
        hc_scan_refuse(&at_total, "the section counts %" PRId64 " %s, but its blocks hold %" PRId64,
                       promised, things, found);
}

// entityDim entityTag parametric numNodesInBlock, then all the tags, then all of: x y z [u [v [w]]]
static int64_t read_node_block(hc_gmsh_reader *reader)
{
    hc_scanner *in = &reader->in;
    hc_elements *elements = &reader->elements;
    const int dim = scan_dim(in);
    hc_scan_int(in, "an entity's tag");
    const bool is_parametric = hc_scan_int(in, "0 or 1");
    const int64_t count = hc_scan_count(in, "nodes", 4), first = elements->node_count;
    for (int64_t k = 0; k < count; k++)
        hc_elements_add_node(elements, (hc_element_node){hc_scan_size(in, "a node's tag")});
    for (int64_t k = 0; k < count; k++) {
        scan_position(in, &elements->nodes[first + k]);
        if (is_parametric) skip_reals(in, dim, "a parametric coordinate");
    }
    return count;
}

// entityDim entityTag elementType numElementsInBlock, then for each: elementTag nodeTag...
static int64_t read_element_block(hc_gmsh_reader *reader)
{
    hc_scanner *in = &reader->in;
    const int dim = scan_dim(in);
    const int membership = membership_of(reader, dim, hc_scan_int(in, "an entity's tag"));
    const hc_element_type type = scan_type(in);
    const hc_element_kind *kind = &hc_element_kinds[type];
    if (kind->dim != dim)
        hc_scan_refuse(in, "a %s cannot be part of an entity of dimension %d", kind->name, dim);
    const int64_t count = hc_scan_count(in, "elements", 1 + kind->corner_count);
    for (int64_t k = 0; k < count; k++)
        read_corners(reader, type, hc_scan_size(in, "an element's tag"), membership);
    return count;
}

void hc_gmsh4_read_nodes(hc_gmsh_reader *reader) { read_blocks(reader, "nodes", read_node_block); }

void hc_gmsh4_read_elements(hc_gmsh_reader *reader)
{
    read_blocks(reader, "elements", read_element_block);
}

// Version 2.2, where the count that opens a section is text even in a binary file

// number-of-nodes, then for each: node-number x y z [dimension entity-tag [u [v]]]
static void read_node_list(hc_gmsh_reader *reader, bool is_parametric)
{
    hc_scanner *in = &reader->in;
    const int64_t count = hc_scan_count(in, "nodes", 4);
    hc_scan_begin_data(in);
    for (int64_t k = 0; k < count; k++) {
        hc_element_node node = {hc_scan_size(in, "a node's tag")};
        scan_position(in, &node);
        if (is_parametric) {
            const int dim = scan_dim(in);
            hc_scan_int(in, "an entity's tag");
            skip_reals(in, dim == 3 ? 0 : dim, "a parametric coordinate");
        }
        hc_scan_line_end(in);
        hc_elements_add_node(&reader->elements, node);
    }
}

void hc_gmsh2_read_nodes(hc_gmsh_reader *reader) { read_node_list(reader, false); }
void hc_gmsh2_read_parametric_nodes(hc_gmsh_reader *reader) { read_node_list(reader, true); }

// tag... node-number..., where the first tag is the physical group's
static void read_tagged_element(hc_gmsh_reader *reader, hc_element_type type, int64_t tag,
                                int64_t tag_count)
{
    const int dim = hc_element_kinds[type].dim;
    const int group_tag = tag_count ? hc_scan_int(&reader->in, "a physical group's tag") : 0;
    for (int64_t k = 1; k < tag_count; k++) hc_scan_int(&reader->in, "a tag");
    const int membership = membership_of(reader, dim, group_tag);
    if (!reader->elements.memberships.items[membership].count)
        join_group(reader, membership, dim, group_tag);
    read_corners(reader, type, tag, membership);
}

// elm-number elm-type number-of-tags, then the rest of one element
static int64_t read_element_line(hc_gmsh_reader *reader)
{
    const int64_t tag = hc_scan_size(&reader->in, "an element's tag");
    const hc_element_type type = scan_type(&reader->in);
    read_tagged_element(reader, type, tag, hc_scan_count(&reader->in, "tags", 1));
    return 1;
}

// elm-type number-that-follow number-of-tags, then for each: elm-number and the rest
static int64_t read_element_run(hc_gmsh_reader *reader, int64_t most)
{
    hc_scanner *in = &reader->in;
    const hc_element_type type = scan_type(in);
    const int64_t count = hc_scan_count(in, "elements", 2);
    if (count > most) hc_scan_refuse(in, "the section holds more elements than it counts");
    const int64_t tag_count = hc_scan_count(in, "tags", 1);
    for (int64_t k = 0; k < count; k++)
        read_tagged_element(reader, type, hc_scan_size(in, "an element's tag"), tag_count);
    return count;
}

// number-of-elements, then the elements
void hc_gmsh2_read_elements(hc_gmsh_reader *reader)
{
    int64_t left = hc_scan_count(&reader->in, "elements", 4);
    hc_scan_begin_data(&reader->in);
    while (left > 0)
        left -= reader->in.in_binary ? read_element_run(reader, left) : read_element_line(reader);
}
