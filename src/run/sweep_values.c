// The steps are taken in decimal integers, as in binary 0.1 + 2 * 0.1 is not 0.3.
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "halocline/sweep.h"

typedef __int128 wide;

enum { FIRST, STEP, LAST, NUMBERS };
enum { MOST_DIGITS = 36, MOST_EXPONENT = 999, STEP_PARTS = 1000000000 };

static const int64_t half_of_the_digits = 1000000000000000000;

// digits * 10^exponent
typedef struct {
    wide digits;
    long exponent;
} decimal;

static wide magnitude(wide number) { return number < 0 ? -number : number; }

// False if there is no room for it.
static bool append_digit(wide *digits, int digit)
{
    *digits = 10 * *digits + digit;
    return magnitude(*digits) < (wide)half_of_the_digits * half_of_the_digits;
}

// Returns what follows the number, or NULL if there is none.
static const char *read_decimal(const char *text, decimal *number)
{
    const int sign = *text == '-' ? -1 : 1;
    text += *text == '-' || *text == '+';
    *number = (decimal){0};
    bool has_digits = false;
    for (bool past_point = false; isdigit((unsigned char)*text) || (*text == '.' && !past_point);
         text++) {
        if (*text == '.') {
            past_point = true;
            continue;
        }
        if (!append_digit(&number->digits, sign * (*text - '0'))) return NULL;
        number->exponent -= past_point;
        has_digits = true;
    }
    if (!has_digits) return NULL;
    if (*text != 'e' && *text != 'E') return text;
    if (!isdigit((unsigned char)text[1 + (text[1] == '-' || text[1] == '+')])) return NULL;
    char *end;
    const long exponent = strtol(text + 1, &end, 10);
    if (exponent < -MOST_EXPONENT || exponent > MOST_EXPONENT) return NULL;
    number->exponent += exponent;
    return end;
}

// Gives all one exponent. False if their digits then do not fit.
static bool align(decimal numbers[NUMBERS])
{
    long least = numbers[STEP].exponent;
    for (int n = 0; n < NUMBERS; n++)
        if (numbers[n].digits && numbers[n].exponent < least) least = numbers[n].exponent;
    for (int n = 0; n < NUMBERS; n++)
        for (; numbers[n].exponent > least; numbers[n].exponent--)
            if (!append_digit(&numbers[n].digits, 0)) return false;
    return true;
}

static double nearest_double(wide digits, long exponent)
{
    char text[2 * MOST_DIGITS];
    snprintf(text, sizeof text, "%s%lld%018llde%ld", digits < 0 ? "-" : "",
             (long long)(magnitude(digits) / half_of_the_digits),
             (long long)(magnitude(digits) % half_of_the_digits), exponent);
    const char *end;
    return hc_parse_number(text, &end);
}

static hc_status refuse(const char *text, const char *reason, hc_error *err)
{
    return hc_fail(err, HC_INVALID, "the sweep %s %s", text, reason);
}

static hc_status list_values(const char *text, const decimal numbers[NUMBERS], hc_sweep *sweep,
                             hc_error *err)
{
    const wide first = numbers[FIRST].digits, step = numbers[STEP].digits;
    const wide last = numbers[LAST].digits, slack = magnitude(step) / STEP_PARTS;
    if (last != first && (last < first) != (step < 0))
        return refuse(text, "steps away from its last value; change the step's sign", err);
    const wide count = (magnitude(last - first) + slack) / magnitude(step) + 1;
    if (count > HC_MAX_SWEEP_VALUES)
        return hc_fail(err, HC_INVALID, "the sweep %s has too many values: the limit is %d", text,
                       HC_MAX_SWEEP_VALUES);

    double *values = calloc((size_t)count, sizeof *values);
    sweep->values = values;
    sweep->count = (int64_t)count;
    if (!values) return hc_fail_memory(err);
    for (int64_t v = 0; v < count; v++) {
        const wide digits = first + v * step;
        values[v] = nearest_double(v && magnitude(digits - last) <= slack ? last : digits,
                                   numbers[STEP].exponent);
        if (isinf(values[v])) return refuse(text, "has values that are too large", err);
        if (v && values[v] == values[v - 1])
            return refuse(text, "has a step too small to tell its values apart", err);
    }
    return HC_OK;
}

hc_status hc_sweep_parse(const char *text, hc_sweep *sweep, hc_error *err)
{
    *sweep = (hc_sweep){0};
    const size_t length = strcspn(text, "=");
    const char *rest = length ? text + length : NULL;
    decimal numbers[NUMBERS];
    for (int n = 0; rest && n < NUMBERS; n++)
        rest = *rest == (n ? ':' : '=') ? read_decimal(rest + 1, &numbers[n]) : NULL;
    if (!rest || *rest)
        return hc_fail(err, HC_INVALID,
                       "a sweep needs NAME=FIRST:STEP:LAST, as in nu=0.1:0.05:0.3, not '%s'", text);
    if (!numbers[STEP].digits) return refuse(text, "has a step of 0", err);
    if (!align(numbers))
        return hc_fail(err, HC_INVALID, "the sweep %s has values of more than %d digits", text,
                       MOST_DIGITS);

    sweep->name = strndup(text, length);
    const hc_status status =
        sweep->name ? list_values(text, numbers, sweep, err) : hc_fail_memory(err);
    if (status) hc_sweep_free(sweep);
    return status;
}

void hc_sweep_free(hc_sweep *sweep)
{
    free((char *)sweep->name);
    free((double *)sweep->values);
    *sweep = (hc_sweep){0};
}
