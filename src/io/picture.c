// The layout of the picture. Gathers stand at the right, as high as the page. The array takes the
// room that its shape calls for, at the left or, if it is wide, at the top. The traces and the
// monitors share the rest.
#include "io/picture.h"

#ifdef HC_HAVE_CAIRO

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "io/disk.h"
#include "io/plot_grid.h"
#include "io/plot_lines.h"
#include "io/plot_mesh.h"
#include "io/plot_records.h"

enum { WIDTH = 1920, HEIGHT = 1080, MARGIN = 50, TITLE_HEIGHT = 140, GAP = 24 };

static void note_omitted(hc_text *facts, int shown, int all, const char *things)
{
    if (shown < all) hc_text_add(facts, ",  %d of %d %s", shown, all, things);
}

static hc_text facts_of(const hc_picture *picture, const hc_records *records)
{
    hc_text facts = {0};
    if (picture->grid) {
        const hc_piece *piece = &picture->grid->piece;
        for (int axis = 0; axis < piece->dim; axis++)
            hc_text_add(&facts, "%s%" PRId64, axis ? " * " : "", piece->size[axis]);
        hc_text_add(&facts, " cells,  f%d,  step %" PRId64, 8 * piece->element_bytes,
                    picture->step);
        if (picture->has_time) hc_text_add(&facts, ",  t = %s", hc_formula_of(picture->time).text);
    } else {
        const int64_t count = picture->scan ? picture->scan->count : records->probes.rows;
        hc_text_add(&facts, "%" PRId64 " %s%s", count, picture->scan ? "run" : "step",
                    count == 1 ? "" : "s");
    }
    if (records->probes.rows)
        note_omitted(&facts, records->gather_count + records->trace_count,
                     records->probes.array_count, "probes");
    note_omitted(&facts, records->monitor_count, picture->monitor_count, "monitors");
    return facts;
}

static bool draw_title(cairo_t *cairo, const hc_picture *picture, const hc_records *records)
{
    const hc_text facts = facts_of(picture, records);
    const double room = WIDTH - 2 * (MARGIN + GAP);
    hc_draw_text(cairo, (hc_font){52, HC_INK, true}, MARGIN + GAP, 76, 0, 0.42 * room,
                 picture->title, "");
    hc_draw_text(cairo, (hc_font){28, HC_SOFT_INK, false}, WIDTH - MARGIN - GAP, 84, 1, 0.55 * room,
                 "", facts.failed ? "" : facts.bytes);
    free(facts.bytes);
    hc_set_color(cairo, HC_FAINT_INK);
    cairo_rectangle(cairo, MARGIN + GAP, TITLE_HEIGHT - 16, room, 2);
    cairo_fill(cairo);
    return !facts.failed;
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
                               .y_range = picture->range,
                               .lines = &(hc_line){.point_count = count, .color = HC_INK},
                               .line_count = 1,
                               .points = points};
    hc_draw_line_plot(cairo, hc_frame_within(area, GAP, HC_ROOM_BELOW), &plot);
}

// The most that the array may take at the left of `page`, beside so many `plots` of lines.
static hc_rect left_share(hc_rect page, int plots)
{
    page.width *= plots == 0 ? 1 : plots > HC_MOST_STACKED ? 0.52 : 0.6;
    return page;
}

static void take_top(hc_rect *rest, double height)
{
    rest->y += height;
    rest->height -= height;
}

static void take_left(hc_rect *rest, double width)
{
    rest->x += width;
    rest->width -= width;
}

// Gathers leave too little width for anything beside the array.
static bool is_narrow(hc_rect area) { return area.width < 1.5 * area.height; }

// Takes the maps' room out of `*rest`, at the left or at the top, where they come out larger.
static hc_map_layout take_maps(hc_rect *rest, const hc_atlas *atlas, int plots)
{
    hc_rect left = left_share(*rest, plots), top = *rest;
    top.height *= plots > HC_MOST_ABREAST ? 0.46 : 0.63;
    const hc_map_layout beside = hc_lay_out_maps(left, atlas);
    const hc_map_layout above = hc_lay_out_maps(top, atlas);
    if (plots == 0) return beside;
    if (is_narrow(*rest) || above.scale > 1.1 * beside.scale) {
        top.height = above.bounds.height + 1;
        take_top(rest, top.height);
        return hc_lay_out_maps(top, atlas);
    }
    left.width = beside.bounds.width + 1;
    take_left(rest, left.width);
    return hc_lay_out_maps(left, atlas);
}

static hc_rect take_profile(hc_rect *rest, int plots)
{
    hc_rect area = *rest;
    if (plots && is_narrow(area)) {
        area.height /= 2;
        take_top(rest, area.height);
    } else {
        area = left_share(area, plots);
        take_left(rest, area.width);
    }
    return area;
}

