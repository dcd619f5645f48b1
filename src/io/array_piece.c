// Reads a rank's piece of an array slab by slab, in the precision of its field.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/array.h"
#include "io/slab.h"
#include "io/stored.h"

enum { SLAB_VALUES = 1 << 20 };

// A box of the piece as a box of its array: in NumPy order, with any components last.
typedef struct {
    int rank;
    int64_t lo[HC_AXES + 1], hi[HC_AXES + 1];
} array_box;

static array_box in_array(const hc_piece *piece, const hc_box *box)
{
    array_box turned = {.rank = piece->dim + (piece->components > 0)};
    for (int d = 0; d < piece->dim; d++) {
        turned.lo[d] = box->lo[piece->dim - 1 - d];
        turned.hi[d] = box->hi[piece->dim - 1 - d];
    }
    turned.hi[piece->dim] = piece->components;
    return turned;
}

// How to turn the array into one of shape `needed`, for the mistakes that are often made.
static const char *cure_for(const hc_array *array, const hc_piece *piece, const int64_t *needed)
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

static hc_status check_shape(const hc_array *array, const hc_array_request *needed,
                             const hc_piece *piece, hc_error *err)
{
    static const char *const orders[] = {"nx", "ny, nx", "nz, ny, nx"};
    if (hc_has_shape(array, needed->rank, needed->shape)) return HC_OK;
    return hc_fail(
        err, HC_INVALID, "the array in %s has shape %s, but the %s needs %s, that is (%s%s%s)%s",
        needed->path, hc_format_shape(array->rank, array->shape).text,
        piece->mesh_items ? "mesh" : "grid", hc_format_shape(needed->rank, needed->shape).text,
        piece->mesh_items ? piece->mesh_items : orders[piece->dim - 1],
        piece->components ? ", components" : "", needed->rank == 1 ? "," : "",
        cure_for(array, piece, needed->shape));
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
static hc_box as_stored(const hc_stored *stored, int dim, const hc_box *box)
{
    hc_box turned = *box;
    for (int axis = 0; stored->fortran_order && axis < dim; axis++) {
        turned.lo[axis] = box->lo[dim - 1 - axis];
        turned.hi[axis] = box->hi[dim - 1 - axis];
    }
    return turned;
}

// Slabs follow the order of the file, so that reads are long.
static hc_status read_box(hc_stored *stored, const hc_piece *piece, const hc_box *box, double *wide,
                          char *values, hc_error *err)
{
    const hc_box turned = as_stored(stored, piece->dim, box);
    hc_slab slab = {.piece = &(hc_piece){.boxes = &turned, .box_count = 1},
                    .max_cells = SLAB_VALUES / hc_values_per_cell(piece)};
    while (hc_slab_next(&slab)) {
        const hc_box cells = as_stored(stored, piece->dim, &slab.box);
        hc_piece part = *piece;
        part.boxes = &cells;
        part.box_count = 1;
        const array_box wanted = in_array(piece, &cells);
        HC_TRY(hc_array_read_box(&stored->array, wanted.lo, wanted.hi, wide, err));
        HC_TRY(place(&part, wide, box, values, stored->path, err));
    }
    return HC_OK;
}

hc_status hc_array_read_piece(hc_array *array, const hc_piece *piece, void *values, hc_error *err)
{
    char *next = values;
    double *wide = malloc(SLAB_VALUES * sizeof *wide);
    hc_status status = wide ? HC_OK : hc_fail_memory(err);
    for (int b = 0; !status && b < piece->box_count; b++) {
        status = read_box((hc_stored *)array, piece, &piece->boxes[b], wide, next, err);
        next += hc_box_cells(&piece->boxes[b]) * hc_bytes_per_cell(piece);
    }
    free(wide);
    return status;
}

bool hc_array_has_x_slowest(const hc_array *array)
{
    return ((const hc_stored *)array)->fortran_order;
}

hc_status hc_array_open_whole(const char *path, const char *dataset, const char *name,
                              const hc_piece *piece, hc_array **array, hc_error *err)
{
    const int64_t *size = piece->size;
    const array_box whole = in_array(piece, &(hc_box){.hi = {size[0], size[1], size[2]}});
    const hc_array_request request = {path, dataset, .rank = whole.rank, .shape = whole.hi};
    hc_stored *stored;
    *array = NULL;
    HC_TRY(hc_stored_open(&request, name, &stored, err));
    *array = &stored->array;
    return check_shape(*array, &request, piece, err);
}

hc_status hc_array_read(const char *path, const char *dataset, const char *name,
                        const hc_piece *piece, void *values, hc_error *err)
{
    hc_array *array;
    hc_status status = hc_array_open_whole(path, dataset, name, piece, &array, err);
    if (!status && values) status = hc_array_read_piece(array, piece, values, err);
    hc_array_close(array);
    return status;
}
