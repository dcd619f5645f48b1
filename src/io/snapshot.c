// Rank 0 makes the file with serial HDF5 and says where the arrays lie in it. All ranks then write
// their boxes straight to those places, and add up the checksum of what they write. Once all of it
// is on the disk, rank 0 seals the file with the total and gives it its name.
#include "io/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "comm/file.h"
#include "io/checksum.h"
#include "io/errand.h"
#include "io/slab.h"
#include "io/vtkhdf.h"

enum { SLAB_BYTES = 1 << 26 };

struct hc_snapshot_writer {
    hc_comm *comm;
    bool leads;
    hc_path path;
    hc_snapshot snapshot;
    hc_vtkhdf places; // the tables and the seal's are known to rank 0 alone
    uint64_t checksum;
    hc_errand errand;
    int64_t offsets[];
};

static hc_file_array in_file(const hc_piece *piece, int64_t offset)
{
    return (hc_file_array){
        offset, {piece->size[0], piece->size[1], piece->size[2]}, hc_bytes_per_cell(piece)};
}

static int64_t piece_bytes(const hc_piece *piece)
{
    return hc_piece_cells(piece) * hc_bytes_per_cell(piece);
}

int64_t hc_snapshot_staging_bytes(const hc_grid_arrays *grid)
{
    int64_t bytes = 0;
    for (int a = 0; a < grid->array_count; a++) {
        const hc_piece piece = hc_grid_piece(grid, a);
        bytes += piece_bytes(&piece);
    }
    return bytes;
}

// Taking the arrays

typedef struct {
    hc_snapshot_writer *writer;
    hc_comm_file *file;
    int64_t offset;
} stream;

// Ranks differ in their number of slabs, and those that run out go on with empty ones.
static hc_status stream_part(const hc_piece *part, const void *values, void *user, hc_error *err)
{
    const stream *out = user;
    const hc_file_array array = in_file(part, out->offset);
    out->writer->checksum +=
        hc_checksum_in_file(part, values, out->offset, out->writer->snapshot.threads);
    hc_slab slab = {.piece = part, .max_cells = SLAB_BYTES / array.cell_bytes};
    while (hc_comm_any(out->writer->comm, hc_slab_next(&slab))) {
        const char *first = (const char *)values + slab.first * array.cell_bytes;
        HC_TRY(hc_comm_file_write(out->file, &array, &slab.box, first, err));
    }
    return HC_OK;
}

static hc_status stream_arrays(hc_snapshot_writer *writer, hc_error *err)
{
    const hc_snapshot *snapshot = &writer->snapshot;
    stream out = {writer};
    hc_status status = hc_comm_file_open(writer->comm, writer->places.draft.text, &out.file, err);
    for (int a = 0; !status && a < snapshot->grid->array_count; a++) {
        out.offset = writer->offsets[a];
        status = snapshot->visit(snapshot->source, a, stream_part, &out, err);
    }
    return hc_comm_file_close(out.file, status, err);
}

static hc_status stage_part(const hc_piece *part, const void *values, void *user, hc_error *err)
{
    (void)err;
    char **next = user;
    *next = mempcpy(*next, values, (size_t)piece_bytes(part));
    return HC_OK;
}

static hc_status stage_arrays(const hc_snapshot *snapshot, hc_error *err)
{
    char *next = snapshot->staging;
    for (int a = 0; a < snapshot->grid->array_count; a++)
        HC_TRY(snapshot->visit(snapshot->source, a, stage_part, (void *)&next, err));
    return HC_OK;
}

// The errand. Its parts return 0, or an error's number.

static int write_staged(hc_snapshot_writer *writer, int descriptor)
{
    const hc_grid_arrays *grid = writer->snapshot.grid;
    const char *next = writer->snapshot.staging;
    for (int a = 0; next && a < grid->array_count; a++) {
        const hc_piece piece = hc_grid_piece(grid, a);
        const hc_file_array array = in_file(&piece, writer->offsets[a]);
        writer->checksum += hc_checksum_in_file(&piece, next, array.offset, 1);
        for (int b = 0; b < piece.box_count; b++) {
            if (hc_write_box(descriptor, &array, &piece.boxes[b], next)) return errno;
            next += hc_box_cells(&piece.boxes[b]) * array.cell_bytes;
        }
    }
    return 0;
}

// Reads back all that lies before, between and after the arrays, to add it to the checksum.
static int sum_the_rest(hc_snapshot_writer *writer, int descriptor)
{
    const hc_grid_arrays *grid = writer->snapshot.grid;
    for (int64_t from = 0;;) {
        int next = -1;
        for (int a = 0; a < grid->array_count; a++)
            if (writer->offsets[a] >= from &&
                (next < 0 || writer->offsets[a] < writer->offsets[next]))
                next = a;
        const int64_t end = next < 0 ? INT64_MAX : writer->offsets[next];
        const int number = hc_checksum_range(descriptor, from, end, &writer->checksum);
        if (number || next < 0) return number;
        const hc_piece piece = hc_grid_piece(grid, next);
        from = end + piece.size[0] * piece.size[1] * piece.size[2] * hc_bytes_per_cell(&piece);
    }
}