// Takes its room out of `*rest`. False if memory ran out.
static bool draw_array(cairo_t *cairo, hc_rect *rest, const hc_picture *picture, int plots)
{
    const hc_quantity *array = &picture->grid->arrays[picture->array];
    hc_atlas atlas = picture->view ? hc_mesh_atlas(picture->view)
                                   : hc_grid_atlas(picture->grid, picture->slices);
    atlas.range = picture->range;
    const bool is_line = !picture->view && picture->slices->is_line;
    hc_text name = {0};
    hc_text_add(&name, array->is_tuple ? "|%s|" : "%s", array->name);
    if (array->at_faces) hc_text_add(&name, ", mean of sides");
    if (is_line && atlas.is_cut)
        hc_text_add(&name, " at %s = %.4g", hc_axis_names[atlas.maps->normal], atlas.maps->level);
    bool drawn = !name.failed;
    if (drawn && is_line) {
        draw_profile(cairo, take_profile(rest, plots), picture, name.bytes);
    } else if (drawn) {
        const hc_map_layout layout = take_maps(rest, &atlas, plots);
        drawn = picture->view
                    ? hc_draw_mesh_maps(cairo, &layout, picture->view, name.bytes)
                    : hc_draw_grid_maps(cairo, &layout, picture->grid, picture->slices, name.bytes);
    }
    free(name.bytes);
    return drawn;
}

static hc_status draw(cairo_t *cairo, const hc_picture *picture, const hc_records *records,
                      hc_error *err)
{
    hc_set_color(cairo, 0xffffff);
    cairo_paint(cairo);
    if (!draw_title(cairo, picture, records)) return hc_fail_memory(err);
    hc_rect rest = {MARGIN, TITLE_HEIGHT, WIDTH - 2 * MARGIN, HEIGHT - TITLE_HEIGHT - GAP};
    const int plots = records->trace_count + records->monitor_count;
    const bool has_array = hc_picture_has_array(picture);
    if (records->gather_count) {
        hc_rect right = rest;
        rest.width *= has_array ? 0.52 : plots ? 0.36 : 0;
        take_left(&right, rest.width);
        HC_TRY(hc_draw_gathers(cairo, right, picture, records, err));
    }
    if (has_array && !draw_array(cairo, &rest, picture, plots)) return hc_fail_memory(err);
    return plots ? hc_draw_histories(cairo, rest, picture, records, err) : HC_OK;
}

static cairo_status_t collect(void *stream, const unsigned char *bytes, unsigned count)
{
    return fwrite(bytes, 1, count, stream) == count ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_NO_MEMORY;
}

static hc_status render(const char *path, const hc_picture *picture, FILE *png, hc_error *err)
{
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
    cairo_t *cairo = cairo_create(surface);
    // Whatever the desktop's settings are: coloured fringes suit one screen, and not a projector.
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(cairo, options);
    cairo_font_options_destroy(options);

    hc_records records;
    hc_status status = hc_records_choose(picture, &records, err);
    if (!status) status = draw(cairo, picture, &records, err);
    hc_saved_free(&records.probes);
    cairo_status_t rendered = cairo_status(cairo);
    if (!status && !rendered) rendered = cairo_surface_write_to_png_stream(surface, collect, png);
    cairo_destroy(cairo);
    cairo_surface_destroy(surface);
    if (status || !rendered) return status;
    return hc_fail(err, HC_FAILED, "cannot draw %s: %s", path, cairo_status_to_string(rendered));
}

hc_status hc_picture_write(const char *path, const hc_picture *picture, hc_error *err)
{
    char *png = NULL;
    size_t bytes = 0;
    FILE *stream = open_memstream(&png, &bytes);
    if (!stream) return hc_fail_memory(err);
    hc_status status = render(path, picture, stream, err);
    if (fclose(stream) && !status) status = hc_fail_memory(err);

    hc_path draft;
    if (!status) status = hc_draft_create(path, png, bytes, (int64_t)bytes, &draft, err);
    free(png);
    return status ? status : hc_draft_publish(&draft, path, err);
}

hc_status hc_picture_check_support(hc_error *err)
{
    (void)err;
    return HC_OK;
}

#else

hc_status hc_picture_write(const char *path, const hc_picture *picture, hc_error *err)
{
    (void)path, (void)picture;
    return hc_picture_check_support(err);
}

hc_status hc_picture_check_support(hc_error *err)
{
    return hc_fail(err, HC_FAILED, "this build cannot draw; install cairo and build again");
}

#endif
