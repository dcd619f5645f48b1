#include "io/h5_draft.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DATASET_OVERHEAD = 1024, NAME_COPIES = 8, IMAGE_GROWTH = 4096 };

int64_t hc_h5_dataset_bytes(const char *name, int64_t content)
{
    return DATASET_OVERHEAD + NAME_COPIES * (int64_t)strlen(name) + content;
}

// Without the times of creation, equal contents make equal files.
static hid_t timeless(hc_h5 *h5, hid_t class)
{
    const hid_t creation = hc_h5_keep(h5, H5Pcreate(class));
    H5Pset_obj_track_times(creation, false);
    return creation;
}

// The format of HDF5 1.8 is the oldest whose records have checksums, so that HDF5 notices damage
// to them before it acts on it.
static hid_t checked_access(hc_h5 *h5)
{
    const hid_t access = hc_h5_file_access(h5);
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
    return access;
}

static hc_status outcome(const hc_h5_draft *draft, hc_error *err)
{
    if (!draft->h5.failed) return HC_OK;
    return hc_fail(err, HC_FAILED, "cannot write %s: %s", draft->path, draft->h5.reason);
}

// The memory is ours, so that it outlasts the file. H5Fget_file_image() would give an image whose
// first checksum is wrong.

static void *resize_image(void *image, size_t bytes, H5FD_file_image_op_t why, void *user)
{
    (void)why;
    hc_h5_draft *draft = user;
    if (!(image = realloc(image, bytes))) return NULL;
    draft->image_bytes = bytes;
    return draft->image = image;
}

static herr_t keep_image(void *image, H5FD_file_image_op_t why, void *user)
{
    (void)image, (void)why, (void)user;
    return 0;
}

static void *share_draft(void *draft) { return draft; }

static herr_t keep_draft(void *draft)
{
    (void)draft;
    return 0;
}

void hc_h5_draft_begin(hc_h5_draft *draft, const char *path)
{
    *draft = (hc_h5_draft){.path = path};
    hc_h5 *h5 = &draft->h5;
    hc_h5_begin(h5);
    const hid_t access = checked_access(h5), creation = timeless(h5, H5P_FILE_CREATE);
    H5Pset_fapl_core(access, IMAGE_GROWTH, false);
    H5Pset_file_image_callbacks(access,
                                &(H5FD_file_image_callbacks_t){.image_realloc = resize_image,
                                                               .image_free = keep_image,
                                                               .udata_copy = share_draft,
                                                               .udata_free = keep_draft,
                                                               .udata = draft});
    // A name that no file can have: HDF5 would first read one that had it into memory.
    draft->file = hc_h5_keep(h5, H5Fcreate("/dev/null/draft", H5F_ACC_TRUNC, creation, access));
}

hc_status hc_h5_draft_save(hc_h5_draft *draft, int64_t reserved, int64_t records, hc_error *err)
{
    hc_h5 *h5 = &draft->h5;
    hc_h5_close_to(h5, 0);
    HC_TRY(outcome(draft, err));
    hc_path name;
    HC_TRY(hc_draft_create(draft->path, draft->image, draft->image_bytes, reserved, &name, err));
    draft->draft = name;
    const hid_t access = checked_access(h5);
    H5Pset_fapl_sec2(access); // whatever HDF5_DRIVER says
    H5Pset_alignment(access, 1, sizeof(double));
    if (records) H5Pset_meta_block_size(access, (hsize_t)records);
    draft->file = hc_h5_keep(h5, H5Fopen(name.text, H5F_ACC_RDWR, access));
    return HC_OK;
}

hc_status hc_h5_draft_end(hc_h5_draft *draft, hc_status status, hc_path *name, hc_error *err)
{
    hc_h5_end(&draft->h5);
    free(draft->image);
    if (!status) status = outcome(draft, err);
    if (status && *draft->draft.text) unlink(draft->draft.text);
    if (!status) *name = draft->draft;
    return status;
}

hid_t hc_h5_add_group(hc_h5 *h5, hid_t parent, const char *name)
{
    const hid_t creation = timeless(h5, H5P_GROUP_CREATE);
    return hc_h5_keep(h5, H5Gcreate2(parent, name, H5P_DEFAULT, creation, H5P_DEFAULT));
}

hid_t hc_h5_text_type(hc_h5 *h5, const char *text, H5T_cset_t encoding)
{
    const hid_t type = hc_h5_keep(h5, H5Tcopy(H5T_C_S1));
    H5Tset_size(type, *text ? strlen(text) : 1);
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    H5Tset_cset(type, encoding);
    return type;
}

static hid_t space_of(hc_h5 *h5, int rank, const hsize_t *shape)
{
    return hc_h5_keep(h5, rank ? H5Screate_simple(rank, shape, NULL) : H5Screate(H5S_SCALAR));
}

void hc_h5_add_attribute(hc_h5 *h5, hid_t object, const char *name, hid_t type, hsize_t count,
                         const void *values)
{
    const int mark = h5->open_count;
    const hid_t space = space_of(h5, count > 0, &count);
    H5Awrite(hc_h5_keep(h5, H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT)), type,
             values);
    hc_h5_close_to(h5, mark);
}

static hid_t create_dataset(hc_h5 *h5, hid_t group, const char *name, hid_t type, int rank,
                            const hsize_t *shape)
{
    const hid_t space = space_of(h5, rank, shape), creation = timeless(h5, H5P_DATASET_CREATE);
    H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    return hc_h5_keep(h5, H5Dcreate2(group, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
}

void hc_h5_add_dataset(hc_h5 *h5, hid_t group, const char *name, hid_t type, int rank,
                       const hsize_t *shape, const void *values)
{
    const int mark = h5->open_count;
    H5Dwrite(create_dataset(h5, group, name, type, rank, shape), type, H5S_ALL, H5S_ALL,
             H5P_DEFAULT, values);
    hc_h5_close_to(h5, mark);
}

int64_t hc_h5_place(hc_h5 *h5, hid_t group, const char *name, hid_t type, int rank,
                    const hsize_t *shape)
{
    const int mark = h5->open_count;
    const haddr_t offset = H5Dget_offset(create_dataset(h5, group, name, type, rank, shape));
    hc_h5_close_to(h5, mark);
    return (int64_t)offset;
}
