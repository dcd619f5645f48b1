#include "mesh/sites_layout.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    int64_t line; ///< 0 if there is no header
    int column_count, columns[HC_AXES];
    bool may_be_prose; ///< so it is ignored if it does not fit the data
} header;

/// Changes `found` only if the line names x and y. NumPy writes its header as a comment.
static void look_for_header(hc_span line, int64_t number, header *found)
{
    const char *start = line.start;
    while (start < line.end && strchr("#% \t", *start)) start++;
    const bool is_comment = memchr(line.start, '#', (size_t)(start - line.start));
    const char *label_end = memmem(start, (size_t)(line.end - start), ": ", 2);
    line.start = label_end ? label_end + 2 : start;

    hc_row row;
    const char separator = hc_row_separator(line);
    hc_row_split(line, separator, &row);
    header seen = {number, row.count, {-1, -1, -1}};
    int others = row.count;
    for (int column = 0; column < row.count; column++) {
        const hc_span name = row.fields[column];
        const int axis = hc_axis_named(name);
        if (axis < 0) continue;
        others -= seen.columns[axis] < 0;
        // Of "x" and "velocity_x", the shorter is the coordinate.
        const hc_span *rival = seen.columns[axis] < 0 ? NULL : &row.fields[seen.columns[axis]];
        if (!rival || name.end - name.start < rival->end - rival->start)
            seen.columns[axis] = column;
    }
    seen.may_be_prose = is_comment || label_end || (separator == ' ' && others > 1);
    if (seen.columns[0] < 0 || seen.columns[1] < 0) return;
    if (!seen.may_be_prose || !found->line || found->may_be_prose) *found = seen;
}

static int count_leading_gaps(const hc_row *row)
{
    int gaps = 0;
    while (gaps < row->count && row->fields[gaps].start == row->fields[gaps].end) gaps++;
    return gaps;
}

static int count_numbers(const hc_row *row)
{
    int numbers = 0;
    double value;
    for (int column = 0; column < row->count; column++)
        numbers += hc_field_number(row->fields[column], &value);
    return numbers;
}

static bool is_all_numbers(const hc_row *row)
{
    return row->count && count_numbers(row) == row->count - count_leading_gaps(row);
}

/// A damaged first point must be refused rather than skipped as a title. It has as many fields as
/// the line after it, and half of them are numbers. If so, splits it as that line is split.
static bool is_damaged_point(hc_span line, hc_span rest, char *separator, hc_row *row)
{
    if (!row->count) return false;
    hc_row next = {0}, alike;
    char next_separator = ' ';
    while (!next.count && rest.start < rest.end) {
        const hc_span next_line = hc_take_line(&rest);
        next_separator = hc_row_separator(next_line);
        hc_row_split(next_line, next_separator, &next);
    }
    hc_row_split(line, next_separator, &alike);
    if (alike.count != next.count || 2 * count_numbers(&alike) < alike.count ||
        count_numbers(&next) < count_numbers(&alike))
        return false;
    *separator = next_separator;
    *row = alike;
    return true;
}

static hc_status follow_header(const char *name, const header *names, int dim,
                               hc_sites_layout *layout, hc_error *err)
{
    // R and pandas give their row numbers no name.
    const int unnamed = layout->column_count - names->column_count;
    if (unnamed != 0 && unnamed != 1)
        return hc_fail(
            err, HC_INVALID,
            "%s:%" PRId64 ": the header on line %" PRId64 " names %d columns, but this line has %d",
            name, layout->first_line, names->line, names->column_count, layout->column_count);
    if ((names->columns[2] >= 0) != (dim == 3))
        return hc_fail(err, HC_INVALID,
                       "%s:%" PRId64 ": the header names %s column z, but the model is %dD", name,
                       names->line, dim == 3 ? "no" : "a", dim);
    layout->is_named = true;
    layout->id_column = unnamed ? 0 : -1;
    for (int axis = 0; axis < dim; axis++) layout->columns[axis] = names->columns[axis] + unnamed;
    return HC_OK;
}

static hc_status assign_columns(const char *name, const header *names, const hc_row *first, int dim,
                                hc_sites_layout *layout, hc_error *err)
{
    double value;
    layout->column_count = first->count;
    layout->starts_with_number = hc_field_number(first->fields[0], &value);
    if (names->line && (!names->may_be_prose || names->column_count == first->count))
        return follow_header(name, names, dim, layout, err);
    const int gaps = count_leading_gaps(first), values = first->count - gaps;
    if (values != dim && values != dim + 1)
        return hc_fail(
            err, HC_INVALID,
            "%s:%" PRId64 ": this line has %d column%s, but a point in %dD is '%s', after an "
            "optional id%s",
            name, layout->first_line, values, values == 1 ? "" : "s", dim,
            dim == 3 ? "x y z" : "x y", values > dim ? "; name the columns in a header" : "");
    layout->id_column = values > dim ? gaps : -1;
    for (int axis = 0; axis < dim; axis++) layout->columns[axis] = first->count - dim + axis;
    return HC_OK;
}

hc_status hc_sites_find_layout(const char *name, hc_span text, int dim, hc_sites_layout *layout,
                               hc_error *err)
{
    *layout = (hc_sites_layout){0};
    header names = {0};
    for (int64_t number = 1; text.start < text.end; number++) {
        layout->data = text;
        layout->first_line = number;
        const hc_span line = hc_take_line(&text);
        hc_row row;
        layout->separator = hc_row_separator(line);
        hc_row_split(line, layout->separator, &row);
        const bool follows_header = names.line && !names.may_be_prose;
        if (row.count == 1 && !layout->count_line &&
            hc_field_number(row.fields[0], &layout->stated_count) && layout->stated_count >= 1)
            layout->count_line = number;
        else if (is_all_numbers(&row) || is_damaged_point(line, text, &layout->separator, &row) ||
                 (follows_header && count_numbers(&row)))
            return assign_columns(name, &names, &row, dim, layout, err);
        else
            look_for_header(line, number, &names);
    }
    return hc_fail(err, HC_INVALID, "%s has no points: no line holds just the numbers '%s'", name,
                   dim == 3 ? "x y z" : "x y");
}
