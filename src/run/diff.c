// Two files are read in step, a slab of each at a time.
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "halocline/results.h"
#include "io/mesh_tables.h"
#include "run/finished.h"

// Geometry that agrees this closely, for its size, is the same.
static const double rounding = 1e-9;

typedef struct {
    hc_saved files[2];
    const hc_diff_options *options;
    hc_diff_result *result;
} comparison;

// Squares are summed as fractions of the largest, so that none overflows or vanishes.
typedef struct {
    double largest, squares, scale, values[2];
    int64_t count, place, not_finite[2];
} tally;

// `first` values precede these.
static void add_values(tally *sum, const double *a, const double *b, int64_t count, int64_t first)
{
    tally t = *sum;
    for (int64_t n = 0; n < count; n++) {
        if (!isfinite(a[n]) || !isfinite(b[n])) {
            t.not_finite[0] += !isfinite(a[n]);
            t.not_finite[1] += !isfinite(b[n]);
            continue;
        }
        const double gap = fabs(a[n] - b[n]);
        const double size = fabs(a[n]) > fabs(b[n]) ? fabs(a[n]) : fabs(b[n]);
        t.count++;
        t.scale = size > t.scale ? size : t.scale;
        if (gap > t.largest) {
            t.squares = 1 + t.squares * (t.largest / gap) * (t.largest / gap);
            t.largest = gap;
            t.place = first + n;
            t.values[0] = a[n];
            t.values[1] = b[n];
        } else if (gap > 0) {
            t.squares += (gap / t.largest) * (gap / t.largest);
        }
    }
    *sum = t;
}

static int64_t first_step(const hc_saved *file) { return file->step - file->rows; }

// All of a snapshot's array, or the rows of a probe that both files have.
static hc_box compared_box(const comparison *both, int side, const hc_saved_array *array)
{
    const hc_saved *own = &both->files[side], *other = &both->files[!side];
    hc_box box = hc_saved_box(array);
    if (own->is_snapshot) return box;
    box.lo[1] = hc_greater(first_step(other) - first_step(own), 0);
    box.hi[1] = hc_lesser(other->step, own->step) - first_step(own);
    return box;
}

static hc_status add_arrays(const comparison *both, const hc_saved_part parts[2], tally *sum,
                            hc_error *err)
{
    hc_reader a, b;
    hc_reader_open(&a, &both->files[0], parts[0], compared_box(both, 0, parts[0].array), err);
    hc_reader_open(&b, &both->files[1], parts[1], compared_box(both, 1, parts[1].array), err);
    while (hc_reader_next(&a) && hc_reader_next(&b)) {
        const int each = hc_values_per_cell(&a.piece);
        add_values(sum, a.values, b.values, hc_piece_cells(&a.piece) * each, a.slab.first * each);
    }
    const hc_status of_b = hc_reader_close(&b), of_a = hc_reader_close(&a);
    return of_b ? of_b : of_a;
}

static void locate(const comparison *both, hc_saved_part part, int64_t place, hc_difference *field)
{
    const hc_saved_array *array = part.array;
    const hc_box box = compared_box(both, 0, array);
    const int each = part.component == HC_WHOLE ? array->quantity.components : 1;
    field->rank = array->dim + array->quantity.is_tuple;
    field->index[array->dim] = part.component == HC_WHOLE ? place % each : part.component;
    place /= each;
    for (int axis = 0; axis < array->dim; axis++) {
        const int64_t extent = box.hi[axis] - box.lo[axis];
        field->index[array->dim - 1 - axis] = box.lo[axis] + place % extent;
        place /= extent;
    }
}

static hc_status fail_shapes(const comparison *both, const char *name, const int ranks[2],
                             int64_t shapes[2][HC_AXES + 1], hc_error *err)
{
    return hc_fail(err, HC_INVALID, "%s has shape %s in %s, but %s in %s", name,
                   hc_format_shape(ranks[0], shapes[0]).text, both->files[0].path.text,
                   hc_format_shape(ranks[1], shapes[1]).text, both->files[1].path.text);
}

