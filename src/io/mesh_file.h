// The bytes of a Gmsh file or a file of points. Not collective.
#pragma once

#include <stddef.h>

#include "base/error.h"

/// `path` may be a pipe, but no device. `(*bytes)[*length]` is 0, and the caller frees `*bytes`,
/// even after a failure.
hc_status hc_mesh_file_read(const char *path, char **bytes, size_t *length, hc_error *err);
