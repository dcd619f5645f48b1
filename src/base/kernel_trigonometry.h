// The circular functions and their inverses. base/kernel_functions.h gives the contract.
#pragma once

#include "base/kernel_math.h"

#define HC_HALF_PI hc_pair_of(0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54)

/// Up to these angles, three words of pi / 2 leave enough digits beside every multiple of it.
#define HC_LARGEST_ANGLE_F32 1e6f
#define HC_LARGEST_ANGLE_F64 1e12

/// The sine and cosine of r, where |x| = r + quarters pi / 2 and |r| <= pi / 4.
typedef struct {
    hc_pair sine, cosine;
    hc_u64 quarters; ///< only the low bits count
} hc_circle_parts;

/// sin(r.hi + r.lo), where z = r.hi^2.
HC_INLINE hc_pair hc_small_sine(hc_pair r, double z)
{
    // (sin(r) - r) / r^3
    double p = 0x1.5d9357bee72f6p-33;
    p = hc_fma_f64(p, z, -0x1.ae5e67b44d502p-26);
    p = hc_fma_f64(p, z, 0x1.71de357a1c417p-19);
    p = hc_fma_f64(p, z, -0x1.a01a019c152ebp-13);
    p = hc_fma_f64(p, z, 0x1.111111110f8a1p-7);
    p = hc_fma_f64(p, z, -0x1.5555555555549p-3);
    return hc_pair_of(r.hi, hc_fma_f64(z, hc_fma_f64(r.hi, p, -0.5 * r.lo), r.lo));
}

HC_INLINE hc_pair hc_small_cosine(hc_pair r, double z)
{
    // (cos(r) - 1 + r^2 / 2) / r^4
    double p = -0x1.8fb0f7ccafdf3p-37;
    p = hc_fma_f64(p, z, 0x1.1ee9f0f6a7adfp-29);
    p = hc_fma_f64(p, z, -0x1.27e4f8124d49ap-22);
    p = hc_fma_f64(p, z, 0x1.a01a019cbefefp-16);
    p = hc_fma_f64(p, z, -0x1.6c16c16c1521dp-10);
    p = hc_fma_f64(p, z, 0x1.555555555554cp-5);
    const double parabola = hc_fma_f64(-0.5 * r.hi, r.hi, 1);
    const double rounded_off = hc_fma_f64(-0.5 * r.hi, r.hi, 1 - parabola);
    return hc_pair_of(parabola, hc_fma_f64(z * z, p, hc_fma_f64(-r.hi, r.lo, rounded_off)));
}

HC_INLINE hc_circle_parts hc_split_circle(double x)
{
    const double angle = hc_abs_f64(x) <= HC_LARGEST_ANGLE_F64 ? hc_abs_f64(x) : HC_NAN_F64;
    const double rounded = hc_fma_f64(angle, 0x1.45f306dc9c883p-1, HC_ROUNDER_F64); // 2 / pi
    const double n = rounded - HC_ROUNDER_F64;
    const double first = hc_fma_f64(-n, HC_HALF_PI.hi, angle); // exact
    const hc_pair second = hc_exact_product(-n, HC_HALF_PI.lo);
    const hc_pair sum = hc_exact_sum(first, second.hi);
    const hc_pair r = hc_pair_of(sum.hi, sum.lo + hc_fma_f64(n, 0x1.f1976b7ed8fbcp-110, second.lo));
    const hc_circle_parts parts = {hc_small_sine(r, r.hi * r.hi), hc_small_cosine(r, r.hi * r.hi),
                                   hc_bits_f64(rounded)};
    return parts;
}

/// sin(r + quarters pi / 2).
HC_INLINE hc_pair hc_turned_sine(hc_circle_parts parts, hc_u64 quarters)
{
    const double hi = quarters & 1 ? parts.cosine.hi : parts.sine.hi;
    const double lo = quarters & 1 ? parts.cosine.lo : parts.sine.lo;
    const double sign = hc_from_bits_f64((quarters & 2) << 62);
    return hc_exact_sum(hc_flip_sign_f64(hi, sign), hc_flip_sign_f64(lo, sign));
}

HC_INLINE double hc_sin_f64(double x)
{
    const hc_circle_parts parts = hc_split_circle(x);
    return hc_flip_sign_f64(hc_turned_sine(parts, parts.quarters).hi, x);
}

