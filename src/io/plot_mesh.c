// A pixel has the mean value of its samples. Edges are the samples whose neighbours lie in another
// cell, so they cost the same however many cells there are.
#include "io/plot_mesh.h"

#ifdef HC_HAVE_CAIRO

#include <math.h>

#include "io/raster.h"

enum { FINENESS = 3, PIXEL_SAMPLES = FINENESS * FINENESS };

// Edges fade in between these widths of a cell, in pixels.
static const double edges_appear = 5, edges_are_full = 16;
static const double edge_opacity = 0.5;

// What a map has besides its values, as images of opacity.
typedef struct {
    cairo_surface_t *cover, *edges;
} stencils;

hc_atlas hc_mesh_atlas(const hc_mesh_view *view)
{
    hc_atlas atlas = {.is_cut = view->cuts != NULL};
    for (int normal = HC_AXES - 1; normal >= 0; normal--)
        if (view->normals >> normal & 1)
            atlas.maps[atlas.count++] =
                (hc_map){{normal == 0, normal == 2 ? 1 : 2}, normal, view->position[normal]};
    for (int axis = 0; axis < HC_AXES; axis++) {
        atlas.origin[axis] = view->lo[axis];
        atlas.extent[axis] = view->hi[axis] - view->lo[axis];
        atlas.log_extent[axis] = view->normals != 1U << axis ? log(atlas.extent[axis]) : -INFINITY;
    }
    return atlas;
}

// The rim of the mesh is always drawn, as the palest shades are hard to tell from a hole.
static double ink_between(const hc_raster *raster, int32_t a, int32_t b)
{
    if (a == HC_NO_CELL || b == HC_NO_CELL) return 1;
    const double area = raster->areas[a] > raster->areas[b] ? raster->areas[a] : raster->areas[b];
    if (area <= edges_appear * edges_appear * PIXEL_SAMPLES) return 0;
    const double width = sqrt(area) / FINENESS;
    return edge_opacity * fmin((width - edges_appear) / (edges_are_full - edges_appear), 1);
}

static double ink_at(const hc_raster *raster, int64_t i, int64_t j)
{
    const int64_t width = raster->samples[0], height = raster->samples[1];
    const int32_t *here = &raster->cells[j * width + i];
    const int64_t steps[] = {-(i > 0), i + 1 < width, j > 0 ? -width : 0,
                             j + 1 < height ? width : 0};
    for (int s = 0; s < 4; s++)
        if (here[steps[s]] != *here) return ink_between(raster, *here, here[steps[s]]);
    return 0;
}

typedef struct {
    double mean, cover, ink;
} pixel;

static pixel pixel_at(const hc_raster *raster, const double *shown, int64_t column, int64_t row)
{
    const double share = 1.0 / PIXEL_SAMPLES;
    double sum = 0, ink = 0;
    int covered = 0;
    for (int64_t j = FINENESS * row; j < FINENESS * (row + 1); j++)
        for (int64_t i = FINENESS * column; i < FINENESS * (column + 1); i++) {
            const int32_t cell = raster->cells[j * raster->samples[0] + i];
            ink += ink_at(raster, i, j);
            if (cell == HC_NO_CELL) continue;
            sum += share * shown[cell];
            covered++;
        }
    return (pixel){covered ? sum / (share * covered) : NAN, share * covered, share * ink};
}

// False if memory ran out.
static bool reduce(const hc_raster *raster, const double *shown, hc_thumbnail *plane,
                   stencils *stencil)
{
    const int width = (int)(raster->samples[0] / FINENESS);
    const int height = (int)(raster->samples[1] / FINENESS);
    *plane = (hc_thumbnail){.pixels = {width, height},
                            .mean = malloc((size_t)width * (size_t)height * sizeof(double)),
                            .min = raster->min,
                            .max = raster->max};
    *stencil = (stencils){cairo_image_surface_create(CAIRO_FORMAT_A8, width, height),
                          cairo_image_surface_create(CAIRO_FORMAT_A8, width, height)};
    unsigned char *cover = cairo_image_surface_get_data(stencil->cover);
    unsigned char *edges = cairo_image_surface_get_data(stencil->edges);
    if (!plane->mean || !cover || !edges) return false;

    const int stride = cairo_image_surface_get_stride(stencil->cover);
    for (int row = 0; row < height; row++)
        for (int column = 0; column < width; column++) {
            const pixel found = pixel_at(raster, shown, column, row);
            plane->mean[row * width + column] = found.mean;
            cover[row * stride + column] = (unsigned char)lrint(255 * found.cover);
            edges[row * stride + column] = (unsigned char)lrint(255 * found.ink);
        }
    cairo_surface_mark_dirty(stencil->cover);
    cairo_surface_mark_dirty(stencil->edges);
    return true;
}

// False if memory ran out.
static bool sample_map(const hc_map_layout *layout, int p, const hc_mesh_view *view,
                       hc_thumbnail *plane, stencils *stencil)
{
    const hc_rect frame = layout->frames[p];
    const int *axes = layout->atlas.maps[p].axes, turned = hc_map_is_turned(layout, p);
    hc_raster raster = {.axes = {axes[turned], axes[!turned]},
                        .samples = {FINENESS * lrint(frame.width), FINENESS * lrint(frame.height)}};
    hc_error err;
    const bool sampled = hc_raster_fill(&raster, view, &err) == HC_OK &&
                         reduce(&raster, view->shown, plane, stencil);
    hc_raster_free(&raster);
    return sampled;
}

static void paint(cairo_t *cairo, hc_rect frame, cairo_surface_t *image, const stencils *stencil)
{
    cairo_save(cairo);
    cairo_translate(cairo, frame.x, frame.y + frame.height);
    cairo_scale(cairo, 1, -1);
    cairo_set_source_surface(cairo, image, 0, 0);
    cairo_mask_surface(cairo, stencil->cover, 0, 0);
    hc_set_color(cairo, 0); // darker than any shade
    cairo_mask_surface(cairo, stencil->edges, 0, 0);
    cairo_restore(cairo);
}

static bool draw_maps(cairo_t *cairo, const hc_map_layout *layout, const hc_slices *slices,
                      const stencils *stencil, const char *name)
{
    const hc_map_key key = hc_atlas_key(layout, slices);
    for (int p = 0; p < slices->count; p++) {
        cairo_surface_t *image = hc_shade_map(&slices->planes[p], &key);
        if (!image) return false;
        paint(cairo, layout->frames[p], image, &stencil[p]);
        cairo_surface_destroy(image);
        hc_label_map(cairo, layout, p, &key, name);
    }
    hc_draw_color_bar(cairo, layout->bar, &key);
    return true;
}

bool hc_draw_mesh_maps(cairo_t *cairo, const hc_map_layout *layout, const hc_mesh_view *view,
                       const char *name)
{
    hc_slices slices = {.count = layout->atlas.count};
    stencils stencil[HC_AXES] = {0};
    bool drawn = true;
    for (int p = 0; drawn && p < slices.count; p++)
        drawn = sample_map(layout, p, view, &slices.planes[p], &stencil[p]);
    drawn = drawn && draw_maps(cairo, layout, &slices, stencil, name);
    for (int p = 0; p < HC_AXES; p++) {
        cairo_surface_destroy(stencil[p].cover);
        cairo_surface_destroy(stencil[p].edges);
    }
    hc_slices_free(&slices);
    return drawn;
}

#endif
