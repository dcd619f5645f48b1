// What a picture is made from: thumbnails, curves, axes and colours.
// ranks: 1 3
#include "scratch.h"

#include <float.h>
#include <math.h>

#include "io/plot_axis.h"
#include "io/plot_colors.h"

static hc_slices slices_of(const hc_piece *piece, const void *values)
{
    hc_slices slices;
    hc_error err;
    assert_ok(hc_slices_begin(piece->size, NULL, &slices, &err), err);
    for (int p = 0; p < slices.count; p++) hc_thumbnail_add(&slices.planes[p], piece, values);
    hc_slices_join(comm, &slices);
    return slices;
}

static void a_thumbnail_averages_the_cells_of_each_pixel(void **state)
{
    (void)state;
    const int64_t nx = 2 * HC_THUMBNAIL_SIDE + 2, ny = 5;
    hc_box boxes[MAX_BOXES];
    const hc_piece piece = deal_boxes(2, (int64_t[]){nx + 1, ny, 1}, 4, boxes);
    void *values = numbered_values(&piece, 1);
    hc_slices slices = slices_of(&piece, values);
    assert_int_equal(slices.count, 1);
    const hc_thumbnail thumbnail = slices.planes[0];
    const int64_t columns = nx / 3 + 1; // the last has one cell, and the others three
    assert_int_equal(thumbnail.pixels[0], columns);
    assert_int_equal(thumbnail.pixels[1], ny);
    for (int64_t j = 0; j < ny; j++)
        for (int64_t c = 0; c < columns; c++) {
            const int64_t middle = j * (nx + 1) + hc_lesser(3 * c + 1, nx);
            assert_true(fabs(thumbnail.mean[j * columns + c] - (double)middle) < 1e-9);
        }
    assert_true(thumbnail.lowest[1] == 3 && thumbnail.highest[1] == 5 + (ny - 1) * (nx + 1));
    assert_true(thumbnail.min == 0 && thumbnail.max == (nx + 1) * ny - 1);
    hc_slices_free(&slices);
    free(values);
}

static void assert_shows_lengths(const hc_thumbnail *plane, const int64_t *size)
{
    int64_t at[HC_AXES];
    at[plane->normal] = size[plane->normal] / 2;
    for (int64_t p = 0; p < size[plane->axes[0]] * size[plane->axes[1]]; p++) {
        at[plane->axes[0]] = p % size[plane->axes[0]];
        at[plane->axes[1]] = p / size[plane->axes[0]];
        const double first = 2 * (double)(at[0] + size[0] * (at[1] + size[1] * at[2]));
        assert_true(fabs(plane->mean[p] - hypot(first, first + 1)) < 1e-9);
    }
}

static void slices_go_through_the_middle_and_skip_flat_axes(void **state)
{
    (void)state;
    static const struct {
        int64_t size[HC_AXES];
        const char *shown;
    } grids[] = {{{7, 6, 5}, "xy xz yz "}, {{7, 6, 1}, "xy "}, {{7, 1, 5}, "xz "},
                 {{1, 6, 5}, "yz "},       {{7, 1, 1}, "x "},  {{1, 6, 1}, "y "},
                 {{1, 1, 5}, "z "},        {{1, 1, 1}, "x "}};
    for (size_t g = 0; g < sizeof grids / sizeof *grids; g++) {
        hc_box boxes[MAX_BOXES];
        hc_piece piece = deal_boxes(3, grids[g].size, 8, boxes);
        piece.components = 2;
        void *values = numbered_values(&piece, 1);
        hc_slices slices = slices_of(&piece, values);
        hc_text shown = {0};
        for (int p = 0; p < slices.count; p++) {
            const int *axes = slices.planes[p].axes;
            hc_text_add(&shown, slices.is_line ? "%c " : "%c%c ", "xyz"[axes[0]], "xyz"[axes[1]]);
            assert_shows_lengths(&slices.planes[p], piece.size);
        }
        assert_string_equal(shown.bytes, grids[g].shown);
        free(shown.bytes);
        hc_slices_free(&slices);
        free(values);
    }
}

static void a_long_curve_keeps_its_ends_and_spikes(void **state)
{
    (void)state;
    static hc_curve curve;
    for (int n = 0; n < 1000000; n++)
        hc_curve_add(&curve, n, n == 123457 ? 9 : n == 765431 ? -9 : n == 5 ? NAN : sin(n));
    hc_point points[HC_CURVE_POINTS];
    const int count = hc_curve_points(&curve, points);
    assert_in_range(count, HC_CURVE_SPANS, HC_CURVE_POINTS);
    assert_true(points[0].x == 0 && points[count - 1].x == 999999);
    int spikes = 0;
    for (int p = 1; p < count; p++) {
        assert_true(points[p].x > points[p - 1].x && isfinite(points[p].y));
        spikes += fabs(points[p].y) == 9;
    }
    assert_int_equal(spikes, 2);
}

static void assert_labels(hc_axis axis, const char *expected)
{
    hc_text text = {0};
    for (int t = 0; t < axis.tick_count; t++) hc_text_add(&text, "%s|", axis.ticks[t].label.text);
    hc_text_add(&text, "%s", axis.suffix);
    assert_string_equal(text.bytes, expected);
    free(text.bytes);
}

