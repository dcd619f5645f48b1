// Nothing in a file is trusted before it is checked. The first pass looks at every link and
// dataset, so that no later call can be led into another file.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/h5.h"
#include "io/mesh_tables.h"
#include "io/probe_file.h"
#include "io/reading.h"
#include "io/saved.h"
#include "io/snapshot.h"

enum {
    MOST_COMPONENTS = 1 << 20,
    MOST_ARRAYS = HC_MAX_PROBES, // a snapshot has far fewer
    MOST_PACKING = 4096, // gzip reaches 1000 on zeros, and a snapshot names each array twice
};
static const double most_values = 0x1p60;

typedef struct {
    hc_h5 h5;
    hid_t file;
    hc_saved *saved;
    double credit;    ///< the bytes that its datasets may yet claim
    hc_status status; ///< of a walk over links
    hc_error *err;
} surveyor;

static hc_status outcome(const surveyor *s)
{
    if (s->status) return s->status;
    return s->h5.failed ? hc_fail_damaged(s->err, s->saved, "%s", s->h5.reason) : HC_OK;
}

static bool has(hid_t group, const char *name) { return H5Lexists(group, name, H5P_DEFAULT) > 0; }

// Keeps it open. Negative if the object is something else.
static hid_t open_dataset(surveyor *s, hid_t group, const char *name)
{
    const hid_t object = hc_h5_keep(&s->h5, H5Oopen(group, name, H5P_DEFAULT));
    return H5Iget_type(object) == H5I_DATASET ? object : H5I_INVALID_HID;
}

static hc_status check_link(surveyor *s, hid_t file, const char *name, H5L_type_t type)
{
    const char *path = s->saved->path.text;
    const hid_t dataset = type == H5L_TYPE_HARD ? open_dataset(s, file, name) : H5I_INVALID_HID;
    if ((type != H5L_TYPE_HARD && type != H5L_TYPE_SOFT) ||
        (dataset >= 0 && hc_h5_lies_outside(hc_h5_keep(&s->h5, H5Dget_create_plist(dataset)))))
        return hc_fail(s->err, HC_INVALID,
                       "'%s' of %s lies in another file, and Halocline does not follow it", name,
                       path);
    if (dataset >= 0) s->credit -= hc_h5_claimed_bytes(&s->h5, dataset);
    if (s->credit >= 0) return HC_OK;
    return hc_fail(s->err, HC_INVALID,
                   "the datasets of %s, up to '%s', claim over %d times the size of the file", path,
                   name, MOST_PACKING);
}

static herr_t visit_link(hid_t file, const char *name, const H5L_info_t *link, void *context)
{
    surveyor *s = context;
    const int mark = s->h5.open_count;
    s->status = check_link(s, file, name, link->type);
    hc_h5_close_to(&s->h5, mark);
    return s->status || s->h5.failed;
}

static hc_status read_attribute(surveyor *s, const char *object, const char *name, hid_t type,
                                int count, void *values)
{
    hc_h5 *h5 = &s->h5;
    const int mark = h5->open_count;
    const hid_t attribute =
        hc_h5_keep(h5, H5Aopen_by_name(s->file, object, name, H5P_DEFAULT, H5P_DEFAULT));
    const bool read =
        H5Sget_simple_extent_npoints(hc_h5_keep(h5, H5Aget_space(attribute))) == count &&
        H5Aread(attribute, type, values) >= 0;
    hc_h5_close_to(h5, mark);
    if (read) return HC_OK;
    return hc_fail_damaged(s->err, s->saved, "its attribute '%s' is missing or wrong", name);
}

