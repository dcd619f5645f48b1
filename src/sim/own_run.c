// Letting a simulation go on in the folder that it wrote last, as a resumed one would.
#include "io/archive.h"
#include "sim/private.h"

void hc_sim_note_saved(hc_sim *sim, const char *path)
{
    hc_own_snapshot *own = &sim->past.own;
    own->step = sim->now.step;
    if (sim->info.rank || stat(path, &own->file)) own->file = (struct stat){0};
    sim->past.is_altered = false;
}

bool hc_sim_is_altered(const hc_sim *sim) { return sim->past.is_altered; }

bool hc_sim_was_set(const hc_sim *sim) { return sim->past.first.count || sim->past.is_altered; }

// By the file and not its name, which may be spelt otherwise, or have gone to another run's.
static bool is_own(const hc_own_snapshot *own, const char *path)
{
    const struct stat *then = &own->file;
    struct stat now;
    return !stat(path, &now) && now.st_dev == then->st_dev && now.st_ino == then->st_ino &&
           now.st_mtim.tv_sec == then->st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == then->st_mtim.tv_nsec;
}

static hc_status read_back(const char *folder, const char *path, int64_t step, hc_arena *arena,
                           const hc_resumption **found, hc_error *err)
{
    HC_CATCH(arena, err);
    hc_resumption *own = HC_NEW(arena, hc_resumption, 1);
    *own = (hc_resumption){.folder = folder,
                           .snapshot = hc_arena_format(arena, "%s", path),
                           .latest_step = step,
                           .has_checkpoint = true,
                           .changes = "",
                           .is_own = true};
    *found = own;
    return hc_checkpoint_read(path, arena, &own->checkpoint, err);
}

hc_status hc_sim_find_own_run(hc_sim *sim, const char *folder, hc_arena *arena,
                              const hc_resumption **found, hc_error *err)
{
    const hc_own_snapshot *own = &sim->past.own;
    hc_comm *comm = sim->setup->comm;
    hc_path path;
    hc_error ignored;
    if (hc_path_join(folder, hc_snapshot_name(own->step).text, &path, &ignored) ||
        !hc_comm_any(comm, own->file.st_nlink && is_own(own, path.text)))
        return HC_OK;
    return hc_comm_agree(comm, read_back(folder, path.text, own->step, arena, found, err), err);
}
