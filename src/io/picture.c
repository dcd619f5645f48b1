// The layout of the picture. The array takes the room that its shape calls for, at the left or,
// if it is wide, at the top. The monitors share the rest.
#include "io/picture.h"

#ifdef HC_HAVE_CAIRO

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/component.h"
#include "io/disk.h"
#include "io/plot_grid.h"
#include "io/plot_lines.h"
#include "io/plot_mesh.h"

enum { WIDTH = 1920, HEIGHT = 1080, MARGIN = 50, TITLE_HEIGHT = 140, GAP = 24 };
enum { MOST_STACKED = 4, MOST_ABREAST = 4 };

static const uint32_t line_colors[HC_PICTURE_MONITORS] = {0x2563b0, 0xc8502d, 0x1e8a6e, 0x7d4fb0,
                                                          0xb5820f, 0xb83d7a, 0x1a87a3, 0x5f7524};

static int drawn_monitors(const hc_picture *picture)
{
    return (int)hc_lesser(picture->monitor_count, HC_PICTURE_MONITORS);
}

static void draw_title(cairo_t *cairo, const hc_picture *picture)
{
    const hc_piece *piece = &picture->grid->piece;
    hc_text facts = {0};
    for (int axis = 0; axis < piece->dim; axis++)
        hc_text_add(&facts, "%s%" PRId64, axis ? " * " : "", piece->size[axis]);
    hc_text_add(&facts, " cells,  f%d,  step %" PRId64, 8 * piece->element_bytes, picture->step);
    if (picture->has_time) hc_text_add(&facts, ",  t = %s", hc_formula_of(picture->time).text);
    if (picture->monitor_count > HC_PICTURE_MONITORS)
        hc_text_add(&facts, ",  %d of %d monitors", HC_PICTURE_MONITORS, picture->monitor_count);

    const double room = WIDTH - 2 * (MARGIN + GAP);
    hc_draw_text(cairo, (hc_font){52, HC_INK, true}, MARGIN + GAP, 76, 0, 0.42 * room,
                 picture->title, "");
    hc_draw_text(cairo, (hc_font){28, HC_SOFT_INK, false}, WIDTH - MARGIN - GAP, 84, 1, 0.55 * room,
                 "", facts.failed ? "" : facts.bytes);
    free(facts.bytes);
    hc_set_color(cairo, HC_FAINT_INK);
    cairo_rectangle(cairo, MARGIN + GAP, TITLE_HEIGHT - 16, room, 2);
    cairo_fill(cairo);
}

// A line for each component. `points` is room for them all.
static void draw_monitor(cairo_t *cairo, hc_rect frame, const hc_picture *picture, int m,
                         hc_line_plot plot, hc_point *points)
{
    const hc_quantity *monitor = &picture->monitors[m];
    hc_line lines[HC_PICTURE_COMPONENTS];
    plot.name = monitor->name;
    plot.lines = lines;
    plot.line_count = (int)hc_lesser(monitor->components, HC_PICTURE_COMPONENTS);
    plot.points = points;
    for (int c = 0; c < plot.line_count; points += lines[c++].point_count)
        lines[c] = (hc_line){hc_component_suffix(monitor, c),
                             hc_curve_points(&picture->histories[m].curves[c], points),
                             line_colors[monitor->is_tuple ? c : m]};
    hc_draw_line_plot(cairo, frame, &plot);
}

// Column by column, with the x axis labelled once under each. False if memory ran out.
static bool draw_monitors(cairo_t *cairo, hc_rect area, const hc_picture *picture)
{
    const int count = drawn_monitors(picture);
    const bool is_wide = area.width > 2 * area.height;
    const int columns =
        (int)hc_ceil_div(count, is_wide ? hc_ceil_div(count, MOST_ABREAST) : MOST_STACKED);
    const int rows = (int)hc_ceil_div(count, columns);
    const double width = area.width / columns, height = (area.height - HC_ROOM_BELOW + GAP) / rows;
    hc_line_plot plot = {.x_from = fmin(0, picture->time),
                         .x_to = fmax(0, picture->time),
                         .is_history = true,
                         .is_lone_value = true};
    for (int m = 0; m < count; m++)
        if (picture->histories[m].curves[0].count > 1) plot.is_lone_value = false;

    hc_point *points = malloc(sizeof *points * HC_PICTURE_COMPONENTS * HC_CURVE_POINTS);
    if (!points) return false;
    for (int m = 0; m < count; m++) {
        const int column = m / rows, row = m % rows;
        const hc_rect cell = {area.x + column * width, area.y + row * height, width, height};
        const bool is_lowest = row == rows - 1 || m == count - 1;
        plot.x_name = !is_lowest ? NULL : picture->has_time ? "time" : "step";
        draw_monitor(cairo, hc_frame_within(cell, GAP, GAP), picture, m, plot, points);
    }
    free(points);
    return true;
}

