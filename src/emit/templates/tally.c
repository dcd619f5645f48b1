// What happens between the passes of a loop that a device runs by itself. It takes one thread.
#include "base/kernel_functions.h"
#include "base/kernel_mesh.h"
#include "base/kernel_total.h"

typedef double f64;

// $settings

#define HALT_IF(condition, leg)     \
    if (condition) {                \
        values[HALTED] = (leg) + 1; \
        return;                     \
    }
#define IS_FINITE(value) (hc_magnitude(value) < HC_NOT_FINITE)

HC_INLINE hc_partial_totals parts_of(const hc_tally_args *args, int total, int count)
{
    const hc_partial_totals parts = {args->totals + total, args->shares, count};
    return parts;
}

// The end of a round runs on into the beginning of the next, which is stage 0.
HC_INLINE void tally(const hc_tally_args *args)
{
    double *const values = args->values;
    if (values[HALTED]) return;
    switch (args->stage) {
        // $stages
    }
}

#ifdef __CUDACC__
extern "C" __global__ void kernel(const hc_tally_args args) { tally(&args); }
#else
void kernel(const hc_tally_args *args, long long group, void *scratch) { tally(args); }
#endif
