// Where the numbers of a CSV file begin, below any titles and header, and how they are separated.
#pragma once

#include "base/row.h"

/// The extent of a row, in fields.
typedef struct {
    int64_t gaps;  ///< empty ones before the first that is not
    int64_t width; ///< up to the last that is not empty; 0 for a blank row or a comment
} hc_csv_extent;

typedef struct {
    hc_span body;       ///< all below the header
    int64_t first_line; ///< of numbers, from 1
    char separator;
    hc_csv_extent row;    ///< of that line, and so of all
    hc_csv_extent header; ///< of the last line of words above it
    int64_t header_line;  ///< or 0
} hc_csv_layout;

/// A row of numbers with a mistake in it counts as data, for the caller to refuse.
/// `name` is for messages.
hc_status hc_csv_find_layout(const char *name, hc_span text, hc_csv_layout *layout, hc_error *err);

hc_csv_extent hc_csv_extent_of(hc_span line, char separator);
