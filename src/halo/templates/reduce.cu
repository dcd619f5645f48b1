#include "reduce.h"

extern "C" __global__ void __launch_bounds__(HC_REDUCE_THREADS) kernel(const hc_reduce_args args)
{
    hc_reduce_group(&args, blockIdx.x, threadIdx.x, HC_REDUCE_THREADS);
}
