// Three maps lie in a row, or else folded out like the sides of a box:
//
//     xy  xz  yz        xy  zy
//                       xz
#include "io/plot_maps.h"

#ifdef HC_HAVE_CAIRO

#include <math.h>
#include <stdio.h>

enum { BAR_GAP = 28, BAR_WIDTH = 28, BAR_MIN_HEIGHT = 200, BAR_TIP = 22 };
enum { GAP = 24, FOLD_GAP = 44 };
enum { TICK_PITCH = 100, BAR_TICK_PITCH = 70, NOT_FINITE = 0x9a9a9a };

typedef enum { ROW, FOLDED, FOLDED_AROUND_BAR } arrangement;

// A map more slender than this could not be read, and is stretched.
static const double most_slender = 12, stretched_aspect = 5;

// The lengths that the axes are drawn with, the longest being 1. False if some are stretched.
static bool drawn_lengths(const hc_atlas *atlas, double lengths[HC_AXES])
{
    const double *logs = atlas->log_extent, longest = fmax(logs[0], fmax(logs[1], logs[2]));
    bool is_to_scale = true;
    for (int axis = 0; axis < HC_AXES; axis++) {
        lengths[axis] = exp(logs[axis] - longest);
        if (logs[axis] == -INFINITY || lengths[axis] >= 1 / most_slender) continue;
        lengths[axis] = 1 / stretched_aspect;
        is_to_scale = false;
    }
    return is_to_scale;
}

