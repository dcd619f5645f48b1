// Nothing here needs escapes: snapshots are named by us, and arrays by identifiers.
#include "io/xdmf.h"

#include <inttypes.h>

#include "base/component.h"
#include "io/mesh_tables.h"
#include "io/xdmf_cells.h"

static const char header[] =
    "<?xml version=\"1.0\"?>\n<Xdmf Version=\"2.0\">\n<Domain>\n"
    "<Grid Name=\"run\" GridType=\"Collection\" CollectionType=\"Temporal\">\n";
static const char footer[] = "</Grid>\n</Domain>\n</Xdmf>\n";

// XDMF lists everything in z, y, x order.
static void add_vector(hc_text *entry, const hc_grid_arrays *grid,
                       double (*along)(const hc_grid_arrays *, int))
{
    hc_text_add(entry, "      <DataItem Dimensions=\"3\" Precision=\"8\">%s %s %s</DataItem>\n",
                hc_format_number(along(grid, 2)).text, hc_format_number(along(grid, 1)).text,
                hc_format_number(along(grid, 0)).text);
}

static void add_array(hc_text *entry, const char *file, const hc_grid_arrays *grid,
                      const hc_quantity *array)
{
    const int64_t *size = grid->piece.size;
    hc_text_add(entry,
                "    <Attribute Name=\"%s\" AttributeType=\"%s\" Center=\"Cell\">\n"
                "      <DataItem Dimensions=\"%" PRId64 " %" PRId64 " %" PRId64,
                array->name, array->components > 1 ? "Vector" : "Scalar", size[2], size[1],
                size[0]);
    if (array->components > 1) hc_text_add(entry, " %d", array->components);
    hc_text_add(entry, "\" Precision=\"%d\" Format=\"HDF\">%s:/%s</DataItem>\n    </Attribute>\n",
                grid->piece.element_bytes, file, array->name);
}

// The axes of space of a dataset, each followed by a blank.
static void add_shape(hc_text *entry, const hc_piece *piece)
{
    for (int axis = piece->dim - 1; axis >= 0; axis--)
        hc_text_add(entry, "%" PRId64 " ", piece->size[axis]);
}

// A hyperslab is given by a row of starts, one of strides and one of counts.
static void add_component(hc_text *entry, const char *file, const hc_grid_arrays *grid,
                          const hc_quantity *array, int c)
{
    const hc_piece *piece = &grid->piece;
    hc_text_add(entry,
                "    <Attribute Name=\"%s%s\" Center=\"Cell\">\n"
                "      <DataItem ItemType=\"HyperSlab\" Dimensions=\"%" PRId64 " %" PRId64
                " %" PRId64 "\">\n"
                "        <DataItem Dimensions=\"3 %d\">%.*s%d  %.*s1  ",
                array->name, hc_component_suffix(array, c).text, piece->size[2], piece->size[1],
                piece->size[0], piece->dim + 1, 2 * piece->dim, "0 0 0 ", c, 2 * piece->dim,
                "1 1 1 ");
    add_shape(entry, piece);
    hc_text_add(entry, "1</DataItem>\n        <DataItem Dimensions=\"");
    add_shape(entry, piece);
    hc_text_add(entry,
                "%d\" Precision=\"%d\" Format=\"HDF\">%s:/%s</DataItem>\n"
                "      </DataItem>\n"
                "    </Attribute>\n",
                array->components, piece->element_bytes, file, array->name);
}

// No type for a tuple longer than a vector means the same to old and new readers, so it is split.
static void add_grid_arrays(hc_text *entry, const char *file, const hc_grid_arrays *grid)
{
    for (int a = 0; a < grid->array_count; a++) {
        const hc_quantity *array = &grid->arrays[a];
        if (array->components <= HC_AXES)
            add_array(entry, file, grid, array);
        else
            for (int c = 0; c < array->components; c++) add_component(entry, file, grid, array, c);
    }
}

