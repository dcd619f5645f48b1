// What a CPU does with a finished row of a probe or of a quick sum.
#include "cell.h"

#define DEFINE_TAKE_SAMPLES(type)                                                               \
    HC_ROW_FUNCTION void take_samples_##type(const hc_point_table *table, double *samples,      \
                                             const type *row, int count, int first, int size,   \
                                             int j, int k)                                      \
    {                                                                                           \
        if (j < table->lo[1] || j >= table->hi[1] || k < table->lo[2] || k >= table->hi[2])     \
            return;                                                                             \
        for (int x = 0; x < count; x++) {                                                       \
            const int entry = hc_find_entry(table, 0, wrapped(first + x, size, WRAPS_X), j, k); \
            if (entry) samples[entry - 1] = row[x];                                             \
        }                                                                                       \
    }
DEFINE_TAKE_SAMPLES(f32)
DEFINE_TAKE_SAMPLES(f64)

#define DEFINE_QUICK_SUM(name, type, term)                                                     \
    HC_ROW_FUNCTION type name##_##type(const type *row, int count)                             \
    {                                                                                          \
        type lanes[2 * LANE_CELLS] = {0}, sum = 0;                                             \
        int x = 0;                                                                             \
        for (; x + 2 * LANE_CELLS <= count; x += 2 * LANE_CELLS)                               \
            _Pragma("omp simd") for (int k = 0; k < 2 * LANE_CELLS; k++) lanes[k] +=           \
                term(row[x + k]);                                                              \
        for (; x < count; x++) sum += term(row[x]);                                            \
        _Pragma("omp simd reduction(+ : sum)") for (int k = 0; k < 2 * LANE_CELLS; k++) sum += \
            lanes[k];                                                                          \
        return sum;                                                                            \
    }
#define SQUARE(value) ((value) * (value))
DEFINE_QUICK_SUM(quick_sum, f32, )
DEFINE_QUICK_SUM(quick_sum, f64, )
DEFINE_QUICK_SUM(quick_squares, f32, SQUARE)
DEFINE_QUICK_SUM(quick_squares, f64, SQUARE)

HC_ROW_FUNCTION void flush_quick(double value, hc_total *total)
{
    const hc_sum sum = hc_sum_holding(value);
    hc_sum_flush(&sum, total);
}