static void ticks_are_round_and_labels_short(void **state)
{
    (void)state;
    assert_labels(hc_axis_linear(-0.3, 0.3, 7), "-0.3|-0.2|-0.1|0.0|0.1|0.2|0.3|");
    assert_labels(hc_axis_linear(0, 1022, 4), "0|500|1000|");
    assert_labels(hc_axis_linear(0, 3.1e-7, 4), "0|1|2|3|  (*10^-7)");
    assert_labels(hc_axis_linear(1.25 - 1.1e-9, 1.25 + 1.1e-9, 3), "-1|0|1| - 1.25  (*10^-9)");
    assert_labels(hc_axis_linear(5, 5, 3), "4.5|5.0|5.5|");
    assert_string_equal(hc_formula_of(-1.23456e-7).text, "-1.235 * 10^-7");
    assert_string_equal(hc_formula_of(123456.7).text, "123457");
}

static void only_curves_that_need_it_get_a_logarithmic_axis(void **state)
{
    (void)state;
    const hc_point decay[] = {{0, 1}, {1, 1e-3}, {2, 1e-6}, {3, 0}};
    const hc_point plateau[] = {{0, 1e-30}, {1, 1}, {2, 1}, {3, 1}};
    const hc_point signed_decay[] = {{0, 1}, {1, 1e-3}, {2, 1e-6}, {3, -1e-9}};
    assert_labels(hc_axis_fit(decay, 4, true, 4), "10^-6|10^-4|10^-2|10^0|");
    assert_false(hc_axis_fit(plateau, 4, true, 4).logarithmic);
    assert_false(hc_axis_fit(signed_decay, 4, true, 4).logarithmic);
}

static void any_finite_range_gives_a_usable_axis(void **state)
{
    (void)state;
    const double ends[] = {-DBL_MAX,        -1e300,    -1,     -5e-324,           0,
                           5e-324,          1e-310,    1e-300, 1.0001e-300,       1,
                           1 + DBL_EPSILON, 1 + 1e-12, 1e15,   0.99999 * DBL_MAX, DBL_MAX};
    const size_t count = sizeof ends / sizeof *ends;
    for (size_t a = 0; a < count; a++)
        for (size_t b = a; b < count; b++)
            for (int ticks = 0; ticks < 20; ticks++) {
                const hc_point points[] = {{0, ends[a]}, {1, ends[b]}};
                const hc_axis axis = hc_axis_fit(points, 2, ticks % 2, ticks);
                assert_in_range(axis.tick_count, ticks >= 4, HC_MAX_TICKS);
                for (int t = 0; t < axis.tick_count; t++) {
                    assert_true(fabs(hc_axis_fraction(&axis, axis.ticks[t].value) - 0.5) < 0.501);
                    assert_in_range(strlen(axis.ticks[t].label.text), 1, 9);
                }
                for (int p = 0; p < 2; p++)
                    assert_true(fabs(hc_axis_fraction(&axis, points[p].y) - 0.5) < 0.501);
            }
}

enum { SIDE = 200 };

static hc_color_scale scale_for(double (*value)(int i, int j))
{
    static double mean[SIDE * SIDE];
    hc_thumbnail thumbnail = {
        .pixels = {SIDE, SIDE}, .mean = mean, .min = DBL_MAX, .max = -DBL_MAX};
    for (int p = 0; p < SIDE * SIDE; p++) {
        mean[p] = value(p % SIDE, p / SIDE);
        thumbnail.min = fmin(thumbnail.min, mean[p]);
        thumbnail.max = fmax(thumbnail.max, mean[p]);
    }
    return hc_color_scale_for(&(hc_slices){{thumbnail}, 1});
}

static double spiked_wave(int i, int j) { return i == 9 && j == 9 ? 1000 : sin(0.1 * i); }
static double small_blob(int i, int j) { return exp(-pow(hypot(i - 90, j - 90) / 6, 2)) - 1e-6; }

static void colours_show_the_structure(void **state)
{
    (void)state;
    const hc_color_scale wave = scale_for(spiked_wave), blob = scale_for(small_blob);
    assert_true(wave.diverging && wave.lo == -wave.hi && fabs(wave.hi - 1) < 0.01);
    assert_true(wave.clips_hi && !wave.clips_lo);
    assert_true(!blob.diverging && !blob.clips_hi && blob.lo == 0 && fabs(blob.hi - 1) < 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thumbnail_averages_the_cells_of_each_pixel),
        cmocka_unit_test(slices_go_through_the_middle_and_skip_flat_axes),
        cmocka_unit_test(a_long_curve_keeps_its_ends_and_spikes),
        cmocka_unit_test(ticks_are_round_and_labels_short),
        cmocka_unit_test(only_curves_that_need_it_get_a_logarithmic_axis),
        cmocka_unit_test(any_finite_range_gives_a_usable_axis),
        cmocka_unit_test(colours_show_the_structure),
    };
    return cmocka_run_group_tests(tests, open_scratch, close_scratch);
}
