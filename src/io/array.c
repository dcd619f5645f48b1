// Tells a file's format from its content, checks the array's shape, and reads it slab by slab.
#include "io/array.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "io/slab.h"
#include "io/stored.h"

enum { SLAB_VALUES = 1 << 20 };

static hc_status open_array(int descriptor, const char *path, const char *dataset, const char *name,
                            hc_stored **array, hc_error *err)
{
    struct stat about;
    char magic[6] = {0};
    if (fstat(descriptor, &about) == 0 && !S_ISREG(about.st_mode))
        return hc_fail(err, HC_INVALID, "%s is %s; name a .npy or HDF5 file", path,
                       S_ISDIR(about.st_mode) ? "a folder" : "not a regular file");
    const ssize_t length = pread(descriptor, magic, sizeof magic, 0);
    if (length < 0) return hc_fail(err, HC_INVALID, "cannot read %s: %s", path, strerror(errno));
    if (length == 0) return hc_fail(err, HC_INVALID, "%s is empty", path);

    if (memcmp(magic, "\x93NUMPY", 6) == 0) {
        if (!dataset) return hc_npy_open(descriptor, path, array, err);
        return hc_fail(err, HC_INVALID, "%s is a .npy file, which has no datasets; leave out '%s'",
                       path, dataset);
    }
    if (memcmp(magic, "PK\3\4", 4) == 0)
        return hc_fail(err, HC_INVALID,
                       "%s is a .npz or other zip archive; save the one array with numpy.save",
                       path);
    if (hc_h5_recognise(path)) return hc_h5_open(path, dataset ? dataset : name, array, err);
    return hc_fail(err, HC_INVALID, "%s is neither a .npy nor an HDF5 file", path);
}

static void add_shape(hc_text *text, const int64_t *shape, int rank)
{
    hc_text_add(text, "(");
    for (int d = 0; d < rank; d++) hc_text_add(text, "%s%" PRId64, d ? ", " : "", shape[d]);
    hc_text_add(text, "%s)", rank == 1 ? "," : "");
}

// How to turn the array into one of shape `needed`, for the mistakes that are often made.
static const char *cure_for(const hc_stored *array, const hc_piece *piece, const int64_t *needed)
{
    const int dim = piece->dim;
    if (array->rank != dim + (piece->components > 0)) return "";
    bool reversed = true;
    for (int d = 0; d < dim; d++) reversed = reversed && array->shape[d] == piece->size[d];
    if (!piece->components) return reversed ? "; save its transpose" : "";
    if (reversed && array->shape[dim] == piece->components) return "; reverse its axes of space";
    if (array->shape[0] == piece->components &&
        memcmp(array->shape + 1, needed, (size_t)dim * sizeof *needed) == 0)
        return "; put the components last, as numpy.moveaxis(array, 0, -1) does";
    return "";
}

static hc_status check_shape(const hc_stored *array, const char *path, const hc_piece *piece,
                             hc_error *err)
{
    static const char *const orders[] = {"nx", "ny, nx", "nz, ny, nx"};
    const int rank = piece->dim + (piece->components > 0);
    int64_t needed[HC_AXES + 1];
    for (int d = 0; d < piece->dim; d++) needed[d] = piece->size[piece->dim - 1 - d];
    needed[piece->dim] = piece->components;
    if (array->rank == rank && memcmp(array->shape, needed, (size_t)rank * sizeof *needed) == 0)
        return HC_OK;

    hc_text text = {0};
    hc_text_add(&text, "the array in %s has shape ", path);
    add_shape(&text, array->shape, array->rank);
    hc_text_add(&text, ", but the %s needs ", piece->mesh_items ? "mesh" : "grid");
    add_shape(&text, needed, rank);
    hc_text_add(&text, ", that is (%s%s%s)%s",
                piece->mesh_items ? piece->mesh_items : orders[piece->dim - 1],
                piece->components ? ", components" : "", rank == 1 ? "," : "",
                cure_for(array, piece, needed));
    char *message;
    HC_TRY(hc_text_finish(&text, &message, err));
    hc_error_set(err, HC_INVALID, "%s", message);
    free(message);
    return HC_INVALID;
}

