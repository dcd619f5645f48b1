// Printing JSON on stdout.
#pragma once

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "halocline/spelling.h"

// A path may hold any bytes, but JSON must be UTF-8.
static inline void put_string(const char *text)
{
    putchar('"');
    while (*text) {
        unsigned code;
        const int length = hc_decode_utf8(text, &code);
        if (length == 0)
            fputs("\\ufffd", stdout);
        else if (hc_is_control(code))
            printf("\\u%04x", code);
        else
            printf("%s%.*s", code == '"' || code == '\\' ? "\\" : "", length, text);
        text += length ? length : 1;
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
    const hc_short_text number = hc_format_number(value);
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
