// Sums and maxima whose bits depend only on the terms, not on their order or grouping.
//
// Sums are binned, after Demmel and Nguyen. Bin k counts units of 2^(40 k - 1095). A term is cut
// into one integer per bin by rounding it to each unit in turn, from the top down, so its slices do
// not depend on any other term, and integers add in any order. The result keeps the top bin that
// any term reached and the two below, so each term is good to 2^-80 of the largest. A lane can
// therefore forget all but its own top three bins.
#pragma once

#include "base/kernel_math.h"

enum {
    HC_BIN_BITS = 40,
    HC_BINS = 53,
    HC_LIVE_BINS = 3,
    HC_LOWEST_UNIT = -1095, ///< a power of two, placed so that the last bin ends at infinity
    HC_LOW_WORD_BITS = 27,  ///< a bin is two words in memory, so that adding needs no carry

    // Words after the bins' own, nonzero once there has been such a term. A NaN counts as both.
    HC_PLUS_INFINITY_WORD = 2 * HC_BINS,
    HC_MINUS_INFINITY_WORD,
    HC_SUM_WORDS
};

/// One sum or one maximum, in memory; base/total.h reads and combines them. Zero bytes are empty.
/// Holds up to 2^50 terms, from up to 2^36 flushes.
typedef struct {
    hc_i64 sum[HC_SUM_WORDS];
    hc_i64 extreme; ///< a sum's top bin or a maximum's key; grows as an unsigned integer
} hc_total;

/// A lane's part of a sum. Holds up to 2^22 terms.
typedef struct {
    hc_i64 high, middle, low; ///< the top bin and the two below it
    int limit;                ///< the hc_magnitude() from which a term needs a higher top bin
    int infinities;           ///< bit 0 for plus, bit 1 for minus
} hc_sum;

/// The upper half of the bits of |x|.
HC_INLINE int hc_magnitude(double x) { return (int)(hc_bits_f64(x) >> 32) & 0x7fffffff; }

enum {
    HC_EXPONENT_STEP = 1 << 20,                                 ///< doubles a magnitude
    HC_FIRST_LIMIT = 1023 + HC_LOWEST_UNIT + (HC_BIN_BITS - 1), ///< bin 0's, as a biased exponent
    HC_NOT_FINITE = 0x7ff * HC_EXPONENT_STEP
};

/// A bin takes what is below half a unit of the next, and so leaves that one nothing.
HC_INLINE int hc_bin_limit(int bin)
{
    return (HC_FIRST_LIMIT + HC_BIN_BITS * bin) * HC_EXPONENT_STEP;
}

/// The lowest bin whose limit is above `magnitude`.
HC_INLINE int hc_bin_of(int magnitude)
{
    return (magnitude / HC_EXPONENT_STEP - HC_FIRST_LIMIT) / HC_BIN_BITS + 1;
}

HC_INLINE int hc_sum_top(const hc_sum *sum) { return hc_bin_of(sum->limit - 1); }

HC_INLINE hc_sum hc_sum_empty(void)
{
    const hc_sum sum = {0, 0, 0, hc_bin_limit(HC_LIVE_BINS - 1), 0};
    return sum;
}

/// Moves the live bins up, until `top` is the highest.
HC_INLINE void hc_sum_raise(hc_sum *sum, int top)
{
    const int rise = top - hc_sum_top(sum);
    sum->low = rise == 0 ? sum->low : rise == 1 ? sum->middle : rise == 2 ? sum->high : 0;
    sum->middle = rise == 0 ? sum->middle : rise == 1 ? sum->high : 0;
    sum->high = rise == 0 ? sum->high : 0;
    sum->limit = hc_bin_limit(top);
}

/// What a term adds to each live bin.
typedef struct {
    hc_i64 high, middle, low;
} hc_slices;

