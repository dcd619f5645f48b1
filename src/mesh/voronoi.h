// Voronoi cells in a box that is walled or periodic along each axis.
#pragma once

#include "mesh/mesh.h"
#include "mesh/shapes.h"
#include "mesh/sites.h"

/// The result does not depend on `threads`. The caller frees `mesh`, even after a failure.
hc_status hc_voronoi_mesh(const hc_sites *sites, int threads, hc_mesh *mesh, hc_error *err);

/// The corners of the same cells. Likewise.
hc_status hc_voronoi_shapes(const hc_sites *sites, int threads, hc_shapes *shapes, hc_error *err);
