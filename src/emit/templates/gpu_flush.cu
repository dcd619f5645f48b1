// Adding the totals of a GPU's threads to those in memory.
//
// None of this is inlined. A pass may have dozens of totals, each with a dozen branches, and given
// some hundreds of those, CUDA 13.0's assembler lets a warp's lanes drift apart before a shuffle.
#include "base/kernel_reduce.h"

#define FLUSH __device__ __noinline__ void

enum { TOTAL_WORDS = sizeof(hc_total) / sizeof(hc_u64) };

// Blocks that all finish at once would queue for the same few words. So with MEETS, their warps
// first add their parts up in shared memory.
template <bool MEETS, class Add> HC_INLINE void flush(hc_total *total, Add add_warp_to)
{
    if constexpr (MEETS) {
        static_assert(TOTAL_WORDS <= 32 * WARPS || !MEETS, "a thread for each word");
        __shared__ hc_u64 words[TOTAL_WORDS];
        if (threadIdx.x < TOTAL_WORDS) words[threadIdx.x] = 0;
        __syncthreads();
        add_warp_to((hc_total *)words);
        __syncthreads();
        const hc_u64 word = threadIdx.x < TOTAL_WORDS ? words[threadIdx.x] : 0;
        if (word && threadIdx.x < HC_SUM_WORDS) atomicAdd((hc_u64 *)&total->sum[threadIdx.x], word);
        if (word && threadIdx.x == HC_SUM_WORDS) atomicMax((hc_u64 *)&total->extreme, word);
    } else {
        add_warp_to(total);
    }
}

template <bool MEETS> FLUSH flush_sum(hc_sum sum, hc_total *total)
{
    flush<MEETS>(total, [&](hc_total *to) { hc_sum_flush(&sum, to); });
}

template <bool MEETS> FLUSH flush_greatest(double greatest, hc_total *total)
{
    flush<MEETS>(total, [&](hc_total *to) { hc_max_flush(greatest, to); });
}

template <bool MEETS> FLUSH flush_quick(double value, hc_total *total)
{
    const hc_sum sum = hc_sum_holding(value);
    flush<MEETS>(total, [&](hc_total *to) { hc_sum_flush(&sum, to); });
}
