// The elementary functions: hc_NAME_f32 and hc_NAME_f64 for exp, log, log2, log10, sin, cos, tan,
// asin, acos, atan, sinh, cosh, tanh, erf, pow(a, b) and atan2(y, x).
//
// Each is within 2 units in the last place and has C's special cases. That holds for all arguments,
// except that sin, cos and tan give NaN beyond 1e12 (in f32, sin and cos do beyond 1e6). An f32
// result is never subnormal. They use only operations that IEEE 754 rounds exactly, and compute
// both sides of every choice, so that loops over them vectorise.
//
// Every polynomial minimises the greatest relative error that it causes in the function. It was
// fitted by Remez exchange at 60 digits, rounding the three lowest coefficients one at a time and
// fitting the others again.
#pragma once

#include "base/kernel_exponential.h"
#include "base/kernel_trigonometry.h"

// f32 functions that are too rare in a step to deserve code of their own.
HC_INLINE float hc_log2_f32(float x) { return hc_narrow(hc_log2_f64(x)); }
HC_INLINE float hc_log10_f32(float x) { return hc_narrow(hc_log10_f64(x)); }
HC_INLINE float hc_tan_f32(float x) { return hc_narrow(hc_tan_f64(x)); }
HC_INLINE float hc_asin_f32(float x) { return hc_narrow(hc_asin_f64(x)); }
HC_INLINE float hc_acos_f32(float x) { return hc_narrow(hc_acos_f64(x)); }
HC_INLINE float hc_atan_f32(float x) { return hc_narrow(hc_atan_f64(x)); }
HC_INLINE float hc_sinh_f32(float x) { return hc_narrow(hc_sinh_f64(x)); }
HC_INLINE float hc_cosh_f32(float x) { return hc_narrow(hc_cosh_f64(x)); }
HC_INLINE float hc_erf_f32(float x) { return hc_narrow(hc_erf_f64(x)); }
HC_INLINE float hc_pow_f32(float a, float b) { return hc_narrow(hc_pow_f64(a, b)); }
HC_INLINE float hc_atan2_f32(float y, float x) { return hc_narrow(hc_atan2_f64(y, x)); }
