#include "base/total.h"

#include <math.h>

typedef __int128 wide;

enum { FRACTION_BITS = (HC_LIVE_BINS - 1) * HC_BIN_BITS };

/// whole + fraction / 2^FRACTION_BITS units of the top bin; the fraction is not negative.
typedef struct {
    wide whole, fraction;
} fixed_point;

static wide power_of_two(int exponent) { return (wide)1 << exponent; }

/// The sum of the kept bins, times `sign`.
static fixed_point add_bins(const hc_total *total, int sign)
{
    const hc_i64 *words = &total->sum[2 * (total->extreme - (HC_LIVE_BINS - 1))];
    fixed_point sum = {0, 0};
    for (int place = 0;; place += HC_BIN_BITS, words += 2) {
        sum.whole += sign * (words[0] + words[1] * power_of_two(HC_LOW_WORD_BITS));
        if (place == FRACTION_BITS) return sum;
        sum.fraction |= (sum.whole & (power_of_two(HC_BIN_BITS) - 1)) << place;
        sum.whole >>= HC_BIN_BITS;
    }
}

double hc_total_sum(const hc_total *total)
{
    if (total->sum[HC_PLUS_INFINITY_WORD])
        return total->sum[HC_MINUS_INFINITY_WORD] ? NAN : INFINITY;
    if (total->sum[HC_MINUS_INFINITY_WORD]) return -INFINITY;
    if (total->extreme == 0) return 0;

    const int sign = add_bins(total, 1).whole < 0 ? -1 : 1;
    fixed_point sum = add_bins(total, sign);

    // Shorten the fraction to fit one integer. Its last bit remembers whether any was dropped.
    int bits = FRACTION_BITS;
    for (; sum.whole >= power_of_two(126 - bits); bits--)
        sum.fraction = sum.fraction >> 1 | (sum.fraction & 1);

    // Only the conversion rounds: like its terms, the sum is a multiple of the least subnormal.
    const int unit = HC_LOWEST_UNIT + HC_BIN_BITS * (int)total->extreme;
    return sign * ldexp((double)(sum.whole << bits | sum.fraction), unit - bits);
}

double hc_total_max(const hc_total *total)
{
    if (total->extreme == 0) return -INFINITY;
    const double value = hc_from_key_f64((hc_u64)total->extreme);
    return isnan(value) ? NAN : value;
}

void hc_total_merge(hc_total *total, const hc_total *other)
{
    for (int word = 0; word < HC_SUM_WORDS; word++) total->sum[word] += other->sum[word];
    if ((hc_u64)other->extreme > (hc_u64)total->extreme) total->extreme = other->extreme;
}
