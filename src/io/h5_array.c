// A dataset of an HDF5 file. HDF5 has three ways for a file to draw on other files: external
// links, external storage and virtual datasets. All are refused before they are followed.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "io/h5_chunks.h"

enum { MAX_LISTED = 24, CHUNK_CACHE_SLOTS = 100003, CHUNK_CACHE_BYTES = 64 << 20 };
static const double most_values = 0x1p50;

// A file while its dataset is being opened.
typedef struct {
    hc_h5 h5;
    const char *path, *name;
    hid_t file, dataset;
    bool links_outside;
} h5_array;

static hc_status fail_reading(const char *path, const hc_h5 *h5, hc_error *err)
{
    return hc_fail(err, HC_INVALID, "cannot read %s: %s", path, h5->reason);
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

// The caller frees `*names`.
static hc_status list_datasets(h5_array *array, char **names, int *count, hc_error *err)
{
    const hid_t file = array->file;
    listing list = {0};
    // A snapshot has every array at the top, and much else below that would only distract.
    if (H5Lexists(file, "checkpoint", H5P_DEFAULT) > 0 &&
        H5Lexists(file, "VTKHDF", H5P_DEFAULT) > 0)
        H5Literate(file, H5_INDEX_NAME, H5_ITER_INC, NULL, list_dataset, &list);
    else
        hc_h5_walk(&array->h5, file, list_dataset, &list);
    *count = list.count;
    return hc_text_finish(&list.text, names, err);
}

static hc_status fail_missing(h5_array *array, hc_error *err)
{
    char *names;
    int count;
    HC_TRY(list_datasets(array, &names, &count, err));
    hc_error_set(err, HC_INVALID, "%s has no dataset '%s'; it has %s", array->path, array->name,
                 count ? names : "none");
    free(names);
    return HC_INVALID;
}

// The caller frees `*name`, even after a failure.
static hc_status find_only_dataset(h5_array *array, char **name, hc_error *err)
{
    int count;
    HC_TRY(list_datasets(array, name, &count, err));
    if (array->h5.failed) return fail_reading(array->path, &array->h5, err);
    if (count == 0) return hc_fail(err, HC_INVALID, "%s has no datasets", array->path);
    if (count == 1) return HC_OK;
    return hc_fail(err, HC_INVALID,
                   "%s has several datasets; name one, as in %s:DATASET. It has %s", array->path,
                   array->path, *name);
}

static hc_status find_type(h5_array *array, hc_dtype *found, hc_error *err)
{
    const hid_t type = hc_h5_keep(&array->h5, H5Dget_type(array->dataset));
    const H5T_class_t class = H5Tget_class(type);
    // h5py stores booleans as an enumeration.
    if (class == H5T_INTEGER || class == H5T_FLOAT || class == H5T_ENUM) {
        found->kind = class == H5T_FLOAT ? 'f' : H5Tget_sign(type) == H5T_SGN_NONE ? 'u' : 'i';
        found->bytes = (int)H5Tget_size(type);
        found->big_endian = H5Tget_order(type) == H5T_ORDER_BE;
        return HC_OK;
    }
    return hc_fail(err, HC_INVALID, "dataset '%s' of %s holds %s; save an array of real numbers",
                   array->name, array->path,
                   class == H5T_COMPOUND ? "complex numbers or records"
                   : class == H5T_STRING ? "text"
                                         : "elements of an unknown type");
}

static hc_status find_shape(h5_array *array, hc_array *found, hc_error *err)
{
    const hid_t space = hc_h5_keep(&array->h5, H5Dget_space(array->dataset));
    hsize_t shape[H5S_MAX_RANK] = {0};
    int rank = H5Sget_simple_extent_dims(space, shape, NULL);
    if (H5Sget_simple_extent_type(space) == H5S_NULL) rank = 1; // no value at all, unlike a scalar
    if (array->h5.failed) return fail_reading(array->path, &array->h5, err);
    HC_TRY(hc_check_rank(array->path, rank, err));
    found->rank = rank;
    double values = 1;
    for (int d = 0; d < rank; d++) {
        found->shape[d] = (int64_t)shape[d];
        values *= fmax((double)shape[d], 1);
    }
    if (values <= most_values) return HC_OK;
    return hc_fail(err, HC_INVALID, "dataset '%s' of %s claims to have more than 2^50 values",
                   array->name, array->path);
}

// A box while it is being read.
typedef struct {
    hc_h5 h5;
    const hc_stored *stored;
    const int64_t *corner;
    hid_t in_file, in_memory;
    double *values;
} h5_box;

static void read_part(h5_box *box, const int64_t *lo, const int64_t *hi)
{
    const int rank = box->stored->array.rank;
    int64_t border;
    const int axis = hc_chunks_cut(box->stored, lo, hi, &border);
    if (axis >= 0) {
        int64_t middle[HC_ARRAY_MAX_RANK];
        memcpy(middle, hi, (size_t)rank * sizeof *hi);
        middle[axis] = border;
        read_part(box, lo, middle);
        memcpy(middle, lo, (size_t)rank * sizeof *lo);
        middle[axis] = border;
        if (!box->h5.failed) read_part(box, middle, hi);
        return;
    }
    hsize_t start[HC_ARRAY_MAX_RANK], place[HC_ARRAY_MAX_RANK], count[HC_ARRAY_MAX_RANK];
    for (int d = 0; d < rank; d++) {
        start[d] = (hsize_t)lo[d];
        place[d] = (hsize_t)(lo[d] - box->corner[d]);
        count[d] = (hsize_t)(hi[d] - lo[d]);
    }
    if (rank) {
        H5Sselect_hyperslab(box->in_file, H5S_SELECT_SET, start, NULL, count, NULL);
        H5Sselect_hyperslab(box->in_memory, H5S_SELECT_SET, place, NULL, count, NULL);
    }
    H5Dread(box->stored->dataset, H5T_NATIVE_DOUBLE, box->in_memory, box->in_file, H5P_DEFAULT,
            box->values);
}

static hc_status read_box(const hc_stored *stored, const int64_t *lo, const int64_t *hi,
                          double *values, hc_error *err)
{
    hsize_t count[HC_ARRAY_MAX_RANK] = {0};
    size_t total = 1;
    for (int d = 0; d < stored->array.rank; d++) total *= count[d] = (hsize_t)(hi[d] - lo[d]);
    // HDF5 leaves alone what a dataset has neither a value nor a fill value for.
    h5_box box = {
        .stored = stored, .corner = lo, .values = memset(values, 0, total * sizeof *values)};
    hc_h5 *h5 = &box.h5;
    hc_h5_begin(h5);
    box.in_file = hc_h5_keep(h5, H5Dget_space(stored->dataset));
    box.in_memory = hc_h5_keep(h5, H5Screate_simple(stored->array.rank, count, NULL));
    read_part(&box, lo, hi);
    hc_h5_end(h5);
    return h5->failed ? fail_reading(stored->path, h5, err) : HC_OK;
}

static hc_status open_with_cache(h5_array *array, size_t cache_bytes, hc_error *err)
{
    hc_h5 *h5 = &array->h5;
    const hid_t access = hc_h5_keep(h5, H5Pcreate(H5P_DATASET_ACCESS));
    H5Pset_elink_cb(access, refuse_link, array);
    H5Pset_chunk_cache(access, CHUNK_CACHE_SLOTS, cache_bytes, 1);
    array->dataset = hc_h5_keep(h5, H5Dopen2(array->file, array->name, access));
    if (array->links_outside) return fail_outside(array, err);
    return h5->failed ? fail_missing(array, err) : HC_OK;
}

static hc_status open_dataset(h5_array *array, hc_stored *stored, hc_error *err)
{
    hc_h5 *h5 = &array->h5;
    const int mark = h5->open_count;
    HC_TRY(open_with_cache(array, CHUNK_CACHE_BYTES, err));
    // First, as a virtual dataset opens files to find its shape.
    const hid_t creation = hc_h5_keep(h5, H5Dget_create_plist(array->dataset));
    if (hc_h5_lies_outside(creation)) return fail_outside(array, err);
    if (h5->failed) return fail_reading(array->path, h5, err);
    HC_TRY(find_type(array, &stored->type, err));
    HC_TRY(find_shape(array, &stored->array, err));
    size_t cache_bytes;
    HC_TRY(hc_chunks_survey(stored, array->name, creation, &cache_bytes, err));
    if (cache_bytes > CHUNK_CACHE_BYTES) {
        hc_h5_close_to(h5, mark); // a cache keeps its size while the dataset is open
        HC_TRY(open_with_cache(array, cache_bytes, err));
    }
    // The dataset outlives this stretch of calls, and keeps its file open.
    H5Iinc_ref(array->dataset);
    stored->dataset = array->dataset;
    stored->read = read_box;
    return HC_OK;
}

hc_status hc_h5_open(hc_stored *stored, const char *dataset, hc_error *err)
{
    h5_array array = {.path = stored->path};
    hc_h5 *h5 = &array.h5;
    hc_h5_begin(h5);
    array.file = hc_h5_open_file(h5, array.path);
    hc_status status = h5->failed ? fail_reading(array.path, h5, err) : HC_OK;
    char *only = NULL;
    if (!status && !dataset) status = find_only_dataset(&array, &only, err);
    array.name = dataset ? dataset : only;
    if (!status) status = open_dataset(&array, stored, err);
    free(only);
    hc_h5_end(h5);
    return status;
}

void hc_h5_close(hc_stored *stored)
{
    hc_h5 h5;
    hc_h5_begin(&h5);
    hc_h5_keep(&h5, stored->dataset);
    hc_h5_end(&h5);
}
