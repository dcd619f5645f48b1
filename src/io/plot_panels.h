// The two kinds of panel in a picture. Each fills a frame, and puts its labels around that.
#pragma once

#ifdef HC_HAVE_CAIRO

#include "io/grid.h"
#include "io/plot_canvas.h"
#include "io/thumbnail.h"

/// The room that labels take beside a frame.
enum { HC_ROOM_LEFT = 115, HC_ROOM_ABOVE = 56, HC_ROOM_BELOW = 90, HC_ROOM_COLOR_BAR = 160 };

typedef struct {
    const char *name;
    const char *x_name; ///< NULL if the x axis is labelled by a panel below
    double x_from, x_to;
    const hc_point *points;
    int point_count;
    bool is_history;    ///< then the scale may be logarithmic, and the last value is given
    bool is_lone_value; ///< there is at most one point, to be given as a number
    uint32_t color;
} hc_line_plot;

void hc_draw_line_plot(cairo_t *cairo, hc_rect frame, const hc_line_plot *plot);

/// `remark` follows the name. False if there is no memory for the image.
bool hc_draw_heat_map(cairo_t *cairo, hc_rect frame, const hc_grid_arrays *grid,
                      const hc_thumbnail *thumbnail, const char *name, const char *remark);

#endif
