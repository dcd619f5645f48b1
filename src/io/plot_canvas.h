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

extern const hc_font hc_tick_font, hc_label_font;

void hc_set_color(cairo_t *cairo, uint32_t color);

/// Draws `name` just as it is and then `formula` (see plot_axis.h), centred on height `y`.
/// The fraction `align` of the text lies left of `x`. It shrinks to fit `max_width`.
void hc_draw_text(cairo_t *cairo, hc_font font, double x, double y, double align, double max_width,
                  const char *name, const char *formula);

/// The room that labels take beside a frame.
enum { HC_ROOM_LEFT = 115, HC_ROOM_ABOVE = 56, HC_ROOM_BELOW = 90 };

/// What is left of `area` after that room at the left and above, and the room given.
hc_rect hc_frame_within(hc_rect area, double right, double below);

/// Above `frame`, from its left edge.
void hc_draw_heading(cairo_t *cairo, hc_rect frame, double max_width, const char *name,
                     const char *formula);

extern const char *const hc_axis_names[3];

static inline int hc_ticks_along(double length, int pitch) { return (int)(length / pitch) + 1; }

typedef enum { HC_BELOW, HC_LEFT, HC_RIGHT } hc_label_side;

/// Where `value` lies along the axis that runs beside `side` of `frame`.
double hc_axis_position(const hc_axis *axis, hc_rect frame, hc_label_side side, double value);

/// Tick marks and their labels, outside `frame`.
void hc_draw_ticks(cairo_t *cairo, const hc_axis *axis, hc_rect frame, hc_label_side side);

/// Ticks and the axis's name, below `frame`.
void hc_draw_x_axis(cairo_t *cairo, hc_rect frame, const hc_axis *axis, const char *name);

/// Likewise at its left.
void hc_draw_y_axis(cairo_t *cairo, hc_rect frame, const hc_axis *axis, const char *name);

/// A faint line across `frame` at each tick.
void hc_draw_grid(cairo_t *cairo, const hc_axis *axis, hc_rect frame, hc_label_side side);

void hc_add_rect(cairo_t *cairo, hc_rect rect);

/// Strokes the current path as an outline.
void hc_stroke_outline(cairo_t *cairo);

#endif
