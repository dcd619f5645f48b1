// Reads the points of a file, and refuses one that could be read in two ways.
#include <inttypes.h>
#include <math.h>

#include "base/reserve.h"
#include "base/text.h"
#include "mesh/mesh.h"
#include "mesh/sites.h"
#include "mesh/sites_layout.h"

typedef struct {
    double value;
    int64_t line;
} point_id;

typedef struct {
    const char *name;
    hc_sites_layout layout;
    hc_sites *sites;
    point_id *ids;
    int64_t line, point_capacity, id_capacity;
    hc_decimal_marks marks;
} reader;

#define refuse(reading, line, err, ...) hc_fail_line(err, (reading)->name, line, __VA_ARGS__)

static hc_status read_coordinate(reader *reading, hc_span field, int axis, double *value,
                                 hc_error *err)
{
    if (field.start == field.end)
        return refuse(reading, reading->line, err, "%c is missing", "xyz"[axis]);
    if (!hc_field_number(field, value) || !isfinite(*value))
        return refuse(reading, reading->line, err, "%c is '%.*s', which is not a finite number",
                      "xyz"[axis], HC_QUOTED(field));
    hc_decimal_marks_note(&reading->marks, field, reading->line);
    return HC_OK;
}

static hc_status refuse_id(const reader *reading, int64_t line, const char *id, const char *fault,
                           hc_error *err)
{
    return refuse(reading, line, err,
                  "the first of %d columns should be an id, but %s %s. %sName the columns in a "
                  "header, such as '%s id'",
                  reading->layout.column_count, id, fault,
                  reading->sites->dim == 2 ? "Is this a 3D file, for a 2D model? " : "",
                  reading->sites->dim == 2 ? "x y" : "x y z");
}

static hc_status read_id(reader *reading, hc_span field, hc_error *err)
{
    double value;
    if (!hc_field_number(field, &value) || !isfinite(value))
        return refuse(reading, reading->line, err, "the id is '%.*s', which is not a whole number",
                      HC_QUOTED(field));
    if (value != floor(value))
        return refuse_id(reading, reading->line, hc_format_number(value).text,
                         "is not a whole number", err);
    const int64_t index = reading->sites->count;
    if (!hc_reserve(&reading->ids, &reading->id_capacity, index + 1, sizeof *reading->ids))
        return hc_fail_memory(err);
    reading->ids[index] = (point_id){value, reading->line};
    return HC_OK;
}

static hc_status check_shape(const reader *reading, const hc_row *row, hc_error *err)
{
    const hc_sites_layout *layout = &reading->layout;
    const bool fits = row->count == layout->column_count;
    if (fits && (!layout->is_named || layout->columns[0] == 0)) return HC_OK;
    double value;
    if (layout->starts_with_number && row->fields[0].start < row->fields[0].end &&
        !hc_field_number(row->fields[0], &value))
        return refuse(reading, reading->line, err,
                      "'%.*s' is not a number; start a comment with '#', and separate all columns "
                      "as on line %" PRId64,
                      HC_QUOTED(row->fields[0]), layout->first_line);
    if (fits) return HC_OK;
    return refuse(reading, reading->line, err,
                  "this line has %d column%s, but line %" PRId64 " has %d", row->count,
                  row->count == 1 ? "" : "s", layout->first_line, layout->column_count);
}

static hc_status read_point(reader *reading, const hc_row *row, hc_error *err)
{
    const hc_sites_layout *layout = &reading->layout;
    hc_sites *sites = reading->sites;
    HC_TRY(check_shape(reading, row, err));
    if (sites->count == HC_MAX_MESH_CELLS)
        return refuse(reading, reading->line, err, "a mesh has at most %" PRId64 " cells",
                      HC_MAX_MESH_CELLS);
    if (!hc_reserve(&sites->points, &reading->point_capacity, sites->count + 1,
                    sizeof *sites->points))
        return hc_fail_memory(err);
    double *point = sites->points[sites->count];
    point[2] = 0;
    for (int axis = 0; axis < sites->dim; axis++)
        HC_TRY(
            read_coordinate(reading, row->fields[layout->columns[axis]], axis, &point[axis], err));
    if (layout->id_column >= 0) HC_TRY(read_id(reading, row->fields[layout->id_column], err));
    sites->count++;
    return HC_OK;
}

static int compare_ids(const void *left, const void *right)
{
    const point_id *a = left, *b = right;
    if (a->value != b->value) return a->value < b->value ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

/// Whole numbers that repeat are more likely the x of a lattice.
static hc_status check_ids_differ(reader *reading, hc_error *err)
{
    point_id *ids = reading->ids;
    if (!ids) return HC_OK;
    qsort(ids, (size_t)reading->sites->count, sizeof *ids, compare_ids);
    for (int64_t i = 1; i < reading->sites->count; i++)
        if (ids[i].value == ids[i - 1].value)
            return refuse_id(reading, ids[i].line, hc_format_number(ids[i].value).text,
                             "comes twice", err);
    return HC_OK;
}

/// 'id x y' has as many columns as 'x y z'.
static hc_status check_x_is_not_an_id(const reader *reading, hc_error *err)
{
    const hc_sites *sites = reading->sites;
    if (reading->layout.is_named || reading->ids || sites->count < 3) return HC_OK;
    const double start = sites->points[0][0] == 1;
    for (int64_t i = 0; i < sites->count; i++)
        if (sites->points[i][0] != start + (double)i) return HC_OK;
    return refuse(reading, reading->layout.first_line, err,
                  "the first column counts the lines like an id, which leaves too few for a point "
                  "in %dD. If it is x, name the columns in a header, such as '%s'",
                  sites->dim, sites->dim == 2 ? "x y" : "x y z");
}

static hc_status read_points(reader *reading, hc_error *err)
{
    const hc_sites_layout *layout = &reading->layout;
    hc_span text = layout->data;
    for (reading->line = layout->first_line; text.start < text.end; reading->line++) {
        hc_row row;
        hc_row_split(hc_take_line(&text), layout->separator, &row);
        if (row.count) HC_TRY(read_point(reading, &row, err));
    }
    if (layout->count_line && layout->stated_count != (double)reading->sites->count)
        return refuse(reading, layout->count_line, err,
                      "%s alone is neither a point nor the number of points, which is %" PRId64,
                      hc_format_number(layout->stated_count).text, reading->sites->count);
    HC_TRY(hc_decimal_marks_check(&reading->marks, reading->name, layout->separator, err));
    HC_TRY(check_ids_differ(reading, err));
    return check_x_is_not_an_id(reading, err);
}

hc_status hc_sites_parse(hc_sites *sites, const char *name, const char *bytes, size_t length,
                         hc_error *err)
{
    sites->count = 0;
    sites->points = NULL;
    hc_span text;
    HC_TRY(hc_table_text(name, bytes, length, &text, err));
    reader reading = {.name = name, .sites = sites};
    HC_TRY(hc_sites_find_layout(name, text, sites->dim, &reading.layout, err));
    const hc_status status = read_points(&reading, err);
    free(reading.ids);
    return status;
}
