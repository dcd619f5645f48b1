// Arrays in NumPy's format.
// layer: io
#include "array_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    if (length >= 6 && !memcmp(bytes, "\x93NUMPY", 6)) check_array_file(bytes, length);
    return 0;
}
