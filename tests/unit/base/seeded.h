// Seeded inputs for the tests of arithmetic.
#pragma once

#include <float.h>
#include <math.h>

#include "base/kernel_math.h"

/// SplitMix64.
static inline hc_u64 random_bits(hc_u64 *state)
{
    hc_u64 z = *state += 0x9e3779b97f4a7c15ULL;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ULL;
    z = (z ^ z >> 27) * 0x94d049bb133111ebULL;
    return z ^ z >> 31;
}

static inline int random_below(hc_u64 *state, int bound)
{
    return (int)(random_bits(state) % (hc_u64)bound);
}

static inline double random_between(hc_u64 *state, double lo, double hi)
{
    return lo + (hi - lo) * 0x1p-64 * (double)random_bits(state);
}

/// Of either sign, with an exponent from `lo` to `hi`.
static inline double random_scaled(hc_u64 *state, int lo, int hi)
{
    const double mantissa =
        hc_from_bits_f64((random_bits(state) & 0x800fffffffffffffULL) | hc_bits_f64(1));
    return ldexp(mantissa, lo + random_below(state, hi - lo + 1));
}

/// Any two NaNs count as the same.
static inline int same_bits(double a, double b)
{
    return hc_bits_f64(a) == hc_bits_f64(b) || (isnan(a) && isnan(b));
}

#define assert_same_bits(got, expected)                                                    \
    do {                                                                                   \
        const double got_ = (got), expected_ = (expected);                                 \
        if (!same_bits(got_, expected_)) fail_msg("got %a, expected %a", got_, expected_); \
    } while (0)

enum { SPECIAL_SIZES = 32, SPECIALS = 2 * SPECIAL_SIZES, SPECIAL_PAIRS = SPECIALS * SPECIALS };

/// Limits of the formats, and arguments where a function overflows, underflows or changes method.
static inline double special_value(int index)
{
    // clang-format off
    static const double sizes[SPECIAL_SIZES] = {
        0, INFINITY, NAN, DBL_TRUE_MIN, DBL_MIN, DBL_MAX, FLT_MIN, FLT_MAX,
        0x1.ffffffp-127, 0x1.fffffep-127, 0x1p-27, 0.5, 0.625, 1 - 0x1p-53, 1, 1 + 0x1p-52,
        M_PI_2, 2, 2.5, 3, 6, 0x1.5d589ep+6, 0x1.5d58ap+6, 0x1.62e42ep+6,
        0x1.62e43p+6, 709.782712893384, 710.4758600739439, 745.13321910194111, 1e6, 1e12, 0x1p53 - 1, 0x1p53};
    // clang-format on
    return index % 2 ? -sizes[index / 2] : sizes[index / 2];
}
