// Random numbers. Each call moves `state` on, which a test starts at a seed of its choice.
#pragma once

#include <math.h>
#include <stdint.h>

#include "base/kernel_math.h"

/// SplitMix64.
static inline uint64_t random_bits(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15ULL;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ULL;
    z = (z ^ z >> 27) * 0x94d049bb133111ebULL;
    return z ^ z >> 31;
}

static inline int random_below(uint64_t *state, int bound)
{
    return (int)(random_bits(state) % (uint64_t)bound);
}

/// From `least` to `most`, both included.
static inline int random_between(uint64_t *state, int least, int most)
{
    return least + random_below(state, most - least + 1);
}

static inline double random_real(uint64_t *state, double lo, double hi)
{
    return lo + (hi - lo) * 0x1p-64 * (double)random_bits(state);
}

/// Of either sign, with an exponent from `lo` to `hi`.
static inline double random_scaled(uint64_t *state, int lo, int hi)
{
    const double mantissa =
        hc_from_bits_f64((random_bits(state) & 0x800fffffffffffffULL) | hc_bits_f64(1));
    return ldexp(mantissa, random_between(state, lo, hi));
}
