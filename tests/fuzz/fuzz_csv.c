// Arrays as text.
// layer: io
#include "array_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    check_array_file(bytes, length);
    return 0;
}
