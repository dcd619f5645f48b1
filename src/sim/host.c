#include "halocline/host.h"

#include <string.h>

#include "sim/private.h"

hc_status hc_check_launcher(hc_error *err) { return hc_comm_check_launcher(err); }

typedef struct {
    hc_comm *comm;
    bool (*is_interrupted)(void *user);
    void *user;
    bool has_come;
} watch;

static hc_status on_pulse(void *user, bool *ends, hc_error *err)
{
    (void)err;
    watch *w = user;
    w->has_come |= hc_comm_any(w->comm, w->is_interrupted(w->user));
    *ends = w->has_come;
    return HC_OK;
}

hc_status hc_sim_advance_interruptibly(hc_sim *sim, int64_t steps, double time,
                                       bool (*is_interrupted)(void *user), void *user,
                                       bool *interrupted, hc_error *err)
{
    watch w = {sim->setup->comm, is_interrupted, user};
    hc_sim_take_pulse(sim, on_pulse, &w);
    const hc_status status = hc_sim_advance_until(sim, steps, time, err);
    hc_sim_take_pulse(sim, NULL, NULL);
    *interrupted = w.has_come;
    return status;
}

hc_status hc_sim_agree(hc_sim *sim, hc_status status, hc_error *err)
{
    return hc_comm_agree(sim->setup->comm, status, err);
}

hc_status hc_sim_find(const hc_sim *sim, const char *name, hc_quantity *quantity, hc_error *err)
{
    hc_selection found;
    HC_TRY(hc_sim_select(sim, name, &found, err));
    *quantity = (hc_quantity){name, found.count, found.is_tuple, found.at_faces};
    return HC_OK;
}

static void copy_measures(const hc_mesh *mesh, size_t cells, const hc_mesh_arrays *to)
{
    for (size_t cell = 0; cell < cells; cell++)
        memcpy(to->sites + cell * mesh->dim, mesh->sites[cell], mesh->dim * sizeof *to->sites);
    memcpy(to->volumes, mesh->volumes, cells * sizeof *to->volumes);
    memcpy(to->first_side, mesh->first_side, (cells + 1) * sizeof *to->first_side);
    for (int64_t side = 0; side < mesh->first_side[cells]; side++)
        to->across[side] = hc_mesh_across(mesh, side);
}

hc_status hc_sim_gather_mesh(hc_sim *sim, const hc_mesh_arrays *arrays, hc_error *err)
{
    const hc_sim_info *info = &sim->info;
    if (!sim->setup->mesh) return hc_fail(err, HC_INVALID, "%s has a grid, not a mesh", info->name);
    const size_t cells = (size_t)info->size[0];
    if (info->rank == 0) copy_measures(&sim->setup->mesh->whole, cells, arrays);
    hc_comm *comm = sim->setup->comm;
    hc_comm_broadcast(comm, 0, arrays->sites, cells * info->dim * sizeof *arrays->sites);
    hc_comm_broadcast(comm, 0, arrays->volumes, cells * sizeof *arrays->volumes);
    hc_comm_broadcast(comm, 0, arrays->first_side, (cells + 1) * sizeof *arrays->first_side);
    hc_comm_broadcast(comm, 0, arrays->across, (size_t)info->sides * sizeof *arrays->across);
    return HC_OK;
}
