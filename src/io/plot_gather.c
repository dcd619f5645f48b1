#include "io/plot_gather.h"

#ifdef HC_HAVE_CAIRO

#include <math.h>

enum { ACROSS_PITCH = 115, DOWN_PITCH = 100 };

hc_rect hc_gather_frame(hc_rect area) { return hc_frame_within(area, HC_BAR_ROOM, HC_ROOM_BELOW); }

static void paint(cairo_t *cairo, hc_rect frame, cairo_surface_t *image, bool mirrored)
{
    const double trace = frame.width / cairo_image_surface_get_width(image);
    cairo_save(cairo);
    hc_add_rect(cairo, frame);
    cairo_clip(cairo);
    cairo_translate(cairo, mirrored ? frame.x + frame.width : frame.x, frame.y);
    cairo_scale(cairo, mirrored ? -trace : trace, 1);
    cairo_set_source_surface(cairo, image, 0, 0);
    cairo_pattern_set_extend(cairo_get_source(cairo), CAIRO_EXTEND_PAD);
    cairo_pattern_set_filter(cairo_get_source(cairo),
                             trace >= 5 ? CAIRO_FILTER_NEAREST : CAIRO_FILTER_GOOD);
    cairo_paint(cairo);
    cairo_restore(cairo);
}

static void draw_axes(cairo_t *cairo, hc_rect frame, hc_stretch across, hc_stretch down)
{
    const hc_axis x = hc_axis_linear(fmin(across.from, across.to), fmax(across.from, across.to),
                                     hc_ticks_along(frame.width, ACROSS_PITCH));
    const hc_axis upward =
        hc_axis_linear(down.from, down.to, hc_ticks_along(frame.height, DOWN_PITCH));
    hc_axis y = upward;
    y.lo = upward.hi;
    y.hi = upward.lo;
    hc_add_rect(cairo, frame);
    hc_stroke_outline(cairo);
    hc_draw_x_axis(cairo, frame, &x, across.name);
    hc_draw_y_axis(cairo, frame, &y, down.name);
}

bool hc_draw_gather(cairo_t *cairo, hc_rect frame, const hc_gather *gather, const char *name,
                    const hc_range *range)
{
    const hc_slices slices = {{gather->image}, 1};
    const hc_rect bar = hc_bar_beside(frame);
    const hc_map_key key = hc_map_key_for(bar, range ? hc_color_scale_over(&slices, *range)
                                                     : hc_color_scale_for_echoes(&slices));
    cairo_surface_t *image = hc_shade_map(&gather->image, &key);
    if (!image) return false;
    paint(cairo, frame, image, gather->across.from > gather->across.to);
    cairo_surface_destroy(image);
    draw_axes(cairo, frame, gather->across, gather->down);
    hc_draw_heading(cairo, frame, frame.width, name, key.values.suffix);
    hc_draw_color_bar(cairo, bar, &key);
    return true;
}

#endif
