// The constant arrays that `read` brings into a model. The compiler opens no files itself.
#pragma once

#include "base/text.h"
#include "lang/source.h"

enum { HC_MAX_DATA_RANK = 8, HC_MAX_DATA_FILES = 64 };

typedef struct {
    const char *path; ///< may end in ":dataset"
    const char *type; ///< NULL if the file is to say
    int rank;         ///< as asked for, 0 if the file is to say; once it is open, its own
    int64_t shape[HC_MAX_DATA_RANK];
    const double *values;  ///< NULL until something needs all of them
    bool has_swapped_axes; ///< its columns are headed as coordinates, but not in their order
} hc_data;

typedef struct hc_data_source {
    /// Equal requests give the same array, which lasts as long as the source.
    hc_status (*open)(struct hc_data_source *source, const hc_data *request, hc_data **data,
                      hc_error *err);
    /// Fills its `values`, unless that has been done.
    hc_status (*load)(hc_data *data, hc_error *err);
} hc_data_source;

/// The elements in a slice of the axes from `axis` on.
static inline int64_t hc_data_stride(const hc_data *data, int axis)
{
    int64_t elements = 1;
    for (; axis < data->rank; axis++) elements *= data->shape[axis];
    return elements;
}

/// The lengths of the axes from `axis` on.
static inline hc_shape_text hc_data_shape(const hc_data *data, int axis)
{
    return hc_format_shape(data->rank - axis, data->shape + axis);
}

/// Says that `index` cannot be used along that axis.
hc_error hc_describe_stray(const hc_data *data, int axis, double index);