static hc_status narrow(const double *wide, int64_t count, float *values, const char *path,
                        hc_error *err)
{
    for (int64_t c = 0; c < count; c++) {
        values[c] = (float)wide[c];
        if (isinf(values[c]) && !isinf(wide[c]))
            return hc_fail(err, HC_INVALID, "%s holds %s, which is too large for f32; use f64",
                           path, hc_format_number(wide[c]).text);
    }
    return HC_OK;
}

// Puts `wide`, which holds `part`, in its place among `values`, which hold `box`.
static hc_status place(const hc_piece *part, const double *wide, const hc_box *box, char *values,
                       const char *path, hc_error *err)
{
    const hc_box *slab = part->boxes;
    const int64_t count = hc_box_extent(slab, 0) * hc_values_per_cell(part);
    for (int64_t k = slab->lo[2]; k < slab->hi[2]; k++)
        for (int64_t j = slab->lo[1]; j < slab->hi[1]; j++, wide += count) {
            void *row = values + hc_cells_before(box, slab->lo[0], j, k) * hc_bytes_per_cell(part);
            if (part->element_bytes == sizeof *wide)
                memcpy(row, wide, (size_t)count * sizeof *wide);
            else
                HC_TRY(narrow(wide, count, row, path, err));
        }
    return HC_OK;
}

// Takes a box to the order of the file's axes, or back.
static hc_box as_stored(const hc_stored *array, int dim, const hc_box *box)
{
    hc_box turned = *box;
    for (int axis = 0; array->fortran_order && axis < dim; axis++) {
        turned.lo[axis] = box->lo[dim - 1 - axis];
        turned.hi[axis] = box->hi[dim - 1 - axis];
    }
    return turned;
}

// Slabs follow the order of the file, so that reads are long.
static hc_status read_box(hc_stored *array, const char *path, const hc_piece *piece,
                          const hc_box *box, double *wide, char *values, hc_error *err)
{
    const hc_box stored = as_stored(array, piece->dim, box);
    hc_slab slab = {.piece = &(hc_piece){.boxes = &stored, .box_count = 1},
                    .max_cells = SLAB_VALUES / hc_values_per_cell(piece)};
    while (hc_slab_next(&slab)) {
        const hc_box cells = as_stored(array, piece->dim, &slab.box);
        hc_piece part = *piece;
        part.boxes = &cells;
        part.box_count = 1;
        HC_TRY(array->read(array, &part, wide, err));
        HC_TRY(place(&part, wide, box, values, path, err));
    }
    return HC_OK;
}

static hc_status read_piece(hc_stored *array, const char *path, const hc_piece *piece, char *values,
                            hc_error *err)
{
    double *wide = malloc(SLAB_VALUES * sizeof *wide);
    hc_status status = wide ? HC_OK : hc_fail_memory(err);
    for (int b = 0; !status && b < piece->box_count; b++) {
        status = read_box(array, path, piece, &piece->boxes[b], wide, values, err);
        values += hc_box_cells(&piece->boxes[b]) * hc_bytes_per_cell(piece);
    }
    free(wide);
    return status;
}

hc_status hc_array_read(const char *path, const char *dataset, const char *name,
                        const hc_piece *piece, void *values, hc_error *err)
{
    // Without O_NONBLOCK, a named pipe would keep us waiting before it could be refused.
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return hc_fail(err, HC_INVALID, "cannot read %s: %s", path, strerror(errno));
    hc_stored *array = NULL;
    hc_status status = open_array(descriptor, path, dataset, name, &array, err);
    if (!status) status = check_shape(array, path, piece, err);
    if (!status && values) status = read_piece(array, path, piece, values, err);
    if (array) array->close(array);
    close(descriptor);
    return status;
}
