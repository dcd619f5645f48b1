// Integer addition may be done in any order, so threads and ranks simply add their shares.
#include "io/checksum.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/kernel_math.h"

enum { STRETCH_VALUES = 1 << 14, WORD_BYTES = 4 };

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
static uint64_t hash_box(const hc_piece *piece, const hc_box *box, const char *values,
                         int64_t first, int threads)
{
    const int64_t per_cell = hc_values_per_cell(piece);
    const int64_t width = hc_box_extent(box, 0) * per_cell, height = hc_box_extent(box, 1);
    const int64_t rows = height * hc_box_extent(box, 2);
    uint64_t sum = 0;
#pragma omp parallel for collapse(2) reduction(+ : sum) num_threads(threads) if (rows * width > STRETCH_VALUES)
    for (int64_t row = 0; row < rows; row++)
        for (int64_t i = 0; i < width; i += STRETCH_VALUES) {
            const int64_t j = box->lo[1] + row % height, k = box->lo[2] + row / height;
            const int64_t cell = box->lo[0] + piece->size[0] * (j + piece->size[1] * k);
            sum += hash_stretch(values + (row * width + i) * piece->element_bytes,
                                piece->element_bytes, first + cell * per_cell + i,
                                hc_lesser(STRETCH_VALUES, width - i));
        }
    return sum;
}

static uint64_t hash_piece(const hc_piece *piece, const char *values, int64_t first, int threads)
{
    uint64_t sum = 0;
    for (int b = 0; b < piece->box_count; b++) {
        sum += hash_box(piece, &piece->boxes[b], values, first, threads > 1 ? threads : 1);
        values += hc_box_cells(&piece->boxes[b]) * hc_bytes_per_cell(piece);
    }
    return sum;
}

uint64_t hc_checksum(const hc_piece *piece, const void *values, int threads)
{
    return hash_piece(piece, values, 0, threads);
}

uint64_t hc_checksum_in_file(const hc_piece *piece, const void *values, int64_t offset, int threads)
{
    hc_piece words = *piece;
    words.element_bytes = WORD_BYTES;
    words.components = hc_bytes_per_cell(piece) / WORD_BYTES;
    return hash_piece(&words, values, offset / WORD_BYTES, threads);
}

uint64_t hc_checksum_bytes(const void *bytes, size_t count, int64_t offset)
{
    const int64_t first = offset / WORD_BYTES, words = (int64_t)(count / WORD_BYTES);
    char last[WORD_BYTES] = {0};
    memcpy(last, (const char *)bytes + words * WORD_BYTES, count % WORD_BYTES);
    return hash_stretch(bytes, WORD_BYTES, first, words) +
           hash_stretch(last, WORD_BYTES, first + words, count % WORD_BYTES > 0);
}

int hc_checksum_range(int descriptor, int64_t offset, int64_t end, uint64_t *sum)
{
    char bytes[STRETCH_VALUES * WORD_BYTES];
    for (; offset < end; offset += sizeof bytes) {
        const ssize_t count =
            pread(descriptor, bytes, (size_t)hc_lesser(sizeof bytes, end - offset), offset);
        if (count <= 0) return count ? errno : 0;
        *sum += hc_checksum_bytes(bytes, (size_t)count, offset);
    }
    return 0;
}

hc_status hc_checksum_file(const char *path, int part, int parts, uint64_t *sum, hc_error *err)
{
    *sum = 0;
    struct stat about;
    int number = stat(path, &about) ? errno : 0;
    if (!number && S_ISREG(about.st_mode)) {
        const int64_t share = hc_round_up(hc_ceil_div(about.st_size, parts), WORD_BYTES);
        const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
        number = descriptor < 0
                     ? errno
                     : hc_checksum_range(descriptor, part * share, (part + 1) * share, sum);
        if (descriptor >= 0) close(descriptor);
    }
    return number ? hc_fail(err, HC_FAILED, "cannot read %s: %s", path, strerror(number)) : HC_OK;
}
