#include "io/plot_records.h"

#ifdef HC_HAVE_CAIRO

#include <math.h>
#include <stdlib.h>

#include "base/component.h"
#include "io/plot_gather.h"
#include "io/plot_lines.h"

enum { GAP = 24, MOST_LINES = 8, MOST_UNDER_ARRAY = 2 };

static const uint32_t line_colors[MOST_LINES] = {0x2563b0, 0xc8502d, 0x1e8a6e, 0x7d4fb0,
                                                 0xb5820f, 0xb83d7a, 0x1a87a3, 0x5f7524};
_Static_assert((int)HC_PICTURE_MONITORS <= MOST_LINES && (int)HC_PICTURE_COMPONENTS <= MOST_LINES,
               "each needs a colour");

// A tuple's length would fold its waves over, so one component stands in where all do not fit.
static void add_probe(hc_records *records, const hc_picture *picture, hc_saved_part probe)
{
    const hc_quantity *quantity = &probe.array->quantity;
    const int64_t points = probe.array->size[0];
    const bool is_gather = picture->scan || points > MOST_LINES;
    if (quantity->is_tuple && probe.component == HC_WHOLE &&
        (is_gather || points * quantity->components > MOST_LINES))
        probe.component = 0;
    if (is_gather && records->gather_count < (hc_picture_has_array(picture) ? 1 : HC_MOST_GATHERS))
        records->gathers[records->gather_count++] = probe;
    if (!is_gather && records->trace_count < HC_MOST_STACKED)
        records->traces[records->trace_count++] = probe;
}

static hc_status choose_probes(const hc_picture *picture, hc_records *records, hc_error *err)
{
    const hc_saved *probes = &records->probes;
    HC_TRY(hc_saved_survey(picture->probes_path, &records->probes, err));
    if (probes->is_snapshot) return hc_fail_damaged(err, probes, "%s", "it holds no probes");
    hc_saved_part only = {0};
    if (picture->probe) HC_TRY(hc_saved_select(probes, picture->probe, &only, err));
    for (int a = 0; probes->rows && a < probes->array_count; a++)
        if (!only.array)
            add_probe(records, picture, (hc_saved_part){&probes->arrays[a], HC_WHOLE});
        else if (only.array == &probes->arrays[a])
            add_probe(records, picture, only);
    return HC_OK;
}

hc_status hc_records_choose(const hc_picture *picture, hc_records *records, hc_error *err)
{
    *records = (hc_records){0};
    if (picture->probes_path) HC_TRY(choose_probes(picture, records, err));
    const int room = !records->gather_count          ? HC_PICTURE_MONITORS
                     : hc_picture_has_array(picture) ? MOST_UNDER_ARRAY
                                                     : HC_MOST_STACKED;
    records->trace_count = (int)hc_lesser(records->trace_count, room);
    records->monitor_count = (int)hc_lesser(picture->monitor_count, room - records->trace_count);
    return HC_OK;
}

static const hc_range *range_of_probes(const hc_picture *picture)
{
    return hc_picture_has_array(picture) ? NULL : picture->range;
}

static hc_status draw_gather(cairo_t *cairo, hc_rect frame, const hc_picture *picture,
                             const hc_saved *probes, hc_saved_part probe, hc_error *err)
{
    const int width = (int)frame.width, height = (int)frame.height;
    char *name = hc_saved_part_name(probe);
    if (!name) return hc_fail_memory(err);
    hc_text heading = {0};
    hc_text_add(&heading, picture->scan && probe.array->size[0] > 1 ? "%s, point 0" : "%s", name);
    hc_gather gather;
    hc_status status = picture->scan
                           ? hc_gather_runs(picture->scan, name, width, height, &gather, err)
                           : hc_gather_points(probes, probe, width, height, &gather, err);
    if (!status && (heading.failed || !hc_draw_gather(cairo, frame, &gather, heading.bytes,
                                                      range_of_probes(picture))))
        status = hc_fail_memory(err);
    free(gather.image.mean);
    free(heading.bytes);
    free(name);
    return status;
}

hc_status hc_draw_gathers(cairo_t *cairo, hc_rect area, const hc_picture *picture,
                          const hc_records *records, hc_error *err)
{
    area.width /= records->gather_count;
    for (int g = 0; g < records->gather_count; g++) {
        HC_TRY(draw_gather(cairo, hc_gather_frame(area), picture, &records->probes,
                           records->gathers[g], err));
        area.x += area.width;
    }
    return HC_OK;
}

// Room for what one plot shows.
typedef struct {
    hc_curve curves[MOST_LINES];
    hc_line lines[MOST_LINES];
    hc_point points[MOST_LINES * HC_CURVE_POINTS];
} easel;

