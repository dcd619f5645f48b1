#include "io/csv_layout.h"

#include <string.h>

// What the fields of a line hold.
typedef struct {
    int64_t filled, numbers;
    int64_t near_numbers; // the numbers, and what resembles one
    bool starts_with_number;
} census;

hc_csv_extent hc_csv_extent_of(hc_span line, char separator)
{
    hc_csv_extent extent = {0};
    hc_fields fields = hc_fields_of(line, separator);
    hc_span field;
    for (int64_t column = 0; hc_take_field(&fields, &field); column++) {
        if (field.start == field.end) continue;
        if (!extent.width) extent.gaps = column;
        extent.width = column + 1;
    }
    return extent;
}

static bool marks_missing_value(hc_span field)
{
    static const char *const marks[] = {"NA", "N/A", "null", "None", "missing", "?"};
    const size_t length = (size_t)(field.end - field.start);
    for (size_t m = 0; m < sizeof marks / sizeof *marks; m++)
        if (length == strlen(marks[m]) && !strncasecmp(field.start, marks[m], length)) return true;
    return *field.start == '#'; // what is no comment is a spreadsheet's error
}

// As "1.5.2", "12o", "$3" and "O.5" do, unlike "x1", "V10" and "2D survey of May".
static bool resembles_number(hc_span field)
{
    int64_t letters = 0, words = 0;
    for (const char *at = field.start + 1; at < field.end; at++)
        words += at[-1] == ' ' && hc_is_letter(*at);
    if (words > 1) return false;
    const bool is_full_width = field.end - field.start > 2 && !memcmp(field.start, "\xEF\xBC", 2);
    if (is_full_width && field.start[2] >= '\x90' && field.start[2] <= '\x99') return true;
    for (const char *at = field.start; at < field.end && letters < 2; at++) {
        const bool is_fraction = at > field.start && (at[-1] == '.' || at[-1] == ',');
        if (hc_is_digit(*at) && (!letters || is_fraction)) return true;
        letters += hc_is_letter(*at);
    }
    return marks_missing_value(field);
}

static census take_census(hc_span line, char separator)
{
    census seen = {0};
    hc_fields fields = hc_fields_of(line, separator);
    for (hc_span field; hc_take_field(&fields, &field);) {
        if (field.start == field.end) continue;
        double value;
        const bool is_number = hc_field_number(field, &value);
        if (!seen.filled++) seen.starts_with_number = is_number;
        seen.numbers += is_number;
        seen.near_numbers += is_number || resembles_number(field);
    }
    return seen;
}

// The first line that is plainly data; failing that, the first with any number; or a null span.
static hc_span find_model_row(hc_span text)
{
    hc_span any_number = {0};
    while (text.start < text.end) {
        const hc_span line = hc_take_line(&text);
        const census seen = take_census(line, hc_row_separator(line));
        if (seen.starts_with_number || 2 * seen.near_numbers > seen.filled) return line;
        if (seen.numbers && !any_number.start) any_number = line;
    }
    return any_number;
}

static char separator_of(hc_span row)
{
    const char separator = hc_row_separator(row);
    if (separator != ' ') return separator;
    const int64_t values = take_census(row, ' ').filled;
    // Under a lone number, "1,5" is more likely a row of two than a decimal comma.
    if (values == 1) return ',';
    // Tabs keep their empty cells, which a run of blanks would hide.
    return take_census(row, '\t').filled > 1 ? '\t' : ' ';
}

// Whether a line that is as wide as the data is unsafe to skip, as are "a,b,3" and "about 3".
static bool holds_number(hc_span line, char separator, int64_t width)
{
    if (width > 1) return take_census(line, separator).numbers;
    const census words = take_census(line, ' ');
    return words.numbers && words.filled <= 2;
}

hc_status hc_csv_find_layout(const char *name, hc_span text, hc_csv_layout *layout, hc_error *err)
{
    const hc_span model = find_model_row(text);
    if (!model.start)
        return hc_fail(err, HC_INVALID,
                       "%s has no numbers as text; if it holds raw ones, give read() their type "
                       "and shape",
                       name);
    const char separator = separator_of(model);
    const int64_t width = hc_csv_extent_of(model, separator).width;
    *layout = (hc_csv_layout){.body = text, .separator = separator};
    for (int64_t number = 1;; number++) {
        layout->first_line = number;
        const hc_span line = hc_take_line(&text);
        layout->row = hc_csv_extent_of(line, separator);
        if (line.start == model.start) return HC_OK;
        if (layout->row.width == width && holds_number(line, separator, width)) return HC_OK;
        if (!layout->row.width) continue;
        layout->body = text;
        layout->header = layout->row;
        layout->header_line = number;
    }
}
