// Voronoi cells in a box that is walled or periodic along each axis.
#pragma once

#include "mesh/mesh.h"
#include "mesh/shapes.h"
#include "mesh/sites.h"

/// The result does not depend on `threads`. The caller frees `mesh`, even after a failure.
/// Sites must be farther than 1e-12 of the box from each other and from its walls.
hc_status hc_voronoi_mesh(const hc_sites *sites, int threads, hc_mesh *mesh, hc_error *err);

/// The same cells as polygons or polyhedra, each whole around its site even across a periodic seam.
/// They share corners, and lack details below a millionth of their size. Likewise.
hc_status hc_voronoi_shapes(const hc_sites *sites, int threads, hc_shapes *shapes, hc_error *err);
