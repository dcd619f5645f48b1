// Printing JSON on stdout.
#pragma once

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "units.h"

// The bytes in the UTF-8 character at `text`, or 0 if it is malformed.
static inline int character_length(const unsigned char *text)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (*text < 0x80) return 1;
    if (*text < 0xC0 || *text >= 0xF8) return 0;
    const int length = *text < 0xE0 ? 2 : *text < 0xF0 ? 3 : 4;
    uint32_t code = *text & (0x7FU >> length);
    for (int b = 1; b < length; b++) {
        if ((text[b] & 0xC0) != 0x80) return 0;
        code = code << 6 | (text[b] & 0x3FU);
    }
    const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= least[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

// A path may hold any bytes, but JSON must be UTF-8.
static inline void put_string(const char *text)
{
    putchar('"');
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        const int length = character_length(at);
        if (length == 0)
            fputs("\\ufffd", stdout);
        else if (*at < ' ')
            printf("\\u%04x", *at);
        else
            printf("%s%.*s", *at == '"' || *at == '\\' ? "\\" : "", length, (const char *)at);
        at += length ? length : 1;
    }
    putchar('"');
}

// An object being printed, one member to a line unless it `is_line`.
typedef struct {
    int depth, members;
    bool is_line;
} object;

static inline void break_line(const object *in, int depth)
{
    if (!in->is_line) printf("\n%*s", 2 * depth, "");
}

static inline void key(object *in, const char *name)
{
    if (in->members++) putchar(',');
    break_line(in, in->depth);
    put_string(name);
    fputs(": ", stdout);
}

static inline object open_object(object *in, const char *name)
{
    if (in) key(in, name);
    putchar('{');
    return (object){.depth = in ? in->depth + 1 : 1, .is_line = in && in->is_line};
}

static inline void close_object(const object *in)
{
    if (in->members) break_line(in, in->depth - 1);
    putchar('}');
}

static inline void literal(object *in, const char *name, const char *value)
{
    key(in, name);
    fputs(value, stdout);
}

static inline void string(object *in, const char *name, const char *value)
{
    literal(in, name, value ? "" : "null");
    if (value) put_string(value);
}

static inline void integer(object *in, const char *name, int64_t value)
{
    key(in, name);
    printf("%" PRId64, value);
}

static inline void integers(object *in, const char *name, const int64_t *values, int count)
{
    literal(in, name, "[");
    for (int v = 0; v < count; v++) printf("%s%" PRId64, v ? ", " : "", values[v]);
    putchar(']');
}

// Never as an integer, which has no -0.
static inline void put_real(double value)
{
    const phrase number = exactly(value);
    if (isfinite(value))
        printf("%s%s", number.text, strpbrk(number.text, ".e") ? "" : ".0");
    else
        fputs("null", stdout);
}

static inline void real(object *in, const char *name, double value)
{
    key(in, name);
    put_real(value);
}

static inline void reals(object *in, const char *name, const double *values, int count)
{
    literal(in, name, "[");
    for (int v = 0; v < count; v++) {
        if (v) fputs(", ", stdout);
        put_real(values[v]);
    }
    putchar(']');
}
