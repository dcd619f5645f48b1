// Building a mesh that has been opened, and dealing it out.
#include "sim/mesh.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "comm/alone.h"
#include "io/array.h"
#include "mesh/voronoi.h"

double hc_sim_mesh_host_bytes(const hc_sim_mesh *mesh)
{
    // A side takes its number, its neighbour, and room on its way to a card.
    const double per_cell = 60, per_side = 8 + 4 + 8,
                 to_build = mesh->outline.dim == 2 ? 400 : 1000;
    const double cells = (double)mesh->outline.cells;
    if (mesh->whole.cell_count)
        return cells * per_cell + 2 * (double)mesh->whole.face_count * per_side;
    return cells * (to_build + per_cell + (mesh->outline.dim == 2 ? 6 : 16) * per_side);
}

static hc_status build(hc_sim_mesh *mesh, hc_error *err)
{
    static const hc_scatter scatters[] = {[HC_MESH_LATTICE] = HC_LATTICE,
                                          [HC_MESH_JITTERED] = HC_JITTERED,
                                          [HC_MESH_RANDOM] = HC_RANDOM};
    const hc_mesh_request *request = &mesh->request;
    if (mesh->whole.cell_count) return HC_OK;
    if (request->origin != HC_MESH_FILE)
        HC_TRY(hc_sites_generate(&mesh->sites, scatters[request->origin], request->size,
                                 request->jitter, request->seed, err));
    const hc_status status = hc_voronoi_mesh(&mesh->sites, mesh->threads, &mesh->whole, err);
    if (status != HC_INVALID || !request->path) return status;
    return hc_fail(err, HC_INVALID, "%s: %s", request->path, err->message);
}

// Only a lone rank has several cards, so with several ranks each has the share of its number.
static hc_status send_shares(hc_sim_mesh *mesh, hc_comm *comm, hc_error *err)
{
    const int rank = hc_comm_rank(comm), ranks = hc_comm_size(comm);
    for (int r = 0; r < ranks; r++)
        hc_comm_broadcast(comm, 0, &mesh->shares[r].count, sizeof(hc_share_counts));
    HC_TRY(hc_comm_agree(
        comm, rank ? hc_mesh_share_allocate(&mesh->shares[rank], mesh->slice, err) : HC_OK, err));
    for (int r = 1; r < ranks; r++)
        for (int k = 0; k < HC_SHARE_TABLES && (rank == 0 || rank == r); k++) {
            const hc_share_table table = hc_mesh_share_table(&mesh->shares[r], mesh->slice, k);
            hc_comm_pass(comm, 0, r, *table.memory, table.bytes);
            if (rank) continue;
            free(*table.memory);
            *table.memory = NULL;
        }
    return HC_OK;
}

hc_status hc_sim_mesh_deal(hc_sim_mesh *mesh, hc_comm *comm, const hc_partition *partition,
                           hc_error *err)
{
    mesh->first_share = hc_comm_rank(comm);
    mesh->shares = calloc((size_t)partition->ranks, sizeof *mesh->shares);
    mesh->share_count = mesh->shares ? partition->ranks : 0;
    hc_status status = mesh->shares ? HC_OK : hc_fail_memory(err);
    if (!status && hc_comm_rank(comm) == 0) {
        status = build(mesh, err);
        if (!status) status = hc_mesh_cut(&mesh->whole, partition, mesh->slice, mesh->shares, err);
    }
    HC_TRY(hc_comm_agree_asleep(comm, status, err));
    if (!mesh->shares) return HC_FAILED;
    HC_TRY(send_shares(mesh, comm, err));

    mesh->layout = (hc_mesh_layout){mesh->outline.dim, mesh->outline.cells};
    for (int s = 0; s < mesh->share_count; s++)
        mesh->layout.side_count += mesh->shares[s].count.sides;
    mesh->sides = (hc_box){.hi = {mesh->layout.side_count, 1, 1}};
    return HC_OK;
}

// The first cell whose site is elsewhere, or -1. Files of one mesh may differ in their last digits.
static int64_t first_moved_site(const hc_mesh *whole, const double *sites)
{
    for (int64_t cell = 0; cell < whole->cell_count; cell++) {
        const double slack = 1e-6 * pow(whole->volumes[cell], 1.0 / whole->dim);
        for (int axis = 0; axis < whole->dim; axis++)
            if (!(fabs(*sites++ - whole->sites[cell][axis]) <= slack)) return cell;
    }
    return -1;
}

hc_status hc_sim_mesh_check_snapshot(const hc_sim_mesh *mesh, const char *path, hc_error *err)
{
    const hc_mesh *whole = &mesh->whole;
    const hc_box all = {.hi = {whole->cell_count, 1, 1}};
    const hc_piece piece = {1, {whole->cell_count, 1, 1}, sizeof(double), &all, 1, whole->dim};
    hc_error no_snapshot;
    if (hc_array_read(path, "mesh/sites", "sites", &piece, NULL, &no_snapshot)) return HC_OK;

    double *sites = malloc((size_t)whole->cell_count * hc_bytes_per_cell(&piece));
    if (!sites) return hc_fail_memory(err);
    const hc_status status = hc_array_read(path, "mesh/sites", "sites", &piece, sites, err);
    const int64_t moved = status ? -1 : first_moved_site(whole, sites);
    free(sites);
    if (moved < 0) return status;
    return hc_fail(err, HC_INVALID,
                   "%s is a snapshot of another mesh: its cell %" PRId64
                   " lies elsewhere; to load its values anyway, save them as .npy",
                   path, moved);
}

hc_status hc_sim_mesh_draw(hc_sim_mesh *mesh, bool with_sides, hc_error *err)
{
    const hc_mesh *whole = &mesh->whole;
    hc_mesh_layout *layout = &mesh->layout;
    if (!mesh->shapes.cell_count &&
        hc_voronoi_shapes(&mesh->sites, mesh->threads, &mesh->shapes, err)) {
        hc_shapes_free(&mesh->shapes);
        return err->status;
    }
    layout->shapes = &mesh->shapes;
    layout->sites = (const double(*)[HC_AXES])whole->sites;
    layout->volumes = whole->volumes;
    if (!with_sides || mesh->across) return HC_OK;

    if (!(mesh->across = malloc((size_t)layout->side_count * sizeof *mesh->across)))
        return hc_fail_memory(err);
    for (int64_t side = 0; side < layout->side_count; side++)
        mesh->across[side] = hc_mesh_across(whole, side);
    layout->first_side = whole->first_side;
    layout->across = mesh->across;
    return HC_OK;
}

void hc_sim_mesh_free(hc_sim_mesh *mesh)
{
    for (int s = 0; s < mesh->share_count; s++) hc_mesh_share_free(&mesh->shares[s]);
    free(mesh->shares);
    free(mesh->sites.points);
    hc_mesh_free(&mesh->whole);
    hc_shapes_free(&mesh->shapes);
    free(mesh->across);
}
