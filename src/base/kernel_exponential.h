// Exponentials, logarithms, powers, and the hyperbolic and error functions, for every argument.
// base/kernel_functions.h gives the contract.
#pragma once

#include "base/kernel_math.h"

#define HC_LN2 hc_pair_of(0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56)
#define HC_LOG2_E hc_pair_of(0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56)
#define HC_LOG10_E hc_pair_of(0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57)

/// x 2^n for a whole n, |n| < 2046. Two factors reach past both ends of the exponent's range.
HC_INLINE double hc_scale(double x, double n)
{
    const hc_u64 both = hc_bits_f64(n + (HC_ROUNDER_F64 + 2 * 1023));
    const hc_u64 half = both >> 1;
    return x * hc_from_bits_f64(half << 52) * hc_from_bits_f64((both - half) << 52);
}

/// e^x = (1 + r + tail) 2^n, where |r| <= ln(2) / 2.
typedef struct {
    double r, tail, n;
} hc_exp_parts;

HC_INLINE hc_exp_parts hc_split_exp(hc_pair x)
{
    const double far = 750; // from here on, every result is zero or infinite
    const double hi = hc_abs_f64(x.hi) > far ? hc_copysign_f64(far, x.hi) : x.hi;
    const double lo = hc_abs_f64(x.hi) > far ? 0 : x.lo;
    const double n = hc_fma_f64(hi, HC_LOG2_E.hi, HC_ROUNDER_F64) - HC_ROUNDER_F64;
    const double r_hi = hc_fma_f64(-n, HC_LN2.hi, hi); // exact
    const double r_lo = hc_fma_f64(-n, HC_LN2.lo, lo);
    const double r = r_hi + r_lo;

    // (e^r - 1 - r) / r^2
    double p = 0x1.1d0411b62d3e6p-29;
    p = hc_fma_f64(p, r, 0x1.af583ff9831adp-26);
    p = hc_fma_f64(p, r, 0x1.27e646fd07597p-22);
    p = hc_fma_f64(p, r, 0x1.71ddfbb22cb6cp-19);
    p = hc_fma_f64(p, r, 0x1.a01a011a74aacp-16);
    p = hc_fma_f64(p, r, 0x1.a01a01aef6795p-13);
    p = hc_fma_f64(p, r, 0x1.6c16c16c29511p-10);
    p = hc_fma_f64(p, r, 0x1.111111110f69fp-7);
    p = hc_fma_f64(p, r, 0x1.5555555555545p-5);
    p = hc_fma_f64(p, r, 0x1.555555555555ap-3);
    p = hc_fma_f64(p, r, 0x1p-1);
    const hc_exp_parts parts = {r_hi, hc_fma_f64(r * r, p, r_lo), n};
    return parts;
}

HC_INLINE double hc_exp_of_pair(hc_pair x)
{
    const hc_exp_parts e = hc_split_exp(x);
    return hc_scale(1 + (e.r + e.tail), e.n);
}

HC_INLINE double hc_exp_f64(double x) { return hc_exp_of_pair(hc_pair_of(x, 0)); }

HC_INLINE float hc_exp_f32(float x)
{
    const float rounded = hc_fma_f32(x, 0x1.715476p+0f, HC_ROUNDER_F32);
    const float n = rounded - HC_ROUNDER_F32;
    const float r = hc_fma_f32(n, 0x1.05c61p-29f, hc_fma_f32(n, -0x1.62e43p-1f, x)); // x - n ln(2)

    // (e^r - 1 - r) / r^2
    float p = 0x1.67c6acp-10f;
    p = hc_fma_f32(p, r, 0x1.11dc6ap-7f);
    p = hc_fma_f32(p, r, 0x1.555ad4p-5f);
    p = hc_fma_f32(p, r, 0x1.555532p-3f);
    p = hc_fma_f32(p, r, 0x1.fffffcp-2f);
    const float mantissa = hc_fma_f32(hc_fma_f32(p, r, 1), r, 1);
    const float normal = hc_from_bits_f32(hc_bits_f32(mantissa) + (hc_bits_f32(rounded) << 23));
    const float finite = x > -0x1.5d58ap+6f ? normal : 0;    // -126 ln(2)
    return x < 0x1.62e43p+6f ? finite : x + HC_INFINITY_F32; // 128 ln(2)
}

