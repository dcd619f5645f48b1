// Reads a table of numbers in text, and refuses one that could be read in two ways.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/reserve.h"
#include "io/csv_layout.h"
#include "io/stored.h"

enum { MAX_FILE_BYTES = 1 << 30 };

typedef struct {
    const char *name;
    hc_csv_layout layout;
    hc_decimal_marks marks;
    int64_t line, rows, columns;
    int64_t blank_line; // the latest, or 0
    bool has_swapped_axes;
    double *values;
    int64_t count, capacity;
} reader;

#define refuse(reading, line, err, ...) hc_fail_line(err, (reading)->name, line, __VA_ARGS__)

static hc_status read_value(reader *reading, hc_span field, int64_t column, hc_error *err)
{
    double value;
    if (field.start == field.end)
        return refuse(reading, reading->line, err, "column %" PRId64 " is empty", column + 1);
    if (!hc_field_number(field, &value))
        return refuse(reading, reading->line, err,
                      "'%.*s' in column %" PRId64 " is not a number; if this line is not data, "
                      "start it with '#'",
                      HC_QUOTED(field), column + 1);
    if (isinf(value) && hc_is_digit(field.end[-1]))
        return refuse(reading, reading->line, err, "'%.*s' is too large for f64", HC_QUOTED(field));
    hc_decimal_marks_note(&reading->marks, field, reading->line);
    if (!hc_reserve(&reading->values, &reading->capacity, reading->count + 1, sizeof value))
        return hc_fail_memory(err);
    reading->values[reading->count++] = value;
    return HC_OK;
}

static hc_status check_extent(const reader *reading, hc_csv_extent row, hc_error *err)
{
    const hc_csv_layout *layout = &reading->layout;
    if (row.gaps < layout->row.gaps)
        return refuse(reading, layout->first_line, err,
                      "column %" PRId64 " is empty; if this line is a header above an index "
                      "column, leave out both (header=False and index=False in pandas)",
                      row.gaps + 1);
    if (row.width == layout->row.width) return HC_OK;
    const bool may_be_decimal = layout->separator == ',' && row.width + layout->row.width == 3;
    return refuse(reading, reading->line, err,
                  "this line has %" PRId64 " column%s, but line %" PRId64 " has %" PRId64 "%s",
                  row.width, row.width == 1 ? "" : "s", layout->first_line, layout->row.width,
                  may_be_decimal ? "; a single column needs decimal points, not commas" : "");
}

// A single column's empty cell looks like a blank row, and skipping it would shift all below.
static hc_status check_blank_row(reader *reading, hc_span line, hc_csv_extent row, hc_error *err)
{
    const size_t length = (size_t)(line.end - line.start);
    const bool may_be_cell =
        reading->rows || reading->layout.header_line || memchr(line.start, '"', length);
    if (!row.width && may_be_cell && !memchr(line.start, '#', length))
        reading->blank_line = reading->line;
    if (!row.width || !reading->blank_line || reading->columns > 1) return HC_OK;
    return refuse(reading, reading->blank_line, err, "%s",
                  "in a single column, an empty line may be a missing value; fill it or delete it");
}

static hc_status read_row(reader *reading, hc_span line, hc_error *err)
{
    const hc_csv_layout *layout = &reading->layout;
    const hc_csv_extent row = hc_csv_extent_of(line, layout->separator);
    HC_TRY(check_blank_row(reading, line, row, err));
    if (!row.width) return HC_OK;
    hc_fields fields = hc_fields_of(line, layout->separator);
    hc_span field;
    for (int64_t column = 0; column < row.width && hc_take_field(&fields, &field); column++)
        if (column >= layout->row.gaps) HC_TRY(read_value(reading, field, column, err));
    reading->rows++;
    return check_extent(reading, row, err);
}

// Whether `count` values, `stride` apart, go up by one from `first`.
static bool count_up(const double *values, int64_t count, int64_t stride, double first)
{
    for (int64_t n = 0; n < count; n++)
        if (values[n * stride] != first + (double)n) return false;
    return true;
}

// pandas and R write the numbers of the rows under an empty heading, or under none.
static hc_status check_no_index_column(const reader *reading, hc_error *err)
{
    const hc_csv_layout *layout = &reading->layout;
    const hc_csv_extent header = layout->header, row = layout->row;
    const bool has_empty_heading = header.width == row.width && header.gaps > row.gaps;
    const bool lacks_heading =
        header.width == row.width - 1 && header.width > 1 && reading->rows > 1 &&
        count_up(reading->values, reading->rows, reading->columns, reading->values[0] == 1);
    if (!has_empty_heading && !lacks_heading) return HC_OK;
    return refuse(reading, layout->header_line, err, "%s",
                  "the first column has no heading, like an index; leave it out (index=False in "
                  "pandas), or give it a name if it is data");
}

