#include "io/traces.h"

#include <math.h>
#include <stdlib.h>

#include "io/h5.h"

// The times of a file's steps, which are asked for in order.
typedef struct {
    hc_saved_array array;
    hc_reader reader;
} timeline;

static void timeline_open(timeline *times, const hc_saved *probes, hc_error *err)
{
    times->array =
        (hc_saved_array){{.name = "time", .components = 1}, 1, .size = {probes->rows, 1, 1}};
    hc_reader_open(&times->reader, probes, (hc_saved_part){&times->array, HC_WHOLE},
                   hc_saved_box(&times->array), err);
}

// NaN past the end, and after a failure.
static double time_at(timeline *times, int64_t step)
{
    hc_reader *reader = &times->reader;
    while (reader->status || step >= reader->slab.box.hi[0])
        if (!hc_reader_next(reader)) return NAN;
    return reader->values[step - reader->slab.box.lo[0]];
}

static hc_status timeline_close(timeline *times, hc_status status)
{
    const hc_status own = hc_reader_close(&times->reader);
    return status ? status : own;
}

hc_status hc_probes_stretch(const hc_saved *probes, hc_stretch *time, hc_error *err)
{
    timeline times;
    timeline_open(&times, probes, err);
    const double first = time_at(&times, 0);
    double last = first;
    bool rises = isfinite(first);
    for (int64_t step = 1; rises && step < probes->rows; step++) {
        const double next = time_at(&times, step);
        rises = isfinite(next) && next >= last;
        last = next;
    }
    HC_TRY(timeline_close(&times, HC_OK));
    if (!rises) return hc_fail_damaged(err, probes, "%s", "its times are out of order");
    const bool counts_steps =
        first == (double)(probes->step - probes->rows) && last == (double)(probes->step - 1);
    *time = (hc_stretch){first, last, counts_steps ? "step" : "time"};
    return HC_OK;
}

hc_status hc_probe_traces(const hc_saved *probes, hc_saved_part probe, hc_curve *curves,
                          hc_error *err)
{
    timeline times;
    hc_reader reader;
    timeline_open(&times, probes, err);
    hc_reader_open(&reader, probes, probe, hc_saved_box(probe.array), err);
    while (hc_reader_next(&reader)) {
        const hc_box *box = reader.piece.boxes;
        const int each = hc_values_per_cell(&reader.piece);
        const double *value = reader.values;
        for (int64_t step = box->lo[1]; step < box->hi[1]; step++)
            for (int64_t c = box->lo[0] * each; c < box->hi[0] * each; c++)
                hc_curve_add(&curves[c], time_at(&times, step), *value++);
    }
    return timeline_close(&times, hc_reader_close(&reader));
}

// False unless the `count` values are near enough to even steps for a linear axis to label them.
static bool spread_evenly(const double *values, int64_t count, int stride, hc_stretch *across)
{
    const double first = values[0], last = values[(count - 1) * stride];
    const double pitch = (last - first) / (double)(count - 1);
    for (int64_t n = 0; n < count; n++)
        if (!(fabs(values[n * stride] - first - (double)n * pitch) < 0.5 * fabs(pitch)))
            return false;
    across->from = first - pitch / 2;
    across->to = last + pitch / 2;
    return isfinite(across->to - across->from);
}

static hc_stretch numbered(int64_t count, const char *name)
{
    return (hc_stretch){-0.5, (double)count - 0.5, name};
}

// By the coordinate that changes most, among those that do so evenly; or else by number.
static hc_status label_points(const hc_saved *probes, const hc_saved_array *probe,
                              hc_stretch *across, hc_error *err)
{
    static const char *const names[] = {"x", "y", "z"};
    const int axes = probe->position_axes;
    *across = numbered(probe->size[0], "point");
    if (!axes) return HC_OK;
    hc_path name;
    HC_TRY(hc_path_join("positions", probe->quantity.name, &name, err));
    double *positions, widest = 0;
    const hc_status status =
        hc_saved_table(probes, name.text, probe->size[0], axes, &positions, err);
    for (int axis = 0; !status && axis < axes && axis < HC_AXES; axis++) {
        hc_stretch along = {.name = names[axis]};
        if (!spread_evenly(positions + axis, probe->size[0], axes, &along) ||
            fabs(along.to - along.from) <= widest)
            continue;
        widest = fabs(along.to - along.from);
        *across = along;
    }
    free(positions);
    return status;
}

// A pixel that no sample has reached is NaN, and one that has met a NaN or an infinity is infinite.
static hc_status begin_image(hc_thumbnail *image, int64_t traces, int width, int height,
                             hc_error *err)
{
    const int64_t columns = hc_lesser(traces, width);
    *image = (hc_thumbnail){.pixels = {columns, height},
                            .mean = malloc((size_t)(columns * height) * sizeof(double)),
                            .min = INFINITY,
                            .max = -INFINITY};
    if (!image->mean) return hc_fail_memory(err);
    for (int64_t p = 0; p < columns * height; p++) image->mean[p] = NAN;
    return HC_OK;
}

static void finish_image(hc_thumbnail *image)
{
    for (int64_t p = 0; p < image->pixels[0] * image->pixels[1]; p++) {
        if (!isfinite(image->mean[p])) continue;
        image->min = fmin(image->min, image->mean[p]);
        image->max = fmax(image->max, image->mean[p]);
    }
}

