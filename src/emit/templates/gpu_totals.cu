// How a GPU's lanes add their rows to totals. Terms that a lane does not own may be anything, NaN
// included.
#include "gpu_flush.cu"
#include "lane.cu"

// The rare cases of a whole row share one branch.
template <class T> METHOD void add_row(hc_sum &sum, Row<T> terms)
{
    Row<double> wide;
    int largest = 0;
    FOR_CELLS largest = max(largest, hc_magnitude(wide[x] = terms[x]));
    if (__builtin_expect(largest >= sum.limit, 0)) {
        largest = sum.limit - 1;
        FOR_CELLS
        {
            const bool is_finite = hc_magnitude(wide[x]) < HC_NOT_FINITE;
            sum.infinities |= is_finite ? 0 : hc_infinities_in(wide[x]);
            wide[x] = is_finite ? wide[x] : 0;
            largest = max(largest, hc_magnitude(wide[x]));
        }
        hc_sum_raise(&sum, hc_bin_of(largest));
    }
    FOR_CELLS hc_sum_deposit(&sum, wide[x]);
}

#define FOLD(type, name, combined)                                            \
    {                                                                         \
        type total = name##_total;                                            \
        FOR_CELLS                                                             \
        {                                                                     \
            const type term = name##_row[x];                                  \
            if (!RAGGED || lane.owns(x, lane.y + r, plane)) total = combined; \
        }                                                                     \
        if (lane.owns(lane.y + r, plane)) name##_total = total;               \
    }

#define START_SUM(type, name) hc_sum name##_total = hc_sum_empty()
#define START_GREATEST(type, name) type name##_total = (type)MINUS_INFINITY
#define START_QUICK(type, name) type name##_total = 0
#define START_SQUARES START_QUICK

#define ADD_SUM(type, name)                                            \
    FOR_CELLS if (!lane.owns(x, lane.y + r, plane)) name##_row[x] = 0; \
    add_row(name##_total, name##_row)
#define ADD_GREATEST(type, name) FOLD(type, name, hc_max_##type(total, term))
#define ADD_QUICK(type, name) FOLD(type, name, total + term)
#define ADD_SQUARES(type, name) FOLD(type, name, hc_fma_##type(term, term, total))

#define FINISH_SUM(name, slot) flush_sum<PATCH>(name##_total, args.frame.totals + (slot))
#define FINISH_GREATEST(name, slot) flush_greatest<PATCH>(name##_total, args.frame.totals + (slot))
#define FINISH_QUICK(name, slot) flush_quick<PATCH>(name##_total, args.frame.totals + (slot))
#define FINISH_SQUARES FINISH_QUICK

// Leaves zeros for the next pass. On a small grid, clearing and copying the totals by themselves
// would take as long as the pass.
FLUSH deliver(hc_total *totals, hc_handover handover)
{
    const int count = handover.totals * TOTAL_WORDS;
    hc_u64 *__restrict__ from = (hc_u64 *)totals, *__restrict__ to = (hc_u64 *)handover.to;
    const unsigned last = handover.groups - 1;
    __threadfence();
    __syncthreads();
    if (!__syncthreads_or(!threadIdx.x && atomicInc((unsigned *)(from + count), last) == last))
        return;
    __threadfence();
    _Pragma("unroll 8") for (int n = threadIdx.x; n < count; n += 32 * WARPS) to[n] =
        __ldcg(from + n);
    for (int n = threadIdx.x; n < count; n += 32 * WARPS) from[n] = 0;
}
