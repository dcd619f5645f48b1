// Arithmetic that gives the same bits in the library, in CPU kernels and in CUDA kernels.
//
// The kernel_*.h headers are both C11 and CUDA C++, and include nothing but one another. A kernel's
// source takes them in this order: math, exponential, trigonometry, functions, reduce.
//
// No f32 argument may be subnormal: each processor flushes those at a different moment. A CPU that
// flushes f32 does the same to f64, so in that mode no f64 argument may be subnormal either.
#pragma once

#ifdef __CUDACC__
#define HC_INLINE __device__ __forceinline__
#define HC_BUILTIN(name) name
#else
#define HC_INLINE static inline __attribute__((always_inline, unused))
#define HC_BUILTIN(name) __builtin_##name
#endif

typedef long long hc_i64;
typedef unsigned long long hc_u64;
typedef unsigned hc_u32;

#ifdef __CUDACC__
HC_INLINE hc_u32 hc_bits_f32(float x) { return __float_as_uint(x); }
HC_INLINE hc_u64 hc_bits_f64(double x) { return (hc_u64)__double_as_longlong(x); }
HC_INLINE float hc_from_bits_f32(hc_u32 bits) { return __uint_as_float(bits); }
HC_INLINE double hc_from_bits_f64(hc_u64 bits) { return __longlong_as_double((hc_i64)bits); }
#else
typedef union {
    float value;
    hc_u32 bits;
} hc_pun_f32;

typedef union {
    double value;
    hc_u64 bits;
} hc_pun_f64;

HC_INLINE hc_u32 hc_bits_f32(float x) { return (hc_pun_f32){.value = x}.bits; }
HC_INLINE hc_u64 hc_bits_f64(double x) { return (hc_pun_f64){.value = x}.bits; }
HC_INLINE float hc_from_bits_f32(hc_u32 bits) { return (hc_pun_f32){.bits = bits}.value; }
HC_INLINE double hc_from_bits_f64(hc_u64 bits) { return (hc_pun_f64){.bits = bits}.value; }
#endif

#define HC_SIGN_F32 0x80000000U
#define HC_SIGN_F64 0x8000000000000000ULL
#define HC_INFINITY_F32 hc_from_bits_f32(0x7f800000U)
#define HC_INFINITY_F64 hc_from_bits_f64(0x7ff0000000000000ULL)
#define HC_NAN_F32 hc_from_bits_f32(0x7fc00000U)
#define HC_NAN_F64 hc_from_bits_f64(0x7ff8000000000000ULL)

/// Adding this to a far smaller number rounds it to an integer, which the sum's low bits hold in
/// two's complement. That replaces conversions, which AVX2 lacks and GPUs are slow at.
#define HC_ROUNDER_F32 0x1.8p23f
#define HC_ROUNDER_F64 0x1.8p52

HC_INLINE float hc_fma_f32(float a, float b, float c) { return HC_BUILTIN(fmaf)(a, b, c); }
HC_INLINE double hc_fma_f64(double a, double b, double c) { return HC_BUILTIN(fma)(a, b, c); }
HC_INLINE float hc_abs_f32(float x) { return HC_BUILTIN(fabsf)(x); }
HC_INLINE double hc_abs_f64(double x) { return HC_BUILTIN(fabs)(x); }
HC_INLINE float hc_sqrt_f32(float x) { return HC_BUILTIN(sqrtf)(x); }
HC_INLINE double hc_sqrt_f64(double x) { return HC_BUILTIN(sqrt)(x); }
HC_INLINE float hc_floor_f32(float x) { return HC_BUILTIN(floorf)(x); }
HC_INLINE double hc_floor_f64(double x) { return HC_BUILTIN(floor)(x); }
HC_INLINE float hc_ceil_f32(float x) { return HC_BUILTIN(ceilf)(x); }
HC_INLINE double hc_ceil_f64(double x) { return HC_BUILTIN(ceil)(x); }
HC_INLINE float hc_copysign_f32(float x, float sign) { return HC_BUILTIN(copysignf)(x, sign); }
HC_INLINE double hc_copysign_f64(double x, double sign) { return HC_BUILTIN(copysign)(x, sign); }

