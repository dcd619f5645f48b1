// Reducing the cells of a program's own array. The library and the GPU kernel both compile this.
#pragma once

#include "base/kernel_reduce.h"

enum { HC_REDUCE_THREADS = 256, HC_REDUCE_GROUP_CELLS = 1 << 14 };

typedef struct {
    const char *origin;
    long long extent[3], stride[3]; ///< strides are in bytes
    hc_total *totals;               ///< one for each component
    int components, number_bytes;
    int is_sum;
    double sign; ///< a minimum is taken as the maximum of the terms times -1
} hc_reduce_args;

HC_INLINE double hc_reduce_term(const hc_reduce_args *args, const char *number)
{
    if (args->number_bytes == 8) return *(const double *)number;
#ifdef __CUDACC__
    double wide; // a plain conversion would flush subnormals
    asm("cvt.f64.f32 %0, %1;" : "=d"(wide) : "f"(*(const float *)number));
    return wide;
#else
    return *(const float *)number;
#endif
}

/// A group takes one component of a run of cells, and each of its `lanes` every so many of them.
HC_INLINE void hc_reduce_group(const hc_reduce_args *args, long long group, int lane, int lanes)
{
    const long long nx = args->extent[0], ny = args->extent[1], *stride = args->stride;
    const long long component = group % args->components, cells = nx * ny * args->extent[2];
    const long long first = group / args->components * HC_REDUCE_GROUP_CELLS;
    const char *start = args->origin + component * args->number_bytes, *row = start;
    hc_sum sum = hc_sum_empty();
    double greatest = -HC_INFINITY_F64;
    for (long long cell = first + lane, x = nx;
         cell < first + HC_REDUCE_GROUP_CELLS && cell < cells; cell += lanes, x += lanes) {
        if (x >= nx) {
            x = cell % nx;
            row = start + cell / nx % ny * stride[1] + cell / nx / ny * stride[2];
        }
        const double term = hc_reduce_term(args, row + x * stride[0]);
        if (args->is_sum)
            hc_sum_add(&sum, term);
        else
            greatest = hc_max_f64(greatest, args->sign * term);
    }
    if (args->is_sum)
        hc_sum_flush(&sum, &args->totals[component]);
    else
        hc_max_flush(greatest, &args->totals[component]);
}
