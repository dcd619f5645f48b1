#include "io/plot_panels.h"

#ifdef HC_HAVE_CAIRO

#include <math.h>
#include <stdio.h>

#include "io/plot_colors.h"

enum { X_TICK_PITCH = 115, Y_TICK_PITCH = 70, MOST_MARKED_POINTS = 40, LONE_VALUE_HEIGHT = 160 };
enum { BAR_GAP = 28, BAR_WIDTH = 28, BAR_MIN_HEIGHT = 200, BAR_TIP = 22, NOT_FINITE = 0x9a9a9a };

static int ticks_along(double length, int pitch) { return (int)(length / pitch) + 1; }

static void add_rect(cairo_t *cairo, hc_rect rect)
{
    cairo_rectangle(cairo, rect.x, rect.y, rect.width, rect.height);
}

static void draw_heading(cairo_t *cairo, hc_rect frame, double max_width, const char *name,
                         const char *formula)
{
    hc_draw_text(cairo, hc_heading_font, frame.x, frame.y - 27, 0, max_width, name, formula);
}

static void draw_x_axis(cairo_t *cairo, hc_rect frame, const hc_axis *axis, const char *name)
{
    hc_draw_ticks(cairo, axis, frame, HC_BELOW);
    hc_draw_text(cairo, hc_label_font, frame.x + frame.width / 2, frame.y + frame.height + 66, 0.5,
                 frame.width + HC_ROOM_LEFT, name, axis->suffix);
}

static void draw_curve(cairo_t *cairo, hc_rect frame, const hc_line_plot *plot, const hc_axis *x,
                       const hc_axis *y)
{
    const bool marked = plot->point_count <= MOST_MARKED_POINTS;
    hc_set_color(cairo, plot->color);
    for (int p = 0; p < plot->point_count; p++)
        cairo_line_to(cairo, hc_axis_position(x, frame, HC_BELOW, plot->points[p].x),
                      hc_axis_position(y, frame, HC_LEFT, plot->points[p].y));
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    cairo_set_line_width(cairo, 3.5);
    cairo_stroke(cairo);
    for (int p = 0; marked && p < plot->point_count; p++) {
        cairo_arc(cairo, hc_axis_position(x, frame, HC_BELOW, plot->points[p].x),
                  hc_axis_position(y, frame, HC_LEFT, plot->points[p].y), 5.5, 0, 2 * M_PI);
        cairo_fill(cairo);
    }
}

// One value says more as a number than as a dot.
static void draw_lone_value(cairo_t *cairo, hc_rect frame, const hc_line_plot *plot)
{
    const double spare = fmax(frame.height - LONE_VALUE_HEIGHT, 0);
    frame.y += round(spare / 2);
    frame.height -= spare;
    add_rect(cairo, frame);
    hc_stroke_outline(cairo);
    draw_heading(cairo, frame, frame.width, plot->name, "");
    const hc_short_text value =
        plot->point_count ? hc_formula_of(plot->points[0].y) : (hc_short_text){"no value"};
    hc_draw_text(cairo, (hc_font){48, plot->color, false}, frame.x + frame.width / 2,
                 frame.y + frame.height / 2, 0.5, 0.9 * frame.width, "", value.text);
}

void hc_draw_line_plot(cairo_t *cairo, hc_rect frame, const hc_line_plot *plot)
{
    if (plot->is_lone_value) {
        draw_lone_value(cairo, frame, plot);
        return;
    }
    const hc_axis x =
        hc_axis_linear(plot->x_from, plot->x_to, ticks_along(frame.width, X_TICK_PITCH));
    const hc_axis y = hc_axis_fit(plot->points, plot->point_count, plot->is_history,
                                  (int)fmax(4, ticks_along(frame.height, Y_TICK_PITCH)));
    hc_draw_grid(cairo, &x, frame, HC_BELOW);
    hc_draw_grid(cairo, &y, frame, HC_LEFT);
    add_rect(cairo, frame);
    hc_stroke_outline(cairo);
    hc_draw_ticks(cairo, &y, frame, HC_LEFT);
    if (plot->x_name) draw_x_axis(cairo, frame, &x, plot->x_name);
    draw_curve(cairo, frame, plot, &x, &y);

    const bool gives_last = plot->is_history && plot->point_count && frame.width > 450;
    draw_heading(cairo, frame, (gives_last ? 0.6 : 1) * frame.width, plot->name, y.suffix);
    if (gives_last)
        hc_draw_text(cairo, hc_tick_font, frame.x + frame.width, frame.y - 25, 1,
                     0.38 * frame.width,
                     "last: ", hc_formula_of(plot->points[plot->point_count - 1].y).text);
}

static cairo_surface_t *shade(const hc_thumbnail *thumbnail, const hc_color_scale *scale,
                              const hc_axis *values)
{
    const int width = (int)thumbnail->pixels[0], height = (int)thumbnail->pixels[1];
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    unsigned char *row = cairo_image_surface_get_data(image);
    const double *mean = thumbnail->mean;
    for (int j = 0; row && j < height; j++, row += cairo_image_surface_get_stride(image))
        for (int i = 0; i < width; i++, mean++) {
            const double level = fmin(HC_SHADES * hc_axis_fraction(values, *mean), HC_SHADES - 1);
            ((uint32_t *)row)[i] =
                isfinite(*mean) ? scale->shades[(int)fmax(level, 0)] : NOT_FINITE;
        }
    cairo_surface_mark_dirty(image);
    return image;
}

