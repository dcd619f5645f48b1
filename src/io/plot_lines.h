// Plots of lines. Each fills a frame, and puts its labels around that.
#pragma once

#ifdef HC_HAVE_CAIRO

#include "io/plot_canvas.h"

typedef struct {
    hc_short_text label; ///< for the legend; "" if there is none
    int point_count;
    uint32_t color;
} hc_line;

typedef struct {
    const char *name;
    const char *x_name; ///< NULL if the x axis is labelled by a plot below
    double x_from, x_to;
    const hc_range *y_range; ///< NULL to suit the points
    const hc_line *lines;
    int line_count;
    const hc_point *points; ///< those of each line in turn
    bool is_history; ///< then the scale may be logarithmic, and a lone line's last value is given
    bool is_lone_value; ///< a line has at most one point, to be given as a number
} hc_line_plot;

void hc_draw_line_plot(cairo_t *cairo, hc_rect frame, const hc_line_plot *plot);

#endif