// Puts the frames at `scale`, from the top left corner (x, y). Returns the rectangle around them.
static hc_rect arrange(hc_map_layout *layout, const double *lengths, double scale, double x,
                       double y)
{
    hc_rect *frames = layout->frames, all = {x, y, 0, 0};
    for (int p = 0; p < layout->atlas.count; p++) {
        const int *axes = layout->atlas.maps[p].axes, turned = hc_map_is_turned(layout, p);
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
    for (int p = 0; !layout->is_folded && p < layout->atlas.count; p++)
        frames[p].y += all.height - frames[p].height;
    return all;
}

hc_rect hc_bar_beside(hc_rect all)
{
    const double height = fmax(all.height, BAR_MIN_HEIGHT);
    return (hc_rect){all.x + all.width + BAR_GAP, all.y + round((all.height - height) / 2),
                     BAR_WIDTH, height};
}

// Right of `all` the maps, or in the corner that folding leaves free.
static hc_rect place_bar(const hc_map_layout *layout, hc_rect all, arrangement kind)
{
    const hc_rect *frames = layout->frames;
    if (kind == FOLDED_AROUND_BAR)
        return (hc_rect){frames[2].x, frames[1].y + BAR_TIP, BAR_WIDTH, frames[1].height - BAR_TIP};
    return hc_bar_beside(all);
}

static hc_map_layout lay_out(hc_rect area, const hc_atlas *atlas, arrangement kind)
{
    double lengths[HC_AXES];
    hc_map_layout layout = {
        .atlas = *atlas, .is_folded = kind != ROW, .is_to_scale = drawn_lengths(atlas, lengths)};
    const double right = kind == FOLDED_AROUND_BAR ? 2 * GAP : HC_BAR_ROOM;
    const hc_rect room = hc_frame_within(area, right, HC_ROOM_BELOW);
    // The whole grows linearly with the scale, so two trials give the scale that fills the room.
    const hc_rect gaps = arrange(&layout, lengths, 0, 0, 0);
    const hc_rect trial = arrange(&layout, lengths, 1e6, 0, 0);
    layout.scale = 1e6 * fmin((room.width - gaps.width) / (trial.width - gaps.width),
                              (room.height - gaps.height) / (trial.height - gaps.height));
    hc_rect all = arrange(&layout, lengths, layout.scale, 0, 0);
    all = arrange(&layout, lengths, layout.scale, room.x + round((room.width - all.width) / 2),
                  room.y + round((room.height - all.height) / 2));

    layout.bar = place_bar(&layout, all, kind);
    layout.bounds = (hc_rect){all.x - HC_ROOM_LEFT, fmin(all.y, layout.bar.y) - HC_ROOM_ABOVE,
                              all.width + HC_ROOM_LEFT + right,
                              fmax(all.height, layout.bar.height) + HC_ROOM_ABOVE + HC_ROOM_BELOW};
    return layout;
}

hc_map_layout hc_lay_out_maps(hc_rect area, const hc_atlas *atlas)
{
    const hc_map_layout row = lay_out(area, atlas, ROW);
    if (atlas->count == 1) return row;
    hc_map_layout folded = lay_out(area, atlas, FOLDED_AROUND_BAR);
    if (folded.bar.height < BAR_MIN_HEIGHT) folded = lay_out(area, atlas, FOLDED);
    return folded.scale > row.scale ? folded : row;
}

hc_map_key hc_map_key_for(hc_rect bar, hc_color_scale scale)
{
    const int ticks = (int)fmax(5, hc_ticks_along(bar.height, BAR_TICK_PITCH));
    return (hc_map_key){scale, hc_axis_linear(scale.lo, scale.hi, ticks)};
}

hc_map_key hc_atlas_key(const hc_map_layout *layout, const hc_slices *slices)
{
    const hc_range *range = layout->atlas.range;
    return hc_map_key_for(layout->bar,
                          range ? hc_color_scale_over(slices, *range) : hc_color_scale_for(slices));
}

cairo_surface_t *hc_shade_map(const hc_thumbnail *thumbnail, const hc_map_key *key)
{
    const int width = (int)thumbnail->pixels[0], height = (int)thumbnail->pixels[1];
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    unsigned char *row = cairo_image_surface_get_data(image);
    if (!row) {
        cairo_surface_destroy(image);
        return NULL;
    }
    const double *mean = thumbnail->mean;
    for (int j = 0; j < height; j++, row += cairo_image_surface_get_stride(image))
        for (int i = 0; i < width; i++, mean++) {
            const double level =
                fmin(HC_SHADES * hc_axis_fraction(&key->values, *mean), HC_SHADES - 1);
            ((uint32_t *)row)[i] =
                isfinite(*mean) ? key->scale.shades[(int)fmax(level, 0)] : NOT_FINITE;
        }
    cairo_surface_mark_dirty(image);
    return image;
}

void hc_draw_color_bar(cairo_t *cairo, hc_rect bar, const hc_map_key *key)
{
    const hc_color_scale *scale = &key->scale;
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
    hc_draw_ticks(cairo, &key->values, bar, HC_RIGHT);
}

static hc_axis space_axis(const hc_atlas *atlas, int axis, double pixels)
{
    return hc_axis_linear(atlas->origin[axis], atlas->origin[axis] + atlas->extent[axis],
                          hc_ticks_along(pixels, TICK_PITCH));
}

static void draw_axes(cairo_t *cairo, const hc_map_layout *layout, int p)
{
    const int *axes = layout->atlas.maps[p].axes;
    const hc_rect frame = layout->frames[p];
    const bool turned = hc_map_is_turned(layout, p);
    const hc_axis across = space_axis(&layout->atlas, axes[turned], frame.width),
                  up = space_axis(&layout->atlas, axes[!turned], frame.height);
    hc_add_rect(cairo, frame);
    hc_stroke_outline(cairo);
    if (!layout->is_folded || p != 0)
        hc_draw_x_axis(cairo, frame, &across, hc_axis_names[axes[turned]]);
    if (!turned) hc_draw_y_axis(cairo, frame, &up, hc_axis_names[axes[1]]);
}

// The first heading says what the colours stand for, and each says where its map lies.
static void draw_caption(cairo_t *cairo, const hc_map_layout *layout, int p, const char *name,
                         const char *unit)
{
    const hc_map *map = &layout->atlas.maps[p];
    char place[64] = "", formula[200];
    if (layout->atlas.is_cut)
        snprintf(place, sizeof place, "%s%s = %s", p ? "" : " at ", hc_axis_names[map->normal],
                 hc_formula_of(map->level).text);
    snprintf(formula, sizeof formula, "%s%s%s", p ? "" : unit, place,
             p || layout->is_to_scale ? "" : "  (not to scale)");

    const hc_rect frame = layout->frames[p];
    const int next = layout->is_folded ? p + 2 : p + 1; // the map to the right
    const double end = next < layout->atlas.count ? layout->frames[next].x
                                                  : layout->bounds.x + layout->bounds.width;
    hc_draw_heading(cairo, frame, end - GAP - frame.x, p ? "" : name, formula);
}

void hc_label_map(cairo_t *cairo, const hc_map_layout *layout, int p, const hc_map_key *key,
                  const char *name)
{
    draw_axes(cairo, layout, p);
    draw_caption(cairo, layout, p, name, key->values.suffix);
}

#endif
