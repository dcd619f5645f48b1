// The HDF5 structure of a snapshot, which one rank makes.
#pragma once

#include "io/disk.h"
#include "io/snapshot.h"

/// Creates the draft of `path`, complete with any mesh but without the arrays' values, and says at
/// which byte each array starts. Leaves nothing behind on failure.
hc_status hc_vtkhdf_create(const char *path, const hc_snapshot *snapshot, hc_path *draft,
                           int64_t *offsets, hc_error *err);