/// x = 2^n (1 + s) / (1 - s), where |s| < 0.172, so ln(x) = n ln(2) + 2 atanh(s).
typedef struct {
    hc_pair s;
    double n;
} hc_log_parts;

HC_INLINE hc_log_parts hc_split_log(double x)
{
    const hc_u64 root_half = hc_bits_f64(0x1.6a09e667f3bcdp-1);
    const double normal = x * (x < 0x1p-1022 ? 0x1p54 : 1);
    const double bias = x < 0x1p-1022 ? HC_ROUNDER_F64 + 1023 + 54 : HC_ROUNDER_F64 + 1023;
    const hc_u64 exponent = (hc_bits_f64(normal) - root_half + hc_bits_f64(1)) >> 52;
    const double m = hc_from_bits_f64(hc_bits_f64(normal) - (exponent << 52) + hc_bits_f64(1));
    const hc_log_parts parts = {hc_pair_divide(hc_pair_of(m - 1, 0), hc_exact_sum(1, m)),
                                hc_from_bits_f64(hc_bits_f64(HC_ROUNDER_F64) + exponent) - bias};
    return parts;
}

/// `logarithm` if x is positive and finite; otherwise the value that holds in any base.
HC_INLINE double hc_log_or_limit(double x, double logarithm)
{
    const double positive = hc_select_f64(x < HC_INFINITY_F64, logarithm, x);
    return hc_select_f64(x > 0, positive, hc_select_f64(x == 0, -HC_INFINITY_F64, HC_NAN_F64));
}

HC_INLINE double hc_log_f64(double x)
{
    const hc_log_parts parts = hc_split_log(x);
    const double s = parts.s.hi, z = s * s;

    // (2 atanh(s) - 2 s) / s^3
    double p = 0x1.2f0530a90809p-3;
    p = hc_fma_f64(p, z, 0x1.39a1ca19008bp-3);
    p = hc_fma_f64(p, z, 0x1.74663ddbe3fe2p-3);
    p = hc_fma_f64(p, z, 0x1.c71c52110e54p-3);
    p = hc_fma_f64(p, z, 0x1.24924941e3ca1p-2);
    p = hc_fma_f64(p, z, 0x1.999999997ff06p-2);
    p = hc_fma_f64(p, z, 0x1.5555555555592p-1);
    const double tail = hc_fma_f64(s * z, p, hc_fma_f64(parts.n, HC_LN2.lo, 2 * parts.s.lo));
    return hc_log_or_limit(x, hc_fma_f64(parts.n, HC_LN2.hi, hc_fma_f64(2, s, tail)));
}

HC_INLINE float hc_log_f32(float x)
{
    // x = 2^n (1 + f), where |f| <= 1/3.
    const hc_u32 exponent = (hc_bits_f32(x) - hc_bits_f32(2.0f / 3)) & 0xff800000U;
    const float n = (float)((int)exponent >> 23);
    const float f = hc_from_bits_f32(hc_bits_f32(x) - exponent) - 1;

    // (ln(1 + f) - f) / f^2
    float p = -0x1.fabd4ep-4f;
    p = hc_fma_f32(p, f, 0x1.1df4b4p-3f);
    p = hc_fma_f32(p, f, -0x1.f78028p-4f);
    p = hc_fma_f32(p, f, 0x1.1ee7fap-3f);
    p = hc_fma_f32(p, f, -0x1.557964p-3f);
    p = hc_fma_f32(p, f, 0x1.99cfa6p-3f);
    p = hc_fma_f32(p, f, -0x1.ffffa4p-3f);
    p = hc_fma_f32(p, f, 0x1.555506p-2f);
    p = hc_fma_f32(p, f, -0x1p-1f);
    const float logarithm = hc_fma_f32(n, 0x1.62e43p-1f, hc_fma_f32(p * f, f, f));
    const float positive = x < HC_INFINITY_F32 ? logarithm : x;
    return x > 0 ? positive : x == 0 ? -HC_INFINITY_F32 : HC_NAN_F32;
}