/// x, negated if the sign bit of `by` is set.
HC_INLINE float hc_flip_sign_f32(float x, float by)
{
    return hc_from_bits_f32(hc_bits_f32(x) ^ (hc_bits_f32(by) & HC_SIGN_F32));
}

HC_INLINE double hc_flip_sign_f64(double x, double by)
{
    return hc_from_bits_f64(hc_bits_f64(x) ^ (hc_bits_f64(by) & HC_SIGN_F64));
}

/// `condition ? a : b`. gcc turns a run of related `?:` into branches that
/// it can no longer vectorise, but leaves this alone.
#ifdef __CUDACC__
HC_INLINE float hc_select_f32(bool condition, float a, float b) { return condition ? a : b; }
HC_INLINE double hc_select_f64(bool condition, double a, double b) { return condition ? a : b; }
#else
HC_INLINE float hc_select_f32(_Bool condition, float a, float b)
{
    const hc_u32 mask = -(hc_u32)condition;
    return hc_from_bits_f32((hc_bits_f32(a) & mask) | (hc_bits_f32(b) & ~mask));
}

HC_INLINE double hc_select_f64(_Bool condition, double a, double b)
{
    const hc_u64 mask = -(hc_u64)condition;
    return hc_from_bits_f64((hc_bits_f64(a) & mask) | (hc_bits_f64(b) & ~mask));
}
#endif

/// The nearest whole number below `index` that an axis of this length has; 0 for NaN.
HC_INLINE double hc_subscript_f64(double index, double length)
{
    const double below = hc_select_f64(index < length, hc_floor_f64(index), length - 1);
    return hc_select_f64(index > 0, below, 0);
}

/// Ties go to the even integer.
HC_INLINE float hc_round_f32(float x) { return HC_BUILTIN(rintf)(x); }
HC_INLINE double hc_round_f64(double x) { return HC_BUILTIN(rint)(x); }

/// -1, +0, 1 or NaN.
HC_INLINE float hc_sign_f32(float x) { return x != x ? x : x > 0 ? 1.0f : x < 0 ? -1.0f : 0.0f; }
HC_INLINE double hc_sign_f64(double x) { return x != x ? x : x > 0 ? 1.0 : x < 0 ? -1.0 : 0.0; }

/// The minimum and maximum propagate NaN and put -0 below +0.
HC_INLINE double hc_min_f64(double a, double b)
{
    // The two choices differ only for a NaN or two zeros, where the union of their bits is right.
    return hc_from_bits_f64(hc_bits_f64(a < b ? a : b) | hc_bits_f64(b < a ? b : a));
}

HC_INLINE double hc_max_f64(double a, double b) { return -hc_min_f64(-a, -b); }

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
HC_INLINE float hc_min_f32(float a, float b)
{
    float least;
    asm("min.NaN.f32 %0, %1, %2;" : "=f"(least) : "f"(a), "f"(b));
    return least;
}

HC_INLINE float hc_max_f32(float a, float b)
{
    float greatest;
    asm("max.NaN.f32 %0, %1, %2;" : "=f"(greatest) : "f"(a), "f"(b));
    return greatest;
}
#else
HC_INLINE float hc_min_f32(float a, float b)
{
    return hc_from_bits_f32(hc_bits_f32(a < b ? a : b) | hc_bits_f32(b < a ? b : a));
}

HC_INLINE float hc_max_f32(float a, float b) { return -hc_min_f32(-a, -b); }
#endif

/// Rounds to f32 and flushes a subnormal result to zero, whatever the processor's mode.
HC_INLINE float hc_narrow(double x)
{
    // Processors disagree about what rounds up to the least normal number, so none is asked.
    const double size = hc_abs_f64(x);
    const double tiny = hc_copysign_f64(size < 0x1.ffffffp-127 ? 0.0 : 0x1p-126, x);
    return (float)(size < 0x1p-126 ? tiny : x);
}

