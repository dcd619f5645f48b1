// Ranks merge their short rows, and each writes its share through MPI-IO, which knows what a shared
// file system needs. Unlike the rest of MPI, its file calls return their errors.
//
// A lone rank has nothing to merge, and writes directly. It must: Open MPI's file calls use a
// session folder that all runs started without a launcher share, and that the first to end removes.
#include "comm/file.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/write.h"
#include "comm/merge.h"
#include "comm/private.h"

struct hc_comm_file {
    hc_comm *comm;
    const char *path;
    MPI_File handle;
    int descriptor; // in place of the handle, for a lone rank
};

static bool is_alone(const hc_comm_file *file) { return file->comm->size == 1; }

static hc_status fail_directly(const hc_comm_file *file, hc_error *err)
{
    return hc_fail(err, HC_FAILED, "cannot write %s: %s", file->path, strerror(errno));
}

static hc_runs runs_of(const hc_file_array *array, const hc_box *box)
{
    const int64_t row = array->size[0] * array->cell_bytes, plane = row * array->size[1];
    hc_runs runs = {.bytes = hc_box_extent(box, 0) * array->cell_bytes,
                    .first = array->offset + box->lo[0] * array->cell_bytes + box->lo[1] * row +
                             box->lo[2] * plane,
                    .row_pitch = row,
                    .rows = hc_box_extent(box, 1),
                    .plane_pitch = plane};
    if (runs.bytes == row) {
        runs.bytes *= runs.rows;
        runs.rows = 1;
    }
    if (runs.bytes == plane) runs.bytes *= hc_box_extent(box, 2);
    if (runs.bytes) runs.count = hc_box_cells(box) * array->cell_bytes / runs.bytes;
    return runs;
}

int hc_write_box(int descriptor, const hc_file_array *array, const hc_box *box, const void *values)
{
    const hc_runs runs = runs_of(array, box);
    for (int64_t i = 0; i < runs.count; i++)
        if (hc_write_at(descriptor, (const char *)values + i * runs.bytes, (size_t)runs.bytes,
                        hc_run_offset(&runs, i)))
            return errno;
    return 0;
}

static hc_status check(const hc_comm_file *file, int code, hc_error *err)
{
    if (code == MPI_SUCCESS) return HC_OK;
    return hc_fail(err, HC_FAILED, "cannot write %s: %s", file->path, hc_mpi_reason(code).text);
}

// MPI_File_open may hang if it fails on only some ranks, as it would on a disk of one node.
static hc_status check_reach(const hc_comm *comm, const char *path, hc_error *err)
{
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
    // It makes a name from the path and the rank in a buffer of 256 bytes, unchecked.
    if (strlen(path) > 235)
        return hc_fail(err, HC_FAILED,
                       "Open MPI 4 cannot write to a path of more than 235 bytes; use a shorter "
                       "or relative one than %s",
                       path);
#endif
    if (access(path, W_OK) == 0) return HC_OK;
    return hc_fail(err, HC_FAILED, "rank %d cannot write %s: %s; use a folder that all ranks share",
                   hc_comm_rank(comm), path, strerror(errno));
}

static hc_status open_file(hc_comm_file *file, hc_error *err)
{
    if (is_alone(file)) {
        file->descriptor = open(file->path, O_WRONLY | O_CLOEXEC);
        return file->descriptor < 0 ? fail_directly(file, err) : HC_OK;
    }
    HC_TRY(hc_comm_agree(file->comm, check_reach(file->comm, file->path, err), err));
    const char *prefix = "";
#ifdef MPICH
    // MPICH takes all before the first colon for the name of a file system.
    if (strchr(file->path, ':')) prefix = "ufs:";
#endif
    char name[PATH_MAX + 8];
    snprintf(name, sizeof name, "%s%s", prefix, file->path);
    const int code =
        MPI_File_open(file->comm->mpi, name, MPI_MODE_RDWR, MPI_INFO_NULL, &file->handle);
    // Files inherit their handler from one that the program may have made fatal.
    if (code == MPI_SUCCESS) MPI_File_set_errhandler(file->handle, MPI_ERRORS_RETURN);
    return hc_comm_agree(file->comm, check(file, code, err), err);
}

hc_status hc_comm_file_open(hc_comm *comm, const char *path, hc_comm_file **file, hc_error *err)
{
    *file = NULL;
    hc_comm_file *opened = malloc(sizeof *opened);
    hc_status status = hc_comm_agree(comm, opened ? HC_OK : hc_fail_memory(err), err);
    if (opened && !status) {
        *opened = (hc_comm_file){.comm = comm, .path = path};
        status = open_file(opened, err);
    }
    if (status)
        free(opened);
    else
        *file = opened;
    return status;
}

static hc_status write_run(void *argument, int64_t offset, const void *values, int64_t bytes,
                           hc_error *err)
{
    const hc_comm_file *file = argument;
    assert(bytes <= HC_COMM_PIECE_BYTES);
    MPI_Status outcome;
    HC_TRY(check(file,
                 MPI_File_write_at(file->handle, offset, values, (int)bytes, MPI_BYTE, &outcome),
                 err));
    int written;
    MPI_Get_count(&outcome, MPI_BYTE, &written);
    if (written == bytes) return HC_OK;
    // Open MPI reports a failed write only as a short one.
    return hc_fail(err, HC_FAILED,
                   "cannot write all of %s; check the room on its disk, and your quota",
                   file->path);
}

hc_status hc_comm_file_write(hc_comm_file *file, const hc_file_array *array, const hc_box *box,
                             const void *values, hc_error *err)
{
    if (is_alone(file))
        return hc_write_box(file->descriptor, array, box, values) ? fail_directly(file, err)
                                                                  : HC_OK;
    return hc_write_merged(file->comm, runs_of(array, box), values, write_run, file, err);
}

hc_status hc_comm_file_close(hc_comm_file *file, hc_status status, hc_error *err)
{
    if (!file) return status;
    const int code = is_alone(file) ? close(file->descriptor) : MPI_File_close(&file->handle);
    if (!status && !is_alone(file)) status = hc_comm_agree(file->comm, check(file, code, err), err);
    if (!status && code) status = fail_directly(file, err);
    free(file);
    return status;
}
