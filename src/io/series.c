// Neither format needs escapes here: snapshots are named by us, and arrays by identifiers.
#include "io/series.h"

#include <inttypes.h>

#include "base/component.h"

static const char index_header[] = "{\n  \"file-series-version\": \"1.0\",\n  \"files\": [";
static const char index_footer[] = "\n  ]\n}\n";
static const char xdmf_header[] =
    "<?xml version=\"1.0\"?>\n<Xdmf Version=\"2.0\">\n<Domain>\n"
    "<Grid Name=\"run\" GridType=\"Collection\" CollectionType=\"Temporal\">\n";
static const char xdmf_footer[] = "</Grid>\n</Domain>\n</Xdmf>\n";

static hc_status add_to_index(hc_journal *index, const char *name, double time, hc_error *err)
{
    hc_text entry = {0};
    hc_text_add(&entry, "%s\n    {\"name\": \"%s\", \"time\": %s}",
                index->length ? "," : index_header, name, hc_format_number(time).text);
    return hc_journal_add(index, &entry, err);
}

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
static void add_attributes(hc_text *entry, const char *file, const hc_grid_arrays *grid)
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
static hc_status add_to_xdmf(hc_journal *xdmf, const char *name, double time,
                             const hc_grid_arrays *grid, hc_error *err)
{
    const int64_t *size = grid->piece.size;
    hc_text entry = {0};
    hc_text_add(&entry,
                "%s  <Grid Name=\"grid\">\n"
                "    <Time Value=\"%s\"/>\n"
                "    <Topology TopologyType=\"3DCoRectMesh\" "
                "Dimensions=\"%" PRId64 " %" PRId64 " %" PRId64 "\"/>\n"
                "    <Geometry GeometryType=\"ORIGIN_DXDYDZ\">\n",
                xdmf->length ? "" : xdmf_header, hc_format_number(time).text, size[2] + 1,
                size[1] + 1, size[0] + 1);
    add_vector(&entry, grid, hc_grid_origin);
    add_vector(&entry, grid, hc_grid_spacing);
    hc_text_add(&entry, "    </Geometry>\n");
    add_attributes(&entry, name, grid);
    hc_text_add(&entry, "  </Grid>\n");
    return hc_journal_add(xdmf, &entry, err);
}

hc_status hc_series_add(hc_series *series, const char *folder, const char *name, double time,
                        const hc_grid_arrays *grid, hc_error *err)
{
    if (!series->index.footer)
        HC_TRY(hc_journal_create(&series->index, folder, HC_SERIES_NAME, index_footer, err));
    HC_TRY(add_to_index(&series->index, name, time, err));
    if (!series->xdmf.footer)
        HC_TRY(hc_journal_create(&series->xdmf, folder, HC_XDMF_NAME, xdmf_footer, err));
    return add_to_xdmf(&series->xdmf, name, time, grid, err);
}

hc_status hc_series_close(hc_series *series, hc_error *err)
{
    const hc_status index = hc_journal_close(&series->index, err);
    const hc_status xdmf = hc_journal_close(&series->xdmf, err);
    return xdmf ? xdmf : index;
}
