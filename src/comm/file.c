// Each write sets a file view of one box per rank, so that MPI can merge the ranks' short rows
// into long transfers. Unlike the rest of MPI, its file calls return their errors.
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

static int64_t offset_of(const hc_file_array *array, int64_t i, int64_t j, int64_t k)
{
    return array->offset + (i + array->size[0] * (j + array->size[1] * k)) * array->cell_bytes;
}

int hc_write_box(int descriptor, const hc_file_array *array, const hc_box *box, const void *values)
{
    const char *next = values;
    const int64_t width = hc_box_extent(box, 0);
    const int64_t rows_at_once = width == array->size[0] ? hc_box_extent(box, 1) : 1;
    const int64_t bytes = rows_at_once * width * array->cell_bytes;
    for (int64_t k = box->lo[2]; k < box->hi[2]; k++)
        for (int64_t j = box->lo[1]; j < box->hi[1]; j += rows_at_once, next += bytes)
            if (hc_write_at(descriptor, next, (size_t)bytes, offset_of(array, box->lo[0], j, k)))
                return errno;
    return 0;
}

static hc_status agree_on(const hc_comm_file *file, int code, hc_error *err)
{
    hc_status status = HC_OK;
    if (code != MPI_SUCCESS) {
        char reason[MPI_MAX_ERROR_STRING];
        int length;
        MPI_Error_string(code, reason, &length);
        status = hc_fail(err, HC_FAILED, "cannot write %s: %s", file->path, reason);
    }
    return hc_comm_agree(file->comm, status, err);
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
    return agree_on(file, code, err);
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

// The bytes of `box` within `array`, counted from the first of them.
static MPI_Datatype box_type(const hc_file_array *array, const hc_box *box)
{
    MPI_Datatype type;
    MPI_Type_contiguous((int)hc_box_extent(box, 0) * array->cell_bytes, MPI_BYTE, &type);
    MPI_Aint stride = array->cell_bytes;
    for (int axis = 1; axis < HC_AXES; axis++) {
        stride *= array->size[axis - 1];
        MPI_Datatype inner = type;
        MPI_Type_create_hvector((int)hc_box_extent(box, axis), 1, stride, inner, &type);
        MPI_Type_free(&inner);
    }
    MPI_Type_commit(&type);
    return type;
}

hc_status hc_comm_file_write(hc_comm_file *file, const hc_file_array *array, const hc_box *box,
                             const void *values, hc_error *err)
{
    if (is_alone(file))
        return hc_write_box(file->descriptor, array, box, values) ? fail_directly(file, err)
                                                                  : HC_OK;
    const int64_t bytes = hc_box_cells(box) * array->cell_bytes;
    assert(bytes <= HC_COMM_PIECE_BYTES);
    // A rank with nothing to write still needs a view, and one that is not empty.
    const hc_box view = bytes ? *box : (hc_box){.hi = {1, 1, 1}};
    const int64_t start = offset_of(array, view.lo[0], view.lo[1], view.lo[2]);

    MPI_Datatype type = box_type(array, &view);
    int code = MPI_File_set_view(file->handle, start, MPI_BYTE, type, "native", MPI_INFO_NULL);
    MPI_Type_free(&type);
    HC_TRY(agree_on(file, code, err));

    MPI_Status outcome;
    int written = 0;
    code = MPI_File_write_all(file->handle, values, (int)bytes, MPI_BYTE, &outcome);
    if (code == MPI_SUCCESS && bytes) MPI_Get_count(&outcome, MPI_BYTE, &written);
    // Open MPI reports a failed write only as a short one.
    if (code == MPI_SUCCESS && written != bytes) code = MPI_ERR_IO;
    return agree_on(file, code, err);
}

hc_status hc_comm_file_close(hc_comm_file *file, hc_status status, hc_error *err)
{
    if (!file) return status;
    const int code = is_alone(file) ? close(file->descriptor) : MPI_File_close(&file->handle);
    if (!status && !is_alone(file)) status = agree_on(file, code, err);
    if (!status && code) status = fail_directly(file, err);
    free(file);
    return status;
}
