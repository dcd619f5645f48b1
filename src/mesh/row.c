#include "mesh/row.h"

#include <string.h>

#include "base/text.h"

static bool is_blank(char c) { return c == ' ' || c == '\t'; }
static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_quote(char c) { return c == '"' || c == '\''; }

static hc_span trim(hc_span text)
{
    while (text.start < text.end && is_blank(*text.start)) text.start++;
    while (text.start < text.end && is_blank(text.end[-1])) text.end--;
    return text;
}

hc_span hc_take_line(hc_span *text)
{
    hc_span line = {text->start, text->start};
    while (line.end < text->end && *line.end != '\n' && *line.end != '\r') line.end++;
    text->start = line.end;
    if (text->start < text->end && *text->start == '\r') text->start++;
    if (text->start < text->end && *text->start == '\n') text->start++;
    return line;
}

/// The quote that closes one at `at`, or NULL.
static const char *closing_quote(const char *at, const char *end)
{
    return at < end && is_quote(*at) ? memchr(at + 1, *at, (size_t)(end - at - 1)) : NULL;
}

/// A spreadsheet's error in place of a number is no comment.
static bool starts_comment(const char *at, const char *end)
{
    static const char *const errors[] = {"#N/A", "#DIV/", "#VALUE!", "#NUM!", "#REF!", "#NAME?"};
    if (*at != '#') return false;
    for (size_t e = 0; e < sizeof errors / sizeof *errors; e++)
        if ((size_t)(end - at) >= strlen(errors[e]) && !memcmp(at, errors[e], strlen(errors[e])))
            return false;
    return true;
}

char hc_row_separator(hc_span line)
{
    line = trim(line);
    bool has_comma = false, has_bare_comma = false, has_gap = false, after_blank = false;
    for (const char *at = line.start; at < line.end && !starts_comment(at, line.end); at++) {
        if (*at == ';') return ';';
        has_gap |= after_blank && !is_blank(*at);
        after_blank = is_blank(*at);
        if (*at == ',') {
            has_comma = true;
            has_bare_comma |=
                at == line.start || at + 1 == line.end || !is_digit(at[-1]) || !is_digit(at[1]);
        }
        const char *closing = closing_quote(at, line.end);
        if (closing) at = closing;
    }
    // In "0,5 0,25" the commas are decimal.
    return has_bare_comma || (has_comma && !has_gap) ? ',' : ' ';
}

static bool ends_field(const char *at, hc_span line, char separator)
{
    if (at == line.end || starts_comment(at, line.end)) return true;
    if (separator != ' ' || *at != ' ') return *at == (separator == ' ' ? '\t' : separator);
    // A name keeps its unit, as in "x (m)", and between tabs all of its words.
    if (at + 1 == line.end) return true;
    const bool starts_word = (at[1] | 0x20) >= 'a' && (at[1] | 0x20) <= 'z';
    return at[1] != '(' && at[1] != '[' &&
           !(starts_word && memchr(line.start, '\t', (size_t)(line.end - line.start)));
}

void hc_row_split(hc_span line, char separator, hc_row *row)
{
    row->count = 0;
    const char *at = line.start;
    for (int column = 0; column < HC_MAX_COLUMNS; column++, at++) {
        while (at < line.end && is_blank(*at)) at++;
        const char *start = at, *closing = closing_quote(at, line.end);
        if (closing) at = closing;
        while (!ends_field(at, line, separator)) at++;
        hc_span field = trim((hc_span){start, at});
        if (closing && closing + 1 == field.end) field = trim((hc_span){start + 1, closing});
        row->fields[column] = field;
        if (field.start < field.end) row->count = column + 1;
        if (at == line.end || starts_comment(at, line.end)) return;
    }
}

bool hc_field_number(hc_span field, double *value)
{
    char text[128];
    size_t length = 0;
    for (const char *at = field.start; at < field.end; at++) {
        if (length + 1 == sizeof text || *at == 'x' || *at == 'X') return false;
        text[length++] = *at == ',' ? '.' : *at == 'D' || *at == 'd' ? 'e' : *at;
    }
    text[length] = 0;
    const char *end;
    *value = hc_parse_number(text, &end);
    return length > 0 && end == text + length;
}