// The line visits each pixel's lowest and highest value, so that no peak is averaged away.
static void draw_profile(cairo_t *cairo, hc_rect area, const hc_picture *picture, const char *name)
{
    const hc_thumbnail *thumbnail = picture->slices->planes;
    const int axis = thumbnail->axes[0];
    const int64_t size = picture->grid->piece.size[axis];
    const double origin = picture->grid->origin[axis], spacing = picture->grid->spacing[axis];
    hc_point points[2 * HC_THUMBNAIL_SIDE];
    int count = 0;
    for (int64_t p = 0; p < thumbnail->pixels[0]; p++) {
        const double lowest = thumbnail->lowest[p], highest = thumbnail->highest[p];
        if (lowest > highest) continue;
        const int64_t from = p * thumbnail->cells[0],
                      to = hc_lesser(from + thumbnail->cells[0], size);
        const double x = origin + 0.5 * (double)(from + to) * spacing;
        const bool falls = count && points[count - 1].y >= highest;
        points[count++] = (hc_point){x, falls ? highest : lowest};
        if (lowest < highest) points[count++] = (hc_point){x, falls ? lowest : highest};
    }
    const hc_line_plot plot = {.name = name,
                               .x_name = hc_axis_names[axis],
                               .x_from = origin,
                               .x_to = origin + (double)size * spacing,
                               .lines = &(hc_line){.point_count = count, .color = HC_INK},
                               .line_count = 1,
                               .points = points};
    hc_draw_line_plot(cairo, hc_frame_within(area, GAP, HC_ROOM_BELOW), &plot);
}

// The most that the array may take at the left of `page`.
static hc_rect left_share(hc_rect page, int monitors)
{
    page.width *= monitors == 0 ? 1 : monitors > MOST_STACKED ? 0.52 : 0.6;
    return page;
}

// Takes the maps' room out of `*rest`, at the left or at the top, where they come out larger.
static hc_map_layout take_maps(hc_rect *rest, const hc_picture *picture)
{
    const hc_atlas atlas = picture->view ? hc_mesh_atlas(picture->view)
                                         : hc_grid_atlas(picture->grid, picture->slices);
    const int monitors = drawn_monitors(picture);
    hc_rect left = left_share(*rest, monitors), top = *rest;
    top.height *= monitors > MOST_ABREAST ? 0.46 : 0.63;
    const hc_map_layout beside = hc_lay_out_maps(left, &atlas);
    const hc_map_layout above = hc_lay_out_maps(top, &atlas);
    if (monitors == 0) return beside;
    if (above.scale > 1.1 * beside.scale) {
        top.height = above.bounds.height + 1;
        rest->y += top.height;
        rest->height -= top.height;
        return hc_lay_out_maps(top, &atlas);
    }
    left.width = beside.bounds.width + 1;
    rest->x += left.width;
    rest->width -= left.width;
    return hc_lay_out_maps(left, &atlas);
}

// Takes its room out of `*rest`. False if memory ran out.
static bool draw_array(cairo_t *cairo, hc_rect *rest, const hc_picture *picture)
{
    const hc_quantity *array = &picture->grid->arrays[picture->array];
    hc_text name = {0};
    hc_text_add(&name, array->is_tuple ? "|%s|" : "%s", array->name);
    if (array->at_faces) hc_text_add(&name, ", mean of sides");
    bool drawn = !name.failed;
    if (drawn && picture->slices && picture->slices->is_line) {
        const hc_rect area = left_share(*rest, drawn_monitors(picture));
        rest->x += area.width;
        rest->width -= area.width;
        draw_profile(cairo, area, picture, name.bytes);
    } else if (drawn) {
        const hc_map_layout layout = take_maps(rest, picture);
        drawn = picture->view
                    ? hc_draw_mesh_maps(cairo, &layout, picture->view, name.bytes)
                    : hc_draw_grid_maps(cairo, &layout, picture->grid, picture->slices, name.bytes);
    }
    free(name.bytes);
    return drawn;
}

// False if memory ran out.
static bool draw(cairo_t *cairo, const hc_picture *picture)
{
    hc_set_color(cairo, 0xffffff);
    cairo_paint(cairo);
    draw_title(cairo, picture);
    hc_rect rest = {MARGIN, TITLE_HEIGHT, WIDTH - 2 * MARGIN, HEIGHT - TITLE_HEIGHT - GAP};
    if ((picture->slices || picture->view) && !draw_array(cairo, &rest, picture)) return false;
    return picture->monitor_count == 0 || draw_monitors(cairo, rest, picture);
}

static cairo_status_t collect(void *stream, const unsigned char *bytes, unsigned count)
{
    return fwrite(bytes, 1, count, stream) == count ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_NO_MEMORY;
}

static cairo_status_t render(const hc_picture *picture, FILE *png)
{
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
    cairo_t *cairo = cairo_create(surface);
    // Whatever the desktop's settings are: coloured fringes suit one screen, and not a projector.
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(cairo, options);
    cairo_font_options_destroy(options);

    cairo_status_t status = draw(cairo, picture) ? cairo_status(cairo) : CAIRO_STATUS_NO_MEMORY;
    if (!status) status = cairo_surface_write_to_png_stream(surface, collect, png);
    cairo_destroy(cairo);
    cairo_surface_destroy(surface);
    return status;
}

hc_status hc_picture_write(const char *path, const hc_picture *picture, hc_error *err)
{
    char *png = NULL;
    size_t bytes = 0;
    FILE *stream = open_memstream(&png, &bytes);
    if (!stream) return hc_fail_memory(err);
    cairo_status_t rendered = render(picture, stream);
    if (fclose(stream)) rendered = CAIRO_STATUS_NO_MEMORY;

    hc_path draft;
    const hc_status status =
        rendered
            ? hc_fail(err, HC_FAILED, "cannot draw %s: %s", path, cairo_status_to_string(rendered))
            : hc_draft_create(path, png, bytes, (int64_t)bytes, &draft, err);
    free(png);
    return status ? status : hc_draft_publish(&draft, path, err);
}

#endif