// Of as many bytes as a name may have. A longer text is cut short.
static hid_t name_type(surveyor *s)
{
    const hid_t type = hc_h5_keep(&s->h5, H5Tcopy(H5T_C_S1));
    H5Tset_size(type, NAME_MAX + 1);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

// Returns the number of axes, which is negative if `name` is no dataset.
static int shape_of(surveyor *s, hid_t group, const char *name, hsize_t shape[H5S_MAX_RANK])
{
    const int mark = s->h5.open_count;
    const hid_t dataset = open_dataset(s, group, name);
    const int rank =
        dataset < 0
            ? -1
            : H5Sget_simple_extent_dims(hc_h5_keep(&s->h5, H5Dget_space(dataset)), shape, NULL);
    hc_h5_close_to(&s->h5, mark);
    return rank;
}

// False if the shape is none that the file's arrays can have.
static bool take_shape(const hc_saved *saved, const hsize_t *shape, int rank, hc_saved_array *array)
{
    const int dim = array->dim = !saved->is_snapshot ? 2 : saved->is_mesh ? 1 : saved->dim;
    if (rank != dim && rank != dim + 1) return false;
    const hsize_t components = rank > dim ? shape[dim] : 1;
    double values = 1;
    for (int d = 0; d < rank; d++) values *= fmax((double)shape[d], 1);
    if (values > most_values || components < 1 || components > MOST_COMPONENTS) return false;
    array->quantity.is_tuple = rank > dim;
    array->quantity.components = (int)components;
    for (int axis = 0; axis < HC_AXES; axis++)
        array->size[axis] = axis < dim ? (int64_t)shape[dim - 1 - axis] : 1;
    if (!saved->is_snapshot) return array->size[0] > 0 && array->size[1] == saved->rows;
    if (array->quantity.at_faces) return array->size[0] > 0;
    return memcmp(array->size, saved->size, sizeof array->size) == 0;
}

static hc_status add_array(surveyor *s, const char *name, const hsize_t *shape, int rank)
{
    hc_saved *saved = s->saved;
    hc_h5 *h5 = &s->h5;
    if (saved->array_count == MOST_ARRAYS)
        return hc_fail(s->err, HC_INVALID, "%s has more than %d arrays", saved->path.text,
                       MOST_ARRAYS);
    const hid_t dataset = open_dataset(s, s->file, name);
    hc_saved_array array = {.element_bytes = (int)H5Tget_size(hc_h5_keep(h5, H5Dget_type(dataset))),
                            .address = H5Dget_offset(dataset)};
    array.quantity.at_faces =
        saved->is_mesh &&
        !has(hc_h5_keep(h5, H5Gopen2(s->file, HC_VTK_GROUP "/CellData", H5P_DEFAULT)), name);
    if (!take_shape(saved, shape, rank, &array))
        return hc_fail_damaged(s->err, saved, "the shape of '%s' does not fit its %s", name,
                               saved->is_snapshot ? "cells" : "times");

    hc_saved_array *arrays =
        reallocarray(saved->arrays, (size_t)saved->array_count + 1, sizeof array);
    if (arrays) saved->arrays = arrays;
    if (!arrays || !(array.quantity.name = strdup(name))) return hc_fail_memory(s->err);
    arrays[saved->array_count++] = array;
    return HC_OK;
}

static herr_t list_array(hid_t group, const char *name, const H5L_info_t *link, void *context)
{
    surveyor *s = context;
    if (link->type != H5L_TYPE_HARD || (!s->saved->is_snapshot && !strcmp(name, "time"))) return 0;
    const int mark = s->h5.open_count;
    hsize_t shape[H5S_MAX_RANK];
    const int rank = shape_of(s, group, name, shape);
    if (rank >= 0) s->status = add_array(s, name, shape, rank);
    hc_h5_close_to(&s->h5, mark);
    return s->status != HC_OK;
}

static int by_address(const void *a, const void *b)
{
    const hc_saved_array *first = a, *second = b;
    if (first->address == second->address)
        return strcmp(first->quantity.name, second->quantity.name);
    return first->address < second->address ? -1 : 1;
}

static hc_status list_arrays(surveyor *s)
{
    hc_saved *saved = s->saved;
    H5Literate(s->file, H5_INDEX_NAME, H5_ITER_INC, NULL, list_array, s);
    if (saved->arrays)
        qsort(saved->arrays, (size_t)saved->array_count, sizeof *saved->arrays, by_address);
    return outcome(s);
}

static hc_status survey_grid(surveyor *s)
{
    hc_saved *saved = s->saved;
    int64_t extent[HC_AXES][2];
    HC_TRY(read_attribute(s, HC_VTK_GROUP, "WholeExtent", H5T_NATIVE_INT64, 6, extent));
    HC_TRY(read_attribute(s, HC_VTK_GROUP, "Origin", H5T_NATIVE_DOUBLE, 3, saved->origin));
    HC_TRY(read_attribute(s, HC_VTK_GROUP, "Spacing", H5T_NATIVE_DOUBLE, 3, saved->spacing));
    saved->dim = extent[2][1] ? 3 : extent[1][1] ? 2 : 1;
    for (int axis = 0; axis < HC_AXES; axis++) {
        const int64_t size = saved->size[axis] = axis < saved->dim ? extent[axis][1] : 1;
        const double spacing = saved->spacing[axis];
        if (size < 1 || spacing <= 0 || !isfinite(saved->origin[axis] + (double)size * spacing))
            return hc_fail_damaged(s->err, saved, "its grid has no extent along %c", "xyz"[axis]);
    }
    return HC_OK;
}

static hc_status survey_mesh(surveyor *s)
{
    hc_saved *saved = s->saved;
    hsize_t shape[H5S_MAX_RANK];
    if (shape_of(s, s->file, HC_MESH_GROUP "/sites", shape) != 2 || shape[0] < 1 ||
        shape[0] > INT32_MAX || shape[1] < 2 || shape[1] > HC_AXES)
        return hc_fail_damaged(s->err, saved, "%s/sites is not a list of points", HC_MESH_GROUP);
    saved->dim = (int)shape[1];
    memcpy(saved->size, (int64_t[]){(int64_t)shape[0], 1, 1}, sizeof saved->size);
    saved->has_polyhedra = has(s->file, HC_VTK_GROUP "/FaceOffsets");
    if (H5Aexists_by_name(s->file, HC_MESH_GROUP, "length", H5P_DEFAULT) <= 0) return HC_OK;
    HC_TRY(read_attribute(s, HC_MESH_GROUP, "origin", H5T_NATIVE_DOUBLE, 3, saved->origin));
    return read_attribute(s, HC_MESH_GROUP, "length", H5T_NATIVE_DOUBLE, 3, saved->spacing);
}

static hc_status read_names(surveyor *s)
{
    hc_saved *saved = s->saved;
    hsize_t shape[H5S_MAX_RANK];
    if (shape_of(s, s->file, "checkpoint/name", shape) != 0)
        return hc_fail_damaged(s->err, saved, "%s", "it does not name its model");
    const hid_t type = name_type(s);
    H5Dread(open_dataset(s, s->file, "checkpoint/name"), type, H5S_ALL, H5S_ALL, H5P_DEFAULT,
            saved->model_name);
    char name[NAME_MAX + 1] = "";
    if (has(s->file, "checkpoint/plotted") &&
        shape_of(s, s->file, "checkpoint/plotted", shape) == 0)
        H5Dread(open_dataset(s, s->file, "checkpoint/plotted"), type, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                name);
    const hc_saved_array *plotted = hc_saved_find(saved, name);
    if (plotted) saved->plotted = (int)(plotted - saved->arrays);
    return outcome(s);
}

static hc_status survey_snapshot(surveyor *s)
{
    hc_saved *saved = s->saved;
    HC_TRY(read_attribute(s, "/", "step", H5T_NATIVE_INT64, 1, &saved->step));
    HC_TRY(read_attribute(s, "/", "time", H5T_NATIVE_DOUBLE, 1, &saved->time));
    HC_TRY(read_attribute(s, "/", "dt", H5T_NATIVE_DOUBLE, 1, &saved->dt));
    if (!isfinite(saved->time))
        return hc_fail_damaged(s->err, saved, "its time is %g", saved->time);
    saved->is_mesh = has(s->file, HC_VTK_GROUP "/Points");
    HC_TRY(saved->is_mesh ? survey_mesh(s) : survey_grid(s));
    HC_TRY(list_arrays(s));
    return read_names(s);
}

static hc_status survey_probes(surveyor *s, hsize_t rows)
{
    hc_saved *saved = s->saved;
    int64_t first = 0;
    if (H5Aexists(s->file, "first_step") > 0)
        HC_TRY(read_attribute(s, "/", "first_step", H5T_NATIVE_INT64, 1, &first));
    if (first < 0 || (double)first + (double)rows > most_values)
        return hc_fail_damaged(s->err, saved, "%s", "its steps are out of range");
    saved->rows = (int64_t)rows;
    saved->step = first + saved->rows;
    HC_TRY(list_arrays(s));
    if (!has(s->file, "positions")) return HC_OK;
    const hid_t positions = hc_h5_keep(&s->h5, H5Gopen2(s->file, "positions", H5P_DEFAULT));
    for (int a = 0; a < saved->array_count; a++) {
        hc_saved_array *probe = &saved->arrays[a];
        hsize_t shape[H5S_MAX_RANK];
        if (!has(positions, probe->quantity.name)) continue;
        if (shape_of(s, positions, probe->quantity.name, shape) != 2 || shape[1] > HC_AXES)
            return hc_fail_damaged(s->err, saved, "the positions of '%s' are not a list of points",
                                   probe->quantity.name);
        probe->position_axes = (int)shape[1];
    }
    return outcome(s);
}

static hc_status fail_foreign(const char *path, hc_error *err)
{
    return hc_fail(err, HC_INVALID, "%s is neither a snapshot nor the probes of a run", path);
}

static hc_status survey(surveyor *s)
{
    const char *path = s->saved->path.text;
    s->file = hc_h5_open_file(&s->h5, path);
    int64_t version = 0;
    if (H5Aexists(s->file, "format_version") > 0)
        HC_TRY(read_attribute(s, "/", "format_version", H5T_NATIVE_INT64, 1, &version));
    HC_TRY(hc_check_snapshot_version(path, version, s->err));
    hc_h5_walk(&s->h5, s->file, visit_link, s);
    HC_TRY(outcome(s));

    s->saved->is_snapshot = version > 0 && has(s->file, HC_VTK_GROUP);
    if (s->saved->is_snapshot) return survey_snapshot(s);
    hsize_t shape[H5S_MAX_RANK];
    if (has(s->file, "time") && shape_of(s, s->file, "time", shape) == 1)
        return survey_probes(s, shape[0]);
    return fail_foreign(path, s->err);
}

hc_status hc_saved_survey(const char *path, hc_saved *saved, hc_error *err)
{
    *saved = (hc_saved){0};
    FILE *file;
    int64_t bytes;
    HC_TRY(hc_open_regular(path, &file, &bytes, err));
    const bool is_hdf5 = hc_h5_recognise(file, bytes);
    fclose(file);
    if (!is_hdf5) return fail_foreign(path, err);
    snprintf(saved->path.text, PATH_MAX, "%s", path);

    surveyor s = {.saved = saved, .credit = MOST_PACKING * (double)bytes, .err = err};
    hc_h5_begin(&s.h5);
    const hc_status status = survey(&s);
    hc_h5_end(&s.h5);
    return status;
}

void hc_saved_free(hc_saved *saved)
{
    for (int a = 0; a < saved->array_count; a++) free((char *)saved->arrays[a].quantity.name);
    free(saved->arrays);
    *saved = (hc_saved){0};
}
