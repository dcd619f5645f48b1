#include "words.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

hc_status read_choice(option_value value, const char *const *choices, int *index, hc_error *err)
{
    char list[128] = "";
    correction search = {.word = value.text};
    for (int c = 0; choices[c]; c++) {
        if (strcmp(value.text, choices[c]) == 0) {
            *index = c;
            return HC_OK;
        }
        const size_t used = strlen(list);
        const char *joint = c == 0 ? "" : choices[c + 1] ? ", " : " or ";
        snprintf(list + used, sizeof list - used, "%s%s", joint, choices[c]);
        // Only with the same initial, or "gpu" would be taken for "cpu".
        if (same_letter(*value.text, *choices[c])) consider(&search, choices[c]);
    }
    if (search.best)
        return wrong_usage(err, "--%s needs %s, not '%s'; did you mean %s?", value.option, list,
                           value.text, search.best);
    return wrong_usage(err, "--%s needs %s, not '%s'", value.option, list, value.text);
}

// Whether `edits` insertions, deletions, replacements or swaps of neighbours turn `a` into `b`.
static bool within(const char *a, const char *b, size_t edits)
{
    while (*a && same_letter(*a, *b)) a++, b++;
    if (!*a || !*b) return strlen(a) + strlen(b) <= edits;
    if (edits-- == 0) return false;
    const bool swapped = same_letter(a[0], b[1]) && same_letter(a[1], b[0]);
    return within(a + 1, b, edits) || within(a, b + 1, edits) || within(a + 1, b + 1, edits) ||
           (swapped && within(a + 2, b + 2, edits));
}

bool consider(correction *search, const char *candidate)
{
    const size_t length = strlen(search->word), allowed = length > 4 ? 2 : 1;
    const bool abbreviated = length >= 2 && strncmp(candidate, search->word, length) == 0;
    for (size_t edits = 0; edits <= allowed; edits++) {
        if (search->best && search->distance <= edits) break;
        if (within(search->word, candidate, edits) || (abbreviated && edits == 1)) {
            search->best = candidate;
            search->distance = edits;
            return true;
        }
    }
    return false;
}
