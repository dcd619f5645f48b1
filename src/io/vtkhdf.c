// HDF5 copes badly with a write that fails: it cannot close the file, and may crash at exit.
// So all but the arrays and the mesh is built in memory and written by us, into a file with room
// for the whole snapshot. Only then does HDF5 open the file, to give those their places in that
// room.
#include "io/vtkhdf.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/h5.h"
#include "io/mesh_tables.h"

#define CHECKPOINT_GROUP "checkpoint"

// Generous allowances for HDF5's own records.
enum { FILE_OVERHEAD = 16384, DATASET_OVERHEAD = 1024, NAME_COPIES = 8 };

hc_status hc_snapshot_check_names(const hc_grid_arrays *grid, hc_error *err)
{
    for (int a = 0; a < grid->array_count; a++)
        if (!strcmp(grid->arrays[a].name, HC_VTK_GROUP) ||
            !strcmp(grid->arrays[a].name, CHECKPOINT_GROUP) ||
            (grid->mesh && !strcmp(grid->arrays[a].name, HC_MESH_GROUP)))
            return hc_fail(err, HC_INVALID,
                           "snapshots keep the name '%s' for themselves; rename it in the model",
                           grid->arrays[a].name);
    return HC_OK;
}

static int64_t dataset_bytes(const char *name, size_t content)
{
    return (int64_t)(DATASET_OVERHEAD + NAME_COPIES * strlen(name) + content);
}

static int64_t values_bytes(const hc_named_value *values, int count)
{
    int64_t bytes = 0;
    for (int v = 0; v < count; v++)
        bytes +=
            dataset_bytes(values[v].name, values[v].text ? strlen(values[v].text) : sizeof(double));
    return bytes;
}

int64_t hc_snapshot_bytes(const hc_snapshot *snapshot)
{
    const hc_grid_arrays *grid = snapshot->grid;
    int64_t bytes = FILE_OVERHEAD +
                    dataset_bytes(snapshot->model_name, strlen(snapshot->model_text)) +
                    values_bytes(snapshot->params, snapshot->param_count) +
                    values_bytes(snapshot->scalars, snapshot->scalar_count);
    for (int a = 0; a < grid->array_count; a++) {
        const hc_piece piece = hc_grid_piece(grid, a);
        const int64_t cells = piece.size[0] * piece.size[1] * piece.size[2];
        bytes += dataset_bytes(grid->arrays[a].name, (size_t)(cells * hc_bytes_per_cell(&piece)));
    }
    hc_mesh_table tables[HC_MAX_MESH_TABLES];
    const int table_count = hc_mesh_tables_list(grid->mesh, tables);
    for (int t = 0; t < table_count; t++)
        bytes += dataset_bytes(tables[t].path, (size_t)hc_mesh_table_bytes(&tables[t]));
    return bytes;
}

// Without the times of creation, equal snapshots are equal files.
static hid_t timeless(hc_h5 *h5, hid_t class)
{
    const hid_t creation = hc_h5_keep(h5, H5Pcreate(class));
    H5Pset_obj_track_times(creation, false);
    return creation;
}

static hid_t add_group(hc_h5 *h5, hid_t parent, const char *name)
{
    const hid_t creation = timeless(h5, H5P_GROUP_CREATE);
    return hc_h5_keep(h5, H5Gcreate2(parent, name, H5P_DEFAULT, creation, H5P_DEFAULT));
}

// Exactly as long as the text, since VTK before 9.5 takes a final NUL for part of it.
static hid_t text_type(hc_h5 *h5, const char *text, H5T_cset_t encoding)
{
    const hid_t type = hc_h5_keep(h5, H5Tcopy(H5T_C_S1));
    H5Tset_size(type, *text ? strlen(text) : 1);
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    H5Tset_cset(type, encoding);
    return type;
}

// A `count` of 0 makes a scalar.
static void add_attribute(hc_h5 *h5, hid_t object, const char *name, hid_t type, hsize_t count,
                          const void *values)
{
    const int mark = h5->open_count;
    const hid_t space =
        hc_h5_keep(h5, count ? H5Screate_simple(1, &count, NULL) : H5Screate(H5S_SCALAR));
    H5Awrite(hc_h5_keep(h5, H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT)), type,
             values);
    hc_h5_close_to(h5, mark);
}

