// Files of points, and on to their Voronoi cells, which must fill the box.
// layer: mesh
#include <math.h>
#include <string.h>

#include "mesh/voronoi.h"

static void check_cells(const hc_sites *sites)
{
    hc_mesh mesh;
    hc_shapes shapes = {0};
    hc_error err;
    const hc_status status = hc_voronoi_mesh(sites, 1, &mesh, &err);
    if (status == HC_FAILED) abort();
    if (!status) {
        double volume = 0;
        for (int64_t cell = 0; cell < mesh.cell_count; cell++) {
            if (!(mesh.volumes[cell] > 0)) abort();
            volume += mesh.volumes[cell];
        }
        if (fabs(volume / pow(sites->length[0], sites->dim) - 1) > 1e-9) abort();
        if (hc_voronoi_shapes(sites, 1, &shapes, &err)) abort();
    }
    hc_shapes_free(&shapes);
    hc_mesh_free(&mesh);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    char *text = memcpy(calloc(length + 1, 1), bytes, length);
    for (int dim = 2; dim <= 3; dim++) {
        // The length picks the periodic axes, so that an input is a plain file.
        hc_sites sites = {dim, {-10, -10, -10}, {20, 20, 20}, {length & 1, length & 2, length & 4}};
        hc_error err;
        if (!hc_sites_parse(&sites, "points.csv", text, length, &err)) check_cells(&sites);
        free(sites.points);
    }
    free(text);
    return 0;
}
