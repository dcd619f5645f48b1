// A distributed array reduced to about as many pixels as a picture has.
#pragma once

#include "comm/comm.h"
#include "io/piece.h"

enum { HC_THUMBNAIL_SIDE = 1400 };

/// A pixel stands for `cells[0]` by `cells[1]` cells, or for fewer at the high edges.
typedef struct {
    int64_t pixels[2], cells[2];
    double *mean;             ///< per pixel, x fastest; not finite if one of its cells is not
    double *lowest, *highest; ///< per column of pixels, over its finite cells
    double min, max;          ///< of all finite cells; min > max if there are none
} hc_thumbnail;

/// Every rank gets the whole thumbnail, and frees it even on failure. Collective.
/// Of a 3D array it shows the middle plane.
hc_status hc_thumbnail_create(hc_comm *comm, const hc_piece *piece, const void *values,
                              hc_thumbnail *thumbnail, hc_error *err);

void hc_thumbnail_free(hc_thumbnail *thumbnail);