// Probes may differ in their steps.
static hc_status check_shapes(const comparison *both, const hc_saved_part parts[2], hc_error *err)
{
    int64_t shapes[2][HC_AXES + 1];
    const int ranks[] = {hc_saved_shape(parts[0].array, shapes[0]),
                         hc_saved_shape(parts[1].array, shapes[1])};
    bool same = ranks[0] == ranks[1] && parts[0].array->dim == parts[1].array->dim;
    for (int d = !both->files->is_snapshot; same && d < ranks[0]; d++)
        same = shapes[0][d] == shapes[1][d];
    return same ? HC_OK : fail_shapes(both, parts->array->quantity.name, ranks, shapes, err);
}

static hc_status compare_field(const comparison *both, const hc_saved_part parts[2],
                               hc_difference *field, hc_error *err)
{
    tally sum = {0};
    HC_TRY(add_arrays(both, parts, &sum, err));
    field->largest = sum.largest;
    field->scale = sum.scale;
    memcpy(field->not_finite, sum.not_finite, sizeof sum.not_finite);
    memcpy(field->values, sum.values, sizeof sum.values);
    if (sum.largest > 0) {
        field->rms = sum.largest * sqrt(sum.squares / (double)sum.count);
        locate(both, parts[0], sum.place, field);
    }
    field->passes = !sum.not_finite[0] && !sum.not_finite[1] &&
                    sum.largest <= both->options->absolute + both->options->relative * sum.scale;
    return HC_OK;
}

// Notes which files have the field. Fails if neither has, or if its shapes differ.
static hc_status find_field(const comparison *both, hc_difference *field, hc_saved_part parts[2],
                            hc_error *err)
{
    for (int side = 2; side-- > 0;)
        field->present[side] = !hc_saved_select(&both->files[side], field->name, &parts[side], err);
    if (field->present[0] && field->present[1]) return check_shapes(both, parts, err);
    return field->present[0] || field->present[1] ? HC_OK : err->status;
}

static hc_status enter_field(hc_diff_result *result, const char *name, hc_error *err)
{
    hc_difference *field = result->fields;
    for (; field->name; field++)
        if (strcmp(field->name, name) == 0) return HC_OK;
    if (!(field->name = strdup(name))) return hc_fail_memory(err);
    result->field_count++;
    return HC_OK;
}

static hc_status list_fields(const comparison *both, hc_error *err)
{
    const hc_diff_options *options = both->options;
    const hc_saved *files = both->files;
    hc_diff_result *result = both->result;
    const int most = options->field_count + files[0].array_count + files[1].array_count;
    if (!most) return hc_fail(err, HC_INVALID, "neither file has a field to compare");
    if (!(result->fields = calloc((size_t)most, sizeof *result->fields)))
        return hc_fail_memory(err);
    for (int f = 0; f < options->field_count; f++)
        HC_TRY(enter_field(result, options->fields[f], err));
    for (int side = 0; !options->field_count && side < 2; side++)
        for (int a = 0; a < files[side].array_count; a++)
            HC_TRY(enter_field(result, files[side].arrays[a].quantity.name, err));
    return HC_OK;
}

static hc_status check_grids(const comparison *both, hc_error *err)
{
    const hc_saved *a = &both->files[0], *b = &both->files[1];
    if (a->dim != b->dim || memcmp(a->size, b->size, sizeof a->size) != 0) {
        int64_t shapes[2][HC_AXES + 1];
        for (int side = 0; side < 2; side++)
            for (int d = 0, dim = both->files[side].dim; d < dim; d++)
                shapes[side][d] = both->files[side].size[dim - 1 - d];
        return fail_shapes(both, "the grid", (int[]){a->dim, b->dim}, shapes, err);
    }
    for (int axis = 0; axis < a->dim; axis++) {
        const double from[] = {a->origin[axis], b->origin[axis]}, cells = (double)a->size[axis];
        const double to[] = {from[0] + cells * a->spacing[axis],
                             from[1] + cells * b->spacing[axis]};
        if (fabs(from[0] - from[1]) + fabs(to[0] - to[1]) > rounding * (to[0] - from[0]))
            return hc_fail(err, HC_INVALID,
                           "the grids differ: %c runs from %.12g to %.12g in %s, but from %.12g to "
                           "%.12g in %s",
                           "xyz"[axis], from[0], to[0], a -> path.text, from[1], to[1],
                           b->path.text);
    }
    return HC_OK;
}

