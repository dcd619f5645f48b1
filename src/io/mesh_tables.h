// The datasets in which a snapshot stores its mesh. For the rank that holds the mesh.
#pragma once

#include "io/disk.h"
#include "io/mesh_layout.h"

#define HC_VTK_GROUP "VTKHDF"
#define HC_MESH_GROUP "mesh"

typedef enum {
    HC_TABLE_BYTES,           ///< uint8_t
    HC_TABLE_INTEGERS,        ///< int64_t
    HC_TABLE_NARROW_INTEGERS, ///< int64_t, stored as int32_t
    HC_TABLE_REALS,           ///< double
} hc_table_kind;

typedef struct {
    const char *path;
    hc_table_kind kind;
    const void *values;
    int64_t rows;
    int columns;    ///< if the values are points, how many of their HC_AXES are stored; else 0
    int64_t offset; ///< in the file, once it has a place there
} hc_mesh_table;

enum { HC_MAX_MESH_TABLES = 18 };

/// For all that joins cells to their faces and points: narrow if it fits.
hc_table_kind hc_index_kind(const hc_shapes *shapes);

/// In a file.
int hc_table_value_bytes(hc_table_kind kind);

/// Returns their number, which is 0 if `mesh` is NULL. The tables borrow from it.
int hc_mesh_tables_list(const hc_mesh_layout *mesh, hc_mesh_table tables[HC_MAX_MESH_TABLES]);

int64_t hc_mesh_table_bytes(const hc_mesh_table *table);

/// Writes the values at the table's offset in the draft of `path`.
hc_status hc_mesh_table_write(const hc_mesh_table *table, const hc_path *draft, const char *path,
                              hc_error *err);
