#include "halocline/result_file.h"

#include <stdlib.h>
#include <string.h>

#include "io/checkpoint.h"
#include "run/finished.h"

struct hc_result_file {
    hc_saved saved;
    hc_arena arena;
    hc_result_info info;
};

static hc_status describe(hc_result_file *file, hc_error *err)
{
    const hc_saved *saved = &file->saved;
    hc_checkpoint checkpoint = {0};
    if (saved->is_snapshot)
        HC_TRY(hc_checkpoint_read(saved->path.text, &file->arena, &checkpoint, err));
    hc_result_info *info = &file->info;
    *info = (hc_result_info){.path = saved->path.text,
                             .step = saved->step,
                             .array_count = saved->array_count,
                             .is_snapshot = saved->is_snapshot,
                             .is_mesh = saved->is_mesh,
                             .name = saved->model_name,
                             .model_text = hc_values_text(&checkpoint.facts, "model"),
                             .time = saved->time,
                             .dt = saved->dt,
                             .dim = saved->dim,
                             .param_count = checkpoint.params.count,
                             .scalar_count = checkpoint.scalars.count,
                             .params = checkpoint.params.items,
                             .scalars = checkpoint.scalars.items};
    memcpy(info->size, saved->size, sizeof info->size);
    memcpy(info->origin, saved->origin, sizeof info->origin);
    memcpy(info->spacing, saved->spacing, sizeof info->spacing);

    HC_CATCH(&file->arena, err);
    hc_quantity *arrays = HC_NEW(&file->arena, hc_quantity, saved->array_count);
    for (int a = 0; a < saved->array_count; a++) arrays[a] = saved->arrays[a].quantity;
    info->arrays = arrays;
    return HC_OK;
}

hc_status hc_result_open(const char *path, hc_result_file **file, hc_error *err)
{
    if (!(*file = calloc(1, sizeof **file))) return hc_fail_memory(err);
    hc_status status = hc_survey_last(path, &(*file)->saved, err);
    if (!status) status = describe(*file, err);
    if (status) {
        hc_result_close(*file);
        *file = NULL;
    }
    return status;
}

void hc_result_close(hc_result_file *file)
{
    if (!file) return;
    hc_saved_free(&file->saved);
    hc_arena_free(&file->arena);
    free(file);
}

const hc_result_info *hc_result_get_info(const hc_result_file *file) { return &file->info; }

static hc_precision precision_of(const hc_saved_array *array)
{
    return array->element_bytes == HC_F32 ? HC_F32 : HC_F64;
}

hc_status hc_result_find(const hc_result_file *file, const char *name, hc_result_array *array,
                         hc_error *err)
{
    hc_saved_part part;
    HC_TRY(hc_saved_select(&file->saved, name, &part, err));
    const hc_saved_array *found = part.array;
    const bool is_tuple = found->quantity.is_tuple && part.component == HC_WHOLE;
    *array = (hc_result_array){
        {name, is_tuple ? found->quantity.components : 1, is_tuple, found->quantity.at_faces},
        precision_of(found),
        found->dim,
        {found->size[0], found->size[1], found->size[2]},
        found->position_axes};
    return HC_OK;
}

hc_status hc_result_read(const hc_result_file *file, const char *name, const int64_t *lo,
                         const int64_t *hi, void *values, hc_error *err)
{
    hc_saved_part part;
    HC_TRY(hc_saved_select(&file->saved, name, &part, err));
    hc_box box = hc_saved_box(part.array);
    for (int axis = 0; axis < part.array->dim; axis++) {
        if (lo[axis] < 0 || lo[axis] > hi[axis] || hi[axis] > box.hi[axis])
            return hc_fail(err, HC_INVALID, "the box reaches outside '%s' along %c", name,
                           'x' + axis);
        box.lo[axis] = lo[axis];
        box.hi[axis] = hi[axis];
    }

    if (!hc_box_cells(&box)) return HC_OK; // a run of no steps leaves probes without rows
    hc_reader reader;
    hc_reader_open(&reader, &file->saved, part, box, err);
    for (int64_t done = 0; hc_reader_next(&reader);) {
        const int64_t count =
            hc_piece_cells(&reader.piece) * hc_greater(reader.piece.components, 1);
        if (precision_of(part.array) == HC_F32)
            for (int64_t k = 0; k < count; k++)
                ((float *)values)[done + k] = (float)reader.values[k];
        else
            memcpy((double *)values + done, reader.values, (size_t)count * sizeof(double));
        done += count;
    }
    return hc_reader_close(&reader);
}

hc_status hc_result_read_table(const hc_result_file *file, const char *name, int64_t rows,
                               int columns, double *values, hc_error *err)
{
    if (rows == 0) return HC_OK;
    double *table;
    const hc_status status = hc_saved_table(&file->saved, name, rows, columns, &table, err);
    if (!status) memcpy(values, table, (size_t)(rows * hc_greater(columns, 1)) * sizeof *table);
    free(table);
    return status;
}