/// The term must be below the limit.
HC_INLINE hc_slices hc_slices_of(double term, int limit)
{
    // Scaled so that the top bin's unit is 1, nothing overflows, and subnormal terms are normal.
    const hc_u32 exponent = (2 * 1023U + HC_BIN_BITS - 1) * HC_EXPONENT_STEP - (hc_u32)limit;
    const double scale = hc_from_bits_f64((hc_u64)exponent << 32);
    const double to_high = HC_ROUNDER_F64, to_middle = to_high * 0x1p-40,
                 to_low = to_high * 0x1p-80;

    const double high = hc_fma_f64(term, scale, to_high);
    const double rest = hc_fma_f64(term, scale, to_high - high);
    const double middle = rest + to_middle;
    const double low = (rest + (to_middle - middle)) + to_low;
    const hc_slices slices = {(hc_i64)(hc_bits_f64(high) - hc_bits_f64(to_high)),
                              (hc_i64)(hc_bits_f64(middle) - hc_bits_f64(to_middle)),
                              (hc_i64)(hc_bits_f64(low) - hc_bits_f64(to_low))};
    return slices;
}

HC_INLINE void hc_sum_deposit(hc_sum *sum, double term)
{
    const hc_slices slices = hc_slices_of(term, sum->limit);
    sum->high += slices.high;
    sum->middle += slices.middle;
    sum->low += slices.low;
}

/// For a term that is not finite.
HC_INLINE int hc_infinities_in(double term) { return term > 0 ? 1 : term < 0 ? 2 : 3; }

HC_INLINE void hc_sum_add(hc_sum *sum, double term)
{
    const int magnitude = hc_magnitude(term);
    if (__builtin_expect(magnitude >= sum->limit, 0)) {
        if (magnitude >= HC_NOT_FINITE) {
            sum->infinities |= hc_infinities_in(term);
            return;
        }
        hc_sum_raise(sum, hc_bin_of(magnitude));
    }
    hc_sum_deposit(sum, term);
}

HC_INLINE hc_sum hc_sum_holding(double term)
{
    hc_sum sum = hc_sum_empty();
    hc_sum_add(&sum, term);
    return sum;
}

/// Integers in the order of hc_max_f64(), with NaN on top. Zero is below them all.
HC_INLINE hc_u64 hc_key_f64(double x)
{
    const hc_u64 bits = hc_bits_f64(x);
    return (bits ^ (-(bits >> 63) | HC_SIGN_F64)) | -(hc_u64)(x != x);
}

HC_INLINE double hc_from_key_f64(hc_u64 key)
{
    return hc_from_bits_f64(key & HC_SIGN_F64 ? key ^ HC_SIGN_F64 : ~key);
}

// Flushing is done by a team: the 32 lanes of a warp, or one CPU thread.
#ifdef __CUDACC__
HC_INLINE hc_u64 hc_team_max(hc_u64 value)
{
    for (int distance = 16; distance > 0; distance /= 2)
        value = max(value, __shfl_xor_sync(~0U, value, distance));
    return value;
}

HC_INLINE void hc_team_add_to(hc_i64 *word, hc_i64 value)
{
    if (!__any_sync(~0U, value != 0)) return;
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_xor_sync(~0U, value, distance);
    if ((threadIdx.x & 31) == 0) atomicAdd((hc_u64 *)word, (hc_u64)value);
}

/// `value` is the same in the whole team.
HC_INLINE void hc_team_raise_to(hc_i64 *word, hc_u64 value)
{
    if ((threadIdx.x & 31) == 0) atomicMax((hc_u64 *)word, value);
}
#else
HC_INLINE hc_u64 hc_team_max(hc_u64 value) { return value; }

HC_INLINE void hc_team_add_to(hc_i64 *word, hc_i64 value)
{
    if (value != 0) __atomic_fetch_add(word, value, __ATOMIC_RELAXED);
}

