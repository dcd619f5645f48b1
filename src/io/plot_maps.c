// Three slices lie in a row, or else folded out like the sides of a box:
//
//     xy  xz  yz        xy  zy
//                       xz
#include "io/plot_maps.h"

#ifdef HC_HAVE_CAIRO

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/plot_colors.h"

enum { BAR_GAP = 28, BAR_WIDTH = 28, BAR_MIN_HEIGHT = 200, BAR_TIP = 22, BAR_ROOM = 160 };
enum { GAP = 24, FOLD_GAP = 44, NAME_GAP = 42, DIGIT_WIDTH = 13 };
enum { TICK_PITCH = 100, BAR_TICK_PITCH = 70, NOT_FINITE = 0x9a9a9a };

typedef enum { ROW, FOLDED, FOLDED_AROUND_BAR } arrangement;

// A map more slender than this could not be read, and is stretched.
static const double most_slender = 12, stretched_aspect = 5;

// The lengths that the axes are drawn with, the longest being 1. False if some are stretched.
static bool drawn_lengths(const hc_grid_arrays *grid, double lengths[HC_AXES])
{
    double longest = -INFINITY;
    for (int axis = 0; axis < HC_AXES; axis++) {
        const int64_t size = grid->piece.size[axis];
        lengths[axis] = log((double)size) + log(hc_grid_spacing(grid, axis));
        if (size > 1) longest = fmax(longest, lengths[axis]);
    }
    bool is_to_scale = true;
    for (int axis = 0; axis < HC_AXES; axis++) {
        lengths[axis] = exp(lengths[axis] - longest);
        if (grid->piece.size[axis] == 1 || lengths[axis] >= 1 / most_slender) continue;
        lengths[axis] = 1 / stretched_aspect;
        is_to_scale = false;
    }
    return is_to_scale;
}

// Folding turns the last slice over, so that it shares y with the first.
static bool is_turned(const hc_map_layout *layout, int p) { return layout->is_folded && p == 2; }

// Puts the frames at `scale`, from the top left corner (x, y). Returns the rectangle around them.
static hc_rect arrange(hc_map_layout *layout, const hc_slices *slices, const double *lengths,
                       double scale, double x, double y)
{
    hc_rect *frames = layout->frames, all = {x, y, 0, 0};
    for (int p = 0; p < slices->count; p++) {
        const int *axes = slices->planes[p].axes, turned = is_turned(layout, p);
        hc_rect frame = {x, y, round(scale * lengths[axes[turned]]),
                         round(scale * lengths[axes[!turned]])};
        if (layout->is_folded && p == 1)
            frame.y += all.height + HC_ROOM_ABOVE + GAP;
        else if (p > 0)
            frame.x += all.width + (layout->is_folded ? FOLD_GAP : HC_ROOM_LEFT + GAP);
        all.width = fmax(all.width, frame.x + frame.width - x);
        all.height = fmax(all.height, frame.y + frame.height - y);
        frames[p] = frame;
    }
    // A row stands on one line.
    for (int p = 0; !layout->is_folded && p < slices->count; p++)
        frames[p].y += all.height - frames[p].height;
    return all;
}

// Right of `all` the slices, or in the corner that folding leaves free.
static hc_rect place_bar(const hc_map_layout *layout, hc_rect all, arrangement kind)
{
    const hc_rect *frames = layout->frames;
    if (kind == FOLDED_AROUND_BAR)
        return (hc_rect){frames[2].x, frames[1].y + BAR_TIP, BAR_WIDTH, frames[1].height - BAR_TIP};
    const double height = fmax(all.height, BAR_MIN_HEIGHT);
    return (hc_rect){all.x + all.width + BAR_GAP, all.y + round((all.height - height) / 2),
                     BAR_WIDTH, height};
}

static hc_map_layout lay_out(hc_rect area, const hc_grid_arrays *grid, const hc_slices *slices,
                             arrangement kind)
{
    double lengths[HC_AXES];
    hc_map_layout layout = {.is_folded = kind != ROW, .is_to_scale = drawn_lengths(grid, lengths)};
    const double right = kind == FOLDED_AROUND_BAR ? 2 * GAP : BAR_ROOM;
    const hc_rect room = hc_frame_within(area, right, HC_ROOM_BELOW);
    // The whole grows linearly with the scale, so two trials give the scale that fills the room.
    const hc_rect gaps = arrange(&layout, slices, lengths, 0, 0, 0);
    const hc_rect trial = arrange(&layout, slices, lengths, 1e6, 0, 0);
    layout.scale = 1e6 * fmin((room.width - gaps.width) / (trial.width - gaps.width),
                              (room.height - gaps.height) / (trial.height - gaps.height));
    hc_rect all = arrange(&layout, slices, lengths, layout.scale, 0, 0);
    all = arrange(&layout, slices, lengths, layout.scale,
                  room.x + round((room.width - all.width) / 2),
                  room.y + round((room.height - all.height) / 2));

    layout.bar = place_bar(&layout, all, kind);
    layout.bounds = (hc_rect){all.x - HC_ROOM_LEFT, fmin(all.y, layout.bar.y) - HC_ROOM_ABOVE,
                              all.width + HC_ROOM_LEFT + right,
                              fmax(all.height, layout.bar.height) + HC_ROOM_ABOVE + HC_ROOM_BELOW};
    return layout;
}

