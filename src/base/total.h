// The host's side of base/kernel_reduce.h: combining totals and reading their values.
#pragma once

#include "base/sanitizer.h" // first, for its pragma

#include "base/kernel_reduce.h"

/// The kept bins, rounded once. A sum that is empty or cancels is +0.
double hc_total_sum(const hc_total *total);

/// Minus infinity if there was no term.
double hc_total_max(const hc_total *total);

/// Adds the terms of `other` to `total`.
void hc_total_merge(hc_total *total, const hc_total *other);

/// Turns `extreme` from its unsigned order to a signed one, or back. To merge totals across ranks:
/// flip each, add the `sum` words, take the signed maximum of `extreme`, and flip the result.
static inline void hc_total_flip(hc_total *total)
{
    total->extreme = (hc_i64)((hc_u64)total->extreme ^ HC_SIGN_F64);
}
