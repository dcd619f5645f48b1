#include "mesh/gmsh_scanner.h"

#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/row.h"
#include "base/text.h"

static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }
static bool is_space(char c) { return is_blank(c) || c == '\n'; }
static bool is_line_end(const char *at) { return *at == '\n' || (*at == '\r' && at[1] != '\n'); }

hc_scanner hc_scanner_make(const char *file_name, hc_arena *arena, const char *bytes, size_t length)
{
    const char *first = strncmp(bytes, "\xEF\xBB\xBF", 3) ? bytes : bytes + 3;
    return (hc_scanner){file_name, arena, bytes, bytes + length, .at = first, .last = first};
}

void hc_scan_refuse(const hc_scanner *in, const char *format, ...)
{
    char reason[512];
    va_list args;
    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);
    if (in->has_binary)
        hc_raise(in->arena, HC_INVALID, "%s: byte %td: %s", in->file_name, in->last - in->start,
                 reason);
    int64_t line = 1;
    for (const char *c = in->start; c < in->last; c++) line += is_line_end(c);
    hc_raise(in->arena, HC_INVALID, "%s:%" PRId64 ": %s", in->file_name, line, reason);
}

static _Noreturn void refuse_truncated(const hc_scanner *in, const char *what)
{
    hc_scan_refuse(in, "the file is truncated: it ends where %s should be", what);
}

static hc_word word_at(const hc_scanner *in, const char *text)
{
    const char *stop = text;
    while (stop < in->end && !is_space(*stop)) stop++;
    return (hc_word){text, (size_t)(stop - text)};
}

static hc_short_text printable(hc_word word)
{
    hc_short_text shown = {0};
    for (size_t k = 0; k < word.length && k + 1 < sizeof shown.text; k++)
        shown.text[k] = word.text[k] >= ' ' && word.text[k] <= '~' ? word.text[k] : '?';
    return shown;
}

void hc_scan_expected(const hc_scanner *in, const char *what)
{
    if (in->in_binary) hc_scan_refuse(in, "expected %s; the file is damaged", what);
    const hc_word found = word_at(in, in->last);
    if (found.text + found.length == in->end) refuse_truncated(in, what);
    hc_scan_refuse(in, "expected %s, found '%s'", what, printable(found).text);
}

bool hc_scan_more(hc_scanner *in)
{
    while (is_space(*in->at)) in->at++;
    in->last = in->at;
    return in->at < in->end;
}

hc_word hc_scan_word(hc_scanner *in)
{
    hc_scan_more(in);
    const hc_word word = word_at(in, in->at);
    in->at += word.length;
    return word;
}

bool hc_word_is(hc_word word, const char *text)
{
    return word.length == strlen(text) && !memcmp(word.text, text, word.length);
}

hc_word hc_scan_quoted(hc_scanner *in)
{
    static const char what[] = "a name in quotation marks";
    hc_scan_more(in);
    const char *open = in->at, *line_end = open + strcspn(open, "\r\n");
    if (line_end == in->end) refuse_truncated(in, what);
    const char *close = memrchr(open, '"', (size_t)(line_end - open));
    if (*open != '"' || close == open) hc_scan_expected(in, what);
    in->at = close + 1;
    return (hc_word){open + 1, (size_t)(close - open - 1)};
}

void hc_scan_line_end(hc_scanner *in)
{
    if (in->in_binary) return;
    while (is_blank(*in->at) && !is_line_end(in->at)) in->at++;
    in->last = in->at;
    if (!is_line_end(in->at)) hc_scan_expected(in, "the end of the line");
    in->at++;
}

void hc_scan_begin_data(hc_scanner *in)
{
    if (in->has_binary) hc_scan_line_end(in);
    in->in_binary = in->has_binary;
}

// "$EndNodes" for "$Nodes".
typedef struct {
    char text[sizeof(hc_short_text) + 3];
} footer;

