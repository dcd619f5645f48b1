// A dataset of an HDF5 file. HDF5 has three ways for a file to draw on other files: external
// links, external storage and virtual datasets. All are refused before they are followed.
#include <stdlib.h>

#include "base/text.h"
#include "io/h5.h"
#include "io/stored.h"

enum { MAX_LISTED = 24, CHUNK_CACHE_SLOTS = 10007, CHUNK_CACHE_BYTES = 64 << 20 };

typedef struct {
    hc_stored stored;
    hc_h5 h5;
    const char *path, *name;
    hid_t dataset, space;
    bool links_outside;
} h5_array;

static hc_status fail_reading(const h5_array *array, hc_error *err)
{
    return hc_fail(err, HC_INVALID, "cannot read %s: %s", array->path, array->h5.reason);
}

static hc_status fail_outside(const h5_array *array, hc_error *err)
{
    return hc_fail(err, HC_INVALID, "dataset '%s' of %s lies in another file; name that one",
                   array->name, array->path);
}

// NOLINTBEGIN(readability-non-const-parameter): HDF5 fixes the signature.
static herr_t refuse_link(const char *parent_file, const char *parent_group, const char *file,
                          const char *object, unsigned *flags, hid_t access, void *context)
// NOLINTEND(readability-non-const-parameter)
{
    (void)parent_file, (void)parent_group, (void)file, (void)object, (void)flags, (void)access;
    ((h5_array *)context)->links_outside = true;
    return -1;
}

typedef struct {
    hc_text text;
    int count;
} listing;

static herr_t list_dataset(hid_t group, const char *name, const H5L_info_t *link, void *context)
{
    listing *list = context;
    if (link->type != H5L_TYPE_HARD) return 0;
    const hid_t object = H5Oopen(group, name, H5P_DEFAULT);
    const bool is_dataset = H5Iget_type(object) == H5I_DATASET;
    H5Oclose(object);
    if (!is_dataset) return 0;
    hc_text_add(&list->text, "%s%s", list->count ? ", " : "",
                list->count < MAX_LISTED ? name : "...");
    return ++list->count > MAX_LISTED;
}

static hc_status fail_missing(const h5_array *array, hid_t file, hc_error *err)
{
    listing list = {0};
    // A snapshot has every array at the top, and much else below that would only distract.
    if (H5Lexists(file, "checkpoint", H5P_DEFAULT) > 0 &&
        H5Lexists(file, "VTKHDF", H5P_DEFAULT) > 0)
        H5Literate(file, H5_INDEX_NAME, H5_ITER_INC, NULL, list_dataset, &list);
    else
        H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, list_dataset, &list);
    char *names;
    HC_TRY(hc_text_finish(&list.text, &names, err));
    hc_error_set(err, HC_INVALID, "%s has no dataset '%s'; it has %s", array->path, array->name,
                 list.count ? names : "none");
    free(names);
    return HC_INVALID;
}

static hc_status check_storage(h5_array *array, hc_error *err)
{
    const hid_t creation = hc_h5_keep(&array->h5, H5Dget_create_plist(array->dataset));
    if (H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0)
        return fail_outside(array, err);
    if (H5Pall_filters_avail(creation) == 0)
        return hc_fail(err, HC_INVALID,
                       "dataset '%s' of %s is compressed in a way that this HDF5 library lacks; "
                       "save it with gzip or uncompressed",
                       array->name, array->path);
    return array->h5.failed ? fail_reading(array, err) : HC_OK;
}

static hc_status check_type(h5_array *array, hc_error *err)
{
    const H5T_class_t class = H5Tget_class(hc_h5_keep(&array->h5, H5Dget_type(array->dataset)));
    // h5py stores booleans as an enumeration.
    if (class == H5T_INTEGER || class == H5T_FLOAT || class == H5T_ENUM) return HC_OK;
    return hc_fail(err, HC_INVALID, "dataset '%s' of %s holds %s; save an array of real numbers",
                   array->name, array->path,
                   class == H5T_COMPOUND ? "complex numbers or records"
                   : class == H5T_STRING ? "text"
                                         : "elements of an unknown type");
}

static hc_status read_part(hc_stored *stored, const hc_piece *part, double *values, hc_error *err)
{
    h5_array *array = (h5_array *)stored;
    hsize_t start[HC_AXES + 1] = {0}, count[HC_AXES + 1];
    for (int d = 0; d < part->dim; d++) {
        start[d] = (hsize_t)part->boxes->lo[part->dim - 1 - d];
        count[d] = (hsize_t)hc_box_extent(part->boxes, part->dim - 1 - d);
    }
    count[part->dim] = (hsize_t)part->components;
    const hid_t memory = H5Screate_simple(stored->rank, count, NULL);
    H5Sselect_hyperslab(array->space, H5S_SELECT_SET, start, NULL, count, NULL);
    H5Dread(array->dataset, H5T_NATIVE_DOUBLE, memory, array->space, H5P_DEFAULT, values);
    H5Sclose(memory);
    return array->h5.failed ? fail_reading(array, err) : HC_OK;
}

static void close_array(hc_stored *stored)
{
    hc_h5_end(&((h5_array *)stored)->h5);
    free(stored);
}

hc_status hc_h5_open(const char *path, const char *dataset, hc_stored **stored, hc_error *err)
{
    h5_array *array = malloc(sizeof *array);
    if (!array) return hc_fail_memory(err);
    *array = (h5_array){
        .stored = {.read = read_part, .close = close_array}, .path = path, .name = dataset};
    *stored = &array->stored;
    hc_h5 *h5 = &array->h5;
    hc_h5_begin(h5);

    const hid_t file = hc_h5_keep(h5, H5Fopen(path, H5F_ACC_RDONLY, hc_h5_file_access(h5)));
    const hid_t access = hc_h5_keep(h5, H5Pcreate(H5P_DATASET_ACCESS));
    H5Pset_elink_cb(access, refuse_link, array);
    H5Pset_chunk_cache(access, CHUNK_CACHE_SLOTS, CHUNK_CACHE_BYTES, 1);
    if (h5->failed) return fail_reading(array, err);

    array->dataset = hc_h5_keep(h5, H5Dopen2(file, dataset, access));
    if (array->links_outside) return fail_outside(array, err);
    if (h5->failed) return fail_missing(array, file, err);
    HC_TRY(check_storage(array, err)); // first, as a virtual dataset opens files to find its shape
    HC_TRY(check_type(array, err));

    hsize_t shape[H5S_MAX_RANK];
    _Static_assert(H5S_MAX_RANK <= HC_STORED_MAX_RANK, "every shape must fit");
    array->space = hc_h5_keep(h5, H5Dget_space(array->dataset));
    array->stored.rank = H5Sget_simple_extent_dims(array->space, shape, NULL);
    for (int d = 0; d < array->stored.rank; d++) array->stored.shape[d] = (int64_t)shape[d];
    return h5->failed ? fail_reading(array, err) : HC_OK;
}

bool hc_h5_recognise(const char *path)
{
    hc_h5 h5;
    hc_h5_begin(&h5);
    const bool recognised = H5Fis_hdf5(path) > 0;
    hc_h5_end(&h5);
    return recognised;
}
