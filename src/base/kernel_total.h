// Reading the value of a total, on the host or on a device.
#pragma once

#include "base/kernel_reduce.h"

/// The parts of one total that several cards have made, `stride` totals apart.
typedef struct {
    const hc_total *first;
    hc_i64 count, stride;
} hc_partial_totals;

HC_INLINE hc_i64 hc_merged_word(hc_partial_totals parts, int word)
{
    hc_i64 sum = 0;
    for (hc_i64 k = 0; k < parts.count; k++) sum += parts.first[k * parts.stride].sum[word];
    return sum;
}

HC_INLINE hc_u64 hc_merged_extreme(hc_partial_totals parts)
{
    hc_u64 greatest = 0;
    for (hc_i64 k = 0; k < parts.count; k++) {
        const hc_u64 extreme = (hc_u64)parts.first[k * parts.stride].extreme;
        greatest = extreme > greatest ? extreme : greatest;
    }
    return greatest;
}

/// The kept bins as one integer in base 2^32, above two digits that stay zero.
enum { HC_SPARE_DIGITS = 2, HC_DIGITS = HC_SPARE_DIGITS + 6 };

/// Multiplies by `sign`, and carries so that only the last digit can be negative.
HC_INLINE void hc_carry(hc_i64 *digits, int sign)
{
    hc_i64 carry = 0;
    for (int d = 0; d < HC_DIGITS; d++) {
        const hc_i64 digit = sign * digits[d] + carry;
        digits[d] = d < HC_DIGITS - 1 ? digit & 0xffffffff : digit;
        carry = digit >> 32;
    }
}

HC_INLINE double hc_power_of_two(int exponent)
{
    return hc_from_bits_f64((hc_u64)(1023 + exponent) << 52);
}

/// digits * 2^exponent. Only the conversion rounds: like its terms, a sum is a multiple of the
/// least subnormal.
HC_INLINE double hc_round_digits(const hc_i64 *digits, int exponent)
{
    int top = HC_DIGITS - 1;
    while (top >= HC_SPARE_DIGITS && !digits[top]) top--;
    if (top < HC_SPARE_DIGITS) return 0;

    // Keep 63 bits, of which the last remembers whether any was dropped.
    const int dropped = (int)(hc_bits_f64((double)digits[top]) >> 52) - 1023 + 2;
    const hc_u64 next = (hc_u64)digits[top - 1] << 32 | (hc_u64)digits[top - 2];
    hc_u64 kept = (hc_u64)digits[top] << (64 - dropped) | next >> dropped;
    kept |= next << (64 - dropped) != 0;
    for (int d = 0; d < top - 2; d++) kept |= digits[d] != 0;
    exponent += 32 * (top - 2) + dropped;
    return (double)(hc_i64)kept * hc_power_of_two(exponent / 2) *
           hc_power_of_two(exponent - exponent / 2);
}

/// The kept bins, rounded once. A sum that is empty or cancels is +0.
HC_INLINE double hc_sum_of(hc_partial_totals parts)
{
    const int top = (int)hc_merged_extreme(parts), lowest = top - (HC_LIVE_BINS - 1);
    const hc_i64 plus = hc_merged_word(parts, HC_PLUS_INFINITY_WORD),
                 minus = hc_merged_word(parts, HC_MINUS_INFINITY_WORD);
    if (plus || minus) return !minus ? HC_INFINITY_F64 : plus ? HC_NAN_F64 : -HC_INFINITY_F64;
    if (!top) return 0;

    hc_i64 digits[HC_DIGITS] = {0};
    for (int word = 0; word < 2 * HC_LIVE_BINS; word++) {
        const hc_i64 units = hc_merged_word(parts, 2 * lowest + word);
        const int place =
            32 * HC_SPARE_DIGITS + word / 2 * HC_BIN_BITS + word % 2 * HC_LOW_WORD_BITS;
        digits[place / 32] += (units & 0xffffffff) * (1LL << place % 32);
        digits[place / 32 + 1] += (units >> 32) * (1LL << place % 32);
    }
    hc_carry(digits, 1);
    const int sign = digits[HC_DIGITS - 1] < 0 ? -1 : 1;
    hc_carry(digits, sign);
    return sign *
           hc_round_digits(digits, HC_LOWEST_UNIT + HC_BIN_BITS * lowest - 32 * HC_SPARE_DIGITS);
}

/// Minus infinity if there was no term.
HC_INLINE double hc_max_of(hc_partial_totals parts)
{
    const hc_u64 key = hc_merged_extreme(parts);
    const double value = key ? hc_from_key_f64(key) : -HC_INFINITY_F64;
    return value != value ? HC_NAN_F64 : value;
}
