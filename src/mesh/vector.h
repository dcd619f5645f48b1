// Arithmetic on vectors of three components.
#pragma once

static inline double hc_dot(const double *a, const double *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/// What rounding takes from a + b, exactly (Knuth's two-sum).
static inline double hc_sum_residue(double a, double b)
{
    const double sum = a + b, b_part = sum - a;
    return (a - (sum - b_part)) + (b - b_part);
}

/// Unlike fmin() and fmax(), each of these is one instruction.
static inline double hc_min(double a, double b) { return a < b ? a : b; }
static inline double hc_max(double a, double b) { return a > b ? a : b; }

/// The point nearest to `point` in the box from `lo` to `hi`.
static inline void hc_clamp(const double *point, const double *lo, const double *hi,
                            double *nearest)
{
    nearest[0] = hc_min(hc_max(point[0], lo[0]), hi[0]);
    nearest[1] = hc_min(hc_max(point[1], lo[1]), hi[1]);
    nearest[2] = hc_min(hc_max(point[2], lo[2]), hi[2]);
}

/// The *lead* of a site over the origin at `point`: half of the amount by which its squared
/// distance from there is less.
static inline double hc_lead(const double *site, const double *point)
{
    return hc_dot(site, point) - hc_dot(site, site) / 2;
}
