// A simulation's mesh. Rank 0 reads, builds and cuts it, and deals each card its share.
#pragma once

#include "base/arena.h"
#include "comm/comm.h"
#include "domain/mesh_share.h"
#include "io/mesh_layout.h"
#include "lang/mesh.h"
#include "mesh/sites.h"

/// Starts zeroed.
typedef struct {
    hc_mesh_request request;
    hc_mesh_outline outline;
    hc_mesh_layout layout;
    int threads; ///< that build it
    int slice;
    hc_mesh_share *shares; ///< of all cards; those of other ranks have only their counts
    int share_count, first_share;
    double seconds; ///< that all this has taken
    hc_box sides;   ///< as one row

    // On rank 0 alone.
    hc_sites sites; ///< unless it is Gmsh's
    hc_mesh whole;
    hc_shapes shapes;
    int64_t *across;
} hc_sim_mesh;

/// Reads as much as the outline needs, which lives in `arena`. Collective.
hc_status hc_sim_mesh_open(hc_sim_mesh *mesh, hc_comm *comm, const hc_mesh_request *request,
                           hc_arena *arena, hc_error *err);

/// About the most that rank 0 has yet to allocate for it.
double hc_sim_mesh_host_bytes(const hc_sim_mesh *mesh);

/// Finishes it, and deals a share to each of the partition's ranks. Collective.
hc_status hc_sim_mesh_deal(hc_sim_mesh *mesh, hc_comm *comm, const hc_partition *partition,
                           hc_error *err);

/// Fails if the file is a snapshot whose cells are not these, in this order. On rank 0.
hc_status hc_sim_mesh_check_snapshot(const hc_sim_mesh *mesh, const char *path, hc_error *err);

/// Fills in the rest of the layout, on rank 0.
hc_status hc_sim_mesh_draw(hc_sim_mesh *mesh, bool with_sides, hc_error *err);

void hc_sim_mesh_free(hc_sim_mesh *mesh);