/// ln(x) to 64 bits, for a positive finite x. A power magnifies this error up to 745 times.
HC_INLINE hc_pair hc_wide_log(double x)
{
    const hc_log_parts parts = hc_split_log(x);
    const hc_pair square = hc_pair_multiply(parts.s, parts.s);
    const double z = hc_pair_round(square);

    // (2 atanh(s) - 2 s - 2/3 s^3) / s^5
    double p = 0x1.eac63057182dfp-4;
    p = hc_fma_f64(p, z, 0x1.de3d65840b704p-4);
    p = hc_fma_f64(p, z, 0x1.11206f63167dep-3);
    p = hc_fma_f64(p, z, 0x1.3b1364c85583dp-3);
    p = hc_fma_f64(p, z, 0x1.745d1829589aap-3);
    p = hc_fma_f64(p, z, 0x1.c71c71c5968dep-3);
    p = hc_fma_f64(p, z, 0x1.2492492492f51p-2);
    p = hc_fma_f64(p, z, 0x1.9999999999996p-2);
    const hc_pair series = // 2/3 + z p
        hc_exact_sum(0x1.5555555555555p-1, hc_fma_f64(z, p, 0x1.5555555555555p-55));
    const hc_pair slope = hc_pair_add(hc_pair_of(2, 0), hc_pair_multiply(square, series));
    return hc_pair_add(hc_pair_multiply(hc_pair_of(parts.n, 0), HC_LN2),
                       hc_pair_multiply(parts.s, slope));
}

HC_INLINE double hc_log2_f64(double x)
{
    return hc_log_or_limit(x, hc_pair_round(hc_pair_multiply(hc_wide_log(x), HC_LOG2_E)));
}

HC_INLINE double hc_log10_f64(double x)
{
    return hc_log_or_limit(x, hc_pair_round(hc_pair_multiply(hc_wide_log(x), HC_LOG10_E)));
}

HC_INLINE double hc_pow_f64(double a, double b)
{
    const double base = hc_abs_f64(a);
    const hc_pair wide = hc_wide_log(base);
    const hc_pair logarithm = hc_pair_of(hc_log_or_limit(base, wide.hi), wide.lo);
    const double general = hc_exp_of_pair(hc_pair_multiply(logarithm, hc_pair_of(b, 0)));
    const double size = hc_select_f64(base == 1, 1, hc_select_f64(b == 0, 1, general));

    const double from_even = hc_abs_f64(b - 2 * hc_round_f64(0.5 * b));
    const double real = hc_copysign_f64(size, hc_select_f64(from_even == 1, a, 1));
    const double finite_a = hc_select_f64(base < HC_INFINITY_F64, a, 0);
    return hc_select_f64(hc_round_f64(b) == b, real, hc_select_f64(finite_a < 0, HC_NAN_F64, real));
}

/// e^x = rising 2^n and e^-x = falling 2^n, for x >= 0. Their difference keeps its digits.
typedef struct {
    hc_pair rising, falling;
    double n;
} hc_hyperbolic_parts;

HC_INLINE hc_hyperbolic_parts hc_split_hyperbolic(double x)
{
    const hc_exp_parts e = hc_split_exp(hc_pair_of(x, 0));
    const hc_pair linear = hc_exact_sum(1, e.r);
    const hc_pair rising = hc_exact_sum(linear.hi, linear.lo + e.tail);
    const double weight = hc_scale(1, e.n < 40 ? -2 * e.n : -80); // any less would not show
    const hc_hyperbolic_parts parts = {rising, hc_pair_divide(hc_pair_of(weight, 0), rising), e.n};
    return parts;
}

/// `size` with the sign of x, or x itself where that is as good as x + O(x^3).
HC_INLINE double hc_odd_or_linear(double x, double size)
{
    return hc_abs_f64(x) < 0x1p-27 ? x : hc_copysign_f64(size, x);
}

HC_INLINE double hc_sinh_f64(double x)
{
    const hc_hyperbolic_parts e = hc_split_hyperbolic(hc_abs_f64(x));
    const hc_pair difference = hc_pair_subtract(e.rising, e.falling);
    return hc_odd_or_linear(x, hc_scale(hc_pair_round(difference), e.n - 1));
}

HC_INLINE double hc_cosh_f64(double x)
{
    const hc_hyperbolic_parts e = hc_split_hyperbolic(hc_abs_f64(x));
    return hc_scale(hc_pair_round(hc_pair_add(e.rising, e.falling)), e.n - 1);
}

HC_INLINE double hc_tanh_f64(double x)
{
    const hc_hyperbolic_parts e = hc_split_hyperbolic(hc_abs_f64(x));
    const hc_pair ratio =
        hc_pair_divide(hc_pair_subtract(e.rising, e.falling), hc_pair_add(e.rising, e.falling));
    return hc_odd_or_linear(x, hc_pair_round(ratio));
}

