// A line of a table of numbers, as people, programs and spreadsheets write it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { HC_MAX_COLUMNS = 64 };

/// Part of a text, which it borrows.
typedef struct {
    const char *start, *end;
} hc_span;

typedef struct {
    int count; ///< up to the last field that is not empty; later ones than HC_MAX_COLUMNS are lost
    hc_span fields[HC_MAX_COLUMNS]; ///< without quotes, or blanks around them
} hc_row;

/// Takes the first line off `text`. It ends at LF, CRLF or CR.
hc_span hc_take_line(hc_span *text);

/// What separates the fields of `line`: ';', ',', or ' ' for any run of blanks.
char hc_row_separator(hc_span line);

/// Stops at a comment, which starts with `#`.
void hc_row_split(hc_span line, char separator, hc_row *row);

/// False unless the whole field is a number. It may have a decimal comma or Fortran's D.
bool hc_field_number(hc_span field, double *value);
