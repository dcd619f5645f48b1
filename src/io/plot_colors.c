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
    const double away = fabs(2 * f - 1), chroma = 0.165 * sin(2.15 * away);
    return from_oklch(0.98 - 0.60 * away, chroma, f < 0.5 ? 232 + 32 * away : 55 - 37 * away);
}

static int ascending(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

// Finite pixels, sorted. They are picked by the golden ratio, which no pattern keeps step with.
static int sample(const hc_thumbnail *thumbnail, double samples[SAMPLES])
{
    const int64_t pixels = thumbnail->pixels[0] * thumbnail->pixels[1];
    int count = 0;
    for (int s = 0; s < SAMPLES && s < pixels; s++) {
        const int64_t scattered = (int64_t)(fmod(s * 0.6180339887498949, 1) * (double)pixels);
        const double value = thumbnail->mean[pixels <= SAMPLES ? s : scattered];
        if (isfinite(value)) samples[count++] = value;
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

hc_color_scale hc_color_scale_for(const hc_thumbnail *thumbnail)
{
    hc_color_scale scale = {0};
    double samples[SAMPLES];
    const int count = sample(thumbnail, samples);
    if (count) {
        bulk_range(samples, count, &scale.lo, &scale.hi);
        const double bulk = scale.hi / 2 - scale.lo / 2;
        const double whole = thumbnail->max / 2 - thumbnail->min / 2;
        // Clipping hides values, so it must buy a good deal of contrast.
        if (bulk > 0.6 * whole || bulk <= 1e-9 * whole || whole == 0) {
            scale.lo = thumbnail->min;
            scale.hi = thumbnail->max;
        }
        const double reach = fmax(-scale.lo, scale.hi);
        // A slight undershoot does not make a positive quantity a signed one.
        scale.diverging = fmin(-scale.lo, scale.hi) > 0.05 * reach;
        if (scale.diverging) scale = (hc_color_scale){.lo = -reach, .hi = reach, .diverging = true};
        const double unseen = (scale.hi / 2 - scale.lo / 2) / HC_SHADES;
        scale.clips_lo = thumbnail->min < scale.lo - unseen;
        scale.clips_hi = thumbnail->max > scale.hi + unseen;
    }
    for (int s = 0; s < HC_SHADES; s++)
        scale.shades[s] =
            (scale.diverging ? diverging_shade : sequential_shade)(s / (HC_SHADES - 1.0));
    return scale;
}