static void paint_image(cairo_t *cairo, hc_rect frame, cairo_surface_t *image,
                        const hc_thumbnail *thumbnail, const int64_t *size)
{
    const double across = frame.width * (double)thumbnail->cells[0] / (double)size[0];
    const double up = frame.height * (double)thumbnail->cells[1] / (double)size[1];
    cairo_save(cairo);
    add_rect(cairo, frame);
    cairo_clip(cairo);
    cairo_translate(cairo, frame.x, frame.y + frame.height);
    cairo_scale(cairo, across, -up);
    cairo_set_source_surface(cairo, image, 0, 0);
    cairo_pattern_set_extend(cairo_get_source(cairo), CAIRO_EXTEND_PAD);
    // Cells large enough to see are shown as they are, and not smoothed.
    cairo_pattern_set_filter(cairo_get_source(cairo),
                             fmax(across, up) >= 5 ? CAIRO_FILTER_NEAREST : CAIRO_FILTER_GOOD);
    cairo_paint(cairo);
    cairo_restore(cairo);
}

// An end of the bar is pointed if some cells lie beyond it.
static void draw_color_bar(cairo_t *cairo, hc_rect bar, const hc_color_scale *scale,
                           const hc_axis *values)
{
    const double right = bar.x + bar.width, middle = bar.x + bar.width / 2;
    const double bottom = bar.y + bar.height;
    cairo_move_to(cairo, bar.x, bar.y);
    cairo_line_to(cairo, middle, bar.y - (scale->clips_hi ? BAR_TIP : 0));
    cairo_line_to(cairo, right, bar.y);
    cairo_line_to(cairo, right, bottom);
    cairo_line_to(cairo, middle, bottom + (scale->clips_lo ? BAR_TIP : 0));
    cairo_line_to(cairo, bar.x, bottom);
    cairo_close_path(cairo);

    cairo_pattern_t *shades = cairo_pattern_create_linear(0, bottom, 0, bar.y);
    for (int s = 0; s < HC_SHADES; s++) {
        const uint32_t color = scale->shades[s];
        cairo_pattern_add_color_stop_rgb(shades, (s + 0.5) / HC_SHADES, (color >> 16) / 255.0,
                                         (color >> 8 & 255) / 255.0, (color & 255) / 255.0);
    }
    cairo_set_source(cairo, shades);
    cairo_fill_preserve(cairo);
    cairo_pattern_destroy(shades);
    hc_stroke_outline(cairo);
    hc_draw_ticks(cairo, values, bar, HC_RIGHT);
}

static hc_axis grid_axis(const hc_grid_arrays *grid, int axis, int ticks)
{
    const double extent = (double)grid->piece.size[axis] * grid->spacing[axis];
    return hc_axis_linear(grid->origin[axis], grid->origin[axis] + extent, ticks);
}

static void draw_grid_axes(cairo_t *cairo, hc_rect frame, const hc_grid_arrays *grid)
{
    const hc_axis x = grid_axis(grid, 0, ticks_along(frame.width, X_TICK_PITCH));
    const hc_axis y = grid_axis(grid, 1, ticks_along(frame.height, X_TICK_PITCH));
    add_rect(cairo, frame);
    hc_stroke_outline(cairo);
    draw_x_axis(cairo, frame, &x, "x");
    hc_draw_ticks(cairo, &y, frame, HC_LEFT);
    cairo_save(cairo);
    cairo_translate(cairo, frame.x - HC_ROOM_LEFT + 8, frame.y + frame.height / 2);
    if (*y.suffix) cairo_rotate(cairo, -M_PI / 2);
    hc_draw_text(cairo, hc_label_font, 0, 0, *y.suffix ? 0.5 : 0, frame.height + HC_ROOM_BELOW, "y",
                 y.suffix);
    cairo_restore(cairo);
}

bool hc_draw_heat_map(cairo_t *cairo, hc_rect frame, const hc_grid_arrays *grid,
                      const hc_thumbnail *thumbnail, const char *name, const char *remark)
{
    const hc_color_scale scale = hc_color_scale_for(thumbnail);
    const double bar_height = fmax(frame.height, BAR_MIN_HEIGHT);
    const hc_rect bar = {frame.x + frame.width + BAR_GAP,
                         frame.y + round((frame.height - bar_height) / 2), BAR_WIDTH, bar_height};
    const hc_axis values =
        hc_axis_linear(scale.lo, scale.hi, (int)fmax(5, ticks_along(bar.height, Y_TICK_PITCH)));

    cairo_surface_t *image = shade(thumbnail, &scale, &values);
    const bool drawn = cairo_surface_status(image) == CAIRO_STATUS_SUCCESS;
    if (drawn) paint_image(cairo, frame, image, thumbnail, grid->piece.size);
    cairo_surface_destroy(image);

    draw_grid_axes(cairo, frame, grid);
    draw_color_bar(cairo, bar, &scale, &values);
    char formula[sizeof values.suffix + 40];
    snprintf(formula, sizeof formula, "%s%s", values.suffix, remark);
    draw_heading(cairo, frame, frame.width + HC_ROOM_COLOR_BAR, name, formula);
    return drawn;
}

#endif
