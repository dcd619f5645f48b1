// Rank 0 makes the file with serial HDF5 and says where the arrays lie in it. All ranks then write
// their boxes straight to those places, and rank 0 gives the file its name.
#include "io/snapshot.h"

#include <stdlib.h>
#include <unistd.h>

#include "comm/file.h"
#include "io/slab.h"
#include "io/vtkhdf.h"

enum { SLAB_BYTES = 1 << 26 };

// Ranks differ in their number of slabs, and those that run out go on with empty ones.
static hc_status write_array(hc_comm *comm, hc_comm_file *file, int64_t offset,
                             const hc_piece *piece, const char *values, hc_error *err)
{
    const hc_file_array array = {
        offset, {piece->size[0], piece->size[1], piece->size[2]}, hc_bytes_per_cell(piece)};
    hc_slab slab = {.piece = piece, .max_cells = SLAB_BYTES / array.cell_bytes};
    for (;;) {
        const bool mine = hc_slab_next(&slab);
        int64_t any = mine;
        hc_comm_reduce_i64(comm, HC_COMM_MAX, &any, 1);
        if (!any) return HC_OK;
        const char *first = mine ? values + slab.first * array.cell_bytes : "";
        HC_TRY(hc_comm_file_write(file, &array, &slab.box, first, err));
    }
}

static hc_status write_arrays(hc_comm *comm, const char *draft, const hc_snapshot *snapshot,
                              const int64_t *offsets, hc_error *err)
{
    hc_comm_file *file;
    hc_status status = hc_comm_file_open(comm, draft, &file, err);
    for (int a = 0; !status && a < snapshot->grid->array_count; a++) {
        const hc_piece piece = hc_grid_piece(snapshot->grid, a);
        const void *values = NULL;
        status = hc_comm_agree(comm, snapshot->fetch(snapshot->source, a, &values, err), err);
        if (!status) status = write_array(comm, file, offsets[a], &piece, values, err);
    }
    if (!status) status = hc_comm_file_sync(file, err);
    hc_comm_file_close(file);
    return status;
}

hc_status hc_snapshot_write(hc_comm *comm, const char *path, const hc_snapshot *snapshot,
                            hc_error *err)
{
    const bool leads = hc_comm_rank(comm) == 0;
    const size_t count = (size_t)snapshot->grid->array_count;
    hc_path draft = {""};
    int64_t *offsets = calloc(count + 1, sizeof *offsets);
    hc_status status = offsets ? HC_OK : hc_fail_memory(err);
    if (leads && !status) status = hc_vtkhdf_create(path, snapshot, &draft, offsets, err);
    const bool drafted = leads && !status;

    status = hc_comm_agree(comm, status, err);
    if (offsets && !status) {
        hc_comm_broadcast(comm, 0, &draft, sizeof draft);
        hc_comm_broadcast(comm, 0, offsets, count * sizeof *offsets);
        status = write_arrays(comm, draft.text, snapshot, offsets, err);
    }
    free(offsets);
    if (drafted && status) unlink(draft.text);
    if (drafted && !status) status = hc_draft_publish(&draft, path, err);
    return hc_comm_agree(comm, status, err);
}

hc_status hc_snapshot_probe(hc_comm *comm, const char *path, hc_error *err)
{
    const bool leads = hc_comm_rank(comm) == 0;
    hc_path draft = {""};
    HC_TRY(hc_comm_agree(comm, leads ? hc_draft_create(path, "", 0, 0, &draft, err) : HC_OK, err));
    hc_comm_broadcast(comm, 0, &draft, sizeof draft);
    hc_comm_file *file;
    const hc_status status = hc_comm_file_open(comm, draft.text, &file, err);
    hc_comm_file_close(file);
    if (leads) unlink(draft.text);
    return status;
}
