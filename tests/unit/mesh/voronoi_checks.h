// Sites for the Voronoi tests, and the identities that every mesh of them must satisfy.
#pragma once

#include "testing.h"

#include <math.h>

#include "doubles.h"
#include "mesh/vector.h"
#include "mesh/voronoi.h"

/// A unit box that is periodic along the axes whose bits are set in `periodic`.
static inline hc_sites unit_box(int dim, int periodic)
{
    return (hc_sites){dim, {0}, {1, 1, 1}, {periodic & 1, periodic & 2, periodic & 4}};
}

static inline hc_sites scattered(hc_sites box, hc_scatter scatter, int64_t x, int64_t y, int64_t z,
                                 double jitter)
{
    hc_error err;
    assert_ok(hc_sites_generate(&box, scatter, (int64_t[]){x, y, z}, jitter, 7, &err), err);
    return box;
}

static inline void check_cell(const hc_mesh *mesh, int64_t cell, double tolerance)
{
    double surface = 0, reach = 0, cones = 0, opening[HC_AXES] = {0}, perot[HC_AXES][HC_AXES] = {0};
    for (int64_t s = mesh->first_side[cell]; s < mesh->first_side[cell + 1]; s++) {
        const hc_side side = hc_mesh_side(mesh, s);
        assert_true(side.area > 0 && side.distance > 0);
        surface += side.area;
        reach = fmax(reach, sqrt(hc_dot(side.centroid, side.centroid)));
        cones += side.area * side.distance / 2;
        for (int i = 0; i < HC_AXES; i++) {
            opening[i] += side.area * side.normal[i];
            for (int j = 0; j < HC_AXES; j++)
                perot[i][j] += side.area * side.normal[i] * side.centroid[j];
        }
    }
    const double volume = mesh->volumes[cell];
    assert_near(cones, mesh->dim * volume, tolerance * mesh->dim * volume);
    for (int i = 0; i < HC_AXES; i++) {
        assert_near(opening[i], 0, tolerance * surface);
        for (int j = 0; j < HC_AXES; j++)
            assert_near(perot[i][j], i == j && i < mesh->dim ? volume : 0,
                        tolerance * surface * reach);
    }
}

/// Builds and checks the mesh of `sites`, and frees their points.
static inline hc_mesh checked_mesh(hc_sites sites, double tolerance)
{
    hc_mesh mesh;
    hc_error err;
    assert_ok(hc_voronoi_mesh(&sites, 1, &mesh, &err), err);
    assert_int_equal(mesh.cell_count, sites.count);
    long double filled = 0;
    for (int64_t cell = 0; cell < mesh.cell_count; cell++) {
        assert_memory_equal(mesh.sites[cell], sites.points[cell], sizeof *mesh.sites);
        check_cell(&mesh, cell, tolerance);
        filled += mesh.volumes[cell];
    }
    for (int axis = 0; axis < sites.dim; axis++) filled /= sites.length[axis];
    assert_near((double)filled, 1, 1e-12);
    free(sites.points);
    return mesh;
}
