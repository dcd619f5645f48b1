#include "io/plot_grid.h"

#ifdef HC_HAVE_CAIRO

#include <math.h>

hc_atlas hc_grid_atlas(const hc_grid_arrays *grid, const hc_slices *slices)
{
    hc_atlas atlas = {.count = slices->count,
                      .is_cut = grid->piece.size[slices->planes->normal] > 1};
    for (int axis = 0; axis < HC_AXES; axis++) {
        const double size = (double)grid->piece.size[axis];
        atlas.origin[axis] = grid->origin[axis];
        atlas.extent[axis] = size * grid->spacing[axis];
        const bool is_drawn = slices->count > 1 || axis != slices->planes->normal;
        atlas.log_extent[axis] = is_drawn ? log(size) + log(grid->spacing[axis]) : -INFINITY;
    }
    for (int p = 0; p < slices->count; p++) {
        const hc_thumbnail *plane = &slices->planes[p];
        const int normal = plane->normal;
        const double level =
            grid->origin[normal] + ((double)plane->level + 0.5) * grid->spacing[normal];
        atlas.maps[p] = (hc_map){{plane->axes[0], plane->axes[1]}, normal, level};
    }
    return atlas;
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

bool hc_draw_grid_maps(cairo_t *cairo, const hc_map_layout *layout, const hc_grid_arrays *grid,
                       const hc_slices *slices, const char *name)
{
    const hc_map_key key = hc_atlas_key(layout, slices);
    for (int p = 0; p < slices->count; p++) {
        const hc_thumbnail *plane = &slices->planes[p];
        cairo_surface_t *image = hc_shade_map(plane, &key);
        if (!image) return false;
        paint_image(cairo, layout->frames[p], hc_map_is_turned(layout, p), image, plane,
                    grid->piece.size);
        cairo_surface_destroy(image);
        hc_label_map(cairo, layout, p, &key, name);
    }
    hc_draw_color_bar(cairo, layout->bar, &key);
    return true;
}

#endif
