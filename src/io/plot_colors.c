// Colours are paths through the Oklab space (Ottosson, 2020) along which lightness changes at a
// constant rate, so that equal steps in value look equal, in grey too.
#include "io/plot_colors.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLES = 8192 };

static uint32_t srgb_channel(double linear)
{
    linear = fmax(0, fmin(linear, 1));
    const double coded = linear < 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
    return (uint32_t)lround(255 * coded);
}

static uint32_t from_oklch(double lightness, double chroma, double hue_degrees)
{
    const double a = chroma * cos(hue_degrees * M_PI / 180);
    const double b = chroma * sin(hue_degrees * M_PI / 180);
    const double l = pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
    const double m = pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
    const double s = pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
    return srgb_channel(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s) << 16 |
           srgb_channel(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s) << 8 |
           srgb_channel(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s);
}

// Indigo through teal and green to yellow.
static uint32_t sequential_shade(double f)
{
    return from_oklch(0.25 + 0.69 * f, 0.115 - 0.14 * f + 0.20 * f * f, 295 - 193 * f);
}

// Blue through white to red.
static uint32_t diverging_shade(double f)
{
    const double away = fabs(2 * f - 1), chroma = (f < 0.5 ? 0.135 : 0.16) * sin(2.1 * away);
    return from_oklch(0.98 - 0.60 * away, chroma, f < 0.5 ? 236 + 26 * away : 55 - 37 * away);
}

static int ascending(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

// By the golden ratio, which no pattern keeps step with.
int hc_pick_samples(const double *values, int64_t count, int most, double *samples)
{
    int picked = 0;
    for (int s = 0; s < most && s < count; s++) {
        const int64_t scattered = (int64_t)(fmod(s * 0.6180339887498949, 1) * (double)count);
        const double value = values[count <= most ? s : scattered];
        if (isfinite(value)) samples[picked++] = value;
    }
    return picked;
}

// Finite pixels, sorted.
static int sample(const hc_slices *slices, double samples[SAMPLES])
{
    int count = 0;
    for (int p = 0; p < slices->count; p++) {
        const hc_thumbnail *plane = &slices->planes[p];
        count += hc_pick_samples(plane->mean, plane->pixels[0] * plane->pixels[1],
                                 SAMPLES / slices->count, samples + count);
    }
    qsort(samples, (size_t)count, sizeof *samples, ascending);
    return count;
}

// The range of all but the outer hundredths of the samples that stand out from the background.
// Counting the background too would cut the top off any feature that covers little of the grid.
static void bulk_range(const double *samples, int count, double *lo, double *hi)
{
    const double background = samples[count / 2];
    const double faint = 1e-3 * (samples[count - 1] / 2 - samples[0] / 2);
    int below = 0, above = 0;
    for (int s = 0; s < count; s++) {
        below += samples[s] < background - faint;
        above += samples[s] > background + faint;
    }
    *lo = samples[below / 100];
    *hi = samples[count - 1 - above / 100];
}

// A bar that ends just short of a round number would lose the label that says most.
static double rounded_if_near(double end, double half_width)
{
    const double unit = pow(10, floor(log10(half_width)));
    const double rounded = round(end / unit) * unit;
    return fabs(rounded - end) < 0.02 * half_width ? rounded : end;
}

static hc_range extremes(const hc_slices *slices)
{
    hc_range all = {INFINITY, -INFINITY};
    for (int p = 0; p < slices->count; p++) {
        all.lo = fmin(all.lo, slices->planes[p].min);
        all.hi = fmax(all.hi, slices->planes[p].max);
    }
    return all;
}

// A slight undershoot does not make a positive quantity a signed one.
static bool is_signed(hc_range range)
{
    return fmin(-range.lo, range.hi) > 0.05 * fmax(-range.lo, range.hi);
}

static hc_range symmetric(double reach)
{
    return (hc_range){rounded_if_near(-reach, reach), rounded_if_near(reach, reach)};
}

static hc_range choose_range(hc_range all, const double *samples, int count)
{
    hc_range range;
    bulk_range(samples, count, &range.lo, &range.hi);
    const double bulk = range.hi / 2 - range.lo / 2, whole = all.hi / 2 - all.lo / 2;
    // Clipping hides values, so it must buy a good deal of contrast.
    if (bulk > 0.6 * whole || bulk <= 1e-9 * whole || whole == 0) range = all;
    if (is_signed(range)) return symmetric(fmax(-range.lo, range.hi));
    const double half_width = range.hi / 2 - range.lo / 2;
    return (hc_range){rounded_if_near(range.lo, half_width), rounded_if_near(range.hi, half_width)};
}

hc_color_scale hc_color_scale_over(const hc_slices *slices, hc_range range)
{
    const hc_range all = extremes(slices);
    const double slack = 0.02 * (range.hi / 2 - range.lo / 2);
    hc_color_scale scale = {.lo = range.lo,
                            .hi = range.hi,
                            .diverging = range.hi > 0 && range.lo == -range.hi,
                            .clips_lo =
                                all.lo<range.lo - slack, .clips_hi = all.hi> range.hi + slack};
    for (int s = 0; s < HC_SHADES; s++)
        scale.shades[s] =
            (scale.diverging ? diverging_shade : sequential_shade)(s / (HC_SHADES - 1.0));
    return scale;
}

hc_color_scale hc_color_scale_for(const hc_slices *slices)
{
    double samples[SAMPLES];
    const int count = sample(slices, samples);
    return hc_color_scale_over(slices, count ? choose_range(extremes(slices), samples, count)
                                             : (hc_range){0, 0});
}

// The direct wave is far stronger than its echoes, and takes up less of the record. So the colours
// saturate on the strongest third of all that is not silence.
hc_color_scale hc_color_scale_for_echoes(const hc_slices *slices)
{
    const hc_range all = extremes(slices);
    if (!is_signed(all)) return hc_color_scale_for(slices);
    const double peak = fmax(-all.lo, all.hi);
    double samples[SAMPLES];
    const int count = sample(slices, samples);
    int heard = 0;
    for (int s = 0; s < count; s++)
        if (fabs(samples[s]) > 1e-3 * peak) samples[heard++] = fabs(samples[s]);
    qsort(samples, (size_t)heard, sizeof *samples, ascending);
    return hc_color_scale_over(slices, symmetric(heard ? samples[heard * 2 / 3] : peak));
}
