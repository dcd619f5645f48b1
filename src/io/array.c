// Tells a file's format, and holds its array to what was asked for.
#include "io/array.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "halocline/sim.h"
#include "io/h5.h"
#include "io/stored.h"

enum { SAMPLE_BYTES = 4096 };

static bool is_file(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && !S_ISDIR(about.st_mode);
}

const char *hc_cut_off_dataset(char *path)
{
    if (is_file(path)) return NULL;
    for (size_t at = strlen(path); at-- > 0;) {
        if (path[at] != ':') continue;
        path[at] = '\0';
        if (is_file(path)) return path + at + 1;
        path[at] = ':';
    }
    return NULL;
}

hc_status hc_check_rank(const char *path, int rank, hc_error *err)
{
    if (rank <= HC_ARRAY_MAX_RANK) return HC_OK;
    return hc_fail(err, HC_INVALID, "the array in %s can have at most %d axes", path,
                   HC_ARRAY_MAX_RANK);
}

bool hc_has_shape(const hc_array *array, int rank, const int64_t *shape)
{
    return array->rank == rank && memcmp(array->shape, shape, (size_t)rank * sizeof *shape) == 0;
}

hc_status hc_stored_bytes(const hc_stored *stored, void *bytes, int64_t count, int64_t offset,
                          hc_error *err)
{
    for (int64_t done = 0; done < count;) {
        const ssize_t got = pread(fileno(stored->file), (char *)bytes + done,
                                  (size_t)(count - done), offset + done);
        if (got == 0) return hc_fail(err, HC_INVALID, "%s is truncated", stored->path);
        if (got < 0 && errno != EINTR) return hc_read_failure(stored->path, errno, err);
        done += hc_greater(got, 0);
    }
    return HC_OK;
}

static bool is_named_as_text(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot &&
           (!strcasecmp(dot, ".csv") || !strcasecmp(dot, ".tsv") || !strcasecmp(dot, ".txt"));
}

static bool has_control_bytes(const unsigned char *bytes, int64_t count)
{
    for (int64_t b = 0; b < count; b++)
        if (bytes[b] < ' ' && (bytes[b] < '\t' || bytes[b] > '\r')) return true;
    return false;
}

static hc_status open_format(hc_stored *stored, const hc_array_request *request,
                             const char *default_dataset, hc_error *err)
{
    const char *path = stored->path, *dataset = request->dataset;
    if (!stored->file_bytes) return hc_fail(err, HC_INVALID, "%s is empty", path);
    unsigned char sample[SAMPLE_BYTES] = {0};
    const int64_t sampled = hc_lesser(stored->file_bytes, SAMPLE_BYTES);
    HC_TRY(hc_stored_bytes(stored, sample, sampled, 0, err));

    const bool is_npy = memcmp(sample, "\x93NUMPY", 6) == 0;
    if (!is_npy && hc_h5_recognise(stored->file, stored->file_bytes))
        return hc_h5_open(stored, dataset ? dataset : default_dataset, err);
    const bool is_raw = !is_npy && request->type && !is_named_as_text(path);
    if (!is_raw && memcmp(sample, "PK\3\4", 4) == 0)
        return hc_fail(err, HC_INVALID,
                       "%s is a .npz or other zip archive; save the one array with numpy.save, "
                       "or a spreadsheet as CSV",
                       path);
    if (dataset)
        return hc_fail(err, HC_INVALID, "%s is %s, which has no datasets; leave out '%s'", path,
                       is_npy ? "a .npy file" : "a file other than HDF5", dataset);
    if (is_npy) return hc_npy_open(stored, err);
    if (is_raw) return hc_raw_open(stored, request, err);
    if (is_named_as_text(path) || !has_control_bytes(sample, sampled))
        return hc_csv_open(stored, request, err);
    return hc_fail(err, HC_INVALID,
                   "%s is not .npy, HDF5 or UTF-8 text. If it holds raw numbers, give read() their "
                   "type and shape; if it is UTF-16, save it as UTF-8",
                   path);
}

