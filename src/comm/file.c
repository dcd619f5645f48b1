// Each write sets a file view of one box per rank, so that MPI can merge the ranks' short rows
// into long transfers. Unlike the rest of MPI, its file calls return their errors.
#include "comm/file.h"

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "comm/private.h"

struct hc_comm_file {
    hc_comm *comm;
    const char *path;
    MPI_File handle;
};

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

static int open_handle(hc_comm_file *file)
{
    const char *prefix = "";
#ifdef MPICH
    // MPICH takes all before the first colon for the name of a file system.
    if (strchr(file->path, ':')) prefix = "ufs:";
#endif
    char name[PATH_MAX + 8];
    snprintf(name, sizeof name, "%s%s", prefix, file->path);
    return MPI_File_open(file->comm->mpi, name, MPI_MODE_RDWR, MPI_INFO_NULL, &file->handle);
}

hc_status hc_comm_file_open(hc_comm *comm, const char *path, hc_comm_file **file, hc_error *err)
{
    *file = NULL;
    hc_comm_file *opened = malloc(sizeof *opened);
    hc_status status = opened ? check_reach(comm, path, err) : hc_fail_memory(err);
    status = hc_comm_agree(comm, status, err);
    if (opened && !status) {
        *opened = (hc_comm_file){.comm = comm, .path = path};
        status = agree_on(opened, open_handle(opened), err);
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
    MPI_Type_contiguous((int)hc_box_extent(box, 0) * array->element_bytes, MPI_BYTE, &type);
    MPI_Aint stride = array->element_bytes;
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
    const int64_t bytes = hc_box_cells(box) * array->element_bytes;
    assert(bytes <= HC_COMM_PIECE_BYTES);
    // A rank with nothing to write still needs a view, and one that is not empty.
    const hc_box view = bytes ? *box : (hc_box){.hi = {1, 1, 1}};
    const int64_t first = view.lo[0] + array->size[0] * (view.lo[1] + array->size[1] * view.lo[2]);

    MPI_Datatype type = box_type(array, &view);
    int code = MPI_File_set_view(file->handle, array->offset + first * array->element_bytes,
                                 MPI_BYTE, type, "native", MPI_INFO_NULL);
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

hc_status hc_comm_file_sync(hc_comm_file *file, hc_error *err)
{
    return agree_on(file, MPI_File_sync(file->handle), err);
}

void hc_comm_file_close(hc_comm_file *file)
{
    if (!file) return;
    MPI_File_close(&file->handle);
    free(file);
}
