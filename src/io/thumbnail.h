// A plane of a distributed array, reduced to about as many pixels as a picture has.
#pragma once

#include "comm/comm.h"
#include "io/piece.h"

enum { HC_THUMBNAIL_SIDE = 1400 };

/// A pixel stands for `cells[0]` by `cells[1]` cells, or for fewer at the high edges.
typedef struct {
    int axes[2];   ///< of the grid: the one that runs across, and the one that runs up
    int normal;    ///< the third
    int64_t level; ///< the plane's index along it
    int64_t pixels[2], cells[2];
    double *mean;             ///< per pixel, row by row; not finite if one of its cells is not
    double *lowest, *highest; ///< per column of pixels, over its finite cells
    double min, max;          ///< of all finite cells; min > max if there are none
} hc_thumbnail;

/// What a picture shows of an array: the middle plane through each pair of axes that are longer
/// than one cell. Without such a pair, it is a line: one thumbnail of one row.
typedef struct {
    hc_thumbnail planes[HC_AXES];
    int count;
    bool is_line;
} hc_slices;

/// The number that stands for a cell in a picture: its value, or the length of its tuple.
double hc_shown_value(const hc_piece *piece, const void *values, int64_t cell);

/// One plane in place of the middle ones: the cells with index `level` along `axis`.
typedef struct {
    int axis;
    int64_t level;
} hc_cut;

/// `cut` may be NULL. The caller frees `slices`, even after a failure.
hc_status hc_slices_begin(const int64_t size[HC_AXES], const hc_cut *cut, hc_slices *slices,
                          hc_error *err);

/// Adds those cells of `piece` that lie in the plane.
void hc_thumbnail_add(hc_thumbnail *thumbnail, const hc_piece *piece, const void *values);

void hc_thumbnail_finish(hc_thumbnail *thumbnail);

/// Finishes every plane with the cells that all ranks have added. Collective.
void hc_slices_join(hc_comm *comm, hc_slices *slices);

void hc_slices_free(hc_slices *slices);
