// Gmsh's MSH files: 4.1 and 2.2, ASCII or binary, with first-order elements.
#pragma once

#include <stddef.h>

#include "mesh/mesh.h"
#include "mesh/shapes.h"

/// Whether a file is meant as one. `bytes[length]` is 0.
bool hc_gmsh_recognise(const char *bytes, size_t length);

/// The cells are the elements of the highest dimension, with their centroids as sites.
/// Groups are the physical groups that hold any faces, then any cells, each in the order of their
/// tags. A group of faces and one of cells can have the same name.
/// `bytes[length]` is 0, and `name` is for messages.
/// The caller frees `mesh` and `shapes`, even after a failure.
hc_status hc_gmsh_parse(const char *name, const char *bytes, size_t length, hc_mesh *mesh,
                        hc_shapes *shapes, hc_error *err);
