// Each rank adds its cells into a thumbnail of its own, and the ranks then add those.
#include "io/thumbnail.h"

#include <math.h>
#include <stdlib.h>

static int64_t cells_of_pixel(const hc_thumbnail *thumbnail, const hc_piece *piece, int axis,
                              int64_t pixel)
{
    return hc_lesser(thumbnail->cells[axis], piece->size[axis] - pixel * thumbnail->cells[axis]);
}

// Adds row `j` of `box`, whose first cell is value `first` of the piece.
static void add_row(hc_thumbnail *thumbnail, const hc_piece *piece, const void *values,
                    int64_t first, const hc_box *box, int64_t j)
{
    const int64_t row = j / thumbnail->cells[1];
    const double height = (double)cells_of_pixel(thumbnail, piece, 1, row);
    for (int64_t i = box->lo[0], column = i / thumbnail->cells[0]; i < box->hi[0]; column++) {
        // Weighting each term, and not the sum, keeps the largest numbers from overflowing.
        const double weight = 1 / (height * (double)cells_of_pixel(thumbnail, piece, 0, column));
        double sum = 0, lowest = thumbnail->lowest[column], highest = thumbnail->highest[column];
        for (const int64_t end = hc_lesser((column + 1) * thumbnail->cells[0], box->hi[0]); i < end;
             i++, first++) {
            const double value = piece->element_bytes == 4 ? ((const float *)values)[first]
                                                           : ((const double *)values)[first];
            sum += weight * value;
            if (!isfinite(value)) continue;
            lowest = value < lowest ? value : lowest;
            highest = value > highest ? value : highest;
        }
        thumbnail->mean[row * thumbnail->pixels[0] + column] += sum;
        thumbnail->lowest[column] = lowest;
        thumbnail->highest[column] = highest;
    }
}

static void add_piece(hc_thumbnail *thumbnail, const hc_piece *piece, const void *values)
{
    int64_t first = 0;
    for (int b = 0; b < piece->box_count; b++) {
        const hc_box *box = &piece->boxes[b];
        for (int64_t k = box->lo[2]; k < box->hi[2]; k++)
            for (int64_t j = box->lo[1]; j < box->hi[1]; j++, first += hc_box_extent(box, 0))
                if (k == piece->size[2] / 2) add_row(thumbnail, piece, values, first, box, j);
    }
}

hc_status hc_thumbnail_create(hc_comm *comm, const hc_piece *piece, const void *values,
                              hc_thumbnail *thumbnail, hc_error *err)
{
    *thumbnail = (hc_thumbnail){.min = INFINITY, .max = -INFINITY};
    for (int axis = 0; axis < 2; axis++) {
        thumbnail->cells[axis] = hc_ceil_div(piece->size[axis], HC_THUMBNAIL_SIDE);
        thumbnail->pixels[axis] = hc_ceil_div(piece->size[axis], thumbnail->cells[axis]);
    }
    const size_t columns = (size_t)thumbnail->pixels[0];
    const size_t pixels = columns * (size_t)thumbnail->pixels[1];
    thumbnail->mean = calloc(pixels + 2 * columns, sizeof(double));
    if (!thumbnail->mean) return hc_comm_agree(comm, hc_fail_memory(err), err);
    HC_TRY(hc_comm_agree(comm, HC_OK, err));
    thumbnail->lowest = thumbnail->mean + pixels;
    thumbnail->highest = thumbnail->lowest + columns;
    for (size_t c = 0; c < columns; c++) {
        thumbnail->lowest[c] = INFINITY;
        thumbnail->highest[c] = -INFINITY;
    }

    add_piece(thumbnail, piece, values);
    hc_comm_reduce_f64(comm, HC_COMM_SUM, thumbnail->mean, pixels);
    hc_comm_reduce_f64(comm, HC_COMM_MIN, thumbnail->lowest, columns);
    hc_comm_reduce_f64(comm, HC_COMM_MAX, thumbnail->highest, columns);
    for (size_t c = 0; c < columns; c++) {
        thumbnail->min = fmin(thumbnail->min, thumbnail->lowest[c]);
        thumbnail->max = fmax(thumbnail->max, thumbnail->highest[c]);
    }
    return HC_OK;
}

void hc_thumbnail_free(hc_thumbnail *thumbnail)
{
    free(thumbnail->mean);
    *thumbnail = (hc_thumbnail){0};
}
