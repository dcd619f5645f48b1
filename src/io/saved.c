#include "io/saved.h"

#include <stdlib.h>
#include <string.h>

#include "base/component.h"

enum { SLAB_VALUES = 1 << 20 };

const hc_saved_array *hc_saved_find(const hc_saved *saved, const char *name)
{
    for (int a = 0; a < saved->array_count; a++)
        if (strcmp(saved->arrays[a].quantity.name, name) == 0) return &saved->arrays[a];
    return NULL;
}

// The component that `name` stands for, or HC_WHOLE if it is none of this tuple's.
static int component_named(const hc_quantity *tuple, const char *name)
{
    const size_t length = strlen(tuple->name);
    if (!tuple->is_tuple || strncmp(name, tuple->name, length) != 0) return HC_WHOLE;
    for (int c = 0; c < tuple->components; c++) {
        hc_short_text numbered;
        snprintf(numbered.text, sizeof numbered.text, "(%d)", c);
        if (strcmp(name + length, numbered.text) == 0 ||
            strcmp(name + length, hc_component_suffix(tuple, c).text) == 0)
            return c;
    }
    return HC_WHOLE;
}

static hc_status fail_unknown(const hc_saved *saved, const char *name, hc_error *err)
{
    hc_text list = {0};
    for (int a = 0; a < saved->array_count; a++) {
        const hc_quantity *known = &saved->arrays[a].quantity;
        hc_text_add(&list, "%s%s", a ? ", " : "", known->name);
        if (known->is_tuple)
            hc_text_add(&list, " (%s%s to %s%s)", known->name, hc_component_suffix(known, 0).text,
                        known->name, hc_component_suffix(known, known->components - 1).text);
    }
    char *names;
    HC_TRY(hc_text_finish(&list, &names, err));
    hc_error_set(err, HC_INVALID, "%s has no %s '%s'; it has %s", saved->path.text,
                 saved->is_snapshot ? "field" : "probe", name, *names ? names : "none");
    free(names);
    return HC_INVALID;
}

hc_status hc_saved_select(const hc_saved *saved, const char *name, hc_saved_part *part,
                          hc_error *err)
{
    for (int a = 0; a < saved->array_count; a++) {
        const hc_quantity *quantity = &saved->arrays[a].quantity;
        *part = (hc_saved_part){&saved->arrays[a], component_named(quantity, name)};
        if (part->component != HC_WHOLE || strcmp(name, quantity->name) == 0) return HC_OK;
    }
    return fail_unknown(saved, name, err);
}

char *hc_saved_part_name(hc_saved_part part)
{
    const hc_quantity *quantity = &part.array->quantity;
    const hc_short_text suffix = part.component == HC_WHOLE
                                     ? (hc_short_text){""}
                                     : hc_component_suffix(quantity, part.component);
    char *name;
    return asprintf(&name, "%s%s", quantity->name, suffix.text) < 0 ? NULL : name;
}

// `shape` is what the rest of the file calls for.
static hc_status open_array(const hc_saved *saved, const char *name, int rank, const int64_t *shape,
                            hc_array **array, hc_error *err)
{
    const hc_array_request request = {
        .path = saved->path.text, .dataset = name, .rank = rank, .shape = shape};
    return hc_array_open(&request, array, err);
}

hc_status hc_saved_table(const hc_saved *saved, const char *name, int64_t rows, int columns,
                         double **values, hc_error *err)
{
    const int64_t shape[] = {rows, columns};
    hc_array *array;
    *values = NULL;
    HC_TRY(open_array(saved, name, columns ? 2 : 1, shape, &array, err));
    *values = calloc((size_t)rows, (size_t)hc_greater(columns, 1) * sizeof **values);
    const hc_status status = *values
                                 ? hc_array_read_box(array, (int64_t[]){0, 0}, shape, *values, err)
                                 : hc_fail_memory(err);
    hc_array_close(array);
    return status;
}

int hc_saved_shape(const hc_saved_array *array, int64_t shape[HC_AXES + 1])
{
    for (int d = 0; d < array->dim; d++) shape[d] = array->size[array->dim - 1 - d];
    shape[array->dim] = array->quantity.components;
    return array->dim + array->quantity.is_tuple;
}

void hc_reader_open(hc_reader *reader, const hc_saved *saved, hc_saved_part part, hc_box box,
                    hc_error *err)
{
    const hc_saved_array *array = part.array;
    const int components = array->quantity.components;
    *reader = (hc_reader){.component = part.component,
                          .box = box,
                          .stored = {.dim = array->dim,
                                     .size = {array->size[0], array->size[1], array->size[2]},
                                     .element_bytes = sizeof(double),
                                     .boxes = &reader->box,
                                     .box_count = 1,
                                     .components = array->quantity.is_tuple ? components : 0},
                          .slab = {&reader->stored, hc_lesser(hc_ceil_div(SLAB_VALUES, components),
                                                              hc_box_cells(&box) + 1)},
                          .err = err};
    int64_t shape[HC_AXES + 1];
    const int rank = hc_saved_shape(array, shape);
    reader->values = calloc((size_t)(reader->slab.max_cells * components), sizeof(double));
    reader->status = reader->values
                         ? open_array(saved, array->quantity.name, rank, shape, &reader->array, err)
                         : hc_fail_memory(err);
}

bool hc_reader_next(hc_reader *reader)
{
    if (reader->status || !hc_slab_next(&reader->slab)) return false;
    hc_piece *piece = &reader->piece;
    *piece = reader->stored;
    piece->boxes = &reader->slab.box;
    int64_t lo[HC_AXES + 1] = {0}, hi[HC_AXES + 1];
    for (int d = 0; d < piece->dim; d++) {
        lo[d] = piece->boxes->lo[piece->dim - 1 - d];
        hi[d] = piece->boxes->hi[piece->dim - 1 - d];
    }
    hi[piece->dim] = piece->components;
    reader->status = hc_array_read_box(reader->array, lo, hi, reader->values, reader->err);
    if (reader->status) return false;

    // HDF5 is slow to pick out one component itself.
    if (reader->component == HC_WHOLE) return true;
    for (int64_t cell = 0, cells = hc_piece_cells(piece); cell < cells; cell++)
        reader->values[cell] = reader->values[cell * piece->components + reader->component];
    piece->components = 0;
    return true;
}

hc_status hc_reader_close(hc_reader *reader)
{
    hc_array_close(reader->array);
    free(reader->values);
    return reader->status;
}
