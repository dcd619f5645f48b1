#include "io/plot_lines.h"

#ifdef HC_HAVE_CAIRO

#include <math.h>

enum { X_TICK_PITCH = 115, Y_TICK_PITCH = 70, MOST_MARKED_POINTS = 40, LONE_VALUE_HEIGHT = 160 };
enum { LEGEND_PITCH = 52 };

// A point may lie far outside a range that was given, and cairo's coordinates would wrap.
static double height_of(const hc_axis *axis, hc_rect frame, double value)
{
    return fmax(-1e5, fmin(hc_axis_position(axis, frame, HC_LEFT, value), 1e5));
}

static void draw_line(cairo_t *cairo, hc_rect frame, const hc_line *line, const hc_point *points,
                      const hc_axis *x, const hc_axis *y)
{
    const bool marked = line->point_count <= MOST_MARKED_POINTS;
    hc_set_color(cairo, line->color);
    for (int p = 0; p < line->point_count; p++)
        cairo_line_to(cairo, hc_axis_position(x, frame, HC_BELOW, points[p].x),
                      height_of(y, frame, points[p].y));
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    cairo_set_line_width(cairo, 3.5);
    cairo_stroke(cairo);
    for (int p = 0; marked && p < line->point_count; p++) {
        cairo_arc(cairo, hc_axis_position(x, frame, HC_BELOW, points[p].x),
                  height_of(y, frame, points[p].y), 5.5, 0, 2 * M_PI);
        cairo_fill(cairo);
    }
}

// One value says more as a number than as a dot.
static void draw_lone_values(cairo_t *cairo, hc_rect frame, const hc_line_plot *plot)
{
    const double spare = fmax(frame.height - LONE_VALUE_HEIGHT, 0);
    frame.y += round(spare / 2);
    frame.height -= spare;
    hc_add_rect(cairo, frame);
    hc_stroke_outline(cairo);
    hc_draw_heading(cairo, frame, frame.width, plot->name, "");
    const int columns = plot->line_count > 3 ? 2 : 1,
              rows = (plot->line_count + columns - 1) / columns;
    const double width = frame.width / columns, height = frame.height / rows;
    const double size = plot->line_count == 1 ? 48 : fmin(0.6 * height, width / 6);
    const hc_point *point = plot->points;
    for (int l = 0; l < plot->line_count; point += plot->lines[l++].point_count) {
        const hc_line *line = &plot->lines[l];
        const hc_short_text value =
            line->point_count ? hc_formula_of(point->y) : (hc_short_text){"no value"};
        const int column = l % columns, row = l / columns;
        hc_draw_text(cairo, (hc_font){size, line->color, false}, frame.x + (column + 0.5) * width,
                     frame.y + (row + 0.5) * height, 0.5, 0.9 * width, "", value.text);
    }
}

// The labels, in their lines' colours, at the right of the heading. Returns the width taken.
static double draw_legend(cairo_t *cairo, hc_rect frame, const hc_line_plot *plot)
{
    const double pitch = fmin(LEGEND_PITCH, 0.55 * frame.width / plot->line_count);
    for (int l = 0; l < plot->line_count; l++)
        hc_draw_text(cairo, (hc_font){hc_label_font.size, plot->lines[l].color, true},
                     frame.x + frame.width - (plot->line_count - 1 - l) * pitch, frame.y - 26, 1,
                     0.85 * pitch, plot->lines[l].label.text, "");
    return plot->line_count * pitch;
}

// Likewise.
static double draw_last_value(cairo_t *cairo, hc_rect frame, const hc_line_plot *plot)
{
    const int count = plot->lines->point_count;
    if (!plot->is_history || count == 0 || frame.width <= 450) return 0;
    hc_draw_text(cairo, hc_tick_font, frame.x + frame.width, frame.y - 25, 1, 0.38 * frame.width,
                 "last: ", hc_formula_of(plot->points[count - 1].y).text);
    return 0.4 * frame.width;
}

void hc_draw_line_plot(cairo_t *cairo, hc_rect frame, const hc_line_plot *plot)
{
    if (plot->is_lone_value) {
        draw_lone_values(cairo, frame, plot);
        return;
    }
    int point_count = 0;
    for (int l = 0; l < plot->line_count; l++) point_count += plot->lines[l].point_count;
    const hc_axis x =
        hc_axis_linear(plot->x_from, plot->x_to, hc_ticks_along(frame.width, X_TICK_PITCH));
    const int y_ticks = (int)fmax(4, hc_ticks_along(frame.height, Y_TICK_PITCH));
    const hc_axis y = plot->y_range
                          ? hc_axis_linear(plot->y_range->lo, plot->y_range->hi, y_ticks)
                          : hc_axis_fit(plot->points, point_count, plot->is_history, y_ticks);
    hc_draw_grid(cairo, &x, frame, HC_BELOW);
    hc_draw_grid(cairo, &y, frame, HC_LEFT);
    hc_add_rect(cairo, frame);
    hc_stroke_outline(cairo);
    hc_draw_ticks(cairo, &y, frame, HC_LEFT);
    if (plot->x_name) hc_draw_x_axis(cairo, frame, &x, plot->x_name);
    cairo_save(cairo);
    if (plot->y_range) {
        hc_add_rect(cairo, frame);
        cairo_clip(cairo);
    }
    const hc_point *points = plot->points;
    for (int l = 0; l < plot->line_count; points += plot->lines[l++].point_count)
        draw_line(cairo, frame, &plot->lines[l], points, &x, &y);
    cairo_restore(cairo);

    const double taken =
        (*plot->lines->label.text ? draw_legend : draw_last_value)(cairo, frame, plot);
    hc_draw_heading(cairo, frame, frame.width - taken, plot->name, y.suffix);
}

#endif
