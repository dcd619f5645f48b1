// The reference interpreter's arrays from files.
#include "testing.h"

#include <math.h>

#include "reference_private.h"

enum { SMALL = 4096 }; // values

static int64_t values_from_axis(const ref_array *array, int first)
{
    int64_t count = 1;
    for (int axis = first; axis < array->file.rank; axis++) count *= array->file.shape[axis];
    return count;
}

const ref_array *ref_open_array(reference *ref, const char *path)
{
    for (int k = 0; k < ref->arrays.count; k++)
        if (!strcmp(ref->arrays.items[k]->path, path)) return ref->arrays.items[k];
    hc_array *file;
    hc_error err;
    assert_ok(hc_array_open(&(hc_array_request){path}, &file, &err), err);
    ref_array *array = HC_NEW(&ref->lasting, ref_array, 1);
    *array = (ref_array){path, *file};
    array->values = HC_NEW(&ref->lasting, double, values_from_axis(array, 0));
    const int64_t first[HC_ARRAY_MAX_RANK] = {0};
    assert_ok(hc_array_read_box(file, first, file->shape, array->values, &err), err);
    hc_array_close(file);
    HC_PUSH(&ref->lasting, ref->arrays, array);
    return array;
}

double ref_element(const reference *ref, const ref_term *term, const double *indices)
{
    int64_t offset = 0;
    for (int axis = 0; axis < term->indices.count; axis++) {
        const int64_t length = term->array->file.shape[axis];
        const double index = indices[axis];
        if (!(index >= 0 && index < (double)length && index == floor(index))) return NAN;
        offset = offset * length + (int64_t)index;
    }
    const double value = term->array->values[offset];
    return term->level == REF_REAL ? ref_round(ref, value) : value;
}

static const ref_term *element(reference *ref, ref_term *term)
{
    term->kind = REF_ELEMENT;
    term->level = REF_FIXED;
    for (int axis = 0; axis < term->indices.count; axis++) {
        const ref_term *index = term->indices.items[axis];
        if (index->level > term->level) term->level = index->level;
        term->changing |= index->changing;
    }
    if (term->level <= REF_UNIFORM)
        return ref_number(ref, ref_value_at(ref, term, 0), term->level, term->changing);
    term->level = REF_REAL;
    return term;
}

const ref_term *ref_index(reference *ref, const ref_term *part, const ref_term *const *indices,
                          int count)
{
    ref_term *term = ref_new_term(ref, (ref_term){.kind = REF_TUPLE, .array = part->array});
    for (int k = 0; k < part->indices.count; k++)
        HC_PUSH(&ref->scratch, term->indices, part->indices.items[k]);
    for (int k = 0; k < count; k++) HC_PUSH(&ref->scratch, term->indices, indices[k]);
    if (term->indices.count == term->array->file.rank) return element(ref, term);

    const bool acts_as_tuple = values_from_axis(term->array, term->indices.count) <= SMALL;
    for (int64_t k = 0; acts_as_tuple && k < ref_length(term); k++) {
        const ref_term *index = ref_number(ref, (double)k, REF_CONSTANT, false);
        HC_PUSH(&ref->scratch, term->parts, ref_index(ref, term, &index, 1));
    }
    return term;
}

int64_t ref_length(const ref_term *tuple)
{
    return tuple->array ? tuple->array->file.shape[tuple->indices.count] : tuple->parts.count;
}
