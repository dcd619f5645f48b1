// The layout of the picture. The array takes the room that its shape calls for, at the left or,
// if it is wide, at the top. The monitors share the rest.
#include "io/picture.h"

#ifdef HC_HAVE_CAIRO

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "io/disk.h"
#include "io/plot_panels.h"

enum { WIDTH = 1920, HEIGHT = 1080, MARGIN = 50, TITLE_HEIGHT = 140, GAP = 24, MOST_STACKED = 4 };

// A map more slender than this could not be read, and is stretched.
static const double most_slender = 12;

static const uint32_t line_colors[HC_PICTURE_MONITORS] = {0x2563b0, 0xc8502d, 0x1e8a6e, 0x7d4fb0,
                                                          0xb5820f, 0xb83d7a, 0x1a87a3, 0x5f7524};

static int drawn_monitors(const hc_picture *picture)
{
    return (int)hc_lesser(picture->monitor_count, HC_PICTURE_MONITORS);
}

static hc_rect frame_within(hc_rect area, double right, double below)
{
    return (hc_rect){round(area.x + HC_ROOM_LEFT), round(area.y + HC_ROOM_ABOVE),
                     round(area.width - HC_ROOM_LEFT - right),
                     round(area.height - HC_ROOM_ABOVE - below)};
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

// Column by column, with the x axis labelled once under each.
static void draw_monitors(cairo_t *cairo, hc_rect area, const hc_picture *picture)
{
    const int count = drawn_monitors(picture);
    const int most_rows = area.height < HEIGHT / 2.0 ? 1 : MOST_STACKED;
    const int columns = (int)hc_ceil_div(count, most_rows), rows = (int)hc_ceil_div(count, columns);
    const double width = area.width / columns, height = (area.height - HC_ROOM_BELOW + GAP) / rows;
    bool has_curves = false;
    for (int m = 0; m < count; m++) has_curves = has_curves || picture->histories[m].count > 1;
    for (int m = 0; m < count; m++) {
        const int column = m / rows, row = m % rows;
        const hc_rect cell = {area.x + column * width, area.y + row * height, width, height};
        hc_point points[HC_CURVE_POINTS];
        hc_line_plot plot = {.name = picture->monitor_names[m],
                             .x_from = fmin(0, picture->time),
                             .x_to = fmax(0, picture->time),
                             .points = points,
                             .point_count = hc_curve_points(&picture->histories[m], points),
                             .is_history = true,
                             .is_lone_value = !has_curves,
                             .color = line_colors[m]};
        if (row == rows - 1 || m == count - 1) plot.x_name = picture->has_time ? "time" : "step";
        hc_draw_line_plot(cairo, frame_within(cell, GAP, GAP), &plot);
    }
}

// The line visits each pixel's lowest and highest value, so that no peak is averaged away.
static void draw_profile(cairo_t *cairo, hc_rect area, const hc_picture *picture)
{
    const hc_thumbnail *thumbnail = picture->thumbnail;
    const hc_grid_arrays *grid = picture->grid;
    hc_point points[2 * HC_THUMBNAIL_SIDE];
    int count = 0;
    for (int64_t p = 0; p < thumbnail->pixels[0]; p++) {
        const double lowest = thumbnail->lowest[p], highest = thumbnail->highest[p];
        if (lowest > highest) continue;
        const int64_t from = p * thumbnail->cells[0];
        const int64_t to = hc_lesser(from + thumbnail->cells[0], grid->piece.size[0]);
        const double x = grid->origin[0] + 0.5 * (double)(from + to) * grid->spacing[0];
        const bool falls = count && points[count - 1].y >= highest;
        points[count++] = (hc_point){x, falls ? highest : lowest};
        if (lowest < highest) points[count++] = (hc_point){x, falls ? lowest : highest};
    }
    const hc_line_plot plot = {.name = grid->names[picture->array],
                               .x_name = "x",
                               .x_from = grid->origin[0],
                               .x_to =
                                   grid->origin[0] + (double)grid->piece.size[0] * grid->spacing[0],
                               .points = points,
                               .point_count = count,
                               .color = HC_INK};
    hc_draw_line_plot(cairo, frame_within(area, GAP, HC_ROOM_BELOW), &plot);
}

static double true_aspect(const hc_grid_arrays *grid)
{
    return (double)grid->piece.size[0] / (double)grid->piece.size[1] *
           (grid->spacing[0] / grid->spacing[1]);
}

static bool is_to_scale(const hc_grid_arrays *grid)
{
    return true_aspect(grid) <= most_slender && true_aspect(grid) >= 1 / most_slender;
}

static double drawn_aspect(const hc_grid_arrays *grid)
{
    if (is_to_scale(grid)) return true_aspect(grid);
    return true_aspect(grid) > 1 ? most_slender / 2 : 3 / most_slender;
}

// The largest frame of the grid's shape in the middle of `area`.
static hc_rect map_frame(hc_rect area, const hc_grid_arrays *grid)
{
    const hc_rect room = frame_within(area, HC_ROOM_COLOR_BAR, HC_ROOM_BELOW);
    const double width = round(fmin(room.width, room.height * drawn_aspect(grid)));
    const double height = round(width / drawn_aspect(grid));
    return (hc_rect){room.x + round((room.width - width) / 2),
                     room.y + round((room.height - height) / 2), width, height};
}

// Takes the array's share out of `*rest`.
static hc_rect take_array_area(hc_rect *rest, const hc_picture *picture)
{
    hc_rect area = *rest;
    const int monitors = drawn_monitors(picture);
    const bool is_map = picture->grid->piece.dim > 1;
    if (monitors == 0) return area;
    if (is_map && drawn_aspect(picture->grid) > 2.2 && monitors <= MOST_STACKED) {
        area.height *= 0.55;
        rest->y += area.height;
        rest->height -= area.height;
        return area;
    }
    area.width *= monitors > MOST_STACKED ? 0.48 : 0.6;
    if (is_map)
        area.width = map_frame(area, picture->grid).width + HC_ROOM_LEFT + HC_ROOM_COLOR_BAR;
    rest->x += area.width;
    rest->width -= area.width;
    return area;
}

// False if memory ran out.
static bool draw(cairo_t *cairo, const hc_picture *picture)
{
    const hc_grid_arrays *grid = picture->grid;
    hc_set_color(cairo, 0xffffff);
    cairo_paint(cairo);
    draw_title(cairo, picture);

    hc_rect rest = {MARGIN, TITLE_HEIGHT, WIDTH - 2 * MARGIN, HEIGHT - TITLE_HEIGHT - GAP};
    const hc_rect area = picture->thumbnail ? take_array_area(&rest, picture) : rest;
    if (picture->monitor_count) draw_monitors(cairo, rest, picture);
    if (!picture->thumbnail) return true;
    if (grid->piece.dim == 1) {
        draw_profile(cairo, area, picture);
        return true;
    }
    return hc_draw_heat_map(cairo, map_frame(area, grid), grid, picture->thumbnail,
                            grid->names[picture->array],
                            is_to_scale(grid) ? "" : "  (not to scale)");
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
