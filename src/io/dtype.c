#include "io/dtype.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define DECODER(name, type)                    \
    static double name(const void *element)    \
    {                                          \
        type value;                            \
        memcpy(&value, element, sizeof value); \
        return (double)value;                  \
    }
DECODER(from_i8, int8_t)
DECODER(from_i16, int16_t)
DECODER(from_i32, int32_t)
DECODER(from_i64, int64_t)
DECODER(from_u8, uint8_t)
DECODER(from_u16, uint16_t)
DECODER(from_u32, uint32_t)
DECODER(from_u64, uint64_t)
DECODER(from_f32, float)
DECODER(from_f64, double)
DECODER(from_long_double, long double)

static double from_bool(const void *element) { return from_u8(element) != 0; }

static double from_f16(const void *element)
{
    const int bits = (int)from_u16(element), exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31) magnitude = fraction ? NAN : INFINITY;
    return bits >> 15 ? -magnitude : magnitude;
}

static const hc_dtype types[] = {
    {'f', 2, from_f16},
    {'f', 4, from_f32},
    {'f', 8, from_f64},
    {'i', 1, from_i8},
    {'i', 2, from_i16},
    {'i', 4, from_i32},
    {'i', 8, from_i64},
    {'u', 1, from_u8},
    {'u', 2, from_u16},
    {'u', 4, from_u32},
    {'u', 8, from_u64},
    {'b', 1, from_bool},
    {'f', sizeof(long double), from_long_double},
};
enum { TYPE_COUNT = sizeof types / sizeof *types, PORTABLE_TYPE_COUNT = TYPE_COUNT - 2 };

bool hc_dtype_find(char kind, int64_t bytes, bool big_endian, hc_dtype *type)
{
    for (int t = 0; t < TYPE_COUNT; t++) {
        if (types[t].kind != kind || types[t].bytes != bytes) continue;
        *type = types[t];
        type->big_endian = big_endian;
        return true;
    }
    return false;
}

hc_status hc_dtype_parse(const char *name, hc_dtype *type, hc_error *err)
{
    for (int t = 0; t < PORTABLE_TYPE_COUNT; t++) {
        *type = types[t];
        const hc_short_text stem = hc_dtype_name(type);
        const size_t length = strlen(stem.text);
        if (strncmp(name, stem.text, length) != 0) continue;
        type->big_endian = strcmp(name + length, "be") == 0;
        if (type->big_endian || !name[length]) return HC_OK;
    }
    return hc_fail(err, HC_INVALID,
                   "'%s' is not a type; use f16, f32, f64, i8, i16, i32, i64, u8, u16, u32 or u64, "
                   "and add 'be' for big-endian, as in f32be",
                   name);
}

hc_short_text hc_dtype_name(const hc_dtype *type)
{
    hc_short_text name = {"bool"};
    if (type->kind != 'b')
        snprintf(name.text, sizeof name.text, "%c%d%s", type->kind, 8 * type->bytes,
                 type->big_endian && type->bytes > 1 ? "be" : "");
    return name;
}

double hc_dtype_value(const hc_dtype *type, const char *bytes)
{
    if (type->big_endian == HC_HOST_IS_BIG_ENDIAN) return type->decode(bytes);
    char reversed[sizeof(long double)];
    for (int b = 0; b < type->bytes; b++) reversed[b] = bytes[type->bytes - 1 - b];
    return type->decode(reversed);
}