/// Python's a % b, to the bit, while |a / b| <= 2^53. NaN beyond that, and for b = 0.
HC_INLINE double hc_mod_f64(double a, double b)
{
    const double times = hc_floor_f64(a / b); // one too many if the quotient rounded up
    const double rest = times == 0 ? a : hc_fma_f64(-times, b, a);
    const double wrapped = rest * hc_copysign_f64(1.0, b) < 0 ? rest + b : rest;
    return hc_abs_f64(times) <= 0x1p53 ? hc_copysign_f64(wrapped, b) : HC_NAN_F64;
}

HC_INLINE float hc_mod_f32(float a, float b) { return hc_narrow(hc_mod_f64(a, b)); }

/// One to one, and each bit of `z` flips about half of the result. The constants are SplitMix64's.
HC_INLINE hc_u64 hc_mix_bits(hc_u64 z)
{
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ULL;
    z = (z ^ z >> 27) * 0x94d049bb133111ebULL;
    return z ^ z >> 31;
}

/// A multiple of 2^-53 in [0, 1) that looks random. The two zeros are one `x`, and so are all NaNs.
HC_INLINE double hc_hash_f64(double seed, double x)
{
    const hc_u64 key = hc_bits_f64(hc_select_f64(x != x, HC_NAN_F64, x + 0.0));
    const hc_u64 z = hc_mix_bits(hc_mix_bits(key + 0x9e3779b97f4a7c15ULL) ^ hc_bits_f64(seed));
    const double high = hc_from_bits_f64(hc_bits_f64(1.0) | z >> 12) - 1;
    return high + hc_from_bits_f64(hc_bits_f64(0x1p-53) & (0 - (z >> 11 & 1)));
}

/// The unevaluated sum hi + lo, for the steps of a function that need more than 53 bits.
typedef struct {
    double hi, lo;
} hc_pair;

HC_INLINE hc_pair hc_pair_of(double hi, double lo)
{
    const hc_pair pair = {hi, lo};
    return pair;
}

/// a + b exactly, provided that a is a multiple of b's last place, as it is if |a| >= |b|.
HC_INLINE hc_pair hc_exact_sum(double a, double b)
{
    const double hi = a + b;
    return hc_pair_of(hi, (a - hi) + b);
}

HC_INLINE hc_pair hc_exact_product(double a, double b)
{
    const double hi = a * b;
    return hc_pair_of(hi, hc_fma_f64(a, b, -hi));
}

/// The high parts must suit hc_exact_sum().
HC_INLINE hc_pair hc_pair_add(hc_pair a, hc_pair b)
{
    const hc_pair sum = hc_exact_sum(a.hi, b.hi);
    return hc_pair_of(sum.hi, sum.lo + (a.lo + b.lo));
}

HC_INLINE hc_pair hc_pair_subtract(hc_pair a, hc_pair b)
{
    return hc_pair_add(a, hc_pair_of(-b.hi, -b.lo));
}

HC_INLINE hc_pair hc_pair_flip_sign(hc_pair a, double by)
{
    return hc_pair_of(hc_flip_sign_f64(a.hi, by), hc_flip_sign_f64(a.lo, by));
}

HC_INLINE hc_pair hc_pair_multiply(hc_pair a, hc_pair b)
{
    const hc_pair product = hc_exact_product(a.hi, b.hi);
    return hc_pair_of(product.hi, hc_fma_f64(a.hi, b.lo, hc_fma_f64(a.lo, b.hi, product.lo)));
}

/// b.lo must be within a few last places of b.hi.
HC_INLINE hc_pair hc_pair_divide(hc_pair a, hc_pair b)
{
    const double inverse = 1 / b.hi;
    const double hi = a.hi * inverse;
    const double rest = hc_fma_f64(-hi, b.lo, hc_fma_f64(-hi, b.hi, a.hi) + a.lo);
    return hc_pair_of(hi, rest * inverse);
}

HC_INLINE double hc_pair_round(hc_pair a) { return a.hi + a.lo; }
