#include "mesh/gmsh.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "mesh/gmsh_sections.h"

typedef struct {
    const char *header;
    void (*read)(hc_gmsh_reader *reader);
} section;

static void refuse_partitions(hc_gmsh_reader *reader)
{
    hc_scan_refuse(&reader->in, "partitioned meshes ($PartitionedEntities) are not supported; mesh "
                                "without '-part', since Halocline divides a mesh by itself");
}

static const section version_4[] = {
    {"$PhysicalNames", hc_gmsh_read_names},      {"$Entities", hc_gmsh4_read_entities},
    {"$PartitionedEntities", refuse_partitions}, {"$Nodes", hc_gmsh4_read_nodes},
    {"$Elements", hc_gmsh4_read_elements},       {NULL},
};

static const section version_2[] = {
    {"$PhysicalNames", hc_gmsh_read_names},
    {"$Nodes", hc_gmsh2_read_nodes},
    {"$ParametricNodes", hc_gmsh2_read_parametric_nodes},
    {"$Elements", hc_gmsh2_read_elements},
    {NULL},
};

static _Noreturn void refuse_version(const hc_scanner *in, double version)
{
    hc_scan_refuse(in,
                   "MSH version %s%s is not supported, only 4.1 and 2.2; convert the file with "
                   "'gmsh OLD.msh -save -format msh41 -o NEW.msh'",
                   hc_format_number(version).text, version == floor(version) ? ".0" : "");
}

static void read_byte_order(hc_scanner *in)
{
    static const char what[] = "the number 1 in binary";
    hc_scan_begin_data(in);
    const int one = hc_scan_int(in, what);
    in->swaps_bytes = one == 1 << 24;
    if (one != 1 && !in->swaps_bytes) hc_scan_expected(in, what);
}

// As Windows PowerShell writes what is sent to a file.
static bool is_utf16(const char *bytes) { return !strncmp(bytes, "\xFF\xFE$", 3); }

// $MeshFormat version file-type data-size [1 in binary]. Returns the sections of that version.
static const section *read_format(hc_gmsh_reader *reader)
{
    hc_scanner *in = &reader->in;
    if (is_utf16(in->start)) hc_scan_refuse(in, "this is UTF-16; save it as UTF-8 or ASCII");
    hc_word header;
    while (hc_word_is(header = hc_scan_word(in), "$Comments")) hc_scan_skip_section(in, header);
    if (hc_word_is(header, "$NOD")) refuse_version(in, 1);
    if (!hc_word_is(header, "$MeshFormat")) hc_scan_expected(in, "$MeshFormat");

    const double version = hc_scan_real(in, "a version");
    if (version != 4.1 && version != 2.2) refuse_version(in, version);
    const bool is_old = reader->elements.has_copies = version == 2.2;
    const int file_type = hc_scan_int(in, "a file type");
    if (file_type != 0 && file_type != 1) hc_scan_expected(in, "0 for ASCII or 1 for binary");
    // The size of a double in version 2, and of a size_t in version 4.
    const int data_size = hc_scan_int(in, "a data size");
    if (file_type == 1) {
        if (data_size != 8 && (is_old || data_size != 4)) hc_scan_expected(in, "a data size of 8");
        in->size_bytes = is_old ? 4 : data_size;
        in->has_binary = true;
        read_byte_order(in);
    }
    hc_scan_end_section(in, header);
    return is_old ? version_2 : version_4;
}

static void read_sections(hc_gmsh_reader *reader, const section *known)
{
    hc_scanner *in = &reader->in;
    bool has_elements = false;
    while (hc_scan_more(in)) {
        const hc_word header = hc_scan_word(in);
        if (hc_word_is(header, "$MeshFormat"))
            hc_scan_refuse(in, "a second $MeshFormat; a file can hold only one mesh");
        const section *found = known;
        while (found->header && !hc_word_is(header, found->header)) found++;
        if (found->header) {
            found->read(reader);
            hc_scan_end_section(in, header);
        } else {
            hc_scan_skip_section(in, header);
        }
        has_elements |= hc_word_is(header, "$Elements");
    }
    if (!has_elements)
        hc_scan_refuse(in, "there is no $Elements section: the file is truncated, or was saved "
                           "before meshing with 'gmsh -2' or 'gmsh -3'");
}

static hc_status read_mesh(hc_gmsh_reader *reader, hc_mesh *mesh, hc_shapes *shapes, hc_error *err)
{
    HC_CATCH(reader->in.arena, err);
    read_sections(reader, read_format(reader));
    hc_elements_convert(&reader->elements, mesh, shapes);
    return HC_OK;
}

bool hc_gmsh_recognise(const char *bytes, size_t length)
{
    hc_scanner in = hc_scanner_make(NULL, NULL, bytes, length);
    return is_utf16(bytes) || (hc_scan_more(&in) && *in.at == '$');
}

hc_status hc_gmsh_parse(const char *name, const char *bytes, size_t length, hc_mesh *mesh,
                        hc_shapes *shapes, hc_error *err)
{
    *mesh = (hc_mesh){0};
    *shapes = (hc_shapes){0};
    hc_arena arena = {.is_unlimited = true};
    hc_gmsh_reader reader = {.in = hc_scanner_make(name, &arena, bytes, length),
                             .elements = {.file_name = name, .arena = &arena}};
    const hc_status status = read_mesh(&reader, mesh, shapes, err);
    hc_elements_free(&reader.elements);
    hc_arena_free(&arena);
    return status ? status : hc_mesh_list_sides(mesh, err);
}
