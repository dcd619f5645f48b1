#include "io/mesh_tables.h"

#include <string.h>

enum { BATCH_POINTS = 1 << 14 };

int hc_mesh_tables_list(const hc_mesh_layout *mesh, hc_mesh_table tables[HC_MAX_MESH_TABLES])
{
    if (!mesh) return 0;
    const hc_shapes *shapes = mesh->shapes;
    const int64_t cells = mesh->cell_count, *corner_count = &shapes->first_corner[cells];
    const hc_mesh_table all[HC_MAX_MESH_TABLES] = {
        {HC_VTK_GROUP "/NumberOfPoints", HC_TABLE_INTEGERS, &shapes->point_count, 1},
        {HC_VTK_GROUP "/NumberOfCells", HC_TABLE_INTEGERS, &shapes->cell_count, 1},
        {HC_VTK_GROUP "/NumberOfConnectivityIds", HC_TABLE_INTEGERS, corner_count, 1},
        {HC_VTK_GROUP "/Points", HC_TABLE_REALS, shapes->points, shapes->point_count, HC_AXES},
        {HC_VTK_GROUP "/Connectivity", HC_TABLE_INTEGERS, shapes->corners, *corner_count},
        {HC_VTK_GROUP "/Offsets", HC_TABLE_INTEGERS, shapes->first_corner, cells + 1},
        {HC_VTK_GROUP "/Types", HC_TABLE_BYTES, shapes->kinds, cells},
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

int64_t hc_mesh_table_bytes(const hc_mesh_table *table)
{
    return table->rows * hc_greater(table->columns, 1) * (table->kind == HC_TABLE_BYTES ? 1 : 8);
}

static hc_status write_pairs(const hc_mesh_table *table, const hc_path *draft, const char *path,
                             hc_error *err)
{
    const double *point = table->values;
    double(*batch)[2] = malloc(BATCH_POINTS * sizeof *batch);
    hc_status status = batch ? HC_OK : hc_fail_memory(err);
    for (int64_t first = 0; !status && first < table->rows; first += BATCH_POINTS) {
        const size_t count = (size_t)hc_lesser(BATCH_POINTS, table->rows - first);
        for (size_t p = 0; p < count; p++, point += HC_AXES) memcpy(batch[p], point, sizeof *batch);
        status = hc_draft_write(draft, path, batch, count * sizeof *batch,
                                table->offset + first * (int64_t)sizeof *batch, err);
    }
    free(batch);
    return status;
}

hc_status hc_mesh_table_write(const hc_mesh_table *table, const hc_path *draft, const char *path,
                              hc_error *err)
{
    if (table->columns == 2) return write_pairs(table, draft, path, err);
    return hc_draft_write(draft, path, table->values, (size_t)hc_mesh_table_bytes(table),
                          table->offset, err);
}
