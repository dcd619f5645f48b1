#include "io/plot_canvas.h"

#ifdef HC_HAVE_CAIRO

#include <limits.h>
#include <math.h>
#include <string.h>

enum { TICK_LENGTH = 8, NAME_GAP = 42, DIGIT_WIDTH = 13 };

const hc_font hc_tick_font = {22, HC_SOFT_INK, false};
const hc_font hc_label_font = {25, HC_INK, false};
const char *const hc_axis_names[] = {"x", "y", "z"};

void hc_set_color(cairo_t *cairo, uint32_t color)
{
    cairo_set_source_rgb(cairo, (color >> 16) / 255.0, (color >> 8 & 255) / 255.0,
                         (color & 255) / 255.0);
}

// Drawing text that is not UTF-8, as a file's name may be, spoils the font for good. Offering it
// as the name of a font is cairo's one harmless check.
static bool is_utf8(const char *text)
{
    cairo_font_face_t *face =
        cairo_toy_font_face_create(text, CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    const bool valid = cairo_font_face_status(face) == CAIRO_STATUS_SUCCESS;
    cairo_font_face_destroy(face);
    return valid;
}

static void choose_font(cairo_t *cairo, bool bold, double size)
{
    cairo_select_font_face(cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                           bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cairo, size);
}

// Draws `text` if `visible`, and returns its width.
static double put(cairo_t *cairo, const char *text, double x, double y, bool visible)
{
    cairo_text_extents_t extents;
    cairo_text_extents(cairo, text, &extents);
    cairo_move_to(cairo, x, y);
    if (visible) cairo_show_text(cairo, text);
    cairo_new_path(cairo);
    return extents.x_advance;
}

static double typeset(cairo_t *cairo, hc_font font, double x, double y, const char *name,
                      const char *formula, bool visible)
{
    const double baseline = y + 0.36 * font.size;
    choose_font(cairo, font.bold, font.size);
    double width = put(cairo, name, x, baseline, visible);
    // Where no font is installed cairo uses one of its own, which has only ASCII.
    const bool ascii =
        cairo_scaled_font_get_type(cairo_get_scaled_font(cairo)) == CAIRO_FONT_TYPE_USER;
    bool raised = false;
    for (const char *c = formula; *c; c++) {
        raised = *c == '^' || (raised && strchr("-0123456789", *c));
        if (*c == '^') continue;
        const char plain[] = {*c, '\0'}, *glyph = plain;
        if (*c == '*') glyph = ascii ? "x" : "\u00d7";
        if (*c == '-' && !ascii) glyph = "\u2212";
        choose_font(cairo, false, raised ? 0.72 * font.size : font.size);
        width += put(cairo, glyph, x + width, baseline - (raised ? 0.4 * font.size : 0), visible);
    }
    return width;
}

void hc_draw_text(cairo_t *cairo, hc_font font, double x, double y, double align, double max_width,
                  const char *name, const char *formula)
{
    if (strlen(name) > PATH_MAX || !is_utf8(name)) name = "?";
    double width = typeset(cairo, font, x, y, name, formula, false);
    if (width > max_width) {
        font.size *= max_width / width;
        width = max_width;
    }
    hc_set_color(cairo, font.color);
    typeset(cairo, font, x - align * width, y, name, formula, true);
}

hc_rect hc_frame_within(hc_rect area, double right, double below)
{
    return (hc_rect){round(area.x + HC_ROOM_LEFT), round(area.y + HC_ROOM_ABOVE),
                     round(area.width - HC_ROOM_LEFT - right),
                     round(area.height - HC_ROOM_ABOVE - below)};
}

void hc_draw_heading(cairo_t *cairo, hc_rect frame, double max_width, const char *name,
                     const char *formula)
{
    hc_draw_text(cairo, (hc_font){28, HC_INK, true}, frame.x, frame.y - 27, 0, max_width, name,
                 formula);
}

double hc_axis_position(const hc_axis *axis, hc_rect frame, hc_label_side side, double value)
{
    const double fraction = hc_axis_fraction(axis, value);
    return side == HC_BELOW ? frame.x + fraction * frame.width
                            : frame.y + (1 - fraction) * frame.height;
}

// Adds a line at `position` along the axis, from `from` to `to` across it.
static void add_rule(cairo_t *cairo, hc_label_side side, double position, double from, double to)
{
    position = round(position);
    cairo_move_to(cairo, side == HC_BELOW ? position : from, side == HC_BELOW ? from : position);
    cairo_line_to(cairo, side == HC_BELOW ? position : to, side == HC_BELOW ? to : position);
}

void hc_add_rect(cairo_t *cairo, hc_rect rect)
{
    cairo_rectangle(cairo, rect.x, rect.y, rect.width, rect.height);
}

void hc_stroke_outline(cairo_t *cairo)
{
    hc_set_color(cairo, HC_SOFT_INK);
    cairo_set_line_width(cairo, 2);
    cairo_stroke(cairo);
}

void hc_draw_ticks(cairo_t *cairo, const hc_axis *axis, hc_rect frame, hc_label_side side)
{
    const double edge = side == HC_BELOW  ? frame.y + frame.height
                        : side == HC_LEFT ? frame.x
                                          : frame.x + frame.width;
    const double outward = side == HC_LEFT ? -TICK_LENGTH : TICK_LENGTH;
    for (int t = 0; t < axis->tick_count; t++) {
        const char *label = axis->ticks[t].label.text;
        const double position = hc_axis_position(axis, frame, side, axis->ticks[t].value);
        add_rule(cairo, side, position, edge, edge + outward);
        hc_stroke_outline(cairo);
        if (side == HC_BELOW)
            hc_draw_text(cairo, hc_tick_font, position, edge + 26, 0.5, 100, "", label);
        else
            hc_draw_text(cairo, hc_tick_font, edge + 1.8 * outward, position, side == HC_LEFT, 90,
                         "", label);
    }
}

void hc_draw_x_axis(cairo_t *cairo, hc_rect frame, const hc_axis *axis, const char *name)
{
    hc_draw_ticks(cairo, axis, frame, HC_BELOW);
    hc_draw_text(cairo, hc_label_font, frame.x + frame.width / 2, frame.y + frame.height + 66, 0.5,
                 frame.width + HC_ROOM_LEFT, name, axis->suffix);
}

void hc_draw_y_axis(cairo_t *cairo, hc_rect frame, const hc_axis *axis, const char *name)
{
    hc_draw_ticks(cairo, axis, frame, HC_LEFT);
    double digits = 0;
    for (int t = 0; t < axis->tick_count; t++)
        digits = fmax(digits, (double)strlen(axis->ticks[t].label.text));
    cairo_save(cairo);
    cairo_translate(cairo, frame.x - fmin(NAME_GAP + DIGIT_WIDTH * digits, HC_ROOM_LEFT - 4),
                    frame.y + frame.height / 2);
    if (*axis->suffix || strlen(name) > 1) cairo_rotate(cairo, -M_PI / 2);
    hc_draw_text(cairo, hc_label_font, 0, 0, 0.5, frame.height + HC_ROOM_BELOW, name, axis->suffix);
    cairo_restore(cairo);
}

void hc_draw_grid(cairo_t *cairo, const hc_axis *axis, hc_rect frame, hc_label_side side)
{
    const double from = side == HC_BELOW ? frame.y : frame.x;
    const double to = from + (side == HC_BELOW ? frame.height : frame.width);
    for (int t = 0; t < axis->tick_count; t++)
        add_rule(cairo, side, hc_axis_position(axis, frame, side, axis->ticks[t].value), from, to);
    hc_set_color(cairo, HC_FAINT_INK);
    cairo_set_line_width(cairo, 2);
    cairo_stroke(cairo);
}

#endif