HC_INLINE float hc_tanh_f32(float x)
{
    const float size = hc_abs_f32(x), z = x * x;

    // (tanh(x) - x) / x^3, for |x| < 0.625
    float p = -0x1.767a78p-8f;
    p = hc_fma_f32(p, z, 0x1.524c4ep-6f);
    p = hc_fma_f32(p, z, -0x1.b842c6p-5f);
    p = hc_fma_f32(p, z, 0x1.11075ep-3f);
    p = hc_fma_f32(p, z, -0x1.555534p-2f);
    const float near = hc_fma_f32(p * z, size, size);
    const float far = 1 - 2 / (hc_exp_f32(2 * size) + 1);
    return hc_copysign_f32(size < 0.625f ? near : far, x);
}

/// erf(x) for |x| <= 1.
HC_INLINE double hc_erf_near(double x)
{
    const double z = x * x;

    // erf(x) / x - 1
    double p = 0x1.4653b22a9b224p-33;
    p = hc_fma_f64(p, z, -0x1.cc138d3221cb1p-30);
    p = hc_fma_f64(p, z, 0x1.1438a3db71b4fp-26);
    p = hc_fma_f64(p, z, -0x1.63c00e87fb6d7p-23);
    p = hc_fma_f64(p, z, 0x1.ba6e10d6a78f8p-20);
    p = hc_fma_f64(p, z, -0x1.f4dd486477d68p-17);
    p = hc_fma_f64(p, z, 0x1.f9a3bd2c283d1p-14);
    p = hc_fma_f64(p, z, -0x1.c02db94e900f6p-11);
    p = hc_fma_f64(p, z, 0x1.565bcd2cd6da5p-8);
    p = hc_fma_f64(p, z, -0x1.b82ce31356c99p-6);
    p = hc_fma_f64(p, z, 0x1.ce2f21a04590cp-4);
    p = hc_fma_f64(p, z, -0x1.812746b037a25p-2);
    p = hc_fma_f64(p, z, 0x1.06eba8214db69p-3);
    return hc_fma_f64(x, p, x);
}

/// erf(x) for 1 <= x <= 6.
HC_INLINE double hc_erf_far(double x)
{
    const double u = x - 1;

    // ln(erfc(x)) + x^2, fitted with the weight erfc(x)
    double p = -0x1.83b40b812b512p-39;
    p = hc_fma_f64(p, u, 0x1.4ab2fd6ee2267p-34);
    p = hc_fma_f64(p, u, -0x1.f20a9ffecb75dp-31);
    p = hc_fma_f64(p, u, 0x1.abf586cf68049p-28);
    p = hc_fma_f64(p, u, -0x1.ad77d9a263b3fp-26);
    p = hc_fma_f64(p, u, 0x1.3a16abbfc5998p-25);
    p = hc_fma_f64(p, u, 0x1.062c8caae3241p-22);
    p = hc_fma_f64(p, u, -0x1.25347e4881b33p-19);
    p = hc_fma_f64(p, u, 0x1.463e334f95ea2p-17);
    p = hc_fma_f64(p, u, -0x1.c8efcd608887p-16);
    p = hc_fma_f64(p, u, 0x1.b97e21d314f3bp-16);
    p = hc_fma_f64(p, u, 0x1.f1acb1211c89fp-13);
    p = hc_fma_f64(p, u, -0x1.033f4c13ee80cp-9);
    p = hc_fma_f64(p, u, 0x1.48c9d2f3f94abp-7);
    p = hc_fma_f64(p, u, -0x1.5477f0967efc1p-5);
    p = hc_fma_f64(p, u, 0x1.4150fb974a576p-3);
    p = hc_fma_f64(p, u, -0x1.4726c001b07b5p-1);
    p = hc_fma_f64(p, u, -0x1.b2ff7e4f54543p-1);
    return 1 - hc_exp_f64(hc_fma_f64(-x, x, p));
}

HC_INLINE double hc_erf_f64(double x)
{
    const double size = hc_abs_f64(x);
    const double near = hc_erf_near(size), far = hc_erf_far(size);
    return hc_copysign_f64(size > 6 ? 1 : size > 1 ? far : near, x);
}
