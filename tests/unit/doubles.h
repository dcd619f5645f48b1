// Comparing doubles, and those that are hardest for arithmetic.
#pragma once

#include <float.h>
#include <math.h>
#include <stdbool.h>

#include "base/kernel_math.h"
#include "testing.h"

/// Any two NaNs count as the same.
static inline bool same_bits(double a, double b)
{
    return hc_bits_f64(a) == hc_bits_f64(b) || (isnan(a) && isnan(b));
}

#define assert_same_bits(got, expected)                                                    \
    do {                                                                                   \
        const double got_ = (got), expected_ = (expected);                                 \
        if (!same_bits(got_, expected_)) fail_msg("got %a, expected %a", got_, expected_); \
    } while (0)

#define assert_near(got, expected, tolerance)                          \
    do {                                                               \
        const double got_ = (got), expected_ = (expected);             \
        if (!(fabs(got_ - expected_) <= (tolerance)))                  \
            fail_msg("%s is %.17g, not %.17g", #got, got_, expected_); \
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