HC_INLINE double hc_cos_f64(double x)
{
    const hc_circle_parts parts = hc_split_circle(x);
    return hc_turned_sine(parts, parts.quarters + 1).hi;
}

HC_INLINE double hc_tan_f64(double x)
{
    const hc_circle_parts parts = hc_split_circle(x);
    const hc_pair ratio = hc_pair_divide(hc_turned_sine(parts, parts.quarters),
                                         hc_turned_sine(parts, parts.quarters + 1));
    return hc_flip_sign_f64(hc_pair_round(ratio), x);
}

/// sin(|x| + shift pi / 2), by the same steps. Rounding 2 / pi to f32 lets |r| reach 0.83.
HC_INLINE float hc_shifted_sine_f32(float x, hc_u32 shift)
{
    const float angle = hc_abs_f32(x) <= HC_LARGEST_ANGLE_F32 ? hc_abs_f32(x) : HC_NAN_F32;
    const float rounded = hc_fma_f32(angle, 0x1.45f306p-1f, HC_ROUNDER_F32);
    const float n = rounded - HC_ROUNDER_F32;
    const float first = hc_fma_f32(n, -0x1.921fb6p+0f, angle);
    const float second = n * 0x1.777a5cp-25f;
    const float third = hc_fma_f32(n, 0x1.ee59dap-50f, hc_fma_f32(n, 0x1.777a5cp-25f, -second));
    const float r = first + second, r_lo = ((first - r) + second) + third;
    const float z = r * r;

    // (sin(r) - r) / r^3
    float s = -0x1.988d94p-13f;
    s = hc_fma_f32(s, z, 0x1.110522p-7f);
    s = hc_fma_f32(s, z, -0x1.55554p-3f);
    const float sine = r + hc_fma_f32(r * z, s, r_lo);

    // (cos(r) - 1 + r^2 / 2) / r^4
    float c = 0x1.9938cep-16f;
    c = hc_fma_f32(c, z, -0x1.6c09bap-10f);
    c = hc_fma_f32(c, z, 0x1.555546p-5f);
    const float cosine = hc_fma_f32(z, hc_fma_f32(z, c, -0.5f), 1);

    const hc_u32 quarters = hc_bits_f32(rounded) + shift;
    return hc_flip_sign_f32(quarters & 1 ? cosine : sine, hc_from_bits_f32((quarters & 2) << 30));
}

HC_INLINE float hc_sin_f32(float x) { return hc_flip_sign_f32(hc_shifted_sine_f32(x, 0), x); }
HC_INLINE float hc_cos_f32(float x) { return hc_shifted_sine_f32(x, 1); }

/// quarters pi / 2 + angle. The product is exact for the halves from 0 to 2.
HC_INLINE double hc_add_quarters(double quarters, hc_pair angle)
{
    const hc_pair whole = hc_pair_of(quarters * HC_HALF_PI.hi, quarters * HC_HALF_PI.lo);
    return hc_pair_round(hc_pair_add(whole, angle));
}

/// asin(|x|) if |x| <= 1/2, and acos(|x|) = 2 asin(sqrt((1 - |x|) / 2)) if not.
HC_INLINE hc_pair hc_small_arc(double x)
{
    const double size = hc_abs_f64(x);
    const double z = size <= 0.5 ? size * size : 0.5 * (1 - size);
    const double twice_root = 2 * hc_sqrt_f64(z);
    const double lead = size <= 0.5 ? size : twice_root;

    // (asin(s) - s) / s^3, where z = s^2
    double p = 0x1.05ca8785e70f4p-5;
    p = hc_fma_f64(p, z, -0x1.0aea40845fa1p-6);
    p = hc_fma_f64(p, z, 0x1.40ab8c449a14fp-6);
    p = hc_fma_f64(p, z, 0x1.aabc40a4f3b82p-8);
    p = hc_fma_f64(p, z, 0x1.8ee3bf2c982fap-7);
    p = hc_fma_f64(p, z, 0x1.c6f89d1e52d1ap-7);
    p = hc_fma_f64(p, z, 0x1.1c6c265f62f47p-6);
    p = hc_fma_f64(p, z, 0x1.6e89ef8d14fc1p-6);
    p = hc_fma_f64(p, z, 0x1.f1c72c6caf58p-6);
    p = hc_fma_f64(p, z, 0x1.6db6db41d53a8p-5);
    p = hc_fma_f64(p, z, 0x1.333333336f873p-4);
    p = hc_fma_f64(p, z, 0x1.5555555555387p-3);
    return hc_pair_of(lead, lead * (z * p));
}

