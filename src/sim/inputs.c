#include "sim/inputs.h"

#include <stdlib.h>
#include <string.h>

#include "halocline/sim.h"

_Static_assert((int)HC_ARRAY_MAX_RANK == (int)HC_MAX_DATA_RANK, "shapes are copied");

static const int64_t most_held = INT64_C(1) << 28;

static bool are_same_requests(const hc_data *a, const hc_data *b)
{
    return !strcmp(a->path, b->path) && !strcmp(a->type ? a->type : "", b->type ? b->type : "") &&
           !memcmp(a->shape, b->shape, sizeof a->shape);
}

static hc_status open_data(hc_data_source *source, const hc_data *request, hc_data **data,
                           hc_error *err)
{
    hc_inputs *inputs = (hc_inputs *)source;
    hc_input_file *input = inputs->files;
    while (input < inputs->files + inputs->count && !are_same_requests(&input->request, request))
        input++;
    if (input == inputs->files + HC_MAX_DATA_FILES)
        return hc_fail(err, HC_INVALID, "a model can read at most %d arrays", HC_MAX_DATA_FILES);
    *data = &input->data;
    if (input->array) return HC_OK;

    char *file = strdup(request->path);
    if (!file) return hc_fail_memory(err);
    const char *dataset = hc_cut_off_dataset(file);
    hc_array *array;
    if (hc_array_open(
            &(hc_array_request){file, dataset, request->type, request->rank, request->shape},
            &array, err)) {
        free(file);
        return err->status;
    }
    input->data = input->request = *request;
    input->array = array;
    input->data.rank = array->rank;
    input->data.has_swapped_axes = array->has_swapped_axes;
    memcpy(input->data.shape, array->shape, sizeof input->data.shape);
    inputs->paths[inputs->count++] = input->file = file;
    return HC_OK;
}

static hc_status load_data(hc_data *data, hc_error *err)
{
    if (data->values) return HC_OK;
    const int64_t count = hc_data_stride(data, 0), first[HC_MAX_DATA_RANK] = {0};
    if (count > most_held)
        return hc_fail(err, HC_INVALID,
                       "%s has the shape %s, and so more than 2^28 values; such an array can be "
                       "indexed only by coordinates that vary along all of a grid's axes",
                       data->path, hc_format_shape(data->rank, data->shape).text);
    double *values = malloc((size_t)count * sizeof *values);
    if (!values) return hc_fail_memory(err);
    if (hc_array_read_box(hc_array_behind(data), first, data->shape, values, err)) {
        free(values);
        return err->status;
    }
    data->values = values;
    return HC_OK;
}

void hc_inputs_init(hc_inputs *inputs) { inputs->source = (hc_data_source){open_data, load_data}; }

void hc_inputs_free(hc_inputs *inputs)
{
    for (hc_input_file *input = inputs->files; input < inputs->files + inputs->count; input++) {
        hc_array_close(input->array);
        free((void *)input->data.values);
        free(input->file);
    }
}
