// Boxes of an array whose elements follow each other with no gaps. One read takes as much of the
// box as fits a buffer, with whatever lies between its runs, unless skipping that is cheaper.
#include <stdlib.h>

#include "io/stored.h"

enum { BUFFER_BYTES = 4 << 20, MAX_GAP_BYTES = 16 << 10 };

// An axis of the box. A slice is all that has one index along it, and any along the faster axes.
typedef struct {
    int64_t extent;
    int64_t stride;       // in bytes, from one slice to the next
    int64_t slice_bytes;  // from a slice's first byte to its last
    int64_t value_stride; // in the caller's values
} box_axis;

typedef struct {
    const hc_stored *stored;
    box_axis axes[HC_ARRAY_MAX_RANK]; // the fastest in the file first
    int axis_count;
    int64_t start;    // of the box in the file
    int read_axis;    // a read takes whole slices of this axis,
    int64_t per_read; // up to this many
    char *buffer;
} gather;

bool hc_dense_bytes(const hc_stored *stored, int64_t *bytes)
{
    *bytes = stored->type.bytes;
    for (int d = 0; d < stored->array.rank; d++)
        if (__builtin_mul_overflow(*bytes, stored->array.shape[d], bytes)) return false;
    return true;
}

static int64_t bytes_spanned(const box_axis *axis, int64_t slices)
{
    return (slices - 1) * axis->stride + axis->slice_bytes;
}

// Axes on which the box is one thick only move its start, and are left out.
static gather in_file_order(const hc_stored *stored, const int64_t *lo, const int64_t *hi)
{
    const int rank = stored->array.rank;
    int64_t stride = stored->type.bytes, slice_bytes = stride;
    gather box = {stored, {{1, stride, slice_bytes}}, .start = stored->data_offset};
    for (int place = 0; place < rank; place++) {
        const int d = stored->fortran_order ? place : rank - 1 - place;
        box_axis axis = {hi[d] - lo[d], stride, slice_bytes, 1};
        for (int later = d + 1; later < rank; later++) axis.value_stride *= hi[later] - lo[later];
        if (axis.extent > 1) box.axes[box.axis_count++] = axis;
        box.start += lo[d] * stride;
        slice_bytes = bytes_spanned(&axis, axis.extent);
        stride *= stored->array.shape[d];
    }
    box.axis_count = (int)hc_greater(box.axis_count, 1);
    return box;
}

static void plan_reads(gather *box)
{
    for (int a = 0; a < box->axis_count; a++) {
        const box_axis *axis = &box->axes[a];
        const bool is_sparse = axis->stride - axis->slice_bytes > MAX_GAP_BYTES;
        const int64_t fitting = 1 + (BUFFER_BYTES - axis->slice_bytes) / axis->stride;
        box->read_axis = a;
        box->per_read = is_sparse ? 1 : hc_lesser(fitting, axis->extent);
        if (box->per_read < axis->extent) return;
    }
}

static void decode(const gather *box, int a, int64_t slices, const char *bytes, double *values)
{
    const box_axis *axis = &box->axes[a];
    for (int64_t s = 0; s < slices; s++) {
        const char *from = bytes + s * axis->stride;
        double *to = values + s * axis->value_stride;
        if (a == 0)
            *to = hc_dtype_value(&box->stored->type, from);
        else
            decode(box, a - 1, axis[-1].extent, from, to);
    }
}

static hc_status read_slices(const gather *box, int a, int64_t start, double *values, hc_error *err)
{
    const box_axis *axis = &box->axes[a];
    const int64_t step = a == box->read_axis ? box->per_read : 1;
    for (int64_t s = 0; s < axis->extent; s += step) {
        const int64_t from = start + s * axis->stride, slices = hc_lesser(step, axis->extent - s);
        double *to = values + s * axis->value_stride;
        if (a > box->read_axis) {
            HC_TRY(read_slices(box, a - 1, from, to, err));
        } else {
            HC_TRY(
                hc_stored_bytes(box->stored, box->buffer, bytes_spanned(axis, slices), from, err));
            decode(box, a, slices, box->buffer, to);
        }
    }
    return HC_OK;
}

hc_status hc_dense_read(const hc_stored *stored, const int64_t *lo, const int64_t *hi,
                        double *values, hc_error *err)
{
    gather box = in_file_order(stored, lo, hi);
    const int slowest = box.axis_count - 1;
    if (stored->table) {
        decode(&box, slowest, box.axes[slowest].extent, (char *)stored->table + box.start, values);
        return HC_OK;
    }
    plan_reads(&box);
    box.buffer = malloc((size_t)bytes_spanned(&box.axes[box.read_axis], box.per_read));
    if (!box.buffer) return hc_fail_memory(err);
    const hc_status status = read_slices(&box, slowest, box.start, values, err);
    free(box.buffer);
    return status;
}
