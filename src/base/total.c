#include "base/total.h"

#include "base/kernel_total.h"

double hc_total_sum(const hc_total *total) { return hc_sum_of((hc_partial_totals){total, 1}); }
double hc_total_max(const hc_total *total) { return hc_max_of((hc_partial_totals){total, 1}); }

void hc_total_merge(hc_total *total, const hc_total *other)
{
    for (int word = 0; word < HC_SUM_WORDS; word++) total->sum[word] += other->sum[word];
    if ((hc_u64)other->extreme > (hc_u64)total->extreme) total->extreme = other->extreme;
}