static hc_status complete(void *data, hc_error *err)
{
    hc_snapshot_writer *writer = data;
    const hc_snapshot *snapshot = &writer->snapshot;
    const hc_vtkhdf *places = &writer->places;
    for (int t = 0; t < places->table_count; t++)
        HC_TRY(hc_mesh_table_write(&places->tables[t], &places->draft, writer->path.text, err));
    for (int c = 0; writer->leads && !snapshot->is_expendable && c < HC_MAX_COMPANIONS; c++)
        if (snapshot->companions[c]) HC_TRY(hc_file_sync(snapshot->companions[c], err));

    const int descriptor = open(places->draft.text, O_RDWR | O_CLOEXEC);
    if (descriptor < 0) return hc_write_outcome(writer->path.text, errno, err);
    int number = write_staged(writer, descriptor);
    if (!number && writer->leads) number = sum_the_rest(writer, descriptor);
    if (!number && !snapshot->is_expendable && fsync(descriptor)) number = errno;
    if (close(descriptor) && !number) number = errno;
    return hc_write_outcome(writer->path.text, number, err);
}

// Beginning and finishing

static hc_status take_arrays(hc_snapshot_writer *writer, hc_error *err)
{
    const hc_snapshot *snapshot = &writer->snapshot;
    const size_t count = (size_t)snapshot->grid->array_count;
    hc_comm_broadcast(writer->comm, 0, &writer->places.draft, sizeof writer->places.draft);
    hc_comm_broadcast(writer->comm, 0, writer->offsets, count * sizeof *writer->offsets);
    if (!count) return HC_OK;
    return snapshot->staging ? stage_arrays(snapshot, err) : stream_arrays(writer, err);
}

static hc_status abandon(hc_snapshot_writer *writer, hc_status status)
{
    if (writer && writer->leads && *writer->places.draft.text) unlink(writer->places.draft.text);
    free(writer);
    return status;
}

hc_status hc_snapshot_begin(hc_comm *comm, const char *path, const hc_snapshot *snapshot,
                            hc_snapshot_writer **begun, hc_error *err)
{
    *begun = NULL;
    const size_t count = (size_t)snapshot->grid->array_count;
    hc_snapshot_writer *writer = calloc(1, sizeof *writer + count * sizeof *writer->offsets);
    if (!writer) return hc_comm_agree(comm, hc_fail_memory(err), err);
    writer->comm = comm;
    writer->leads = hc_comm_rank(comm) == 0;
    snprintf(writer->path.text, sizeof writer->path.text, "%s", path);
    writer->snapshot = *snapshot;
    writer->places.arrays = writer->offsets;

    hc_status status =
        writer->leads ? hc_vtkhdf_create(path, snapshot, &writer->places, err) : HC_OK;
    status = hc_comm_agree(comm, status, err);
    if (!status) status = take_arrays(writer, err);
    if (status) return abandon(writer, status);
    hc_errand_start(&writer->errand, complete, writer);
    *begun = writer;
    return HC_OK;
}

bool hc_snapshot_is_busy(const hc_snapshot_writer *writer)
{
    return hc_comm_any(writer->comm, hc_errand_is_busy(&writer->errand));
}

static hc_status seal(const hc_snapshot_writer *writer, hc_error *err)
{
    const hc_path *draft = &writer->places.draft;
    const char *path = writer->path.text;
    HC_TRY(hc_draft_write(draft, path, &writer->checksum, sizeof writer->checksum,
                          writer->places.seal, err));
    if (!writer->snapshot.is_expendable) return hc_draft_publish(draft, path, err);
    return hc_file_rename(draft->text, path, err);
}

hc_status hc_snapshot_finish(hc_snapshot_writer *writer, hc_error *err)
{
    hc_comm *comm = writer->comm;
    hc_status status = hc_comm_agree(comm, hc_errand_await(&writer->errand, err), err);
    if (!status) {
        hc_comm_reduce_i64(comm, HC_COMM_SUM, (int64_t *)&writer->checksum, 1);
        status = hc_comm_agree(comm, writer->leads ? seal(writer, err) : HC_OK, err);
    }
    if (status) return abandon(writer, status);
    free(writer);
    return HC_OK;
}

hc_status hc_snapshot_write(hc_comm *comm, const char *path, const hc_snapshot *snapshot,
                            hc_error *err)
{
    hc_snapshot_writer *writer;
    const hc_status status = hc_snapshot_begin(comm, path, snapshot, &writer, err);
    return writer ? hc_snapshot_finish(writer, err) : status;
}

hc_status hc_snapshot_check_writable(hc_comm *comm, const char *path, hc_error *err)
{
    const bool leads = hc_comm_rank(comm) == 0;
    hc_path draft = {""};
    HC_TRY(hc_comm_agree(comm, leads ? hc_draft_create(path, "", 0, 0, &draft, err) : HC_OK, err));
    hc_comm_broadcast(comm, 0, &draft, sizeof draft);
    hc_comm_file *file;
    hc_status status = hc_comm_file_open(comm, draft.text, &file, err);
    status = hc_comm_file_close(file, status, err);
    if (leads) unlink(draft.text);
    return status;
}
