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
