// A line of a table of numbers, as people, programs and spreadsheets write it.
#pragma once

#include <inttypes.h>
#include <stddef.h>

#include "base/box.h"
#include "base/error.h"

enum { HC_MAX_COLUMNS = 64 };

/// Part of a text, which it borrows.
typedef struct {
    const char *start, *end;
} hc_span;

typedef struct {
    int count; ///< up to the last field that is not empty; later ones than HC_MAX_COLUMNS are lost
    hc_span fields[HC_MAX_COLUMNS];
} hc_row;

static inline bool hc_is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool hc_is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

/// The arguments for "%.*s".
#define HC_QUOTED(span) (int)hc_lesser((span).end - (span).start, 40), (span).start

/// Refuses a line of the file called `name`.
#define hc_fail_line(err, name, line, format, ...) \
    hc_fail(err, HC_INVALID, "%s:%" PRId64 ": " format, name, line, __VA_ARGS__)

/// The text in a file's bytes, without a byte-order mark. `name` is for messages.
hc_status hc_table_text(const char *name, const char *bytes, size_t length, hc_span *text,
                        hc_error *err);

/// Takes the first line off `text`. It ends at LF, CRLF or CR.
hc_span hc_take_line(hc_span *text);

/// What separates the fields of `line`: ';', ',', or ' ' for any run of blanks.
char hc_row_separator(hc_span line);

/// The fields of a line of any length, up to a comment, which starts with `#`.
typedef struct {
    hc_span rest;
    char separator;
    bool has_tab, ended;
} hc_fields;

/// `separator` may also be a tab, so that two in a row have an empty field between them.
hc_fields hc_fields_of(hc_span line, char separator);

/// False after the last field. A field has no quotes, or blanks around it, and may be empty.
bool hc_take_field(hc_fields *fields, hc_span *field);

void hc_row_split(hc_span line, char separator, hc_row *row);

/// False unless the whole field is a number. It may have a decimal comma or Fortran's D.
bool hc_field_number(hc_span field, double *value);

/// The axis in a name such as "X", "x (m)", "pos_x", "xcoord" or ParaView's "Points:0", or -1.
int hc_axis_named(hc_span name);

/// The decimal marks that a table's numbers have had so far. Starts zeroed.
typedef struct {
    hc_span comma, point;           ///< the first number with each
    int64_t comma_line, point_line; ///< or 0
    bool has_plain_comma;           ///< one that cannot be a thousands separator
} hc_decimal_marks;

void hc_decimal_marks_note(hc_decimal_marks *marks, hc_span number, int64_t line);

/// Refuses commas that may separate thousands.
hc_status hc_decimal_marks_check(const hc_decimal_marks *marks, const char *name, char separator,
                                 hc_error *err);