// Where the traces of one file go among all those of a gather.
typedef struct {
    hc_gather *gather;
    int64_t first, total;
} placing;

static void add_samples(placing place, int64_t row, const double *values, int64_t from, int64_t to)
{
    const hc_thumbnail *image = &place.gather->image;
    const int64_t columns = image->pixels[0];
    for (int64_t trace = place.first + from, end = place.first + to; trace < end;) {
        const int64_t column = trace * columns / place.total;
        const int64_t next = hc_lesser(hc_ceil_div((column + 1) * place.total, columns), end);
        double peak = image->mean[row * columns + column];
        for (; trace < next; trace++, values++)
            if (!(fabs(*values) <= fabs(peak))) peak = isnan(*values) ? INFINITY : *values;
        image->mean[row * columns + column] = peak;
    }
}

static int64_t row_at(const hc_gather *gather, double time)
{
    const double rows = (double)gather->image.pixels[1];
    const double row = rows * (time - gather->down.from) / (gather->down.to - gather->down.from);
    return (int64_t)fmin(fmax(row, 0), rows - 1);
}

// A sample fills the rows from halfway since the step before to halfway to the next.
static hc_status add_traces(placing place, const hc_saved *probes, hc_saved_part probe,
                            int64_t points, hc_error *err)
{
    timeline times;
    hc_reader reader;
    timeline_open(&times, probes, err);
    hc_reader_open(&reader, probes, probe, (hc_box){.hi = {points, probes->rows, 1}}, err);
    double now = time_at(&times, 0), before = now;
    while (hc_reader_next(&reader)) {
        const hc_box *box = reader.piece.boxes;
        const double *values = reader.values;
        for (int64_t step = box->lo[1]; step < box->hi[1]; step++) {
            const bool is_last = step + 1 == probes->rows;
            const double after = is_last ? now : time_at(&times, step + 1);
            const int64_t first = row_at(place.gather, before / 2 + now / 2);
            const int64_t end = is_last && now >= place.gather->down.to
                                    ? place.gather->image.pixels[1]
                                    : row_at(place.gather, now / 2 + after / 2);
            for (int64_t row = first; row == first || row < end; row++)
                add_samples(place, row, values, box->lo[0], box->hi[0]);
            values += hc_box_extent(box, 0);
            if (box->hi[0] < points) continue;
            before = now;
            now = after;
        }
    }
    return timeline_close(&times, hc_reader_close(&reader));
}

hc_status hc_gather_points(const hc_saved *probes, hc_saved_part probe, int width, int height,
                           hc_gather *gather, hc_error *err)
{
    const int64_t points = probe.array->size[0];
    HC_TRY(begin_image(&gather->image, points, width, height, err));
    HC_TRY(hc_probes_stretch(probes, &gather->down, err));
    HC_TRY(label_points(probes, probe.array, &gather->across, err));
    HC_TRY(add_traces((placing){gather, 0, points}, probes, probe, points, err));
    finish_image(&gather->image);
    return HC_OK;
}

// Runs may differ in their steps, and the gather has room for the longest.
static hc_status make_room_for_run(placing place, const hc_saved *probes, const char *name,
                                   hc_error *err)
{
    (void)name;
    hc_stretch *all = &place.gather->down, own;
    HC_TRY(hc_probes_stretch(probes, &own, err));
    *all = (hc_stretch){fmin(all->from, own.from), fmax(all->to, own.to), own.name};
    return HC_OK;
}

static hc_status add_run(placing place, const hc_saved *probes, const char *name, hc_error *err)
{
    hc_saved_part probe;
    HC_TRY(hc_saved_select(probes, name, &probe, err));
    if (probe.array->quantity.is_tuple && probe.component == HC_WHOLE) probe.component = 0;
    return add_traces(place, probes, probe, 1, err);
}

static hc_status visit_runs(const hc_scan *scan, const char *name, hc_gather *gather,
                            hc_status visit(placing, const hc_saved *, const char *, hc_error *),
                            hc_error *err)
{
    hc_status status = HC_OK;
    for (int64_t run = 0; !status && run < scan->count; run++) {
        if (!scan->probes_paths[run]) continue;
        // Opening a file costs more than reading a trace, unless it is open already.
        hc_h5 h5;
        hc_h5_begin(&h5);
        hc_h5_open_file(&h5, scan->probes_paths[run]);
        hc_saved probes;
        status = hc_saved_survey(scan->probes_paths[run], &probes, err);
        if (!status && probes.rows)
            status = visit((placing){gather, run, scan->count}, &probes, name, err);
        hc_saved_free(&probes);
        hc_h5_end(&h5);
    }
    return status;
}

hc_status hc_gather_runs(const hc_scan *scan, const char *name, int width, int height,
                         hc_gather *gather, hc_error *err)
{
    HC_TRY(begin_image(&gather->image, scan->count, width, height, err));
    gather->across.name = scan->name;
    if (!spread_evenly(scan->values, scan->count, 1, &gather->across))
        gather->across = numbered(scan->count, "run");
    gather->down = (hc_stretch){INFINITY, -INFINITY};
    HC_TRY(visit_runs(scan, name, gather, make_room_for_run, err));
    HC_TRY(visit_runs(scan, name, gather, add_run, err));
    finish_image(&gather->image);
    return HC_OK;
}
