#include "io/vtkhdf.h"

#include <string.h>

#include "io/h5_draft.h"

hc_status hc_snapshot_check_name(const char *name, bool on_mesh, hc_error *err)
{
    if (!strcmp(name, HC_VTK_GROUP) || !strcmp(name, HC_CHECKPOINT_GROUP) ||
        (on_mesh && !strcmp(name, HC_MESH_GROUP)))
        return hc_fail(err, HC_INVALID,
                       "snapshots keep the name '%s' for themselves; rename it in the model", name);
    return HC_OK;
}

int64_t hc_snapshot_bytes(const hc_snapshot *snapshot)
{
    const hc_grid_arrays *grid = snapshot->grid;
    int64_t bytes = HC_H5_FILE_BYTES + hc_checkpoint_bytes(snapshot->checkpoint);
    for (int a = 0; a < grid->array_count; a++) {
        const hc_piece piece = hc_grid_piece(grid, a);
        const int64_t cells = piece.size[0] * piece.size[1] * piece.size[2];
        bytes += hc_h5_dataset_bytes(grid->arrays[a].name, cells * hc_bytes_per_cell(&piece));
    }
    hc_mesh_table tables[HC_MAX_MESH_TABLES];
    const int table_count = hc_mesh_tables_list(grid->mesh, tables);
    for (int t = 0; t < table_count; t++)
        bytes += hc_h5_dataset_bytes(tables[t].path, hc_mesh_table_bytes(&tables[t]));
    return bytes;
}

static void add_uniform_grid(hc_h5 *h5, hid_t vtk, const hc_grid_arrays *grid)
{
    static const double direction[] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    int64_t extent[HC_AXES][2] = {{0}};
    double origin[HC_AXES], spacing[HC_AXES];
    for (int axis = 0; axis < HC_AXES; axis++) {
        if (axis < grid->piece.dim) extent[axis][1] = grid->piece.size[axis];
        origin[axis] = hc_grid_origin(grid, axis);
        spacing[axis] = hc_grid_spacing(grid, axis);
    }
    hc_h5_add_attribute(h5, vtk, "WholeExtent", H5T_NATIVE_INT64, 6, extent);
    hc_h5_add_attribute(h5, vtk, "Origin", H5T_NATIVE_DOUBLE, 3, origin);
    hc_h5_add_attribute(h5, vtk, "Spacing", H5T_NATIVE_DOUBLE, 3, spacing);
    hc_h5_add_attribute(h5, vtk, "Direction", H5T_NATIVE_DOUBLE, 9, direction);
}

static void add_box(hc_h5 *h5, hid_t mesh, const hc_shapes *shapes)
{
    hc_h5_add_attribute(h5, mesh, "origin", H5T_NATIVE_DOUBLE, HC_AXES, shapes->origin);
    hc_h5_add_attribute(h5, mesh, "length", H5T_NATIVE_DOUBLE, HC_AXES, shapes->length);
}

static void add_geometry(hc_h5 *h5, hid_t file, const hc_grid_arrays *grid)
{
    // The oldest version that can hold the cells, so that as many readers as possible take it.
    static const int plain[] = {1, 0}, with_polyhedra[] = {2, 5};
    const int *version = grid->mesh && grid->mesh->shapes->face_count ? with_polyhedra : plain;
    const char *type = grid->mesh ? "UnstructuredGrid" : "ImageData";
    const hid_t vtk = hc_h5_add_group(h5, file, HC_VTK_GROUP);
    hc_h5_add_attribute(h5, vtk, "Version", H5T_NATIVE_INT, 2, version);
    hc_h5_add_attribute(h5, vtk, "Type", hc_h5_text_type(h5, type, H5T_CSET_ASCII), 0, type);
    if (grid->mesh)
        add_box(h5, hc_h5_add_group(h5, file, HC_MESH_GROUP), grid->mesh->shapes);
    else
        add_uniform_grid(h5, vtk, grid);
    hc_h5_add_group(h5, vtk, "CellData");
}

static int64_t place(hc_h5 *h5, hid_t group, const char *name, hid_t type, const hc_piece *piece)
{
    hsize_t shape[HC_AXES + 1];
    for (int d = 0; d < piece->dim; d++) shape[d] = (hsize_t)piece->size[piece->dim - 1 - d];
    shape[piece->dim] = (hsize_t)piece->components;
    return hc_h5_place(h5, group, name, type, piece->dim + (piece->components > 0), shape);
}

// VTK has no place for an array at faces.
static void place_arrays(hc_h5 *h5, hid_t file, const hc_grid_arrays *grid, int64_t *offsets)
{
    const hid_t type = grid->piece.element_bytes == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
    const hid_t cell_data = hc_h5_keep(h5, H5Gopen2(file, HC_VTK_GROUP "/CellData", H5P_DEFAULT));
    for (int a = 0; a < grid->array_count; a++) {
        const char *name = grid->arrays[a].name;
        const bool at_faces = grid->arrays[a].at_faces;
        const hc_piece piece = hc_grid_piece(grid, a);
        offsets[a] = place(h5, at_faces ? file : cell_data, name, type, &piece);
        if (!at_faces) H5Lcreate_hard(cell_data, name, file, name, H5P_DEFAULT, H5P_DEFAULT);
    }
}

static void place_table(hc_h5 *h5, hid_t file, hc_mesh_table *table)
{
    const hid_t types[] = {[HC_TABLE_BYTES] = H5T_NATIVE_UINT8,
                           [HC_TABLE_INTEGERS] = H5T_NATIVE_INT64,
                           [HC_TABLE_NARROW_INTEGERS] = H5T_NATIVE_INT32,
                           [HC_TABLE_REALS] = H5T_NATIVE_DOUBLE};
    const hc_piece shape = {.dim = 1, .size = {table->rows}, .components = table->columns};
    table->offset = place(h5, file, table->path, types[table->kind], &shape);
}

static void place_all(hc_h5 *h5, hid_t file, const hc_grid_arrays *grid, hc_vtkhdf *places)
{
    places->seal =
        hc_h5_place(h5, file, HC_CHECKPOINT_GROUP "/" HC_SEAL_NAME, H5T_NATIVE_UINT64, 0, NULL);
    places->table_count = hc_mesh_tables_list(grid->mesh, places->tables);
    for (int t = 0; t < places->table_count; t++) place_table(h5, file, &places->tables[t]);
    place_arrays(h5, file, grid, places->arrays);
}

hc_status hc_vtkhdf_create(const char *path, const hc_snapshot *snapshot, hc_vtkhdf *places,
                           hc_error *err)
{
    hc_h5_draft draft;
    hc_h5_draft_begin(&draft, path);
    add_geometry(&draft.h5, draft.file, snapshot->grid);
    hc_checkpoint_add(&draft.h5, draft.file, snapshot->checkpoint);
    const hc_status status = hc_h5_draft_save(&draft, hc_snapshot_bytes(snapshot), 0, err);
    if (!status) place_all(&draft.h5, draft.file, snapshot->grid, places);
    return hc_h5_draft_end(&draft, status, &places->draft, err);
}
