// A mesh's cells as XDMF's "mixed" topology lists them. The list has a file of its own, so that it
// is made once a run, and snapshots carry nothing for the sake of old readers. Not collective.
#pragma once

#include "base/error.h"
#include "mesh/shapes.h"

int64_t hc_xdmf_cells_entries(const hc_shapes *shapes);
int64_t hc_xdmf_cells_bytes(const hc_shapes *shapes);

/// The file holds integers of hc_index_kind() and nothing else. It appears whole or not at all.
hc_status hc_xdmf_cells_write(const char *path, const hc_shapes *shapes, hc_error *err);