static hc_status check_meshes(const comparison *both, hc_error *err)
{
    const hc_saved *a = &both->files[0], *b = &both->files[1];
    if (a->dim != b->dim || a->size[0] != b->size[0])
        return hc_fail(err, HC_INVALID,
                       "the meshes differ: %s has %" PRId64 " cells in %dD, but %s has %" PRId64
                       " in %dD",
                       a->path.text, a->size[0], a->dim, b->path.text, b->size[0], b->dim);
    const hc_quantity tables[] = {
        {.name = HC_MESH_GROUP "/sites", .components = a->dim, .is_tuple = true},
        {.name = HC_MESH_GROUP "/volumes", .components = 1}};
    for (size_t t = 0; t < sizeof tables / sizeof *tables; t++) {
        const hc_saved_array table = {tables[t], .dim = 1, .size = {a->size[0], 1, 1}};
        tally sum = {0};
        HC_TRY(
            add_arrays(both, (hc_saved_part[]){{&table, HC_WHOLE}, {&table, HC_WHOLE}}, &sum, err));
        if (sum.not_finite[0] || sum.not_finite[1] || sum.largest > rounding * sum.scale)
            return hc_fail(err, HC_INVALID, "the meshes differ: %s and %s do not agree in %s",
                           a->path.text, b->path.text, tables[t].name);
    }
    return HC_OK;
}

static const char *kind_of(const hc_saved *file)
{
    return !file->is_snapshot ? "probes" : file->is_mesh ? "a mesh" : "a grid";
}

static hc_status check_domains(const comparison *both, hc_error *err)
{
    const hc_saved *a = &both->files[0], *b = &both->files[1];
    if (a->is_snapshot != b->is_snapshot || a->is_mesh != b->is_mesh)
        return hc_fail(err, HC_INVALID, "%s holds %s, but %s holds %s", a->path.text, kind_of(a),
                       b->path.text, kind_of(b));
    if (a->is_snapshot) return (a->is_mesh ? check_meshes : check_grids)(both, err);
    if (hc_greater(first_step(a), first_step(b)) < hc_lesser(a->step, b->step)) return HC_OK;
    return hc_fail(err, HC_INVALID, "%s and %s have no step in common", a->path.text, b->path.text);
}

static hc_status compare(comparison *both, hc_error *err)
{
    hc_diff_result *result = both->result;
    hc_saved *files = both->files;
    for (int side = 0; side < 2; side++) {
        HC_TRY(hc_survey_last(both->options->paths[side], &files[side], err));
        if (!(result->paths[side] = strdup(files[side].path.text))) return hc_fail_memory(err);
        result->steps[side] = files[side].step;
        result->times[side] = files[side].is_snapshot ? files[side].time : NAN;
    }
    HC_TRY(check_domains(both, err));
    HC_TRY(list_fields(both, err));
    hc_saved_part parts[2];
    // Wrong names and shapes are refused before the long part.
    for (int f = 0; f < result->field_count; f++)
        HC_TRY(find_field(both, &result->fields[f], parts, err));

    result->steps_differ = files[0].step != files[1].step || files[0].rows != files[1].rows;
    bool passes = both->options->any_step || !result->steps_differ;
    for (int f = 0; f < result->field_count; f++) {
        hc_difference *field = &result->fields[f];
        HC_TRY(find_field(both, field, parts, err));
        if (field->present[0] && field->present[1]) HC_TRY(compare_field(both, parts, field, err));
        passes = passes && field->passes;
    }
    result->passes = passes;
    return HC_OK;
}

hc_status hc_diff(const hc_diff_options *options, hc_diff_result *result, hc_error *err)
{
    *result = (hc_diff_result){0};
    comparison both = {.options = options, .result = result};
    const hc_status status = compare(&both, err);
    for (int side = 0; side < 2; side++) hc_saved_free(&both.files[side]);
    return status;
}

void hc_diff_result_free(hc_diff_result *result)
{
    for (int f = 0; f < result->field_count; f++) free(result->fields[f].name);
    free(result->fields);
    for (int side = 0; side < 2; side++) free(result->paths[side]);
    *result = (hc_diff_result){0};
}
