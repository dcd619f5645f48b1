#include "words.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void set_error(hc_error *err, hc_status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    err->status = status;
}

// The number in the first `length` bytes, or NaN. strtod() alone would also take blanks, "nan"
// and hexadecimal, in which 0x5 is a number.
static double decimal(const char *text, size_t length)
{
    char digits[64], *end;
    if (length == 0 || length >= sizeof digits || strspn(text, "0123456789.eE+-") < length)
        return NAN;
    snprintf(digits, sizeof digits, "%.*s", (int)length, text);
    const double number = strtod(digits, &end);
    return *end ? NAN : number;
}

static bool is_whole_from(double number, int64_t least)
{
    return number >= (double)least && number == floor(number);
}

static hc_status too_large(option_value value, int64_t most, hc_error *err)
{
    return wrong_usage(err, "--%s %s is too large: the limit is %" PRId64, value.option, value.text,
                       most);
}

hc_status read_count(option_value value, int64_t least, int64_t most, int64_t *count, hc_error *err)
{
    const double number = decimal(value.text, strlen(value.text));
    if (!is_whole_from(number, least))
        return wrong_usage(err, "--%s needs a whole number of at least %" PRId64 ", not '%s'",
                           value.option, least, value.text);
    if (number > (double)most) return too_large(value, most, err);
    *count = (int64_t)number;
    return HC_OK;
}

hc_status read_shape(option_value value, int64_t most, int64_t shape[3], hc_error *err)
{
    const char *part = value.text;
    for (int axis = 0; axis < 3; axis++) {
        const size_t length = strcspn(part, "xX,");
        const double number = decimal(part, length);
        if (!is_whole_from(number, 1)) break;
        if (number > (double)most) return too_large(value, most, err);
        shape[axis] = (int64_t)number;
        if (!part[length]) return HC_OK;
        part += length + 1;
    }
    return wrong_usage(
        err,
        "--%s needs a whole number of at least 1 for each axis, as in 64x32 or 64x64x32, "
        "not '%s'",
        value.option, value.text);
}

hc_status read_amount(option_value value, const char *noun, double *amount, hc_error *err)
{
    *amount = decimal(value.text, strlen(value.text));
    if (isfinite(*amount) && *amount >= 0) return HC_OK;
    return wrong_usage(err, "--%s needs a %s of at least 0, not '%s'", value.option, noun,
                       value.text);
}

hc_status read_range(option_value value, hc_plot_options *plot, hc_error *err)
{
    const size_t length = strcspn(value.text, ":");
    const char *high = value.text + length + (value.text[length] == ':');
    plot->has_range = true;
    plot->range[0] = decimal(value.text, length);
    plot->range[1] = decimal(high, strlen(high));
    if (isfinite(plot->range[0]) && isfinite(plot->range[1])) return HC_OK;
    return wrong_usage(err, "--%s needs LOW:HIGH, as in -0.5:0.5, not '%s'", value.option,
                       value.text);
}

hc_status read_slice(option_value value, hc_plot_options *plot, hc_error *err)
{
    static const char letters[] = "xyzijk";
    const char *text = value.text;
    const int letter = (int)strcspn(letters, (char[]){*text, '\0'});
    if (letters[letter]) {
        plot->slice_axis = letter % 3;
        plot->slice = !text[1]     ? HC_SLICE_IN_MIDDLE
                      : letter < 3 ? HC_SLICE_AT_COORDINATE
                                   : HC_SLICE_AT_INDEX;
        const double at = plot->slice_at =
            text[1] == '=' ? decimal(text + 2, strlen(text + 2)) : NAN;
        if (!text[1] || (isfinite(at) && (letter < 3 || is_whole_from(at, 0)))) return HC_OK;
    }
    return wrong_usage(err,
                       "--%s needs an axis, a coordinate or an index, as in z, z=0.25 or k=12, "
                       "not '%s'",
                       value.option, text);
}

hc_status read_choice(option_value value, const char *const *choices, int *index, hc_error *err)
{
    char list[128] = "";
    hc_suggestion search = {.wanted = value.text};
    for (int c = 0; choices[c]; c++) {
        if (strcmp(value.text, choices[c]) == 0) {
            *index = c;
            return HC_OK;
        }
        const size_t used = strlen(list);
        const char *joint = c == 0 ? "" : choices[c + 1] ? ", " : " or ";
        snprintf(list + used, sizeof list - used, "%s%s", joint, choices[c]);
        // Only with the same initial, or "gpu" would be taken for "cpu".
        if (!strncasecmp(value.text, choices[c], 1)) hc_suggestion_offer(&search, choices[c]);
    }
    if (search.best)
        return wrong_usage(err, "--%s needs %s, not '%s'; did you mean %s?", value.option, list,
                           value.text, search.best);
    return wrong_usage(err, "--%s needs %s, not '%s'", value.option, list, value.text);
}