// A dataset, as an attribute holds only 64 KiB.
static void add_value(hc_h5 *h5, hid_t group, const hc_named_value *value)
{
    const int mark = h5->open_count;
    const hid_t type = value->text ? text_type(h5, value->text, H5T_CSET_UTF8) : H5T_NATIVE_DOUBLE;
    const hid_t space = hc_h5_keep(h5, H5Screate(H5S_SCALAR));
    const hid_t creation = timeless(h5, H5P_DATASET_CREATE);
    const hid_t dataset = hc_h5_keep(
        h5, H5Dcreate2(group, value->name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
    H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT,
             value->text ? (const void *)value->text : &value->number);
    hc_h5_close_to(h5, mark);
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
    add_attribute(h5, vtk, "WholeExtent", H5T_NATIVE_INT64, 6, extent);
    add_attribute(h5, vtk, "Origin", H5T_NATIVE_DOUBLE, 3, origin);
    add_attribute(h5, vtk, "Spacing", H5T_NATIVE_DOUBLE, 3, spacing);
    add_attribute(h5, vtk, "Direction", H5T_NATIVE_DOUBLE, 9, direction);
}

static void add_geometry(hc_h5 *h5, hid_t file, const hc_grid_arrays *grid)
{
    // The oldest version that can hold the cells, so that as many readers as possible take it.
    static const int plain[] = {1, 0}, with_polyhedra[] = {2, 5};
    const int *version = grid->mesh && grid->mesh->shapes->face_count ? with_polyhedra : plain;
    const char *type = grid->mesh ? "UnstructuredGrid" : "ImageData";
    const hid_t vtk = add_group(h5, file, HC_VTK_GROUP);
    add_attribute(h5, vtk, "Version", H5T_NATIVE_INT, 2, version);
    add_attribute(h5, vtk, "Type", text_type(h5, type, H5T_CSET_ASCII), 0, type);
    if (grid->mesh)
        add_group(h5, file, HC_MESH_GROUP);
    else
        add_uniform_grid(h5, vtk, grid);
    add_group(h5, vtk, "CellData");
}

static void add_checkpoint(hc_h5 *h5, hid_t file, const hc_snapshot *snapshot)
{
    add_attribute(h5, file, "format_version", H5T_NATIVE_INT, 0, &(int){HC_SNAPSHOT_VERSION});
    add_attribute(h5, file, "step", H5T_NATIVE_INT64, 0, &snapshot->step);
    add_attribute(h5, file, "time", H5T_NATIVE_DOUBLE, 0, &snapshot->time);
    add_attribute(h5, file, "dt", H5T_NATIVE_DOUBLE, 0, &snapshot->dt);
    const hid_t checkpoint = add_group(h5, file, CHECKPOINT_GROUP);
    add_value(h5, checkpoint, &(hc_named_value){"name", .text = snapshot->model_name});
    add_value(h5, checkpoint, &(hc_named_value){"model", .text = snapshot->model_text});
    const hid_t params = add_group(h5, checkpoint, "params");
    for (int p = 0; p < snapshot->param_count; p++) add_value(h5, params, &snapshot->params[p]);
    const hid_t scalars = add_group(h5, checkpoint, "scalars");
    for (int s = 0; s < snapshot->scalar_count; s++) add_value(h5, scalars, &snapshot->scalars[s]);
}

static hc_status outcome(const hc_h5 *h5, const char *path, hc_error *err)
{
    return h5->failed ? hc_fail(err, HC_FAILED, "cannot write %s: %s", path, h5->reason) : HC_OK;
}

static hc_status create_without_arrays(hc_h5 *h5, const char *path, const hc_snapshot *snapshot,
                                       hc_path *draft, hc_error *err)
{
    const hid_t access = hc_h5_file_access(h5), creation = timeless(h5, H5P_FILE_CREATE);
    H5Pset_fapl_core(access, FILE_OVERHEAD, false);
    // A name that no file can have: HDF5 would first read one that had it into memory.
    const hid_t file =
        hc_h5_keep(h5, H5Fcreate("/dev/null/snapshot", H5F_ACC_TRUNC, creation, access));
    add_geometry(h5, file, snapshot->grid);
    add_checkpoint(h5, file, snapshot);
    H5Fflush(file, H5F_SCOPE_LOCAL);
    const size_t bytes = (size_t)H5Fget_file_image(file, NULL, 0);
    HC_TRY(outcome(h5, path, err));

    void *image = malloc(bytes);
    if (!image) return hc_fail_memory(err);
    H5Fget_file_image(file, image, bytes);
    hc_h5_close_to(h5, 0);
    hc_status status = outcome(h5, path, err);
    if (!status)
        status = hc_draft_create(path, image, bytes, hc_snapshot_bytes(snapshot), draft, err);
    free(image);
    return status;
}

static hid_t space_of(hc_h5 *h5, const hc_piece *piece)
{
    hsize_t shape[HC_AXES + 1];
    for (int d = 0; d < piece->dim; d++) shape[d] = (hsize_t)piece->size[piece->dim - 1 - d];
    shape[piece->dim] = (hsize_t)piece->components;
    return hc_h5_keep(h5, H5Screate_simple(piece->dim + (piece->components > 0), shape, NULL));
}

// Gives a dataset its place in the file, and returns the offset of that.
static int64_t place(hc_h5 *h5, hid_t group, const char *name, hid_t type, const hc_piece *piece)
{
    const int mark = h5->open_count;
    const hid_t space = space_of(h5, piece), creation = timeless(h5, H5P_DATASET_CREATE);
    H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    const haddr_t offset = H5Dget_offset(
        hc_h5_keep(h5, H5Dcreate2(group, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT)));
    hc_h5_close_to(h5, mark);
    return (int64_t)offset;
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

static hc_status complete(hc_h5 *h5, const hc_path *draft, const char *path,
                          const hc_grid_arrays *grid, int64_t *offsets, hc_error *err)
{
    hc_mesh_table tables[HC_MAX_MESH_TABLES];
    const int table_count = hc_mesh_tables_list(grid->mesh, tables);
    const hid_t file = hc_h5_keep(h5, H5Fopen(draft->text, H5F_ACC_RDWR, hc_h5_file_access(h5)));
    for (int t = 0; t < table_count; t++) place_table(h5, file, &tables[t]);
    place_arrays(h5, file, grid, offsets);
    hc_h5_close_to(h5, 0);
    HC_TRY(outcome(h5, path, err));
    for (int t = 0; t < table_count; t++) HC_TRY(hc_mesh_table_write(&tables[t], draft, path, err));
    return HC_OK;
}

hc_status hc_vtkhdf_create(const char *path, const hc_snapshot *snapshot, hc_path *draft,
                           int64_t *offsets, hc_error *err)
{
    hc_h5 h5;
    hc_h5_begin(&h5);
    hc_status status = create_without_arrays(&h5, path, snapshot, draft, err);
    if (!status && (status = complete(&h5, draft, path, snapshot->grid, offsets, err)))
        unlink(draft->text);
    hc_h5_end(&h5);
    return status;
}