// The lines have their labels and colours.
static void draw_curves(cairo_t *cairo, hc_rect frame, hc_line_plot plot, const hc_curve *curves,
                        easel *room)
{
    plot.lines = room->lines;
    plot.points = room->points;
    for (int l = 0, used = 0; l < plot.line_count; used += room->lines[l++].point_count)
        room->lines[l].point_count = hc_curve_points(&curves[l], room->points + used);
    hc_draw_line_plot(cairo, frame, &plot);
}

// A line for each component.
static void draw_monitor(cairo_t *cairo, hc_rect frame, const hc_picture *picture, int m,
                         hc_line_plot plot, easel *room)
{
    const hc_quantity *monitor = &picture->monitors[m];
    plot.name = monitor->name;
    plot.line_count = (int)hc_lesser(monitor->components, HC_PICTURE_COMPONENTS);
    for (int c = 0; c < plot.line_count; c++)
        room->lines[c] = (hc_line){.label = hc_component_suffix(monitor, c),
                                   .color = line_colors[monitor->is_tuple ? c : m]};
    draw_curves(cairo, frame, plot, picture->histories[m].curves, room);
}

// A line for each point, labelled with its number, and for each component.
static hc_status draw_traces(cairo_t *cairo, hc_rect frame, const hc_saved *probes,
                             hc_saved_part probe, hc_line_plot plot, easel *room, hc_error *err)
{
    const hc_quantity *quantity = &probe.array->quantity;
    const int points = (int)probe.array->size[0];
    const int each = probe.component == HC_WHOLE ? quantity->components : 1;
    plot.line_count = points * each;
    for (int l = 0; l < plot.line_count; l++) {
        hc_line *line = &room->lines[l];
        *line = (hc_line){.color = line_colors[l]};
        snprintf(line->label.text, sizeof line->label.text, "%.*d%.20s", points > 1, l / each,
                 each > 1 ? hc_component_suffix(quantity, l % each).text : "");
        room->curves[l] = (hc_curve){0};
    }
    HC_TRY(hc_probe_traces(probes, probe, room->curves, err));
    char *name = hc_saved_part_name(probe);
    if (!name) return hc_fail_memory(err);
    plot.name = name;
    draw_curves(cairo, frame, plot, room->curves, room);
    free(name);
    return HC_OK;
}

// What all the plots run over.
static hc_status common_axis(const hc_picture *picture, const hc_records *records, hc_stretch *x,
                             hc_error *err)
{
    const hc_scan *scan = picture->scan;
    if (scan)
        *x = (hc_stretch){scan->values[0], scan->values[scan->count - 1], scan->name};
    else
        *x = (hc_stretch){fmin(0, picture->time), fmax(0, picture->time),
                          picture->has_time ? "time" : "step"};
    if (!records->trace_count) return HC_OK;
    // Probes may run on past the last snapshot.
    hc_stretch recorded;
    HC_TRY(hc_probes_stretch(&records->probes, &recorded, err));
    *x = picture->grid
             ? (hc_stretch){fmin(x->from, recorded.from), fmax(x->to, recorded.to), x->name}
             : recorded;
    return HC_OK;
}

// Column by column, with the x axis labelled once under each.
hc_status hc_draw_histories(cairo_t *cairo, hc_rect area, const hc_picture *picture,
                            const hc_records *records, hc_error *err)
{
    const int traces = records->trace_count, count = traces + records->monitor_count;
    const bool is_wide = area.width > 2 * area.height;
    const int columns =
        (int)hc_ceil_div(count, is_wide ? hc_ceil_div(count, HC_MOST_ABREAST) : HC_MOST_STACKED);
    const int rows = (int)hc_ceil_div(count, columns);
    const double width = area.width / columns, height = (area.height - HC_ROOM_BELOW + GAP) / rows;
    hc_stretch x;
    HC_TRY(common_axis(picture, records, &x, err));
    bool recorded_once = true;
    for (int m = 0; m < records->monitor_count; m++)
        if (picture->histories[m].curves[0].count > 1) recorded_once = false;

    easel *room = malloc(sizeof *room);
    hc_status status = room ? HC_OK : hc_fail_memory(err);
    for (int p = 0; !status && p < count; p++) {
        const int column = p / rows, row = p % rows;
        const hc_rect cell = {area.x + column * width, area.y + row * height, width, height};
        const hc_rect frame = hc_frame_within(cell, GAP, GAP);
        const bool is_lowest = row == rows - 1 || p == count - 1;
        hc_line_plot plot = {.x_name = is_lowest ? x.name : NULL, .x_from = x.from, .x_to = x.to};
        if (p < traces) {
            plot.y_range = range_of_probes(picture);
            status =
                draw_traces(cairo, frame, &records->probes, records->traces[p], plot, room, err);
        } else {
            plot.is_history = true;
            plot.is_lone_value = recorded_once && !traces;
            draw_monitor(cairo, frame, picture, p - traces, plot, room);
        }
    }
    free(room);
    return status;
}

#endif
