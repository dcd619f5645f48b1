// Integer addition may be done in any order, so threads and ranks simply add their shares.
#include "run/checksum.h"

#include <string.h>

#include "base/kernel_math.h"

enum { STRETCH_VALUES = 1 << 14 };

// SplitMix64's output number `index`, seeded with `bits`. Any change of the bits changes it.
static inline uint64_t hash_value(uint64_t index, uint64_t bits)
{
    return hc_mix_bits(bits + (index + 1) * 0x9e3779b97f4a7c15);
}

static uint64_t hash_stretch(const char *values, int element_bytes, int64_t index, int64_t count)
{
    uint64_t sum = 0;
    for (int64_t c = 0; c < count; c++, values += element_bytes) {
        uint32_t narrow;
        uint64_t bits;
        if (element_bytes == sizeof narrow) {
            memcpy(&narrow, values, sizeof narrow);
            bits = narrow;
        } else {
            memcpy(&bits, values, sizeof bits);
        }
        sum += hash_value((uint64_t)(index + c), bits);
    }
    return sum;
}

// Rows are cut into stretches so that the threads can share even a single one.
static uint64_t hash_box(const hc_piece *piece, const hc_box *box, const char *values, int threads)
{
    const int64_t per_cell = hc_values_per_cell(piece);
    const int64_t width = hc_box_extent(box, 0) * per_cell, height = hc_box_extent(box, 1);
    const int64_t rows = height * hc_box_extent(box, 2);
    uint64_t sum = 0;
#pragma omp parallel for collapse(2) reduction(+ : sum) num_threads(threads)
    for (int64_t row = 0; row < rows; row++)
        for (int64_t i = 0; i < width; i += STRETCH_VALUES) {
            const int64_t j = box->lo[1] + row % height, k = box->lo[2] + row / height;
            const int64_t cell = box->lo[0] + piece->size[0] * (j + piece->size[1] * k);
            sum += hash_stretch(values + (row * width + i) * piece->element_bytes,
                                piece->element_bytes, cell * per_cell + i,
                                hc_lesser(STRETCH_VALUES, width - i));
        }
    return sum;
}

uint64_t hc_checksum(hc_comm *comm, const hc_piece *piece, const void *values, int threads)
{
    uint64_t sum = 0;
    const char *next = values;
    for (int b = 0; b < piece->box_count; b++) {
        sum += hash_box(piece, &piece->boxes[b], next, threads > 1 ? threads : 1);
        next += hc_box_cells(&piece->boxes[b]) * hc_bytes_per_cell(piece);
    }
    hc_comm_reduce_i64(comm, HC_COMM_SUM, (int64_t *)&sum, 1);
    return sum;
}
