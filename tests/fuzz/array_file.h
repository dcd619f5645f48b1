// What the fuzzers of arrays do with their input.
#pragma once

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/write.h"
#include "io/array.h"
#include "io/disk.h"

static inline double *read_box(hc_array *array, const int64_t *lo, int64_t *count)
{
    *count = 1;
    for (int d = 0; d < array->rank; d++) *count *= array->shape[d] - lo[d];
    double *values = malloc((size_t)*count * sizeof *values);
    hc_error err;
    if (hc_array_read_box(array, lo, array->shape, values, &err)) abort();
    return values;
}

/// A file that opens can be read, whole and in part, and both end with the same value.
static inline void check_array_file(const uint8_t *bytes, size_t length)
{
    if (memmem(bytes, length, "\x89HDF", 4)) return; // its parser is not ours
    const int descriptor = memfd_create("input", 0);
    if (hc_write_at(descriptor, bytes, length, 0)) abort();
    hc_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", descriptor);

    hc_array *array;
    hc_error err;
    const hc_status status = hc_array_open(&(hc_array_request){path.text}, &array, &err);
    close(descriptor);
    if (status == HC_INVALID) return;
    if (status) abort();

    int64_t lo[HC_ARRAY_MAX_RANK] = {0}, whole_count, part_count;
    double *whole = read_box(array, lo, &whole_count);
    for (int d = 0; d < array->rank; d++) lo[d] = array->shape[d] / 2;
    double *part = read_box(array, lo, &part_count);
    const double last = whole[whole_count - 1], again = part[part_count - 1];
    if (last != again && !(isnan(last) && isnan(again))) abort();
    free(whole);
    free(part);
    hc_array_close(array);
}
