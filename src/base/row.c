#include "base/row.h"

#include <string.h>

#include "base/text.h"

static bool is_blank(char c) { return c == ' ' || c == '\t'; }
static bool is_quote(char c) { return c == '"' || c == '\''; }

static hc_span trim(hc_span text)
{
    while (text.start < text.end && is_blank(*text.start)) text.start++;
    while (text.start < text.end && is_blank(text.end[-1])) text.end--;
    return text;
}

hc_status hc_table_text(const char *name, const char *bytes, size_t length, hc_span *text,
                        hc_error *err)
{
    *text = (hc_span){bytes, bytes + length};
    if (length >= 3 && !memcmp(bytes, "\xEF\xBB\xBF", 3)) text->start += 3;
    const char *zero = memchr(bytes, 0, length);
    if (!zero) return HC_OK;
    int64_t line = 1;
    for (hc_span rest = *text; hc_take_line(&rest).end < zero;) line++;
    return hc_fail_line(
        err, name, line, "%s",
        "this is UTF-16 or binary data, as it has a zero byte; save it as UTF-8 text");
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
            has_bare_comma |= at == line.start || at + 1 == line.end || !hc_is_digit(at[-1]) ||
                              !hc_is_digit(at[1]);
        }
        const char *closing = closing_quote(at, line.end);
        if (closing) at = closing;
    }
    // In "0,5 0,25" the commas are decimal.
    return has_bare_comma || (has_comma && !has_gap) ? ',' : ' ';
}

hc_fields hc_fields_of(hc_span line, char separator)
{
    return (hc_fields){line, separator,
                       memchr(line.start, '\t', (size_t)(line.end - line.start)) != NULL};
}

static bool ends_field(const hc_fields *fields, const char *at)
{
    const char *end = fields->rest.end, separator = fields->separator;
    if (at == end || starts_comment(at, end)) return true;
    if (separator != ' ' || *at != ' ') return *at == (separator == ' ' ? '\t' : separator);
    // A name keeps its unit, as in "x (m)", and between tabs all of its words.
    if (at + 1 == end) return true;
    return at[1] != '(' && at[1] != '[' && !(hc_is_letter(at[1]) && fields->has_tab);
}

bool hc_take_field(hc_fields *fields, hc_span *field)
{
    if (fields->ended) return false;
    const char *at = fields->rest.start, *end = fields->rest.end;
    while (at < end && (fields->separator == '\t' ? *at == ' ' : is_blank(*at))) at++;
    const char *start = at, *closing = closing_quote(at, end);
    if (closing) at = closing;
    while (!ends_field(fields, at)) at++;
    *field = trim((hc_span){start, at});
    if (closing && closing + 1 == field->end) *field = trim((hc_span){start + 1, closing});
    fields->ended = at == end || starts_comment(at, end);
    fields->rest.start = fields->ended ? at : at + 1;
    return true;
}

void hc_row_split(hc_span line, char separator, hc_row *row)
{
    row->count = 0;
    hc_fields fields = hc_fields_of(line, separator);
    for (int column = 0; column < HC_MAX_COLUMNS && hc_take_field(&fields, &row->fields[column]);
         column++)
        if (row->fields[column].start < row->fields[column].end) row->count = column + 1;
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

void hc_decimal_marks_note(hc_decimal_marks *marks, hc_span number, int64_t line)
{
    const size_t length = (size_t)(number.end - number.start);
    if (!marks->point_line && memchr(number.start, '.', length)) {
        marks->point = number;
        marks->point_line = line;
    }
    const char *comma = memchr(number.start, ',', length);
    if (!comma) return;
    if (!marks->comma_line) {
        marks->comma = number;
        marks->comma_line = line;
    }
    const char *digits = number.start + (*number.start == '-');
    marks->has_plain_comma |= number.end - comma != 4 || comma - digits > 3 || *digits == '0';
}

hc_status hc_decimal_marks_check(const hc_decimal_marks *marks, const char *name, char separator,
                                 hc_error *err)
{
    if (!marks->comma_line) return HC_OK;
    if (marks->point_line)
        return hc_fail_line(
            err, name, marks->comma_line,
            "'%.*s' has a comma, but '%.*s' on line %" PRId64
            " has a decimal point; use one decimal mark, and no thousands separators",
            HC_QUOTED(marks->comma), HC_QUOTED(marks->point), marks->point_line);
    if (marks->has_plain_comma || separator == ';') return HC_OK;
    return hc_fail_line(
        err, name, marks->comma_line,
        "the comma in '%.*s' may mark decimals or thousands; use a decimal point, and "
        "no thousands separators",
        HC_QUOTED(marks->comma));
}

int hc_axis_named(hc_span name)
{
    if (name.end - name.start == 8 && !memcmp(name.start, "Points", 6))
        return name.end[-1] >= '0' && name.end[-1] <= '2' ? name.end[-1] - '0' : -1;
    for (const char *at = name.start; at < name.end; at++) {
        const int axis = (*at | 0x20) - 'x';
        if (axis < 0 || axis >= HC_AXES || (at > name.start && hc_is_letter(at[-1]))) continue;
        if (at + 1 == name.end || !hc_is_letter(at[1])) return axis;
        if (name.end - at > 3 && (!strncasecmp(at + 1, "coo", 3) || !strncasecmp(at + 1, "pos", 3)))
            return axis;
    }
    return -1;
}
