#include "io/mesh_tables.h"

#include <string.h>

enum { BATCH_ROWS = 1 << 16 };

hc_table_kind hc_index_kind(const hc_shapes *shapes)
{
    const int64_t corners = shapes->face_count ? shapes->first_face_corner[shapes->face_count]
                                               : shapes->first_corner[shapes->cell_count];
    return hc_greater(corners, shapes->point_count) <= INT32_MAX ? HC_TABLE_NARROW_INTEGERS
                                                                 : HC_TABLE_INTEGERS;
}

int hc_table_value_bytes(hc_table_kind kind)
{
    return kind == HC_TABLE_BYTES ? 1 : kind == HC_TABLE_NARROW_INTEGERS ? 4 : 8;
}

int hc_mesh_tables_list(const hc_mesh_layout *mesh, hc_mesh_table tables[HC_MAX_MESH_TABLES])
{
    if (!mesh) return 0;
    const hc_shapes *shapes = mesh->shapes;
    const hc_table_kind indices = hc_index_kind(shapes);
    const int64_t cells = mesh->cell_count, *corner_count = &shapes->first_corner[cells];
    const int64_t faces = shapes->face_count, *face_count = faces ? &shapes->face_count : NULL;
    const int64_t *face_corner_count = faces ? &shapes->first_face_corner[faces] : NULL;
    const hc_mesh_table all[HC_MAX_MESH_TABLES] = {
        {HC_VTK_GROUP "/NumberOfPoints", HC_TABLE_INTEGERS, &shapes->point_count, 1},
        {HC_VTK_GROUP "/NumberOfCells", HC_TABLE_INTEGERS, &shapes->cell_count, 1},
        {HC_VTK_GROUP "/NumberOfConnectivityIds", HC_TABLE_INTEGERS, corner_count, 1},
        {HC_VTK_GROUP "/Points", HC_TABLE_REALS, shapes->points, shapes->point_count, HC_AXES},
        {HC_VTK_GROUP "/Connectivity", indices, shapes->corners, *corner_count},
        {HC_VTK_GROUP "/Offsets", indices, shapes->first_corner, cells + 1},
        {HC_VTK_GROUP "/Types", HC_TABLE_BYTES, shapes->kinds, cells},
        {HC_VTK_GROUP "/NumberOfFaces", HC_TABLE_INTEGERS, face_count, 1},
        {HC_VTK_GROUP "/NumberOfPolyhedronToFaceIds", HC_TABLE_INTEGERS, face_count, 1},
        {HC_VTK_GROUP "/NumberOfFaceConnectivityIds", HC_TABLE_INTEGERS, face_corner_count, 1},
        {HC_VTK_GROUP "/FaceConnectivity", indices, shapes->face_corners,
         faces ? *face_corner_count : 0},
        {HC_VTK_GROUP "/FaceOffsets", indices, shapes->first_face_corner, faces + 1},
        {HC_VTK_GROUP "/PolyhedronToFaces", indices, shapes->faces, faces},
        {HC_VTK_GROUP "/PolyhedronOffsets", indices, shapes->first_face, cells + 1},
        {HC_MESH_GROUP "/sites", HC_TABLE_REALS, mesh->sites, cells, mesh->dim},
        {HC_MESH_GROUP "/volumes", HC_TABLE_REALS, mesh->volumes, cells},
        {HC_MESH_GROUP "/first_side", HC_TABLE_INTEGERS, mesh->first_side, cells + 1},
        {HC_MESH_GROUP "/across", HC_TABLE_INTEGERS, mesh->across, mesh->side_count},
    };
    int count = 0;
    for (int t = 0; t < HC_MAX_MESH_TABLES; t++)
        if (all[t].values) tables[count++] = all[t];
    return count;
}

static int64_t bytes_per_row(const hc_mesh_table *table)
{
    return hc_greater(table->columns, 1) * hc_table_value_bytes(table->kind);
}

int64_t hc_mesh_table_bytes(const hc_mesh_table *table)
{
    return table->rows * bytes_per_row(table);
}

typedef void row_packer(const void *values, int64_t first, int64_t count, void *packed);

static void pack_pairs(const void *values, int64_t first, int64_t count, void *packed)
{
    const double *point = (const double *)values + HC_AXES * first;
    double(*pairs)[2] = packed;
    for (int64_t p = 0; p < count; p++, point += HC_AXES) memcpy(pairs[p], point, sizeof *pairs);
}

static void pack_narrow(const void *values, int64_t first, int64_t count, void *packed)
{
    const int64_t *wide = values;
    int32_t *narrow = packed;
    for (int64_t n = 0; n < count; n++) narrow[n] = (int32_t)wide[first + n];
}

static hc_status write_packed(const hc_mesh_table *table, row_packer *pack, const hc_path *draft,
                              const char *path, hc_error *err)
{
    const int64_t row_bytes = bytes_per_row(table);
    void *batch = malloc((size_t)(BATCH_ROWS * row_bytes));
    hc_status status = batch ? HC_OK : hc_fail_memory(err);
    for (int64_t first = 0; !status && first < table->rows; first += BATCH_ROWS) {
        const int64_t count = hc_lesser(BATCH_ROWS, table->rows - first);
        pack(table->values, first, count, batch);
        status = hc_draft_write(draft, path, batch, (size_t)(count * row_bytes),
                                table->offset + first * row_bytes, err);
    }
    free(batch);
    return status;
}

hc_status hc_mesh_table_write(const hc_mesh_table *table, const hc_path *draft, const char *path,
                              hc_error *err)
{
    if (table->columns == 2) return write_packed(table, pack_pairs, draft, path, err);
    if (table->kind == HC_TABLE_NARROW_INTEGERS)
        return write_packed(table, pack_narrow, draft, path, err);
    return hc_draft_write(draft, path, table->values, (size_t)hc_mesh_table_bytes(table),
                          table->offset, err);
}