HC_INLINE void hc_team_raise_to(hc_i64 *word, hc_u64 value)
{
    hc_i64 seen = __atomic_load_n(word, __ATOMIC_RELAXED);
    while ((hc_u64)seen < value && !__atomic_compare_exchange_n(word, &seen, (hc_i64)value, 1,
                                                                __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}
#endif

HC_INLINE void hc_flush_bin(hc_total *total, int bin, hc_i64 units)
{
    hc_i64 *words = &total->sum[2 * (hc_i64)bin];
    hc_team_add_to(&words[0], units & ((1 << HC_LOW_WORD_BITS) - 1));
    hc_team_add_to(&words[1], units >> HC_LOW_WORD_BITS);
}

/// Adds `sum` to `total` atomically. On a GPU, the 32 lanes of a warp call it together, with the
/// same `total`.
HC_INLINE void hc_sum_flush(const hc_sum *sum, hc_total *total)
{
    const int top = (int)hc_team_max((hc_u64)hc_sum_top(sum));
    hc_sum raised = *sum;
    hc_sum_raise(&raised, top);
    hc_team_raise_to(&total->extreme, (hc_u64)top);
    hc_flush_bin(total, top, raised.high);
    hc_flush_bin(total, top - 1, raised.middle);
    hc_flush_bin(total, top - 2, raised.low);
    hc_team_add_to(&total->sum[HC_PLUS_INFINITY_WORD], sum->infinities & 1);
    hc_team_add_to(&total->sum[HC_MINUS_INFINITY_WORD], sum->infinities >> 1);
}

/// The same for a maximum, as hc_max_f64() takes it. A lane with no term passes minus infinity.
HC_INLINE void hc_max_flush(double value, hc_total *total)
{
    hc_team_raise_to(&total->extreme, hc_team_max(hc_key_f64(value)));
}

// Whole rows, for CPUs. Every loop reduces integers, so vectors change nothing.
#ifndef __CUDACC__
// A kernel may have many totals, and compiles each of these once.
#define HC_ROW_FUNCTION static __attribute__((noinline, unused))

/// Makes room for terms up to `magnitude`. False if that is not finite.
HC_INLINE int hc_sum_admit(hc_sum *sum, int magnitude)
{
    if (magnitude >= HC_NOT_FINITE) return 0;
    if (magnitude >= sum->limit) hc_sum_raise(sum, hc_bin_of(magnitude));
    return 1;
}

// `magnitude` is that of a row's term, in the row's own precision, and `widened` that as a
// double's.
#define HC_DEFINE_SUM_ADD_ROW(name, type, magnitude, widened)                                  \
    HC_ROW_FUNCTION void name(hc_sum *sum, const type *row, int count)                         \
    {                                                                                          \
        int largest = 0;                                                                       \
        _Pragma("omp simd reduction(max : largest)") for (int i = 0; i < count; i++) largest = \
            (magnitude) > largest ? (magnitude) : largest;                                     \
        if (!hc_sum_admit(sum, widened)) {                                                     \
            for (int i = 0; i < count; i++) hc_sum_add(sum, row[i]);                           \
            return;                                                                            \
        }                                                                                      \
        const int limit = sum->limit;                                                          \
        hc_i64 high = sum->high, middle = sum->middle, low = sum->low;                         \
        _Pragma("omp simd reduction(+ : high, middle, low)") for (int i = 0; i < count; i++)   \
        {                                                                                      \
            const hc_slices slices = hc_slices_of(row[i], limit);                              \
            high += slices.high, middle += slices.middle, low += slices.low;                   \
        }                                                                                      \
        sum->high = high, sum->middle = middle, sum->low = low;                                \
    }
HC_DEFINE_SUM_ADD_ROW(hc_sum_add_row_f32, float, (int)(hc_bits_f32(row[i]) & ~HC_SIGN_F32),
                      hc_magnitude(hc_from_bits_f32((hc_u32)largest)))
HC_DEFINE_SUM_ADD_ROW(hc_sum_add_row_f64, double, hc_magnitude(row[i]), largest)

HC_INLINE hc_u32 hc_key_f32(float x)
{
    const hc_u32 bits = hc_bits_f32(x);
    return (bits ^ (-(bits >> 31) | HC_SIGN_F32)) | -(hc_u32)(x != x);
}

HC_INLINE float hc_from_key_f32(hc_u32 key)
{
    return hc_from_bits_f32(key & HC_SIGN_F32 ? key ^ HC_SIGN_F32 : ~key);
}

HC_ROW_FUNCTION float hc_max_row_f32(float so_far, const float *row, int count)
{
    hc_u32 greatest = hc_key_f32(so_far);
#pragma omp simd reduction(max : greatest)
    for (int i = 0; i < count; i++) {
        const hc_u32 key = hc_key_f32(row[i]);
        greatest = key > greatest ? key : greatest;
    }
    return hc_from_key_f32(greatest);
}

HC_ROW_FUNCTION double hc_max_row_f64(double so_far, const double *row, int count)
{
    hc_u64 greatest = hc_key_f64(so_far);
#pragma omp simd reduction(max : greatest)
    for (int i = 0; i < count; i++) {
        const hc_u64 key = hc_key_f64(row[i]);
        greatest = key > greatest ? key : greatest;
    }
    return hc_from_key_f64(greatest);
}
#endif
