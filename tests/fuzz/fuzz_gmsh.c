// Gmsh files, and on to their faces. Each side of a mesh that is accepted must be fit for fluxes.
// layer: mesh
#include <math.h>
#include <string.h>

#include "mesh/gmsh.h"

static void check_mesh(const hc_mesh *mesh, const hc_shapes *shapes)
{
    for (int64_t cell = 0; cell < mesh->cell_count; cell++)
        if (!isnormal(mesh->volumes[cell]) || mesh->volumes[cell] < 0) abort();
    for (int64_t s = 0; s < mesh->first_side[mesh->cell_count]; s++) {
        const hc_side side = hc_mesh_side(mesh, s);
        if (!isnormal(side.area / side.distance) || side.area < 0 || side.distance < 0) abort();
        if (side.label >= mesh->label_count) abort();
    }
    for (int64_t c = 0; c < shapes->first_corner[shapes->cell_count]; c++)
        if (shapes->corners[c] < 0 || shapes->corners[c] >= shapes->point_count) abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    char *text = memcpy(calloc(length + 1, 1), bytes, length);
    hc_mesh mesh;
    hc_shapes shapes;
    hc_error err;
    const hc_status status = hc_gmsh_parse("mesh.msh", text, length, &mesh, &shapes, &err);
    if (status == HC_FAILED) abort();
    if (!status) check_mesh(&mesh, &shapes);
    hc_shapes_free(&shapes);
    hc_mesh_free(&mesh);
    free(text);
    return 0;
}
