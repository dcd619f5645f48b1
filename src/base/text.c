#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/c_locale.h"

static bool reserve(hc_text *text, size_t needed)
{
    if (needed <= text->capacity) return true;
    char *larger = realloc(text->bytes, 2 * needed);
    if (!larger) return false;
    text->bytes = larger;
    text->capacity = 2 * needed;
    return true;
}

void hc_text_add(hc_text *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const size_t length = hc_print_into(NULL, 0, format, args);
    va_end(args);
    text->failed = text->failed || !reserve(text, text->length + length + 1);
    if (!text->failed) {
        va_start(args, format);
        text->length += hc_print_into(text->bytes + text->length, length + 1, format, args);
        va_end(args);
    }
}

hc_status hc_text_finish(hc_text *text, char **string, hc_error *err)
{
    hc_text_add(text, "%s", "");
    if (text->failed) free(text->bytes);
    *string = text->failed ? NULL : text->bytes;
    *text = (hc_text){0};
    return *string ? HC_OK : hc_fail_memory(err);
}

hc_short_text hc_format_number(double value)
{
    hc_short_text number = {"nan"};
    if (isnan(value)) return number;
    locale_t previous = hc_enter_c_locale();
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(number.text, sizeof number.text, "%.*g", digits, value);
        if (strtod(number.text, NULL) == value) break;
    }
    hc_leave_c_locale(previous);
    return number;
}

hc_short_text hc_format_bytes(double bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    int unit = 0;
    for (; bytes >= 1024 && unit < 6; unit++) bytes /= 1024;
    hc_short_text size;
    locale_t previous = hc_enter_c_locale();
    snprintf(size.text, sizeof size.text, "%.*f %s", unit ? 2 : 0, bytes, units[unit]);
    hc_leave_c_locale(previous);
    return size;
}

double hc_parse_number(const char *text, const char **end)
{
    locale_t previous = hc_enter_c_locale();
    char *stop;
    const double value = strtod(text, &stop);
    hc_leave_c_locale(previous);
    *end = stop;
    return value;
}

hc_shape_text hc_format_shape(int rank, const int64_t *shape)
{
    hc_shape_text tuple = {"("};
    size_t length = 1;
    for (int d = 0; d < rank; d++)
        length += (size_t)snprintf(tuple.text + length, sizeof tuple.text - length, "%s%" PRId64,
                                   d ? ", " : "", shape[d]);
    snprintf(tuple.text + length, sizeof tuple.text - length, "%s)", rank == 1 ? "," : "");
    return tuple;
}