// pandas heads columns that have no names with their numbers. Two could well be data.
static hc_status check_no_numbered_header(const reader *reading, hc_error *err)
{
    const hc_csv_layout *layout = &reading->layout;
    if (layout->header_line || reading->columns < 3 ||
        reading->marks.point_line <= layout->first_line ||
        !count_up(reading->values, reading->columns, 1, 0))
        return HC_OK;
    return refuse(reading, layout->first_line, err, "%s",
                  "this line numbers the columns like a header; leave it out (header=False in "
                  "pandas), or write its 0 as 0.0 if it is data");
}

// "0,5" is two columns, unless a lone heading or a fraction such as that of "0,05" casts doubt.
static hc_status check_not_one_column(const reader *reading, hc_error *err)
{
    const hc_csv_layout *layout = &reading->layout;
    if (layout->separator != ',' || layout->row.width != 2 || reading->marks.point_line)
        return HC_OK;
    hc_span text = layout->body, doubtful = {0};
    int64_t doubtful_line = 0;
    for (int64_t number = layout->header_line + 1; text.start < text.end; number++) {
        const hc_span line = hc_take_line(&text);
        hc_row row;
        hc_row_split(line, ',', &row);
        if (!row.count) continue;
        const hc_span fraction = row.fields[1], whole = {row.fields[0].start, fraction.end};
        double value;
        if (!hc_field_number(whole, &value)) return HC_OK;
        const bool is_padded = *fraction.start == '0' && fraction.end - fraction.start > 1;
        if (doubtful_line || !(is_padded || layout->header.width == 1)) continue;
        doubtful = whole;
        doubtful_line = number;
    }
    if (!doubtful_line) return HC_OK;
    return refuse(reading, doubtful_line, err,
                  "'%.*s' may be two columns or have a decimal comma; use a decimal point, or put "
                  "a space after the comma",
                  HC_QUOTED(doubtful));
}

// The axis of a heading such as "y" or "Z [m]", but not of prose such as "y is depth"; or -1.
static int axis_of_heading(hc_span heading)
{
    const char *blank = memchr(heading.start, ' ', (size_t)(heading.end - heading.start));
    return blank && blank + 1 < heading.end && hc_is_letter(blank[1]) ? -1 : hc_axis_named(heading);
}

// Goes by the last line that heads each column with an axis. NumPy writes that as a comment.
static bool has_swapped_axes(const reader *reading, hc_span text)
{
    bool is_swapped = false;
    for (int64_t number = 1; number < reading->layout.first_line; number++) {
        hc_span line = hc_take_line(&text);
        while (line.start < line.end && strchr("# ", *line.start)) line.start++;
        hc_row row;
        hc_row_split(line, hc_row_separator(line), &row);
        bool is_header = row.count == reading->columns, descends = false;
        for (int column = 0, before = 0; is_header && column < row.count; column++) {
            const int axis = axis_of_heading(row.fields[column]);
            is_header = axis >= 0;
            descends |= axis < before;
            before = axis;
        }
        if (is_header) is_swapped = descends;
    }
    return is_swapped;
}

static hc_status read_table(reader *reading, const char *bytes, size_t length, hc_error *err)
{
    hc_csv_layout *layout = &reading->layout;
    hc_span text;
    HC_TRY(hc_table_text(reading->name, bytes, length, &text, err));
    HC_TRY(hc_csv_find_layout(reading->name, text, layout, err));
    reading->columns = layout->row.width - layout->row.gaps;
    reading->has_swapped_axes = has_swapped_axes(reading, text);
    text = layout->body;
    for (reading->line = layout->header_line + 1; text.start < text.end; reading->line++)
        HC_TRY(read_row(reading, hc_take_line(&text), err));
    HC_TRY(hc_decimal_marks_check(&reading->marks, reading->name, layout->separator, err));
    HC_TRY(check_no_index_column(reading, err));
    HC_TRY(check_no_numbered_header(reading, err));
    return check_not_one_column(reading, err);
}

hc_status hc_csv_open(hc_stored *stored, const hc_array_request *request, hc_error *err)
{
    if (stored->file_bytes > MAX_FILE_BYTES)
        return hc_fail(err, HC_INVALID,
                       "%s has %s, and a text file can have at most 1 GiB; save it as .npy or HDF5",
                       stored->path, hc_format_bytes((double)stored->file_bytes).text);
    char *bytes = malloc((size_t)stored->file_bytes);
    if (!bytes) return hc_fail_memory(err);
    reader reading = {.name = stored->path};
    hc_status status = hc_stored_bytes(stored, bytes, stored->file_bytes, 0, err);
    if (!status) status = read_table(&reading, bytes, (size_t)stored->file_bytes, err);
    free(bytes);

    const bool is_list = reading.columns == 1 && request->rank != 2;
    stored->array =
        (hc_array){is_list ? 1 : 2, {reading.rows, reading.columns}, reading.has_swapped_axes};
    stored->table = reading.values;
    stored->read = hc_dense_read;
    hc_dtype_find('f', sizeof(double), HC_HOST_IS_BIG_ENDIAN, &stored->type);
    return status;
}
