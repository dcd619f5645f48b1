// Totals are made of integers, so MPI's own sum and maximum combine them exactly.
#include "halo/totals.h"

#include "base/box.h"

enum { BATCH = 256, TOTAL_WORDS = sizeof(hc_total) / sizeof(int64_t) };

// The totals are added whole and in place, so their extremes are set aside meanwhile.
static void combine_batch(hc_comm *comm, hc_total *totals, int count)
{
    int64_t extremes[BATCH];
    for (int i = 0; i < count; i++) {
        hc_total_flip(&totals[i]);
        extremes[i] = totals[i].extreme;
    }
    hc_comm_reduce_i64(comm, HC_COMM_MAX, extremes, (size_t)count);
    hc_comm_reduce_i64(comm, HC_COMM_SUM, (int64_t *)totals, (size_t)count * TOTAL_WORDS);
    for (int i = 0; i < count; i++) {
        totals[i].extreme = extremes[i];
        hc_total_flip(&totals[i]);
    }
}

void hc_totals_combine(hc_comm *comm, hc_total *totals, int count)
{
    for (int done = 0; done < count; done += BATCH)
        combine_batch(comm, totals + done, (int)hc_lesser(count - done, BATCH));
}