// Every grid is described in 3D, one cell thick if need be: readers disagree on where 2D ones lie.
static void add_uniform_grid(hc_text *entry, const char *file, const hc_grid_arrays *grid)
{
    const int64_t *size = grid->piece.size;
    hc_text_add(entry,
                "    <Topology TopologyType=\"3DCoRectMesh\" "
                "Dimensions=\"%" PRId64 " %" PRId64 " %" PRId64 "\"/>\n"
                "    <Geometry GeometryType=\"ORIGIN_DXDYDZ\">\n",
                size[2] + 1, size[1] + 1, size[0] + 1);
    add_vector(entry, grid, hc_grid_origin);
    add_vector(entry, grid, hc_grid_spacing);
    hc_text_add(entry, "    </Geometry>\n");
    add_grid_arrays(entry, file, grid);
}

// Every reader takes a long tuple as a matrix of one row. Without the type of number, the Xdmf3
// reader would round to float.
static void add_mesh_array(hc_text *entry, const char *file, const hc_piece *piece,
                           const hc_quantity *array)
{
    const bool is_long = array->components > HC_AXES;
    hc_text_add(entry,
                "    <Attribute Name=\"%s\" AttributeType=\"%s\" Center=\"Cell\">\n"
                "      <DataItem Dimensions=\"%" PRId64,
                array->name,
                is_long                 ? "Matrix"
                : array->components > 1 ? "Vector"
                                        : "Scalar",
                piece->size[0]);
    if (array->components > 1) hc_text_add(entry, "%s %d", is_long ? " 1" : "", array->components);
    hc_text_add(entry,
                "\" NumberType=\"Float\" Precision=\"%d\" Format=\"HDF\">%s:/%s</DataItem>\n"
                "    </Attribute>\n",
                piece->element_bytes, file, array->name);
}

static void add_mesh(hc_text *entry, const char *file, const hc_grid_arrays *grid)
{
    const hc_shapes *shapes = grid->mesh->shapes;
    hc_text_add(entry,
                "    <Topology TopologyType=\"Mixed\" NumberOfElements=\"%" PRId64 "\">\n"
                "      <DataItem Dimensions=\"%" PRId64 "\" NumberType=\"Int\" Precision=\"%d\" "
                "Format=\"Binary\">" HC_XDMF_CELLS_NAME "</DataItem>\n"
                "    </Topology>\n"
                "    <Geometry GeometryType=\"XYZ\">\n"
                "      <DataItem Dimensions=\"%" PRId64 " 3\" NumberType=\"Float\" Precision=\"8\" "
                "Format=\"HDF\">%s:/" HC_VTK_GROUP "/Points</DataItem>\n"
                "    </Geometry>\n",
                shapes->cell_count, hc_xdmf_cells_entries(shapes),
                hc_table_value_bytes(hc_index_kind(shapes)), shapes->point_count, file);
    for (int a = 0; a < grid->array_count; a++)
        if (!grid->arrays[a].at_faces) add_mesh_array(entry, file, &grid->piece, &grid->arrays[a]);
}

static hc_status create(hc_xdmf *xdmf, const char *folder, const hc_mesh_layout *mesh,
                        hc_error *err)
{
    if (mesh) {
        hc_path path;
        HC_TRY(hc_path_join(folder, HC_XDMF_CELLS_NAME, &path, err));
        HC_TRY(hc_xdmf_cells_write(path.text, mesh->shapes, err));
    }
    return hc_journal_create(&xdmf->journal, folder, HC_XDMF_NAME, footer, err);
}

hc_status hc_xdmf_add(hc_xdmf *xdmf, const char *folder, const char *name, double time,
                      const hc_grid_arrays *grid, hc_error *err)
{
    if (!xdmf->journal.footer) HC_TRY(create(xdmf, folder, grid->mesh, err));
    hc_text entry = {0};
    hc_text_add(&entry, "%s  <Grid Name=\"grid\">\n    <Time Value=\"%s\"/>\n",
                xdmf->journal.length ? "" : header, hc_format_number(time).text);
    if (grid->mesh)
        add_mesh(&entry, name, grid);
    else
        add_uniform_grid(&entry, name, grid);
    hc_text_add(&entry, "  </Grid>\n");
    return hc_journal_add(&xdmf->journal, &entry, err);
}
