// Writing arrays for models to read.
#pragma once

#include <stdint.h>

void save_npy(const char *path, int rank, const int64_t *shape, const double *values);
