// The files that a model reads. Each rank opens them for itself, and keeps them open.
#pragma once

#include "io/array.h"
#include "lang/data.h"

typedef struct {
    hc_data data;
    hc_data request;
    hc_array *array;
    char *file; ///< the path without its dataset
} hc_input_file;

typedef struct {
    hc_data_source source;
    hc_input_file files[HC_MAX_DATA_FILES];
    const char *paths[HC_MAX_DATA_FILES]; ///< each one's `file`
    int count;
} hc_inputs;

/// For one that is zeroed.
void hc_inputs_init(hc_inputs *inputs);
void hc_inputs_free(hc_inputs *inputs);

/// The file behind data that the source has given.
static inline hc_array *hc_array_behind(const hc_data *data)
{
    return ((const hc_input_file *)data)->array;
}
