// Each rank adds its cells into a thumbnail of its own, and the ranks then add those.
#include "io/thumbnail.h"

#include <math.h>
#include <stdlib.h>

static double value_of(const hc_piece *piece, const void *values, int64_t index)
{
    return piece->element_bytes == 4 ? ((const float *)values)[index]
                                     : ((const double *)values)[index];
}

double hc_shown_value(const hc_piece *piece, const void *values, int64_t cell)
{
    if (!piece->components) return value_of(piece, values, cell);
    double length = 0;
    for (int c = 0; c < piece->components; c++)
        length = hypot(length, value_of(piece, values, cell * piece->components + c));
    return length;
}

static double cells_of_pixel(const hc_thumbnail *thumbnail, const hc_piece *piece, int side,
                             int64_t pixel)
{
    const int64_t cells = thumbnail->cells[side];
    return (double)hc_lesser(cells, piece->size[thumbnail->axes[side]] - pixel * cells);
}

// Adds the cells of `box` that have index `up` in the plane. `values` hold the box.
static void add_row(hc_thumbnail *thumbnail, const hc_piece *piece, const hc_box *box,
                    const void *values, int64_t up)
{
    const int across = thumbnail->axes[0];
    int64_t at[HC_AXES], stride = 1;
    at[across] = box->lo[across];
    at[thumbnail->axes[1]] = up;
    at[thumbnail->normal] = thumbnail->level;
    for (int axis = 0; axis < across; axis++) stride *= hc_box_extent(box, axis);

    const int64_t row = up / thumbnail->cells[1];
    const double height = cells_of_pixel(thumbnail, piece, 1, row);
    int64_t cell = hc_cells_before(box, at[0], at[1], at[2]), i = box->lo[across];
    for (int64_t column = i / thumbnail->cells[0]; i < box->hi[across]; column++) {
        // Weighting each term, and not the sum, keeps the largest numbers from overflowing.
        const double weight = 1 / (height * cells_of_pixel(thumbnail, piece, 0, column));
        const int64_t end = hc_lesser((column + 1) * thumbnail->cells[0], box->hi[across]);
        double sum = 0, lowest = thumbnail->lowest[column], highest = thumbnail->highest[column];
        for (; i < end; i++, cell += stride) {
            const double value = hc_shown_value(piece, values, cell);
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

void hc_thumbnail_add(hc_thumbnail *thumbnail, const hc_piece *piece, const void *values)
{
    const int up = thumbnail->axes[1], normal = thumbnail->normal;
    for (int b = 0; b < piece->box_count; b++) {
        const hc_box *box = &piece->boxes[b];
        if (box->lo[normal] <= thumbnail->level && thumbnail->level < box->hi[normal])
            for (int64_t j = box->lo[up]; j < box->hi[up]; j++)
                add_row(thumbnail, piece, box, values, j);
        values = (const char *)values + hc_box_cells(box) * hc_bytes_per_cell(piece);
    }
}

static hc_status add_plane(hc_slices *slices, const int64_t *size, const hc_cut *cut, int across,
                           int up, hc_error *err)
{
    const int normal = 0 + 1 + 2 - across - up;
    hc_thumbnail *thumbnail = &slices->planes[slices->count++];
    *thumbnail = (hc_thumbnail){.axes = {across, up},
                                .normal = normal,
                                .level = cut ? cut->level : size[normal] / 2,
                                .min = INFINITY,
                                .max = -INFINITY};
    for (int side = 0; side < 2; side++) {
        const int64_t cells = size[thumbnail->axes[side]];
        thumbnail->cells[side] = hc_ceil_div(cells, HC_THUMBNAIL_SIDE);
        thumbnail->pixels[side] = hc_ceil_div(cells, thumbnail->cells[side]);
    }

    const size_t columns = (size_t)thumbnail->pixels[0];
    const size_t pixels = columns * (size_t)thumbnail->pixels[1];
    thumbnail->mean = calloc(pixels + 2 * columns, sizeof(double));
    if (!thumbnail->mean) return hc_fail_memory(err);
    thumbnail->lowest = thumbnail->mean + pixels;
    thumbnail->highest = thumbnail->lowest + columns;
    for (size_t c = 0; c < columns; c++) {
        thumbnail->lowest[c] = INFINITY;
        thumbnail->highest[c] = -INFINITY;
    }
    return HC_OK;
}

hc_status hc_slices_begin(const int64_t size[HC_AXES], const hc_cut *cut, hc_slices *slices,
                          hc_error *err)
{
    *slices = (hc_slices){0};
    const int cut_axis = cut ? cut->axis : -1;
    int last_long = cut_axis == 0;
    for (int across = 0; across < HC_AXES; across++) {
        if (size[across] == 1 || across == cut_axis) continue;
        last_long = across;
        for (int up = across + 1; up < HC_AXES; up++)
            if (size[up] > 1 && up != cut_axis)
                HC_TRY(add_plane(slices, size, cut, across, up, err));
    }
    slices->is_line = slices->count == 0;
    if (!slices->is_line) return HC_OK;
    const int up = cut ? 0 + 1 + 2 - last_long - cut_axis : (last_long + 1) % HC_AXES;
    return add_plane(slices, size, cut, last_long, up, err);
}

void hc_thumbnail_finish(hc_thumbnail *thumbnail)
{
    for (int64_t c = 0; c < thumbnail->pixels[0]; c++) {
        thumbnail->min = fmin(thumbnail->min, thumbnail->lowest[c]);
        thumbnail->max = fmax(thumbnail->max, thumbnail->highest[c]);
    }
}

void hc_slices_join(hc_comm *comm, hc_slices *slices)
{
    for (int p = 0; p < slices->count; p++) {
        hc_thumbnail *plane = &slices->planes[p];
        const size_t columns = (size_t)plane->pixels[0];
        hc_comm_reduce_f64(comm, HC_COMM_SUM, plane->mean, columns * (size_t)plane->pixels[1]);
        hc_comm_reduce_f64(comm, HC_COMM_MIN, plane->lowest, columns);
        hc_comm_reduce_f64(comm, HC_COMM_MAX, plane->highest, columns);
        hc_thumbnail_finish(plane);
    }
}

void hc_slices_free(hc_slices *slices)
{
    for (int p = 0; p < slices->count; p++) free(slices->planes[p].mean);
    *slices = (hc_slices){0};
}