HC_INLINE double hc_asin_f64(double x)
{
    const hc_pair arc = hc_small_arc(x);
    const double near = hc_pair_round(arc), far = hc_add_quarters(1, hc_pair_flip_sign(arc, -1));
    return hc_copysign_f64(hc_abs_f64(x) <= 0.5 ? near : far, x);
}

HC_INLINE double hc_acos_f64(double x)
{
    const double quarters = hc_abs_f64(x) <= 0.5 ? 1 : 1 - hc_copysign_f64(1, x);
    const double direction = hc_abs_f64(x) <= 0.5 ? -x : x;
    return hc_add_quarters(quarters, hc_pair_flip_sign(hc_small_arc(x), direction));
}

/// atan(t) for |t| <= tan(pi / 8).
HC_INLINE hc_pair hc_small_arctangent(hc_pair t)
{
    const double z = t.hi * t.hi;

    // (atan(t) - t) / t^3
    double p = -0x1.257930f7912d4p-6;
    p = hc_fma_f64(p, z, 0x1.37dd31ed6f08dp-5);
    p = hc_fma_f64(p, z, -0x1.9cd601d20c2d3p-5);
    p = hc_fma_f64(p, z, 0x1.df1014dbe69d9p-5);
    p = hc_fma_f64(p, z, -0x1.10ebc71d3b5b5p-4);
    p = hc_fma_f64(p, z, 0x1.3b111a7c45017p-4);
    p = hc_fma_f64(p, z, -0x1.745cf8f0cae83p-4);
    p = hc_fma_f64(p, z, 0x1.c71c70e6c33c7p-4);
    p = hc_fma_f64(p, z, -0x1.24924922af055p-3);
    p = hc_fma_f64(p, z, 0x1.999999999589bp-3);
    p = hc_fma_f64(p, z, -0x1.555555555553dp-2);
    return hc_pair_of(t.hi, hc_fma_f64(z, hc_fma_f64(t.hi, p, -t.lo), t.lo));
}

/// atan(rise / run), less pi / 4 if `from_diagonal` is 1 and not 0, where 0 <= rise <= run.
HC_INLINE hc_pair hc_octant_angle(double rise, double run, double from_diagonal)
{
    // Turning by -pi / 4 takes (run, rise) to a multiple of (run + rise, rise - run).
    return hc_small_arctangent(hc_pair_divide(hc_exact_sum(-from_diagonal * run, rise),
                                              hc_exact_sum(run, from_diagonal * rise)));
}

HC_INLINE double hc_atan2_f64(double y, double x)
{
    const double width = hc_abs_f64(x), height = hc_abs_f64(y);
    const double shorter = hc_select_f64(height > width, width, height);
    const double longer = hc_select_f64(height > width, height, width);

    // A finite slope in the first octant, whose division neither overflows nor loses digits.
    const double scale = hc_select_f64(longer > 0x1p500, 0x1p-100, 0x1p200);
    const double shrink = hc_select_f64(longer == HC_INFINITY_F64, 0, scale);
    const double rise = hc_select_f64(shorter == HC_INFINITY_F64, 1, shorter * shrink);
    const double finite_run = hc_select_f64(longer == HC_INFINITY_F64, 1, longer * scale);
    const double run = hc_select_f64(longer == 0, 1, finite_run);

    const double from_diagonal = hc_select_f64(rise > 0.41421356 * run, 1, 0); // tan(pi / 8)
    const hc_pair angle = hc_octant_angle(rise, run, from_diagonal);

    // Mirror it in the diagonal, then in the y axis, then in the x axis.
    const double side = hc_copysign_f64(1, x);
    const double axis = hc_select_f64(height > width, 1, 1 - side);
    const double direction = hc_select_f64(height > width, -side, side);
    const double quarters = hc_fma_f64(0.5 * from_diagonal, direction, axis);
    return hc_copysign_f64(hc_add_quarters(quarters, hc_pair_flip_sign(angle, direction)), y);
}

HC_INLINE double hc_atan_f64(double x) { return hc_atan2_f64(x, 1); }
