// What the top of a file of points says about the rest.
#pragma once

#include "base/box.h"
#include "base/error.h"
#include "base/row.h"

typedef struct {
    hc_span data;       ///< from the first point on
    int64_t first_line; ///< of `data`, from 1
    char separator;
    int column_count;
    int columns[HC_AXES];    ///< of the coordinates
    int id_column;           ///< a column that is only assumed to hold ids, or -1
    bool is_named;           ///< by a header
    bool starts_with_number; ///< as every line must then, even in a column that is ignored
    double stated_count;     ///< of points, on a line of its own above them
    int64_t count_line;      ///< that line, or 0
} hc_sites_layout;

/// Reads past titles and a header. `name` is for messages.
hc_status hc_sites_find_layout(const char *name, hc_span text, int dim, hc_sites_layout *layout,
                               hc_error *err);
