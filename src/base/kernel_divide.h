// Division on a GPU without a branch. The built-in one tests its operands and may call a routine,
// so several in a row cannot overlap. These take the steps of its usual path, which are right for
// zeros and for operands of moderate size. For any other they set `unusual`, and give no result.
#pragma once

#include "base/kernel_math.h"

#ifdef __CUDACC__
HC_INLINE float hc_quick_divide(float a, float b, bool &unusual)
{
    const auto is_usual = [](float x) {
        return (x == 0) | ((fabsf(x) > 0x1p-60f) & (fabsf(x) < 0x1p60f));
    };
    unusual |= !(is_usual(a) & is_usual(b));
    float guess;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(b));
    const float inverse = fmaf(guess, fmaf(-b, guess, 1), guess), quotient = a * inverse;
    return (a == 0) | (b == 0) ? a * guess : fmaf(inverse, fmaf(-b, quotient, a), quotient);
}

HC_INLINE double hc_quick_divide(double a, double b, bool &unusual)
{
    const auto is_zero = [](double x) { return hc_bits_f64(x) << 1 == 0; };
    const auto is_usual = [=](double x) {
        return is_zero(x) | ((__double2hiint(x) & 0x7fffffffU) - (623U << 20) < 800U << 20);
    };
    unusual |= !(is_usual(a) & is_usual(b));
    double guess;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(b));
    const double seed = __hiloint2double(__double2hiint(guess), 1), error = fma(-b, seed, 1.0);
    const double closer = fma(seed, fma(error, error, error), seed);
    const double inverse = fma(closer, fma(-b, closer, 1.0), closer);
    const bool is_plain = is_zero(a) | is_zero(b);
    const double quotient = a * (is_plain ? guess : inverse);
    return is_plain ? quotient : fma(inverse, fma(-b, quotient, a), quotient);
}
#endif