hc_status hc_stored_open(const hc_array_request *request, const char *default_dataset,
                         hc_stored **stored, hc_error *err)
{
    const size_t path_bytes = strlen(request->path) + 1;
    hc_stored *opened = calloc(1, sizeof *opened + path_bytes);
    if (!opened) return hc_fail_memory(err);
    memcpy(opened->path, request->path, path_bytes);
    hc_status status = hc_open_regular(opened->path, &opened->file, &opened->file_bytes, err);
    if (!status) status = open_format(opened, request, default_dataset, err);
    if (status) hc_array_close(&opened->array);
    *stored = status ? NULL : opened;
    return status;
}

static hc_status check_request(const hc_array_request *request, hc_dtype *type, hc_error *err)
{
    HC_TRY(hc_check_rank(request->path, request->rank, err));
    for (int d = 0; d < request->rank; d++)
        if (request->shape[d] < 1)
            return hc_fail(err, HC_INVALID, "%s cannot have shape %s; each size must be at least 1",
                           request->path, hc_format_shape(request->rank, request->shape).text);
    return request->type ? hc_dtype_parse(request->type, type, err) : HC_OK;
}

static hc_status check_type(const hc_stored *stored, const hc_dtype *wanted, hc_error *err)
{
    const hc_short_text held = hc_dtype_name(&stored->type), given = hc_dtype_name(wanted);
    if (strcmp(held.text, given.text) == 0) return HC_OK;
    return hc_fail(err, HC_INVALID, "the array in %s has type %s, but %s was given", stored->path,
                   held.text, given.text);
}

static hc_status check_shape(const hc_array *array, const hc_array_request *request, hc_error *err)
{
    const hc_shape_text held = hc_format_shape(array->rank, array->shape);
    for (int d = 0; d < array->rank; d++)
        if (array->shape[d] == 0)
            return hc_fail(err, HC_INVALID, "the array in %s is empty: its shape is %s",
                           request->path, held.text);
    if (!request->rank || hc_has_shape(array, request->rank, request->shape)) return HC_OK;
    int64_t reversed[HC_ARRAY_MAX_RANK];
    for (int d = 0; d < request->rank; d++) reversed[d] = request->shape[request->rank - 1 - d];
    return hc_fail(err, HC_INVALID, "the array in %s has shape %s, but %s was given%s",
                   request->path, held.text, hc_format_shape(request->rank, request->shape).text,
                   hc_has_shape(array, request->rank, reversed)
                       ? ", which is its transpose; swap the sizes and the indices"
                       : "");
}

hc_status hc_array_open(const hc_array_request *request, hc_array **array, hc_error *err)
{
    *array = NULL;
    hc_dtype wanted = {0};
    hc_stored *stored;
    HC_TRY(check_request(request, &wanted, err));
    HC_TRY(hc_stored_open(request, NULL, &stored, err));
    hc_status status = check_shape(&stored->array, request, err);
    // Text has no type to disagree with.
    if (!status && request->type && !stored->table) status = check_type(stored, &wanted, err);
    if (status)
        hc_array_close(&stored->array);
    else
        *array = &stored->array;
    return status;
}

hc_status hc_array_read_box(hc_array *array, const int64_t *lo, const int64_t *hi, double *values,
                            hc_error *err)
{
    const hc_stored *stored = (hc_stored *)array;
    for (int d = 0; d < array->rank; d++)
        if (hi[d] <= lo[d]) return HC_OK;
    for (int d = 0; d < array->rank; d++)
        if (lo[d] < 0 || hi[d] > array->shape[d])
            return hc_fail(err, HC_INVALID, "%s to %s is outside the array in %s, of shape %s",
                           hc_format_shape(array->rank, lo).text,
                           hc_format_shape(array->rank, hi).text, stored->path,
                           hc_format_shape(array->rank, array->shape).text);
    return stored->read(stored, lo, hi, values, err);
}

void hc_array_close(hc_array *array)
{
    if (!array) return;
    hc_stored *stored = (hc_stored *)array;
    if (stored->dataset) hc_h5_close(stored);
    if (stored->file) fclose(stored->file);
    free(stored->table);
    free(stored);
}
