// The types of number that files hold.
#pragma once

#include <stdint.h>

#include "base/text.h"

enum { HC_HOST_IS_BIG_ENDIAN = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };

typedef struct {
    char kind; ///< NumPy's: 'f', 'i', 'u' or 'b'
    int bytes;
    double (*decode)(const void *element); ///< from the host's byte order
    bool big_endian;
} hc_dtype;

/// False if there is no such type.
bool hc_dtype_find(char kind, int64_t bytes, bool big_endian, hc_dtype *type);

/// From a name such as "f32" or "i16be".
hc_status hc_dtype_parse(const char *name, hc_dtype *type, hc_error *err);

hc_short_text hc_dtype_name(const hc_dtype *type);

/// The nearest double. `bytes` need not be aligned.
double hc_dtype_value(const hc_dtype *type, const char *bytes);
