#include "npy_file.h"

#include <stdio.h>

#include "base/text.h"
#include "testing.h"

enum { HEADER_BYTES = 118 };

void save_npy(const char *path, int rank, const int64_t *shape, const double *values)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    char header[HEADER_BYTES];
    snprintf(header, sizeof header, "{'descr': '<f8', 'fortran_order': False, 'shape': %.50s}",
             hc_format_shape(rank, shape).text);
    fprintf(file, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, HEADER_BYTES, 0, HEADER_BYTES - 1, header);
    size_t count = 1;
    for (int axis = 0; axis < rank; axis++) count *= shape[axis];
    assert_int_equal(fwrite(values, sizeof *values, count, file), count);
    assert_int_equal(fclose(file), 0);
}
