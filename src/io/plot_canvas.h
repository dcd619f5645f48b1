// Text and axes, drawn with cairo. Lengths are in pixels, and y runs downward.
#pragma once

#ifdef HC_HAVE_CAIRO

#include <cairo.h>

#include "io/plot_axis.h"

typedef struct {
    double x, y, width, height;
} hc_rect;

enum { HC_INK = 0x1f2430, HC_SOFT_INK = 0x596273, HC_FAINT_INK = 0xe3e6eb };

typedef struct {
    double size;
    uint32_t color;
    bool bold;
} hc_font;

extern const hc_font hc_tick_font, hc_label_font, hc_heading_font;

void hc_set_color(cairo_t *cairo, uint32_t color);

/// Draws `name` just as it is and then `formula` (see plot_axis.h), centred on height `y`.
/// The fraction `align` of the text lies left of `x`. It shrinks to fit `max_width`.
void hc_draw_text(cairo_t *cairo, hc_font font, double x, double y, double align, double max_width,
                  const char *name, const char *formula);

typedef enum { HC_BELOW, HC_LEFT, HC_RIGHT } hc_side;

/// Where `value` lies along the axis that runs beside `side` of `frame`.
double hc_axis_position(const hc_axis *axis, hc_rect frame, hc_side side, double value);

/// Tick marks and their labels, outside `frame`.
void hc_draw_ticks(cairo_t *cairo, const hc_axis *axis, hc_rect frame, hc_side side);

/// A faint line across `frame` at each tick.
void hc_draw_grid(cairo_t *cairo, const hc_axis *axis, hc_rect frame, hc_side side);

/// Strokes the current path as an outline.
void hc_stroke_outline(cairo_t *cairo);

#endif