hc_map_layout hc_lay_out_maps(hc_rect area, const hc_grid_arrays *grid, const hc_slices *slices)
{
    const hc_map_layout row = lay_out(area, grid, slices, ROW);
    if (slices->count == 1) return row;
    hc_map_layout folded = lay_out(area, grid, slices, FOLDED_AROUND_BAR);
    if (folded.bar.height < BAR_MIN_HEIGHT) folded = lay_out(area, grid, slices, FOLDED);
    return folded.scale > row.scale ? folded : row;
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

static void paint_image(cairo_t *cairo, hc_rect frame, bool turned, cairo_surface_t *image,
                        const hc_thumbnail *thumbnail, const int64_t *size)
{
    const int *axes = thumbnail->axes;
    const double across =
        frame.width * (double)thumbnail->cells[turned] / (double)size[axes[turned]];
    const double up =
        frame.height * (double)thumbnail->cells[!turned] / (double)size[axes[!turned]];
    cairo_save(cairo);
    hc_add_rect(cairo, frame);
    cairo_clip(cairo);
    cairo_translate(cairo, frame.x, frame.y + frame.height);
    cairo_scale(cairo, across, -up);
    if (turned) cairo_transform(cairo, &(cairo_matrix_t){.xy = 1, .yx = 1});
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

static hc_axis grid_axis(const hc_grid_arrays *grid, int axis, double pixels)
{
    const double extent = (double)grid->piece.size[axis] * grid->spacing[axis];
    return hc_axis_linear(grid->origin[axis], grid->origin[axis] + extent,
                          hc_ticks_along(pixels, TICK_PITCH));
}

static void draw_upward_axis(cairo_t *cairo, hc_rect frame, const hc_axis *axis, const char *name)
{
    hc_draw_ticks(cairo, axis, frame, HC_LEFT);
    double digits = 0;
    for (int t = 0; t < axis->tick_count; t++)
        digits = fmax(digits, (double)strlen(axis->ticks[t].label.text));
    cairo_save(cairo);
    cairo_translate(cairo, frame.x - fmin(NAME_GAP + DIGIT_WIDTH * digits, HC_ROOM_LEFT - 4),
                    frame.y + frame.height / 2);
    if (*axis->suffix) cairo_rotate(cairo, -M_PI / 2);
    hc_draw_text(cairo, hc_label_font, 0, 0, 0.5, frame.height + HC_ROOM_BELOW, name, axis->suffix);
    cairo_restore(cairo);
}

static void draw_grid_axes(cairo_t *cairo, const hc_map_layout *layout, int p,
                           const hc_grid_arrays *grid, const int *axes)
{
    const hc_rect frame = layout->frames[p];
    const bool turned = is_turned(layout, p);
    const hc_axis across = grid_axis(grid, axes[turned], frame.width),
                  up = grid_axis(grid, axes[!turned], frame.height);
    hc_add_rect(cairo, frame);
    hc_stroke_outline(cairo);
    if (!layout->is_folded || p != 0)
        hc_draw_x_axis(cairo, frame, &across, hc_axis_names[axes[turned]]);
    if (!turned) draw_upward_axis(cairo, frame, &up, hc_axis_names[axes[1]]);
}

// The first heading says what the colours stand for, and each says where its slice lies.
static void draw_caption(cairo_t *cairo, const hc_map_layout *layout, int p,
                         const hc_grid_arrays *grid, const hc_slices *slices, const char *name,
                         const char *unit)
{
    const hc_thumbnail *plane = &slices->planes[p];
    const int normal = plane->normal;
    hc_text formula = {0};
    hc_text_add(&formula, "%s", p ? "" : unit);
    if (slices->count > 1) {
        const double level =
            grid->origin[normal] + ((double)plane->level + 0.5) * grid->spacing[normal];
        hc_text_add(&formula, "%s%s = %s", p ? "" : " at ", hc_axis_names[normal],
                    hc_formula_of(level).text);
    }
    if (p == 0 && !layout->is_to_scale) hc_text_add(&formula, "  (not to scale)");

    const hc_rect frame = layout->frames[p];
    const int next = layout->is_folded ? p + 2 : p + 1; // the slice to the right
    const double end =
        next < slices->count ? layout->frames[next].x : layout->bounds.x + layout->bounds.width;
    hc_draw_heading(cairo, frame, end - GAP - frame.x, p ? "" : name,
                    formula.failed ? "" : formula.bytes);
    free(formula.bytes);
}

bool hc_draw_maps(cairo_t *cairo, const hc_map_layout *layout, const hc_grid_arrays *grid,
                  const hc_slices *slices, const char *name)
{
    const hc_color_scale scale = hc_color_scale_for(slices);
    const hc_axis values = hc_axis_linear(
        scale.lo, scale.hi, (int)fmax(5, hc_ticks_along(layout->bar.height, BAR_TICK_PITCH)));
    for (int p = 0; p < slices->count; p++) {
        const hc_thumbnail *plane = &slices->planes[p];
        cairo_surface_t *image = shade(plane, &scale, &values);
        const bool shaded = cairo_surface_status(image) == CAIRO_STATUS_SUCCESS;
        if (shaded)
            paint_image(cairo, layout->frames[p], is_turned(layout, p), image, plane,
                        grid->piece.size);
        cairo_surface_destroy(image);
        if (!shaded) return false;
        draw_grid_axes(cairo, layout, p, grid, plane->axes);
        draw_caption(cairo, layout, p, grid, slices, name, values.suffix);
    }
    draw_color_bar(cairo, layout->bar, &scale, &values);
    return true;
}

#endif