static footer footer_of(const hc_scanner *in, hc_word header)
{
    const hc_short_text shown = printable(header);
    if (header.length < 2 || *header.text != '$' || !hc_word_is(header, shown.text) ||
        !strncmp(shown.text, "$End", 4))
        hc_scan_expected(in, "the start of a section");
    footer end = {"$End"};
    memcpy(end.text + 4, header.text + 1, header.length - 1);
    return end;
}

void hc_scan_end_section(hc_scanner *in, hc_word header)
{
    const footer end = footer_of(in, header);
    in->in_binary = false;
    if (!hc_word_is(hc_scan_word(in), end.text)) hc_scan_expected(in, end.text);
}

void hc_scan_skip_section(hc_scanner *in, hc_word header)
{
    const footer end = footer_of(in, header);
    const size_t length = strlen(end.text);
    do {
        const char *found = memmem(in->at, (size_t)(in->end - in->at), end.text, length);
        if (!found) hc_scan_refuse(in, "the file is truncated: this section has no %s", end.text);
        in->at = found + length;
    } while (in->at < in->end && !is_space(*in->at));
}

// `bytes` is 4 or 8.
static uint64_t scan_bits(hc_scanner *in, int bytes, const char *what)
{
    in->last = in->at;
    if (in->end - in->at < bytes) refuse_truncated(in, what);
    in->at += bytes;
    if (bytes == 4) {
        uint32_t bits;
        memcpy(&bits, in->last, sizeof bits);
        return in->swaps_bytes ? __builtin_bswap32(bits) : bits;
    }
    uint64_t bits;
    memcpy(&bits, in->last, sizeof bits);
    return in->swaps_bytes ? __builtin_bswap64(bits) : bits;
}

// Every number is followed by white space, since at least the end of its section is still to come.
static int64_t scan_integer(hc_scanner *in, int64_t least, int64_t most, const char *what)
{
    hc_scan_more(in);
    const bool is_negative = *in->at == '-';
    const char *digits = in->at + (is_negative || *in->at == '+'), *c = digits;
    int64_t value = 0;
    for (; hc_is_digit(*c); c++)
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, *c - '0', &value))
            hc_scan_refuse(in, "this number is too large for %s", what);
    if (is_negative) value = -value;
    if (c == digits || !is_space(*c) || value < least || value > most) hc_scan_expected(in, what);
    in->at = c;
    return value;
}

int hc_scan_int(hc_scanner *in, const char *what)
{
    if (!in->in_binary) return (int)scan_integer(in, -INT_MAX, INT_MAX, what);
    const int32_t value = (int32_t)scan_bits(in, 4, what);
    if (value < -INT_MAX) hc_scan_expected(in, what); // callers drop the sign
    return value;
}

int64_t hc_scan_size(hc_scanner *in, const char *what)
{
    if (!in->in_binary) return scan_integer(in, 0, INT64_MAX, what);
    const uint64_t value = scan_bits(in, in->size_bytes, what);
    if (value > INT64_MAX) hc_scan_refuse(in, "this number is too large for %s", what);
    return (int64_t)value;
}

double hc_scan_real(hc_scanner *in, const char *what)
{
    double value;
    if (in->in_binary) {
        const uint64_t bits = scan_bits(in, sizeof value, what);
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    hc_scan_more(in);
    value = hc_parse_number(in->last, &in->at);
    if (in->at == in->last || !is_space(*in->at)) hc_scan_expected(in, what);
    return value;
}

int64_t hc_scan_count(hc_scanner *in, const char *things, int numbers_each)
{
    const int64_t count = hc_scan_size(in, "a count");
    const int least_bytes = in->in_binary ? 4 : 2;
    if (count > (in->end - in->at) / (least_bytes * numbers_each))
        hc_scan_refuse(
            in, "the file is truncated or damaged: the rest of it cannot hold %" PRId64 " %s",
            count, things);
    return count;
}
