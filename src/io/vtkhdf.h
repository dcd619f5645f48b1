// The HDF5 structure of a snapshot, which one rank makes.
#pragma once

#include "io/mesh_tables.h"
#include "io/snapshot.h"

/// At which bytes of a draft its contents are to go.
typedef struct {
    hc_path draft;
    int64_t *arrays; ///< the caller's, with room for each
    int64_t seal;
    hc_mesh_table tables[HC_MAX_MESH_TABLES];
    int table_count;
} hc_vtkhdf;

/// Creates the draft of `path`, complete but for those contents. Leaves nothing behind on failure.
hc_status hc_vtkhdf_create(const char *path, const hc_snapshot *snapshot, hc_vtkhdf *places,
                           hc_error *err);
