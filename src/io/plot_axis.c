// Widths are taken by halves throughout, since hi - lo may overflow.
#include "io/plot_axis.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/box.h"
#include "base/c_locale.h"

// Below this, the powers of ten that ticks need are no longer normal numbers.
static const double narrowest = 1e-300;

static int decade_of(double value) { return (int)floor(log10(fabs(value))); }
static double finite_part(double value) { return fmax(-DBL_MAX, fmin(value, DBL_MAX)); }

static hc_short_text with_digits(bool fixed, int digits, double value)
{
    hc_short_text number;
    locale_t previous = hc_enter_c_locale();
    value += 0.0; // the sum is never -0
    snprintf(number.text, sizeof number.text, fixed ? "%.*f" : "%.*g", digits, value);
    hc_leave_c_locale(previous);
    return number;
}

static hc_short_text formula_with(int digits, double value)
{
    hc_short_text formula = with_digits(false, digits, value);
    for (char *c = formula.text; *c; c++)
        if (*c == 'e') {
            const int exponent = (int)strtol(c + 1, NULL, 10);
            snprintf(c, sizeof formula.text - (size_t)(c - formula.text), " * 10^%d", exponent);
            break;
        }
    return formula;
}

hc_short_text hc_formula_of(double value)
{
    return formula_with(fabs(value) < 1e6 ? (int)fmax(4, log10(fabs(value)) + 1.001) : 4, value);
}

// The finest of 1, 2 and 5 times a power of ten that gives no more than `ticks`.
static double tick_step(double lo, double hi, int ticks, int *decade)
{
    for (*decade = decade_of(hi / 2 - lo / 2) - 1;; ++*decade)
        for (int m = 0; m < 3; m++) {
            const double step = (double[]){1, 2, 5}[m] * pow(10, *decade);
            const double count = floor(hi / step + 1e-9) - ceil(lo / step - 1e-9) + 1;
            if (count <= ticks || *decade == DBL_MAX_10_EXP) return step;
        }
}

static void write_suffix(hc_axis *axis, double offset, int exponent)
{
    int length = 0;
    if (offset != 0)
        length = snprintf(axis->suffix, sizeof axis->suffix, " %c %s", offset > 0 ? '-' : '+',
                          formula_with(14, fabs(offset)).text);
    if (exponent)
        snprintf(axis->suffix + length, sizeof axis->suffix - (size_t)length, "  (*10^%d)",
                 exponent);
}

static int tick_limit(int ticks) { return (int)hc_lesser(hc_greater(ticks, 2), HC_MAX_TICKS); }

hc_axis hc_axis_linear(double lo, double hi, int ticks)
{
    const double magnitude = fmax(fabs(lo), fabs(hi));
    if (hi / 2 - lo / 2 < fmax(1e-13 * magnitude, narrowest)) {
        const double margin = magnitude == 0 ? 1 : fmax(magnitude / 10, narrowest);
        lo = finite_part(lo - margin);
        hi = finite_part(hi + margin);
    }
    hc_axis axis = {.lo = lo, .hi = hi};

    // Labels stay short by leaving out the digits that they share, and then a power of ten.
    double offset = 0;
    if (hi / 2 - lo / 2 < 5e-4 * magnitude) {
        const double unit = pow(10, decade_of(hi - lo) + 2);
        offset = finite_part(round(lo / unit) * unit);
        lo -= offset;
        hi -= offset;
    }
    int exponent = decade_of(fmax(fabs(lo), fabs(hi))), decade;
    if (exponent >= -2 && exponent <= 4) exponent = 0;
    write_suffix(&axis, offset, exponent);

    const double step = tick_step(lo, hi, tick_limit(ticks), &decade);
    const int decimals = (int)hc_greater(exponent - decade, 0);
    const double first = ceil(lo / step - 1e-9);
    axis.tick_count = (int)(floor(hi / step + 1e-9) - first) + 1;
    for (int t = 0; t < axis.tick_count; t++) {
        const double value = (first + t) * step;
        axis.ticks[t] =
            (hc_tick){offset + value, with_digits(true, decimals, value / pow(10, exponent))};
    }
    return axis;
}

static hc_axis logarithmic_axis(double least, double most, int ticks)
{
    const double margin = 0.04 * (log10(most) - log10(least));
    const double lo = fmax(log10(least) - margin, -307), hi = fmin(log10(most) + margin, 308.25);
    hc_axis axis = {.lo = pow(10, lo), .hi = pow(10, hi), .logarithmic = true};
    int decade;
    const int step = (int)fmax(1, round(tick_step(lo, hi, tick_limit(ticks), &decade)));
    for (int power = (int)ceil(lo / step) * step; power <= hi; power += step) {
        hc_tick *tick = &axis.ticks[axis.tick_count++];
        tick->value = pow(10, power);
        snprintf(tick->label.text, sizeof tick->label.text, "10^%d", power);
    }
    return axis;
}

hc_axis hc_axis_fit(const hc_point *points, int count, bool may_be_logarithmic, int ticks)
{
    if (count == 0) return hc_axis_linear(0, 0, ticks);
    double least = INFINITY, least_positive = INFINITY, most = -INFINITY;
    for (int p = 0; p < count; p++) {
        least = fmin(least, points[p].y);
        most = fmax(most, points[p].y);
        if (points[p].y > narrowest) least_positive = fmin(least_positive, points[p].y);
    }
    int squashed = 0;
    for (int p = 0; p < count; p++) squashed += points[p].y > 0 && points[p].y < most / 20;
    if (may_be_logarithmic && least >= 0 && least_positive < most / 100 && 2 * squashed >= count)
        return logarithmic_axis(least_positive, most, ticks);

    const double margin = (most / 2 - least / 2) / 8;
    return hc_axis_linear(finite_part(least - margin), finite_part(most + margin), ticks);
}

double hc_axis_fraction(const hc_axis *axis, double value)
{
    if (!axis->logarithmic) return (value / 2 - axis->lo / 2) / (axis->hi / 2 - axis->lo / 2);
    if (value <= axis->lo) return 0;
    return (log(value) - log(axis->lo)) / (log(axis->hi) - log(axis->lo));
}
